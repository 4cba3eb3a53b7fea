//! One record of the journal's file. Stored journals must stay readable: see `FORMAT` in `log.rs`.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::workspace::scan::{Change, Class, FileState, Name, Updates};

/// What one look found, and what may happen next.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Step {
    pub folders: Updates,
    pub named: Vec<(Name, Option<FileState>)>,
    /// The turn's own.
    pub changes: Vec<Change>,
    /// Those of a killed turn that came after it was last known to be alive.
    pub late: Vec<Change>,
    /// Those in protected paths that are about to be taken back.
    pub reverted: Vec<Change>,
    pub folder_changes: Vec<(Name, Option<u32>)>,
    pub unseen: Vec<(Name, Class)>,
    /// When the journal was opened.
    pub opened: Option<SystemTime>,
    /// Git folders that are mirrored from now on, each with whether wholly.
    pub mirrored: Vec<(Name, bool)>,
    /// Git folders that the turn has removed or replaced.
    pub destroyed: Vec<Name>,
    pub is_past_limit: bool,
    pub open: Open,
}

/// What the turn could be changing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Open {
    pub all: bool,
    pub files: BTreeSet<Name>,
}
