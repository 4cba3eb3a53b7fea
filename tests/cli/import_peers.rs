//! Transcripts that the real Codex and pi write, against a scripted model.

use std::process::Command;

use serde_json::json;

use crate::import_fixtures::*;
use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column, test_tool};

const IS_ISOLATED: &str = "VIS_TEST_ISOLATED";

/// Runs the test again in a network namespace that has only loopback. True once inside it.
fn is_isolated(test: &str) -> bool {
    if std::env::var_os(IS_ISOLATED).is_some() {
        return true;
    }
    let mut unshare = Command::new("unshare");
    unshare.args([
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec \"$@\"",
        "sh",
    ]);
    unshare.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", &format!("import_peers::{test}")]);
    let output = unshare.env(IS_ISOLATED, "1").output().expect("this test needs `unshare` and `ip`");
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    false
}

fn path_with_node() -> String {
    format!("{}:{}", test_tool("peers").join("node/bin").display(), std::env::var("PATH").unwrap())
}

fn run_peer(scratch: &Scratch, name: &str, args: &[&str]) {
    let program = test_tool(&format!("peers/{name}/node_modules/.bin/{name}"));
    Output::of(scratch.program(program).env("PATH", path_with_node()).args(args).spawn().unwrap()).success();
}

/// A plain turn, and then one with two calls, the second of which fails.
fn model(wire: Wire, tool: &str, argument: &str) -> ModelServer {
    let replies = [
        Reply::text("Hello.").usage(100, 7),
        Reply::call(tool, json!({argument: "echo marker"})).usage(200, 11).cached(64, 0),
        Reply::call(tool, json!({argument: "exit 3"})).usage(300, 13).cached(128, 0),
        Reply::text("Ran both.").thinking("hm").usage(400, 17),
        Reply::text("Forked.").usage(500, 19),
    ];
    ModelServer::start_with(wire, replies).lenient()
}

fn check_import(scratch: Scratch, program: &str, tool: &str) {
    let summary = scratch.vis(&["sessions", "import", "--from", program, "--json"]).success().json();
    assert_eq!(fields(&summary, &["sessions_added", "turns_added", "damaged_lines"]), json!([2, 5, 0]));
    let sessions = scratch.vis(&["sessions", "list", "--json"]).json();
    let (fork, id) = (&sessions[0], sessions[1]["id"].as_str().unwrap());
    assert_eq!(fields(fork, &["parent_id", "turn_count", "channel"]), json!([id, 3, program]));
    assert_eq!(fields(&fork["tokens"], &["input", "output"]), json!([500, 19]));

    let turns = read(&scratch, id)["transcript"]["turns"].take();
    assert_eq!(column(&turns, "request"), json!(["greet", "run two"]));
    assert_eq!(column(&turns, "answer"), json!(["Hello.", "Ran both."]));
    assert_eq!(column(&turns, "iteration_count"), json!([1, 3]));
    let spent = [0, 1].map(|turn| fields(&turns[turn]["tokens"], &["input", "cached", "output"]));
    assert_eq!(json!(spent), json!([[100, 0, 7], [900, 192, 41]]));
    let blocks = &turns[1]["content"];
    assert_eq!(column(blocks, "type"), json!(["tool", "tool", "reasoning", "prose"]));
    assert_eq!(
        json!([blocks[0]["tool"], blocks[0]["status"], blocks[1]["status"]]),
        json!([tool, "completed", "failed"])
    );
    assert!(blocks[0]["output"].as_str().unwrap().contains("marker\n"), "{blocks}");

    let (exported, empty) = (export_all(&scratch), Scratch::new());
    import(&empty, &*exported);
    assert_eq!(export_all(&empty), exported);
    Wire::ALL.into_iter().fold(scratch, |scratch, wire| {
        let scratch = ModelServer::start_with(wire, [Reply::text("On.")]).serve_for(scratch);
        assert_eq!(scratch.vis(&["turn", "-s", id, "go on"]).success().stdout, "On.\n");
        scratch
    });
}

