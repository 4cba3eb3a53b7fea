//! An output item of the Responses format, taken apart into a part and put together again.
//!
//! A part's `native` is the item with a length in place of each text, so that nothing is stored twice.

use serde_json::Value;

use crate::protocol::{Part, PartContent, ToolCall};

/// What stands between two paragraphs of a reasoning summary.
pub const PARAGRAPH_BREAK: &str = "\n\n";

/// Items of other types, such as a hosted tool's, are kept as reasoning without text.
pub fn to_part(mut item: Value) -> Part {
    let content = match item["type"].as_str() {
        Some("function_call") => {
            let mut take = |key| match item.get_mut(key).map(Value::take) {
                Some(Value::String(text)) => text,
                None | Some(Value::Null) => String::new(),
                Some(other) => other.to_string(),
            };
            PartContent::ToolCall(ToolCall { id: take("call_id"), name: take("name"), arguments: take("arguments") })
        }
        Some("message") => PartContent::Text(take_text(&mut item)),
        _ => PartContent::Reasoning(take_text(&mut item)),
    };
    Part { content, native: Some(item) }
}

fn take_text(item: &mut Value) -> String {
    let (fields, separator) = text_fields(item);
    let texts = fields.into_iter().map(|field| {
        let text = field.as_str().unwrap_or_default().to_owned();
        *field = text.len().into();
        text
    });
    texts.collect::<Vec<_>>().join(separator)
}

/// The item that `native` and `text` were taken from.
pub fn with_text(native: &Value, mut text: &str) -> Value {
    let mut item = native.clone();
    let (fields, separator) = text_fields(&mut item);
    let count = fields.len();
    for (index, field) in fields.into_iter().enumerate() {
        let length = field.as_u64().filter(|_| index + 1 < count);
        let (own, rest) = length.and_then(|length| text.split_at_checked(length as usize)).unwrap_or((text, ""));
        *field = own.into();
        text = rest.strip_prefix(separator).unwrap_or(rest);
    }
    item
}

fn text_fields(item: &mut Value) -> (Vec<&mut Value>, &'static str) {
    let separator = if item["type"] == "message" { "" } else { PARAGRAPH_BREAK };
    let key = if item["summary"].get(0).is_some() { "summary" } else { "content" };
    let entries = item.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
    (entries.filter_map(|entry| entry.get_mut("text")).collect(), separator)
}

pub fn is_reasoning(item: &Value) -> bool {
    item["type"] == "reasoning"
}

/// Nothing is stored at the provider, so a reasoning item that holds no content refers to nothing.
pub fn is_dangling(item: &Value) -> bool {
    is_reasoning(item)
        && item["encrypted_content"].as_str().is_none_or(str::is_empty)
        && item["content"].get(0).is_none()
}
