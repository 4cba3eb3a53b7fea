//! A conversation as a model sees it, in no wire format.

use serde_json::Value;

use super::Media;

/// Roles need not alternate: a turn that was cut short leaves two user messages in a row.
/// An assistant message with calls is always followed by the results of them all.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User(Vec<UserPart>),
    Assistant(Vec<Part>),
    ToolResults(Vec<ToolResult>),
}

impl Message {
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::User(parts) => parts
                .iter()
                .filter_map(|part| if let UserPart::Text(text) = part { Some(text.as_str()) } else { None })
                .collect(),
            Self::Assistant(parts) => parts
                .iter()
                .map(|part| match &part.content {
                    PartContent::Text(text) | PartContent::Reasoning(text) => text.as_str(),
                    PartContent::ToolCall(call) => call.arguments.as_str(),
                })
                .collect(),
            Self::ToolResults(results) => results.iter().map(|result| result.text.as_str()).collect(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum UserPart {
    Text(String),
    /// An image or a PDF.
    Media(Media),
}

/// One piece of a model's reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub content: PartContent,
    /// What the wire format needs, besides `content`, to send the part back unchanged: ids,
    /// signatures, encrypted reasoning. It is stored, so it should not repeat the text. In a
    /// request it is present only if the same model made the part under the same prefix;
    /// reasoning without it is never sent.
    pub native: Option<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PartContent {
    Text(String),
    Reasoning(String),
    ToolCall(ToolCall),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text as the model wrote it, which may be malformed.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    /// Images and PDFs.
    pub media: Vec<Media>,
    pub is_error: bool,
    /// See [`super::ToolBlock::same_as`].
    pub same_as: Option<String>,
}
