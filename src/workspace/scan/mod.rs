//! Looks at a workspace's files, level by level and on all cores. Only a folder whose time has changed is listed again.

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

use self::listing::{Listing, stat_in};
use self::rules::Chain;
pub(super) use self::tree::{Change, Class, FileState, Name, Origin, Tree, Updates};
use self::tree::{Folder, Marks};
use super::Globs;
use crate::protocol::Cancel;
use crate::workspace::file_state::Stat;
use crate::workspace::git_index;
use crate::workspace::parallel::{drop_aside, map_in_parallel};

const MAX_SOURCES_IN_GIT: usize = 1_000_000;
/// A folder outside git may be a whole home or disk.
const MAX_SOURCES_OUTSIDE_GIT: usize = 20_000;
/// Of ignored entries, and as many again in git's folders.
const MAX_OTHERS: usize = 20_000;

/// Which files are watched.
#[derive(Clone)]
pub(super) struct Scope {
    /// Free of links.
    pub root: PathBuf,
    pub is_git: bool,
    /// That of a linked worktree or a submodule.
    pub outer_git_dir: Option<PathBuf>,
    /// What lies in the workspace, but is no part of the work.
    pub private: Vec<PathBuf>,
    pub protected: Globs,
    /// Whether to leave out git's folders, and what is inside ignored ones.
    pub is_sources_only: bool,
}

impl Scope {
    pub fn absolute(&self, path: &Path) -> PathBuf {
        if path.as_os_str().is_empty() { self.root.clone() } else { self.root.join(path) }
    }
}

pub(super) fn max_sources(scope: &Scope) -> usize {
    if scope.is_git { MAX_SOURCES_IN_GIT } else { MAX_SOURCES_OUTSIDE_GIT }
}