/// The id in the name of the one transcript that there is.
fn only_session(scratch: &Scratch) -> String {
    let name = scratch.shell("find ~/.codex/sessions ~/.pi -name '*.jsonl' 2>/dev/null").stdout;
    let name = name.trim().trim_end_matches(".jsonl");
    name[name.len() - SESSION.len()..].to_owned()
}

fn configure_codex(scratch: &Scratch, server: &ModelServer) {
    let config = format!(
        "model = 'mock'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
         [model_providers.mock]\nname = 'mock'\nbase_url = '{}'\nwire_api = 'responses'\n\
         [analytics]\nenabled = false\n[feedback]\nenabled = false\n[features]\nplugins = false\n",
        server.url()
    );
    scratch.write(scratch.root().join("home/.codex/config.toml"), config);
}

#[test]
#[ignore = "needs Codex: run scripts/install-peers"]
fn real_codex_reverts_and_names() {
    if !is_isolated("real_codex_reverts_and_names") {
        return;
    }
    let (server, scratch) =
        (ModelServer::answering(Wire::Responses, |_| Reply::text("Yes.")).lenient(), Scratch::new());
    configure_codex(&scratch, &server);
    let mut client = scratch.program("python3");
    client
        .args(["-c", include_str!("../clients/codex_revert.py")])
        .arg(test_tool("peers/codex/node_modules/.bin/codex"));
    let ids = Output::of(client.env("PATH", path_with_node()).spawn().unwrap()).success().json();
    for added in [10, 0] {
        let summary = scratch.vis(&["sessions", "import", "--from", "codex", "--json"]).success().json();
        assert_eq!(fields(&summary, &["turns_added", "turns_updated"]), json!([added, 0]));
        let [own, fork] = [0, 1].map(|place| read(&scratch, ids[place].as_str().unwrap()));
        assert_eq!(fields(&own["session"], &["title", "parent_id"]), json!(["Named", null]));
        assert_eq!(column(&own["transcript"]["turns"], "request"), json!(["one", "two", "three"]));
        assert_eq!(column(&fork["transcript"]["turns"], "request"), json!(["one", "two", "three", "four"]));
    }
}

#[test]
#[ignore = "needs Codex: run scripts/install-peers"]
fn real_codex() {
    if !is_isolated("real_codex") {
        return;
    }
    let (server, scratch) = (model(Wire::Responses, "exec_command", "cmd"), Scratch::new());
    configure_codex(&scratch, &server);
    scratch.write("AGENTS.md", "Be brief.");
    let exec = ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"];
    let codex = |args: &[&str]| run_peer(&scratch, "codex", &[&exec, args].concat());
    codex(&["greet"]);
    codex(&["resume", "--last", "run two"]);
    codex(&["fork", &only_session(&scratch), "branch off"]);
    check_import(scratch, "codex", "exec_command");
}

#[test]
#[ignore = "needs pi: run scripts/install-peers"]
fn real_pi() {
    if !is_isolated("real_pi") {
        return;
    }
    let server = model(Wire::Chat, "bash", "command");
    let scratch = Scratch::new().env("PI_OFFLINE", "1").env("PI_TELEMETRY", "0");
    let provider =
        json!({"baseUrl": server.url(), "api": "openai-completions", "apiKey": "mock", "models": [{"id": "mock"}]});
    scratch
        .write(scratch.root().join("home/.pi/agent/models.json"), json!({"providers": {"mock": provider}}).to_string());
    let pi = |args: &[&str]| run_peer(&scratch, "pi", &[&["-p", "--model", "mock/mock"], args].concat());
    pi(&["greet"]);
    pi(&["-c", "run two"]);
    pi(&["--fork", &only_session(&scratch), "branch off"]);
    check_import(scratch, "pi", "bash");
}
