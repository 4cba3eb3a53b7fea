//! The examples in pi's own package, unmodified.

use serde_json::{Value, json};

use crate::support::{ModelServer, Received, Reply, Scratch, example, pi_package};

struct Ran {
    turn: Value,
    requests: Vec<Received>,
    scratch: Scratch,
}

impl Ran {
    fn results(&self) -> Vec<String> {
        self.requests.last().unwrap().tool_results()
    }

    fn notes(&self) -> Vec<&Value> {
        self.turn["content"].as_array().unwrap().iter().filter_map(|block| block.get("data")).collect()
    }
}

/// The model makes these calls, one in each step, and then answers.
fn run_in(prepare: impl FnOnce(&Scratch), name: &str, args: &[&str], calls: &[(&str, Value)]) -> Ran {
    let replies = calls.iter().map(|(tool, input)| Reply::call(tool, input.clone()));
    let server = ModelServer::start(replies.chain([Reply::text("done"), Reply::text("again")]));
    let scratch = server.scratch().with_node();
    prepare(&scratch);
    let turn = scratch.vis(&[&["turn", "--json", "-e", &example(name)], args].concat()).success().json();
    Ran { turn, requests: server.requests(), scratch }
}

fn run(name: &str, args: &[&str], calls: &[(&str, Value)]) -> Ran {
    run_in(|_| (), name, args, calls)
}

