//! Brings a session's changes into a checkout, or redoes those that were undone.
//!
//! The store has every file as it was before the first is touched. So an `apply` that is killed is finished by the
//! next, or taken back by `undo`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::changes::{
    ChangedFile, count_turns, has_changes, idle_draft, listed_plan, made_by_turn, net_changes, net_empty_folders,
    refuse_conflicts, remove_unfinished, root_or_here, stored_changes, with_contents,
};
use super::handle::SessionHandle;
use super::redaction;
use crate::protocol::{ChangeSet, ChangedBy, EmptyFolder, Error, FileChange, Kind, Result};
use crate::store::{SecretCopies, Store, StoredChanges};
use crate::workspace::{Draft, FilePlan, IfChanged};

const WAY_OUT: &str = "set your changes to them aside, or use `vis sessions diff SESSION | git apply --reject`";

/// Applies to the checkout that the session began in, or with `is_here` into this one.
pub fn apply(session: &SessionHandle, is_here: bool) -> Result<Vec<ChangedFile>> {
    let store = &session.store;
    let _one_at_a_time = store.lock_workspaces()?;
    let draft = idle_draft(session)?;
    let stored = stored_changes(session)?;
    let worked_in = || stored.iter().rev().find_map(|it| made_by_turn(it)?.workspace.as_deref()).map(Path::new);
    let began_in = draft.as_ref().map(|draft| draft.origin.as_path()).or_else(worked_in);
    let root = root_or_here(session, began_in.filter(|_| !is_here))?;
    let undone = last_undone(&stored, ChangedBy::Turn).into_iter().filter(|it| is_in(&it.set, &root));
    let undone: Vec<_> = undone.collect();
    let offered = match &draft {
        Some(draft) => draft_changes(session, draft, &stored)?,
        None if undone.is_empty() => net_changes(store, &stored, SecretCopies::Decrypted)?,
        None => return redo(session, &root, &undone),
    };
    // An `apply` that a later turn has taken in is a part of the draft's base.
    let taken_in = draft.as_ref().filter(|it| it.origin == root).map_or(Ok(0), Draft::sets_taken_in)?;
    // The draft's turns may just have been redone.
    let stored = if draft.is_some() { stored_changes(session)? } else { stored };
    let folders = pending_folders(&stored, &root, taken_in);
    apply_new(session, &root, stored.get(taken_in..).unwrap_or_default(), offered, folders)
}

/// What the turns did to empty folders, in place of what an earlier `apply` did. Once the draft has taken an `apply`
/// in, the turns before that have nothing more to give.
fn pending_folders(stored: &[StoredChanges], root: &Path, taken_in: usize) -> Vec<EmptyFolder> {
    let is_applied = |it: &StoredChanges| {
        it.set.by == ChangedBy::Apply && !it.set.is_undone && !it.set.is_partial && is_in(&it.set, root)
    };
    let since = &stored[stored.iter().take(taken_in).rposition(is_applied).map_or(0, |place| place + 1)..];
    let applied = since.iter().rev().filter(|it| is_applied(it)).flat_map(|it| it.set.empty_folders.clone());
    let applied = applied.filter(|folder| folder.was_there != folder.is_there).map(EmptyFolder::reversed);
    EmptyFolder::net(applied.chain(net_empty_folders(since)))
}

/// A draft that `undo` has left with nothing to give gets its changes back first.
fn draft_changes(session: &SessionHandle, draft: &Draft, all: &[StoredChanges]) -> Result<Vec<FileChange>> {
    let here = session.vis.workspace().root();
    let changes = draft.changes(here)?;
    let undone = last_undone(all, ChangedBy::DraftTurn);
    let taken_in = draft.sets_taken_in()?;
    let is_bare = changes.is_empty() && pending_folders(all, &draft.origin, taken_in).is_empty();
    let redone = if is_bare { undone } else { undone.into_iter().filter(|it| it.set.is_partial).collect() };
    if redone.is_empty() {
        return Ok(changes);
    }
    redo(session, &draft.root(), &redone)?;
    draft.changes(here)
}

fn redo(session: &SessionHandle, root: &Path, undone: &[&StoredChanges]) -> Result<Vec<ChangedFile>> {
    let store = &session.store;
    let sets = with_contents(store, undone, SecretCopies::Decrypted)?;
    sets.iter().for_each(|set| remove_unfinished(root, set));
    let of_set = |set: &ChangeSet| with_replaced([&set.files[..], &set.ignored].concat(), set.replaced.iter());
    let mut file_plan = FilePlan::plan(root, FileChange::net(sets.iter().flat_map(of_set)), IfChanged::Merge)
        .with_empty_folders(EmptyFolder::net(sets.iter().flat_map(|set| set.empty_folders.clone())));
    // `undo` has left these as they are, unless it replaced them.
    let mut left: HashSet<_> = sets.iter().flat_map(|set| &set.ignored).map(|change| &change.path).collect();
    for step in sets.iter().flat_map(|set| &set.replaced) {
        left.remove(&step.path);
    }
    file_plan.conflicts.retain(|(path, _)| !left.contains(path));
    refuse_conflicts(&file_plan.conflicts, "nothing was applied", WAY_OUT)?;
    let mark = |is_partial: bool| {
        undone.iter().try_for_each(|it| {
            let replaced = if is_partial { it.set.replaced.clone() } else { Vec::new() };
            store.update_changes(it, &ChangeSet { is_undone: false, is_partial, replaced, ..it.set.clone() })
        })
    };
    store.write_durably(|| mark(true))?;
    execute(session, &file_plan, || mark(false))
}

