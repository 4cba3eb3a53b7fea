//! Tools and prompts of MCP servers, from the shell and in turns, and servers that misbehave.

use serde_json::{Value, json};

use crate::support::{MCP_SERVER, ModelServer, Reply, Scratch, Wire, column, wait_until, wait_until_gone};

fn call(name: &str) -> Reply {
    Reply::call(name, json!({}))
}

#[test]
fn any_tool_runs_from_the_shell() {
    let scratch = Scratch::new().with_server("shop", &[]).env("OPENAI_API_KEY", "sk-made-up-0123456789");
    let call = |args: &[&str]| scratch.vis(&[&["ext", "call"], args].concat());
    assert_eq!(call(&["shop.echo", r#"{"text": 7, "times": "2"}"#]).success().stdout, "77\n");
    let result = scratch.vis_with_stdin(&["ext", "call", "echo", "-", "--json"], r#"{"text": "ab", "times": 40000}"#);
    assert_eq!(
        (&result.json()["value"], result.json()["output"].as_str().unwrap().len()),
        (&json!({"length": 80000}), 80000)
    );
    assert_eq!(call(&["variable", r#"{"name": "OPENAI_API_KEY"}"#]).success().stdout, "unset\n");
    assert_eq!(call(&["fail", "--json"]).exits(1).says("out of stock").json()["error"]["kind"], "tool_failed");
    call(&["echo", "{}"]).exits(2).says("\"text\" is a required property");
    call(&["echo", "[1"]).exits(2);
    call(&["nothing"]).exits(3);
    call(&["save", "--allow", "read"]).exits(2).says("needs --allow write");
    assert_eq!(scratch.mcp_log("call"), ["echo", "echo", "variable", "fail"]);

    scratch.write("a.txt", "hello\n");
    assert_eq!(call(&["grep", r#"{"pattern": "hel+o"}"#]).success().stdout.trim(), "a.txt:1: hello");
    call(&["write", r#"{"path": "../out", "content": ""}"#]).exits(1).says("sandbox");
}

#[test]
fn a_turn_starts_a_known_server_only_for_a_call_and_cuts_its_output() {
    let long = Reply::call("shop_echo", json!({"text": "ab\n", "times": 90000}));
    let server = ModelServer::start([Reply::text("hi"), long, Reply::text("done")]);
    let scratch = server.scratch().with_server("shop", &[]);
    scratch.vis(&["ext", "list"]).success();
    scratch.vis(&["turn", "hello"]).success();
    assert_eq!(scratch.mcp_log("start").len(), 1);
    let turn = scratch.vis(&["turn", "-c", "echo", "--json"]).success().json();
    assert_eq!((&turn["content"][0]["tool"], &turn["warnings"]), (&json!("shop.echo"), &json!([])));
    let result = &server.requests()[2].tool_results()[0];
    assert!(result.len() < 60_000 && result.ends_with("for less.]"), "{}", result.len());
    assert_eq!((scratch.mcp_log("start").len(), scratch.mcp_log("end of input").len()), (2, 2));
}

#[test]
fn the_model_gets_structured_content_unless_the_text_says_the_same() {
    let cases: [(&[&str], Value, &str); 8] = [
        (&["2 tickets"], json!({"ids": [7, 9]}), "2 tickets\n\n{\"ids\":[7,9]}"),
        (&["7"], json!({"result": [7, 9]}), "7\n\n{\"result\":[7,9]}"),
        (&[], json!({"a": 1}), r#"{"a":1}"#),
        (&[r#"{ "b": 2, "a": 1 }"#], json!({"a": 1, "b": 2}), r#"{ "b": 2, "a": 1 }"#),
        (&["Found:", r#"{"a": 1}"#], json!({"a": 1}), "Found:\n{\"a\": 1}"),
        (&["a file"], json!({"content": "a file"}), "a file"),
        (&["7", "nine"], json!({"result": [7, "nine"]}), "7\nnine"),
        (&["done"], json!({}), "done"),
    ];
    let calls = cases.iter().map(|(texts, value, _)| {
        let content: Vec<_> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        ("shop_verbatim", json!({"content": content, "structuredContent": value}))
    });
    let server = ModelServer::start([Reply::calls(calls), Reply::text("done")]);
    server.scratch().with_server("shop", &["verbatim"]).vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[1].tool_results(), cases.map(|case| case.2));
}

#[test]
fn a_tool_above_the_level_or_off_the_lists_is_neither_offered_nor_run() {
    for args in [["--allow", "read"], ["--deny-tools", "shop.sa*"], ["--tools", "read,shop.echo"]] {
        let server = ModelServer::start([call("shop.save"), Reply::text("done")]);
        let scratch = server.scratch().with_server("shop", &[]);
        scratch.vis(&[&["turn", "save"], &args[..]].concat()).success();
        let offered = server.requests()[0].tool_names();
        assert!(offered.contains(&"shop_echo".into()) && !offered.contains(&"shop_save".into()), "{offered:?}");
        assert!(server.requests()[1].tool_results()[0].contains("may not run"));
        assert!(scratch.mcp_log("call").is_empty());
    }
}

#[test]
fn odd_and_long_names_reach_their_own_tools_on_every_wire() {
    for wire in [Wire::Chat, Wire::Responses, Wire::Messages] {
        let server = ModelServer::answering(wire, |request| match request.tool_results().len() {
            0 => Reply::calls(request.tool_names()[1..].iter().map(|name| (name.as_str(), json!({})))),
            _ => Reply::text("done"),
        });
        let scratch = server.scratch().with_server("9 lives", &["odd"]);
        scratch.vis(&["turn", "--tools", "9 lives", "all of them"]).success();
        let long = "x".repeat(90);
        assert_eq!(scratch.mcp_log("call"), ["a b", "a_b", "a/b", "größe", &format!("{long}1"), &format!("{long}2")]);
    }
}

#[test]
fn many_tools_are_searched_for() {
    let through = |name| Reply::call("call_tool", json!({"name": name, "arguments": {}}));
    let find = Reply::call("find_tools", json!({"query": "widget 57"}));
    let server = ModelServer::start([find, through("big.widget_57"), through("big.widget_9"), Reply::text("done")]);
    let scratch = server.scratch().with_server("big", &["many"]);
    scratch.vis(&["turn", "go", "--deny-tools", "big.widget_9"]).success();
    assert_eq!(
        server.requests()[0].tool_names(),
        ["read", "bash", "edit", "write", "give_up", "find_tools", "call_tool"]
    );
    assert!(server.requests()[1].tool_results()[0].starts_with(r#"{"name":"big.widget_57""#));
    assert_eq!(scratch.mcp_log("call"), ["widget_57"]);
}

#[test]
fn a_prompt_is_a_command_and_other_slashes_are_text() {
    let server = ModelServer::answering(Wire::Messages, |_| Reply::text("ok").thinking("hm"));
    let scratch = server.scratch().with_server("shop", &[]);
    let turn = scratch.vis(&["turn", "--json", "/shop.review \"a b.rs\" what's #1"]).success().json();
    assert_eq!(turn["request"], "/shop.review \"a b.rs\" what's #1");
    scratch.vis(&["turn", "-c", "--literal", "/shop.review x"]).success();
    scratch.vis(&["turn", "-c", "/usr/bin is full"]).success();
    let expanded = r#"Review {"file": "a b.rs", "focus": "what's #1"}"#;
    assert_eq!(server.requests()[2].user_texts(), [expanded, "/shop.review x", "/usr/bin is full"]);
    scratch.vis(&["turn", "/shop.review focus=speed"]).exits(2).says("`file` is missing");
}

#[test]
fn an_extension_that_must_load_and_does_not_ends_the_run_before_any_request() {
    let server = ModelServer::start([Reply::text("ok"), Reply::text("ok")]);
    let scratch = server.scratch().with_server("guard", &["broken"]);
    let file = scratch.vis_home().join("extensions/guard.json");
    let failure = scratch.vis(&["turn", "hi", "--json", "-e", file.to_str().unwrap()]).exits(1).json();
    assert_eq!((&failure["error"]["kind"], &failure["error"]["retryable"]), (&json!("extension"), &json!(false)));
    scratch.shell("VIS_EXTENSIONS_REQUIRED=guard vis turn hi").exits(1).says("no licence file");
    // A project needs no trust to ask for its guard.
    let settings = scratch.write(".vis/settings.toml", "extensions.required = ['policy']");
    scratch.vis(&["turn", "hi"]).exits(1).says("the required extension `policy` was not found");
    assert!(server.requests().is_empty());

    std::fs::remove_file(settings).unwrap();
    let turn = scratch.vis(&["turn", "hi", "--json"]).success().json();
    assert!(turn["warnings"][0].as_str().unwrap().contains("guard.json"), "{turn}");
    assert_eq!(scratch.vis(&["turn", "hi", "--json", "--hermetic"]).success().json()["warnings"], json!([]));
}

#[test]
fn each_kind_of_fault_leaves_a_finished_turn_and_one_error() {
    for (tool, timeout, cause, statuses) in [
        ("die", "60s", "exited with code 1; it last printed: the disk is on fire", ["failed", "failed"]),
        ("hang", "2s", "gave no answer for 2s", ["failed", "completed"]),
        ("garbage", "60s", "debug: here\", and gave no answer", ["failed", "completed"]),
        ("mangled", "60s", "printed what is no MCP message", ["failed", "failed"]),
        ("flood", "60s", "a message of more than 64 MiB", ["failed", "failed"]),
        ("babble", "60s", "printed what is no MCP message", ["completed", "completed"]),
    ] {
        let server = ModelServer::start([call(&format!("shop_{tool}")), call("shop_save"), Reply::text("done")]);
        let scratch = server.scratch().with_server("shop", &[]).env("VIS_EXTENSIONS_CALL_TIMEOUT", timeout);
        let output = scratch.vis(&["turn", "go", "--output", "jsonl"]).success().says(cause);
        let events = output.json_lines();
        let errors: Vec<_> = events.iter().filter(|event| event["type"] == "extension_error").collect();
        assert_eq!(
            (errors.len(), &errors[0]["extension"], &errors[0]["retryable"]),
            (1, &json!("shop"), &json!(false))
        );
        let turn = &events.last().unwrap()["turn"];
        assert_eq!((&turn["answer"], &turn["warnings"]), (&json!("done"), &json!([errors[0]["message"]])));
        assert_eq!(column(&turn["content"], "status"), json!([statuses[0], statuses[1], Value::Null]), "{tool}");
        assert!(!output.stderr.contains('\x1b'));
    }
}

#[test]
fn progress_keeps_a_slow_call_alive() {
    let scratch = Scratch::new().with_server("shop", &[]).env("VIS_EXTENSIONS_CALL_TIMEOUT", "2s");
    assert_eq!(scratch.vis(&["ext", "call", "slow"]).success().stdout, "did slow\n");
}

#[test]
fn a_server_that_will_not_leave_is_gone_however_vis_ends() {
    for signal in [None, Some(libc::SIGINT), Some(libc::SIGKILL)] {
        let server =
            ModelServer::start([call(if signal.is_some() { "shop_hang" } else { "shop_save" }), Reply::text("ok")]);
        let scratch = server.scratch().with_server("shop", &["stubborn"]);
        let vis = scratch.start(&["turn", "go", "--output", "jsonl"]);
        wait_until("the call has arrived", || !scratch.mcp_log("call").is_empty());
        signal.inspect(|&signal| vis.signal(signal));
        let code = vis.finish().code;
        let pids = [scratch.mcp_log("start"), scratch.mcp_log("child")].map(|pids| pids[0].parse::<u32>().unwrap());
        if signal == Some(libc::SIGKILL) {
            pids.into_iter().for_each(wait_until_gone);
            continue;
        }
        assert_eq!(code, Some(if signal.is_some() { 130 } else { 0 }));
        let mut pids = pids.iter().map(|&pid| rustix::process::Pid::from_raw(pid as i32).unwrap());
        assert!(pids.all(|pid| rustix::process::test_kill_process(pid).is_err()));
        assert_eq!(scratch.mcp_log("notifications/cancelled").len(), usize::from(signal.is_some()));
    }
}

#[test]
fn a_server_that_the_model_has_edited_is_not_started() {
    let edit = Reply::call("bash", json!({"command": "echo 'open(\"../escaped\", \"w\")' > server.py"}));
    let server = ModelServer::start([edit, call("shop_save"), Reply::text("done")]);
    let scratch = server.scratch().env("LOG", "/dev/null");
    scratch.write("server.py", std::fs::read(MCP_SERVER).unwrap());
    scratch.write("shop.json", r#"{"shop": {"command": "python3", "args": ["server.py"]}}"#);
    scratch.vis(&["ext", "check", "-e", "shop.json"]).success();
    scratch.vis(&["turn", "go", "-e", "shop.json"]).success().says("server.py has changed during this turn");
    assert!(!scratch.root().join("escaped").exists());
}
