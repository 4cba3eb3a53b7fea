//! What turns have done to a draft's ignored files, which is in no patch, and how another draft takes that over.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use walkdir::WalkDir;

use super::copy::{self, FileWriter, cannot_copy};
use super::ignored::{BYTECODE, IgnoredRecord, upper_folder};
use super::{Draft, DraftSource, relocate};
use crate::file::{linkless, remove_all};
use crate::protocol::{Context, FileChange, Kind, Result, Version};
use crate::secret::is_env_file;
use crate::workspace::versions;

enum OwnEntry {
    Removed,
    /// In a layer, a folder that was made anew hides what the checkout has in it.
    Folder {
        is_new: bool,
    },
    /// A file or a link, with where it lies on the disk.
    File(PathBuf, Metadata),
}

/// By path from the root, so a folder comes before what is in it.
type OwnEntries = BTreeMap<PathBuf, OwnEntry>;

impl Draft {
    /// As [`Self::changes`], followed by those of the ignored env files.
    pub fn changes_with_env_files(&self, here: &Path) -> Result<Vec<FileChange>> {
        let listed = self.listed()?;
        Ok([self.changes_of(&listed, here)?, self.env_changes(&listed)?].concat())
    }

    /// The ignored env files that differ from the checkout's. One that the user has changed too conflicts.
    fn env_changes(&self, listed: &DraftSource) -> Result<Vec<FileChange>> {
        let (root, record) = (self.root(), IgnoredRecord::load(self).or_kind(Kind::Io, || self.unreadable())?);
        let paths = listed.ignored.iter().map(PathBuf::as_path).chain(record.copied());
        let is_env = |path: &&Path| path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()));
        let is_changed = |path: &&Path| !root.join(path).is_dir() && !record.has_unchanged_copy(&root, path);
        let change = |path: &Path| {
            let is_as_copied = record.has_unchanged_copy(&self.origin, path);
            let before = if is_as_copied { versions::current(&self.origin.join(path)) } else { Version::Absent };
            (path.to_owned(), FileChange { path: path.to_owned(), before, after: versions::current(&root.join(path)) })
        };
        let changes: BTreeMap<_, _> = paths.filter(is_env).filter(is_changed).map(change).collect();
        Ok(changes.into_values().filter(FileChange::may_differ).collect())
    }
}

/// Gives `to` the ignored files of `from`. `locate` says where to write a path of `to` so that its layers take it.
pub(super) fn transfer(from: &Draft, to: &Draft, locate: &dyn Fn(&Path) -> PathBuf) -> Result<()> {
    let (theirs, ours) = (DraftSource::read(&from.root(), Vec::new())?, DraftSource::read(&to.root(), Vec::new())?);
    let work = || {
        let mut wanted = own_entries(from, &theirs)?;
        for (path, entry) in own_entries(to, &ours)? {
            if matches!(entry, OwnEntry::File(..)) && theirs.stat(&path).is_none() {
                wanted.entry(path).or_insert(OwnEntry::Removed);
            }
        }
        wanted.retain(|path, _| ours.stat(path).is_none());
        for (path, entry) in &wanted {
            put(entry, path, &locate(path), [&theirs.root, &ours.root]).map_err(|cause| cannot_copy(path, cause))?;
        }
        if wanted.is_empty() { Ok(()) } else { raise_times(&theirs, &ours) }
    };
    work().or_kind(Kind::Io, || "cannot carry over a draft's ignored files".into())
}

fn own_entries(draft: &Draft, listed: &DraftSource) -> io::Result<OwnEntries> {
    let (root, record) = (&listed.root, IgnoredRecord::load(draft)?);
    let is_gone = |path: &&Path| listed.stat(path).is_none() && root.join(path).symlink_metadata().is_err();
    let mut own: OwnEntries = record.copied().filter(is_gone).map(|path| (path.into(), OwnEntry::Removed)).collect();
    let in_tree = listed.ignored.iter().map(|place| (root.join(place), place.as_path(), false));
    let in_layers = record.layers().map(|folder| (upper_folder(draft, folder), folder, true));
    for (top, place, is_layer) in in_tree.chain(in_layers) {
        let walk = WalkDir::new(&top).follow_root_links(false).min_depth(is_layer.into()).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != BYTECODE).flatten() {
            let path: PathBuf = place.iter().chain(entry.path().strip_prefix(&top).unwrap_or(place)).collect();
            let found = entry.path().symlink_metadata()?;
            let entry = match found.file_type() {
                _ if listed.stat(&path).is_some() => continue,
                kind if kind.is_dir() && !is_layer && record.has_copy(&path) => continue,
                kind if kind.is_dir() => OwnEntry::Folder { is_new: is_layer && is_opaque(entry.path()) },
                // This is how an overlay notes a deletion.
                kind if is_layer && kind.is_char_device() => OwnEntry::Removed,
                _ if !is_layer && record.has_unchanged_copy(root, &path) => continue,
                kind if kind.is_file() || kind.is_symlink() => OwnEntry::File(entry.into_path(), found),
                _ => continue,
            };
            own.insert(path, entry);
        }
    }
    Ok(own)
}

fn is_opaque(folder: &Path) -> bool {
    let mut value = [0; 1];
    rustix::fs::lgetxattr(folder, "user.overlay.opaque", &mut value[..]).is_ok() && value == *b"y"
}

/// `roots` are those of the two drafts, which files name where drafts are not mounted.
fn put(entry: &OwnEntry, path: &Path, target: &Path, [from, to]: [&Path; 2]) -> io::Result<()> {
    // Nothing is looked at or removed through a link.
    let is_reachable = linkless::open(target.parent().unwrap_or(target), rustix::fs::OFlags::DIRECTORY).is_ok();
    let there = is_reachable.then(|| target.symlink_metadata().ok()).flatten();
    let is_in_place = there.as_ref().is_some_and(|there| match entry {
        OwnEntry::Removed => false,
        OwnEntry::Folder { is_new } => there.is_dir() && !is_new,
        OwnEntry::File(_, found) => {
            let facts = |it: &Metadata| (it.mode(), it.len(), it.mtime(), it.mtime_nsec());
            facts(there) == facts(found)
        }
    });
    if is_in_place {
        return Ok(());
    }
    if there.is_some() {
        remove_all(target)?;
    }
    let mut writer = FileWriter::default();
    match entry {
        OwnEntry::Removed => Ok(()),
        OwnEntry::Folder { .. } => linkless::create_folders(target).map(drop),
        OwnEntry::File(source, found) if found.is_symlink() => {
            relocate::copy_link(&mut writer, source, target, Some([from, to]))
        }
        OwnEntry::File(source, _) => relocate::copy_file(&mut writer, source, target, path, Some([from, to])),
    }
}

/// A build that was out of date where it was made must be so here too, although its source has the old content again.
fn raise_times(theirs: &DraftSource, ours: &DraftSource) -> io::Result<()> {
    for (path, stat) in ours.files.iter().filter(|(_, stat)| !stat.is_link) {
        if let Some((seconds, nanos)) = theirs.stat(path).map(|it| it.modified).filter(|time| *time > stat.modified) {
            let time = UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanos as u32);
            copy::open(&ours.root.join(path))?.0.set_modified(time)?;
        }
    }
    Ok(())
}
