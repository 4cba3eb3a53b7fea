//! What `diff`, `apply` and `undo` share: a session's stored changes, and how files are listed.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::handle::SessionHandle;
use crate::file::linkless;
use crate::protocol::{ChangeSet, ChangedBy, EmptyFolder, Error, FileChange, Kind, Result, Version};
use crate::store::{SecretCopies, Store, StoredChanges};
use crate::workspace::{Draft, FilePlan};

const MAX_NAMED: usize = 50;

/// A file that a session, an `apply` or an `undo` changed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangedFile {
    /// Relative to the workspace's root. That of an empty folder ends in `/`.
    pub path: String,
    /// `added`, `modified` or `deleted`.
    pub status: &'static str,
}

pub type Conflict = (PathBuf, &'static str);

/// The session's draft, if it has one. Fails while a turn may be changing files.
pub(super) fn idle_draft(session: &SessionHandle) -> Result<Option<Draft>> {
    let id = session.id()?;
    if session.store.has_unfinished_turn(session.key)? {
        return Err(Error::new(Kind::Usage, format!("session {id} has a live turn"))
            .with_hint("wait with `vis attach SESSION`, or stop it with `vis cancel SESSION`"));
    }
    Draft::open(session.vis.home(), &id)
}

/// An attempt has copies of the earlier turns' changes, which are no part of its work.
pub(super) fn stored_changes(SessionHandle { store, key, .. }: &SessionHandle) -> Result<Vec<StoredChanges>> {
    let mut stored = store.session_changes(*key)?;
    if store.is_attempt(*key)? {
        let own = store.last_own_turn(*key)?;
        stored.retain(|it| Some(it.turn) == own);
    }
    Ok(stored)
}

pub(super) fn root_or_here(session: &SessionHandle, root: Option<&Path>) -> Result<PathBuf> {
    let root = root.unwrap_or(session.vis.workspace().root());
    root.canonicalize().map_err(|cause| {
        Error::new(Kind::NotFound, format!("cannot enter {}, where the session worked: {cause}", root.display()))
            .with_hint("in another checkout, use `vis sessions apply --here` or `vis sessions diff`")
    })
}

pub(super) fn made_by_turn(stored: &StoredChanges) -> Option<&ChangeSet> {
    Some(&stored.set).filter(|set| set.by != ChangedBy::Apply)
}

/// Counts the turns that changed files.
pub(super) fn count_turns(stored: &[StoredChanges]) -> usize {
    stored.iter().filter_map(made_by_turn).filter(|set| has_changes(set)).count()
}

pub(super) fn has_changes(set: &ChangeSet) -> bool {
    !(set.files.is_empty() && set.ignored.is_empty() && set.empty_folders.is_empty())
}

/// The sets, with their files' content.
pub(super) fn with_contents(store: &Store, sets: &[&StoredChanges], secrets: SecretCopies) -> Result<Vec<ChangeSet>> {
    sets.iter().map(|it| store.with_contents(it.turn.session(), it.set.clone(), secrets)).collect()
}

/// The sum of the changes of the turns that have not been undone.
pub fn net_changes(store: &Store, stored: &[StoredChanges], secrets: SecretCopies) -> Result<Vec<FileChange>> {
    let sets: Vec<_> = stored.iter().filter(|it| made_by_turn(it).is_some_and(|set| !set.is_undone)).collect();
    Ok(FileChange::net(with_contents(store, &sets, secrets)?.into_iter().flat_map(|set| set.files)))
}

/// As [`net_changes`], for folders.
pub fn net_empty_folders(stored: &[StoredChanges]) -> Vec<EmptyFolder> {
    let sets = stored.iter().filter_map(made_by_turn).filter(|set| !set.is_undone);
    EmptyFolder::net(sets.flat_map(|set| set.empty_folders.clone()))
}

/// Both sums for all of a session, with its secrets, so that the changes can be made again.
pub fn changes_to_redo(session: &SessionHandle) -> Result<(Vec<FileChange>, Vec<EmptyFolder>)> {
    let stored = stored_changes(session)?;
    Ok((net_changes(&session.store, &stored, SecretCopies::Decrypted)?, net_empty_folders(&stored)))
}

/// Removes the half-written file that a killed `apply` or `undo` of `set` may have left.
pub(super) fn remove_unfinished(root: &Path, set: &ChangeSet) {
    let changes = set.files.iter().chain(&set.ignored).chain(&set.overtaken).filter(|_| set.is_partial);
    linkless::remove_unfinished(changes.map(|change| root.join(&change.path)));
}

pub fn refuse_conflicts(conflicts: &[Conflict], outcome: &str, way_out: &str) -> Result<()> {
    if conflicts.is_empty() {
        return Ok(());
    }
    let named = conflicts.iter().take(MAX_NAMED).map(|(path, reason)| format!("\n  {}: {reason}", path.display()));
    let others = (conflicts.len() > MAX_NAMED).then(|| format!("\n  and {} more", conflicts.len() - MAX_NAMED));
    let lines: String = named.chain(others).collect();
    Err(Error::new(Kind::Conflict, format!("{outcome}, because of these files:{lines}")).with_hint(way_out))
}

pub(super) fn listed<'a>(changes: impl IntoIterator<Item = &'a FileChange>) -> Vec<ChangedFile> {
    let status = |change: &FileChange| match (&change.before, &change.after) {
        (Version::Absent, _) => "added",
        (_, Version::Absent) => "deleted",
        _ => "modified",
    };
    changes
        .into_iter()
        .map(|it| ChangedFile { path: it.path.to_string_lossy().into_owned(), status: status(it) })
        .collect()
}

/// The plan's files, and then its folders.
pub(super) fn listed_plan(plan: &FilePlan) -> Vec<ChangedFile> {
    let row = |it: &EmptyFolder| ChangedFile {
        path: format!("{}/", it.path),
        status: if it.is_there { "added" } else { "deleted" },
    };
    listed(&plan.steps).into_iter().chain(plan.listed_folders().map(row)).collect()
}
