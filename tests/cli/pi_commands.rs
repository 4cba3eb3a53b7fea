//! Commands of pi's extensions that run the agent, choose its model and change its history.

use serde_json::{Value, json};

use crate::support::{ModelServer, Received, Reply, Scratch, Wire};

const RUN: &str = "const run = async (ctx, words) => { pi.sendUserMessage(words); await ctx.waitForIdle() };
    const command = (name, handler) => pi.registerCommand(name, {handler: (words, ctx) => handler(ctx, words)});";
/// One pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// The model answers with the last text that it was sent, in lower case.
fn echoing(wire: Wire, body: &str) -> (ModelServer, Scratch) {
    let server = ModelServer::answering(wire, |request| {
        let is_summary = request.user_texts().concat().contains("<conversation>");
        Reply::text(if is_summary { "SUMMARY".into() } else { request.user_texts().pop().unwrap().to_lowercase() })
    });
    let scratch = server.scratch().with_pi("it", &format!("{RUN}{body}"));
    (server, scratch)
}

fn asked(server: &ModelServer) -> Vec<String> {
    server.requests().iter().map(|request| request.user_texts().join(" ")).collect()
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn each_message_after_a_wait_is_a_run_of_its_own() {
    let body = "command('two', async (ctx) => { await run(ctx, 'ONE'); pi.sendUserMessage('TWO') });
      command('fail', async (ctx) => { await run(ctx, 'ONE'); throw new Error('oops') });
      command('die', async (ctx) => { await run(ctx, 'ONE'); process.exit(3) });
      let kept;
      command('after', (ctx) => { kept = ctx; pi.sendUserMessage('FIRST') });
      pi.on('agent_end', async () => { const ctx = kept; kept = null; if (ctx) { await ctx.waitForIdle(); await run(ctx, 'AFTER') } });
      pi.on('before_agent_start', (e) => e.prompt === 'ONE' ? {systemPrompt: 'first'} : undefined)";
    let (server, scratch) = echoing(Wire::Chat, body);
    assert_eq!(scratch.vis(&["turn", "/two"]).success().stdout, "two\n");
    assert_eq!(asked(&server), ["ONE", "ONE TWO"]);
    assert!(server.requests()[0].system() == "first" && server.requests()[1].system().starts_with("You are vis"));
    assert_eq!(scratch.vis(&["turn", "/after"]).success().stdout, "after\n");
    scratch.vis(&["turn", "/fail"]).exits(1).says("/fail failed: oops");
    scratch.vis(&["turn", "/die"]).exits(1).says("a command did not finish");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn an_endless_command_ends_at_the_turns_limit_also_in_a_chat() {
    let body = "command('loop', async (ctx) => {
        try { for (;;) await run(ctx, 'MORE') } finally { fs.writeFileSync('ended', '') }
      })";
    let (server, scratch) = echoing(Wire::Chat, body);
    scratch.vis(&["turn", "/loop", "--max-steps", "2"]).exits(5);
    std::fs::remove_file(scratch.work().join("ended")).unwrap();
    let scratch = scratch.env("VIS_MAX_STEPS", "2");
    scratch.vis_with_stdin(&["chat"], "/loop\nlast\n").success();
    assert_eq!(asked(&server)[2..], ["MORE", "MORE MORE", "MORE MORE MORE last"]);
    assert!(scratch.work().join("ended").exists());
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn the_model_and_the_level_change_between_runs() {
    let body = "command('go', async (ctx, id) => {
        const own = ctx.model;
        if (!(await pi.setModel(ctx.modelRegistry.find(own.provider, id) ?? {...own, id}))) return;
        pi.setThinkingLevel('high');
        await run(ctx, 'ONE');
        await pi.setModel(own);
        pi.setThinkingLevel('off');
        await run(ctx, 'TWO');
      });
      command('set', () => pi.setThinkingLevel('low'))";
    let (server, scratch) = echoing(Wire::Chat, body);
    let scratch = scratch.with_priced(&["mock", "big"]);
    scratch.vis(&["turn", "/go big"]).success();
    scratch.vis(&["turn", "/go unpriced", "--max-cost", "9"]).success().says("could not switch");
    scratch.vis(&["turn", "/set"]).success().says("ends with this turn");
    scratch.vis_with_stdin(&["chat"], "/set\nx\n").success();
    let chosen = |request: &Received| json!([request.body["model"], request.body["reasoning_effort"]]);
    let all: Value = server.requests().iter().map(chosen).collect();
    assert_eq!(all, json!([["big", "high"], ["mock", null], ["mock", "low"]]));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_new_session_a_fork_and_a_switch_give_the_model_their_history() {
    let body = "pi.on('session_start', (e) => fs.appendFileSync('log', `${e.reason} `));
      command('new', (ctx, words) => {
        fs.writeFileSync('left', ctx.sessionManager.getSessionFile());
        return ctx.newSession({withSession: async (ctx) => { if (words) await ctx.sendUserMessage(words) }});
      });
      command('back', (ctx) => ctx.switchSession(fs.readFileSync('left', 'utf8')));
      command('open', (ctx, path) => ctx.switchSession(path));
      command('retry', (ctx) => {
        const last = ctx.sessionManager.getBranch().findLast((it) => it.message?.role === 'user');
        return ctx.fork(last.id, {withSession: (ctx) => ctx.sendUserMessage('AGAIN')});
      })";
    let (server, scratch) = echoing(Wire::Messages, body);
    scratch.write("notes.txt", "data");
    let entry = json!({"type": "message", "id": "a", "message": {"role": "user", "content": "OF PI"}});
    scratch.write("pi.jsonl", format!("{}\n{entry}\n", json!({"type": "session", "version": 3, "id": "s"})));
    scratch.vis(&["turn", "A", "-f", "notes.txt"]).success();
    for prompt in ["B", "/new C", "D", "/back", "E", "/retry", "F", "/new", "G", "/open pi.jsonl", "H"] {
        scratch.vis(&["turn", "-c", prompt]).success();
    }
    let file = "<input name=\"notes.txt\">\ndata\n</input>";
    let histories: Vec<_> = asked(&server).iter().map(|it| it.replace(file, "+")).collect();
    assert_eq!(histories, ["+ A", "+ A B", "C", "C D", "+ A B E", "+ A B AGAIN", "+ A B AGAIN F", "G", "OF PI H"]);
    assert_eq!(server.requests()[4].assistant_texts(), ["a", "b"]);
    assert_eq!(String::from_utf8_lossy(&scratch.read("log")).replace("startup ", ""), "new resume fork new resume ");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_compaction_replaces_the_history_for_later_turns_too() {
    let body = "command('squeeze', async (ctx) => {
        await run(ctx, 'ONE');
        await new Promise((onComplete, onError) => ctx.compact({customInstructions: 'BRIEFLY', onComplete, onError}));
        await run(ctx, 'TWO');
      })";
    let (server, scratch) = echoing(Wire::Chat, body);
    scratch.vis(&["turn", "EARLY"]).success();
    scratch.vis(&["turn", "-c", "/squeeze"]).success();
    scratch.vis(&["turn", "-c", "LATER"]).success();
    let all = asked(&server);
    assert!(all[2].contains("EARLY") && all[2].contains("BRIEFLY"), "{all:?}");
    let last = all.last().unwrap();
    assert!(last.contains("SUMMARY") && last.ends_with("TWO LATER") && !last.contains("EARLY"), "{all:?}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn images_reach_handlers_and_leave_with_messages() {
    let body = format!(
        "for (const name of ['input', 'before_agent_start'])
          pi.on(name, (e) => fs.appendFileSync('log', `${{e.images?.map((it) => it.mimeType)}} `));
        pi.on('input', (e) => e.text === 'blind' ? {{action: 'transform', text: e.text, images: []}} : undefined);
        const shown = (words) => [...text(words), {{type: 'image', data: '{PNG}', mimeType: 'image/png'}}];
        command('show', async (ctx) => {{ await run(ctx, shown('ONE')); await run(ctx, shown('TWO')) }})"
    );
    let (server, scratch) = echoing(Wire::Chat, &body);
    scratch.shell(&format!("echo {PNG} | base64 -d > dot.png")).success();
    scratch.vis(&["turn", "look", "-f", "dot.png"]).success();
    assert_eq!(scratch.read("log"), b"image/png image/png ");
    scratch.vis(&["turn", "blind", "-f", "dot.png"]).success();
    scratch.vis(&["turn", "/show"]).success();
    scratch.vis(&["turn", "-c", "later"]).success();
    let images = |request: &Received| request.body.to_string().matches("data:image/png").count();
    assert_eq!(server.requests().iter().map(images).collect::<Vec<_>>(), [1, 0, 1, 2, 2]);
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn in_a_chat_keys_fire_a_message_wakes_it_and_a_reload_is_announced() {
    let body = "for (const name of ['session_start', 'session_shutdown'])
        pi.on(name, (e) => fs.appendFileSync('log', `${name.slice(8)}:${e.reason} `));
      pi.registerShortcut('ctrl+shift+u', {description: 'Up', handler: (ctx) => ctx.ui.notify('pressed up')});
      pi.on('session_start', (e, ctx) => {
        pi.registerShortcut('shift+tab', {handler: () => pi.sendMessage({customType: 'c', content: 'WAKE UP'}, {triggerTurn: true})});
        ctx.ui.notify(`ready after ${e.reason}`);
      })";
    let (server, scratch) = echoing(Wire::Chat, body);
    let mut terminal = scratch.at_terminal(&["chat"]);
    let steps = [
        ("", "ready after startup"),
        ("\x1b[Z", "wake up"),
        ("gone\x15KEPT\r", "kept"),
        ("\x18e", "Up (ctrl+shift+u)"),
        ("u", "pressed up"),
        ("/reload\r", "ready after reload"),
    ];
    for (keys, shown) in steps {
        terminal.press(keys);
        terminal.pass(shown);
        terminal.wait_until_echo_is_off();
    }
    terminal.press("\x04");
    assert_eq!(terminal.finish().0, Some(0));
    assert_eq!(asked(&server), ["WAKE UP", "WAKE UP KEPT"]);
    assert_eq!(scratch.read("log"), b"start:startup shutdown:reload start:reload shutdown:quit ");
}
