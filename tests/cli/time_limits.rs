//! Nothing runs for ever, and before a limit the model gets one last reply.

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, wait_until_gone};
use crate::tools_driver::{Script, bash, run_confined};

/// Runs commands until it is told that the reply is its last.
fn worker(wire: Wire, last: Reply) -> ModelServer {
    ModelServer::answering(wire, move |request| {
        let command = format!("echo {}", request.tool_results().len());
        match request.user_texts().pop().unwrap() {
            told if told.contains("your last reply") => last.clone().usage(100_000, 0),
            told if told == "go on" => Reply::text("Done."),
            _ => Reply::call("bash", json!({"command": command})).usage(100_000, 0),
        }
    })
}

#[test]
fn the_last_reply_is_within_the_limit_and_is_the_answer_of_a_failed_turn() {
    for (wire, flags, kind) in [
        (Wire::Chat, &["--max-steps", "4"][..], "max_steps"),
        (Wire::Responses, &["--max-steps", "4", "--schema", r#"{"type": "object"}"#], "max_steps"),
        (Wire::Messages, &["--max-cost", "0.9", "-m", "claude-sonnet-5-6"], "max_cost"),
    ] {
        let server = worker(wire, Reply::text("Half is done."));
        let scratch = server.scratch();
        let turn = scratch.vis(&[&["turn", "go", "--json"], flags].concat()).exits(5).json();
        let ending = json!([turn["error"]["kind"], turn["answer"], turn["iteration_count"], turn["output"]]);
        assert_eq!(ending, json!([kind, "Half is done.", 4, null]));
        assert!(turn["cost_usd"].as_f64().is_none_or(|cost| cost <= 0.9));
        assert_eq!(scratch.vis(&["turn", "-c", "go on"]).success().stdout, "Done.\n");
        assert_eq!(server.requests()[0].system(), server.requests().pop().unwrap().system());
    }
}

#[test]
fn a_command_is_ended_in_time_for_the_last_reply() {
    // Two slow replies' time is kept free, which leaves room on a busy machine.
    let server = ModelServer::answering(Wire::Chat, |request| {
        if request.user_texts().concat().contains("out of time") {
            return Reply::text("The build is slow.");
        }
        std::thread::sleep(std::time::Duration::from_secs(2));
        Reply::calls([bash("sleep 600"), bash("touch ran")])
    });
    let scratch = server.scratch();
    assert_eq!(
        scratch.vis(&["turn", "go", "--timeout", "12s"]).exits(5).says("time limit").stdout,
        "The build is slow.\n"
    );
    assert!(server.requests()[1].tool_results()[1].contains("not run") && !scratch.work().join("ran").exists());
}

#[test]
fn a_task_that_is_finished_with_the_last_reply_succeeds_and_a_failed_last_reply_keeps_the_kind() {
    let turn = |last, flags: &[&str]| {
        worker(Wire::Chat, last).scratch().vis(&[&["turn", "go", "--max-steps", "3"], flags].concat())
    };
    assert_eq!(turn(Reply::text("42\n\n**TASK COMPLETE**\n"), &[]).success().stdout, "42\n");
    assert_eq!(turn(Reply::text("{}"), &["--schema", r#"{"type": "object"}"#]).success().stdout, "{}\n");
    turn(Reply::text("42\nTASK COMPLETE"), &["--verify", "false"]).exits(5);
    turn(Reply::text("I cannot say TASK COMPLETE"), &[]).exits(5);
    turn(Reply::text("Left:\n- [ ] TASK COMPLETE"), &[]).exits(5);
    turn(Reply::text("So far:\n```json\n{}\n```\nMost is left."), &["--schema", r#"{"type": "object"}"#]).exits(5);
    turn(Reply::error(401, "no"), &[]).exits(5).says("no last reply");
}

#[test]
fn a_command_has_a_limit_that_the_model_may_raise_and_a_check_has_its_own() {
    let scratch = Scratch::new().env("VIS_COMMAND_TIMEOUT", "200ms");
    let raised = ("bash", json!({"command": "sleep 0.4; echo slept", "timeout": 600}));
    let calls = run_confined(&scratch, &[bash("sleep 600"), raised]).calls;
    calls[0].fails("timed out after 0.2 s");
    assert_eq!(calls[1].ok(), "slept\n");
    let mut turn = Script::new(&[]).command(&scratch, &["--verify", "sleep 600", "--verify-rounds", "0"]);
    Output::of(turn.env("VIS_CHECK_TIMEOUT", "200ms").spawn().unwrap()).exits(6).says("check_timeout");
}

#[test]
fn editors_pagers_and_prompts_return_at_once() {
    let hanging = "sleep 600 #";
    let scratch = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "PAGER"]
        .into_iter()
        .fold(Scratch::new().env("VIS_COMMAND_TIMEOUT", "30s"), |scratch, name| scratch.env(name, hanging));
    let conflict = "set -e; git init -qb main; git config user.name test; git config user.email test@example.com
        git config core.editor 'sleep 600 #'; echo a > f; git add f; git commit -qm a; git switch -qc side
        echo b > f; git commit -qam b; git switch -q main; echo c > f; git commit -qam c; ! git rebase main side";
    scratch.shell(conflict).success();
    let steps =
        [bash("echo d > f; git add f; git rebase --continue"), bash("git rebase -i main && $EDITOR f && $PAGER f")];
    let calls = run_confined(&scratch, &steps).calls;
    assert!(calls[0].ok().contains("Successfully rebased") && calls[1].ok().ends_with("d\n"));
}

#[test]
fn the_timeout_covers_waiting_for_input_and_starting_a_server() {
    let scratch = ModelServer::start([]).scratch();
    for flags in ["vis turn --timeout 200ms", "VIS_TIMEOUT=200ms vis turn"] {
        let output = scratch.shell(&format!("mkfifo pipe; exec 3<>pipe; rm pipe; {flags} go -f - --json <&3"));
        assert_eq!(output.exits(5).json()["error"]["kind"], "timeout");
    }
    let server = json!({"command": "sh", "args": ["-c", "echo $$ > pid; exec sleep 600"]});
    scratch.write("../mcp.json", json!({"mcpServers": {"slow": server}}).to_string());
    let scratch = scratch.env("VIS_EXTENSIONS_START_TIMEOUT", "10m");
    scratch.vis(&["turn", "go", "-e", "../mcp.json", "--timeout", "3s"]).exits(5).says("before it could start");
    wait_until_gone(scratch.pid_in("pid"));
}

#[test]
#[ignore = "needs Node and pi"]
fn the_timeout_covers_a_command_that_fetches_the_key() {
    let server = ModelServer::answering(Wire::Chat, |request| Reply::text(&request.headers["authorization"]));
    let scratch = Scratch::new().with_node().env("VIS_EXTENSIONS_CALL_TIMEOUT", "10m");
    let provider =
        json!({"baseUrl": server.url(), "apiKey": "!sh key.sh", "api": "openai-completions", "models": [{"id": "m"}]});
    scratch.write_pi("keyed", &format!("pi.registerProvider('keyed', {provider});"));
    scratch.write("key.sh", "echo k");
    assert_eq!(scratch.vis(&["turn", "go", "-m", "keyed/m"]).success().stdout, "Bearer k\n");
    scratch.write("key.sh", "echo $$ > pid; exec sleep 600");
    scratch.vis(&["turn", "go", "-m", "keyed/m", "--timeout", "5s"]).exits(5).says("before it could start");
    wait_until_gone(scratch.pid_in("pid"));
}
