//! What the readers of all formats give to the store.

use crate::protocol::{Attachment, ChangeSet, Media, Prefix, Result, Session};
use crate::store::{Delivery, StoredTurn};

/// A piece of a transcript. Each belongs to the `Session` before it.
#[derive(Debug)]
pub(super) enum Item {
    /// With the session's prefix and the version of that prefix.
    Session(Box<(Session, Option<(Prefix, u32)>)>),
    /// The titles that the other program gave the session, the best last.
    Titles(Vec<String>),
    /// Bytes that later items refer to by their hash.
    Content(Media),
    /// Comes before the turn that lists it.
    Attachment(Box<Attachment>, Option<Delivery>),
    Turn(Box<StoredTurn>, Option<ChangeSet>),
    /// The user took back this many of the latest turns.
    RolledBack(u64),
    /// At this time the user took back all earlier turns that the transcript has not shown.
    Reverted(i64),
    /// A line was lost or altered here.
    Gap,
}

pub(super) trait Sink {
    /// `bytes` is roughly the memory that the item takes.
    fn push(&mut self, item: Item, bytes: usize) -> Result<()>;
}
