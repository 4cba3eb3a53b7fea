//! The plain types and traits that every other module shares. Imports nothing of ours.

mod block;
mod cancel;
mod error;
mod event;
mod media;
mod message;
mod model;
mod provider;
mod session;
mod tool;
mod turn;

pub use block::{Block, BlockId, Content, Replay, ToolBlock, ToolStatus};
pub use cancel::{Cancel, CancelReason};
pub use error::{Context, Error, Kind, Result};
pub use event::{Event, EventBody, EventSink, StepUsage};
pub use media::{Attachment, AttachmentKind, Audience, Media, sha256_hex};
pub use message::{Message, Part, PartContent, ToolCall, ToolResult, UserPart};
pub use model::{Model, Price, Reasoning, Usage, estimate_tokens};
pub use provider::{Progress, Provider, Reply, Request, Stop};
pub use session::Session;
pub use tool::{Level, Tool, ToolOutput, ToolSpec};
pub use turn::{Check, Status, Tokens, Turn, Verdict};

/// The present moment in epoch milliseconds, the unit of every stored and printed time.
pub fn now_ms() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis() as i64
}
