//! A copy in memory of a few small files, which can be put back.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::file::{linkless, read_head, remove_all};

/// Hooks may be compiled programs.
const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 8;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum SavedPath {
    #[default]
    Absent,
    File {
        mode: u32,
        bytes: Vec<u8>,
    },
    Link(OsString),
    Folder {
        mode: u32,
        entries: BTreeMap<OsString, SavedPath>,
    },
    /// Too large, too deep, unreadable or special: known only by its inode and when that last changed.
    Opaque(u64, i64, i64),
}

impl SavedPath {
    pub fn of(path: &Path) -> Self {
        Self::down_to(path, MAX_DEPTH)
    }

    /// Like `of`, but a folder is not entered.
    pub fn shallow(path: &Path) -> Self {
        Self::down_to(path, 0)
    }

    fn down_to(path: &Path, depth: usize) -> Self {
        let Ok(found) = path.symlink_metadata() else { return Self::Absent };
        let mode = found.mode() & 0o7777;
        let saved = if found.is_symlink() {
            path.read_link().ok().map(|target| Self::Link(target.into()))
        } else if found.is_dir() {
            let save = |entry: fs::DirEntry| (entry.file_name(), Self::down_to(&entry.path(), depth - 1));
            let listing = path.read_dir().ok().filter(|_| depth > 0);
            listing.map(|entries| Self::Folder { mode, entries: entries.flatten().map(save).collect() })
        } else {
            let head = (found.size() <= MAX_FILE_BYTES as u64).then(|| read_head(path, MAX_FILE_BYTES).ok());
            head.flatten().map(|(bytes, _)| Self::File { mode, bytes })
        };
        saved.unwrap_or(Self::Opaque(found.ino(), found.ctime(), found.ctime_nsec()))
    }

    /// Makes `path`, whose folder is free of links, what it was.
    pub fn restore(&self, path: &Path) -> io::Result<()> {
        remove_all(path)?;
        let mode = match self {
            Self::Absent => return Ok(()),
            Self::Link(target) => return std::os::unix::fs::symlink(target, path),
            Self::Opaque(..) => return Err(io::Error::other("no copy could be kept, so it was removed")),
            Self::File { mode, bytes } => linkless::replace(path, bytes).map(|()| mode)?,
            Self::Folder { mode, entries } => {
                fs::create_dir(path)?;
                entries.iter().try_for_each(|(name, entry)| entry.restore(&path.join(name)))?;
                mode
            }
        };
        fs::set_permissions(path, PermissionsExt::from_mode(*mode))
    }
}
