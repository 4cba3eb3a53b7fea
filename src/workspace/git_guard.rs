//! Reverts what a turn did to make git run a command later, outside the sandbox.
//!
//! The kernel cannot keep hooks and configuration from a turn that may commit. So they are saved
//! before the turn can first change them, and compared once nothing of it is running. The supervisor
//! has a copy of what was saved, and does that in place of a vis that was killed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use super::file_state::Stat;
use super::git_index::submodules;
use super::journal::Journal;
use super::saved::SavedPath;
use super::{git_config, path_in};
use crate::file::{read_head, real_path, remove_all, restore_owner_access};
use crate::protocol::Level;
use crate::sandbox::{Access, Policy};

const CONFIGS: [&str; 2] = ["config", "config.worktree"];
/// A submodule's name may have slashes, and it may have submodules.
const MAX_NESTING: usize = 16;

pub(super) struct GitGuard {
    policy: Arc<Policy>,
    before: Mutex<GitSnapshot>,
}

/// Paths are `OsString`s, which can be serialised even if they are not UTF-8.
#[derive(Default, Serialize, Deserialize)]
struct GitSnapshot {
    /// When the first thing was saved.
    time: Option<SystemTime>,
    /// Each checkout's `.git`.
    pointers: BTreeMap<OsString, DotGit>,
    /// The guarded entries of each git folder, by name.
    git_dirs: BTreeMap<OsString, BTreeMap<String, SavedPath>>,
    /// Whether the supervisor's copy lacks some of this.
    has_grown: bool,
}

#[derive(Serialize, Deserialize)]
enum DotGit {
    /// A real folder, with its inode.
    Folder(u64),
    Other(SavedPath),
}

impl GitGuard {
    pub fn new(policy: Arc<Policy>) -> Self {
        Self { policy, before: Mutex::default() }
    }

