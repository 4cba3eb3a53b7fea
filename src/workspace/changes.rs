//! Which files a turn changed. Tools announce what they are about to do, so a turn that only reads pays nothing.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

use super::file_state::FileState;
use super::git_guard::GitGuard;
use super::snapshot::{Difference, Snapshot};
use super::transplant::is_work_file;
use super::versions::{self, Copies, Objects, direct_stat};
use super::{Globs, Workspace};
use crate::protocol::{Cancel, FileChange, Version};
use crate::sandbox::Policy;

/// What one turn may add to the store for `undo`, counting both versions of each file.
const MOST_KEPT_BYTES_PER_TURN: usize = 128 << 20;

pub struct ChangeTracker {
    workspace: Workspace,
    policy: Arc<Policy>,
    guard: GitGuard,
    /// Files that tools named, as they were when the turn began; None for one that was not there.
    named: Mutex<HashMap<PathBuf, Option<FileState>>>,
    /// Everything, as it was before the first command.
    baseline: OnceLock<Snapshot>,
    copies: Copies,
    protected: OnceLock<Globs>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// Sorted, and relative to the workspace's root.
    pub files: Vec<String>,
    /// Each as it was and as it is, but for those in `.git`.
    pub versions: Vec<FileChange>,
    pub warnings: Vec<String>,
}

impl ChangeTracker {
    pub fn new(workspace: Workspace, policy: Arc<Policy>) -> Self {
        let guard = GitGuard::new(Arc::clone(&policy));
        Self {
            workspace,
            policy,
            guard,
            named: Mutex::default(),
            baseline: OnceLock::new(),
            copies: Copies::default(),
            protected: OnceLock::new(),
        }
    }

    /// Call before any tool runs.
    pub(crate) fn protect(&self, globs: Globs) {
        let _ = self.protected.set(globs);
    }

    /// `path` is absolute and free of links.
    pub(crate) fn before_write(&self, path: &Path) {
        let baseline = self.baseline.get();
        self.guard.before_write(self.workspace.root(), path);
        if self.policy.private_under(self.workspace.root()).iter().any(|private| path.starts_with(private)) {
            return;
        }
        if !path.starts_with(self.workspace.root()) || baseline.is_some_and(|baseline| baseline.get(path).is_some()) {
            return;
        }
        let was_absent = baseline.is_some_and(|baseline| baseline.would_have_seen(path));
        let mut named = self.named.lock();
        named
            .entry(path.to_owned())
            .or_insert_with(|| if was_absent { None } else { FileState::of(path, &self.copies) });
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.baseline.get().is_some()
    }

    /// Call before anything runs that may change any file. Blocks while it looks at them all.
    pub(crate) fn take_baseline(&self, cancel: &Cancel) {
        if let Some(snapshot) = Snapshot::take(&self.workspace, &self.policy, &self.copies, cancel) {
            snapshot.checkouts.iter().for_each(|checkout| self.guard.watch(checkout));
            self.guard.watch(self.workspace.root());
            let _ = self.baseline.set(snapshot);
        }
    }

    /// Gives `keep` what [`revert_abandoned`](super::revert_abandoned) needs, if that has grown since the last time.
    pub(crate) fn hand_over_git_guard(&self, keep: impl FnOnce(Vec<u8>) -> io::Result<()>) -> io::Result<()> {
        self.guard.hand_over(self.workspace.root(), keep)
    }

    /// When a file tool last wrote a file, or a command last changed one that was there before. Files that commands
    /// add do not count, since servers write logs.
    pub(crate) fn last_edit(&self) -> SystemTime {
        let mut edited: Vec<_> = self.named.lock().keys().cloned().collect();
        if let Some(baseline) = self.baseline.get() {
            let changed = baseline.difference(&self.workspace, &self.policy).files;
            edited.extend(changed.into_iter().filter(|path| baseline.get(path).is_some()));
        }
        // A removal shows in the time of the folder above.
        let time = |path: &PathBuf| path.ancestors().find_map(|path| path.symlink_metadata().ok()?.modified().ok());
        edited.iter().filter_map(time).max().unwrap_or(UNIX_EPOCH)
    }

    /// The files whose content, mode or existence differs from when the turn began. Also reverts what
    /// would make git run a command, so nothing of the turn may still be running.
    pub fn finish(&self) -> Changes {
        let named = self.named.lock();
        let difference = self.baseline.get().map(|all| all.difference(&self.workspace, &self.policy));
        let Difference { files: mut paths, warning, checkouts } = difference.unwrap_or_default();
        let warnings = self.guard.revert(checkouts).into_iter().chain(warning).collect();
        paths.retain(|path| !named.contains_key(path));
        let differs = |path: &Path, before: &Option<FileState>| match before {
            Some(before) => before.differs_from(path, direct_stat(path), UNIX_EPOCH),
            None => direct_stat(path).is_some(),
        };
        paths.extend(named.iter().filter(|(path, before)| differs(path, before)).map(|(path, _)| path.clone()));
        let relative = paths.iter().filter_map(|path| path.strip_prefix(self.workspace.root()).ok());
        let mut relative: Vec<_> = relative.collect();
        relative.sort_by_key(|path| path.as_os_str());
        let files = relative.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        Changes { files, versions: self.versions(relative, &named), warnings }
    }

    /// The turn's net changes up to now.
    pub(crate) fn so_far(&self) -> Vec<FileChange> {
        let named = self.named.lock();
        let changed = self.baseline.get().map(|all| all.difference(&self.workspace, &self.policy).files);
        let paths = changed.iter().flatten().chain(named.keys());
        self.versions(paths.filter_map(|path| path.strip_prefix(self.workspace.root()).ok()).collect(), &named)
    }

    fn versions(&self, changed: Vec<&Path>, named: &HashMap<PathBuf, Option<FileState>>) -> Vec<FileChange> {
        let (mut objects, mut spent) = (Objects::default(), 0);
        let change = |relative: &Path| {
            let path = self.workspace.root().join(relative);
            if spent > MOST_KEPT_BYTES_PER_TURN {
                return FileChange { path: relative.to_owned(), before: Version::NotKept, after: Version::NotKept };
            }
            let in_baseline = || {
                let baseline = self.baseline.get()?;
                baseline.get(&path).map(Some).or_else(|| baseline.would_have_seen(&path).then_some(None))
            };
            let before = match named.get(&path).map(Option::as_ref).or_else(in_baseline) {
                Some(Some(state)) => state.version(&path, &self.copies, &mut objects),
                Some(None) => Version::Absent,
                None => Version::NotKept,
            };
            let after = versions::current(&path);
            spent += before.kept().into_iter().chain(after.kept()).map(|file| file.size() as usize).sum::<usize>();
            FileChange { path: relative.to_owned(), before, after }
        };
        FileChange::net(changed.into_iter().filter(|path| is_work_file(path)).map(change))
    }
}
