//! Scans a workspace's files, level by level and on all cores. Only a folder whose time has changed is listed again.

mod attributes;
mod listing;
mod remade;
mod rules;
mod tree;

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use self::listing::{FolderListing, stat_in};
use self::rules::RuleChain;
pub(super) use self::tree::{BytePath, ContentOrigin, FileClass, FileState, FileTree, FolderUpdates, StateChange};
use self::tree::{FolderMarks, FolderState};
use super::Globs;
use crate::protocol::Cancel;
use crate::workspace::file_state::Stat;
use crate::workspace::git_index;
use crate::workspace::parallel::{drop_aside, map_in_parallel};

const MAX_SOURCES_IN_GIT: usize = 1_000_000;
/// A folder outside git may be a whole home or disk.
const MAX_SOURCES_OUTSIDE_GIT: usize = 20_000;
/// The limit on ignored entries, with as many again in git's folders.
const MAX_OTHERS: usize = 20_000;

/// Which files are watched.
#[derive(Clone)]
pub(super) struct ScanScope {
    /// Free of links.
    pub root: PathBuf,
    pub is_git: bool,
    /// The git folder of a linked worktree or a submodule, which lies outside the root.
    pub outer_git_dir: Option<PathBuf>,
    /// What lies in the workspace, but is no part of the work.
    pub private: Vec<PathBuf>,
    pub protected: Globs,
    /// Whether to leave out git's folders, and what is inside ignored ones.
    pub is_sources_only: bool,
}

impl ScanScope {
    pub fn absolute(&self, path: &Path) -> PathBuf {
        if path.as_os_str().is_empty() { self.root.clone() } else { self.root.join(path) }
    }
}

pub(super) fn max_sources(scope: &ScanScope) -> usize {
    if scope.is_git { MAX_SOURCES_IN_GIT } else { MAX_SOURCES_OUTSIDE_GIT }
}

/// How the files differ from `tree`, and whether the limit on sources was passed. None if cancelled.
pub(super) fn scan(scope: &ScanScope, tree: &FileTree, cancel: &Cancel) -> Option<(FolderUpdates, bool)> {
    let device = scope.root.metadata().ok().filter(|_| !scope.is_git).map(|root| root.dev());
    let without_copies = tree.folders.values().filter(|it| it.class >= FileClass::Remade).map(|it| it.stat).collect();
    let scan = Scan { scope, tree, began: SystemTime::now(), device, without_copies, counts: Default::default() };
    let top = |key: &Path, class| FolderVisit { key: BytePath::from(&key), class, ..FolderVisit::default() };
    let mut level = vec![top("".as_ref(), FileClass::Source)];
    level.extend(scope.outer_git_dir.iter().map(|dir| top(dir, FileClass::Git)));
    // The root's rules hold git's index.
    let (mut updates, mut seen, mut rules) = (Vec::new(), Vec::new(), None);
    while !level.is_empty() {
        cancel.check().ok()?;
        let found = map_in_parallel(&level, |visit| scan.visit(visit));
        for (visit, found) in std::mem::take(&mut level).into_iter().zip(found) {
            let Some(VisitResult { changed, below }) = found else { continue };
            rules = rules.or(visit.rules);
            updates.extend(changed.map(|folder| (visit.key.clone(), Some(folder))));
            seen.push(visit.key);
            level.extend(below);
        }
    }
    drop_aside(updates.len(), rules);
    let new = updates.iter().filter(|(key, _)| !tree.folders.contains_key(key)).count();
    if seen.len() - new < tree.folders.len() {
        let seen: HashSet<_> = seen.into_iter().collect();
        updates.extend(tree.folders.keys().filter(|key| !seen.contains(key)).map(|key| (key.clone(), None)));
    }
    Some((updates, scan.counts[FileClass::Source as usize].load(Ordering::Relaxed) > max_sources(scope)))
}

struct Scan<'a> {
    scope: &'a ScanScope,
    tree: &'a FileTree,
    began: SystemTime,
    /// Outside git, other file systems such as `/proc` are not entered.
    device: Option<u64>,
    without_copies: Vec<Stat>,
    /// The entries of new folders, for each class that has a limit.
    counts: [AtomicUsize; 3],
}

