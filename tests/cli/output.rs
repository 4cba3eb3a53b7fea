//! What a turn prints: JSON lines, `--jq`, the terminal, and readers that are slow or gone.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Output, Reply, Wire, column};

#[test]
fn json_lines_tell_the_turn_in_order_and_end_with_its_record() {
    let server =
        ModelServer::start([Reply::call("bash", json!({"command": "echo hi"})), Reply::text("All done here.")]);
    let events = server.scratch().vis(&["turn", "go", "--output", "jsonl"]).success().json_lines();
    let (deltas, others): (Vec<_>, Vec<_>) = events.iter().partition(|event| event["type"] == "content.block.delta");
    let (started, completed) = ("content.block.started", "content.block.completed");
    assert_eq!(
        column(&json!(others), "type"),
        json!(["turn.started", started, completed, started, completed, "turn.completed"])
    );
    assert_eq!(deltas.iter().map(|delta| delta["text"].as_str().unwrap()).collect::<String>(), "All done here.");
    assert_eq!(column(&json!(events), "seq"), json!((1..=events.len()).collect::<Vec<_>>()));
    assert_eq!(others[5]["turn"]["content"], json!([others[2]["block"], others[4]["block"]]));
    assert_eq!(others[0]["ts"], others[5]["turn"]["started_at"]);
}

#[test]
fn jq_prints_strings_raw_and_filters_each_line() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("say \"hi\""));
    let scratch = server.scratch();
    assert_eq!(
        scratch.vis(&["turn", "go", "--jq", ".answer, {status}"]).stdout,
        "say \"hi\"\n{\"status\":\"completed\"}\n"
    );
    let ends = scratch.vis(&["turn", "go", "--output", "jsonl", "--jq", "select(.turn) | .type"]);
    assert_eq!(ends.success().stdout, "turn.completed\n");
    scratch.vis(&["turn", "go", "--jq", ".answer[0].x"]).exits(2).says("the --jq filter failed");

    scratch.vis(&["turn", "go", "--jq", ".["]).exits(2).says("is not a jq expression");
    scratch.vis(&["turn", "go", "--jq", "nosuch"]).exits(2).says("not defined: nosuch");
    assert_eq!(server.requests().len(), 3, "a filter that does not compile costs no request");
}

#[test]
fn large_json_reaches_a_slow_reader_whole_through_a_non_blocking_pipe() {
    let answer = "word ".repeat(100_000);
    let server = ModelServer::start([Reply::text(&answer)]);
    let scratch = server.scratch();
    let (mut reader, writer) = std::io::pipe().unwrap();
    rustix::fs::fcntl_setfl(&writer, rustix::fs::OFlags::NONBLOCK).unwrap();
    let child = scratch.command(&["turn", "go", "--json"]).stdout(writer).spawn().unwrap();
    crate::support::wait_until("the pipe is full", || rustix::io::ioctl_fionread(&reader).unwrap() >= 60_000);
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    Output::of(child).success();
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["answer"], answer);
}

#[test]
fn a_closed_stdout_cancels_the_turn_quietly() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::call("bash", json!({"command": "touch ran"})).saying("Now.").held(&gate)]);
    let scratch = server.scratch();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let child =
        scratch.command(&["turn", "go", "--output", "jsonl"]).stdout(writer.try_clone().unwrap()).spawn().unwrap();
    reader.read_exact(&mut [0]).unwrap();
    drop(reader);
    // A child that another test is starting holds a copy of the reading end until its `exec`.
    crate::support::wait_until("the pipe has no reader", || rustix::io::write(&writer, b" ").is_err());
    gate.open();
    assert_eq!(Output::of(child).exits(141).stderr, "");
    assert_eq!(scratch.vis(&["sessions", "list", "--jq", ".[].status"]).stdout, "cancelled\n");
    assert!(!scratch.work().join("ran").exists());
}

#[test]
fn a_stdout_that_cannot_be_written_is_a_failure() {
    let server = ModelServer::start([Reply::text("lost")]);
    server.scratch().shell("vis turn go >/dev/full").exits(1).says("cannot write to stdout");
}

#[test]
fn at_a_terminal_the_answer_streams_with_a_line_for_each_call_and_a_closing_line() {
    let gate = Gate::new();
    let answer = Reply::text("Begun and finished.").usage(1500, 20).held(&gate);
    let server = ModelServer::start([Reply::call("bash", json!({"command": "touch made"})).usage(1000, 10), answer]);
    let scratch = server.scratch();
    let mut terminal = scratch.at_terminal(&["turn", "go"]);
    terminal.wait_for("Begun");
    gate.open();
    let (code, screen) = terminal.finish();
    assert_eq!(code, Some(0));
    for text in ["• bash touch made", "Begun and finished.\r\n", "2 steps · 2,500 tokens in, 30 out", "changed made"]
    {
        assert_eq!(screen.matches(text).count(), 1, "{text:?} in {screen:?}");
    }
}

#[test]
fn the_schemas_name_exactly_the_fields_that_are_printed() {
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch();
    let keys = |args: &[&str], filter: &str| scratch.vis(&[args, &["--jq", filter]].concat()).success().stdout;
    let commands: [(&str, &[&str], &str); 4] = [
        ("turn", &["turn", "go", "--name", "s"], "keys"),
        ("session", &["sessions", "list"], ".[0] | keys"),
        ("session-read", &["sessions", "read", "s"], "keys"),
        ("model", &["models"], ".[0] | keys"),
    ];
    for (record, command, filter) in commands {
        assert_eq!(keys(command, filter), keys(&["schema", record], ".required | sort"), "{record}");
    }
    for record in scratch.vis(&["schema"]).stdout.lines() {
        assert!(scratch.vis(&["schema", record]).success().json()["$schema"].is_string());
    }
}
