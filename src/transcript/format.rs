//! The lines of an export. Every later release must load them: add only optional fields.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{Attachment, BlockId, ChangeSet, Media, Prefix, Replay, Session, Turn};
use crate::store::{Delivery, Idempotency, TurnRole};

/// Rises only with a change that an older vis would misread.
pub(super) const VERSION: u64 = 1;

/// One line of `sessions export`. A session's lines follow its `vis.session` line.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type")]
pub enum ExportLine {
    #[serde(rename = "vis.session")]
    Session(Box<SessionLine>),
    #[serde(rename = "vis.content")]
    Content(ContentLine),
    #[serde(rename = "vis.attachment")]
    Attachment(Box<AttachmentLine>),
    #[serde(rename = "vis.turn")]
    Turn(Box<TurnLine>),
}

/// What is a session's own, and does not follow from its turns.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SessionLine {
    /// Of the format.
    pub(super) version: u64,
    pub(super) id: String,
    name: Option<String>,
    channel: String,
    title: String,
    goal: Option<String>,
    workspace: String,
    group: Option<String>,
    parent_id: Option<String>,
    created_at: i64,
    modified_at: i64,
    /// How many `vis.turn` lines follow.
    pub(super) turns: usize,
    /// The model, system prompt and tools; null until a turn has run in vis.
    #[schemars(with = "Option<Value>")]
    prefix: Option<Prefix>,
    prefix_version: u32,
}

impl SessionLine {
    pub(super) fn new(session: Session, prefix: Option<(Prefix, u32)>, turns: usize) -> Self {
        let Session { id, name, channel, title, goal, workspace, group, parent_id, created_at, modified_at, .. } =
            session;
        let (prefix, prefix_version) = prefix.map_or((None, 0), |(prefix, version)| (Some(prefix), version));
        Self {
            version: VERSION,
            id,
            name,
            channel,
            title,
            goal,
            workspace,
            group,
            parent_id,
            created_at,
            modified_at,
            turns,
            prefix,
            prefix_version,
        }
    }

    pub(super) fn into_parts(self) -> (Session, Option<(Prefix, u32)>) {
        let session = Session {
            id: self.id,
            name: self.name,
            channel: self.channel,
            title: self.title,
            goal: self.goal,
            workspace: self.workspace,
            group: self.group,
            parent_id: self.parent_id,
            created_at: self.created_at,
            modified_at: self.modified_at,
            ..Session::default()
        };
        (session, self.prefix.map(|prefix| (prefix, self.prefix_version)))
    }
}

/// The bytes of a file, before the session's first line that refers to them.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ContentLine {
    pub(super) session_id: String,
    pub(super) sha256: String,
    pub(super) base64: String,
}

/// A file kept with the session. The turn that gave it to the model, if any, lists it too.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AttachmentLine {
    pub(super) session_id: String,
    pub(super) attachment: Attachment,
    /// The form in which a model gets it.
    pub(super) for_model: Option<Media>,
    /// `next_turn` or `next_request`, if it is yet to reach the model.
    #[schemars(with = "Option<String>")]
    pub(super) pending: Option<Delivery>,
}

/// A turn that has ended.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TurnLine {
    pub(super) turn: Turn,
    /// `own`, `inherited`, `retried` or `removed`.
    #[serde(default)]
    #[schemars(with = "String")]
    pub(super) standing: TurnRole,
    #[schemars(with = "Option<Value>")]
    pub(super) idempotency: Option<Idempotency>,
    /// By block, what it takes to send that back to its model as it came.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    pub(super) replay: BTreeMap<BlockId, Replay>,
    /// The files that it changed, each as it was before and after, by the hash of its content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub(super) changes: Option<ChangeSet>,
}
