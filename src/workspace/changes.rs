//! Which files a turn changed. Tools announce what they are about to do, so a turn that only reads pays nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::UNIX_EPOCH;

use super::Workspace;
use super::file_state::{FileState, Stat};
use super::snapshot::Snapshot;
use crate::protocol::Cancel;

pub struct ChangeTracker {
    workspace: Workspace,
    /// Files that tools named, as they were when the turn began; None for one that was not there.
    named: Mutex<HashMap<PathBuf, Option<FileState>>>,
    /// Everything, as it was before the first command.
    baseline: OnceLock<Snapshot>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// Sorted, and relative to the workspace's root.
    pub files: Vec<String>,
    pub warning: Option<String>,
}

impl ChangeTracker {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, named: Mutex::default(), baseline: OnceLock::new() }
    }

    /// `path` is absolute and free of links.
    pub(crate) fn before_write(&self, path: &Path) {
        let baseline = self.baseline.get();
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
        if let Some(snapshot) = Snapshot::take(&self.workspace, cancel) {
            let _ = self.baseline.set(snapshot);
        }
    }

    /// The files whose content, mode or existence differs from when the turn began.
    pub fn finish(&self) -> Changes {
        let named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut paths, warning) = self.baseline.get().map(|all| all.changes(&self.workspace)).unwrap_or_default();
        paths.retain(|path| !named.contains_key(path));
        let differs = |path: &Path, before: &Option<FileState>| match before {
            Some(before) => before.differs_from(path, Stat::of(path), UNIX_EPOCH),
            None => Stat::of(path).is_some(),
        };
        paths.extend(named.iter().filter(|(path, before)| differs(path, before)).map(|(path, _)| path.clone()));
        let relative = paths.iter().filter_map(|path| path.strip_prefix(self.workspace.root()).ok());
        let mut files: Vec<_> = relative.map(|path| path.to_string_lossy().into_owned()).collect();
        files.sort();
        Changes { files, warning }
    }
}