struct FolderVisit {
    key: BytePath,
    /// The class of the folder above.
    class: FileClass,
    rules: Option<Arc<RuleChain>>,
    /// Whether what is ignored here is remade, as in a Python environment that ignores itself.
    is_in_remade: bool,
    /// Whether a pattern of `--protect` names a remade folder above.
    is_in_protected: bool,
}

impl Default for FolderVisit {
    fn default() -> Self {
        Self {
            key: BytePath::default(),
            class: FileClass::Source,
            rules: None,
            is_in_remade: false,
            is_in_protected: false,
        }
    }
}

struct VisitResult {
    changed: Option<FolderState>,
    below: Vec<FolderVisit>,
}

impl Scan<'_> {
    /// None if there is no folder.
    fn visit(&self, visit: &FolderVisit) -> Option<VisitResult> {
        let (path, old) = (self.scope.absolute(visit.key.path()), self.tree.folders.get(&visit.key));
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = rustix::fs::open(&path, flags, Mode::empty());
        if matches!(opened, Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP)) {
            return None;
        }
        let (rules, changed) = match (opened.and_then(|dir| self.scan_folder(visit, &path, old, dir)), old) {
            (Ok(scanned), _) => scanned,
            // What cannot be read has not been removed.
            (Err(_), Some(old)) => {
                let stat = path.symlink_metadata().map_or(old.stat, Stat::from);
                let unread = FolderState {
                    stat,
                    is_racy: true,
                    marks: FolderMarks { is_unread: true, ..old.marks },
                    ..old.clone()
                };
                (RuleChain::below(visit.rules.as_ref(), &path, old.marks), Some(unread))
            }
            (Err(_), None) => (None, Some(self.empty(FileClass::Unwatched, path.symlink_metadata().ok()?.into()))),
        };
        let folder = changed.as_ref().or(old)?;
        let below = |name: &BytePath| FolderVisit {
            key: visit.key.join(name),
            class: folder.class,
            rules: rules.clone(),
            is_in_remade: visit.is_in_remade || folder.marks.is_remade,
            is_in_protected: self.is_protected_remade(visit, folder.class),
        };
        Some(VisitResult { below: folder.subfolders.iter().map(below).collect(), changed })
    }

    fn scan_folder(
        &self,
        visit: &FolderVisit,
        path: &Path,
        old: Option<&FolderState>,
        dir: OwnedFd,
    ) -> rustix::io::Result<(Option<Arc<RuleChain>>, Option<FolderState>)> {
        let found = rustix::fs::fstat(&dir)?;
        let stat = Stat::from(&found);
        if let Some(old) = old.filter(|old| old.stat == stat && !old.is_racy) {
            return Ok((RuleChain::below(visit.rules.as_ref(), path, old.marks), self.restat(old, &dir)?));
        }
        let class = old.map_or_else(|| self.class_of_new(visit, path, &stat), |old| old.class);
        #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
        let is_elsewhere = self.device.is_some_and(|device| device != found.st_dev as u64);
        let is_tracked = || visit.rules.as_ref().is_some_and(|rules| rules.tracks(path));
        if is_elsewhere || self.scope.is_sources_only && class == FileClass::Remade && !is_tracked() {
            return Ok((None, Some(self.empty(FileClass::Remade, stat))));
        }
        // What is protected must be watched, whatever that takes.
        let is_protected = class == FileClass::Ignored && self.scope.protected.may_match_below(visit.key.path());
        let counts_as = if is_protected { FileClass::Source } else { class };
        let listing = FolderListing::of(&dir, self.room(counts_as, old))?;
        if class == FileClass::Unwatched || old.is_none() && !self.has_room(counts_as, listing.count) {
            return Ok((None, Some(self.empty(FileClass::Unwatched, stat))));
        }
        let mut folder = FolderState { marks: listing.marks(class), ..self.empty(class, stat) };
        if class == FileClass::Ignored && folder.marks.is_remade && old.is_none() {
            folder.class = FileClass::Remade;
        }
        folder.marks.has_objects |= old.is_some_and(|old| old.marks.has_objects);
        let rules = RuleChain::below(visit.rules.as_ref(), path, folder.marks);
        let open_folder = OpenFolder { visit, path, old, rules: rules.as_deref() };
        self.add_files(&mut folder, &open_folder, listing.files, &dir)?;
        folder.subfolders = listing.folders;
        folder.subfolders.retain(|name| self.enters(&open_folder, folder.class, folder.marks, name));
        Ok((rules, Some(folder)))
    }

    fn empty(&self, class: FileClass, stat: Stat) -> FolderState {
        let is_racy = stat.is_touched_since(self.began);
        FolderState { class, stat, is_racy, marks: FolderMarks::default(), files: Vec::new(), subfolders: Vec::new() }
    }

    fn restat(&self, old: &FolderState, dir: &OwnedFd) -> rustix::io::Result<Option<FolderState>> {
        let mut changed: Option<FolderState> = None;
        for (at, (name, before)) in old.files.iter().enumerate().rev() {
            match stat_in(dir, name)? {
                Some(stat) if before.is_current(&stat) => {}
                Some(stat) => changed.get_or_insert_with(|| old.clone()).files[at].1 = self.state(stat, before.class),
                None => _ = changed.get_or_insert_with(|| old.clone()).files.remove(at),
            }
        }
        Ok(changed)
    }

    fn state(&self, stat: Stat, class: FileClass) -> FileState {
        FileState { stat, class, origin: ContentOrigin::Undecided, is_racy: stat.is_touched_since(self.began) }
    }

    fn class_of_new(&self, visit: &FolderVisit, path: &Path, stat: &Stat) -> FileClass {
        let Some(name) = visit.key.path().file_name() else { return visit.class };
        // A folder that was only moved holds nothing new, and `undo` must not empty it.
        let was_moved = self.without_copies.iter().any(|old| old.is_same_file(stat));
        let is_ignored = || visit.rules.as_ref().is_some_and(|rules| rules.ignores(path, true));
        match visit.class {
            FileClass::Git => FileClass::Git,
            _ if name == ".git" => FileClass::Git,
            _ if was_moved => FileClass::Unwatched,
            FileClass::Source if !is_ignored() => FileClass::Source,
            _ if self.scope.is_sources_only => FileClass::Remade,
            FileClass::Source | FileClass::Ignored if !visit.is_in_remade && !remade::is_folder(name) => {
                FileClass::Ignored
            }
            _ => FileClass::Remade,
        }
    }

    /// How many entries of a folder are worth listing.
    fn room(&self, class: FileClass, old: Option<&FolderState>) -> usize {
        let limit = if class == FileClass::Source { max_sources(self.scope) } else { MAX_OTHERS };
        match self.counts.get(class as usize) {
            _ if class == FileClass::Unwatched => 0,
            Some(count) if old.is_none() => limit.saturating_sub(count.load(Ordering::Relaxed)),
            _ => usize::MAX,
        }
    }

    /// A folder that does not fit leaves the room to smaller ones, but among sources it ends the scan.
    fn has_room(&self, class: FileClass, entries: usize) -> bool {
        let has_room = entries <= self.room(class, None);
        if let Some(count) = self.counts.get(class as usize).filter(|_| has_room || class == FileClass::Source) {
            count.fetch_add(entries, Ordering::Relaxed);
        }
        has_room
    }

    fn add_files(
        &self,
        folder: &mut FolderState,
        open_folder: &OpenFolder,
        names: Vec<BytePath>,
        dir: &OwnedFd,
    ) -> rustix::io::Result<()> {
        let is_first = self.tree.folders.is_empty();
        let rules = open_folder.rules.filter(|_| folder.class != FileClass::Git);
        let tracked = |name: &BytePath| git_index::find(rules?.tracked(open_folder.path)?, name.0.as_bytes());
        let in_index = rules.filter(|_| is_first).and_then(|rules| rules.tracked(open_folder.path));
        for name in names {
            let old = open_folder.old.and_then(|old| old.file(&name.0));
            let entry = in_index.and_then(|entries| git_index::find(entries, name.0.as_bytes()));
            let class = match old.map(|old| old.class).or(entry.map(|_| FileClass::Source)) {
                Some(class) => class,
                None => match self.class_of_file(folder, open_folder, &name) {
                    FileClass::Ignored | FileClass::Remade if !is_first && tracked(&name).is_some() => {
                        FileClass::Source
                    }
                    class => class,
                },
            };
            if class == FileClass::Remade || self.is_private(open_folder, &name) {
                continue;
            }
            let Some(stat) = stat_in(dir, &name)? else { continue };
            let mut state = old.filter(|old| old.is_current(&stat)).copied().unwrap_or_else(|| self.state(stat, class));
            if let Some((blob, rules)) = entry.and_then(|entry| entry.blob(&stat)).zip(rules).filter(|_| !state.is_racy)
            {
                state.origin = rules.origin(open_folder.path, name.path(), blob);
            }
            folder.files.push((name, state));
        }
        Ok(())
    }

    fn class_of_file(&self, folder: &FolderState, open_folder: &OpenFolder, name: &BytePath) -> FileClass {
        if folder.class == FileClass::Git || name.0 == ".git" {
            return FileClass::Git;
        }
        let is_ignored =
            || open_folder.rules.is_some_and(|rules| rules.ignores(&open_folder.path.join(name.path()), false));
        if folder.class == FileClass::Source && !is_ignored() {
            return FileClass::Source;
        }
        if self.scope.is_sources_only {
            return if folder.class == FileClass::Source { FileClass::Ignored } else { FileClass::Remade };
        }
        let is_in_remade =
            folder.class == FileClass::Remade || folder.marks.is_remade || open_folder.visit.is_in_remade;
        let (protected, key) = (&self.scope.protected, open_folder.visit.key.path());
        let is_protected = !protected.is_empty() && protected.matches(&key.join(name.path()));
        let is_kept = match is_protected && !protected.matches(key) {
            true => true,
            false if remade::is_file(&name.0) => false,
            false => !is_in_remade || is_protected && self.is_protected_remade(open_folder.visit, folder.class),
        };
        if is_kept { FileClass::Ignored } else { FileClass::Remade }
    }

    /// `--protect tests` is not meant for the `__pycache__` in there, but `--protect dist` is meant for `dist`.
    fn is_protected_remade(&self, visit: &FolderVisit, class: FileClass) -> bool {
        let (protected, key) = (&self.scope.protected, visit.key.path());
        let is_named = || protected.may_match_below(key) && !key.parent().is_some_and(|above| protected.matches(above));
        visit.is_in_protected || class == FileClass::Remade && !protected.is_empty() && is_named()
    }

    fn enters(&self, open_folder: &OpenFolder, class: FileClass, marks: FolderMarks, name: &BytePath) -> bool {
        let is_wanted = match class {
            _ if self.scope.is_sources_only && name.0 == ".git" => false,
            // The objects are mirrored apart.
            FileClass::Git => !(marks.has_objects && (name.0 == "objects" || name.0 == "lfs")),
            FileClass::Remade => {
                open_folder.old.is_some_and(|old| old.subfolders.contains(name))
                    || self.is_protected_remade(open_folder.visit, class)
                        && self.scope.protected.may_match_below(open_folder.visit.key.join(name).path())
                    || self.tree.folders.is_empty()
                        && open_folder.rules.is_some_and(|rules| rules.tracks(&open_folder.path.join(name.path())))
            }
            _ => true,
        };
        is_wanted && !self.is_private(open_folder, name)
    }

    fn is_private(&self, open_folder: &OpenFolder, name: &BytePath) -> bool {
        let is_it =
            |private: &PathBuf| private.file_name() == Some(&name.0) && private.parent() == Some(open_folder.path);
        self.scope.private.iter().any(is_it)
    }
}

/// The folder that is being listed.
struct OpenFolder<'a> {
    visit: &'a FolderVisit,
    path: &'a Path,
    old: Option<&'a FolderState>,
    rules: Option<&'a RuleChain>,
}
