//! Messages that an extension gives the model, as they are stored.

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Media;

/// A message that an extension gave the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum GivenMessage {
    User { text: String, files: Vec<GivenFile> },
    Assistant { text: String, calls: Vec<GivenCall> },
}

/// A tool call with its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GivenCall {
    pub call_id: String,
    pub tool: String,
    pub input: Value,
    pub output: String,
    pub files: Vec<GivenFile>,
    pub is_error: bool,
}

/// A file with its content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GivenFile {
    pub filename: String,
    pub media_type: String,
    pub base64: String,
}

impl GivenFile {
    pub fn of(media: &Media) -> Self {
        let (filename, media_type) = (media.filename.clone(), media.media_type.clone());
        Self { filename, media_type, base64: BASE64_STANDARD.encode(&media.bytes) }
    }

    pub fn media(&self) -> Option<Media> {
        Some(Media::new(&self.filename, &self.media_type, BASE64_STANDARD.decode(&self.base64).ok()?))
    }
}

/// Such messages as people are shown them.
pub fn given_text(messages: &[GivenMessage], replaces_history: bool) -> String {
    let line = |message: &GivenMessage| match message {
        GivenMessage::User { text, files } => {
            files.iter().fold(text.clone(), |line, file| format!("{line} [{}]", file.filename))
        }
        GivenMessage::Assistant { text, .. } => text.clone(),
    };
    match messages.last() {
        _ if !replaces_history => messages.iter().map(line).collect::<Vec<_>>().join("\n\n"),
        Some(last @ GivenMessage::User { .. }) => format!("(An extension replaced the history.) {}", line(last)),
        _ => "(An extension replaced the history.)".into(),
    }
}
