//! The record of what a turn does to files, written before it does so.
//!
//! The journal is open while the turn's commands or tools could be changing files. It scans the files as it opens,
//! and keeps a way back to each. It scans again as it closes, and what differs is the turn's. So what anyone else
//! changes while it is closed is not, and a turn that is killed while it is open can still be undone.

mod backup;
mod blobs;
mod empty_folders;
mod location;
mod log;
mod losses;
mod mirror;
mod net_change;
mod outcome;
mod protection;
mod recovery;
mod scratch_repository;
mod step;
mod storage;
mod times;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use self::backup::CopyBudget;
use self::blobs::Blobs;
pub use self::location::{JournalLocation, remove_unused_copies};
use self::mirror::Mirror;
pub use self::outcome::TurnChanges;
pub use self::recovery::recover_changes;
use self::step::{JournalStep, OpenPaths};
use self::storage::{JournalStorage, error_at};
use super::file_plan::is_work_file;
use super::git_dir;
use super::parallel::drop_aside;
use super::refs::{GitEntries, Refs};
use super::scan::{self, BytePath, ContentOrigin, FileClass, FileState, FileTree, ScanScope, StateChange};
use super::versions::direct_stat;
use crate::protocol::Cancel;

/// The times of files lag behind the clock by up to this.
const CLOCK_TICK: Duration = Duration::from_millis(20);

const IN_GIT: CopyBudget = CopyBudget { bytes: 256 << 20, large_bytes: 1 << 30, links: 20_000 };
/// A folder outside git may be a whole home or disk.
const OUTSIDE_GIT: CopyBudget = CopyBudget { bytes: 64 << 20, large_bytes: 0, links: 0 };
/// For the files that the turn itself has made.
const FOR_OUTPUT: CopyBudget = CopyBudget { bytes: 128 << 20, large_bytes: 0, links: 0 };

#[derive(Clone, Copy, PartialEq)]
enum Author {
    Turn,
    Other,
}

/// How many changes the journal had at some moment.
#[derive(Clone, Copy, Default)]
pub(super) struct JournalPosition {
    files: usize,
    folders: usize,
}

/// The sum of the steps so far.
pub(super) struct Journal {
    scope: ScanScope,
    storage: JournalStorage,
    tree: FileTree,
    /// Files that tools have named, which are watched wherever they are. For them, the tree does not count.
    named: BTreeMap<BytePath, Option<FileState>>,
    changes: Vec<StateChange>,
    late: Vec<StateChange>,
    reverted: Vec<StateChange>,
    folder_changes: Vec<(BytePath, Option<u32>)>,
    /// Those of the changed folders that git ignores.
    ignored_folders: BTreeSet<BytePath>,
    unseen: BTreeMap<BytePath, FileClass>,
    first_opened: Option<SystemTime>,
    git_entries_at_first: Option<GitEntries>,
    mirrored: BTreeMap<BytePath, bool>,
    destroyed: BTreeSet<BytePath>,
    is_past_limit: bool,
    open: OpenPaths,
}

impl Journal {
    /// Without a location it lasts only as long as this process.
    pub fn create(scope: ScanScope, location: Option<&JournalLocation>) -> io::Result<Self> {
        JournalStorage::create(&scope, location).map(|storage| Self::new(scope, storage))
    }

