//! Signals, `vis cancel` and limits: each ends the turn, records it, and leaves a session that goes on.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Wire, column, wait_until, wait_until_gone};

/// A command that ignores signals, with a child, and a second call that must never run.
fn stubborn_calls() -> Reply {
    let stubborn = json!({"command": "trap '' INT TERM; sleep 600 & echo $! > pid; wait"});
    Reply::calls([("bash", stubborn), ("bash", json!({"command": "touch second"}))]).thinking("plan")
}

#[test]
fn a_signal_ends_the_tools_processes_and_records_the_turn() {
    for (signal, code, wire) in [(libc::SIGINT, 130, Wire::Messages), (libc::SIGTERM, 143, Wire::Responses)] {
        let server = ModelServer::start_with(wire, [stubborn_calls(), Reply::text("Back.")]);
        let scratch = server.scratch();
        let running = scratch.start(&["turn", "go"]);
        let pid = scratch.pid_in("pid");
        running.signal(signal);
        let turn = running.finish().exits(code).last_turn();
        wait_until_gone(pid);
        assert_eq!((&turn["status"], &turn["files_changed"]), (&json!("cancelled"), &json!(["pid"])));
        assert_eq!(column(&turn["content"], "status"), json!([null, "cancelled", "cancelled"]));

        assert_eq!(scratch.vis(&["turn", "-c", "go on"]).success().stdout, "Back.\n");
        assert!(!scratch.work().join("second").exists());
    }
}

#[test]
fn a_signal_ends_a_turn_whose_reader_has_stopped_reading() {
    let server = ModelServer::start([Reply::text("word ".repeat(100_000))]);
    let scratch = server.scratch();
    let (_reader, writer) = std::io::pipe().unwrap();
    let child =
        scratch.command(&["turn", "go", "--output", "jsonl"]).stdout(writer.try_clone().unwrap()).spawn().unwrap();
    let has_room = || poll(&mut [PollFd::new(&writer, PollFlags::OUT)], Some(&Timespec::default())) != Ok(0);
    wait_until("the pipe is full", || !has_room());
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
    Output::of(child).exits(143);
    assert_ne!(scratch.vis(&["sessions", "list", "--jq", ".[].status"]).stdout, "interrupted\n");
}

#[test]
fn cancel_stops_a_stream_from_another_process_and_keeps_its_text_out_of_the_answer() {
    let server = ModelServer::start([Reply::text("Half an answer").stalled(), Reply::text("Back.")]);
    let scratch = server.scratch();
    let mut running = scratch.start(&["turn", "go", "--name", "s"]);
    let streamed = running.until("content.block.delta")["text"].take();
    let turn = scratch.vis(&["cancel", "s", "--json"]).success().json();
    assert_eq!(running.finish().exits(130).last_turn(), turn);
    assert_eq!((&turn["status"], &turn["answer"]), (&json!("cancelled"), &json!(null)));
    assert_eq!((&turn["content"][0]["markdown"], &turn["content"][0]["is_partial"]), (&streamed, &json!(true)));

    scratch.vis(&["cancel", "s"]).exits(3).says("no turn of this session is running");
    scratch.vis(&["turn", "again", "-s", "s"]).success();
    assert!(server.requests()[1].assistant_texts().is_empty());
}

#[test]
fn cancel_ends_a_tools_processes() {
    let server = ModelServer::start([stubborn_calls()]);
    let scratch = server.scratch();
    let running = scratch.start(&["turn", "go", "--name", "s"]);
    let pid = scratch.pid_in("pid");
    scratch.vis(&["cancel", "s"]).success();
    wait_until_gone(pid);
    running.finish().exits(130);
}

#[test]
fn each_limit_is_exit_5_with_its_reason_and_the_session_goes_on() {
    let cases = [("--max-steps", "2", "max_steps"), ("--max-cost", "0.3", "max_cost"), ("--timeout", "2s", "timeout")];
    for (flag, value, kind) in cases {
        let server = ModelServer::answering(Wire::Messages, |request| {
            let command = if request.tool_results().len() < 2 { "true" } else { "sleep 600" };
            match request.user_texts().concat().contains("go on") {
                true => Reply::text("Done."),
                false => Reply::call("bash", json!({"command": command})).saying("Working.").usage(100_000, 0),
            }
        });
        let scratch = server.scratch();
        let turn =
            scratch.vis(&["turn", "go", flag, value, "--json", "-m", "claude-sonnet-5-6"]).exits(5).says(flag).json();
        assert_eq!(json!([turn["status"], turn["error"]["kind"], turn["answer"]]), json!(["failed", kind, "Working."]));
        assert!(kind == "timeout" || turn["iteration_count"] == 2, "{turn}");
        assert_eq!(scratch.vis(&["turn", "-c", "go on"]).success().stdout, "Done.\n");
    }
}

#[test]
fn a_fallback_of_unknown_price_refuses_a_cost_limit_too() {
    let scratch = ModelServer::start_with(Wire::Messages, []).scratch();
    let models = ["-m", "claude-sonnet-5-6", "--fallback-model", "anthropic/mock"];
    scratch.vis(&[&["turn", "go", "--max-cost", "1"][..], &models].concat()).exits(2).says("anthropic/mock is unknown");
}

#[test]
fn a_cost_limit_is_refused_where_the_price_is_unknown() {
    let server = ModelServer::start([]);
    server.scratch().vis(&["turn", "go", "--max-cost", "1"]).exits(2).says("is unknown");
    assert!(server.requests().is_empty());
}

#[test]
fn a_tool_that_is_not_offered_does_not_run_when_called() {
    for flags in [["--tools", "read"], ["--deny-tools", "bash"]] {
        let server = ModelServer::start([Reply::call("bash", json!({"command": "touch ran"})), Reply::text("ok")]);
        let scratch = server.scratch();
        scratch.vis(&[&["turn", "go"][..], &flags].concat()).success();
        assert!(!server.requests()[0].tool_names().contains(&"bash".to_owned()));
        assert!(server.requests()[1].tool_results()[0].contains("not a tool of this turn"));
        assert!(!scratch.work().join("ran").exists());
    }
}
