//! Compaction, and the fallback model.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Received, Reply, Wire, column, scale, wait_until};

const WINDOW: usize = 8000;

fn asks_for_summary(request: &Received) -> bool {
    request.system().starts_with("Summarize")
}

/// Makes `steps` calls of `command` and then answers, in a window of 8,000 tokens.
fn worker(wire: Wire, steps: usize, command: &'static str) -> ModelServer {
    let made = AtomicUsize::new(0);
    let server = ModelServer::answering(wire, move |request| match asks_for_summary(request) {
        true => Reply::text("SUMMARY of the work."),
        false => match made.fetch_add(1, Ordering::SeqCst) {
            step if step < steps => {
                Reply::call("bash", json!({"command": format!("{command} # {step}")})).thinking("next")
            }
            _ => Reply::text("Finished.").thinking("done"),
        },
    });
    server.with_window(WINDOW)
}

fn overflows(server: &ModelServer) -> usize {
    server.requests().iter().filter(|request| request.size / 4 > WINDOW).count()
}

fn blocks_of(turn: &Value, block_type: &str) -> Vec<Value> {
    turn["content"].as_array().unwrap().iter().filter(|block| block["type"] == block_type).cloned().collect()
}

/// `VIS_TEST_STEPS=500` is the long form.
#[test]
fn a_long_turn_is_compacted_before_the_window_is_full_and_stored_whole() {
    let steps = scale("VIS_TEST_STEPS", 40);
    for wire in Wire::ALL {
        let server = worker(wire, steps, "printf '%02000d' 0");
        let scratch = server.scratch().env("VIS_CONTEXT_WINDOW", WINDOW.to_string());
        let turn = scratch.vis(&["turn", "THE TASK", "--json"]).success().json();
        assert_eq!(
            json!([turn["answer"], turn["iteration_count"], overflows(&server)]),
            json!(["Finished.", steps + 1, 0])
        );
        assert_eq!(column(&json!(blocks_of(&turn, "tool")), "output"), json!(vec!["0".repeat(2000); steps]));
        assert!((1..=steps / 4).contains(&blocks_of(&turn, "compaction").len()));

        let before = server.requests().pop().unwrap();
        let sent = before.user_texts().concat();
        assert!(sent.contains("THE TASK") && sent.contains("SUMMARY of the work."), "{sent}");
        scratch.env("VIS_CONTEXT_WINDOW", "100000").vis(&["turn", "-c", "more"]).success();
        assert!(
            server.requests().pop().unwrap().history().starts_with(before.history()),
            "a later turn sends the same"
        );
    }
}

#[test]
fn an_unknown_window_is_learned_from_the_first_overflow() {
    let server = worker(Wire::Chat, scale("VIS_TEST_STEPS", 60), "printf '%02000d' 0");
    assert_eq!(server.scratch().vis(&["turn", "go"]).success().stdout, "Finished.\n");
    assert_eq!(overflows(&server), 1);
}

#[test]
fn one_result_larger_than_the_window_is_cut_for_the_model_alone() {
    for wire in Wire::ALL {
        let server = worker(wire, 2, "cat <(printf 'START%045000dEND' 0)");
        let turn = server.scratch().vis(&["turn", "go", "--json"]).success().json();
        assert_eq!(blocks_of(&turn, "tool")[0]["output"].as_str().unwrap().len(), 45_008);
        let result = server.requests().pop().unwrap().tool_results().pop().unwrap();
        assert!(
            result.starts_with("START") && result.contains("bytes left out") && result.ends_with("END"),
            "{result}"
        );
    }
}

#[test]
fn a_history_far_too_large_even_to_summarize_still_goes_on() {
    let roomy = ModelServer::answering(Wire::Chat, |_| Reply::text("word ".repeat(20_000)));
    let scratch = roomy.scratch();
    (0..4).for_each(|_| _ = scratch.vis(&["turn", "more", "--name", "s"]).success());
    let small = worker(Wire::Chat, 0, "");
    assert_eq!(small.serve_for(scratch).vis(&["turn", "now", "-s", "s"]).success().stdout, "Finished.\n");
    assert!(small.requests().iter().any(|request| asks_for_summary(request) && request.size / 4 > WINDOW));
}

