//! One record of the journal's file. Stored journals must stay readable: see `FORMAT` in `log.rs`.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::workspace::scan::{BytePath, FileClass, FileState, FolderUpdates, StateChange};

/// What one scan found, and what may happen next.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct JournalStep {
    pub folders: FolderUpdates,
    pub named: Vec<(BytePath, Option<FileState>)>,
    /// The turn's own changes.
    pub changes: Vec<StateChange>,
    /// The changes that came after a killed turn was last known to be alive.
    pub late: Vec<StateChange>,
    /// The changes to protected paths that are about to be taken back.
    pub reverted: Vec<StateChange>,
    pub folder_changes: Vec<(BytePath, Option<u32>)>,
    pub unseen: Vec<(BytePath, FileClass)>,
    /// When the journal was opened.
    pub opened: Option<SystemTime>,
    /// Git folders that are mirrored from now on, each with whether its mirror has every object.
    pub mirrored: Vec<(BytePath, bool)>,
    /// Git folders that the turn has removed or replaced.
    pub destroyed: Vec<BytePath>,
    pub is_past_limit: bool,
    pub open: OpenPaths,
}

/// What the turn could be changing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct OpenPaths {
    pub all: bool,
    pub files: BTreeSet<BytePath>,
}
