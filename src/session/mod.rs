//! Stored sessions: listing, reading, following, changing and moving them. Nothing here runs a turn.
//!
//! [`Sessions`] finds a [`SessionHandle`], and each module below does one job with it.

mod apply;
pub mod attachments;
pub mod attempts;
mod changes;
pub mod closing;
mod delete;
mod deltas;
mod diff;
mod document;
pub mod follow;
mod fork;
mod handle;
pub mod journal;
mod paging;
pub mod queue;
pub mod redaction;
mod report;
mod search;
mod sessions;
mod transfer;
mod turns;
mod undo;
pub mod upload;

pub use apply::apply;
pub use changes::{ChangedFile, changes_to_redo, net_changes, net_empty_folders, refuse_conflicts};
pub use delete::PendingDeletion;
pub use diff::{Diff, FileStat, diff};
pub use document::{Document, Images, document, sessions_to_show};
pub use fork::{Fork, fork, fork_for_attempt};
pub use handle::{SessionHandle, SessionState};
pub use paging::{Page, Paging};
pub use report::{SessionReport, TranscriptWindow, report, transcript};
pub use search::{SearchMatch, finds_parts_of_names, search};
pub use sessions::Sessions;
pub use transfer::{export, import, trajectory};
pub use turns::{TurnChoice, each_turn};
pub use undo::{OnConflict, Undo, recover_replaced, undo};
