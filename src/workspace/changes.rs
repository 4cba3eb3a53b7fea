//! Which files a turn changed. Tools announce what they are about to do, so a turn that only reads pays nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::UNIX_EPOCH;

use super::Workspace;
use super::file_state::{FileState, Stat};
use super::git_guard::GitGuard;
use super::snapshot::{Difference, Snapshot};
use crate::protocol::Cancel;
use crate::sandbox::Policy;

pub struct ChangeTracker {
    workspace: Workspace,
    policy: Arc<Policy>,
    guard: GitGuard,
    /// Files that tools named, as they were when the turn began; None for one that was not there.
    named: Mutex<HashMap<PathBuf, Option<FileState>>>,
    /// Everything, as it was before the first command.
    baseline: OnceLock<Snapshot>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// Sorted, and relative to the workspace's root.
    pub files: Vec<String>,
    pub warnings: Vec<String>,
}

impl ChangeTracker {
    pub fn new(workspace: Workspace, policy: Arc<Policy>) -> Self {
        let guard = GitGuard::new(Arc::clone(&policy));
        Self { workspace, policy, guard, named: Mutex::default(), baseline: OnceLock::new() }
    }

    /// `path` is absolute and free of links.
    pub(crate) fn before_write(&self, path: &Path) {
        let baseline = self.baseline.get();
        self.guard.before_write(self.workspace.root(), path);
        if self.policy.private_under(self.workspace.root()).iter().any(|private| path.starts_with(private)) {
            return;
        }
        if !path.starts_with(self.workspace.root()) || baseline.is_some_and(|baseline| baseline.contains(path)) {
            return;
        }
        let was_absent = baseline.is_some_and(|baseline| baseline.would_have_seen(path));
        let mut named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
        named.entry(path.to_owned()).or_insert_with(|| if was_absent { None } else { FileState::of(path) });
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.baseline.get().is_some()
    }

    /// Call before anything runs that may change any file. Blocks while it looks at them all.
    pub(crate) fn take_baseline(&self, cancel: &Cancel) {
        if let Some(snapshot) = Snapshot::take(&self.workspace, &self.policy, cancel) {
            snapshot.checkouts.iter().for_each(|checkout| self.guard.watch(checkout));
            self.guard.watch(self.workspace.root());
            let _ = self.baseline.set(snapshot);
        }
    }

    /// The files whose content, mode or existence differs from when the turn began. Also reverts what
    /// would make git run a command, so nothing of the turn may still be running.
    pub fn finish(&self) -> Changes {
        let named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
        let difference = self.baseline.get().map(|all| all.difference(&self.workspace, &self.policy));
        let Difference { files: mut paths, warning, checkouts } = difference.unwrap_or_default();
        let warnings = self.guard.revert(checkouts).into_iter().chain(warning).collect();
        paths.retain(|path| !named.contains_key(path));
        let differs = |path: &Path, before: &Option<FileState>| match before {
            Some(before) => before.differs_from(path, Stat::of(path), UNIX_EPOCH),
            None => Stat::of(path).is_some(),
        };
        paths.extend(named.iter().filter(|(path, before)| differs(path, before)).map(|(path, _)| path.clone()));
        let relative = paths.iter().filter_map(|path| path.strip_prefix(self.workspace.root()).ok());
        let mut files: Vec<_> = relative.map(|path| path.to_string_lossy().into_owned()).collect();
        files.sort();
        Changes { files, warnings }
    }
}
