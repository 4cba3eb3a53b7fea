//! `vis chat`, at a terminal.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Terminal, Wire, column, lab};

fn chat(scratch: &Scratch, args: &[&str]) -> Terminal {
    let mut terminal = scratch.at_terminal(&[&["chat"], args].concat());
    terminal.wait_for("opens the key menu");
    terminal.wait_until_echo_is_off();
    terminal
}

fn echoing() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match &*request.user_texts().pop().unwrap() {
        "stall" => Reply::text("so-far\n\nand a second part that never comes to its end").stalled(),
        asked => Reply::text(format!("got **{}**.", asked.replace('\n', "+"))),
    })
}

fn leave(mut terminal: Terminal) {
    terminal.press("\x04");
    assert_eq!(terminal.finish().0, Some(0));
}

#[test]
fn lines_are_edited_queued_and_cancelled() {
    let server = echoing();
    let scratch = server.scratch().env("NO_COLOR", "1");
    let mut terminal = chat(&scratch, &[]);
    let steps = [
        ("a\\\rb\r", "got a+b."),
        ("\x1b[A\r", "got a+b."),
        ("stall\r", "so-far"),
        ("next\r", "queued: next"),
        ("\x03", "got next."),
        ("/hel\t\r", "/new-session"),
        ("\x18", "Extensions"),
        ("s", "n  Open a fresh session"),
        ("n", "opens the key menu"),
    ];
    for (keys, shown) in steps {
        terminal.press(keys);
        terminal.pass(shown);
        terminal.wait_until_echo_is_off();
    }
    leave(terminal);
    let sessions = scratch.vis(&["sessions", "list", "--json"]).json();
    assert_eq!((column(&sessions, "channel"), column(&sessions, "turn_count")), (json!(["chat"]), json!([4])));
}

#[test]
fn a_session_of_the_shell_is_paged_joined_and_followed() {
    let server = echoing();
    let scratch = server.scratch().env("NO_COLOR", "1");
    (1..=5).for_each(|number| drop(scratch.vis(&["turn", &format!("p{number}"), "--name", "s"]).success()));
    let mut in_flight = scratch.start(&["turn", "stall", "-s", "s"]);
    in_flight.until("content.block.delta");
    let mut terminal = chat(&scratch, &["--session-id", "s"]);
    ["/older shows the 3", "> p5", "so-far"].into_iter().for_each(|text| terminal.pass(text));
    terminal.press("\x03");
    in_flight.finish().exits(130);
    terminal.pass("cancelled");
    scratch.vis(&["turn", "elsewhere\u{1b}]52;", "-s", "s"]).success();
    terminal.pass("got elsewhere\\u");
    terminal.press("/older\r");
    terminal.pass("> p1");
    terminal.wait_until_echo_is_off();
    leave(terminal);
}

/// The key and the printing race, so it is tried often.
#[test]
fn leaving_while_text_is_being_printed_ends_the_chat() {
    let scratch = Scratch::new();
    for _ in 0..30 {
        let mut terminal = chat(&scratch, &[]);
        terminal.press("/help\r");
        terminal.pass("/new-session");
        terminal.wait_until_echo_is_off();
        leave(terminal);
    }
}

#[test]
fn piped_prompts_are_all_answered() {
    let server = echoing();
    let said = server.scratch().vis_with_stdin(&["chat"], "one\ntwo\n").success().stdout;
    assert!(said.contains("got one.") && said.contains("got two."), "{said}");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn forms_views_and_keys_of_python_extensions() {
    let code = "from blockether.vis.extension import ui
answer = vis.ask('Deploy', [ui.select('zone', ['east', 'west'], label='Zone'), ui.password('token', label='Token', validate=lambda it: it == 'sesame' or 'is wrong')])
seen = []
with vis.live('Build', [ui.plaintext('word', label='Word'), ui.button('go', 'Go')], on_event=lambda it: vis.notify(f'saw {it.type}')) as view:
    while not view.is_interrupted: view.events(timeout=0.1)
result = answer['zone']";
    let server = ModelServer::start([lab(code), Reply::text("done")]);
    let keys = "slash_commands=[vis.SlashCommand('hi', lambda _: 'hello there', 'Greets.')], keybindings=[vis.Keybinding('h', command='/hi', label='Greet', group='Mine')]";
    let scratch = server.scratch().with_lab("", keys).env("NO_COLOR", "1");
    let mut terminal = chat(&scratch, &[]);
    let steps = [
        ("\x18e", "m  Mine"),
        ("mh", "hello there"),
        ("x\r", "2. west"),
        ("2\r", "? Token"),
        ("no\r", "Token is wrong"),
        ("sesame\r", "┌ Build"),
        ("/view change word hello\r", "saw change"),
        ("/view activate go\r", "saw activate"),
        ("/view send word Is it right?\r", "saw submit"),
        ("enough\x1b", "interrupted: enough"),
        ("", "done"),
    ];
    for (keys, shown) in steps {
        terminal.press(keys);
        terminal.wait_for(shown);
        terminal.wait_until_echo_is_off();
    }
    terminal.press("\x04");
    let history = String::from_utf8(scratch.read(scratch.vis_home().join("chat-history"))).unwrap();
    assert!(!(terminal.finish().1 + &history).contains("sesame"));
    assert_eq!(server.requests()[1].tool_results(), ["west"]);
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn slots_shortcuts_and_key_handlers_of_pi_extensions() {
    let body = "pi.on('session_start', (_, ctx) => {
          ctx.ui.onTerminalInput((data) => { if (data === '!') ctx.ui.notify('saw a bang') });
          ctx.ui.setWidget('board', ['first line']);
        });
        pi.registerShortcut('ctrl+g', {handler: async (ctx) => ctx.ui.setWidget('board', [`picked ${await ctx.ui.select('Pick', ['a', 'b'])}`])});";
    let scratch = Scratch::new().with_pi("it", body);
    let mut terminal = chat(&scratch, &[]);
    for (keys, shown) in
        [("", "first line"), ("\x07", "2. b"), ("2\r", "picked b"), ("/view\r", "text (status)"), ("!", "saw a bang")]
    {
        terminal.press(keys);
        terminal.pass(shown);
        terminal.wait_until_echo_is_off();
    }
    terminal.press("\x15");
    leave(terminal);
}
