//! What a session did to files: as a patch, brought into a checkout, or taken back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, redaction};
use crate::protocol::{ChangeSet, ChangedBy, Error, FileChange, Kind, Result, Version};
use crate::store::{SecretCopies, SessionKey, Store, StoredChanges};
use crate::workspace::{Draft, IfChanged, Transplant};

const MOST_NAMED: usize = 50;

/// A file that a session, an `apply` or an `undo` changed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangedFile {
    /// Relative to the workspace's root.
    pub path: String,
    /// `added`, `modified` or `deleted`.
    pub status: &'static str,
}

/// Which changes `undo` takes back.
#[derive(Debug, Clone)]
pub enum Undo {
    /// Those of the latest turn or `apply` that still stand.
    Latest,
    Turn(String),
    All,
}

pub struct Undone {
    pub files: Vec<ChangedFile>,
    /// Files that were left as they are, and why.
    pub skipped: Vec<Conflict>,
    /// How many earlier turns' changes still stand.
    pub remaining: usize,
}

type Conflict = (PathBuf, &'static str);

impl Engine {
    /// Brings the session's changes into the checkout that it began in, or with `is_here` into this one.
    /// The store's lock keeps two that run at once from each missing what the other writes.
    pub fn apply(&self, reference: &str, is_here: bool) -> Result<Vec<ChangedFile>> {
        let (store, session) = self.find_session(reference)?;
        store.write_durably(|| {
            let (draft, stored) = (self.idle_draft(store, session)?, store.session_changes(session)?);
            let origin = draft.as_ref().map(|draft| draft.origin.as_path());
            let began_in = origin
                .or_else(|| stored.iter().rev().find_map(|it| made_by_turn(it)?.workspace.as_deref()).map(Path::new));
            let root = self.root_or_here(began_in.filter(|_| !is_here))?;
            let undone = stored.iter().rev().filter(|it| made_by_turn(it).is_some());
            let mut undone: Vec<_> = undone.take_while(|it| it.set.is_undone && it.set.by == ChangedBy::Turn).collect();
            undone.retain(|it| draft.is_none() && is_in(&it.set, &root));
            undone.reverse();
            let offered = match &draft {
                Some(draft) => draft.changes(self.workspace.root())?,
                None if undone.is_empty() => standing(store, &stored, SecretCopies::Decrypted)?,
                None => FileChange::net(loaded(store, &undone, SecretCopies::Decrypted)?),
            };
            let taken_in = draft.as_ref().filter(|it| it.origin == root).map_or(Ok(0), Draft::sets_taken_in)?;
            let since = stored.get(taken_in..).unwrap_or_default();
            let pending = FileChange::net(applied_before(store, since, &root)?.chain(offered.clone()));
            let transplant = Transplant::plan(&root, pending, IfChanged::Merge);
            let way_out = "set your changes to them aside, or use `vis sessions diff SESSION | git apply --reject`";
            refuse_conflicts(&transplant.conflicts, "nothing was applied", way_out)?;
            undone.iter().try_for_each(|it| store.mark_undone(it, false))?;
            if let Some(turn) = store.last_turn(session)?.filter(|_| undone.is_empty() && !transplant.steps.is_empty())
            {
                let (workspace, files) = (Some(root.to_string_lossy().into_owned()), transplant.steps.clone());
                let mut set = ChangeSet { by: ChangedBy::Apply, workspace, files, offered, is_undone: false };
                redaction::encrypt_copies(&self.redactor(), store, &mut set);
                store.add_changes(turn, &set)?;
            }
            transplant.carry_out().map(|()| listed(&transplant.steps))
        })
    }

    pub fn undo(&self, reference: &str, which: &Undo, skips_conflicts: bool) -> Result<Undone> {
        let (store, session) = self.find_session(reference)?;
        store.write_durably(|| {
            let (draft, mut stored) = (self.idle_draft(store, session)?, store.session_changes(session)?);
            stored.retain(|it| !it.set.is_undone);
            let chosen: Vec<_> = match which {
                Undo::Latest => stored.last().into_iter().collect(),
                Undo::All => stored.iter().collect(),
                Undo::Turn(turn) => {
                    let turn = super::fork::ended_turn(store, session, turn)?;
                    stored.iter().filter(|it| it.turn == turn && made_by_turn(it).is_some()).collect()
                }
            };
            let mut by_root = BTreeMap::<PathBuf, Vec<_>>::new();
            for &it in &chosen {
                let root = match (it.set.by, &draft) {
                    (ChangedBy::DraftTurn, Some(draft)) => draft.root(),
                    // The draft that the session will get is made without these changes.
                    (ChangedBy::DraftTurn, None) => continue,
                    _ => self.root_or_here(it.set.workspace.as_deref().map(Path::new))?,
                };
                by_root.entry(root).or_default().push(it);
            }
            let plans =
                by_root.iter().map(|(root, sets)| Ok(plan_undo(root, loaded(store, sets, SecretCopies::Decrypted)?)));
            let plans = plans.collect::<Result<Vec<_>>>()?;
            let skipped: Vec<_> = plans.iter().flat_map(|plan| plan.conflicts.clone()).collect();
            if !skips_conflicts {
                refuse_conflicts(
                    &skipped,
                    "nothing was undone",
                    "--skip-conflicts leaves them as they are, and undoes the rest",
                )?;
            }
            chosen.iter().try_for_each(|it| store.mark_undone(it, true))?;
            plans.iter().try_for_each(Transplant::carry_out)?;
            let files = plans.iter().flat_map(|plan| listed(&plan.steps)).collect();
            Ok(Undone { files, skipped, remaining: stored.len() - chosen.len() })
        })
    }

    /// The session's draft, if it has one. Fails while a turn may be changing files.
    fn idle_draft(&self, store: &Store, session: SessionKey) -> Result<Option<Draft>> {
        let id = store.session_id(session)?;
        if store.has_unfinished_turn(session)? {
            return Err(Error::new(Kind::Usage, format!("session {id} has a live turn"))
                .with_hint("wait with `vis attach SESSION`, or stop it with `vis cancel SESSION`"));
        }
        Draft::open(&self.home, &id)
    }

    fn root_or_here(&self, root: Option<&Path>) -> Result<PathBuf> {
        let root = root.unwrap_or(self.workspace.root());
        root.canonicalize().map_err(|cause| {
            Error::new(Kind::NotFound, format!("cannot enter {}, where the session worked: {cause}", root.display()))
                .with_hint("in another checkout, use `vis sessions apply --here` or `vis sessions diff`")
        })
    }
}

fn made_by_turn(stored: &StoredChanges) -> Option<&ChangeSet> {
    Some(&stored.set).filter(|set| set.by != ChangedBy::Apply)
}

fn is_in(set: &ChangeSet, root: &Path) -> bool {
    set.workspace.as_deref().map(Path::new) == Some(root)
}

fn loaded(store: &Store, sets: &[&StoredChanges], secrets: SecretCopies) -> Result<Vec<FileChange>> {
    let sets = sets.iter().map(|it| store.with_contents(it.turn.session(), it.set.clone(), secrets));
    Ok(sets.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|set| set.files).collect())
}

