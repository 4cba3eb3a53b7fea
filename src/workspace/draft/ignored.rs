//! Gives a draft the checkout's ignored files. A large folder is shown through a layer where that can be mounted,
//! and all else is copied. Either way the draft sees the user's latest version of a file until it changes that itself.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tracing::debug;
use walkdir::WalkDir;

use super::copy::{FileWriter, cannot_copy, in_batches};
use super::layout::name_for;
use super::{Draft, DraftSource, relocate, setup};
use crate::file::{linkless, remove_all};
use crate::process::ViewMounts;
use crate::secret::is_env_file;
use crate::workspace::file_state::Timestamp;
use crate::workspace::versions::{direct_stat, is_direct};

const RECORD: &str = "ignored";
const LAYERS: &str = "layers";
/// Python makes these again, and its files name the sources by their old paths.
pub(super) const BYTECODE: &str = "__pycache__";

/// A layer cannot be removed or renamed, as build scripts do with `dist`. So small folders are copied.
const MAX_ENTRIES_PER_FOLDER: usize = 500;
const MAX_BYTES_PER_FOLDER: u64 = 16 << 20;
const MAX_ENTRIES_IN_ALL: usize = 5000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct IgnoredRecord {
    /// What the copies and layers were made for. None while they are being changed.
    purpose: Option<MadeFor>,
    copies: HashMap<OsString, CopiedEntry>,
    layers: BTreeSet<OsString>,
    /// Large folders that could not have a layer.
    unlayered: BTreeSet<OsString>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct MadeFor {
    checkout: OsString,
    is_mounted: bool,
    draft: OsString,
    /// Changes if vis's home was restored from an archive, which keeps neither exact times nor all of a layer.
    draft_inode: u64,
}

/// The checkout's entry when it was copied.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum CopiedEntry {
    Folder,
    Link { modified: Timestamp },
    File { size: u64, modified: Timestamp },
}

impl CopiedEntry {
    fn of(found: &Metadata) -> Option<Self> {
        let modified = (found.mtime(), found.mtime_nsec());
        match found.file_type() {
            kind if kind.is_dir() => Some(Self::Folder),
            kind if kind.is_symlink() => Some(Self::Link { modified }),
            kind => kind.is_file().then_some(Self::File { size: found.len(), modified }),
        }
    }
}

impl IgnoredRecord {
    pub fn load(draft: &Draft) -> io::Result<Self> {
        Ok(draft.load(RECORD)?.unwrap_or_default())
    }

    pub fn has_copy(&self, path: &Path) -> bool {
        self.copies.contains_key(path.as_os_str())
    }

    pub fn has_copy_of_file(&self, path: &Path) -> bool {
        self.copies.get(path.as_os_str()).is_some_and(|entry| *entry != CopiedEntry::Folder)
    }

    pub fn copied(&self) -> impl Iterator<Item = &Path> {
        self.copies.keys().map(Path::new)
    }

    pub fn layers(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().map(Path::new)
    }

    pub fn has_unchanged_copy(&self, root: &Path, path: &Path) -> bool {
        match (self.copies.get(path.as_os_str()), direct_stat(&root.join(path))) {
            (Some(CopiedEntry::Link { .. }), Some(stat)) => stat.is_link,
            (Some(CopiedEntry::File { modified, .. }), Some(stat)) => stat.modified == *modified,
            _ => false,
        }
    }
}

struct IgnoredFiles<'a> {
    draft: &'a Draft,
    root: PathBuf,
    source: &'a DraftSource,
    mounts: Option<&'a ViewMounts>,
    record: IgnoredRecord,
}

/// Call this after the sources have been taken in. Says whether any folder has a layer.
pub(super) fn provide(draft: &Draft, source: &DraftSource, mounts: Option<&ViewMounts>) -> io::Result<bool> {
    let mut files = IgnoredFiles { draft, root: draft.root(), source, mounts, record: IgnoredRecord::load(draft)? };
    let purpose = MadeFor {
        checkout: source.root.clone().into(),
        is_mounted: mounts.is_some(),
        draft: files.root.clone().into(),
        draft_inode: files.root.metadata()?.ino(),
    };
    if files.record.purpose.take().is_none_or(|known| known != purpose) {
        files.start_afresh()?;
    }
    let mut ignored_paths = Vec::new();
    for path in &source.ignored {
        add_ignored_paths(source, path.clone(), &mut ignored_paths);
    }
    let (mut wanted, mut layered) = (Vec::new(), BTreeSet::new());
    for place in ignored_paths {
        match files.entries_to_copy(&place, wanted.len())? {
            Some(entries) => wanted.extend(entries),
            None => _ = layered.insert(place.into_os_string()),
        }
    }
    let earlier_layers = std::mem::replace(&mut files.record.layers, layered);
    for gone in earlier_layers.difference(&files.record.layers) {
        // What is left of the folder is only the draft's changes to it.
        setup::forget_success(draft)?;
        remove_all(&upper_folder(draft, gone.as_ref()))?;
    }
    files.update_copies(wanted)?;
    files.record.purpose = Some(purpose);
    draft.save(RECORD, &files.record)?;
    Ok(!files.record.layers.is_empty())
}

