//! `--idempotency-key`

use serde_json::json;

use crate::support::{Gate, ModelServer, Reply};

const SEND: &[&str] = &["turn", "go", "--idempotency-key", "job-1"];

#[test]
fn a_finished_turn_is_replayed_with_no_model_and_no_key() {
    let server = ModelServer::start([Reply::text("Once.")]);
    let scratch = server.scratch();
    let mut first = scratch.start(SEND).finish().success().last_turn();
    assert_eq!(std::mem::replace(&mut first["replayed"], json!(true)), false);

    let scratch = scratch.env("VIS_MODEL", "").env("VIS_BASE_URL", "").env("VIS_API_KEY", "");
    assert_eq!(scratch.start(SEND).finish().success().last_turn(), first);
    assert_eq!(scratch.vis(&[SEND, &["--detach", "--json"]].concat()).success().json(), first);
    assert_eq!(scratch.vis(SEND).success().stdout, "Once.\n");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn eight_callers_that_race_get_one_turn() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("Only once.").held(&gate)]);
    let scratch = server.scratch();
    let mut callers: Vec<_> = (0..8).map(|_| scratch.start(SEND)).collect();
    callers.iter_mut().for_each(|caller| _ = caller.until("turn.started"));
    gate.open();
    let turns: Vec<_> = callers.into_iter().map(|caller| caller.finish().success().last_turn()).collect();
    assert!(turns.iter().all(|turn| turn["turn_id"] == turns[0]["turn_id"] && turn["answer"] == "Only once."));
    assert_eq!(turns.iter().filter(|turn| turn["replayed"] == false).count(), 1);
    assert_eq!((server.requests().len(), scratch.vis(&["sessions", "list"]).stdout.lines().count()), (1, 1));
}

#[test]
fn a_turn_that_failed_or_was_interrupted_is_tried_again_as_the_same_turn() {
    let server =
        ModelServer::start([Reply::error(401, "no"), Reply::text("Half of it").stalled(), Reply::text("Whole.")]);
    let scratch = server.scratch();
    let failed = scratch.start(SEND).finish().exits(4).last_turn();
    let mut doomed = scratch.start(SEND);
    doomed.until("content.block.delta");
    drop(doomed);
    let turn = scratch.start(SEND).finish().success().last_turn();

    assert_eq!(json!([turn["turn_id"], turn["replayed"]]), json!([failed["turn_id"], false]));
    assert_eq!(server.requests()[2].user_texts(), ["go"]);
    let report = scratch.vis(&["sessions", "read", failed["session_id"].as_str().unwrap(), "--json"]).json();
    assert_eq!(report["transcript"]["turns"], json!([turn]));
    assert_eq!(report["turn_retries"].as_array().unwrap().len(), 2);
}

#[test]
fn the_same_key_with_another_request_is_refused() {
    let server = ModelServer::start([Reply::text("Once.")]);
    let scratch = server.scratch();
    scratch.vis(SEND).success();
    for command in ["vis turn other", "echo data | vis turn go", "vis turn go --name elsewhere"] {
        scratch.shell(&format!("{command} --idempotency-key job-1")).exits(2).says("was used for another request");
    }
    assert_eq!(server.requests().len(), 1);
}