#[test]
fn excerpts_stand_in_when_the_model_gives_no_summary() {
    let replies =
        [Reply::text(format!("EARLY {}", "word ".repeat(6000))), Reply::text("no").refused(), Reply::text("ok")];
    let server = ModelServer::start(replies);
    let scratch = server.scratch().env("VIS_CONTEXT_WINDOW", WINDOW.to_string());
    scratch.vis(&["turn", "one"]).success();
    scratch.vis(&["turn", "two", "-c"]).success().says("excerpts");
    assert!(server.requests()[2].user_texts().concat().contains("EARLY"));
}

#[test]
fn the_fallback_takes_over_in_mid_turn_once_retries_are_spent() {
    let server = ModelServer::answering(Wire::Messages, |request| {
        match (request.body["model"].as_str(), request.tool_results().len()) {
            (Some("spare"), _) => Reply::text("From the spare.").thinking("mine"),
            (_, 0) => Reply::call("bash", json!({"command": "true"})).thinking("signed for the first model"),
            _ => Reply::error(529, "overloaded"),
        }
    });
    let scratch = server.scratch();
    let turn = scratch
        .vis(&["turn", "go", "--fallback-model", "anthropic/spare", "--json"])
        .success()
        .says("took over")
        .json();
    assert_eq!(
        json!([turn["provider"], turn["model"], turn["answer"]]),
        json!(["anthropic", "spare", "From the spare."])
    );
    assert_eq!(server.requests().len(), 1 + 4 + 1);
    scratch.vis(&["turn", "again", "-c", "-m", "anthropic/spare"]).success();
}

#[test]
fn after_a_reload_the_fallbacks_reasoning_is_still_its_own() {
    let gate = Gate::new();
    let server = ModelServer::start_with(
        Wire::Messages,
        [
            Reply::error(529, "overloaded"),
            Reply::call("bash", json!({"command": "true"})).saying("I will look").held(&gate),
            Reply::text("From the spare.").thinking("the spare's thought"),
            Reply::text("From the first."),
        ],
    );
    let scratch = server.scratch().with_server("fake", &[]).env("VIS_RETRY_ATTEMPTS", "0");
    let running = scratch.start(&["turn", "go", "--fallback-model", "anthropic/spare"]);
    wait_until("the spare is asked", || server.requests().len() == 2);
    scratch.vis(&["ext", "reload"]).success();
    gate.open();
    running.finish().success();
    assert_eq!(scratch.vis(&["turn", "again", "-c"]).success().stdout, "From the first.\n");
    let requests = server.requests();
    assert_eq!(requests[3].body["model"], requests[0].body["model"]);
    assert!(!requests[3].body.to_string().contains("the spare's thought"));
}

#[test]
fn the_fallback_does_not_hide_a_rejected_key() {
    let server = ModelServer::start([Reply::error(401, "bad key")]);
    server.scratch().vis(&["turn", "go", "--fallback-model", "openai-compatible/spare"]).exits(4);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_fallback_from_another_provider_gets_neither_the_url_nor_the_key_of_the_first() {
    let (first, second) =
        (ModelServer::answering(Wire::Chat, |_| Reply::error(503, "down")), ModelServer::start([Reply::text("ok")]));
    let scratch = first.scratch().env("VIS_API_KEY", "key-of-the-first");
    scratch
        .write(scratch.vis_home().join("settings.toml"), format!("[providers.spare]\nbase_url = '{}'\n", second.url()));
    assert_eq!(
        scratch.vis(&["turn", "go", "--fallback-model", "spare/m", "--jq", ".provider"]).success().stdout,
        "spare\n"
    );
    assert!(!format!("{:?}", second.requests()[0].headers).contains("key-of-the-first"));
}
