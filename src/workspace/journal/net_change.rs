//! Sums up the journal's changes to each file, and reads the file's versions from wherever their bytes are kept.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Journal;
use super::blobs::Blobs;
use crate::protocol::{FileChange, Version};
use crate::workspace::file_plan::merged;
use crate::workspace::scan::{FileClass, FileState, StateChange};
use crate::workspace::versions;

/// One file, over the whole turn.
pub(super) struct NetChange {
    pub class: FileClass,
    pub is_moved_in: bool,
    pub change: FileChange,
    /// Earlier changes of the turn that someone else has written over since.
    pub overtaken: Vec<FileChange>,
}

impl Journal {
    pub(super) fn reader<'a>(&'a self, left: HashMap<u64, (&'a Path, FileState)>) -> VersionReader<'a> {
        VersionReader { journal: self, blobs: Blobs::new(&self.mirrors(self.mirrored.keys())), left }
    }

    pub(super) fn net<'a>(&self, changes: impl Iterator<Item = &'a StateChange>) -> Vec<NetChange> {
        let mut by_path = BTreeMap::<&Path, Vec<StateChange>>::new();
        for change in changes {
            let runs = by_path.entry(change.path.path()).or_default();
            let is_same = |one: Option<FileState>| one.map(|it| it.stat) == change.before.map(|it| it.stat);
            match runs.last_mut().filter(|run| is_same(run.after)) {
                Some(run) => {
                    run.after = change.after;
                    run.is_moved_in |= change.is_moved_in;
                }
                None => runs.push(change.clone()),
            }
        }
        // A file that was only moved is its own copy.
        let left = by_path.iter().filter_map(|(path, runs)| runs.last()?.after.map(|it| (it.stat.inode, (*path, it))));
        let reader = self.reader(left.collect());
        by_path.iter().filter_map(|(path, runs)| reader.net(path, runs)).collect()
    }
}

/// Turns the journal's states into versions.
pub(super) struct VersionReader<'a> {
    journal: &'a Journal,
    blobs: Arc<Blobs>,
    /// The files as the turn left them, by inode.
    left: HashMap<u64, (&'a Path, FileState)>,
}

impl VersionReader<'_> {
    /// Between two runs of changes, someone else changed the file. Their edit stays in the version to go back to.
    fn net(&self, path: &Path, runs: &[StateChange]) -> Option<NetChange> {
        let read = |run: &StateChange| {
            let (before, after) = (self.version(path, run.before), self.version(path, run.after));
            let is_same =
                run.before.zip(run.after).is_some_and(|(before, after)| before.stat.is_same_file(&after.stat));
            let is_unknown = before == Version::NotKept || after == Version::NotKept;
            Some(FileChange { path: path.to_owned(), before, after })
                .filter(|it| it.may_differ() && !(is_same && is_unknown))
        };
        let mut changes = runs.iter().filter_map(read);
        let (mut change, mut overtaken) = (changes.next()?, Vec::new());
        for next in changes {
            let before = match (&change.before, &change.after, &next.before) {
                (first, left, found) if left.matches(found) => first.clone(),
                (Version::Kept(first), Version::Kept(left), Version::Kept(found))
                    if let Some(without_turn) = merged(left, found, first) =>
                {
                    Version::Kept(without_turn)
                }
                _ => {
                    overtaken.push(change);
                    next.before.clone()
                }
            };
            change = FileChange { before, ..next };
        }
        Some(NetChange {
            is_moved_in: runs.iter().any(|run| run.is_moved_in),
            class: runs.iter().map(StateChange::class).min()?,
            change,
            overtaken,
        })
    }

    fn version(&self, path: &Path, state: Option<FileState>) -> Version {
        let Some(state) = state else { return Version::Absent };
        let moved = self.left.get(&state.stat.inode).filter(|(_, left)| left.stat.is_same_file(&state.stat));
        let found = self.find(path, &state).or_else(|| moved.and_then(|(path, left)| self.find(path, left)));
        found.unwrap_or(Version::NotKept)
    }

    pub fn find(&self, path: &Path, state: &FileState) -> Option<Version> {
        let in_backup = self.journal.storage.backup.as_ref().and_then(|backup| backup.version(state));
        let on_disk = || {
            let path: PathBuf = self.journal.scope.absolute(path);
            versions::direct_stat(&path)
                .filter(|now| now.is_same_file(&state.stat))
                .map(|now| versions::in_file(&path, &now))
        };
        in_backup.or_else(|| self.blobs.version(state)).or_else(on_disk).filter(|found| *found != Version::NotKept)
    }
}