/// How the files differ from `tree`, and whether the limit on sources was passed. None if cancelled.
pub(super) fn scan(scope: &Scope, tree: &Tree, cancel: &Cancel) -> Option<(Updates, bool)> {
    let device = scope.root.metadata().ok().filter(|_| !scope.is_git).map(|root| root.dev());
    let without_copies = tree.folders.values().filter(|it| it.class >= Class::Remade).map(|it| it.stat).collect();
    let scan = Scan { scope, tree, began: SystemTime::now(), device, without_copies, counts: Default::default() };
    let top = |key: &Path, class| Visit { key: Name::from(&key), class, ..Visit::default() };
    let mut level = vec![top("".as_ref(), Class::Source)];
    level.extend(scope.outer_git_dir.iter().map(|dir| top(dir, Class::Git)));
    // The root's rules hold git's index.
    let (mut updates, mut seen, mut rules) = (Vec::new(), Vec::new(), None);
    while !level.is_empty() {
        cancel.check().ok()?;
        let found = map_in_parallel(&level, |visit| scan.visit(visit));
        for (visit, found) in std::mem::take(&mut level).into_iter().zip(found) {
            let Some(Found { changed, below }) = found else { continue };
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
    Some((updates, scan.counts[Class::Source as usize].load(Ordering::Relaxed) > max_sources(scope)))
}

struct Scan<'a> {
    scope: &'a Scope,
    tree: &'a Tree,
    began: SystemTime,
    /// Outside git, other file systems such as `/proc` are not entered.
    device: Option<u64>,
    without_copies: Vec<Stat>,
    /// The entries of new folders, for each class that has a limit.
    counts: [AtomicUsize; 3],
}

struct Visit {
    key: Name,
    /// That of the folder above.
    class: Class,
    rules: Option<Arc<Chain>>,
    /// Whether what is ignored here is remade, as in a Python environment that ignores itself.
    is_in_remade: bool,
    /// Whether a pattern of `--protect` names a remade folder above.
    is_in_protected: bool,
}

impl Default for Visit {
    fn default() -> Self {
        Self { key: Name::default(), class: Class::Source, rules: None, is_in_remade: false, is_in_protected: false }
    }
}

struct Found {
    changed: Option<Folder>,
    below: Vec<Visit>,
}

impl Scan<'_> {
    /// None if there is no folder.
    fn visit(&self, visit: &Visit) -> Option<Found> {
        let (path, old) = (self.scope.absolute(visit.key.path()), self.tree.folders.get(&visit.key));
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = rustix::fs::open(&path, flags, Mode::empty());
        if matches!(opened, Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP)) {
            return None;
        }
        let (rules, changed) = match (opened.and_then(|dir| self.look(visit, &path, old, dir)), old) {
            (Ok(looked), _) => looked,
            // What cannot be read has not been removed.
            (Err(_), Some(old)) => {
                let stat = path.symlink_metadata().map_or(old.stat, Stat::from);
                let unread =
                    Folder { stat, is_racy: true, marks: Marks { is_unread: true, ..old.marks }, ..old.clone() };
                (Chain::below(visit.rules.as_ref(), &path, old.marks), Some(unread))
            }
            (Err(_), None) => (None, Some(self.empty(Class::Unwatched, path.symlink_metadata().ok()?.into()))),
        };
        let folder = changed.as_ref().or(old)?;
        let below = |name: &Name| Visit {
            key: visit.key.join(name),
            class: folder.class,
            rules: rules.clone(),
            is_in_remade: visit.is_in_remade || folder.marks.is_remade,
            is_in_protected: self.is_protected_remade(visit, folder.class),
        };
        Some(Found { below: folder.subfolders.iter().map(below).collect(), changed })
    }

    fn look(
        &self,
        visit: &Visit,
        path: &Path,
        old: Option<&Folder>,
        dir: OwnedFd,
    ) -> rustix::io::Result<(Option<Arc<Chain>>, Option<Folder>)> {
        let found = rustix::fs::fstat(&dir)?;
        let stat = Stat::from(&found);
        if let Some(old) = old.filter(|old| old.stat == stat && !old.is_racy) {
            return Ok((Chain::below(visit.rules.as_ref(), path, old.marks), self.restat(old, &dir)?));
        }
        let class = old.map_or_else(|| self.class_of_new(visit, path, &stat), |old| old.class);
        #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
        let is_elsewhere = self.device.is_some_and(|device| device != found.st_dev as u64);
        let is_tracked = || visit.rules.as_ref().is_some_and(|rules| rules.tracks(path));
        if is_elsewhere || self.scope.is_sources_only && class == Class::Remade && !is_tracked() {
            return Ok((None, Some(self.empty(Class::Remade, stat))));
        }
        // What is protected must be watched, whatever that takes.
        let is_protected = class == Class::Ignored && self.scope.protected.may_match_below(visit.key.path());
        let counts_as = if is_protected { Class::Source } else { class };
        let listing = Listing::of(&dir, self.room(counts_as, old))?;
        if class == Class::Unwatched || old.is_none() && !self.has_room(counts_as, listing.count) {
            return Ok((None, Some(self.empty(Class::Unwatched, stat))));
        }
        let mut folder = Folder { marks: listing.marks(class), ..self.empty(class, stat) };
        if class == Class::Ignored && folder.marks.is_remade && old.is_none() {
            folder.class = Class::Remade;
        }
        folder.marks.has_objects |= old.is_some_and(|old| old.marks.has_objects);
        let rules = Chain::below(visit.rules.as_ref(), path, folder.marks);
        let place = Place { visit, path, old, rules: rules.as_deref() };
        self.add_files(&mut folder, &place, listing.files, &dir)?;
        folder.subfolders = listing.folders;
        folder.subfolders.retain(|name| self.enters(&place, folder.class, folder.marks, name));
        Ok((rules, Some(folder)))
    }

    fn empty(&self, class: Class, stat: Stat) -> Folder {
        let is_racy = stat.is_touched_since(self.began);
        Folder { class, stat, is_racy, marks: Marks::default(), files: Vec::new(), subfolders: Vec::new() }
    }

    fn restat(&self, old: &Folder, dir: &OwnedFd) -> rustix::io::Result<Option<Folder>> {
        let mut changed: Option<Folder> = None;
        for (at, (name, before)) in old.files.iter().enumerate().rev() {
            match stat_in(dir, name)? {
                Some(stat) if before.is_current(&stat) => {}
                Some(stat) => changed.get_or_insert_with(|| old.clone()).files[at].1 = self.state(stat, before.class),
                None => _ = changed.get_or_insert_with(|| old.clone()).files.remove(at),
            }
        }
        Ok(changed)
    }

    fn state(&self, stat: Stat, class: Class) -> FileState {
        FileState { stat, class, origin: Origin::Undecided, is_racy: stat.is_touched_since(self.began) }
    }

    fn class_of_new(&self, visit: &Visit, path: &Path, stat: &Stat) -> Class {
        let Some(name) = visit.key.path().file_name() else { return visit.class };
        // A folder that was only moved holds nothing new, and `undo` must not empty it.
        let was_moved = self.without_copies.iter().any(|old| old.is_same_file(stat));
        let is_ignored = || visit.rules.as_ref().is_some_and(|rules| rules.ignores(path, true));
        match visit.class {
            Class::Git => Class::Git,
            _ if name == ".git" => Class::Git,
            _ if was_moved => Class::Unwatched,
            Class::Source if !is_ignored() => Class::Source,
            _ if self.scope.is_sources_only => Class::Remade,
            Class::Source | Class::Ignored if !visit.is_in_remade && !remade::is_folder(name) => Class::Ignored,
            _ => Class::Remade,
        }
    }

    /// How many entries of a folder are worth listing.
    fn room(&self, class: Class, old: Option<&Folder>) -> usize {
        let limit = if class == Class::Source { max_sources(self.scope) } else { MAX_OTHERS };
        match self.counts.get(class as usize) {
            _ if class == Class::Unwatched => 0,
            Some(count) if old.is_none() => limit.saturating_sub(count.load(Ordering::Relaxed)),
            _ => usize::MAX,
        }
    }

    /// A folder that does not fit leaves the room to smaller ones, but among sources it ends the scan.
    fn has_room(&self, class: Class, entries: usize) -> bool {
        let has_room = entries <= self.room(class, None);
        if let Some(count) = self.counts.get(class as usize).filter(|_| has_room || class == Class::Source) {
            count.fetch_add(entries, Ordering::Relaxed);
        }
        has_room
    }

    fn add_files(&self, folder: &mut Folder, place: &Place, names: Vec<Name>, dir: &OwnedFd) -> rustix::io::Result<()> {
        let is_first = self.tree.folders.is_empty();
        let rules = place.rules.filter(|_| folder.class != Class::Git);
        let tracked = |name: &Name| git_index::find(rules?.tracked(place.path)?, name.0.as_bytes());
        let in_index = rules.filter(|_| is_first).and_then(|rules| rules.tracked(place.path));
        for name in names {
            let old = place.old.and_then(|old| old.file(&name.0));
            let entry = in_index.and_then(|entries| git_index::find(entries, name.0.as_bytes()));
            let class = match old.map(|old| old.class).or(entry.map(|_| Class::Source)) {
                Some(class) => class,
                None => match self.class_of_file(folder, place, &name) {
                    Class::Ignored | Class::Remade if !is_first && tracked(&name).is_some() => Class::Source,
                    class => class,
                },
            };
            if class == Class::Remade || self.is_private(place, &name) {
                continue;
            }
            let Some(stat) = stat_in(dir, &name)? else { continue };
            let mut state = old.filter(|old| old.is_current(&stat)).copied().unwrap_or_else(|| self.state(stat, class));
            if let Some((blob, rules)) = entry.and_then(|entry| entry.blob(&stat)).zip(rules).filter(|_| !state.is_racy)
            {
                state.origin = rules.origin(place.path, name.path(), blob);
            }
            folder.files.push((name, state));
        }
        Ok(())
    }

    fn class_of_file(&self, folder: &Folder, place: &Place, name: &Name) -> Class {
        if folder.class == Class::Git || name.0 == ".git" {
            return Class::Git;
        }
        let is_ignored = || place.rules.is_some_and(|rules| rules.ignores(&place.path.join(name.path()), false));
        if folder.class == Class::Source && !is_ignored() {
            return Class::Source;
        }
        if self.scope.is_sources_only {
            return if folder.class == Class::Source { Class::Ignored } else { Class::Remade };
        }
        let is_in_remade = folder.class == Class::Remade || folder.marks.is_remade || place.visit.is_in_remade;
        let (protected, key) = (&self.scope.protected, place.visit.key.path());
        let is_protected = !protected.is_empty() && protected.matches(&key.join(name.path()));
        let is_kept = match is_protected && !protected.matches(key) {
            true => true,
            false if remade::is_file(&name.0) => false,
            false => !is_in_remade || is_protected && self.is_protected_remade(place.visit, folder.class),
        };
        if is_kept { Class::Ignored } else { Class::Remade }
    }

    /// `--protect tests` is not meant for the `__pycache__` in there, but `--protect dist` is meant for `dist`.
    fn is_protected_remade(&self, visit: &Visit, class: Class) -> bool {
        let (protected, key) = (&self.scope.protected, visit.key.path());
        let is_named = || protected.may_match_below(key) && !key.parent().is_some_and(|above| protected.matches(above));
        visit.is_in_protected || class == Class::Remade && !protected.is_empty() && is_named()
    }

    fn enters(&self, place: &Place, class: Class, marks: Marks, name: &Name) -> bool {
        let is_wanted = match class {
            _ if self.scope.is_sources_only && name.0 == ".git" => false,
            // The objects are mirrored apart.
            Class::Git => !(marks.has_objects && (name.0 == "objects" || name.0 == "lfs")),
            Class::Remade => {
                place.old.is_some_and(|old| old.subfolders.contains(name))
                    || self.is_protected_remade(place.visit, class)
                        && self.scope.protected.may_match_below(place.visit.key.join(name).path())
                    || self.tree.folders.is_empty()
                        && place.rules.is_some_and(|rules| rules.tracks(&place.path.join(name.path())))
            }
            _ => true,
        };
        is_wanted && !self.is_private(place, name)
    }

    fn is_private(&self, place: &Place, name: &Name) -> bool {
        let is_it = |private: &PathBuf| private.file_name() == Some(&name.0) && private.parent() == Some(place.path);
        self.scope.private.iter().any(is_it)
    }
}

/// The folder that is being listed.
struct Place<'a> {
    visit: &'a Visit,
    path: &'a Path,
    old: Option<&'a Folder>,
    rules: Option<&'a Chain>,
}