/// What the turns that have not been undone come to.
pub(super) fn standing(store: &Store, stored: &[StoredChanges], secrets: SecretCopies) -> Result<Vec<FileChange>> {
    let sets: Vec<_> = stored.iter().filter(|it| made_by_turn(it).is_some_and(|set| !set.is_undone)).collect();
    Ok(FileChange::net(loaded(store, &sets, secrets)?))
}

/// The reverse of what the last `apply` to `root` offered, but for files that the user has reset since.
fn applied_before(store: &Store, stored: &[StoredChanges], root: &Path) -> Result<impl Iterator<Item = FileChange>> {
    let last = stored.iter().rfind(|it| it.set.by == ChangedBy::Apply && !it.set.is_undone && is_in(&it.set, root));
    let last =
        last.map(|it| store.with_contents(it.turn.session(), it.set.clone(), SecretCopies::Decrypted)).transpose()?;
    let offered = last.into_iter().flat_map(|set| set.offered);
    Ok(offered.filter(|change| !Transplant::finds(root, &change.path, &change.before)).map(FileChange::reversed))
}

/// `changes` are oldest first. What someone else did to a file between two of them must not be lost.
fn plan_undo(root: &Path, changes: Vec<FileChange>) -> Transplant {
    let (mut latest, mut interrupted) = (HashMap::new(), BTreeMap::new());
    for change in &changes {
        if latest.insert(&change.path, &change.after).is_some_and(|left| !left.matches(&change.before)) {
            interrupted.insert(change.path.clone(), "it was changed between two turns");
        }
    }
    let net = FileChange::net(changes).into_iter().filter(|change| !interrupted.contains_key(&change.path));
    let mut plan = Transplant::plan(root, net.map(FileChange::reversed).collect(), IfChanged::Refuse);
    plan.conflicts.extend(interrupted);
    plan
}

pub(super) fn refuse_conflicts(conflicts: &[Conflict], outcome: &str, way_out: &str) -> Result<()> {
    if conflicts.is_empty() {
        return Ok(());
    }
    let named = conflicts.iter().take(MOST_NAMED).map(|(path, reason)| format!("\n  {}: {reason}", path.display()));
    let others = (conflicts.len() > MOST_NAMED).then(|| format!("\n  and {} more", conflicts.len() - MOST_NAMED));
    let lines: String = named.chain(others).collect();
    Err(Error::new(Kind::Conflict, format!("{outcome}, because of these files:{lines}")).with_hint(way_out))
}

pub(super) fn listed(changes: &[FileChange]) -> Vec<ChangedFile> {
    let status = |change: &FileChange| match (&change.before, &change.after) {
        (Version::Absent, _) => "added",
        (_, Version::Absent) => "deleted",
        _ => "modified",
    };
    changes.iter().map(|it| ChangedFile { path: it.path.to_string_lossy().into_owned(), status: status(it) }).collect()
}
