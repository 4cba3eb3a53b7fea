//! What a journal's changes come to: each file as it was and as it is, and what has no way back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::net_change::NetChange;
use super::{Journal, losses};
use crate::protocol::{Cancel, ChangeSet, ChangedBy, Error, FileChange, FolderChange, RepositoryLoss, Version};
use crate::secret::is_env_file;
use crate::workspace::scan::{BytePath, FileClass, FileTree, ScanScope, StateChange, scan};
use crate::workspace::{git_dir, versions};

/// What a turn's own output may add to the database. The rest is known by its hash. Earlier versions have no limit.
const MAX_STORED_OUTPUT_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub struct TurnChanges {
    /// Sorted, and relative to the workspace's root.
    pub files: Vec<String>,
    /// The files that file tools have added, except env files.
    pub written: Vec<PathBuf>,
    /// None if there is nothing to undo.
    pub set: Option<ChangeSet>,
    pub warnings: Vec<String>,
    /// Why a command or a tool was not run, or how a protected path is left changed.
    pub failure: Option<Error>,
    journal: Option<Journal>,
}

impl TurnChanges {
    /// Call once the set is stored. Until then its files are read from the journal's copies.
    pub fn remove_journal(self) {
        if let Some(journal) = self.journal {
            journal.remove();
        }
    }
}

impl Journal {
    /// Each file but git's as it was and as it is, the ignored ones too.
    pub(in crate::workspace) fn so_far(&self) -> Vec<FileChange> {
        let changes = self.changes.iter().filter(|change| change.class() != FileClass::Git);
        self.net(changes).into_iter().map(|net| net.change).filter(FileChange::may_differ).collect()
    }

    pub(in crate::workspace) fn finish(mut self) -> TurnChanges {
        // A clone that has become a submodule has a pointer to where its git folder went.
        let is_in_place = |dir: &BytePath| {
            let dot_git = self.scope.absolute(dir.path());
            !(dot_git.is_file() && dot_git.parent().and_then(git_dir).is_some())
        };
        self.destroyed.retain(is_in_place);
        self.mirrored.retain(|dir, _| is_in_place(dir));
        let (in_git, others): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|change| change.class() == FileClass::Git);
        let (mut files, mut ignored, mut overtaken) = (Vec::new(), Vec::new(), Vec::new());
        let mut moved_in = Vec::new();
        let sources_now = self.sources_by_new_rules();
        for net in self.net(others.into_iter()) {
            if net.is_moved_in && net.change.before == Version::Absent && net.change.after != Version::Absent {
                moved_in.push(net.change.path.to_string_lossy().into_owned());
            }
            let list = match net.class {
                FileClass::Source if !sources_now.as_ref().is_some_and(|now| self.is_new_output(&net.change, now)) => {
                    &mut files
                }
                _ if self.storage.is_draft => continue,
                _ => &mut ignored,
            };
            list.extend(Some(net.change).filter(FileChange::may_differ));
            overtaken.extend(net.overtaken);
        }
        let late = self.net(self.late.iter().filter(|change| change.class() != FileClass::Git));
        overtaken.extend(late.into_iter().map(|net| net.change).filter(FileChange::may_differ));
        let repositories = if self.storage.is_draft { Vec::new() } else { self.losses(&in_git) };

        let is_old = |change: &&FileChange| change.before != Version::Absent;
        let by_tools = self.net(
            in_git
                .into_iter()
                .filter(|change| self.named.contains_key(&change.path) && change.path.path().is_relative()),
        );
        let by_tools: Vec<_> = by_tools.into_iter().map(|net| net.change).filter(FileChange::may_differ).collect();
        let listed = files.iter().chain(ignored.iter().filter(is_old)).chain(&by_tools).map(|change| &*change.path);
        let destroyed = self.destroyed.iter().map(BytePath::path).filter(|_| !self.storage.is_draft);
        let mut listed: Vec<_> = listed.chain(destroyed).map(|path| path.to_string_lossy().into_owned()).collect();
        listed.sort();

        let added = files.iter().filter(|change| change.before == Version::Absent).map(|change| change.path.clone());
        let is_env = |path: &Path| is_env_file(&path.file_name().unwrap_or_default().to_string_lossy());
        let written = added.filter(|path| self.named.contains_key(&BytePath::from(path)) && !is_env(path)).collect();

