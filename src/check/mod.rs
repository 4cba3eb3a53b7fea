//! The guard on `--verify`: a check that the model has changed must also pass as it was.

mod files;
mod installed;
mod manifests;
mod output;
mod programs;
mod swap;
mod workspace_fs;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use files::is_test_or_its_configuration;
pub use output::{is_known_runner, missing_program, reports_failed_tests};
pub use swap::Swap;

use self::files::FileRole;
use self::installed::is_installed;
use self::programs::Programs;
use self::workspace_fs::WorkspaceFs;
use crate::protocol::{FileChange, Version};
use crate::tool::ToolContext;
use crate::workspace::Globs;

pub struct CheckGuard {
    context: Arc<ToolContext>,
    fs: WorkspaceFs,
    commands: Vec<String>,
    may_change: Globs,
    programs: Programs,
    /// The versions of the installed runners when the turn began.
    versions: Vec<String>,
    earlier: EarlierChanges,
    /// The checks' files as they were, by their paths from the root: every program, and of the rest those that changed.
    originals: BTreeMap<PathBuf, Version>,
}

/// What the session's earlier turns changed without proof.
#[derive(Default)]
pub struct EarlierChanges {
    /// Oldest first.
    pub changes: Vec<FileChange>,
    /// The paths that completed turns changed.
    pub completed: BTreeSet<PathBuf>,
}

/// How the files of the checks differ from what they were. Each change leads from the original to the model's version.
#[derive(Default)]
pub struct CheckChanges {
    pub changed: Vec<FileChange>,
    /// New tests that the runner loads beside the old ones, which they could skip or patch.
    pub new_scripts: Vec<FileChange>,
    /// The other new tests and their data, which may need what the model has added to the changed files.
    pub new_tests: Vec<FileChange>,
    /// Every file that was looked at, as it was found.
    found: BTreeMap<PathBuf, Version>,
}

impl CheckGuard {
    /// Call before any tool runs.
    pub fn new(context: Arc<ToolContext>, commands: &[String], may_change: Globs, earlier: EarlierChanges) -> Self {
        let EarlierChanges { changes: mut earlier, completed } = earlier;
        let fs = WorkspaceFs::new(&context);
        let programs = Programs::find(commands, &context.workspace, &fs);
        let versions = installed::versions(&fs, &programs.files, &programs.names);
        // A file that the user has changed since is the user's.
        let left: BTreeMap<_, _> = earlier.iter().map(|change| (change.path.clone(), change.after.clone())).collect();
        let still_as_left: BTreeSet<_> =
            left.into_iter().filter(|(path, version)| fs.read(path).matches(version)).map(|(path, _)| path).collect();
        earlier.retain(|change| still_as_left.contains(&change.path));
        let so_far = EarlierChanges { changes: Vec::new(), completed };
        let mut guard = Self {
            context,
            fs,
            commands: commands.to_vec(),
            may_change,
            programs,
            versions,
            earlier: so_far,
            originals: BTreeMap::new(),
        };
        for change in &earlier {
            guard.note(change);
        }
        guard.earlier.changes = earlier;
        // What the turn has changed by now, as in a slash command, is not the model's doing.
        let prepared = guard.context.changes_so_far().into_iter().map(|change| change.path);
        let prepared: Vec<_> = prepared.filter(|path| guard.role(path).is_some()).collect();
        for path in guard.programs.files.iter().chain(&prepared) {
            guard.originals.entry(path.clone()).or_insert_with(|| guard.fs.read(path));
        }
        guard
    }

    /// Call before a file is changed where no journal sees it.
    pub fn keep_original(&mut self, path: &Path) {
        if self.role(path).is_some() {
            self.originals.entry(path.to_owned()).or_insert_with(|| self.fs.read(path));
        }
    }

    /// Call before the checks run.
    pub fn changes(&mut self) -> CheckChanges {
        self.note_turn();
        let mut changes = CheckChanges::default();
        for (path, original) in &self.originals {
            let (Some(role), current) = (self.role(path), self.fs.read(path)) else { continue };
            changes.found.insert(path.clone(), current.clone());
            // A program that is too large to keep is a build's, on both sides.
            let is_same = current.matches(original)
                || is_made_executable(original, &current)
                || (role == FileRole::Program && current == *original);
            if is_same || self.may_change.matches(path) || (role == FileRole::Test && self.fs.is_compiled(path)) {
                continue;
            }
            let mut change = FileChange { path: path.clone(), before: original.clone(), after: current };
            match role {
                FileRole::Test if change.before == Version::Absent && !affects_other_tests(path, &change.after) => {
                    let is_script = files::is_script(path) && change.after.file().is_some_and(|file| file.size() > 0);
                    if is_script { &mut changes.new_scripts } else { &mut changes.new_tests }.push(change);
                }
                FileRole::RunnerModule if change.before != Version::Absent || self.is_in_python_package(path) => {}
                FileRole::Manifest(manifest) => {
                    change.before = manifest.with_original_check(&change.before, &change.after);
                    if change.before != change.after {
                        changes.changed.push(change);
                    }
                }
                _ => changes.changed.push(change),
            }
        }
        changes
    }