fn bash(command: &str) -> (&str, Value) {
    ("bash", json!({"command": command}))
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn all_load() {
    let folder = pi_package().join("examples/extensions");
    let scratch = Scratch::new().with_node().env("VIS_EXTENSIONS_START_TIMEOUT", "5m");
    let rows = scratch.vis(&["ext", "check", "--json", "-e", folder.to_str().unwrap()]).success().json();
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.len(), folder.read_dir().unwrap().count() - 1, "all but the README");
    assert!(rows.iter().all(|row| row["ecosystem"] == "pi" && row["error"].is_null()));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn tools() {
    assert_eq!(run("hello", &["x"], &[("hello", json!({"name": "Ada"}))]).results(), ["Hello, Ada!"]);
    assert!(run("dynamic-tools", &["x"], &[("echo_session", json!({"message": "m"}))]).results()[0].ends_with(" m"));
    let question = json!({"question": "?", "options": [{"label": "a"}]});
    assert!(run("question", &["x"], &[("question", question)]).results()[0].contains("UI not available"));
    let ended = run("shutdown-command", &["x"], &[("finish_and_exit", json!({}))]);
    assert_eq!((ended.results().len(), &ended.turn["status"]), (1, &json!("completed")));

    let input = json!({"headline": "h", "summary": "s", "actionItems": ["a"]});
    let structured = run("structured-output", &["x"], &[("structured_output", input.clone())]);
    assert_eq!((structured.requests.len(), &structured.turn["output"]), (1, &input));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_built_in_tool_is_replaced_only_where_there_is_no_sandbox() {
    let (read, echo) = ([("read", json!({"path": ".env"}))], [bash("echo \"[$PI_SPAWN_HOOK]\"")]);
    assert!(run("tool-override", &["x", "--allow", "all"], &read).results()[0].contains("Access denied"));
    assert!(run("bash-spawn-hook", &["x", "--allow", "all"], &echo).results()[0].contains("[1]"));
    let confined = run("bash-spawn-hook", &["x"], &echo);
    assert_eq!(confined.results()[0].trim(), "[]");
    assert!(confined.turn["warnings"].to_string().contains("may not replace `bash`"));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn state_survives_a_resume_and_a_fork_and_its_rendering_is_exported() {
    let add = |text| Reply::call("todo", json!({"action": "add", "text": text}));
    let server = ModelServer::start(["a", "b", "<i>"].into_iter().flat_map(|text| [add(text), Reply::text("ok")]));
    let (scratch, todo) = (server.scratch().with_node(), example("todo"));
    scratch.vis(&["turn", "x", "--name", "s", "-e", &todo]).success();
    scratch.vis(&["sessions", "fork", "s", "--name", "f"]).success();
    for (session, result) in [("s", "Added todo #2: b"), ("f", "Added todo #2: <i>")] {
        scratch.vis(&["turn", "y", "-s", session, "-e", &todo]).success();
        assert_eq!(server.requests().last().unwrap().tool_results(), ["Added todo #1: a", result]);
    }
    let page = scratch.env("PATH", "").vis(&["sessions", "export", "f", "--format", "html"]).success().stdout;
    assert!(page.contains("✓ Added #2 &lt;i&gt;") && !page.contains("<i>"), "{page}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn guards() {
    assert!(run("permission-gate", &["x"], &[bash("sudo true")]).results()[0].contains("blocked"));
    let write = run("protected-paths", &["x"], &[("write", json!({"path": ".env", "content": "x"}))]);
    assert!(write.results()[0].contains("is protected") && !write.scratch.work().join(".env").exists());

    let plan = run("plan-mode", &["x", "--flag", "plan"], &[bash("rm a")]);
    let offered = plan.requests[0].tool_names();
    assert!(
        offered.contains(&"grep".into()) && !offered.contains(&"edit".into()) && !offered.contains(&"write".into())
    );
    assert!(plan.results()[0].contains("Plan mode: command blocked"));
    assert!(plan.requests[0].user_texts().concat().contains("[PLAN MODE ACTIVE]"));

    let scratch = run("hello", &["x", "--name", "s"], &[]).scratch;
    scratch.vis(&["ext", "install", &example("dirty-repo-guard")]).success();
    scratch.git(&["init", "-q"]);
    scratch.vis(&["sessions", "fork", "s"]).success();
    scratch.write("dirty", "");
    scratch.vis(&["sessions", "fork", "s"]).exits(1).says("cancelled the fork");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn prompts() {
    let asked = |ran: Ran| ran.requests[0].user_texts().concat();
    assert_eq!(asked(run("input-transform", &["?quick x"], &[])), "Respond briefly in 1-2 sentences: x");
    assert!(run("input-transform", &["ping"], &[]).requests.is_empty());
    assert_eq!(asked(run("inline-bash", &["is !{echo 7} odd"], &[])), "is 7 odd");

    let system = |ran: Ran| ran.requests[0].system();
    let both = "pi.registerCommand('go', {handler() { pi.sendUserMessage('/pirate', {expandPromptTemplates: true}); pi.sendUserMessage('hi') }})";
    assert!(system(run_in(|it| drop(it.write_pi("go", both)), "pirate", &["/go"], &[])).contains("PIRATE MODE"));
    let rules = run_in(|it| drop(it.write(".claude/rules/style.md", "x")), "claude-rules", &["x"], &[]);
    assert!(system(rules).contains(".claude/rules/style.md"));
    assert!(system(run("prompt-customizer", &["x"], &[])).contains("<tool_guidance>"));

    let dynamic = run("dynamic-resources", &["/dynamic"], &[]);
    assert!(dynamic.requests[0].system().contains("dynamic-resources/SKILL.md"));
    assert!(asked(dynamic).contains("Summarize"));
    let logged = run_in(|it| drop(it.write(".pi/keep", "")), "provider-payload", &["a word"], &[]);
    let log = String::from_utf8(logged.scratch.read(".pi/provider-payload.log")).unwrap();
    assert!(log.contains("a word") && log.contains("[200]"), "{log}");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn actions() {
    assert_eq!(run("send-user-message", &["/ask hi"], &[]).requests[0].user_texts(), ["hi"]);
    let named = run("session-name", &["/session-name Mine"], &[]);
    assert_eq!(named.scratch.vis(&["sessions", "list", "--json"]).json()[0]["title"], "Mine");
    let message = run("message-renderer", &["/status all well"], &[]);
    assert_eq!((&message.notes()[0]["type"], &message.turn["answer"]), (&json!("custom_message"), &json!("all well")));
    assert_eq!(run("entry-renderer", &["/status-card x"], &[]).notes()[0]["customType"], "status-card");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn what_an_extension_prints_or_throws_does_not_reach_the_result() {
    assert_eq!(run("notify", &["x"], &[]).turn["answer"], "done");
    let thrown = run("file-trigger", &["x"], &[]).turn;
    assert!(
        thrown["answer"] == "done" && thrown["warnings"].to_string().contains("failed in session_start"),
        "{thrown}"
    );
}
