//! One turn: the loop, its record and its options.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column};

#[test]
fn a_pipe_gets_the_final_answer_alone() {
    let look = Reply::call("bash", json!({"command": "echo hi"})).saying("Let me look.").thinking("hm");
    let server = ModelServer::start([look, Reply::text("It says hi.")]);
    let output = server.scratch().vis(&["turn", "what does it say?"]).success();
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("It says hi.\n", ""));
}

#[test]
fn the_record_tells_all_that_happened_and_is_what_the_store_has() {
    let write = Reply::call("write", json!({"path": "a.txt", "content": "A"})).thinking("plan").usage(100, 10);
    let server = ModelServer::start([write, Reply::text("Done.").usage(120, 5)]);
    let scratch = server.scratch();
    let turn = scratch.vis(&["turn", "make a.txt", "--json", "--client-id", "me"]).success().json();

    let fields = ["status", "request", "answer", "iteration_count", "files_changed", "error", "exit_code", "client_id"];
    let expected = json!(["completed", "make a.txt", "Done.", 2, ["a.txt"], null, 0, "me"]);
    assert_eq!(json!(fields.map(|field| &turn[field])), expected);
    assert_eq!(turn["tokens"], json!({"input": 220, "cached": 0, "output": 15, "reasoning": 0}));
    assert_eq!(column(&turn["content"], "type"), json!(["reasoning", "tool", "prose"]));
    assert_eq!(turn["content"][1]["input"], json!({"path": "a.txt", "content": "A"}));
    let time = |field: &str| turn[field].as_i64().unwrap();
    assert_eq!(time("duration_ms"), time("completed_at") - time("started_at"));

    let stored = scratch.vis(&["sessions", "read", turn["session_id"].as_str().unwrap(), "--json"]).success().json();
    assert_eq!(stored["transcript"]["turns"], json!([turn]));
}

#[test]
fn bad_calls_go_back_to_the_model_as_results() {
    for wire in Wire::ALL {
        let calls = [
            Reply::raw_call("bash", "{\"command\": "),
            Reply::call("teleport", json!({})),
            Reply::call("read", json!({"path": "missing.txt"})),
            Reply::text("I give up."),
        ];
        let server = ModelServer::start_with(wire, calls);
        let turn = server.scratch().vis(&["turn", "go", "--json"]).success().json();
        let results = server.requests()[3].tool_results();
        assert!(results[0].contains("not a valid JSON object"), "{results:?}");
        assert!(results[1].contains("Its tools: read, bash, edit, write"), "{results:?}");
        assert!(results[2].contains("missing.txt"), "{results:?}");
        let calls = turn["content"].as_array().unwrap().iter().filter(|block| block["type"] == "tool");
        assert_eq!(calls.map(|call| call["status"].as_str().unwrap()).collect::<Vec<_>>(), ["failed"; 3]);
    }
}

#[test]
fn a_call_that_writes_runs_between_the_reads_around_it() {
    let read = || ("read", json!({"path": "a.txt"}));
    let calls = Reply::calls([read(), read(), ("write", json!({"path": "a.txt", "content": "new"})), read()]);
    let server = ModelServer::start([calls, Reply::text("ok")]);
    let scratch = server.scratch();
    scratch.write("a.txt", "old");
    scratch.vis(&["turn", "go", "-f", "a.txt"]).success();
    let results = server.requests()[1].tool_results();
    assert_eq!([&results[0], &results[1], &results[3]], ["old", "old", "new"]);
}

#[test]
fn the_first_request_is_small() {
    for wire in Wire::ALL {
        let server = ModelServer::start_with(wire, [Reply::text("hi")]);
        server.scratch().vis(&["turn", "Say hello."]).success();
        assert!(server.requests()[0].size <= 4000, "{}", server.requests()[0].size);
    }
}

#[test]
fn options_shape_the_request_and_the_session() {
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch();
    let command = "vis turn 'the prompt' --system Custom. --append-system '- More.' --tools 'ls, read' \
        --extra-body '{\"seed\": 7}' --title Title --goal Goal --group g --display-text shown --jq .display_text";
    assert_eq!(scratch.shell(command).success().stdout, "shown\n");

    let request = &server.requests()[0];
    assert_eq!((request.system().as_str(), &request.body["seed"]), ("Custom.\n\n- More.", &json!(7)));
    assert_eq!(
        (request.tool_names().join(","), request.user_texts().join(",")),
        ("read,ls".into(), "the prompt".into())
    );
    let row = scratch.vis(&["sessions", "list", "--jq", ".[] | [.title, .goal, .group, .channel]"]).success();
    assert_eq!(row.json(), json!(["Title", "Goal", "g", "cli"]));
}

#[test]
fn bad_options_are_refused_before_any_request() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let cases: [(&[&str], &str); 9] = [
        (&["--tools", "bahs"], "the tools are read, bash"),
        (&["--reasoning", "very"], "possible values"),
        (&["--extra-body", "[1]"], "expected a JSON object"),
        (&["--timeout", "soon"], "such as 90s"),
        (&["--name", ""], "it is empty"),
        (&["-c", "--ephemeral"], "cannot be used with"),
        (&["-C", "nowhere"], "cannot work in nowhere"),
        (&["--output", "text"], "cannot go with --json"),
        (&["--no-such-flag"], "unexpected argument"),
    ];
    for (flags, problem) in cases {
        let output = scratch.vis(&[&["turn", "hi", "--json"], flags].concat()).exits(2).says(problem);
        assert_eq!(output.json()["error"]["kind"], "usage", "{flags:?}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn with_no_key_a_script_fails_and_never_gets_the_local_model() {
    let output = Scratch::new().env("OPENAI_API_KEY", "").vis(&["turn", "hi", "--json"]).exits(4).says("-m local");
    assert_eq!(output.json()["error"]["kind"], "missing_credentials");
}

#[cfg(feature = "local")]
#[test]
fn with_no_key_a_person_gets_a_choice() {
    let scratch = Scratch::new();
    let mut terminal = scratch.at_terminal(&["turn", "hi"]);
    terminal.wait_for("Try the built-in model");
    terminal.press("\r");
    let (code, screen) = terminal.finish();
    assert!(code == Some(4) && screen.contains("OPENAI_API_KEY"), "{code:?} {screen}");
}

#[test]
fn an_ephemeral_turn_stores_nothing() {
    let server = ModelServer::start([Reply::text("gone")]);
    let scratch = server.scratch();
    assert_eq!(scratch.vis(&["turn", "hi", "--ephemeral"]).success().stdout, "gone\n");
    assert_eq!(scratch.vis(&["sessions", "list", "--json"]).success().stdout, "[]\n");
    assert!(!scratch.vis_home().exists());
}

#[test]
fn sixteen_first_runs_at_once_all_succeed_in_a_private_home() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    let children: Vec<_> = (0..16).map(|_| scratch.command(&["turn", "hi"]).spawn().unwrap()).collect();
    children.into_iter().for_each(|child| assert_eq!(Output::of(child).success().stderr, ""));
    assert_eq!(scratch.vis(&["sessions", "list", "--jq", "length"]).stdout, "16\n");

    let mode = |name| scratch.vis_home().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(""), mode("vis.db"), mode("vis.db-wal")], [0o700, 0o600, 0o600]);
    assert_eq!(scratch.work().read_dir().unwrap().count(), 0);
}
