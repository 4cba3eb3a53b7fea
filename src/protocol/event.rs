//! The event stream that every output is rendered from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Block, BlockId, Result, Turn, Usage};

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
    #[serde(rename = "turn.started")]
    TurnStarted { request: String, provider: String, model: String },
    #[serde(rename = "content.block.started")]
    BlockStarted { block: Block },
    #[serde(rename = "content.block.delta")]
    BlockDelta { block_id: BlockId, text: String },
    #[serde(rename = "content.block.completed")]
    BlockCompleted { block: Block },
    /// The block's text is void, because its request is sent again.
    #[serde(rename = "content.block.discarded")]
    BlockDiscarded { block_id: BlockId },
    #[serde(rename = "notice")]
    Notice { code: String, message: String },
    #[serde(rename = "turn.completed")]
    TurnCompleted { turn: Box<Turn> },
    #[serde(rename = "turn.failed")]
    TurnFailed { turn: Box<Turn> },
    #[serde(rename = "turn.cancelled")]
    TurnCancelled { turn: Box<Turn> },
    #[serde(rename = "turn.interrupted")]
    TurnInterrupted { turn: Box<Turn> },
}

/// What one model reply used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StepUsage {
    pub usage: Usage,
    pub cost_usd: Option<f64>,
}

/// Where the agent loop reports what happens.
pub trait EventSink: Send + Sync {
    /// Adds text to a started block. Deltas may be merged, so they come out a little later.
    fn delta(&self, block_id: BlockId, text: &str);

    /// Stores the events, all or none, and then shows them.
    fn emit(&self, events: Vec<EventBody>, step: Option<StepUsage>) -> Result<()>;
}