/// Where a layer keeps what the draft has changed in `folder`.
pub(super) fn upper_folder(draft: &Draft, folder: &Path) -> PathBuf {
    draft.record(LAYERS).join(name_for(folder)).with_extension("upper")
}

/// The kernel leaves a folder in each layer that not even its owner can read, and so no archive either.
pub(super) fn clear_work_folders(draft: &Draft) {
    let entries = draft.record(LAYERS).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for work_folder in entries.filter(|path| path.extension().is_some_and(|it| it == "work")) {
        let _ = remove_all(&work_folder);
    }
}

/// A home may go into a CI cache, so between turns it holds no copy of the user's env files.
pub(super) fn remove_env_files(draft: &Draft) -> io::Result<()> {
    let root = draft.root();
    let mut record = IgnoredRecord::load(draft)?;
    let is_env = |path: &&Path| path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()));
    let copies = record.copied().filter(is_env);
    let unchanged: Vec<_> = copies.filter(|path| record.has_unchanged_copy(&root, path)).map(Path::to_owned).collect();
    if unchanged.is_empty() {
        return Ok(());
    }
    // The record comes first, since a file that it lists and the draft lacks counts as deleted by a turn.
    for path in &unchanged {
        record.copies.remove(path.as_os_str());
    }
    draft.save(RECORD, &record)?;
    unchanged.iter().try_for_each(|path| fs::remove_file(root.join(path)))
}

/// Adds `path` if all of it is ignored, and else such parts of it.
fn add_ignored_paths(source: &DraftSource, path: PathBuf, ignored_paths: &mut Vec<PathBuf>) {
    if path.ends_with(BYTECODE) || source.private.contains(&path) || source.stat(&path).is_some() {
        return;
    }
    let holds_others = source.has_files_under(&path)
        || source.private.iter().chain(&source.checkouts).any(|other| other.starts_with(&path));
    if !holds_others {
        return ignored_paths.push(path);
    }
    let entries = source.root.join(&path).read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name() != ".git") {
        add_ignored_paths(source, path.join(entry.file_name()), ignored_paths);
    }
}

