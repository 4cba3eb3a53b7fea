//! Takes back what a turn or an `apply` did.
//!
//! The store says that the changes are partly undone before the first file is touched. So an `undo` that is killed is
//! finished by the next, or taken back by `apply`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::changes::{
    ChangedFile, Conflict, count_turns, idle_draft, listed, listed_plan, made_by_turn, refuse_conflicts,
    remove_unfinished, root_or_here, stored_changes, with_contents,
};
use super::handle::SessionHandle;
use super::redaction;
use crate::protocol::{ChangeSet, ChangedBy, Context, EmptyFolder, FileChange, FolderChange, Kind, Result, Version};
use crate::store::{SecretCopies, StoredChanges};
use crate::workspace::{Draft, FilePlan, IfChanged, restore_folders, restore_repository};

/// Which changes `undo` takes back.
#[derive(Debug, Clone)]
pub enum Undo {
    /// Those of the latest turn or `apply` that still stand.
    Latest,
    Turn(String),
    All,
}

/// What `undo` does about a file that has changed since.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OnConflict {
    Refuse,
    Skip,
    Force,
}

#[derive(Default)]
pub struct Undone {
    pub files: Vec<ChangedFile>,
    /// Files that were left as they are, and why.
    pub skipped: Vec<Conflict>,
    /// The turn to name with `--turn` and `--force`, to undo the skipped files too.
    pub turn_id: Option<String>,
    /// What repositories got back, in words.
    pub restored: Vec<String>,
    /// How many earlier turns still have changes in the same checkout or draft.
    pub remaining: usize,
}

/// What is to be done in one folder.
struct UndoPlan {
    folders: Vec<FolderChange>,
    file_plan: FilePlan,
    /// Conflicts that do not stand in the way of the rest.
    left: Vec<Conflict>,
    /// The steps that replace what the store has no copy of.
    replaced: Vec<FileChange>,
}

pub fn undo(session: &SessionHandle, which: &Undo, on_conflict: OnConflict) -> Result<Undone> {
    let store = &session.store;
    let _one_at_a_time = store.lock_workspaces()?;
    let draft = idle_draft(session)?;
    let stored = stored_changes(session)?;
    let chosen = choose(session, &stored, which, on_conflict)?;
    let Some(&last) = chosen.last() else { return Ok(Undone::default()) };
    let sets = with_contents(store, &chosen, SecretCopies::Decrypted)?;
    let plans = plan_undo(session, &sets, draft.as_ref(), on_conflict)?;
    let conflicts: Vec<_> = plans.iter().flat_map(|plan| plan.file_plan.conflicts.clone()).collect();
    if on_conflict != OnConflict::Skip {
        let way_out = "--skip-conflicts leaves them as they are and undoes the rest, and --force undoes them too";
        refuse_conflicts(&conflicts, "nothing was undone", way_out)?;
    }

    let replaced = plans.iter().flat_map(|plan| plan.replaced.clone()).collect();
    let mut replaced = ChangeSet::new(last.set.by, "".as_ref(), replaced);
    if !replaced.files.is_empty() {
        redaction::encrypt_copies(&session.vis.redactor(), store, &mut replaced);
    }
    let undone_after = Some(count_turns(&stored));
    let mark = |is_undone: bool, is_partial: bool| {
        chosen.iter().try_for_each(|&it| {
            let mut set = ChangeSet { is_undone, is_partial, undone_after, ..it.set.clone() };
            if std::ptr::eq(it, last) {
                set.replaced.retain(|old| replaced.files.iter().all(|new| new.path != old.path));
                set.replaced.extend(replaced.files.clone());
                let known: HashSet<_> = it.set.set_aside.iter().map(identity).collect();
                set.set_aside.extend(replaced.files.iter().filter(|new| !known.contains(&identity(new))).cloned());
            }
            store.update_changes(it, &set)
        })
    };
    store.write_durably(|| store.keep_contents(session.key, &replaced).and_then(|()| mark(false, true)))?;
    let restored = store.write_durably(|| {
        idle_draft(session)?;
        if let Some(draft) = &draft {
            reclaim_applied(draft, &sets, plans.iter().map(|plan| &plan.file_plan))?;
        }
        for plan in &plans {
            plan.file_plan.execute()?;
            restore_folders(&plan.file_plan.root, plan.folders.iter());
        }
        let losses = sets.iter().rev().flat_map(|set| &set.repositories);
        let restored = losses.map(restore_repository).collect::<Result<Vec<_>>>()?;
        mark(true, false).map(|()| restored.concat())
    })?;

    let is_beside = |it: &&StoredChanges| (it.set.by == ChangedBy::DraftTurn) == (last.set.by == ChangedBy::DraftTurn);
    let is_chosen = |it: &&StoredChanges| chosen.iter().any(|chosen| std::ptr::eq(*chosen, *it));
    Ok(Undone {
        files: plans.iter().flat_map(|plan| listed_plan(&plan.file_plan)).collect(),
        skipped: conflicts.into_iter().chain(plans.into_iter().flat_map(|plan| plan.left)).collect(),
        turn_id: made_by_turn(last).map(|_| store.turn_summary(last.turn)).transpose()?.map(|turn| turn.turn_id),
        restored,
        remaining: stored.iter().filter(is_beside).filter(|it| !it.set.is_undone && !is_chosen(it)).count(),
    })
}

