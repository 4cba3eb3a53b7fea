//! A scripted reply as the events of each format. Text comes a word at a time, and arguments in two halves.

use serde_json::{Value, json};

use super::reply::Stop;
use super::rules::signature;
use super::{Received, Reply, Wire};

/// A stream's data, in the stages at which a delivery can go wrong.
#[derive(Default)]
pub struct Stream {
    pub content: Vec<String>,
    /// How many events it takes to reach the end of the first word.
    pub first_word: Option<usize>,
    pub ending: Vec<String>,
}

impl Stream {
    fn push(&mut self, event: Value) {
        self.content.push(event.to_string());
    }

    fn push_words(&mut self, text: &str, event: impl Fn(&str) -> Value) {
        for word in words(text) {
            self.push(event(word));
            self.first_word.get_or_insert(self.content.len());
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// `number` is the request's, and makes ids unique.
pub fn stream(reply: &Reply, request: &Received, number: usize) -> Stream {
    match request.wire {
        Wire::Chat => chat(reply, number),
        Wire::Responses => responses(reply, request, number),
        Wire::Messages => messages(reply, request, number),
    }
}

fn counts(reply: &Reply) -> (u64, u64, Value) {
    let (input, output) = reply.usage.unwrap_or((10, 5));
    (input, output, json!({"cached_tokens": reply.cached.0, "cache_write_tokens": reply.cached.1}))
}

fn chat(reply: &Reply, number: usize) -> Stream {
    let chunk = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
    let mut stream = Stream::default();
    stream.push(chunk(json!({"role": "assistant", "content": null})));
    words(&reply.thinking).for_each(|word| stream.push(chunk(json!({"reasoning_content": word}))));
    stream.push_words(&reply.text, |word| chunk(json!({"content": word})));
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let (id, [first, second]) = (format!("call_{number}_{index}"), halves(arguments));
        let start =
            json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": first}});
        stream.push(chunk(json!({"tool_calls": [start]})));
        stream.push(chunk(json!({"tool_calls": [{"index": index, "function": {"arguments": second}}]})));
    }
    let reason = match reply.stop {
        Stop::Finished if reply.calls.is_empty() => "stop",
        Stop::Finished => "tool_calls",
        Stop::Truncated => "length",
        Stop::Refused => "content_filter",
    };
    let (input, output, details) = counts(reply);
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "prompt_tokens_details": details});
    stream.ending = vec![
        json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}).to_string(),
        json!({"choices": [], "usage": usage}).to_string(),
        "[DONE]".into(),
    ];
    stream
}

fn output_items(reply: &Reply, request: &Received, number: usize) -> Vec<Value> {
    let paragraphs = reply.thinking.split("\n\n").filter(|_| !reply.thinking.is_empty());
    let summary: Vec<Value> = paragraphs.map(|text| json!({"type": "summary_text", "text": text})).collect();
    let sealed = signature(request, request.history().len(), &reply.thinking);
    let mut items = vec![
        json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": summary, "encrypted_content": sealed}),
    ];
    if !reply.text.is_empty() {
        items.push(json!({
            "type": "message", "id": format!("msg_{number}"), "role": "assistant", "status": "completed",
            "phase": if reply.calls.is_empty() { "final_answer" } else { "commentary" },
            "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
        }));
    }
    items.extend(reply.calls.iter().enumerate().map(|(index, (name, arguments))| {
        json!({
            "type": "function_call", "id": format!("fc_{number}_{index}"), "status": "completed",
            "call_id": format!("call_{number}_{index}"), "name": name, "arguments": arguments,
        })
    }));
    items
}

