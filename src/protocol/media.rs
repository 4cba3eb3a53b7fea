//! Files that travel with a conversation.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A file's content, known by its hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Media {
    pub filename: String,
    pub media_type: String,
    /// In bytes.
    pub size: u64,
    pub sha256: String,
    /// Empty in a record; the store fills it in for those who need the content.
    #[serde(skip)]
    pub bytes: Arc<[u8]>,
}

impl Media {
    pub fn new(filename: impl Into<String>, media_type: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self {
            filename: filename.into(),
            media_type: media_type.into(),
            size: bytes.len() as u64,
            sha256: sha256_hex(&bytes),
            bytes,
        }
    }

    pub fn kind(&self) -> AttachmentKind {
        match self.media_type.as_str() {
            "application/pdf" => AttachmentKind::Pdf,
            "image/png" | "image/jpeg" | "image/gif" | "image/webp" => AttachmentKind::Image,
            other if other.starts_with("text/") => AttachmentKind::Text,
            _ => AttachmentKind::Binary,
        }
    }
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentKind {
    Text,
    Image,
    Pdf,
    Binary,
}

/// Who an attachment is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Both,
    User,
    Model,
}

impl Audience {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Both => "both",
            Self::User => "user",
            Self::Model => "model",
        }
    }
}

/// A file kept with a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attachment {
    pub id: String,
    #[serde(flatten)]
    pub media: Media,
    /// Counts from 1 among the session's attachments of this filename.
    pub version: u32,
    pub kind: AttachmentKind,
    pub audience: Audience,
    pub created_at: i64,
    /// See [`Upload::for_model`].
    #[serde(skip)]
    pub for_model: Option<Media>,
}

/// A file on its way into a session.
#[derive(Debug, Clone, PartialEq)]
pub struct Upload {
    pub original: Media,
    /// The form that a model gets: text as UTF-8, an image scaled to fit. None if no model can read it.
    pub for_model: Option<Media>,
}