/// Writes each version that the session has set aside to `folder`, below its number among those of its path.
pub fn recover_replaced(session: &SessionHandle, folder: &Path) -> Result<Vec<ChangedFile>> {
    let store = &session.store;
    let stored = stored_changes(session)?;
    let sets = with_contents(
        store,
        &stored.iter().filter(|it| !it.set.set_aside.is_empty()).collect::<Vec<_>>(),
        SecretCopies::Decrypted,
    )?;
    let mut counts = HashMap::<PathBuf, u32>::new();
    let numbered = |FileChange { path, before, .. }| {
        let count = counts.entry(PathBuf::clone(&path)).and_modify(|count| *count += 1).or_insert(1);
        FileChange { path: Path::new(&count.to_string()).join(path), before: Version::Absent, after: before }
    };
    let files = sets.into_iter().flat_map(|set| set.set_aside).map(numbered).collect();
    let made = std::fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let folder = made.or_kind(Kind::Io, || format!("cannot make {}", folder.display()))?;
    let file_plan = FilePlan::plan(&folder, files, IfChanged::Refuse);
    refuse_conflicts(&file_plan.conflicts, "nothing was recovered", "name a new folder")?;
    file_plan.execute().map(|()| listed(&file_plan.steps))
}

fn plan_undo(
    session: &SessionHandle,
    sets: &[ChangeSet],
    draft: Option<&Draft>,
    on_conflict: OnConflict,
) -> Result<Vec<UndoPlan>> {
    let mut by_root = BTreeMap::<PathBuf, Vec<_>>::new();
    for set in sets {
        let root = match (set.by, draft) {
            (ChangedBy::DraftTurn, Some(draft)) => draft.root(),
            // The draft that the session will get is made without these changes.
            (ChangedBy::DraftTurn, None) => continue,
            _ => root_or_here(session, set.workspace.as_deref().map(Path::new))?,
        };
        remove_unfinished(&root, set);
        by_root.entry(root).or_default().push(set);
    }
    Ok(by_root.iter().map(|(root, sets)| plan_in(root, sets, on_conflict == OnConflict::Force)).collect())
}

/// Gives the draft back the changes that an `apply` brought out. Call before `file_plans` undo `sets`.
fn reclaim_applied<'a>(
    draft: &Draft,
    sets: &[ChangeSet],
    file_plans: impl Iterator<Item = &'a FilePlan>,
) -> Result<()> {
    let applied = sets.iter().filter(|set| set.by == ChangedBy::Apply).flat_map(|set| &set.files);
    let applied: HashSet<_> = applied.map(|change| &change.path).collect();
    if applied.is_empty() {
        return Ok(());
    }
    let steps = file_plans.filter(|it| it.root == draft.origin).flat_map(|it| &it.steps);
    let reclaimed = draft.reclaim(steps.filter(|step| applied.contains(&step.path)));
    reclaimed.or_kind(Kind::Io, || "cannot give the draft its changes back".into())
}

fn identity(change: &FileChange) -> (&Path, Option<&str>) {
    let (Version::Kept(file) | Version::Encrypted(file) | Version::Large(file)) = &change.before else {
        return (&change.path, None);
    };
    (&change.path, Some(&file.sha256))
}

