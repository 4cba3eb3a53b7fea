//! The event stream that every output is rendered from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Activity, Block, BlockId, Error, Media, Model, Repairs, Result, Status, Tokens, Turn};

/// One entry of a session's log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// Rises within a session. Gaps appear where a finished block's deltas were dropped.
    pub seq: u64,
    pub ts: i64,
    pub session_id: String,
    pub turn_id: String,
    #[serde(flatten)]
    pub body: EventBody,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum EventBody {
    /// `position` is 1 for the turn that runs next.
    #[serde(rename = "turn.queued")]
    TurnQueued { request: String, client_id: Option<String>, position: u32 },
    #[serde(rename = "turn.queued.updated")]
    TurnQueueUpdated { request: String, client_id: Option<String> },
    #[serde(rename = "turn.queued.deleted")]
    TurnQueueDeleted { client_id: Option<String> },
    /// Its `ts` is the turn's `started_at`.
    #[serde(rename = "turn.started")]
    TurnStarted { request: String, client_id: Option<String> },
    #[serde(rename = "content.block.started")]
    BlockStarted { block: Block },
    #[serde(rename = "content.block.delta")]
    BlockDelta { block_id: BlockId, text: String },
    #[serde(rename = "content.block.completed")]
    BlockCompleted { block: Block },
    /// The block's text is void, because its request is sent again.
    #[serde(rename = "content.block.discarded")]
    BlockDiscarded { block_id: BlockId },
    /// A running call has something new to show. Only a block's latest is kept.
    #[serde(rename = "block.activity")]
    BlockActivity { block_id: BlockId, iteration: u32, form_index: u32, activity: Box<Activity> },
    /// `kind` is `input` for a form, or `live`. The shapes are those of the Vis SDK's `view.json`.
    #[serde(rename = "view.open")]
    ViewOpen { kind: String, view_id: String, view: Value },
    #[serde(rename = "view.patch")]
    ViewPatch { kind: String, view_id: String, first_seq: u64, patch: Value },
    #[serde(rename = "view.close")]
    ViewClose { kind: String, view_id: String, result: Value },
    #[serde(rename = "notice")]
    Notice { code: String, message: String },
    /// An extension's host failed. The turn goes on.
    #[serde(rename = "extension_error")]
    ExtensionError {
        extension: String,
        #[serde(flatten)]
        error: Error,
    },
    #[serde(rename = "turn.completed")]
    TurnCompleted { turn: Box<Turn> },
    #[serde(rename = "turn.failed")]
    TurnFailed { turn: Box<Turn> },
    #[serde(rename = "turn.cancelled")]
    TurnCancelled { turn: Box<Turn> },
    #[serde(rename = "turn.interrupted")]
    TurnInterrupted { turn: Box<Turn> },
}

impl EventBody {
    pub fn started(turn: &Turn) -> Self {
        Self::TurnStarted { request: turn.request.clone(), client_id: turn.client_id.clone() }
    }

    /// The last event of a turn, by its status.
    pub fn ended(turn: Turn) -> Self {
        let turn = Box::new(turn);
        match turn.status {
            Status::Completed => Self::TurnCompleted { turn },
            Status::Cancelled => Self::TurnCancelled { turn },
            Status::Interrupted => Self::TurnInterrupted { turn },
            _ => Self::TurnFailed { turn },
        }
    }

    pub fn notice(code: &str, message: impl Into<String>) -> Self {
        Self::Notice { code: code.to_owned(), message: message.into() }
    }

    /// What the caller should hear on stderr, whatever the output format is.
    pub fn warning(&self) -> Option<&str> {
        match self {
            Self::Notice { code, .. } if ["log", "info", "attempt"].contains(&&**code) => None,
            Self::Notice { message, .. } | Self::ExtensionError { error: Error { message, .. }, .. } => Some(message),
            _ => None,
        }
    }

    /// The record, if this is the last event of a turn.
    pub fn final_turn(&self) -> Option<&Turn> {
        match self {
            Self::TurnCompleted { turn }
            | Self::TurnFailed { turn }
            | Self::TurnCancelled { turn }
            | Self::TurnInterrupted { turn } => Some(turn),
            _ => None,
        }
    }
}

/// What a turn has used so far.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spending {
    pub steps: u32,
    pub tokens: Tokens,
    /// None before the first reply, and from the first whose price is unknown.
    pub cost_usd: Option<f64>,
}

/// Where the agent loop reports what happens.
pub trait EventSink: Send + Sync {
    /// Passes on an event of a streaming reply. It is stored and shown a moment later, in order,
    /// and deltas that follow each other are merged.
    fn stream(&self, event: EventBody);

    /// Stores the events, all or none, and then shows them.
    fn emit(&self, events: Vec<EventBody>, spending: Spending) -> Result<()>;

    /// Says something that the turn's record keeps among its warnings.
    fn warn(&self, message: &str);

    /// The images that tools have put before the model since this was last asked.
    fn take_shown(&self) -> Vec<Media>;

    /// Notes that another model answers from here on. Returns the new prefix version.
    fn switch_model(&self, model: &Model) -> Result<u32>;

    /// Notes how the session is sent from here on. Returns the new prefix version.
    fn keep_repairs(&self, repairs: Repairs) -> Result<u32>;
}
