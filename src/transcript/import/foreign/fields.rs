//! The values that the formats have in common: text, times, ids, and content with images.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::{Builder, Uuid, Version};

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Small enough that sums of a few cannot overflow.
pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().or_else(|| value.as_f64().map(|number| number as u64)).unwrap_or(0).min(1 << 40)
}

/// Epoch milliseconds, from those or from ISO text. Text with no offset is taken as UTC.
pub(super) fn time(value: &Value) -> Option<i64> {
    let Some(text) = value.as_str() else { return value.as_i64() };
    let parsed = text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}Z").parse());
    parsed.ok().map(|time| time.as_millisecond())
}

/// A UUID that is the same whenever `parts` are.
pub(super) fn derived_id(parts: &[&str]) -> String {
    let hash = Sha256::digest(parts.join("\0"));
    Builder::from_custom_bytes(std::array::from_fn(|index| hash[index])).into_uuid().to_string()
}

/// The ids of vis's own turns are of another version.
pub fn is_derived_id(id: &str) -> bool {
    Uuid::try_parse(id).is_ok_and(|id| id.get_version() == Some(Version::Custom))
}

/// The program's own id where that is a UUID.
pub(super) fn session_id(id: &str) -> String {
    Uuid::try_parse(id.trim()).map_or_else(|_| derived_id(&[id]), |uuid| uuid.to_string())
}

/// What a user or a tool said.
#[derive(Debug, Default)]
pub(super) struct MessageContent {
    pub text: String,
    /// Images and PDFs.
    pub files: Vec<Vec<u8>>,
}

impl MessageContent {
    /// From a string or a list of blocks.
    pub fn of(content: &Value) -> Self {
        Self::cleaned(content, |_, text| text)
    }

    /// `clean` gets each text with the place of its block, and gives the part to keep.
    pub fn cleaned(content: &Value, clean: impl Fn(usize, &str) -> &str) -> Self {
        let blocks = list(content);
        let texts = content.as_str().into_iter().chain(blocks.iter().map(|block| text(&block["text"])));
        let texts = texts.enumerate().map(|(place, text)| clean(place, text)).filter(|text| !text.trim().is_empty());
        Self { text: texts.collect::<Vec<_>>().join("\n\n"), files: blocks.iter().filter_map(file).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.files.is_empty()
    }
}

fn file(block: &Value) -> Option<Vec<u8>> {
    let base64 = match text(&block["type"]) {
        "image" | "document" => block["source"]["data"].as_str().or(block["data"].as_str())?,
        "input_image" => text(&block["image_url"]).strip_prefix("data:")?.split_once(";base64,")?.1,
        _ => return None,
    };
    BASE64_STANDARD.decode(base64).ok().filter(|bytes| !bytes.is_empty())
}
