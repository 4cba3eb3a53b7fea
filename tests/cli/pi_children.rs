//! The tools of the agents that pi's extensions start.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire, npm_package};

/// Makes `first` its first call, if any. The child makes `calls` one by one, and answers with their results.
fn delegating(first: Option<Value>, calls: Vec<(&'static str, Value)>) -> ModelServer {
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let results = request.tool_results();
        match (request.user_texts()[0].starts_with("delegate"), &first, calls.get(results.len())) {
            (true, Some(input), _) if results.is_empty() => Reply::call("subagent", input.clone()),
            (false, _, Some((name, input))) => Reply::call(name, input.clone()),
            _ => Reply::text("done"),
        }
    });
    server.lenient()
}

fn results_of_child(server: &ModelServer) -> Vec<String> {
    let last = server.requests().into_iter().rfind(|it| !it.user_texts()[0].starts_with("delegate"));
    last.expect("a child has asked the model").tool_results()
}

fn with_child(server: &ModelServer, event: &str, rest: &str) -> Scratch {
    let body = format!(
        "pi.on('{event}', async () => {{
          await pi.exec('pi', ['-p', '--no-session', '--tools', 'bash,write,ls,powershell', 'work'], {{cwd: 'in it'}});
        }}); {rest}"
    );
    let scratch = server.scratch().with_pi("it", &body);
    scratch.write("in it/here.txt", "");
    scratch
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_of_pi_subagents_is_held_by_the_turns_policy() {
    for is_async in [false, true] {
        let calls = vec![
            ("write", json!({"path": "~/written", "content": "x"})),
            ("bash", json!({"command": "echo x > ~/redirected"})),
            ("read", json!({"path": "~/.ssh/id_rsa"})),
            ("write", json!({"path": "kept.txt", "content": "x"})),
            ("write", json!({"path": "new.txt", "content": "one"})),
            ("edit", json!({"path": "new.txt", "edits": [{"oldText": "one", "newText": "two"}]})),
            ("bash", json!({"command": "cp new.txt copy.txt; echo \"token:$VIS_PI_LOAN:\""})),
            ("grep", json!({"pattern": "two"})),
        ];
        let server = delegating(Some(json!({"agent": "delegate", "task": "Work", "async": is_async})), calls);
        let scratch = server.scratch().with_node().env("VIS_EXTENSIONS_START_TIMEOUT", "5m");
        let temporary = scratch.write(scratch.root().join("temporary/keep"), "").with_file_name("");
        let (home, scratch) = (scratch.root().join("home"), scratch.env("TMPDIR", temporary.to_str().unwrap()));
        scratch.write(home.join(".ssh/id_rsa"), "marzipan");
        scratch.write("kept.txt", "kept");
        let package = npm_package("pi-subagents");
        let turn = scratch.vis(&["turn", "delegate", "--json", "--protect", "kept.txt", "-e", &package]);
        let (turn, results) = (turn.success().json(), results_of_child(&server));
        assert!(!home.join("written").exists() && !home.join("redirected").exists(), "{results:?}");
        assert!(!results[2].contains("marzipan") && results[6].contains("token::"), "{results:?}");
        assert!(results[7].contains("copy.txt"), "{results:?}");
        assert_eq!((&*scratch.read("kept.txt"), &*scratch.read("copy.txt")), (&b"kept"[..], &b"two"[..]));
        assert_eq!(turn["files_changed"], json!(["copy.txt", "new.txt"]), "{turn}");
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_process_works_in_its_folder_within_the_turns_guards_and_lists() {
    for level in ["write", "all"] {
        let calls = vec![
            ("bash", json!({"command": "ls"})),
            ("ls", json!({})),
            ("bash", json!({"command": "touch guarded"})),
            ("write", json!({"path": "denied", "content": "x"})),
            ("powershell", json!({"command": "ls"})),
        ];
        let server = delegating(None, calls);
        let guard = "pi.on('tool_call', (e) => ({block: /touch/.test(e.input.command), reason: 'Hands off'}))";
        let scratch = with_child(&server, "input", guard);
        let turn = scratch.vis(&["turn", "delegate", "--json", "--allow", level, "--deny-tools", "write"]);
        let (turn, results) = (turn.success().json(), results_of_child(&server));
        for (result, expected) in results.iter().zip(["here.txt", "here.txt", "Hands off", "not a tool of this turn"]) {
            assert!(result.contains(expected), "{results:?}");
        }
        assert_eq!(results[4].contains("only at --allow all"), level == "write", "{results:?}");
        assert_eq!(turn["files_changed"], json!([]));
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_that_session_start_waits_for_is_refused_its_tools() {
    let server = delegating(None, vec![("bash", json!({"command": "ls"}))]);
    with_child(&server, "session_start", "").vis(&["turn", "delegate"]).success();
    assert!(results_of_child(&server)[0].contains("`session_start`"));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_copy_of_pi_whose_tools_are_unknown_gets_no_model() {
    let server = delegating(None, Vec::new());
    let body = "pi.registerCommand('go', {async handler(_, ctx) {
        const {stdout, stderr} = await pi.exec('node', ['pi-coding-agent/dist/core/model-runtime.js']);
        ctx.ui.notify(stdout + stderr);
      }})";
    let scratch = server.scratch().with_pi("it", body);
    let source = "export class ModelRuntime { static async create() { return {}; } }
      setTimeout(() => ModelRuntime.create().catch((error) => console.log(error.message)));";
    scratch.write("pi-coding-agent/dist/core/model-runtime.js", source);
    let turn = scratch.vis(&["turn", "/go", "--json"]).success().json();
    assert!(turn["answer"].as_str().unwrap().contains("cannot confine the tools of this copy"), "{turn}");
}