    fn new(scope: ScanScope, storage: JournalStorage) -> Self {
        Self {
            scope,
            storage,
            tree: FileTree::default(),
            named: BTreeMap::new(),
            changes: Vec::new(),
            late: Vec::new(),
            reverted: Vec::new(),
            folder_changes: Vec::new(),
            ignored_folders: BTreeSet::new(),
            unseen: BTreeMap::new(),
            first_opened: None,
            git_entries_at_first: None,
            mirrored: BTreeMap::new(),
            destroyed: BTreeSet::new(),
            is_past_limit: false,
            open: OpenPaths::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.all
    }

    /// Call before anything runs that may change any file. Gives the checkouts that are new to the journal.
    ///
    /// Unless the supervisor has it to close, its file says that it is open only after [`Self::confirm_open`].
    pub fn open(&mut self, is_handed_over: bool, cancel: &Cancel) -> io::Result<Vec<PathBuf>> {
        let is_first = self.tree.folders.is_empty();
        let mut step = self.scan_files(Author::Other, cancel).ok_or(io::ErrorKind::Interrupted)?;
        let was_checkout = |key: &BytePath| self.tree.folders.get(key).is_some_and(|old| old.marks.is_checkout);
        let checkouts = step.folders.iter().filter(|(_, new)| new.as_ref().is_some_and(|new| new.marks.is_checkout));
        let checkouts = checkouts.map(|(key, _)| key).filter(|key| !was_checkout(key));
        let checkouts = checkouts.map(|key| self.scope.absolute(key.path())).collect();
        self.mirror(&mut step, is_first)?;
        self.keep(&mut step, Author::Other, cancel)?;
        cancel.check().map_err(|_| io::ErrorKind::Interrupted)?;
        if is_first {
            self.git_entries_at_first = self.git_entries();
        }
        step.open.all = is_handed_over;
        step.opened = Some(SystemTime::now());
        let written = self.commit(step);
        self.open.all = written.is_ok();
        written.map(|()| checkouts)
    }

    pub fn confirm_open(&mut self) -> io::Result<()> {
        self.commit(self.empty_step())
    }

    /// Takes what has changed since the last scan as the turn's. Gives where those changes begin.
    pub fn update(&mut self, stays_open: bool) -> JournalPosition {
        let known = JournalPosition { files: self.changes.len(), folders: self.folder_changes.len() };
        let cancel = Cancel::default();
        let mut step = self.scan_files(Author::Turn, &cancel).unwrap_or_default();
        // Without these copies, only the files as the turn left them are read later.
        let _ = self.keep(&mut step, Author::Turn, &cancel);
        self.attribute(&mut step);
        step.open.all = stays_open;
        let _ = self.commit(step);
        known
    }

    /// Call before a tool writes one file. `path` is relative to the root.
    pub fn open_file(&mut self, path: &Path) -> io::Result<()> {
        let name = BytePath::from(&path);
        let mut step = self.empty_step();
        let known = self.named.get(&name).copied().or_else(|| self.tree.file(path).copied().map(Some));
        let class = class_of_named(path);
        let state = match known {
            // A command that is still running may have changed it already.
            Some(known) if self.open.all && known.is_none_or(|it| it.origin != ContentOrigin::Nowhere) => known,
            known => self.state_of(&name, known.flatten().filter(|it| it.origin != ContentOrigin::Nowhere), class),
        };
        step.named.push((name.clone(), state.map(|state| FileState { class, ..state })));
        self.keep(&mut step, Author::Other, &Cancel::default())?;
        step.open.files.insert(name);
        self.commit(step)
    }

    pub fn close_files(&mut self) {
        if !self.open.files.is_empty() {
            let mut step = JournalStep { named: self.scan_named(self.open.files.iter()), ..self.empty_step() };
            let _ = self.keep(&mut step, Author::Turn, &Cancel::default());
            self.attribute(&mut step);
            step.open.files.clear();
            let _ = self.commit(step);
        }
    }

    /// Shows that the turn is alive.
    pub fn touch(&self) {
        if let Some(log) = &self.storage.log {
            log.touch();
        }
    }

    /// For the supervisor, which closes the journal of a turn that is killed. Nobody else edits a draft.
    pub fn descriptor(&self) -> Option<OwnedFd> {
        self.storage.log.as_ref().filter(|_| !self.storage.is_draft)?.file.try_clone().ok().map(OwnedFd::from)
    }

    pub fn checkouts(&self) -> Vec<PathBuf> {
        self.tree.folders_where(|it| it.marks.is_checkout).iter().map(|key| self.scope.absolute(key.path())).collect()
    }

    /// Whether the journal knows that the turn has changed nothing at, above or below `path`.
    pub fn is_untouched(&self, path: &Path) -> bool {
        let path = path.strip_prefix(&self.scope.root).unwrap_or(path);
        // Some file systems take a name in any letter case.
        let is_related =
            |other: &BytePath| other.path().iter().zip(path).all(|(one, other)| one.eq_ignore_ascii_case(other));
        let is_changed =
            |it: &StateChange| it.before.zip(it.after).is_none_or(|(before, after)| before.stat != after.stat);
        (self.tree.folders.is_empty() && path.is_relative() || self.tree.watches(path))
            && !self.changes.iter().chain(&self.late).any(|change| is_related(&change.path) && is_changed(change))
            && !self.unseen.keys().any(is_related)
    }

    /// Call once its changes are stored.
    pub fn remove(self) {
        let in_tree = self.tree.folders.values().flat_map(|folder| &folder.files).map(|(_, state)| state);
        // A turn that has not looked at every file does not know which copies are still of use.
        let current = (!self.tree.folders.is_empty()).then(|| in_tree.chain(self.named.values().flatten()));
        self.storage.remove(current);
        drop_aside(self.tree.folders.len(), self.tree);
    }

    /// What git holds of the protected paths. None for a draft, whose commits nobody takes.
    fn git_entries(&self) -> Option<GitEntries> {
        let is_wanted = !self.scope.protected.is_empty() && !self.storage.is_draft;
        let mut entries = Refs(&git_dir(&self.scope.root).filter(|_| is_wanted)?).entries();
        for entries in &mut entries {
            entries.retain(|path, _| self.scope.protected.matches(path));
        }
        Some(entries)
    }

    fn empty_step(&self) -> JournalStep {
        JournalStep { open: self.open.clone(), ..JournalStep::default() }
    }

    /// None if cancelled.
    fn scan_files(&self, author: Author, cancel: &Cancel) -> Option<JournalStep> {
        let (folders, is_past_limit) = scan::scan(&self.scope, &self.tree, cancel)?;
        let named = self.named.keys().filter(|name| author == Author::Turn || !self.open.files.contains(name));
        Some(JournalStep { folders, is_past_limit, named: self.scan_named(named), ..self.empty_step() })
    }

    fn scan_named<'a>(&self, names: impl Iterator<Item = &'a BytePath>) -> Vec<(BytePath, Option<FileState>)> {
        let changed = |name: &BytePath| {
            let known = self.named.get(name).copied().flatten();
            let class = class_of_named(name.path());
            Some((name.clone(), self.state_of(name, known, class))).filter(|(_, now)| *now != known)
        };
        names.filter_map(changed).collect()
    }