        limit_output(&mut files, MAX_STORED_OUTPUT_BYTES);
        limit_output(&mut ignored, 0);
        limit_output(&mut overtaken, 0);
        let (by, root) = match &self.storage.origin {
            Some(origin) => (ChangedBy::DraftTurn, origin),
            None => (ChangedBy::Turn, &self.scope.root),
        };
        let (set_aside, folders) = (self.set_aside(), self.folders());
        let empty_folders = self.empty_folders(&folders, &files, sources_now.as_ref());
        let set = ChangeSet { empty_folders, ..ChangeSet::new(by, root, files) };
        let mut set = ChangeSet { ignored, overtaken, set_aside, moved_in, folders, repositories, ..set };
        // What a test run leaves behind is not worth an `undo` of its own.
        set.is_undone = listed.is_empty()
            && set.empty_folders.is_empty()
            && set.overtaken.is_empty()
            && set.repositories.is_empty();
        let warnings = self.warnings(&set);
        let failure = self.protection_failure();
        if set.is_undone {
            set = ChangeSet { set_aside: set.set_aside, is_undone: true, ..ChangeSet::new(by, root, Vec::new()) };
        }
        let set = Some(set).filter(|set| !set.is_undone || !set.set_aside.is_empty());
        TurnChanges { files: listed, written, set, warnings, failure, journal: Some(self) }
    }

    /// None unless the turn has changed what git ignores. The journal's own files keep the class that they had at first.
    fn sources_by_new_rules(&self) -> Option<FileTree> {
        self.changes.iter().find(|change| change.path.path().ends_with(".gitignore"))?;
        let (scope, mut now) = (ScanScope { is_sources_only: true, ..self.scope.clone() }, FileTree::default());
        let (folders, false) = scan(&scope, &now, &Cancel::default())? else { return None };
        now.apply(folders);
        Some(now)
    }

    /// Whether a command added it before the turn had git ignore it, as when an install precedes its `.gitignore`.
    fn is_new_output(&self, FileChange { path, before, .. }: &FileChange, sources_now: &FileTree) -> bool {
        *before == Version::Absent
            && !self.named.contains_key(&BytePath::from(path))
            && sources_now.file(path).is_none_or(|state| state.class != FileClass::Source)
            && versions::direct_stat(&self.scope.absolute(path)).is_some()
    }

    /// What `--protect` has replaced.
    fn set_aside(&self) -> Vec<FileChange> {
        let reader = self.reader(HashMap::new());
        let replaced = |StateChange { path, after, .. }: &StateChange| {
            let before = reader.find(path.path(), after.as_ref()?)?;
            Some(FileChange { path: path.path().to_owned(), before, after: Version::Absent })
        };
        self.reverted.iter().filter_map(replaced).collect()
    }

    /// The changed folders, each as it was when the turn first changed it.
    pub(super) fn folders(&self) -> Vec<FolderChange> {
        let first: BTreeMap<_, _> = self.folder_changes.iter().rev().map(|(path, mode)| (path.path(), *mode)).collect();
        first
            .into_iter()
            .filter_map(|(path, before)| Some(FolderChange { path: path.to_str()?.into(), before }))
            .collect()
    }

    fn losses(&self, in_git: &[&StateChange]) -> Vec<RepositoryLoss> {
        let mut found = Vec::new();
        let mirrors = self.mirrors(self.mirrored.keys());
        for (dir, mirror) in self.mirrored.keys().zip(&mirrors).filter(|_| self.storage.is_lasting()) {
            let inside = |change: &StateChange| Some(change.path.path().strip_prefix(dir.path()).ok()?.to_owned());
            let is_replaced = self.destroyed.contains(dir);
            let is_loss =
                |it: &&StateChange| inside(it).is_some_and(|path| losses::may_be_loss(&path, it.after.is_none()));
            let is_suspect = is_replaced || in_git.iter().any(is_loss);
            let changes = self.net(in_git.iter().copied().filter(|change| is_suspect && inside(change).is_some()));
            let from_dir = |net: NetChange| {
                let path = net.change.path.strip_prefix(dir.path()).ok()?.to_owned();
                Some(FileChange { path, ..net.change }).filter(|it| is_replaced || it.may_differ())
            };
            found.extend(losses::find(mirror, is_replaced, changes.into_iter().filter_map(from_dir).collect()));
        }
        // In a linked worktree or a submodule, `.git` is a file.
        for NetChange { change, .. } in self.net(in_git.iter().copied().filter(|it| it.path.path().ends_with(".git"))) {
            if change.after == Version::Absent && change.before.file().is_some() {
                let checkout = self.scope.absolute(change.path.parent().unwrap_or(&change.path));
                let (git_dir, files) =
                    (checkout.to_string_lossy().into(), vec![FileChange { path: ".git".into(), ..change }]);
                found.push(RepositoryLoss { git_dir, files, ..RepositoryLoss::default() });
            }
        }
        found
    }
}

/// Leaves only the hash of what the turn wrote past the limit. The smallest files are kept.
fn limit_output(changes: &mut [FileChange], mut room: u64) {
    let mut outputs: Vec<_> = changes.iter_mut().map(|change| &mut change.after).collect();
    outputs.sort_by_key(|version| version.file().map(|file| file.size()));
    for version in outputs {
        let Some(file) = version.file() else { continue };
        match room.checked_sub(file.size()).filter(|_| version.kept().is_some()) {
            Some(rest) => room = rest,
            None => *version = Version::Large(file.without_content()),
        }
    }
}
