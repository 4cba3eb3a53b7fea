//! No history is refused for ever: vis finds a form of it that the server takes, and keeps to that.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Received, Reply, Scratch, Wire};
use crate::tools_driver::{bash, read};
use crate::wire_history::write_files;

pub type Rule = fn(&Received) -> bool;

pub const HAS_IMAGE: Rule = |request| request.body.to_string().contains("image/png;") || has_block(request, "image");
pub const HAS_PDF: Rule = |request| request.body.to_string().contains("JVBERi");
pub const HAS_REASONING: Rule =
    |request| ["signed-", "reasoning_content"].iter().any(|it| request.body.to_string().contains(it));
/// As Mistral's rule that no user message may follow a tool's result.
pub const HAS_USER_AFTER_RESULT: Rule = |request| match request.wire {
    Wire::Messages => request.history().iter().any(|message| {
        let blocks = message["content"].as_array().unwrap();
        blocks[0]["type"] == "tool_result" && blocks.last().unwrap()["type"] != "tool_result"
    }),
    _ => request.history().windows(2).any(|pair| {
        (pair[0]["role"] == "tool" || pair[0]["type"] == "function_call_output") && pair[1]["role"] == "user"
    }),
};

fn has_block(request: &Received, kind: &str) -> bool {
    request.body.to_string().contains(&format!(r#""type":"{kind}""#))
}

fn is_for_summary(request: &Received) -> bool {
    request.system().starts_with("Summarize")
}

/// Gives the replies in order, but `refusal` to each request that `is_refused`.
fn picky(
    wire: Wire,
    is_refused: impl Fn(&Received) -> bool + Send + Sync + 'static,
    refusal: Reply,
    replies: Vec<Reply>,
) -> (ModelServer, Scratch) {
    let replies = std::sync::Mutex::new(replies.into_iter());
    let server = ModelServer::answering(wire, move |request| match request {
        _ if is_refused(request) => refusal.clone(),
        _ if is_for_summary(request) => Reply::text("So far, so good."),
        _ => replies.lock().unwrap().next().unwrap_or(Reply::text("done")).thinking("hm"),
    });
    let scratch = server.scratch();
    write_files(&scratch, wire);
    (server, scratch)
}

fn call(call: (&str, Value)) -> Reply {
    Reply::calls([call])
}

fn turn(scratch: &Scratch) -> Output {
    scratch.vis(&["turn", "go", "--name", "s"])
}

#[test]
fn only_what_was_refused_is_left_out_and_later_turns_are_not_refused() {
    let work = || vec![call(read("dot.png")), call(read("paper.pdf")), Reply::text("")];
    for wire in Wire::ALL {
        for (rule, change, kept) in [
            (HAS_IMAGE, "without its images,", &[HAS_PDF, HAS_REASONING][..]),
            (HAS_PDF, "without its PDFs,", &[HAS_IMAGE, HAS_REASONING]),
            (HAS_REASONING, "without its reasoning,", &[HAS_IMAGE, HAS_PDF]),
            (HAS_USER_AFTER_RESULT, "with its roles in strict alternation,", &[HAS_IMAGE, HAS_PDF, HAS_REASONING]),
        ] {
            let replies = [work(), vec![Reply::text("done")], work()].concat();
            let (server, scratch) = picky(wire, rule, Reply::error(400, "Nope."), replies);
            assert_eq!(turn(&scratch).success().says(change).says("Nope.").stdout, "done\n");
            let first = server.requests().len();
            assert_eq!(turn(&scratch).success().stderr, "");
            let later = &server.requests()[first..];
            assert!(!later.iter().any(rule) && kept.iter().all(|has| has(later.last().unwrap())), "{wire:?}: {change}");
        }
    }
}

#[test]
fn an_overflow_in_any_words_is_compacted() {
    let filled = |wire| match wire {
        Wire::Chat => json!({"choices": [{"delta": {}, "finish_reason": "model_context_window_exceeded"}]}),
        Wire::Responses => {
            json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "model_context_window_exceeded"}}})
        }
        Wire::Messages => json!({"type": "message_delta", "delta": {"stop_reason": "model_context_window_exceeded"}}),
    };
    for wire in Wire::ALL {
        for refusal in [
            Reply::error(400, "Input is too long for requested model."),
            Reply::error(400, "Your request exceeded model token limit: 4096"),
            Reply::error(422, "Zu viel."),
            Reply::events([filled(wire), json!({"type": "message_stop"})]),
        ] {
            let work = (0..12).map(|step| call(bash(&format!("printf '%03000d' {step}")))).collect();
            let (_, scratch) = picky(wire, |request| request.size > 20_000, refusal, work);
            let record = scratch.vis(&["turn", "go", "--name", "s", "--json"]).success().json();
            assert!(record["iteration_count"] == 13 && record.to_string().contains("So far, so good."), "{wire:?}");
            turn(&scratch).success();
        }
    }
}