    /// Call before a file tool changes `path`.
    pub fn before_write(&self, root: &Path, path: &Path) {
        let dot_gits =
            path.ancestors().filter(|it| it.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")));
        for checkout in dot_gits.filter_map(Path::parent) {
            self.watch(checkout);
        }
        // A git folder can have any name.
        let is_guarded = |name| ["hooks", "commondir"].iter().chain(&CONFIGS).any(|guarded| name == *guarded);
        if path.iter().any(is_guarded) {
            self.watch(root);
        }
    }

    /// Saves what is guarded of a checkout, unless that was done before.
    pub fn watch(&self, checkout: &Path) {
        let mut before = self.before();
        if matches!(self.policy.level(), Level::Read | Level::All) || before.pointers.contains_key(checkout.as_os_str())
        {
            return;
        }
        before.time.get_or_insert_with(SystemTime::now);
        before.has_grown = true;
        let dot_git = checkout.join(".git");
        let folder = dot_git.symlink_metadata().ok().filter(|found| found.is_dir());
        let pointer = folder.map_or_else(|| DotGit::Other(SavedPath::shallow(&dot_git)), |it| DotGit::Folder(it.ino()));
        before.pointers.insert(checkout.into(), pointer);
        for dir in self.git_dirs(checkout) {
            before.git_dirs.entry(dir.clone().into()).or_insert_with(|| {
                ["hooks", "commondir"]
                    .into_iter()
                    .chain(CONFIGS)
                    .map(|name| (name.into(), SavedPath::of(&dir.join(name))))
                    .collect()
            });
        }
    }

    /// Gives `keep` what was saved, if that has grown or `is_due`.
    pub fn hand_over(&self, is_due: bool, keep: impl FnOnce(Vec<u8>) -> io::Result<()>) -> io::Result<()> {
        let mut before = self.before();
        if before.has_grown || is_due {
            keep(postcard::to_stdvec(&(&self.policy, &*before)).map_err(io::Error::other)?)?;
            before.has_grown = false;
        }
        Ok(())
    }

    /// Returns a line for each revert. The journal names new checkouts, and the changes that were not the turn's.
    pub fn revert(&self, journal: Option<&Journal>) -> Vec<String> {
        let mut before = std::mem::take(&mut *self.before());
        let Some(journal) = journal.filter(|_| before.time.is_some()) else {
            return self.revert_saved(&before, Vec::new());
        };
        for (dir, saved) in &mut before.git_dirs {
            accept_others_edits(dir.as_ref(), saved, journal);
        }
        self.revert_saved(&before, with_submodules(journal.checkouts()))
    }

    /// Runs in the supervisor, on what [`Self::hand_over`] gave it.
    pub fn revert_abandoned(state: &[u8], journal: Option<&Journal>) {
        let Ok((policy, before)) = postcard::from_bytes::<(Arc<Policy>, GitSnapshot)>(state) else { return };
        Self { policy, before: Mutex::new(before) }.revert(journal);
    }

    fn revert_saved(&self, before: &GitSnapshot, checkouts: Vec<PathBuf>) -> Vec<String> {
        let Some(time) = before.time else { return vec![] };
        let mut report = RevertReport::default();
        let pointers = before.pointers.iter().map(|(checkout, pointer)| (Path::new(checkout), pointer));
        for (checkout, pointer) in pointers.filter(|(checkout, _)| self.may_change(checkout)) {
            self.revert_pointer(checkout, pointer, &mut report);
        }
        let git_dirs = before.git_dirs.iter().map(|(dir, saved)| (Path::new(dir), saved));
        for (dir, saved) in git_dirs.filter(|(dir, _)| self.may_change(dir)) {
            restore_owner_access(dir);
            self.revert_git_dir(dir, saved, &mut report);
        }
        let checkouts: BTreeSet<_> =
            checkouts.iter().map(Path::new).chain(before.pointers.keys().map(Path::new)).collect();
        let git_dirs: BTreeSet<_> = checkouts.into_iter().flat_map(|checkout| self.git_dirs(checkout)).collect();
        for dir in git_dirs.iter().filter(|dir| !before.git_dirs.contains_key(dir.as_os_str())) {
            restore_owner_access(dir);
            self.clean_new_git_dir(dir, time, &mut report);
        }
        report.0
    }

    fn revert_pointer(&self, checkout: &Path, before: &DotGit, report: &mut RevertReport) {
        let dot_git = checkout.join(".git");
        if !dot_git.symlink_metadata().is_ok_and(|now| !now.is_dir()) {
            return;
        }
        match before {
            DotGit::Other(saved) if *saved == SavedPath::Absent || *saved == SavedPath::shallow(&dot_git) => {}
            DotGit::Other(saved) => report.add(&dot_git, "", saved.restore(&dot_git)),
            // It has become a submodule, whose git folder is guarded along with its parent's.
            DotGit::Folder(_) if self.is_submodule(checkout) => {}
            DotGit::Folder(inode) => {
                let is_the_same =
                    |dir: &PathBuf| self.may_change(dir) && dir.metadata().is_ok_and(|it| it.ino() == *inode);
                let moved = target_of(checkout).filter(is_the_same);
                let outcome = remove_all(&dot_git).and_then(|()| moved.map_or(Ok(()), |dir| fs::rename(dir, &dot_git)));
                report.add(&dot_git, "", outcome);
            }
        }
    }

    fn is_submodule(&self, checkout: &Path) -> bool {
        let parents = checkout.ancestors().skip(1).filter(|parent| self.may_change(parent));
        target_of(checkout).is_some_and(|dir| parents.flat_map(|parent| self.git_dirs(parent)).any(|it| it == dir))
    }

    fn revert_git_dir(&self, dir: &Path, before: &BTreeMap<String, SavedPath>, report: &mut RevertReport) {
        for (name, saved) in before {
            let path = dir.join(name);
            match (saved, SavedPath::of(&path)) {
                (saved, now) if *saved == now => {}
                (SavedPath::Folder { mode, entries }, SavedPath::Folder { mode: mode_now, entries: now })
                    if *mode == mode_now =>
                {
                    revert_hooks(&path, entries, &now, report);
                }
                (SavedPath::Absent, SavedPath::Folder { entries, .. }) => {
                    revert_hooks(&path, &BTreeMap::new(), &entries, report)
                }
                (SavedPath::File { bytes, .. }, SavedPath::File { .. }) if CONFIGS.contains(&name.as_str()) => {
                    self.revert_config(&path, bytes, report);
                }
                (SavedPath::Absent, SavedPath::File { .. }) if CONFIGS.contains(&name.as_str()) => {
                    self.revert_config(&path, b"", report)
                }
                _ => report.add(&path, "", saved.restore(&path)),
            }
        }
    }

    /// Removes the hooks and commands from a git folder that was not saved. It may be an old one that was moved or
    /// has come into view, so what the turn did not touch stays.
    fn clean_new_git_dir(&self, dir: &Path, began: SystemTime, report: &mut RevertReport) {
        let is_touched = |path: &Path| path.symlink_metadata().is_ok_and(|it| Stat::from(it).is_touched_since(began));
        let hooks = dir.join("hooks");
        match SavedPath::of(&hooks) {
            SavedPath::Folder { mut entries, .. } => {
                entries.retain(|name, _| is_touched(&hooks.join(name)));
                revert_hooks(&hooks, &BTreeMap::new(), &entries, report);
            }
            _ if is_touched(&hooks) => report.add(&hooks, "", remove_all(&hooks)),
            _ => {}
        }
        for config in CONFIGS.map(|name| dir.join(name)).iter().filter(|config| is_touched(config)) {
            match SavedPath::shallow(config) {
                SavedPath::File { .. } => self.revert_config(config, b"", report),
                _ => report.add(config, "", remove_all(config)),
            }
        }
    }

    fn revert_config(&self, path: &Path, old: &[u8], report: &mut RevertReport) {
        let is_ours = |folder: &Path| {
            real_path(&path.with_file_name("").join(folder)).is_ok_and(|it| self.policy.access(&it) == Access::Write)
        };
        let new = read_head(path, git_config::MAX_BYTES).ok().filter(|(_, is_whole)| *is_whole);
        if let Some((bytes, keys)) = git_config::revert(old, new.as_ref().map(|(bytes, _)| &bytes[..]), &is_ours) {
            let mode = path.metadata().map_or(0o644, |found| found.mode() & 0o666 | 0o600);
            let keys = if keys.is_empty() { String::new() } else { format!(" ({})", keys.join(", ")) };
            report.add(path, &keys, SavedPath::File { mode, bytes }.restore(path));
        }
    }

    /// The writable git folders that a checkout uses, with those of its submodules and worktrees.
    fn git_dirs(&self, checkout: &Path) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        if let Some(dir) = target_of(checkout) {
            self.add_git_dirs(dir, &mut found);
        }
        found.retain(|dir| self.may_change(dir));
        found
    }