    /// Call when the checks have run. What they rewrote themselves, such as snapshots, is not the model's doing.
    pub fn accept_rewrites(&mut self, before: &CheckChanges) {
        self.note_turn();
        for (path, original) in &mut self.originals {
            if before.found.get(path).is_none_or(|found| found.matches(original)) {
                *original = self.fs.read(path);
            }
        }
    }

    /// Makes the files as they were, until the result is dropped.
    pub fn swap(&self, changes: &[FileChange]) -> io::Result<Swap> {
        let mut swap = Swap::new(self.fs.clone(), self.context.protected());
        swap.add(changes, &self.programs.files)?;
        Ok(swap)
    }

    /// As [`Self::swap`]. A script that an earlier turn has changed may start other programs once it is as it was,
    /// so those are put back too.
    pub fn swap_for_run(&self, changes: &[FileChange]) -> io::Result<Swap> {
        if self.earlier.changes.is_empty() {
            return self.swap(changes);
        }
        let mut others = FileChange::net(self.earlier.changes.iter().cloned().chain(self.context.changes_so_far()));
        others.retain(|change| self.role(&change.path).is_none() && !self.may_change.matches(&change.path));
        let mut swap = self.swap(changes)?;
        loop {
            let started = Programs::find(&self.commands, &self.context.workspace, &self.fs).files;
            let more: Vec<_> = others.extract_if(.., |change| started.contains(&change.path)).collect();
            if more.is_empty() {
                return Ok(swap);
            }
            swap.add(&more, &started)?;
        }
    }

    /// The model's changes to installed runners. No journal has them, so neither `undo` nor the next turn's guard
    /// could tell what they were. None count if a package manager has been at those runners.
    pub fn installed_changes(&mut self) -> Vec<FileChange> {
        let Programs { files, names, .. } = &self.programs;
        if !files.iter().any(|path| is_installed(path)) || installed::versions(&self.fs, files, names) != self.versions
        {
            return Vec::new();
        }
        self.changes().changed.into_iter().filter(|change| is_installed(&change.path)).collect()
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        match files::role(path, &self.programs.names) {
            _ if path.iter().any(|part| part == ".git") => None,
            Some(FileRole::Manifest(manifest)) if !is_installed(path) => Some(FileRole::Manifest(manifest)),
            _ if self.programs.files.contains(path) => Some(FileRole::Program),
            role => role.filter(|_| !is_installed(path)),
        }
    }

    /// A module in a package is imported under the package's name, so it cannot shadow a runner.
    fn is_in_python_package(&self, module: &Path) -> bool {
        let is_package = module.file_stem().is_some_and(|stem| stem == "__init__" || stem == "__main__");
        let folder = module.ancestors().nth(1 + usize::from(is_package)).filter(|folder| folder.file_name().is_some());
        folder.is_some_and(|folder| {
            !self.context.workspace.cwd().ends_with(folder) && self.fs.metadata(&folder.join("__init__.py")).is_some()
        })
    }

    fn note_turn(&mut self) {
        for change in self.context.changes_so_far() {
            self.note(&change);
        }
        for path in self.programs.sites.iter().flat_map(|site| installed::startup_files(&self.fs, site)) {
            self.originals.entry(path.clone()).or_insert(Version::Absent);
            self.programs.files.insert(path);
        }
    }

    fn note(&mut self, FileChange { path, before, .. }: &FileChange) {
        let Some(role) = self.role(path) else { return };
        let original = self.originals.entry(path.clone()).or_insert_with(|| before.clone());
        // A test that a completed turn has written is an existing test for the next.
        let is_accepted = role == FileRole::Test && self.earlier.completed.contains(path);
        if is_accepted && *original == Version::Absent && !affects_other_tests(path, before) {
            *original = before.clone();
        }
    }
}

fn is_made_executable(original: &Version, current: &Version) -> bool {
    let files = original.file().zip(current.file());
    files.is_some_and(|(old, new)| old.sha256 == new.sha256 && !old.is_link && new.is_executable())
}

fn affects_other_tests(path: &Path, version: &Version) -> bool {
    let bytes = version.kept().and_then(|file| file.bytes().ok());
    bytes.is_some_and(|bytes| files::affects_other_tests(path, &String::from_utf8_lossy(&bytes)))
}
