//! Messages and tool results in pi's form, and back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::protocol::{Media, Message, Part, PartContent, ToolCall, ToolOutput, ToolResult, UserPart};

fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn media_part(media: &Media) -> Value {
    json!({"type": "image", "data": BASE64_STANDARD.encode(&media.bytes), "mimeType": media.media_type})
}

fn content(text: &str, media: &[Media]) -> Value {
    [text_part(text)].into_iter().chain(media.iter().map(media_part)).collect()
}

pub(super) fn reply(parts: &[Part]) -> Value {
    let part = |part: &Part| match &part.content {
        PartContent::Text(text) => text_part(text),
        PartContent::Reasoning(text) => json!({"type": "thinking", "thinking": text}),
        PartContent::ToolCall(call) => {
            let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or(json!({}));
            json!({"type": "toolCall", "id": call.id, "name": call.name, "arguments": arguments})
        }
    };
    parts.iter().map(part).collect()
}

pub(super) fn result(output: &ToolOutput) -> Value {
    let details = output.details.clone().or_else(|| output.diff.as_ref().map(|diff| json!({"diff": diff})));
    let mut result = json!({"content": content(&output.text, &output.media), "isError": output.is_error});
    if let Some(details) = details {
        result["details"] = details;
    }
    result
}

pub(super) fn history(messages: &[Message]) -> Value {
    let mut written = Vec::new();
    let mut calls: &[Part] = &[];
    for message in messages {
        match message {
            Message::User(parts) => {
                let part = |part: &UserPart| match part {
                    UserPart::Text(text) => text_part(text),
                    UserPart::Media(media) => media_part(media),
                };
                written.push(json!({"role": "user", "content": parts.iter().map(part).collect::<Value>()}));
            }
            Message::Assistant(parts) => {
                calls = parts;
                written.push(json!({"role": "assistant", "content": reply(parts)}));
            }
            Message::ToolResults(results) => written.extend(results.iter().map(|it| {
                let name = calls_in(calls).find(|call| call.id == it.call_id).map(|call| &call.name);
                let content = content(&it.text, &it.media);
                json!({"role": "toolResult", "toolCallId": it.call_id, "toolName": name, "content": content, "isError": it.is_error})
            })),
        }
    }
    written.into()
}

fn calls_in(parts: &[Part]) -> impl Iterator<Item = &ToolCall> {
    parts.iter().filter_map(|part| if let PartContent::ToolCall(call) = &part.content { Some(call) } else { None })
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(super) fn read_content(content: &Value) -> (String, Vec<Media>) {
    let Some(parts) = content.as_array() else { return (string(content), Vec::new()) };
    let media = |part: &Value| {
        Some(Media::new("image", part["mimeType"].as_str()?, BASE64_STANDARD.decode(part["data"].as_str()?).ok()?))
    };
    let texts: Vec<_> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
    (texts.join("\n"), parts.iter().filter_map(media).collect())
}

pub(super) fn read_reply(content: &Value) -> Vec<Part> {
    let content_of = |part: &Value| match part["type"].as_str() {
        Some("toolCall") => {
            let arguments = part["arguments"].to_string();
            PartContent::ToolCall(ToolCall { id: string(&part["id"]), name: string(&part["name"]), arguments })
        }
        Some("thinking") => PartContent::Reasoning(string(&part["thinking"])),
        _ => PartContent::Text(string(&part["text"])),
    };
    content.as_array().into_iter().flatten().map(|part| Part { content: content_of(part), native: None }).collect()
}

/// `output`, with each field that `patch` has replaced.
pub fn amended(mut output: ToolOutput, patch: &Value) -> ToolOutput {
    let given = |key| Some(&patch[key]).filter(|value| !value.is_null());
    if let Some(changed) = given("content").filter(|it| **it != content(&output.text, &output.media)) {
        (output.text, output.media) = read_content(changed);
    }
    let is_own = |details: &&Value| output.diff.as_ref().is_none_or(|diff| **details != json!({"diff": diff}));
    output.details = given("details").filter(is_own).cloned().or(output.details);
    output.value = given("structuredContent").cloned().or(output.value).or(output.details.clone());
    output.is_error = patch["isError"].as_bool().unwrap_or(output.is_error);
    output
}

/// Whatever a hook made of the history, a provider takes this: no message is empty, no reasoning is signed, and
/// each call is followed by its result and no other.
pub fn read_history(messages: &Value) -> Vec<Message> {
    let all = messages.as_array().map_or(&[][..], Vec::as_slice);
    let mut history = Vec::new();
    for (index, message) in all.iter().enumerate() {
        if message["role"] == "user" {
            let (text, media) = read_content(&message["content"]);
            let text = Some(text).filter(|text| !text.trim().is_empty()).map(UserPart::Text);
            let parts: Vec<_> = media.into_iter().map(UserPart::Media).chain(text).collect();
            if !parts.is_empty() {
                history.push(Message::User(parts));
            }
        } else if message["role"] == "assistant" {
            let mut parts = read_reply(&message["content"]);
            parts.retain(|part| match &part.content {
                PartContent::Text(text) => !text.trim().is_empty(),
                other => matches!(other, PartContent::ToolCall(_)),
            });
            let results: Vec<_> = calls_in(&parts).map(|call| result_of(call, &all[index..])).collect();
            if !parts.is_empty() {
                history.push(Message::Assistant(parts));
            }
            if !results.is_empty() {
                history.push(Message::ToolResults(results));
            }
        }
    }
    let filler = || Message::User(vec![UserPart::Text("Go on.".into())]);
    if !matches!(history.first(), Some(Message::User(_))) {
        history.insert(0, filler());
    }
    if matches!(history.last(), Some(Message::Assistant(_))) {
        history.push(filler());
    }
    history
}

fn result_of(call: &ToolCall, later: &[Value]) -> ToolResult {
    let found = later.iter().find(|it| it["role"] == "toolResult" && it["toolCallId"] == call.id);
    let (text, media) =
        found.map_or(("The result was left out.".into(), Vec::new()), |it| read_content(&it["content"]));
    ToolResult {
        call_id: call.id.clone(),
        text,
        media,
        is_error: found.is_none_or(|it| it["isError"] == true),
        same_as: None,
    }
}
