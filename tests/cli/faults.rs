//! A provider that fails: what is retried, what is not, and what the caller is told.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Wire};

const TRIES: usize = 4;

/// A turn against a server that always gives `reply`: its error, exit code and number of requests.
fn failure(wire: Wire, reply: Reply) -> (Value, i32, usize) {
    let server = ModelServer::answering(wire, move |_| reply.clone());
    let scratch = server.scratch();
    let output = scratch.vis(&["turn", "--json", "go"]);
    let turn = output.json();
    assert_eq!((&turn["status"], &turn["answer"]), (&json!("failed"), &json!(null)), "{output:#?}");
    assert!(!scratch.work().join("made").exists(), "a call of a failed reply ran");
    (turn["error"].clone(), output.code.unwrap(), server.requests().len())
}

#[track_caller]
fn assert_fails(wire: Wire, reply: Reply, kind: &str, tries: usize) -> String {
    let (error, code, requests) = failure(wire, reply);
    let expected_code = if kind == "rejected_credentials" { 4 } else { 1 };
    assert_eq!((error["kind"].as_str().unwrap(), code, requests), (kind, expected_code, tries), "{wire:?}: {error}");
    error["message"].as_str().unwrap().to_owned()
}

fn writing() -> Reply {
    Reply::call("write", json!({"path": "made", "content": "x"})).saying("half an answer")
}

fn coded(status: u16, code: &str, message: &str) -> Reply {
    Reply::raw(status, json!({"error": {"code": code, "message": message}}))
}

