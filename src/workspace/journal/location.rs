//! Where in vis's home a journal and its copies are kept.
//!
//! Later turns in the checkout reuse the copies. What `undo` needs of them goes to the store when the turn ends.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::backup;

const JOURNALS: &str = "journals";
pub(super) const BACKUPS: &str = "backups";

#[derive(Clone)]
pub struct JournalLocation {
    pub home: PathBuf,
    /// Tells the turn from all others in this home.
    pub turn: String,
    /// For a turn in a draft, the checkout that the draft was made from.
    pub origin: Option<PathBuf>,
}

impl JournalLocation {
    pub(super) fn journal(&self) -> PathBuf {
        self.home.join(JOURNALS).join(&self.turn)
    }
}

/// Removes the copies that are kept only to spare later turns the work, and the journals of turns that have ended.
pub fn remove_unused_copies(home: &Path, is_unfinished: impl Fn(&str) -> bool) {
    let entries = |name: &str| home.join(name).read_dir().into_iter().flatten().flatten();
    for journal in entries(JOURNALS) {
        let turn = journal.file_name().to_string_lossy().into_owned();
        if !is_unfinished(&turn) && File::open(journal.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            for folder in entries(BACKUPS) {
                backup::forget_turn(&folder.path(), &turn);
            }
            let _ = fs::remove_file(journal.path());
        }
    }
    backup::remove_unused(&home.join(BACKUPS), true);
}
