//! A known secret reaches no request, output, export or file of vis, by whichever way it comes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire};

const SECRET: &str = "zq7_made<up>4f9c2e71d8b3";
/// Its two ends, so that one which was cut or escaped is found too.
const TRACES: [&str; 2] = ["zq7", "2e71d8b3"];

#[track_caller]
fn assert_clean(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    let found = TRACES.iter().find_map(|trace| text.find(trace));
    assert!(
        found.is_none(),
        "{what}: {}",
        String::from_utf8_lossy(&text.as_bytes()[found.unwrap().saturating_sub(99)..])
    );
}

#[track_caller]
fn clean(output: Output) -> Output {
    assert_clean("the output", format!("{}{}", output.stdout, output.stderr).as_bytes());
    output
}

#[track_caller]
fn assert_exports_clean(scratch: &Scratch) {
    for format in ["jsonl", "md", "html"] {
        let export = clean(scratch.vis(&["sessions", "export", "--all", "--format", format]).success());
        assert!(export.stdout.contains("redacted"), "{format}");
    }
    let contents = scratch.vis(&["sessions", "export", "--all", "--jq", ".base64 // empty"]).success().stdout;
    contents.lines().for_each(|content| assert_clean("an exported file", &BASE64_STANDARD.decode(content).unwrap()));
}

/// In the requests, the exports, the store with its log, and saved output.
#[track_caller]
fn assert_nowhere(server: &ModelServer, scratch: &Scratch) {
    server.requests().iter().for_each(|request| assert_clean("a request", request.body.to_string().as_bytes()));
    let files = [scratch.vis_home(), scratch.root().join("tmp")].into_iter().flat_map(walkdir::WalkDir::new).flatten();
    for file in files.filter(|file| file.file_type().is_file() && file.file_name() != "secrets.json") {
        assert_clean(&file.path().to_string_lossy(), &scratch.read(file.path()));
    }
    assert_exports_clean(scratch);
}

fn store_secret(scratch: &Scratch) {
    scratch.vis_with_stdin(&["settings", "set", "providers.acme.api_key"], SECRET).success();
}

fn bash(command: &str) -> (&'static str, serde_json::Value) {
    ("bash", json!({"command": command}))
}

#[test]
fn a_key_that_a_tool_prints_from_a_file_and_from_env_is_nowhere() {
    let sources = ["stored", "VIS_API_KEY", "GROQ_API_KEY", "VIS_PROVIDERS_ACME_API_KEY", "DEPLOY_TOKEN"];
    for (source, wire) in sources.into_iter().zip(Wire::ALL.into_iter().cycle()) {
        let calls = [bash("cat .env"), ("read", json!({"path": ".env"})), bash("env")];
        let server = ModelServer::start_with(wire, [Reply::calls(calls), Reply::text("done")]);
        let scratch = server.scratch().env("INNOCENT", SECRET);
        let scratch = if source == "stored" { scratch } else { scratch.env(source, SECRET) };
        if source == "stored" {
            store_secret(&scratch);
        }
        scratch.write(".env", format!("KEY={SECRET}\n"));
        scratch.write("AGENTS.md", format!("Deploy with {SECRET}."));
        clean(scratch.vis(&["turn", "go", "--allow", "all", "--output", "jsonl"]).success());

        let request = &server.requests()[1];
        let results = request.tool_results();
        assert_eq!(results[..2], ["KEY=[redacted]\n"; 2], "{source}");
        assert!(results[2].contains("INNOCENT=[redacted]\n") && request.system().contains("Deploy with [redacted]."));
        assert_eq!(results[2].contains(source), source == "DEPLOY_TOKEN", "no level passes a provider's key");
        assert_nowhere(&server, &scratch);
    }
}

#[test]
fn a_key_that_comes_in_pieces_or_lies_where_output_is_cut_leaves_no_part() {
    let server = ModelServer::start([
        Reply::calls([
            bash("fold -w1 key | while read -r c; do printf %s \"$c\"; sleep 0.01; done"),
            bash("cat key; head -c 51190 /dev/zero | tr '\\0' x"),
            bash("for n in $(seq 20000); do echo \"$n $INNOCENT\"; done"),
            ("read", json!({"path": "long"})),
            ("grep", json!({"pattern": "needle", "path": "lines"})),
        ]),
        Reply::text("done"),
    ]);
    let scratch = server.scratch().env("INNOCENT", SECRET);
    store_secret(&scratch);
    scratch.write("key", format!("{SECRET}\n"));
    scratch.write("long", format!("{}{SECRET} and more", "x".repeat(51_190)));
    scratch.write("lines", (0..60).map(|n| format!("needle{}{SECRET}\n", "x".repeat(n * 10))).collect::<String>());
    clean(scratch.vis(&["turn", "go", "--tools", "bash,read,grep", "--json", "--hermetic"]).success());
    let results = server.requests()[1].tool_results();
    assert_eq!(results[0], "[redacted]");
    let saved = results[2].split("Full output: ").nth(1).unwrap().trim_end_matches(']');
    assert_eq!(String::from_utf8(scratch.read(saved)).unwrap().matches(" [redacted]\n").count(), 20_000);
    assert!(results[3].contains("is cut") && results[4].contains("[...]"));
    assert_nowhere(&server, &scratch);
}

