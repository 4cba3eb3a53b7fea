//! The plain types and traits that every other module shares. Imports nothing of ours.

mod activity;
mod activity_log;
mod block;
mod cancel;
mod change;
mod error;
mod event;
mod given_message;
mod hook;
mod input_block;
mod kept_file;
mod media;
mod message;
mod model;
mod nesting;
mod prefix;
mod provider;
mod schema;
mod services;
mod session;
mod step_hook;
mod tool;
mod toolbox;
mod turn;
mod verdict;

pub use activity::{Activity, ActivityState, Piece, Presentation, Receipt, Section};
pub use activity_log::ActivityLog;
pub use block::{
    Block, BlockId, Content, Replay, SHORTENED_OUTPUT, ToolBlock, ToolStatus, is_shortening_note, prose_of_step,
};
pub use cancel::{Cancel, CancelReason};
pub use change::{
    ChangeSet, ChangedBy, EmptyFolder, FileChange, FolderChange, LostRef, RepositoryLoss, Stash, Version,
};
pub use error::{Context, Error, Kind, Result};
pub use event::{Event, EventBody, EventSink, Spending};
pub use given_message::{GivenCall, GivenFile, GivenMessage, given_text};
pub use hook::{Blocked, Hook, PendingCall, Preparation};
pub use input_block::{escape_input_end, input_block};
pub use kept_file::KeptFile;
pub use media::{Attachment, AttachmentKind, Audience, Media, Upload, sha256_hex};
pub use message::{Message, Part, PartContent, ToolCall, ToolResult, UserPart};
pub use model::{Model, ModelChoice, Price, Reasoning, Usage, estimate_tokens};
pub use nesting::{MAX_NESTING, is_too_deep};
pub use prefix::{Prefix, Repairs};
pub use provider::{Progress, Provider, RedactedCall, Reply, Request, Stop, WireHook};
pub use schema::Schema;
pub use services::{Arguments, AttachmentChoice, Caller, HostContext, NewAttachment, Operation, Services};
pub use session::{ATTEMPT_CHANNEL, Session, title_from};
pub use step_hook::{Additions, StepChanges, StepHook, Toolset};
pub use tool::{GIVE_UP, Level, ToolOutput, ToolSpec};
pub use toolbox::{Call, Tool, Toolbox};
pub use turn::{AttemptRecord, Check, DeniedHost, Status, Tokens, Turn};
pub use verdict::Verdict;

/// The present moment in epoch milliseconds, the unit of every stored and printed time.
pub fn now_ms() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis() as i64
}

/// A random UUID, so that a short prefix of it is enough to find what it names.
pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Runs its tasks on the thread that blocks on it.
pub fn new_runtime() -> Result<tokio::runtime::Runtime> {
    // Each chunk of a stream takes two ticks, so looking for I/O less often lets its reader take more at once.
    let built = tokio::runtime::Builder::new_current_thread().enable_all().event_interval(255).build();
    built.or_kind(Kind::Io, || "cannot start the I/O runtime".into())
}
