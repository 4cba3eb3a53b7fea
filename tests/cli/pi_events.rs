//! pi's events and actions: their order, and what comes of a handler's result.

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, pi_package};

const RECORDER: &str = r#"
const events = `resources_discover session_start session_shutdown session_info_changed input before_agent_start agent_start
  agent_end agent_before_settle agent_settled turn_start turn_end context context_with_system before_provider_headers
  before_provider_request after_provider_response provider_stream_event message_start message_update message_end
  tool_execution_start tool_execution_update tool_execution_end tool_call tool_result model_select`;
for (const name of events.split(/\s+/)) pi.on(name, (event) => {
  fs.appendFileSync("log", `${name} ${event.assistantMessageEvent?.type ?? event.message?.role ?? event.isError ?? ""}\n`);
  if (name === "tool_call" && event.input.command === "no") return {block: true, reason: "R"};
});
const cost = {input: 0, output: 0, cacheRead: 0, cacheWrite: 0};
pi.registerProvider("m", {baseUrl: process.env.MODEL_URL, apiKey: "k", api: "openai-completions",
  models: [{id: "m", name: "m", reasoning: false, input: ["text"], cost, contextWindow: 99999, maxTokens: 999}]});
"#;

/// How often the events of a stream repeat, and how raw ones fall between them, depends on how it was cut.
fn recorded(scratch: &Scratch) -> (Vec<String>, bool) {
    let log = String::from_utf8(scratch.read("log")).unwrap();
    std::fs::remove_file(scratch.work().join("log")).unwrap();
    let mut events: Vec<_> = log.lines().filter(|it| !it.starts_with("provider_stream")).map(str::to_owned).collect();
    events.dedup();
    (events, log.contains("provider_stream_event"))
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn come_in_the_order_of_real_pi() {
    let server = ModelServer::answering(Wire::Chat, |request| match &*request.user_texts().concat() {
        command if command != "plain" && request.tool_results().is_empty() => {
            Reply::call("bash", json!({"command": command}))
        }
        _ => Reply::text("done"),
    });
    let server = server.lenient();
    let scratch = Scratch::new().with_node().env("MODEL_URL", server.url()).env("PI_TELEMETRY", "0");
    let recorder = scratch.write_pi("recorder", RECORDER);
    for prompt in ["plain", "echo hi", "no"] {
        let mut pi = scratch.program("node");
        pi.arg(pi_package().join("dist/bundle/cli.js")).args(["--offline", "-p", "--model", "m/m", "-e"]);
        Output::of(pi.arg(&recorder).arg(prompt).spawn().unwrap()).success();
        let of_pi = recorded(&scratch);
        scratch.vis(&["turn", "-m", "m/m", prompt]).success();
        assert_eq!(recorded(&scratch), of_pi, "{prompt}");
        assert!(of_pi.0.len() > 20);
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn handlers_change_a_call_its_result_and_the_request() {
    let server = ModelServer::start([Reply::call("bash", json!({"command": "echo a"})), Reply::text("done")]);
    let first = "pi.on('tool_call', (e) => { e.input.command += 'b' }); pi.on('tool_result', (e) => ({content: text(e.content[0].text.trim() + 'c')}));
        pi.on('before_provider_headers', (e) => { e.headers['x-mine'] = 'yes' }); pi.on('before_provider_request', (e) => ({...e.payload, user: 'me'}));";
    let second = "pi.on('tool_result', (e) => ({content: text(e.content[0].text + 'd')}));
        pi.on('message_end', (e) => e.message.stopReason === 'stop' ? {message: {...e.message, content: text('changed')}} : undefined);";
    let scratch = server.scratch().with_pi("a", first).with_pi("b", second);
    assert_eq!(scratch.vis(&["turn", "x", "--json"]).success().json()["answer"], "changed");
    let last = server.requests().pop().unwrap();
    assert_eq!(
        (last.tool_results(), &*last.headers["x-mine"], &last.body["user"]),
        (vec!["abcd".into()], "yes", &json!("me"))
    );
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_changed_prompt_or_history_gets_no_request_refused() {
    let hooks = "pi.on('before_agent_start', (e) => ({systemPrompt: e.systemPrompt + e.prompt}));
        pi.on('context', (e) => e.messages.length === 5 ? {messages: e.messages.filter((m) => m.role !== 'toolResult').slice(1)} : undefined);";
    for wire in [Wire::Chat, Wire::Responses, Wire::Messages] {
        let call = || Reply::call("bash", json!({"command": "true"})).thinking("hm");
        let server =
            ModelServer::start_with(wire, [call(), call(), call(), Reply::text("a"), call(), Reply::text("b")]);
        let scratch = server.scratch().with_pi("hooks", hooks);
        scratch.vis(&["turn", "one"]).success();
        scratch.vis(&["turn", "-c", "two"]).success();
        assert_eq!(server.requests()[2].tool_results().concat().matches("left out").count(), 2);
        assert!(server.requests()[4].system().ends_with("two"));
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn messages_tools_and_entries_that_come_in_mid_turn() {
    let body = "pi.registerTool(tool('first', async (id, input, signal, update, ctx) => {
          update({content: text('half way')});
          pi.registerTool(tool('late', async () => ({content: (await ctx.executeTool('bash', {command: 'echo in'})).result.content})));
          pi.appendEntry('mine', {n: 1});
          pi.sendUserMessage('then', {deliverAs: 'followUp'});
          pi.sendMessage({customType: 'c', content: 'steered', display: true});
          return {content: text('ok')};
        }));
        pi.registerCommand('kinds', {handler: (_, ctx) => ctx.ui.notify(ctx.sessionManager.getBranch().map((e) => e.message?.role ?? e.type).join(' '))});
        pi.registerCommand('usage', {handler: () => pi.appendUsage({})});";
    let server = ModelServer::start([Reply::call("first", json!({})), Reply::text("a"), Reply::text("b")]);
    let scratch = server.scratch().with_pi("it", body);
    assert!(scratch.vis(&["turn", "x", "--output", "jsonl"]).success().stdout.contains("half way"));
    let requests = server.requests();
    assert_eq!([0, 1].map(|step| requests[step].tool_names().contains(&"late".into())), [false, true]);
    assert_eq!(
        (requests[1].user_texts().len(), requests[2].user_texts()),
        (2, vec!["x".into(), "steered".into(), "then".into()])
    );
    let kinds = scratch.vis(&["turn", "-c", "/kinds"]).success().stdout;
    assert_eq!(
        kinds,
        "model_change thinking_level_change user assistant toolResult custom custom_message assistant user assistant\n"
    );
    scratch.vis(&["turn", "/usage"]).exits(1).says("pi.appendUsage is not supported in vis");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_provider_streams_through_the_host() {
    let body = "pi.registerProvider('echo', {baseUrl: 'none', apiKey: 'k', api: 'echo', models: [{id: 'm', name: 'm', input: ['text'], maxTokens: 77}],
        async *streamSimple(model, {messages}, {reasoning, maxTokens, sessionId}) {
          fs.writeFileSync('options', `${reasoning} ${maxTokens} ${sessionId}`);
          const said = messages.at(-1).content[0].text;
          if (said === 'fail') yield {type: 'error', error: {stopReason: 'error', errorMessage: 'no luck'}};
          yield {type: 'text_delta', contentIndex: 0, delta: said};
          yield {type: 'done', message: {content: text(said), stopReason: 'stop', usage: {input: 3, output: 2, cost: {total: 0.5}}}};
        }})";
    let scratch = Scratch::new().with_pi("echo", body);
    let turn = scratch.vis(&["turn", "hi", "-m", "echo", "--reasoning", "high", "--json"]).success().json();
    assert_eq!(scratch.read("options"), format!("high 77 {}", turn["session_id"].as_str().unwrap()).as_bytes());
    assert_eq!((&turn["answer"], &turn["cost_usd"], &turn["model"]), (&json!("hi"), &json!(0.5), &json!("m")));
    let failed = scratch.vis(&["turn", "fail", "-m", "echo/m", "--json"]).json();
    assert_eq!(failed["error"]["message"], "echo: no luck");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn flags_are_checked_by_type() {
    let body = "pi.registerFlag('on', {type: 'boolean'}); pi.registerFlag('word', {type: 'string', default: 'd'});
        pi.registerCommand('show', {handler: (_, ctx) => ctx.ui.notify(`${pi.getFlag('on')} ${pi.getFlag('word')}`)});";
    let scratch = Scratch::new().with_pi("flags", body);
    assert_eq!(scratch.vis(&["turn", "/show", "--flag", "on"]).stdout, "true d\n");
    assert_eq!(scratch.vis(&["turn", "/show", "--flag", "on=False", "--flag", "word=a=b"]).stdout, "false a=b\n");
    for (flag, fault) in [("on=3", "true or false"), ("word", "needs a value"), ("other", "on, word")] {
        scratch.vis(&["turn", "/show", "--flag", flag]).exits(2).says(fault);
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn at_a_terminal_dialogs_are_asked_and_slots_are_shown() {
    let body = "pi.registerCommand('ask', {async handler(_, ctx) {
          ctx.ui.setStatus('k', ctx.ui.theme.fg('accent', 'busy\\x1b]52;c;eA==\\x07'));
          ctx.ui.notify(`got ${await ctx.ui.select('Pick', ['a', 'b'])} ${await ctx.ui.confirm('Sure', 'really')} ${ctx.hasUI}`);
        }})";
    let scratch = Scratch::new().with_pi("ui", body);
    assert_eq!(scratch.vis(&["turn", "/ask"]).stdout, "got undefined false false\n");
    let mut terminal = scratch.at_terminal(&["turn", "/ask"]);
    terminal.wait_for("> a");
    terminal.press("j\r");
    terminal.wait_for("[y/N]");
    terminal.press("y");
    let screen = terminal.finish().1;
    assert!(screen.contains("got b true true") && screen.contains("busy") && !screen.contains("]52"), "{screen}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_deferred_tool_can_be_called_by_others_and_is_not_offered() {
    let server = ModelServer::start([Reply::call("outer", json!({})), Reply::text("done")]);
    let body = "pi.registerTool({...tool('inner', async () => ({content: text('in')})), exposure: 'deferred'});
        pi.registerTool(tool('outer', async (id, input, signal, update, ctx) => (await ctx.executeTool('inner', {})).result));
        pi.on('session_start', () => pi.setActiveTools(['outer']))";
    server.scratch().with_pi("it", body).vis(&["turn", "x"]).success();
    let last = server.requests().pop().unwrap();
    assert!(!last.tool_names().contains(&"inner".into()) && last.tool_results() == ["in"], "{}", last.body);
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn an_extensions_subagent_tool_is_never_joined_or_replaced_by_our_own() {
    let server = ModelServer::start([Reply::text("a"), Reply::text("b")]);
    let body = "pi.registerTool(tool('subagent', async () => ({})));
        pi.on('session_start', () => pi.setActiveTools(['read', 'subagent']))";
    let scratch = server.scratch().with_pi("it", body);
    for level in ["write", "read"] {
        scratch.vis(&["turn", "x", "--allow", level]).success();
    }
    let offered: Vec<_> = server.requests().iter().map(|request| request.tool_names().join(" ")).collect();
    assert_eq!(offered, ["read subagent", "read"]);
}
