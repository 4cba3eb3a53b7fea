//! Text and files of a request, in forms that every provider accepts.

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use serde::{Serialize, Serializer};

use crate::protocol::{Media, Message, Request, ToolResult, UserPart};

/// A piece of a user message.
pub enum UserPiece<'a> {
    Text(&'a str),
    Media(&'a Media),
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// At least one piece, and no blank text: providers refuse both.
pub fn user_pieces(parts: &[UserPart]) -> Vec<UserPiece<'_>> {
    let pieces = parts.iter().filter_map(|part| match part {
        UserPart::Text(text) => (!is_blank(text)).then_some(UserPiece::Text(text)),
        UserPart::Media(media) => Some(UserPiece::Media(media)),
    });
    let pieces: Vec<UserPiece<'_>> = pieces.collect();
    if pieces.is_empty() { vec![UserPiece::Text("(empty message)")] } else { pieces }
}

pub fn result_text(result: &ToolResult) -> &str {
    if is_blank(&result.text) { "(no output)" } else { &result.text }
}

pub fn has_media(request: &Request<'_>) -> bool {
    request.messages.iter().any(|message| match message {
        Message::User(parts) => parts.iter().any(|part| matches!(part, UserPart::Media(_))),
        Message::ToolResults(results) => results.iter().any(|result| !result.media.is_empty()),
        Message::Assistant(_) => false,
    })
}

/// A file's bytes in base64, written straight into the request.
pub struct Base64<'a>(pub &'a Media);

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(&self.0.bytes, &STANDARD))
    }
}

pub struct DataUrl<'a>(pub &'a Media);

impl Serialize for DataUrl<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let data = Base64Display::new(&self.0.bytes, &STANDARD);
        serializer.collect_str(&format_args!("data:{};base64,{data}", self.0.media_type))
    }
}

/// Serializes as `{"type": ..}`.
#[derive(Clone, Copy, Serialize)]
pub struct TypeTag {
    #[serde(rename = "type")]
    pub kind: &'static str,
}

pub const CACHE_MARK: TypeTag = TypeTag { kind: "ephemeral" };
