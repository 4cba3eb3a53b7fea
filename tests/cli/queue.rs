//! The queue of a busy session.

use serde_json::json;

use crate::support::{Gate, ModelServer, Reply, Running, Scratch, Wire, column};

/// A session `s` whose turn runs until the gate opens. Later turns are answered at once.
fn busy_session(gate: &Gate) -> (ModelServer, Scratch, Running) {
    let gate = gate.clone();
    let server = ModelServer::answering(Wire::Chat, move |_| Reply::text("It is done.").held(&gate));
    let scratch = server.scratch();
    let mut running = scratch.start(&["turn", "zero", "--name", "s"]);
    running.until("content.block.delta");
    (server, scratch, running)
}

fn enqueue(scratch: &Scratch, prompt: &str) -> (Running, String) {
    let mut waiter = scratch.start(&["turn", prompt, "-s", "s", "--client-id", prompt]);
    let id = waiter.until("turn.queued")["turn_id"].as_str().unwrap().to_owned();
    (waiter, id)
}

#[test]
fn turns_wait_first_in_first_out_and_can_be_edited_and_removed() {
    let gate = Gate::new();
    let (server, scratch, running) = busy_session(&gate);
    let [(one, _), (two, two_id), (three, three_id)] = ["one", "two", "three"].map(|prompt| enqueue(&scratch, prompt));
    let queue = scratch.vis(&["queue", "list", "s", "--json"]).success().json();
    assert_eq!(column(&queue, "client_id"), json!(["one", "two", "three"]));
    let report = scratch.vis(&["sessions", "read", "s", "--json"]).json();
    assert_eq!(json!([report["current_turn"]["request"], report["session"]["status"]]), json!(["zero", "running"]));
    assert_eq!(report["queued_turns"], queue);

    scratch.vis(&["queue", "edit", "s", &three_id[..8], "edited"]).success();
    scratch.vis(&["queue", "remove", "s", &two_id]).success();
    assert_eq!(two.finish().exits(130).says("removed from the queue").last_turn()["status"], "cancelled");
    scratch.vis(&["queue", "edit", "s", &two_id, "late"]).exits(3).says("is not in the queue");
    gate.open();

    running.finish().success();
    one.finish().success().says("queued behind 1 turn");
    assert_eq!(three.finish().success().last_turn()["request"], "edited");
    assert_eq!(server.requests().pop().unwrap().user_texts(), ["zero", "one", "edited"]);
    assert_eq!(scratch.vis(&["queue", "list", "s", "--json"]).stdout, "[]\n");
}

#[test]
fn no_waiter_that_died_was_cancelled_or_timed_out_blocks_the_others() {
    let gate = Gate::new();
    let (server, scratch, _running) = busy_session(&gate);
    let [(killed, _), (cancelled, id), (last, _)] =
        ["killed", "cancelled", "last"].map(|prompt| enqueue(&scratch, prompt));
    killed.signal(libc::SIGKILL);
    scratch.vis(&["cancel", "s", "--turn", &id]).success();
    cancelled.finish().exits(130);
    scratch.vis(&["turn", "impatient", "-s", "s", "--timeout", "50ms"]).exits(5);
    assert_eq!(server.requests().len(), 1, "the last waiter keeps its place behind the running turn");
    gate.open();
    last.finish().success();
    assert_eq!(server.requests()[1].user_texts(), ["zero", "last"]);
}

#[test]
fn a_waiter_takes_over_when_the_runner_dies() {
    let gate = Gate::new();
    let (_server, scratch, running) = busy_session(&gate);
    let (mut waiter, _) = enqueue(&scratch, "next");
    running.signal(libc::SIGKILL);
    waiter.until("turn.started");
    gate.open();
    waiter.finish().success();
    let statuses = scratch.vis(&["sessions", "read", "s", "--jq", "[.transcript.turns[].status]"]).json();
    assert_eq!(statuses, json!(["interrupted", "completed"]));
}

/// `VIS_TEST_PROCESSES=100` makes it the full 1,000 turns.
#[test]
fn many_processes_on_one_store_lose_nothing_and_keep_each_queue_in_order() {
    const TURNS_EACH: usize = 10;
    let processes = crate::support::scale("VIS_TEST_PROCESSES", 12);
    let server = ModelServer::answering(Wire::Messages, |request| Reply::text(request.user_texts().pop().unwrap()));
    let scratch = server.scratch();
    let session_of = |process: usize| {
        if process.is_multiple_of(2) { format!("shared{}", process % 6) } else { format!("own{process}") }
    };
    std::thread::scope(|scope| {
        for (process, scratch) in (0..processes).zip(std::iter::repeat(&scratch)) {
            scope.spawn(move || {
                for prompt in (0..TURNS_EACH).map(|turn| format!("{process}/{turn}")) {
                    let output = scratch.vis(&["turn", &prompt, "--name", &session_of(process)]).success();
                    assert_eq!(output.stdout.trim(), prompt);
                    assert!(output.stderr.lines().all(|line| line.contains("queued behind")), "{}", output.stderr);
                }
            });
        }
    });
    let mut total = 0;
    for name in (0..processes).map(session_of).collect::<std::collections::BTreeSet<_>>() {
        let turns = scratch.vis(&["sessions", "read", &name, "--all", "--jq", ".transcript.turns[]"]).json_lines();
        for pair in turns.windows(2) {
            assert!(pair[0]["created_at"].as_i64() <= pair[1]["created_at"].as_i64());
            assert!(pair[0]["completed_at"].as_i64() <= pair[1]["started_at"].as_i64());
        }
        total += turns.iter().filter(|turn| turn["answer"] == turn["request"]).count();
    }
    assert_eq!(total, processes * TURNS_EACH);
}