/// Oldest first.
fn choose<'a>(
    session: &SessionHandle,
    stored: &'a [StoredChanges],
    which: &Undo,
    on_conflict: OnConflict,
) -> Result<Vec<&'a StoredChanges>> {
    let standing: Vec<_> = stored.iter().filter(|it| !it.set.is_undone).collect();
    Ok(match which {
        // What a killed `apply` or `undo` left half done goes with what came after it.
        Undo::Latest => {
            let earlier = standing.iter().rev().skip(1).take_while(|it| it.set.is_partial);
            let is_applied = |it: &&StoredChanges| it.set.by == ChangedBy::Apply;
            let joins = standing.last().is_some_and(|last| last.set.is_partial || is_applied(last));
            let count = if joins { earlier.count() + 1 } else { 1 };
            standing[standing.len().saturating_sub(count)..].to_vec()
        }
        Undo::All => standing,
        Undo::Turn(turn) => {
            let turn = session.ended_turn(turn)?;
            let is_due = |set: &ChangeSet| !set.is_undone || on_conflict == OnConflict::Force;
            stored.iter().filter(|it| it.turn == turn && made_by_turn(it).is_some_and(is_due)).collect()
        }
    })
}

/// What someone else did to a file between two of `sets` must not be lost.
fn plan_in(root: &Path, sets: &[&ChangeSet], is_forced: bool) -> UndoPlan {
    let overtaken = |set: &'_ ChangeSet| set.overtaken.iter().filter(|_| is_forced).cloned().collect::<Vec<_>>();
    let changes = sets.iter().flat_map(|set| [overtaken(set), set.files.clone(), set.ignored.clone()]).flatten();
    let changes: Vec<_> = changes.collect();
    let (mut first, mut latest, mut interrupted) = (HashMap::new(), HashMap::new(), BTreeMap::new());
    for change in changes.iter().filter(|_| !is_forced) {
        // Whoever put the file back as it was at first has left nothing that could be lost.
        let was_put_back = first.entry(&change.path).or_insert(&change.before).matches(&change.before);
        if latest.insert(&change.path, &change.after).is_some_and(|left| !left.matches(&change.before)) && !was_put_back
        {
            interrupted.insert(change.path.clone(), "it was changed between two turns");
        }
    }
    let mut net = FileChange::net(changes.clone());
    net.retain(|change| !interrupted.contains_key(&change.path));
    let moved_in: HashSet<_> =
        sets.iter().flat_map(|set| &set.moved_in).filter(|_| !is_forced).map(String::as_str).collect();
    let moved_in: Vec<_> = net
        .extract_if(.., |it| it.before == Version::Absent && moved_in.contains(&*it.path.to_string_lossy()))
        .collect();
    let known: HashMap<_, _> = net.iter().map(|change| (change.path.clone(), change.after.clone())).collect();
    let if_changed = if is_forced { IfChanged::Force } else { IfChanged::Refuse };
    let folders: Vec<_> = sets.iter().flat_map(|set| set.folders.clone()).collect();
    let mut file_plan = FilePlan::plan(root, net.into_iter().map(FileChange::reversed).collect(), if_changed)
        .with_empty_folders(empty_folders_back(sets, &folders));
    file_plan.conflicts.extend(interrupted);

    // Programs rewrite ignored files all the time.
    let sources: HashSet<_> = sets.iter().flat_map(|set| &set.files).map(|change| &change.path).collect();
    let mut left: Vec<_> = file_plan.conflicts.extract_if(.., |(path, _)| !sources.contains(path)).collect();
    let overtaken = sets.iter().flat_map(|set| &set.overtaken).filter(|_| !is_forced);
    left.extend(overtaken.map(|change| (change.path.clone(), "someone else may have changed it after the turn did")));
    left.extend(moved_in.into_iter().map(|it| (it.path, "the turn moved it here from where no copy is kept")));
    let is_known = |step: &FileChange| {
        known.get(&step.path).is_some_and(|known| known.can_be_written() && known.matches(&step.before))
    };
    let replaced = file_plan.steps.iter().filter(|step| !is_known(step) && step.before != Version::Absent);
    UndoPlan { folders, replaced: replaced.cloned().collect(), file_plan, left }
}

/// A folder that one of `sets` made for its files, and a later one removed, does not come back.
fn empty_folders_back(sets: &[&ChangeSet], changed: &[FolderChange]) -> Vec<EmptyFolder> {
    let at_first: HashMap<_, _> = changed.iter().rev().map(|folder| (&folder.path, folder.before)).collect();
    let mut net = EmptyFolder::net(sets.iter().flat_map(|set| set.empty_folders.clone()));
    net.retain(|it| it.was_there != it.is_there && (it.is_there || at_first.get(&it.path) != Some(&None)));
    net.into_iter().map(EmptyFolder::reversed).collect()
}
