//! Streams as servers really send them, beyond what the formats' owners document.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Received, Reply, Wire};

/// Plays `reply` and then a plain answer. Gives the turn's record and the last request.
fn play(wire: Wire, reply: Reply) -> (Value, Received) {
    let server = ModelServer::start_with(wire, [reply, Reply::text("done")]);
    let turn = server.scratch().vis(&["turn", "--json", "go"]).success().json();
    (turn, server.requests().pop().unwrap())
}

fn paths_read(turn: &Value) -> Vec<&str> {
    turn["content"].as_array().unwrap().iter().filter_map(|block| block["input"]["path"].as_str()).collect()
}

/// Ends with `stop`, as some servers do even after calls.
fn chat(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let chunks = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta, "finish_reason": ""}]}));
    Reply::events(chunks.chain([json!({"choices": [{"finish_reason": "stop"}]}), json!("[DONE]")]))
}

fn read_call() -> Value {
    json!({"tool_calls": [{"id": "a", "function": {"name": "read", "arguments": {"path": "a"}}}]})
}

#[test]
fn parallel_calls_are_told_apart_however_they_are_keyed() {
    let start = |path: &str| json!({"name": "read", "arguments": format!(r#"{{"path": "{path}"#)});
    let (end, a, b) = (json!({"arguments": "\"}"}), start("a"), start("b"));
    let whole = |path: &str| json!({"name": "read", "arguments": {"path": path}});
    let styles = [
        json!([{"index": 0, "id": "x", "function": a}, {"index": 1, "id": "y", "function": b},
               {"index": 0, "function": end}, {"index": 1, "id": "", "function": end}]),
        json!([{"id": "x", "function": a}, {"function": end}, {"id": "y", "function": b}, {"id": "y", "function": end}]),
        json!([{"index": 0, "id": "x", "function": a}, {"index": 0, "function": end},
               {"index": 0, "id": "y", "function": b}, {"index": 0, "function": end}]),
        json!([{"index": 0, "function": whole("a")}, {"index": 1, "function": whole("b")}]),
        json!([{"index": 0, "function": whole("a")}, {"index": 0, "function": whole("b")}]),
        json!([{"index": 0, "id": "x", "function": whole("a")}, {"index": 1, "id": "x", "function": whole("b")}]),
    ];
    for style in styles {
        let (turn, request) =
            play(Wire::Chat, chat(style.as_array().unwrap().iter().map(|call| json!({"tool_calls": [call]}))));
        assert_eq!((paths_read(&turn), request.tool_results().len()), (vec!["a", "b"], 2), "{style}");
    }
}

#[test]
fn reasoning_goes_back_once_under_the_key_that_it_came_in() {
    for (delta, key) in [
        (json!({"reasoning_content": "hm", "reasoning": "hm"}), "reasoning_content"),
        (json!({"reasoning_content": "", "reasoning": "hm"}), "reasoning"),
        (json!({"reasoning_text": "hm"}), "reasoning_text"),
    ] {
        let (turn, request) = play(Wire::Chat, chat([delta, read_call()]));
        assert_eq!(turn["content"][0]["text"], "hm");
        let message = request.history()[2].as_object().unwrap();
        let sent: Vec<_> = message.iter().filter(|(name, _)| name.starts_with("reasoning")).collect();
        assert_eq!(sent, [(&key.to_owned(), &json!("hm"))]);
    }
}

#[test]
fn reasoning_details_are_merged_and_sent_back() {
    let piece = |text: &str, signature: Value| {
        let detail = json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
        json!({"reasoning": text, "reasoning_details": [detail]})
    };
    let sealed = json!({"type": "reasoning.encrypted", "data": "xyz"});
    let deltas = [
        piece("Let me ", json!(null)),
        piece("see.", json!("sig")),
        json!({"reasoning_details": [sealed]}),
        read_call(),
    ];
    let merged = json!({"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "sig"});
    assert_eq!(play(Wire::Chat, chat(deltas)).1.history()[2]["reasoning_details"], json!([merged, sealed]));
}

#[test]
fn a_thought_signature_is_echoed_on_its_call() {
    let (mut signed, extra) = (read_call(), json!({"google": {"thought_signature": "sig"}}));
    signed["tool_calls"][0]["extra_content"] = extra.clone();
    assert_eq!(play(Wire::Chat, chat([signed])).1.history()[2]["tool_calls"][0]["extra_content"], extra);
}

#[test]
fn responses_items_need_no_index_and_no_id() {
    let call = |id: &str, arguments: &str| json!({"type": "function_call", "call_id": id, "name": "read", "arguments": arguments});
    let calls = [call("fc_a", r#"{"path": "a"}"#), call("fc_b", r#"{"path": "b"}"#)];
    let events = [
        json!({"type": "response.output_item.added", "item": call("fc_a", "")}),
        json!({"type": "response.function_call_arguments.delta", "item_id": "fc_a", "delta": "{"}),
        json!({"type": "response.output_item.added", "item": call("fc_b", "")}),
        json!({"type": "response.new_thing.delta", "delta": {"shape": "unknown"}}),
        json!({"type": "response.output_item.done", "item": calls[0]}),
        json!({"type": "response.output_item.done", "item": calls[1]}),
        json!({"type": "response.completed", "response": {"output": calls}}),
    ];
    assert_eq!(paths_read(&play(Wire::Responses, Reply::events(events)).0), ["a", "b"]);
}

#[test]
fn encrypted_reasoning_is_taken_from_the_final_response_or_else_left_out() {
    let bare = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    let sealed = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "late"});
    let call = json!({"type": "function_call", "id": "fc_1", "call_id": "c", "name": "read", "arguments": "{}"});
    let resent = |last: &Value| {
        let done = |item: &Value| json!({"type": "response.output_item.done", "item": item});
        let end = json!({"type": "response.completed", "response": {"output": [last, call]}});
        let server = ModelServer::start_with(Wire::Responses, [Reply::events([done(&bare), done(&call), end])]);
        server.scratch().vis(&["turn", "go"]).exits(1);
        server.requests()[1].history()[1..].to_vec()
    };
    assert_eq!(resent(&sealed)[..2], [sealed.clone(), call.clone()]);
    assert_eq!(resent(&bare)[0], json!({"type": "function_call", "call_id": "c", "name": "read", "arguments": "{}"}));
}

#[test]
fn reasoning_that_the_provider_dropped_is_a_warning() {
    let message = json!({"type": "message", "content": [{"type": "output_text", "text": "hi"}]});
    let warnings = |changes: Value| {
        let response = json!({"output": [message], "input_transformations": changes});
        let (turn, _) =
            play(Wire::Responses, Reply::events([json!({"type": "response.completed", "response": response})]));
        assert_eq!(turn["answer"], "hi");
        turn["warnings"].to_string()
    };
    assert!(warnings(json!([{"reason": "turn_boundary"}, {"reason": "prefix_mismatch"}])).contains("prefix_mismatch"));
    assert_eq!(warnings(json!([{"reason": "turn_boundary"}])), "[]");
}

#[test]
fn commentary_alone_is_no_answer_and_is_sent_back_to_go_on() {
    let content = json!([{"type": "output_text", "text": "I will look."}]);
    let remark = json!({"type": "message", "role": "assistant", "phase": "commentary", "content": content});
    let end = json!({"type": "response.completed", "response": {"output": [remark]}});
    let (turn, request) = play(Wire::Responses, Reply::events([end]));
    assert_eq!((&turn["answer"], request.history().last()), (&json!("done"), Some(&remark)));
}

/// Blocks that each start, and get one fragment of input.
fn messages(blocks: &[(Value, &str)], stop_reason: &str) -> Reply {
    let events = blocks.iter().enumerate().flat_map(|(index, (block, input))| {
        let delta = json!({"type": "input_json_delta", "partial_json": input});
        [
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
        ]
    });
    let ending =
        [json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}}), json!({"type": "message_stop"})];
    Reply::events(events.chain([json!({"type": "new_thing", "delta": 1})]).chain(ending))
}

#[test]
fn redacted_thinking_goes_back_and_a_call_may_start_without_input() {
    let redacted = json!({"type": "redacted_thinking", "data": "opaque"});
    let blocks = [(redacted.clone(), ""), (json!({"type": "tool_use", "id": "t", "name": "read"}), r#"{"path": "a"}"#)];
    let (turn, request) = play(Wire::Messages, messages(&blocks, "tool_use"));
    assert_eq!(paths_read(&turn), ["a"]);
    assert_eq!(request.history()[1]["content"][0], redacted);
}

#[test]
fn a_paused_reply_is_sent_back_to_go_on() {
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let (turn, request) = play(Wire::Messages, messages(&[(search, r#"{"query": "q"}"#)], "pause_turn"));
    assert_eq!(turn["answer"], "done");
    assert_eq!(request.history().last().unwrap()["content"][0]["input"], json!({"query": "q"}));
}

#[test]
fn an_unknown_stop_reason_is_no_success_and_runs_no_call() {
    let touch = (json!({"type": "tool_use", "id": "t", "name": "write"}), r#"{"path": "made", "content": ""}"#);
    let server = ModelServer::start_with(Wire::Messages, [messages(&[touch], "schema_enforcement_failed")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "go"]).exits(1).says("schema_enforcement_failed");
    assert!(!scratch.work().join("made").exists());
}

#[test]
fn a_stream_needs_neither_its_content_type_nor_its_last_blank_line() {
    let body = r#"data:{"choices": [{"delta": {"content": "hi"}, "finish_reason": "stop"}]}"#;
    assert_eq!(play(Wire::Chat, Reply::raw(200, format!(": wait\r\n\r\n{body}"))).0["answer"], "hi");
}

#[test]
fn text_is_passed_on_while_the_reply_is_still_coming() {
    for wire in Wire::ALL {
        let gate = Gate::new();
        let server = ModelServer::start_with(wire, [Reply::text("first second").held(&gate)]);
        let scratch = server.scratch();
        let mut vis = scratch.command(&["turn", "--output", "jsonl", "--timeout", "1m", "go"]).spawn().unwrap();
        let mut lines = BufReader::new(vis.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains(r#""text":"first ""#)));
        gate.open();
        assert!(lines.last().unwrap().contains(r#""answer":"first second""#));
        assert!(vis.wait().unwrap().success());
    }
}