impl IgnoredFiles<'_> {
    fn start_afresh(&mut self) -> io::Result<()> {
        setup::forget_success(self.draft)?;
        let copies: BTreeSet<_> = std::mem::take(&mut self.record).copies.into_keys().map(PathBuf::from).collect();
        for path in copies.iter().rev() {
            self.remove_copy(path);
        }
        remove_all(&self.draft.record(LAYERS))
    }

    /// A folder goes only if it is empty.
    fn remove_copy(&self, path: &Path) {
        let copy = self.root.join(path);
        if self.source.stat(path).is_none() && copy.parent().is_some_and(is_direct) {
            let _ = fs::remove_file(&copy).or_else(|_| fs::remove_dir(&copy));
        }
    }

    fn layer_path(&self, folder: &Path) -> PathBuf {
        self.draft.record(LAYERS).join(name_for(folder))
    }

    /// None if the path has been given a layer. `copied` counts the entries that earlier paths have to copy.
    fn entries_to_copy(&mut self, place: &Path, copied: usize) -> io::Result<Option<Vec<(PathBuf, CopiedEntry)>>> {
        let source = self.source;
        let walk = || {
            let walk = WalkDir::new(source.root.join(place)).follow_root_links(false).into_iter();
            walk.filter_entry(|entry| entry.file_name() != BYTECODE).flatten().filter_map(|entry| {
                let original = CopiedEntry::of(&entry.path().symlink_metadata().ok()?)?;
                Some((entry.path().strip_prefix(&source.root).ok()?.to_owned(), original))
            })
        };
        let (name, in_draft) = (place.as_os_str(), self.root.join(place));
        let has_layer = self.record.layers.contains(name);
        let has_files = || WalkDir::new(&in_draft).into_iter().flatten().any(|entry| !entry.file_type().is_dir());
        if !self.record.has_copy(place) && has_files() {
            // The draft made this before the user did, or removed the user's and made it anew. A mixture of the two
            // would be neither's.
            self.record.layers.remove(name);
            remove_all(&upper_folder(self.draft, place))?;
            return Ok(Some(Vec::new()));
        }
        let is_folder = source.root.join(place).symlink_metadata().is_ok_and(|found| found.is_dir());
        let Some(mounts) = self.mounts.filter(|_| is_folder && !self.record.unlayered.contains(name)) else {
            return Ok(Some(walk().collect()));
        };
        if !has_layer {
            let entries: Vec<_> = walk().take(MAX_ENTRIES_PER_FOLDER + 1).collect();
            let size = |(_, original): &(_, CopiedEntry)| {
                if let CopiedEntry::File { size, .. } = original { *size } else { 0 }
            };
            if entries.len() <= MAX_ENTRIES_PER_FOLDER
                && entries.iter().map(size).sum::<u64>() <= MAX_BYTES_PER_FOLDER
                && (copied < MAX_ENTRIES_IN_ALL || self.record.has_copy(place))
            {
                return Ok(Some(entries));
            }
        }
        if self.mount_layer(mounts, place, has_layer)? {
            debug!(folder = ?place, "mounted a layer over an ignored folder");
            return Ok(None);
        }
        debug!(folder = ?place, "an ignored folder cannot have a layer, so it is copied");
        self.record.unlayered.insert(name.to_owned());
        Ok(Some(walk().collect()))
    }

    /// Says whether the layer was mounted. That fails if the home is on an overlay, as in a container, or on NFS.
    fn mount_layer(&mut self, mounts: &ViewMounts, folder: &Path, has_layer: bool) -> io::Result<bool> {
        let (place, mount_point) = (self.layer_path(folder), self.root.join(folder));
        let upper = upper_folder(self.draft, folder);
        fs::create_dir_all(self.draft.record(LAYERS))?;
        remove_all(&place.with_extension("work"))?;
        let was_copied = !has_layer && self.record.has_copy(folder) && is_direct(&mount_point);
        if was_copied {
            // The folder has grown. What the draft changed in its copy begins the layer.
            self.remove_copies_where(|path| path.starts_with(folder));
            remove_all(&upper)?;
            let _ = fs::rename(&mount_point, &upper);
        }
        let is_mounted = linkless::create_folders(&mount_point).is_ok() && mounts.layer(folder, &place).is_ok();
        if !is_mounted && was_copied {
            let _ = fs::rename(&upper, &mount_point);
        }
        Ok(is_mounted)
    }

    /// A copy that the draft has changed stays, as the draft's own file.
    fn remove_copies_where(&mut self, is_chosen: impl Fn(&Path) -> bool) {
        let chosen: BTreeSet<_> = self.record.copies.keys().map(PathBuf::from).filter(|path| is_chosen(path)).collect();
        for path in chosen.iter().rev() {
            let is_folder = self.record.copies[path.as_os_str()] == CopiedEntry::Folder;
            if is_folder || self.record.has_unchanged_copy(&self.root, path) {
                self.remove_copy(path);
            }
            self.record.copies.remove(path.as_os_str());
        }
    }

    fn update_copies(&mut self, mut wanted: Vec<(PathBuf, CopiedEntry)>) -> io::Result<()> {
        let is_current = |(path, original): &(PathBuf, _)| self.record.copies.get(path.as_os_str()) == Some(original);
        let current: HashSet<_> = wanted.extract_if(.., |entry| is_current(entry)).map(|(path, _)| path).collect();
        let known: HashSet<_> =
            wanted.iter().filter(|(path, _)| self.record.has_copy(path)).map(|it| it.0.clone()).collect();
        self.remove_copies_where(|path| !current.contains(path));
        let is_there = |path: &Path| self.root.join(path).symlink_metadata().is_ok();
        wanted.retain(|(path, original)| *original == CopiedEntry::Folder || known.contains(path) || !is_there(path));
        if wanted.is_empty() {
            return Ok(());
        }
        debug!(entries = wanted.len(), "copying ignored files into the draft");
        // If this is cut short, the next turn knows what to clear away.
        self.record.copies.extend(wanted.iter().map(|(path, original)| (path.into(), *original)));
        self.draft.save(RECORD, &self.record)?;
        let copy_all = |batch: &[(PathBuf, CopiedEntry)]| {
            let mut writer = FileWriter::default();
            for (path, original) in batch {
                match self.copy(&mut writer, path, *original) {
                    Err(cause) if !is_in_the_way_or_gone(&cause) => return Err(cannot_copy(path, cause)),
                    _ => {}
                }
            }
            Ok(Vec::<()>::new())
        };
        in_batches(&wanted, copy_all).map(drop)
    }

    fn copy(&self, writer: &mut FileWriter, path: &Path, original: CopiedEntry) -> io::Result<()> {
        let (from, to) = (self.source.root.join(path), self.root.join(path));
        let roots = self.mounts.is_none().then_some([self.source.root.as_path(), self.root.as_path()]);
        match original {
            CopiedEntry::Folder => linkless::create_folders(&to).map(drop),
            CopiedEntry::Link { .. } => relocate::copy_link(writer, &from, &to, roots),
            CopiedEntry::File { .. } => relocate::copy_file(writer, &from, &to, path, roots),
        }
    }
}

/// The draft has something of its own there, or the user's file has gone or cannot be read.
fn is_in_the_way_or_gone(cause: &io::Error) -> bool {
    use io::ErrorKind::{AlreadyExists, NotADirectory, NotFound, PermissionDenied};
    matches!(cause.kind(), AlreadyExists | NotADirectory | NotFound | PermissionDenied)
        || cause.raw_os_error() == Some(libc::ELOOP)
}