#[test]
fn a_key_in_a_streamed_reply_or_a_providers_error_is_nowhere_and_the_session_goes_on() {
    for wire in Wire::ALL {
        let said = format!("It is {SECRET}, not zq");
        let call = Reply::call("write", json!({"path": "note", "content": said})).thinking(&said).saying(&said);
        let server = ModelServer::start_with(wire, [call, Reply::text(&said), Reply::error(400, &said)]);
        let scratch = server.scratch().env("DEPLOY_TOKEN", SECRET);
        let output = clean(scratch.vis(&["turn", "go", "--output", "jsonl"]).success());
        assert_eq!(output.last_turn()["answer"], "It is [redacted], not zq");
        let streamed: String = output.json_lines().iter().filter_map(|event| event["text"].as_str()).collect();
        assert_eq!(streamed, "It is [redacted], not zq".repeat(3));
        clean(scratch.vis(&["turn", "-c", "again", "--json"]).exits(1).says("It is [redacted]"));
        assert_nowhere(&server, &scratch);
    }
}

#[test]
fn a_key_in_what_the_user_gives_is_nowhere() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch().env("DEPLOY_TOKEN", SECRET);
    scratch
        .write("wide.txt", format!("\u{feff}{SECRET}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let mut turn = vec!["turn", SECRET, "--name", "s", "-f", "wide.txt", "--idempotency-key", "once", "--json"];
    turn.extend(
        ["--title", "--goal", "--system", "--append-system", "--display-text"].map(|flag| [flag, SECRET]).concat(),
    );
    clean(scratch.vis_with_stdin(&turn, SECRET).success().says("the input held a known secret"));
    assert_eq!(scratch.vis_with_stdin(&turn, SECRET).success().json()["replayed"], true);
    for audience in ["user", "both"] {
        scratch.vis(&["attachments", "add", "s", "wide.txt", "--audience", audience]).success().says("known secret");
    }
    clean(scratch.vis(&["sessions", "rename", "s", SECRET]).success());
    clean(scratch.vis(&["sessions", "fork", "s", "--title", SECRET]).success());

    server.push(Reply::text("busy").stalled());
    let mut first = scratch.start(&["turn", "first", "-s", "s"]);
    first.until("content.block.delta");
    let mut second = scratch.start(&["turn", "second", "-s", "s"]);
    let queued = second.until("turn.queued");
    clean(scratch.vis(&["queue", "edit", "s", queued["turn_id"].as_str().unwrap(), SECRET, "--json"]).success());
    scratch.vis(&["cancel", "s"]).success();
    assert_eq!(second.finish().success().last_turn()["request"], "[redacted]");
    assert_nowhere(&server, &scratch);
}

#[test]
fn an_error_does_not_repeat_a_key_even_when_the_settings_are_broken() {
    let scratch = Scratch::new();
    store_secret(&scratch);
    clean(scratch.vis(&["sessions", "read", SECRET, "--json"]).exits(3).says("[redacted]"));
    clean(scratch.vis(&["turn", "go", "--max-steps", SECRET, "--json"]).exits(2).says("[redacted]"));
    scratch.write(scratch.vis_home().join("settings.toml"), format!("allow = '{SECRET}'"));
    clean(scratch.vis(&["turn", "go"]).exits(2).says("[redacted]"));
    clean(scratch.vis(&["doctor"]).exits(1));
}

#[test]
fn the_mark_is_not_written_over_a_secret_and_an_edit_beside_it_works() {
    let edit = |old, new| ("edit", json!({"path": ".env", "edits": [{"oldText": old, "newText": new}]}));
    let write = ("write", json!({"path": ".env", "content": "KEY=[redacted]\nPORT=2\n"}));
    let calls = [write, edit("[redacted]\nPORT=1", "[redacted]\nPORT=2"), edit("PORT=1", "PORT=3")];
    let server = ModelServer::start([Reply::calls(calls), Reply::text("done")]);
    let scratch = server.scratch().env("DEPLOY_TOKEN", SECRET);
    scratch.write(".env", format!("KEY={SECRET}\nPORT=1\n"));
    clean(scratch.vis(&["turn", "go", "--json"]).success());
    assert!(server.requests()[1].tool_results()[..2].iter().all(|result| result.contains("it holds a secret")));
    assert_eq!(scratch.read(".env"), format!("KEY={SECRET}\nPORT=3\n").as_bytes());
    assert_nowhere(&server, &scratch);
}

#[test]
fn a_key_that_was_not_known_when_it_was_stored_is_taken_out_on_export_and_on_import() {
    let thinker = || ModelServer::answering(Wire::Messages, |_| Reply::text("ok").thinking("signed"));
    let source = thinker().scratch();
    source.write("notes.txt", SECRET);
    source.vis(&["turn", SECRET, "--name", "a"]).success();
    source.vis(&["turn", "read it", "-f", "notes.txt", "--name", "b"]).success();
    source.vis(&["turn", "go", "--append-system", SECRET, "--name", "c"]).success();
    let export = || source.vis(&["sessions", "export", "--all"]).success().stdout;
    let (ids, raw) = (source.vis(&["sessions", "list", "--jq", ".[].id"]).stdout, export());
    assert!(raw.contains(SECRET));
    store_secret(&source);
    assert_exports_clean(&source);

    for (lines, known) in [(raw, SECRET), (export(), "")] {
        let server = thinker();
        let scratch = server.scratch().env("DEPLOY_TOKEN", known);
        assert_eq!(scratch.vis_with_stdin(&["sessions", "import"], lines).success().stderr, "");
        for id in ids.lines() {
            scratch.vis(&["-C", source.work().to_str().unwrap(), "turn", "on", "-s", id]).success();
            let sent = server.requests().pop().unwrap().body.to_string();
            assert!(sent.contains("[redacted]") && !sent.contains("signed"), "{sent}");
        }
        assert_nowhere(&server, &scratch);
    }
}

#[test]
fn a_key_in_another_programs_transcript_is_not_stored() {
    let server = ModelServer::start([]);
    let scratch = server.scratch().env("DEPLOY_TOKEN", SECRET);
    let line = json!({
        "type": "user", "sessionId": "one", "uuid": "u1", "timestamp": "2026-01-01T00:00:00Z",
        "message": {"role": "user", "content": format!("use {SECRET}")},
    });
    scratch.write("claude.jsonl", format!("{line}\n"));
    assert_eq!(scratch.vis(&["sessions", "import", "claude.jsonl", "--jq", ".turns_added"]).success().stdout, "1\n");
    assert_nowhere(&server, &scratch);
}

#[test]
fn a_stand_in_password_leaves_ordinary_text_alone() {
    let server = ModelServer::start([Reply::text("start postgres and test it")]);
    let scratch = server.scratch().env("POSTGRES_PASSWORD", "postgres").env("GROQ_API_KEY", "test");
    assert_eq!(scratch.vis(&["turn", "go"]).success().stdout, "start postgres and test it\n");
}

#[test]
fn a_secret_that_a_command_prints_as_utf16_is_found() {
    let command = "cat le; echo; cat be";
    let server = ModelServer::start([Reply::call("bash", json!({"command": command})), Reply::text("done")]);
    let scratch = server.scratch().env("DEPLOY_TOKEN", SECRET);
    let (key, key_lines) = crate::support::private_key(1);
    let text = format!("\u{feff}é: {SECRET}\r\n{key}");
    scratch.write("le", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.write("be", SECRET.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    clean(scratch.vis(&["turn", "go", "--output", "jsonl"]).success());
    let shown = server.requests()[1].tool_results().concat().replace('\u{FFFD}', "");
    assert_clean("the result", shown.as_bytes());
    assert!(shown.contains(": [redacted]") && shown.trim().ends_with("\n[redacted]"), "{shown}");
    assert!(key_lines.iter().all(|line| !shown.contains(line)), "{shown}");
}

#[test]
fn a_secret_that_a_command_makes_and_prints_as_utf16_is_found() {
    let command = "echo DB_PASSWORD=$(rev seed) > .env; iconv -t UTF-16LE .env";
    let server = ModelServer::start([Reply::call("bash", json!({"command": command})), Reply::text("done")]);
    let scratch = server.scratch();
    scratch.write("seed", format!("{}\n", crate::support::made_up(7, 24)));
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[1].tool_results()[0].replace('\u{FFFD}', "").trim(), "DB_PASSWORD=[redacted]");
}

#[test]
fn output_that_only_looks_like_utf16_keeps_its_separators() {
    let print = Reply::call("bash", json!({"command": r"printf 'a\0b\0c\0d\0e\0src/x.rs\0'"}));
    let server = ModelServer::start([print, Reply::text("done")]);
    server.scratch().vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[1].tool_results()[0].replace('\u{FFFD}', "|"), "a|b|c|d|e|src/x.rs|");
}