fn responses(reply: &Reply, request: &Received, number: usize) -> Stream {
    let mut stream = Stream::default();
    stream.push(json!({"type": "response.created", "response": {"status": "in_progress", "output": []}}));
    let items = output_items(reply, request, number);
    for (index, item) in items.iter().enumerate() {
        let delta = |name: &str, text: &str| json!({"type": format!("response.{name}.delta"), "output_index": index, "item_id": item["id"], "delta": text});
        let added = json!({"type": item["type"], "id": item["id"], "status": "in_progress"});
        stream.push(json!({"type": "response.output_item.added", "output_index": index, "item": added}));
        match (item["summary"].as_array(), item["arguments"].as_str()) {
            (Some(summary), _) => summary.iter().enumerate().for_each(|(summary_index, paragraph)| {
                let mut event = delta("reasoning_summary_text", paragraph["text"].as_str().unwrap());
                event["summary_index"] = summary_index.into();
                stream.push(event);
            }),
            (_, Some(arguments)) => {
                halves(arguments).into_iter().for_each(|half| stream.push(delta("function_call_arguments", half)));
            }
            _ => stream.push_words(&reply.text, |word| delta("output_text", word)),
        }
        stream.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    let (status, why) = match reply.stop {
        Stop::Finished => ("completed", Value::Null),
        Stop::Truncated => ("incomplete", json!({"reason": "max_output_tokens"})),
        Stop::Refused => ("incomplete", json!({"reason": "content_filter"})),
    };
    let (input, output, details) = counts(reply);
    let usage = json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output, "input_tokens_details": details});
    let response = json!({"id": format!("resp_{number}"), "status": status, "incomplete_details": why, "error": null, "output": items, "usage": usage});
    stream.ending = vec![json!({"type": format!("response.{status}"), "response": response}).to_string()];
    stream
}

fn messages(reply: &Reply, request: &Received, number: usize) -> Stream {
    let start =
        |index: usize, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: usize, kind: &str, key: &str, text: &str| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}});
    let stop = |index: usize| json!({"type": "content_block_stop", "index": index});
    let ((input, output, _), (read, written)) = (counts(reply), reply.cached);
    let usage = json!({
        "input_tokens": input - read - written, "output_tokens": 1,
        "cache_read_input_tokens": read, "cache_creation_input_tokens": written,
    });
    let mut stream = Stream::default();
    stream.push(json!({"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}));
    stream.push(start(0, json!({"type": "thinking", "thinking": "", "signature": ""})));
    words(&reply.thinking).for_each(|word| stream.push(delta(0, "thinking_delta", "thinking", word)));
    stream.push(delta(
        0,
        "signature_delta",
        "signature",
        &signature(request, request.history().len(), &reply.thinking),
    ));
    stream.push(stop(0));
    stream.push(json!({"type": "ping"}));
    if !reply.text.is_empty() {
        stream.push(start(1, json!({"type": "text", "text": ""})));
        stream.push_words(&reply.text, |word| delta(1, "text_delta", "text", word));
        stream.push(stop(1));
    }
    for (index, (name, arguments)) in (1 + usize::from(!reply.text.is_empty())..).zip(&reply.calls) {
        let id = format!("toolu_{number}_{index}");
        stream.push(start(index, json!({"type": "tool_use", "id": id, "name": name, "input": {}})));
        halves(arguments)
            .into_iter()
            .for_each(|half| stream.push(delta(index, "input_json_delta", "partial_json", half)));
        stream.push(stop(index));
    }
    let reason = match reply.stop {
        Stop::Finished if reply.calls.is_empty() => "end_turn",
        Stop::Finished => "tool_use",
        Stop::Truncated => "max_tokens",
        Stop::Refused => "refusal",
    };
    let usage = json!({"input_tokens": null, "output_tokens": output});
    stream.ending = vec![
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}).to_string(),
        json!({"type": "message_stop"}).to_string(),
    ];
    stream
}

pub fn error(wire: Wire, status: u16, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    match wire {
        Wire::Messages => json!({"type": "error", "error": {"type": kind, "message": message}}),
        _ => json!({"error": {"message": message, "type": kind, "param": null, "code": null}}),
    }
}

pub fn overflow(wire: Wire, tokens: usize, window: usize) -> Reply {
    let message = match wire {
        Wire::Chat => format!("This model's maximum context length is {window} tokens, but you sent {tokens}."),
        Wire::Responses => "Your input exceeds the context window of this model.".into(),
        Wire::Messages => format!("prompt is too long: {tokens} tokens > {window} maximum"),
    };
    Reply::error(400, &message)
}
