//! Turns that outlive their caller, and following them.

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Output, Reply, Wire};

/// Deltas are left out, since those of a finished block are dropped from the log.
fn lasting_events(output: &Output) -> Vec<Value> {
    output.json_lines().into_iter().filter(|event| event["type"] != "content.block.delta").collect()
}

#[test]
fn a_detached_turn_holds_none_of_the_callers_pipes_and_goes_on() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("Done in the background.").held(&gate)]);
    let scratch = server.scratch();
    // This returns only once every copy of both pipes is closed.
    let record = scratch.shell("echo data | vis turn go --detach --json 3>&1 9>&2").success().json();
    assert_eq!((&record["status"], &record["exit_code"]), (&json!("running"), &json!(null)));
    gate.open();
    let output = scratch.vis(&["attach", record["session_id"].as_str().unwrap()]).success();
    assert_eq!(output.stdout, "Done in the background.\n");
    assert!(server.requests()[0].user_texts().concat().contains("data"));
}

#[test]
fn a_detached_turn_that_cannot_start_fails_in_the_foreground() {
    let server = ModelServer::start([]);
    let output = server.scratch().vis(&["turn", "go", "--detach", "-s", "nope", "--json"]).exits(3);
    assert_eq!(output.json()["error"]["kind"], "not_found");
}

#[test]
fn a_follower_sees_what_the_runner_prints_and_exits_as_it_does() {
    let gate = Gate::new();
    let cut_short = Reply::text("Slow to come").truncated().held(&gate);
    let server =
        ModelServer::start([Reply::text("Earlier."), Reply::call("bash", json!({"command": "echo hi"})), cut_short]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "first", "--name", "s"]).success();
    let mut runner = scratch.start(&["turn", "second", "--name", "s"]);
    let delta = runner.until("content.block.delta");
    let mut follower = scratch.start(&["attach", "s"]);
    assert_eq!(follower.until("content.block.delta"), delta);
    gate.open();

    let events = lasting_events(&runner.finish().exits(1));
    assert_eq!(lasting_events(&follower.finish().exits(1)), events);
    assert_eq!(lasting_events(&scratch.start(&["attach", "s"]).finish().exits(1)), events);
    let from = events[2]["seq"].to_string();
    assert_eq!(lasting_events(&scratch.start(&["attach", "s", "--from", &from]).finish()), events[2..]);
    scratch.vis(&["attach", "s", "--from", "999"]).exits(1);
}

#[test]
fn an_earlier_turn_is_picked_by_its_id() {
    let server = ModelServer::start([Reply::text("One."), Reply::text("Two.")]);
    let scratch = server.scratch();
    let first = scratch.vis(&["turn", "a", "--name", "s", "--json"]).json();
    scratch.vis(&["turn", "b", "--name", "s"]).success();
    assert_eq!(scratch.vis(&["attach", "s"]).success().stdout, "Two.\n");
    assert_eq!(
        scratch.vis(&["attach", "s", "--turn", &first["turn_id"].as_str().unwrap()[..8], "--json"]).json(),
        first
    );
    scratch.vis(&["attach", "s", "--turn", "zz"]).exits(3).says("no turn of this session matches");
}

#[test]
fn ctrl_c_on_a_follower_leaves_the_turn_running() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("Still here.").held(&gate)]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "go", "--name", "s", "--detach"]).success();
    let mut follower = scratch.start(&["attach", "s"]);
    follower.until("turn.started");
    follower.signal(libc::SIGINT);
    follower.finish().exits(130);
    gate.open();
    assert_eq!(scratch.vis(&["attach", "s"]).success().stdout, "Still here.\n");
}

#[test]
fn a_follower_of_a_session_hears_what_others_queue_edit_remove_and_start() {
    let server = ModelServer::answering(Wire::Chat, |request| match request.user_texts().len() {
        1 => Reply::text("First."),
        _ => Reply::silence(),
    });
    let scratch = server.scratch();
    scratch.vis(&["turn", "first", "--name", "s"]).success();
    let mut follower = scratch.start(&["attach", "s", "--follow"]);
    follower.until("turn.completed");

    let _running = scratch.start(&["turn", "second", "-s", "s"]);
    assert_eq!(follower.until("turn.started")["request"], "second");
    let _waiting = scratch.start(&["turn", "third", "-s", "s", "--client-id", "me"]);
    let queued = follower.until("turn.queued");
    assert_eq!(json!([queued["request"], queued["client_id"], queued["position"]]), json!(["third", "me", 1]));
    let id = queued["turn_id"].as_str().unwrap();
    scratch.vis(&["queue", "edit", "s", id, "edited"]).success();
    assert_eq!(follower.until("turn.queued.updated")["request"], "edited");
    scratch.vis(&["queue", "remove", "s", id]).success();
    assert_eq!(follower.until("turn.queued.deleted")["turn_id"], id);
}

#[test]
fn a_follower_at_a_terminal_counts_time_from_the_stored_start() {
    let server = ModelServer::start([Reply::silence()]);
    let scratch = server.scratch();
    let mut runner = scratch.start(&["turn", "go", "--name", "s"]);
    runner.until("turn.started");
    let an_hour_earlier = "UPDATE turns SET started_at = started_at - 3600000; UPDATE events SET ts = ts - 3600000";
    scratch.database().execute_batch(an_hour_earlier).unwrap();
    let mut follower = scratch.at_terminal(&["attach", "s"]);
    follower.wait_for("01:00:");
    runner.signal(libc::SIGTERM);
    assert_eq!(follower.finish().0, Some(143));
}

#[test]
fn a_followers_deltas_add_up_to_each_blocks_text() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("early late").thinking("let me see").held(&gate)]);
    let scratch = server.scratch();
    let mut runner = scratch.start(&["turn", "go", "--name", "s"]);
    while runner.until("content.block.delta")["text"] != "early " {}
    let mut follower = scratch.start(&["attach", "s"]);
    while follower.until("content.block.delta")["text"] != "early " {}
    gate.open();
    for output in [runner.finish(), follower.finish(), scratch.start(&["attach", "s"]).finish()] {
        let events = output.success().json_lines();
        let text_of = |block: &str| {
            let deltas = events.iter().filter(|event| event["block_id"] == block);
            deltas.map(|event| event["text"].as_str().unwrap()).collect::<String>()
        };
        assert_eq!(["b1", "b2"].map(text_of), ["let me see", "early late"]);
        assert!(events.is_sorted_by(|one, next| one["seq"].as_u64() < next["seq"].as_u64()), "{events:#?}");
    }
}
