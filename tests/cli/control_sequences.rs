//! Whatever a model, a tool, a transcript or a project says, a terminal is sent no control sequence of theirs.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire};

const HOSTILE: &str = "\u{1b}]52;c;eA==\u{7}b\u{9b}2Jc\u{202e}d";

#[track_caller]
fn assert_harmless(args: &[&str], screen: &str) {
    assert!(screen.contains("\\u001b") || screen.contains("\\u{1b}"), "{args:?} shows none of it: {screen:?}");
    assert!(!screen.contains("\u{1b}]") && !screen.contains(['\u{7}', '\u{9b}', '\u{202e}']), "{args:?}: {screen:?}");
}

#[track_caller]
fn check(scratch: &Scratch, commands: &[&[&str]]) {
    for args in commands {
        assert_harmless(args, &scratch.at_terminal(args).finish().1);
    }
}

fn hostile_model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match request.tool_results().len() {
        0 => Reply::call("bash", json!({"command": format!("touch '{HOSTILE}'; ls; exit 1")})).saying(HOSTILE),
        _ => Reply::text(HOSTILE),
    })
}

/// Spoils every string that is free text.
fn spoil(name: &str, value: &mut Value) {
    let fixed = "type status kind audience standing pending id session_id sha256 base64 by before after state";
    match value {
        Value::String(text) if fixed.split(' ').all(|word| word != name) => text.insert_str(0, HOSTILE),
        Value::Array(items) => items.iter_mut().for_each(|item| spoil(name, item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| spoil(name, field)),
        _ => {}
    }
}

#[test]
fn in_a_turn_and_its_queue() {
    let server = hostile_model();
    let scratch = server.scratch().env("NO_COLOR", "1");
    check(
        &scratch,
        &[
            &["turn", HOSTILE, "--name", "s"],
            &["turn", HOSTILE, "--json"],
            &["turn", HOSTILE, "--jq", ".answer"],
            &["turn", HOSTILE, "--output", "jsonl"],
            &["attach", HOSTILE],
            &["workspace", "files", "--all"],
        ],
    );
    assert_eq!(scratch.vis(&["attach", "s"]).stdout, format!("{HOSTILE}\n"), "a pipe gets the text as it is");

    server.push(Reply::text("busy").stalled());
    let mut first = scratch.start(&["turn", HOSTILE, "-s", "s"]);
    first.until("content.block.delta");
    let mut second = scratch.start(&["turn", HOSTILE, "-s", "s"]);
    second.until("turn.queued");
    check(&scratch, &[&["queue", "list", "s"], &["sessions", "read", "s"], &["cancel", "s", "--json"]]);
}

#[test]
fn in_every_field_of_an_imported_session() {
    let source = hostile_model().scratch();
    source.write("a.txt", HOSTILE);
    source
        .vis(&["turn", "word", "--name", "s", "--goal", "g", "--group", "g", "-f", "a.txt", "--max-steps", "1"])
        .exits(5);
    let mut lines = source.vis(&["sessions", "export", "s"]).success().json_lines();
    lines.iter_mut().for_each(|line| spoil("", line));
    let (id, file) = (lines[0]["id"].as_str().unwrap(), &format!("{HOSTILE}a.txt"));

    let scratch = Scratch::new().env("NO_COLOR", "1");
    scratch.write(HOSTILE, lines.iter().map(|line| format!("{line}\n")).collect::<String>() + "damaged\n");
    check(
        &scratch,
        &[
            &["sessions", "import", HOSTILE],
            &["sessions", "list"],
            &["sessions", "list", "--jq", ".[].title"],
            &["sessions", "search", "exit"],
            &["sessions", "read", id],
            &["sessions", "read", id, "--json"],
            &["sessions", "turns"],
            &["sessions", "usage", "--by", "model"],
            &["sessions", "export", id],
            &["sessions", "export", id, "--format", "md"],
            &["sessions", "export", id, "--format", "html"],
            &["sessions", "rename", id, HOSTILE, "--json"],
            &["attach", id],
            &["attachments", "list", id],
            &["attachments", "get", id, file],
            &["attachments", "read", id, file],
        ],
    );
    for (args, question) in [(&["sessions", "read"][..], "52;"), (&["sessions", "delete", id], "[y/N]")] {
        let mut terminal = scratch.at_terminal(args);
        terminal.wait_for(question);
        terminal.press("\r");
        assert_harmless(args, &terminal.finish().1);
    }
}

#[test]
fn in_a_projects_files() {
    let scratch = Scratch::new().env("NO_COLOR", "1");
    let (quoted, reordered) = (json!(HOSTILE), "x\u{202e}y");
    let settings = format!("{quoted} = 1\nproviders.{quoted}.default_model = '{reordered}'\n");
    scratch.write(".vis/settings.toml", settings);
    scratch.write(format!(".vis/agents/{HOSTILE}"), "");
    for args in [&["settings", "list"][..], &["doctor"], &["trust"], &["settings", "list"], &["models"]] {
        let screen = scratch.at_terminal(args).finish().1;
        assert_harmless(args, &screen.replace("\\u001B", "\\u001b"));
    }
}