fn apply_new(
    session: &SessionHandle,
    root: &Path,
    stored: &[StoredChanges],
    offered: Vec<FileChange>,
    folders: Vec<EmptyFolder>,
) -> Result<Vec<ChangedFile>> {
    let store = &session.store;
    let applied: Vec<_> = stored.iter().filter(|it| it.set.by == ChangedBy::Apply && is_in(&it.set, root)).collect();
    let undone: Vec<_> = applied.iter().copied().rev().take_while(|it| it.set.is_undone || it.set.is_partial).collect();
    let pending = FileChange::net(applied_before(store, &applied, root)?.chain(offered.clone()));
    let forced = with_contents(store, &undone[..undone.len().min(1)], SecretCopies::Decrypted)?;
    let is_offered_again = |set: &ChangeSet, path: &Path| {
        let [then, now] = [&set.offered, &offered].map(|changes| changes.iter().find(|it| it.path == path));
        then.zip(now).is_some_and(|(then, now)| then.after.matches(&now.after))
    };
    let replaced = forced.iter().flat_map(|set| set.replaced.iter().filter(|it| is_offered_again(set, &it.path)));
    let file_plan =
        FilePlan::plan(root, with_replaced(pending, replaced), IfChanged::Merge).with_empty_folders(folders);
    refuse_conflicts(&file_plan.conflicts, "nothing was applied", WAY_OUT)?;

    let killed: Vec<_> = undone.into_iter().filter(|it| it.set.is_partial).collect();
    killed.iter().for_each(|it| remove_unfinished(root, &it.set));
    if file_plan.is_empty() && killed.is_empty() {
        return Ok(Vec::new());
    }
    let turn = store.last_turn(session.key)?.ok_or_else(|| Error::new(Kind::NotFound, "the session has no turn"))?;
    let mut set = ChangeSet {
        offered,
        empty_folders: file_plan.empty_folders.clone(),
        folders: file_plan.folders_before(),
        is_partial: true,
        ..ChangeSet::new(ChangedBy::Apply, root, file_plan.steps.clone())
    };
    // A large file's new content is in the draft, and must not be linked from there.
    set.files.iter_mut().map(|it| &mut it.after).for_each(|version| version.forget_if_large());
    set.offered.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]).for_each(|version| version.forget_if_large());
    redaction::encrypt_copies(&session.vis.redactor(), store, &mut set);
    let added = store.write_durably(|| {
        killed.iter().try_for_each(|it| store.update_changes(it, &done_of(store, it, root, &set)?))?;
        store.add_changes(turn, &set)
    })?;
    execute(session, &file_plan, || store.update_changes(&added, &ChangeSet { is_partial: false, ..added.set.clone() }))
}

/// Holds the store's lock, so that no turn of the session begins meanwhile.
fn execute(
    session: &SessionHandle,
    file_plan: &FilePlan,
    mark_done: impl FnOnce() -> Result<()>,
) -> Result<Vec<ChangedFile>> {
    session.store.write_durably(|| {
        idle_draft(session)?;
        file_plan.execute()?;
        mark_done()?;
        Ok(listed_plan(file_plan))
    })
}

/// The turns that have been undone, wholly or in part, with no other turn since. Oldest first.
fn last_undone(stored: &[StoredChanges], by: ChangedBy) -> Vec<&StoredChanges> {
    let (count, mut is_last) = (count_turns(stored), true);
    let is_due = |it: &&StoredChanges| {
        let is_undone = it.set.by == by && (it.set.is_undone || it.set.is_partial);
        is_last &= is_undone;
        is_undone && it.set.undone_after.map_or(is_last, |then| then == count)
    };
    let has_files = |set: &ChangeSet| has_changes(set) || !set.replaced.is_empty();
    let turns = stored.iter().rev().filter(|it| made_by_turn(it).is_some_and(has_files));
    let mut undone: Vec<_> = turns.filter(is_due).collect();
    undone.reverse();
    undone
}

fn is_in(set: &ChangeSet, root: &Path) -> bool {
    set.workspace.as_deref().map(Path::new) == Some(root)
}

/// Where `undo` replaced something else than `changes` had left, that is what comes back.
fn with_replaced<'a>(changes: Vec<FileChange>, replaced: impl Iterator<Item = &'a FileChange>) -> Vec<FileChange> {
    let mut by_path: BTreeMap<_, _> = changes.into_iter().map(|change| (change.path.clone(), change)).collect();
    by_path.extend(replaced.map(|step| (step.path.clone(), step.clone().reversed())));
    by_path.into_values().collect()
}

/// A killed `apply`, without the files that it did not get to.
fn done_of(store: &Store, killed: &StoredChanges, root: &Path, next: &ChangeSet) -> Result<ChangeSet> {
    let known = store.with_contents(killed.turn.session(), killed.set.clone(), SecretCopies::Decrypted)?;
    let is_done = |change: &FileChange| {
        let is_due = next.files.iter().any(|due| due.path == change.path);
        FilePlan::finds(root, &change.path, &change.after)
            || !is_due && !FilePlan::finds(root, &change.path, &change.before)
    };
    let files = killed.set.files.iter().zip(&known.files).filter(|(_, known)| is_done(known));
    Ok(ChangeSet { files: files.map(|(stored, _)| stored.clone()).collect(), ..killed.set.clone() })
}

/// The reverse of what the last whole `apply` offered, but for files that the user has reset since.
fn applied_before(store: &Store, applied: &[&StoredChanges], root: &Path) -> Result<impl Iterator<Item = FileChange>> {
    let last = applied.iter().copied().rfind(|it| !it.set.is_undone && !it.set.is_partial);
    let offered =
        with_contents(store, last.as_slice(), SecretCopies::Decrypted)?.into_iter().flat_map(|set| set.offered);
    Ok(offered.filter(|change| !FilePlan::finds(root, &change.path, &change.before)).map(FileChange::reversed))
}
