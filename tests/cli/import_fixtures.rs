//! Transcripts in the other programs' formats, and ways to see what an import made of them.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::Scratch;

pub const SESSION: &str = "0199aaaa-0000-7000-8000-000000000001";
pub const FORK: &str = "0199bbbb-0000-7000-8000-000000000002";

pub fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(3, 2).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn png_base64() -> String {
    BASE64_STANDARD.encode(png())
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// So many seconds into 2026.
pub fn at(second: usize) -> String {
    jiff::Timestamp::from_second(1_767_225_600 + second as i64).unwrap().to_string()
}

/// Sets the fields that a line leaves out.
fn filled(lines: &[Value], defaults: impl Fn(usize) -> Value) -> Vec<Value> {
    let fill = |(place, line): (usize, &Value)| {
        let mut whole = defaults(place);
        whole.as_object_mut().unwrap().extend(line.as_object().unwrap().clone());
        whole
    };
    lines.iter().enumerate().map(fill).collect()
}

pub fn with(line: Value, fields: Value) -> Value {
    filled(&[fields], |_| line.clone()).remove(0)
}

/// Line N is `nN`, and follows the one before it unless it says otherwise.
pub fn claude(lines: &[Value]) -> String {
    jsonl(&filled(lines, |place| {
        let parent = place.checked_sub(1).map(|before| format!("n{before}"));
        json!({"parentUuid": parent, "uuid": format!("n{place}"), "sessionId": SESSION, "cwd": "/src/shop", "timestamp": at(place)})
    }))
}

pub fn claude_user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

/// Counts 110 tokens in, 100 of them cached, and 5 out.
pub fn claude_reply(id: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 3, "cache_creation_input_tokens": 7, "cache_read_input_tokens": 100, "output_tokens": 5});
    json!({"type": "assistant", "message": {"id": id, "model": "claude-x", "content": [block], "usage": usage}})
}

pub fn claude_text(id: &str, text: &str) -> Value {
    claude_reply(id, json!({"type": "text", "text": text}))
}

pub fn claude_call(id: &str, call_id: &str, name: &str) -> Value {
    claude_reply(id, json!({"type": "tool_use", "id": call_id, "name": name, "input": {"command": "ls"}}))
}

pub fn claude_result(call_id: &str, content: impl Into<Value>) -> Value {
    claude_user(json!([{"type": "tool_result", "tool_use_id": call_id, "content": content.into()}]))
}

/// The header, and then entries linked as in [`claude`].
pub fn pi(entries: &[Value]) -> String {
    let header = json!({"type": "session", "version": 3, "id": SESSION, "timestamp": at(0), "cwd": "/src/shop"});
    let entries = filled(entries, |place| {
        let parent = place.checked_sub(1).map(|before| format!("n{before}"));
        json!({"type": "message", "id": format!("n{place}"), "parentId": parent, "timestamp": at(place + 1)})
    });
    jsonl(&[header]) + &jsonl(&entries)
}

pub fn pi_user(text: &str) -> Value {
    json!({"message": {"role": "user", "content": text}})
}

/// Counts as [`claude_reply`] does, and costs a quarter.
pub fn pi_reply(stop: &str, content: Value) -> Value {
    let usage = json!({"input": 3, "cacheWrite": 7, "cacheRead": 100, "output": 5, "cost": {"total": 0.25}});
    json!({"message": {"role": "assistant", "content": content, "provider": "p", "model": "m", "stopReason": stop, "usage": usage}})
}

pub fn pi_text(text: &str) -> Value {
    pi_reply("stop", json!([{"type": "text", "text": text}]))
}

pub fn codex(meta: Value, lines: &[Value]) -> String {
    let meta = with(json!({"id": SESSION, "cwd": "/src/shop", "model_provider": "openai"}), meta);
    let start = [
        json!({"type": "session_meta", "payload": meta}),
        json!({"type": "turn_context", "payload": {"model": "gpt-x"}}),
    ];
    jsonl(&filled(&[&start, lines].concat(), |place| json!({"timestamp": at(place)})))
}

pub fn codex_item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

pub fn codex_event(kind: &str, fields: Value) -> Value {
    json!({"type": "event_msg", "payload": with(fields, json!({"type": kind}))})
}

pub fn codex_message(role: &str, text: &str) -> Value {
    codex_item(json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}))
}

/// The count after so many replies, each of 110 tokens in, 100 of them cached, and 5 out, 2 of them reasoning.
pub fn codex_count(replies: u64) -> Value {
    let usage = |n: u64| json!({"input_tokens": 110 * n, "cached_input_tokens": 100 * n, "output_tokens": 5 * n, "reasoning_output_tokens": 2 * n});
    codex_event("token_count", json!({"info": {"total_token_usage": usage(replies), "last_token_usage": usage(1)}}))
}

/// A whole turn of one reply, the session's `number`th.
pub fn codex_turn(number: u64, request: &str, answer: &str) -> Vec<Value> {
    vec![
        codex_event("task_started", json!({})),
        codex_message("user", request),
        codex_event("user_message", json!({"message": request})),
        codex_event("agent_message", json!({"message": answer})),
        codex_message("assistant", answer),
        codex_count(number),
        codex_event("task_complete", json!({})),
    ]
}

/// Imports through stdin, and gives the summary.
#[track_caller]
pub fn import(scratch: &Scratch, transcript: impl Into<Vec<u8>>) -> Value {
    scratch.vis_with_stdin(&["sessions", "import", "-", "--json"], transcript).success().json()
}

pub fn export_all(scratch: &Scratch) -> String {
    scratch.vis(&["sessions", "export", "--all"]).success().stdout
}

#[track_caller]
pub fn read(scratch: &Scratch, session: &str) -> Value {
    scratch.vis(&["sessions", "read", session, "--all", "--json"]).success().json()
}

pub fn fields(record: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| record[name].clone()).collect()
}

/// Each turn on a line: its request, its status, and its blocks with their steps.
#[track_caller]
pub fn outline(scratch: &Scratch, session: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let block = |block: &Value| {
        let said = match block["type"].as_str().unwrap() {
            "prose" => text(&block["markdown"]),
            "reasoning" => format!("({})", text(&block["text"])),
            "compaction" => format!("<{}>", text(&block["summary"])),
            _ => format!("{} {} {}", text(&block["tool"]), text(&block["status"]), text(&block["output"])),
        };
        format!(" | {} {said}", block["step"])
    };
    let turn = |turn: &Value| {
        let blocks: String = turn["content"].as_array().unwrap().iter().map(block).collect();
        format!("{} [{}]{blocks}", text(&turn["request"]), text(&turn["status"]))
    };
    read(scratch, session)["transcript"]["turns"].as_array().unwrap().iter().map(turn).collect()
}

pub fn tokens(input: u64, cached: u64, output: u64, reasoning: u64) -> Value {
    json!({"input": input, "cached": cached, "output": output, "reasoning": reasoning})
}