#[test]
fn a_stream_without_its_finish_marker_is_retried_and_then_fails() {
    for wire in Wire::ALL {
        assert_fails(wire, writing().cut(), "stream_cut", TRIES);
        assert_fails(wire, writing().ending_early(), "stream_cut", TRIES);
    }
    let text = json!({"choices": [{"delta": {"content": "half"}}]});
    assert_fails(Wire::Chat, Reply::events([text, json!("[DONE]")]), "stream_cut", TRIES);
    assert_fails(Wire::Chat, Reply::raw(200, r#"data: {"choices": [{"del"#), "stream_cut", TRIES);
    assert_fails(Wire::Chat, Reply::events([]), "stream_cut", TRIES);
}

#[test]
fn a_retry_that_succeeds_leaves_no_trace_of_the_cut_reply() {
    for wire in Wire::ALL {
        let server = ModelServer::start_with(wire, [writing().cut(), Reply::error(529, "busy"), Reply::text("whole")]);
        let scratch = server.scratch();
        let events = scratch.vis(&["turn", "--output", "jsonl", "go"]).success().json_lines();
        let turn = &events.last().unwrap()["turn"];
        assert_eq!(turn["answer"], "whole");
        assert!(!turn.to_string().contains("half an") && !scratch.work().join("made").exists());
        assert!(events.iter().any(|event| event["type"] == "content.block.discarded"));
        assert_eq!(server.requests()[0].body, server.requests()[2].body);
    }
}

#[test]
fn a_reply_cut_by_its_limit_or_refused_is_no_success() {
    for wire in Wire::ALL {
        assert_fails(wire, writing().truncated(), "reply_truncated", TRIES);
        assert_fails(wire, Reply::text("half an answer").truncated(), "reply_truncated", 1);
        assert_fails(wire, writing().refused(), "refusal", 1);
    }
    let chunk = json!({"choices": [{"delta": {"refusal": "I won't."}, "finish_reason": "stop"}]});
    assert!(assert_fails(Wire::Chat, Reply::events([chunk]), "refusal", 1).contains("I won't."));
    let message = json!({"type": "message", "content": [{"type": "refusal", "refusal": "I won't."}]});
    let event = json!({"type": "response.completed", "response": {"output": [message]}});
    assert!(assert_fails(Wire::Responses, Reply::events([event]), "refusal", 1).contains("I won't."));
}

#[test]
fn the_status_decides_the_kind_and_the_retries() {
    let cases = [
        (400, "request_rejected", 1),
        (401, "rejected_credentials", 1),
        (402, "quota_exhausted", 1),
        (403, "rejected_credentials", 1),
        (404, "request_rejected", 1),
        (408, "provider_unavailable", TRIES),
        (409, "provider_unavailable", TRIES),
        (422, "request_rejected", 1),
        (429, "rate_limited", TRIES),
        (500, "provider_unavailable", TRIES),
    ];
    for ((status, kind, tries), wire) in cases.into_iter().zip(Wire::ALL.into_iter().cycle()) {
        let message = assert_fails(wire, Reply::error(status, "its own words"), kind, tries);
        assert!(message.contains(&format!("HTTP {status}: its own words")), "{message}");
    }
}

#[test]
fn codes_and_headers_overrule_the_status() {
    let bad_key = json!([{"error": {"code": 400, "message": "No.", "details": [{"reason": "API_KEY_INVALID"}]}}]);
    for (reply, kind, tries) in [
        (coded(429, "insufficient_quota", "Pay."), "quota_exhausted", 1),
        (coded(429, "project_spend_limit_reached", "Pay."), "quota_exhausted", 1),
        (Reply::error(429, "Usage limit reached"), "quota_exhausted", 1),
        (coded(413, "rate_limit_exceeded", "Please reduce the length of the messages"), "rate_limited", 1),
        (Reply::raw(400, bad_key), "rejected_credentials", 1),
        (Reply::error(402, "Credit is in use.").header("Retry-After", 0), "rate_limited", TRIES),
        (Reply::error(500, "No.").header("x-should-retry", false), "provider_unavailable", 1),
        (Reply::error(400, "Again.").header("x-should-retry", true), "request_rejected", TRIES),
    ] {
        assert_fails(Wire::Chat, reply, kind, tries);
    }
}

/// On a session's first request there is nothing to compact, so the input is at fault.
#[test]
fn an_overflow_is_known_in_every_providers_words() {
    let no_room =
        json!({"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 9, "completion_tokens": 0}});
    for reply in [
        coded(400, "context_length_exceeded", "Too much."),
        Reply::error(413, "Too large."),
        Reply::error(400, "prompt too long; exceeded max context length by 9 tokens"),
        Reply::error(500, "request (9 tokens) exceeds the available context size"),
        Reply::error(400, "Please reduce the length of the messages or completion."),
        Reply::error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        Reply::events([no_room]),
    ] {
        assert_eq!(failure(Wire::Chat, reply).0["kind"], "input_too_large");
    }
    for wire in Wire::ALL {
        let output = ModelServer::start_with(wire, []).with_window(10).scratch().vis(&["turn", "--json", "go"]);
        assert_eq!(output.exits(2).json()["error"]["kind"], "input_too_large");
    }
    let miscounting = ModelServer::answering(Wire::Chat, |_| Reply::text("from half the prompt").usage(50_001, 5));
    let output = miscounting.scratch().env("VIS_CONTEXT_WINDOW", "50000").vis(&["turn", "--json", "go"]);
    assert_eq!(output.exits(2).json()["error"]["kind"], "input_too_large");
}

#[test]
fn an_error_inside_a_200_counts_like_any_other() {
    let failed =
        |code: &str| json!({"type": "response.failed", "response": {"error": {"code": code, "message": "No."}}});
    let typed = |kind: &str| json!({"type": "error", "error": {"type": kind, "message": "No."}});
    for (wire, event, kind, tries) in [
        (Wire::Chat, json!({"error": {"code": 502, "message": "No."}, "choices": []}), "provider_unavailable", TRIES),
        (Wire::Chat, json!({"error": {"code": 400, "message": "No."}}), "request_rejected", 1),
        (Wire::Chat, json!({"choices": [{"finish_reason": "error"}]}), "provider_unavailable", TRIES),
        (Wire::Responses, failed("server_error"), "provider_unavailable", TRIES),
        (Wire::Responses, failed("invalid_prompt"), "request_rejected", 1),
        (
            Wire::Responses,
            json!({"type": "error", "code": "rate_limit_exceeded", "message": "No."}),
            "rate_limited",
            TRIES,
        ),
        (Wire::Messages, typed("overloaded_error"), "provider_unavailable", TRIES),
        (Wire::Messages, typed("invalid_request_error"), "request_rejected", 1),
    ] {
        assert_fails(wire, Reply::events([event]), kind, tries);
    }
}

#[test]
fn a_200_that_is_no_stream_says_what_it_was() {
    let page = Reply::raw(200, "<html><title>Sign in</title></html>").header("Content-Type", "text/html");
    assert!(assert_fails(Wire::Chat, page, "invalid_reply", 1).contains("a web page titled \"Sign in\""));
    assert_fails(Wire::Responses, coded(200, "invalid_api_key", "No."), "rejected_credentials", 1);
    assert!(assert_fails(Wire::Messages, Reply::raw(200, "It works!"), "invalid_reply", 1).contains("It works!"));
    assert_fails(Wire::Chat, Reply::raw(200, "x".repeat(100_000)).never_closing(), "invalid_reply", 1);
    assert_fails(Wire::Chat, Reply::events([json!("not json")]), "invalid_reply", 1);
}

#[test]
fn what_the_server_says_is_short_and_holds_no_key_and_no_escape() {
    let said = format!("Wrong key: {}\u{1b}[2J {}", ModelServer::KEY, "more ".repeat(5000));
    let server = ModelServer::start([Reply::error(401, &said)]);
    let output =
        server.scratch().vis(&["turn", "--json", "go"]).exits(4).says("Wrong key: [redacted]").says("VIS_API_KEY");
    assert!(!output.stdout.contains(ModelServer::KEY) && !output.stdout.contains("u001b"), "{output:#?}");
    assert!(output.stderr.len() < 1000);
}

#[test]
fn retry_after_is_obeyed_in_place_of_the_backoff() {
    let seen = std::sync::Mutex::new(None);
    let server = ModelServer::answering(Wire::Chat, move |_| match seen.lock().unwrap().replace(SystemTime::now()) {
        None => Reply::error(429, "Slow down.").header("retry-after-ms", 300).header("Retry-After", 9999),
        Some(first) => Reply::text(format!("{}", first.elapsed().unwrap() >= Duration::from_millis(300))),
    });
    assert_eq!(server.scratch().vis(&["turn", "go"]).success().stdout, "true\n");
}

#[test]
fn a_wait_past_the_cap_fails_at_once_and_is_told() {
    let in_two_days = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(49 * 3600));
    let in_body = json!([{"error": {"code": 429, "message": "Wait.", "details": [{"retryDelay": "390s"}]}}]);
    for (reply, wait) in [
        (Reply::error(429, "Wait.").header("Retry-After", 3600), "1h"),
        (Reply::error(429, "Wait.").header("Retry-After", in_two_days), "2days"),
        (Reply::error(429, "Wait.").header("Retry-After", "1e300"), ""),
        (Reply::raw(429, in_body), "6m 30s"),
    ] {
        let message = assert_fails(Wire::Chat, reply, "rate_limited", 1);
        assert!(message.contains(&format!("asks for a wait of {wait}")), "{message}");
    }
}

#[test]
fn silence_times_out_after_one_retry() {
    for reply in [Reply::silence(), Reply::text("half an answer").stalled(), Reply::text("half an answer").pinging()] {
        let server = ModelServer::answering(Wire::Messages, move |_| reply.clone());
        let output = server.scratch().env("VIS_REQUEST_IDLE_TIMEOUT", "200ms").vis(&["turn", "go"]);
        assert_eq!(output.exits(1).says("silent for 200ms (tried 2 times)").stdout, "");
    }
}

#[test]
fn a_socket_left_open_does_not_hold_the_turn() {
    for wire in Wire::ALL {
        let replies = [Reply::call("read", json!({"path": "a"})), Reply::text("whole")];
        let server = ModelServer::start_with(wire, replies.map(Reply::never_closing));
        assert_eq!(server.scratch().vis(&["turn", "--timeout", "1m", "go"]).success().stdout, "whole\n");
    }
    let finish = json!({"choices": [{"delta": {"content": "whole"}, "finish_reason": "stop"}]});
    let server = ModelServer::start([Reply::error(500, "busy"), Reply::events([finish])].map(Reply::never_closing));
    assert_eq!(server.scratch().vis(&["turn", "--timeout", "1m", "go"]).success().stdout, "whole\n");
}

#[test]
fn the_number_of_retries_is_a_setting() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::raw(502, "<title>Bad Gateway</title>"));
    server.scratch().env("VIS_RETRY_ATTEMPTS", "0").vis(&["turn", "go"]).exits(1).says("Bad Gateway");
    assert_eq!(server.requests().len(), 1);
}
