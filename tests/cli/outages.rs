//! An outage is waited out, and what waiting cannot mend fails fast.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire};

/// With the default for `retry.attempts`, and short waits.
pub fn patient(server: &ModelServer) -> Scratch {
    server.scratch().env("VIS_RETRY_ATTEMPTS", "").env("VIS_RETRY_DELAY", "10us")
}

fn always(wire: Wire, reply: Reply) -> ModelServer {
    ModelServer::answering(wire, move |_| reply.clone())
}

fn jobs(count: usize) -> String {
    (0..count).map(|job| format!("job {job}\n")).collect()
}

#[test]
fn overloads_and_rate_limits_are_waited_out_and_use_up_no_other_retry() {
    let in_stream = Reply::events([json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})]);
    let outage = [
        Reply::error(529, "Overloaded"),
        Reply::raw(502, "<title>Bad Gateway</title>"),
        Reply::error(429, "Slow down"),
        in_stream,
    ];
    for wire in Wire::ALL {
        let mut replies: Vec<_> = outage.iter().cycle().take(8).cloned().collect();
        replies.extend([Reply::text("half").cut(), Reply::call("bash", json!({"command": "true"}))]);
        // A server that has answered before is restarting.
        replies.extend(vec![Reply::hang_up(); 8]);
        replies.push(Reply::text("whole"));
        let output = patient(&ModelServer::start_with(wire, replies)).vis(&["turn", "go"]).success();
        assert_eq!(output.says("Overloaded; trying again in").stdout, "whole\n");
    }
}

#[test]
fn patience_ends_with_max_wait_a_set_number_of_attempts_or_a_fallback() {
    let server = always(Wire::Chat, Reply::error(529, "Overloaded"));
    patient(&server).env("VIS_RETRY_MAX_WAIT", "300ms").vis(&["turn", "go"]).exits(1).says("in an outage of");
    patient(&server).env("VIS_RETRY_ATTEMPTS", "1").vis(&["turn", "go"]).exits(1).says("tried 2 times");
    for first in [Reply::error(529, "Overloaded"), Reply::error(429, "Slow down").header("Retry-After", 120)] {
        let server = ModelServer::answering(Wire::Chat, move |request| match request.body["model"] == "mock" {
            true => first.clone(),
            false => Reply::text("spare"),
        });
        patient(&server)
            .vis(&["turn", "go", "--fallback-model", "openai-compatible/spare"])
            .success()
            .says("took over");
        assert!(server.requests().len() <= 5);
    }
}

#[test]
fn a_wrong_url_or_key_and_a_stream_that_is_always_cut_fail_fast() {
    for (reply, code, requests) in [
        (Reply::error(401, "no"), 4, 1),
        (Reply::error(404, "no"), 1, 1),
        (Reply::text("half").cut(), 1, 4),
        (Reply::hang_up(), 1, 4),
    ] {
        let server = always(Wire::Chat, reply);
        patient(&server).vis(&["turn", "go"]).exits(code);
        assert_eq!(server.requests().len(), requests);
    }
    let closed = patient(&ModelServer::start([])).env("VIS_BASE_URL", "http://127.0.0.1:1/v1");
    closed.vis(&["turn", "go"]).exits(1).says("tried 4 times");
}

#[test]
fn a_delay_is_taken_from_the_errors_text() {
    for (text, wait) in [
        ("Please retry after 400 seconds.", "6m 40s"),
        ("Quota exceeded. Please retry in 400.5s.", "6m 40s"),
        ("Rate limit is exceeded. Try again in 2 hours", "2h"),
        ("Please wait 10 minutes before retrying", "10m"),
    ] {
        for reply in [Reply::error(429, text), Reply::raw(503, text)] {
            patient(&always(Wire::Chat, reply))
                .vis(&["turn", "go"])
                .exits(1)
                .says(&format!("asks for a wait of {wait})"));
        }
    }
}

#[test]
fn a_batch_outlasts_an_outage() {
    let seen = AtomicUsize::new(0);
    let server = ModelServer::answering(Wire::Chat, move |_| match seen.fetch_add(1, SeqCst) {
        20..70 => Reply::error(529, "Overloaded"),
        _ => Reply::text("done"),
    });
    patient(&server).vis_with_stdin(&["batch", "-j", "8"], jobs(200)).success().says("200 completed");
}

#[test]
fn a_batch_stops_on_a_bad_key_or_spent_credit_and_does_the_rest_later() {
    for (status, code) in [(401, 4), (402, 1)] {
        let server = ModelServer::answering(Wire::Chat, move |request| match request.body["model"] == "mock" {
            true => Reply::error(status, "no"),
            false => Reply::text("done"),
        });
        let (scratch, batch) = (patient(&server), ["batch", "-j", "4", "--run-id", "r"]);
        let lines = jobs(200) + r#"{"prompt": "other", "model": "openai-compatible/other"}"#;
        scratch.vis_with_stdin(&batch, &*lines).exits(code).says("1 completed").says("--run-id r does what is left");
        assert!(server.requests().len() <= 7);
        always(Wire::Chat, Reply::text("done"))
            .serve_for(scratch)
            .vis_with_stdin(&batch, lines)
            .success()
            .says("201 completed");
    }
}

#[test]
fn one_job_that_is_forbidden_stops_no_other() {
    let server = ModelServer::answering(Wire::Chat, |request| match request.user_texts()[0].ends_with('0') {
        true => Reply::error(403, "Your input was flagged."),
        false => Reply::text("done"),
    });
    patient(&server).vis_with_stdin(&["batch", "-j", "1"], jobs(40)).exits(1).says("36 completed, 4 failed");
}

#[test]
fn with_few_file_descriptors_jobs_wait() {
    let server = ModelServer::answering(Wire::Chat, |request| match request.tool_results().pop() {
        Some(result) => Reply::text(result),
        None => Reply::call("bash", json!({"command": "sleep 0.05; echo ran"})),
    });
    let scratch = server.scratch();
    scratch.write("jobs", jobs(32));
    scratch.commit_all();
    for limit in [64, 192] {
        let batch = scratch.shell(&format!("ulimit -n {limit}; vis batch jobs -j 32 --allow write --jq .answer"));
        assert_eq!(batch.success().says("ulimit -n").stdout.matches("ran").count(), 32);
    }
}