    fn state_of(&self, name: &BytePath, known: Option<FileState>, class: FileClass) -> Option<FileState> {
        let began = SystemTime::now();
        let stat = direct_stat(&self.scope.absolute(name.path()))?;
        let new = FileState { stat, class, origin: ContentOrigin::Undecided, is_racy: stat.is_touched_since(began) };
        Some(known.filter(|known| known.is_current(&stat)).unwrap_or(new))
    }

    /// Objects that are worth keeping come with a change to a ref or to the index.
    fn mirror(&self, step: &mut JournalStep, is_first: bool) -> io::Result<()> {
        let Some(backup) = &self.storage.backup else { return Ok(()) };
        let changed = step.folders.iter().filter_map(|(key, new)| Some((key, new.as_ref()?)));
        let changed: Vec<_> = changed.filter(|(_, new)| new.class == FileClass::Git).collect();
        let new = changed.iter().filter(|(_, new)| new.marks.has_objects).map(|(key, _)| *key);
        let is_changed = |dir: &&BytePath| changed.iter().any(|(key, _)| key.path().starts_with(dir.path()));
        for dir in new.chain(self.mirrored.keys().filter(is_changed)).collect::<BTreeSet<_>>() {
            let mirror = Mirror::new(&backup.folder, self.scope.absolute(dir.path()));
            let pruned = if is_first { backup.if_alone(|| mirror.update(true)) } else { None };
            let is_whole = match pruned {
                _ if !self.storage.is_lasting() => false,
                Some(updated) => updated?,
                None => mirror.update(false)?,
            };
            step.mirrored.push((dir.clone(), is_whole));
        }
        Ok(())
    }

