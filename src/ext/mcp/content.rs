//! What a server answers, as text and media for a model.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::file::{decode_text, load_media, signed_media_type};
use crate::protocol::ToolOutput;

/// A model reads only the text, so for one the structured content is added to it. Programs get the two apart.
pub(super) fn tool_result(mut result: Value, is_for_model: bool) -> ToolOutput {
    let value = result.get_mut("structuredContent").map(Value::take);
    let mut output = gather(items(&result["content"]));
    match &value {
        Some(value) if output.text.is_empty() => output.text = value.to_string(),
        Some(value) if is_for_model && !says_the_same(&result["content"], value) => {
            output.text = format!("{}\n\n{value}", output.text.trim_end());
        }
        _ => {}
    }
    ToolOutput { is_error: result["isError"] == true, value, ..output }
}

/// SDKs wrap a result that is no object in one, and give each item of a list a block of its own.
fn says_the_same(content: &Value, value: &Value) -> bool {
    let texts: Vec<_> = items(content).filter_map(|block| block["text"].as_str()).collect();
    let spells = |text: &str, value: &Value| {
        value.as_str().is_some_and(|own| own.trim() == text.trim())
            || text.parse::<Value>().is_ok_and(|it| it == *value)
    };
    let is_told = |value: &Value| {
        let is_itemised = |list: &Vec<Value>| {
            list.len() == texts.len() && texts.iter().zip(list).all(|(text, item)| spells(text, item))
        };
        value == content || texts.iter().any(|text| spells(text, value)) || value.as_array().is_some_and(is_itemised)
    };
    match value.as_object().map(|fields| fields.values().collect::<Vec<_>>()).as_deref() {
        Some([]) => true,
        Some([wrapped]) => is_told(wrapped) || is_told(value),
        _ => value.is_null() || is_told(value),
    }
}

pub(super) fn resource(result: &Value) -> ToolOutput {
    gather(items(&result["contents"]))
}

pub(super) fn resource_list(resources: Vec<Value>) -> ToolOutput {
    let line = |resource: &Value| {
        let fields = ["uri", "uriTemplate", "name", "mimeType", "description"].map(|key| resource[key].as_str());
        fields.into_iter().flatten().collect::<Vec<_>>().join("\t").replace('\n', " ")
    };
    let lines: Vec<_> = resources.iter().map(line).collect();
    let text = if lines.is_empty() { "[no resources]".into() } else { lines.join("\n") };
    ToolOutput { value: Some(resources.into()), ..ToolOutput::text(text) }
}

/// A turn has one request, so all the messages of a prompt become one text.
pub(super) fn prompt(result: &Value) -> String {
    let message = |message: &Value| {
        let text = gather([&message["content"]].into_iter()).text;
        if message["role"] == "assistant" { format!("Assistant: {text}") } else { text }
    };
    items(&result["messages"]).map(message).collect::<Vec<_>>().join("\n\n")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn gather<'a>(blocks: impl Iterator<Item = &'a Value>) -> ToolOutput {
    let mut output = ToolOutput::default();
    let texts: Vec<_> = blocks.map(|block| text_of(block.get("resource").unwrap_or(block), &mut output)).collect();
    ToolOutput { text: texts.join("\n"), ..output }
}

fn text_of(block: &Value, output: &mut ToolOutput) -> String {
    let field = |key: &str| block[key].as_str();
    if let Some(text) = field("text") {
        return text.to_owned();
    }
    let Some(encoded) = field("data").or(field("blob")) else {
        let words = ["uri", "name", "description"].map(field);
        return format!("[resource: {}]", words.into_iter().flatten().collect::<Vec<_>>().join(", "));
    };
    let (kind, name) = (field("mimeType").unwrap_or("data"), field("uri").or(field("type")).unwrap_or("file"));
    let Ok(bytes) = STANDARD.decode(encoded.trim()) else { return format!("[{kind} that is not valid base64]") };
    if signed_media_type(&bytes).is_none() {
        let text = decode_text(&bytes).filter(|_| field("blob").is_some());
        return text.map_or_else(|| format!("[{kind} of {} bytes, which cannot be shown]", bytes.len()), Into::into);
    }
    match load_media(name.rsplit('/').next().unwrap_or(name), bytes) {
        Ok(media) => {
            let note = format!("[{} of {} bytes]", media.media_type, media.size);
            output.media.push(media);
            note
        }
        Err(error) => format!("[{kind} that cannot be shown: {error}]"),
    }
}