    fn add_git_dirs(&self, dir: PathBuf, found: &mut BTreeSet<PathBuf>) {
        if !found.insert(dir.clone()) {
            return;
        }
        let mut related: Vec<_> =
            path_in(&dir.join("commondir"), "").map(|common| dir.join(common)).into_iter().collect();
        for name in ["modules", "worktrees"] {
            add_nested(&dir.join(name), MAX_NESTING, &mut related);
        }
        for dir in related.iter().filter_map(|dir| dir.canonicalize().ok()) {
            self.add_git_dirs(dir, found);
        }
    }

    /// vis is not confined, so a link that the turn laid must not lead it out of the sandbox.
    fn may_change(&self, folder: &Path) -> bool {
        self.policy.access(folder) == Access::Write
            && folder.is_dir()
            && folder.canonicalize().is_ok_and(|real| real == folder)
    }

    fn before(&self) -> MutexGuard<'_, GitSnapshot> {
        self.before.lock()
    }
}

/// Takes the changes that were not the turn's into the saved state, so that they are not reverted.
fn accept_others_edits(dir: &Path, before: &mut BTreeMap<String, SavedPath>, journal: &Journal) {
    for (name, saved) in before {
        let path = dir.join(name);
        match (saved, SavedPath::of(&path)) {
            (saved, now) if *saved == now => {}
            (saved, now) if journal.is_untouched(&path) => *saved = now,
            (SavedPath::Folder { entries, .. }, SavedPath::Folder { entries: now, .. }) => {
                entries.retain(|name, _| !journal.is_untouched(&path.join(name)));
                entries.extend(now.into_iter().filter(|(name, _)| journal.is_untouched(&path.join(name))));
            }
            _ => {}
        }
    }
}

/// Git enters a submodule even in a folder that the journal does not watch.
fn with_submodules(checkouts: Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut pending, mut found) = (checkouts, Vec::new());
    while let Some(checkout) = pending.pop() {
        if !found.contains(&checkout) {
            pending.extend(submodules(&checkout).iter().filter_map(|path| checkout.join(path).canonicalize().ok()));
            found.push(checkout);
        }
    }
    found
}

/// Where a checkout's `.git` leads, whether or not that is a repository yet.
fn target_of(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    path_in(&dot_git, "gitdir: ").map_or(dot_git, |named| checkout.join(named)).canonicalize().ok()
}

fn add_nested(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.path().join("HEAD").symlink_metadata().is_ok() {
            found.push(entry.path());
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_nested(&entry.path(), depth - 1, found);
        }
    }
}

fn revert_hooks(
    folder: &Path,
    before: &BTreeMap<OsString, SavedPath>,
    now: &BTreeMap<OsString, SavedPath>,
    report: &mut RevertReport,
) {
    for name in before.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
        // `git init` writes the samples, which never run.
        if before.get(name) != now.get(name) && !name.as_encoded_bytes().ends_with(b".sample") {
            restore_owner_access(folder);
            let path = folder.join(name);
            report.add(&path, "", before.get(name).unwrap_or(&SavedPath::Absent).restore(&path));
        }
    }
}

#[derive(Default)]
struct RevertReport(Vec<String>);

impl RevertReport {
    fn add(&mut self, path: &Path, detail: &str, outcome: io::Result<()>) {
        let change = format!("the turn's change to {}{detail}", path.display());
        self.0.push(match outcome {
            Ok(()) => format!("reverted {change}: it could make git run a command; `--allow all` keeps such changes"),
            Err(cause) => format!("could not revert {change}: {cause}; check it before you run git"),
        });
    }
}