    fn mirrors<'a>(&self, git_dirs: impl Iterator<Item = &'a BytePath>) -> Vec<Mirror> {
        let backup = self.storage.backup.as_ref().map_or(Path::new("/dev/null"), |backup| &backup.folder);
        git_dirs.map(|dir| Mirror::new(backup, self.scope.absolute(dir.path()))).collect()
    }

    /// Decides where the bytes of each file that the step has found can be had later.
    fn keep(&mut self, step: &mut JournalStep, author: Author, cancel: &Cancel) -> io::Result<()> {
        let blobs = Blobs::new(&self.mirrors(step.mirrored.iter().map(|(dir, _)| dir)));
        let keeps_others = self.storage.is_lasting() && !self.storage.is_draft;
        let (scope, backup) = (&self.scope, self.storage.backup.as_mut());
        let folders = || step.folders.iter().filter_map(|(_, folder)| folder.as_ref());
        if folders().flat_map(|it| &it.files).any(|(_, state)| matches!(state.origin, ContentOrigin::Text(_)))
            && let Some(backup) = backup.as_ref().filter(|_| self.tree.folders.is_empty())
        {
            let files = step.folders.iter_mut().flat_map(|(_, folder)| folder).flat_map(|folder| &mut folder.files);
            blobs.check_text(files.map(|(_, state)| state).collect(), &backup.folder);
        }
        let (is_first, is_one_file) = (self.tree.folders.is_empty(), step.folders.is_empty());
        let mut wanted = Vec::new();
        for (key, folder) in &mut step.folders {
            for (name, state) in folder.iter_mut().flat_map(|folder| &mut folder.files) {
                if state.origin == ContentOrigin::Undecided
                    || is_first && matches!(state.origin, ContentOrigin::Filtered(_))
                {
                    let path = key.join(name);
                    let is_wanted = match state.class {
                        FileClass::Source => true,
                        _ if scope.protected.matches(path.path()) => true,
                        FileClass::Git => keeps_others,
                        _ => keeps_others && (author == Author::Other || self.tree.file(path.path()).is_some()),
                    };
                    if is_wanted {
                        wanted.push((scope.absolute(path.path()), state))
                    } else {
                        state.origin = ContentOrigin::Nowhere
                    }
                }
            }
        }
        let named =
            step.named.iter_mut().filter_map(|(name, state)| Some((scope.absolute(name.path()), state.as_mut()?)));
        wanted.extend(named.filter(|(_, state)| state.origin == ContentOrigin::Undecided));
        let budget = match author {
            Author::Turn => FOR_OUTPUT,
            Author::Other if scope.is_git || is_one_file => IN_GIT,
            Author::Other => OUTSIDE_GIT,
        };
        let Some(backup) = backup else {
            for (_, state) in wanted {
                state.origin = ContentOrigin::Nowhere;
            }
            return Ok(());
        };
        let kept = backup.keep(wanted, budget, cancel).map_err(|cause| error_at(cause, &backup.folder));
        if self.storage.is_lasting() { kept } else { Ok(()) }
    }

    /// Makes what the step has found the turn's changes.
    fn attribute(&self, step: &mut JournalStep) {
        step.changes = self.tree.changes(&step.folders);
        step.changes.retain(|change| !self.named.contains_key(&change.path));
        for (path, after) in &step.named {
            let before = self.named.get(path).copied().flatten();
            step.changes.push(StateChange { path: path.clone(), before, after: *after, is_moved_in: false });
        }
        self.mark_moved_in(&mut step.changes);
        step.folder_changes = self.tree.folder_changes(&step.folders);
        step.unseen = self.tree.unseen_changes(&step.folders);
        // A new folder often gets the inode of the one just removed, but git never makes `description` twice.
        let is_removed = |dir: &BytePath, name: &str| {
            let change = step.changes.iter().find(|change| change.path.path() == dir.path().join(name));
            change.is_some_and(|it| it.before.is_some_and(|old| it.after.is_none_or(|new| new.stat != old.stat)))
        };
        let is_gone = |dir: &BytePath| step.folders.iter().any(|(key, new)| key == dir && new.is_none());
        let destroyed = self
            .mirrored
            .keys()
            .filter(|dir| is_gone(dir) || is_removed(dir, "description") && is_removed(dir, "config"));
        step.destroyed = destroyed.cloned().collect();
    }

    /// Marks the older files that were moved in from an unwatched folder. They have no copy, so `undo` must not
    /// delete them as the turn's own.
    fn mark_moved_in(&self, changes: &mut [StateChange]) {
        let Some(opened) = self.first_opened.filter(|_| !self.storage.is_draft) else { return };
        let watched: BTreeSet<_> = changes.iter().filter_map(|change| Some(change.before?.stat.inode)).collect();
        for change in changes.iter_mut().filter(|change| change.class() != FileClass::Git) {
            let Some(after) = change.after.filter(|after| !watched.contains(&after.stat.inode)) else { continue };
            let Ok(found) = self.scope.absolute(change.path.path()).symlink_metadata() else { continue };
            let born = found.created().or_else(|_| found.modified());
            change.is_moved_in = found.ino() == after.stat.inode && born.is_ok_and(|born| born + CLOCK_TICK < opened);
        }
    }

    fn commit(&mut self, step: JournalStep) -> io::Result<()> {
        let written = self.storage.append(&step);
        self.apply(step);
        written
    }

    fn apply(&mut self, step: JournalStep) {
        // A folder that is removed has its class only before the step, and a new one only after it.
        self.note_ignored_folders(&step.folder_changes);
        self.tree.apply(step.folders);
        self.note_ignored_folders(&step.folder_changes);
        self.named.extend(step.named);
        self.changes.extend(step.changes);
        self.late.extend(step.late);
        self.reverted.extend(step.reverted);
        self.folder_changes.extend(step.folder_changes);
        self.first_opened = self.first_opened.or(step.opened);
        self.unseen.extend(step.unseen);
        self.mirrored.extend(step.mirrored);
        self.destroyed.extend(step.destroyed);
        self.is_past_limit |= step.is_past_limit;
        self.open = step.open;
    }
}

/// A file that a tool names counts even if git ignores it.
fn class_of_named(path: &Path) -> FileClass {
    if is_work_file(path) { FileClass::Source } else { FileClass::Git }
}
