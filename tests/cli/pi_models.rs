//! The turn's model, as pi's extensions and their children ask it.

use serde_json::json;

use crate::support::{ModelServer, Received, Reply, Wire, example};

const ASK: &str = "const ask = (ctx, words, options) => ctx.modelRegistry.complete(
    ctx.model, {systemPrompt: 'S', messages: [{role: 'user', content: words}]}, options);";

#[test]
#[ignore = "needs scripts/install-peers"]
fn an_extension_asks_at_the_turns_cost_and_never_has_the_key() {
    let body = "pi.registerTool(tool('ask', async (id, input, signal, update, ctx) => {
        const {complete} = await import('@earendil-works/pi-ai/compat');
        const {apiKey} = await ctx.modelRegistry.getApiKeyAndHeaders(ctx.model);
        fs.writeFileSync('seen', JSON.stringify([ctx.model, apiKey, process.env]));
        const context = {systemPrompt: 'S', messages: [{role: 'user', content: 'aside'}]};
        return {content: (await complete(ctx.model, context, {apiKey, maxTokens: 2000})).content};
      }))";
    for wire in Wire::ALL {
        let replies = [Reply::call("ask", json!({})), Reply::text("psst"), Reply::text("done")];
        let server = ModelServer::start_with(wire, replies.map(|reply| reply.usage(100, 1)));
        let scratch = server.scratch().with_pi("it", body);
        let turn = scratch.vis(&["turn", "x", "--json"]).success().json();
        let requests = server.requests();
        assert_eq!(requests[2].tool_results(), ["psst"]);
        assert_eq!((requests[1].system(), requests[1].user_texts()), ("S".into(), vec!["aside".into()]));
        assert!(requests[1].body.to_string().contains("tokens\":2000"), "{}", requests[1].body);
        assert_eq!((&turn["tokens"]["input"], &turn["iteration_count"]), (&json!(300), &json!(2)));
        let seen = String::from_utf8(scratch.read("seen")).unwrap();
        assert!(seen.contains("pi-messages") && !seen.contains(ModelServer::KEY));
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn the_limit_on_cost_stops_an_extension_too() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("a").usage(100, 1));
    let body = "pi.registerCommand('spend', {async handler(_, ctx) {
        for (let reply; ; ) if ((reply = await ask(ctx, 'q')).errorMessage) return ctx.ui.notify(reply.errorMessage);
      }})";
    let scratch = server.scratch().with_priced(&["mock"]).with_pi("it", &format!("{ASK}{body}"));
    let turn = scratch.vis(&["turn", "/spend", "--max-cost", "0.25", "--json"]).json();
    assert!(turn["answer"].as_str().unwrap().contains("reached its limit of $0.25"), "{turn}");
    assert!(server.requests().len() == 3 && (turn["cost_usd"].as_f64().unwrap() - 0.3).abs() < 1e-9, "{turn}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_token_ends_with_its_turn() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("a"));
    let body = "let first;
      pi.registerCommand('try', {async handler(_, ctx) {
        first ??= await ctx.modelRegistry.getApiKeyForProvider(ctx.model.provider);
        const replies = [await ask(ctx, 'q', {apiKey: first}), await ask(ctx, 'q')];
        fs.appendFileSync('log', replies.map((it) => it.errorMessage?.slice(0, 3) ?? 'ok').join(' ') + '\\n');
      }})";
    let scratch = server.scratch().with_pi("it", &format!("{ASK}{body}"));
    scratch.vis_with_stdin(&["chat"], "/try\n/try\n").success();
    assert_eq!((&*scratch.read("log"), server.requests().len()), (&b"ok ok\n401 ok\n"[..], 3));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_token_that_a_tool_prints_reaches_neither_the_model_nor_the_record() {
    let server = ModelServer::start([Reply::call("show", json!({})), Reply::text("done")]);
    let body = "pi.registerTool(tool('show', async (id, input, signal, update, ctx) => {
        fs.writeFileSync('token', await ctx.modelRegistry.getApiKeyForProvider(ctx.model.provider));
        return {content: text(`it is ${fs.readFileSync('token')}`)};
      }))";
    let scratch = server.scratch().with_pi("it", body);
    let turn = scratch.vis(&["turn", "x", "--json"]).success().json().to_string();
    let (token, told) = (String::from_utf8(scratch.read("token")).unwrap(), server.requests()[1].tool_results());
    assert!(told[0].starts_with("it is ") && !told[0].contains(&token) && !turn.contains(&token), "{told:?}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_process_of_pi_has_the_model() {
    let replies = [
        Reply::call("subagent", json!({"agent": "helper", "task": "look"})),
        Reply::call("bash", json!({"command": "echo from the child"})),
        Reply::text("found"),
        Reply::text("done"),
    ];
    let server = ModelServer::start(replies.map(|reply| reply.usage(100, 1)));
    let scratch = server.scratch().with_node();
    let agent = "---\nname: helper\ndescription: Helps.\n---\nYou help.";
    scratch.write(scratch.root().join("home/.pi/agent/agents/helper.md"), agent);
    let turn = scratch.vis(&["turn", "x", "--json", "-e", &example("subagent")]).success().json();
    let requests = server.requests();
    assert_eq!(requests.last().unwrap().tool_results(), ["found"]);
    assert!(requests[2].system().contains("You help.") && requests[2].tool_results()[0].contains("from the child"));
    assert_eq!(turn["tokens"]["input"], 400);
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_that_is_started_by_name_and_with_no_model_has_the_turns() {
    let server = ModelServer::start([Reply::text("from pi"), Reply::text("done")]);
    let body = "pi.on('input', async (e) => ({action: 'transform', text: (await pi.exec('pi', ['-p', '--no-session', e.text])).stdout}))";
    let scratch = server.scratch().with_pi("it", body);
    scratch.vis(&["turn", "x"]).success();
    assert_eq!(server.requests()[1].user_texts(), ["from pi\n"]);
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn another_providers_model_is_asked_at_its_own_address_and_with_its_own_key() {
    let (own, other) = (ModelServer::start([]), ModelServer::start([Reply::text("a"), Reply::text("b")]));
    let body = "pi.registerCommand('go', {async handler(_, ctx) {
        await pi.setModel(ctx.modelRegistry.getAvailable().find((it) => it.provider === 'other'));
        pi.sendUserMessage((await ask(ctx, 'q')).content);
      }})";
    let scratch = own.scratch().with_pi("it", &format!("{ASK}{body}")).env("OTHER_KEY", "sk-other-0123456789");
    let table =
        format!("[providers.other]\nbase_url = '{}'\nkey_variable = 'OTHER_KEY'\ndefault_model = 'm'", other.url());
    scratch.write(scratch.vis_home().join("settings.toml"), table);
    let turn = scratch.vis(&["turn", "/go", "--json"]).success().json();
    assert_eq!((&turn["provider"], &turn["answer"], own.requests().len()), (&json!("other"), &json!("b"), 0));
    assert!(other.requests().iter().all(|it| it.headers["authorization"] == "Bearer sk-other-0123456789"));
}