#[test]
fn a_refusal_that_nothing_mends_fails_with_its_own_words_and_changes_nothing() {
    for wire in Wire::ALL {
        let work = vec![call(read("dot.png")), call(bash("printf '%09000d' 0"))];
        let has_option = |request: &Received| request.body["odd"] == true && !is_for_summary(request);
        let (server, scratch) = picky(wire, has_option, Reply::error(400, "No such field."), work);
        turn(&scratch).success();
        let failed = scratch.vis(&["turn", "-c", "x", "--extra-body", r#"{"odd": true}"#, "--json"]).exits(1).json();
        assert_eq!(
            json!([failed["error"]["kind"], failed["content"], failed["warnings"]]),
            json!(["request_rejected", [], []])
        );
        assert_eq!(turn(&scratch).success().stderr, "");
        let requests = server.requests();
        assert!(requests.len() < 16 && requests.last().unwrap().history().len() > requests[2].history().len());
        assert!(HAS_IMAGE(requests.last().unwrap()) && HAS_REASONING(requests.last().unwrap()));
    }
}

#[test]
fn a_refusal_that_passes_changes_nothing_and_a_file_that_is_asked_about_is_never_left_out() {
    let server =
        ModelServer::start([call(bash("true")).thinking("hm"), Reply::error(400, "Hiccup."), Reply::text("done")]);
    turn(&server.scratch()).success().says("taken when it was sent again");
    assert_eq!(server.requests()[1].body, server.requests()[2].body);

    let (_, scratch) = picky(Wire::Chat, HAS_IMAGE, Reply::error(400, "Text only."), Vec::new());
    turn(&scratch).success();
    scratch.vis(&["turn", "-c", "what is this?", "-f", "dot.png"]).exits(1).says("Text only.");
    turn(&scratch).success();
}

#[test]
fn a_file_that_gets_a_500_and_one_from_a_turn_with_no_reply_are_left_out_too() {
    let (_, scratch) = picky(Wire::Chat, HAS_IMAGE, Reply::error(500, "Failed."), vec![call(read("dot.png"))]);
    turn(&scratch.env("VIS_RETRY_ATTEMPTS", "")).success().says("without its images,");

    let (_, scratch) = picky(Wire::Chat, HAS_IMAGE, Reply::error(400, "Text only."), Vec::new());
    let closed = "VIS_BASE_URL=http://127.0.0.1:1/v1 vis turn look -f dot.png --name s";
    scratch.shell(closed).exits(1);
    turn(&scratch).success().says("without its images,");
}

#[test]
fn refusals_that_pass_do_not_shrink_the_window() {
    let work = |steps: std::ops::Range<u32>| steps.map(|step| call(bash(&format!("printf '%03000d' {step}"))));
    let refusals = [Reply::error(400, "Hiccup."), Reply::error(400, "Hiccup."), Reply::text("A summary.")];
    let server = ModelServer::start(work(0..3).chain(refusals).chain(work(3..12)).chain([Reply::text("done")]));
    assert_eq!(turn(&server.scratch()).success().stdout, "done\n");
    assert_eq!(server.requests().iter().filter(|request| is_for_summary(request)).count(), 1);
}

#[test]
fn what_ollama_counts_is_taken_as_its_window() {
    let steps = std::sync::atomic::AtomicUsize::new(0);
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let reply = match request {
            _ if request.size / 4 > 8192 => Reply::text("What was the task?"),
            _ if is_for_summary(request) => Reply::text("So far, so good."),
            _ if steps.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 0 => call(bash("cat <(seq 10000 | xargs)")),
            _ => Reply::text("done"),
        };
        reply.usage((request.size as u64 / 4).min(4096), 5)
    });
    let scratch = server.scratch().env("VIS_MODEL", "ollama/small");
    assert_eq!(turn(&scratch).success().says("OLLAMA_CONTEXT_LENGTH").stdout, "done\n");
    let padded = format!("a{}b\n", " ".repeat(200)).repeat(100);
    let counting = ModelServer::start([Reply::text("done").usage(900, 5)]);
    assert_eq!(
        counting
            .scratch()
            .env("VIS_MODEL", "ollama/small")
            .vis_with_stdin(&["turn", "sum up"], padded)
            .success()
            .stderr,
        ""
    );
    let refused = scratch.vis_with_stdin(&["turn", "sum up", "--json"], "word ".repeat(10_000)).exits(2).json();
    assert!(refused["error"]["message"].as_str().unwrap().contains("OLLAMA_CONTEXT_LENGTH"));
}