#[test]
fn a_subagent_on_another_provider_gets_neither_the_turns_url_nor_its_key() {
    let answer = |request: &Received| match (request.user_texts()[0].strip_prefix("ask "), request.tool_results().len())
    {
        (Some(agent), 0) => Reply::call("subagent", json!({"agent": agent.trim(), "task": "work"})),
        _ => Reply::text("done"),
    };
    for model in ["openai-compatible/mock", ""] {
        let [own, other] = [(); 2].map(|()| ModelServer::answering(Wire::Chat, answer));
        let scratch = own.scratch().env("VIS_MODEL", model).env("VIS_API_KEY", ModelServer::KEY);
        let scratch = scratch.env("FIRST_KEY", "sk-first-0123456789").env("OTHER_KEY", "sk-other-0123456789");
        let tables = [("first", "FIRST", &own), ("other", "OTHER", &other)].map(|(name, variable, server)| {
            let url = server.url();
            format!("[providers.{name}]\nbase_url = '{url}'\nkey_variable = '{variable}_KEY'\ndefault_model = 'm'\n")
        });
        scratch.write(scratch.vis_home().join("settings.toml"), tables.concat());
        scratch.write(".claude/commands/move.md", "---\nmodel: other/m\n---\nask near");
        scratch.write(".claude/agents/near.md", "---\nname: near\ndescription: Helps.\n---\nHelp.");
        scratch.write(".claude/agents/far.md", "---\nname: far\ndescription: Helps.\nmodel: other/m\n---\nHelp.");
        scratch.vis(&["trust"]).success();
        scratch.vis(&["turn", "/move"]).success();
        assert_eq!((own.requests().len(), other.requests().len()), (0, 3), "{model}");
        scratch.vis(&["turn", "ask far"]).success();
        assert_eq!((own.requests().len(), other.requests().len()), (2, 4), "{model}");
        assert!(other.requests().iter().all(|it| it.headers["authorization"] == "Bearer sk-other-0123456789"));
    }
}
