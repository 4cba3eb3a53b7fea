//! What a file was at one moment, in enough detail to tell later whether it has changed.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use git2::{ObjectType, Oid};

use super::versions::{self, Copies, Objects, read};
use crate::protocol::{Version, sha256_hex};

/// Seconds and nanoseconds since the epoch.
pub(super) type Timestamp = (i64, i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stat {
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    pub modified: Timestamp,
    pub status_changed: Timestamp,
    pub is_link: bool,
}

impl Stat {
    /// None unless a regular file or a symbolic link is there.
    pub fn of(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().filter(|found| found.is_file() || found.is_symlink()).map(Self::from)
    }

    /// Errs towards yes, since file times come from a clock that ticks coarsely.
    pub fn is_touched_since(&self, moment: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.status_changed;
        let tick = if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let touched = Duration::new(seconds.max(0) as u64, nanoseconds as u32);
        touched + tick >= moment.duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}

impl From<Metadata> for Stat {
    fn from(metadata: Metadata) -> Self {
        Self {
            mode: metadata.mode(),
            size: metadata.size(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            status_changed: (metadata.ctime(), metadata.ctime_nsec()),
            is_link: metadata.is_symlink(),
        }
    }
}

#[derive(Debug)]
pub(super) enum Content {
    /// Git's index vouched for the file, so it was not read.
    Blob(Oid),
    /// It was read, and has this place among the copies if there was room.
    Read {
        sha256: String,
        copy: Option<u64>,
    },
    Unknown,
}

impl Content {
    pub fn read(path: &Path, stat: &Stat, copies: &Copies) -> Self {
        let whole = read(path, stat).filter(|bytes| bytes.len() as u64 == stat.size);
        whole.map_or(Self::Unknown, |bytes| Self::Read { sha256: sha256_hex(&bytes), copy: copies.add(&bytes) })
    }
}

#[derive(Debug)]
pub(super) struct FileState {
    pub stat: Stat,
    pub content: Content,
}

impl FileState {
    pub fn of(path: &Path, copies: &Copies) -> Option<Self> {
        Stat::of(path).map(|stat| Self { content: Content::read(path, &stat, copies), stat })
    }

    pub fn version(&self, path: &Path, copies: &Copies, objects: &mut Objects) -> Version {
        let bytes = match self.content {
            Content::Blob(id) => objects.checked_out(path, id, self.stat.size),
            Content::Read { copy: Some(place), .. } => copies.get(place, self.stat.size),
            Content::Read { copy: None, .. } | Content::Unknown => None,
        };
        versions::kept(&self.stat, bytes)
    }

    /// `taken` is no later than when this state was seen.
    pub fn differs_from(&self, path: &Path, now: Option<Stat>, taken: SystemTime) -> bool {
        let Some(now) = now else { return true };
        if (now.mode, now.size) != (self.stat.mode, self.stat.size) {
            return true;
        }
        // A write in the same clock tick as the last one would leave the times as they were.
        if now == self.stat && !now.is_touched_since(taken) {
            return false;
        }
        let same_content = match &self.content {
            Content::Blob(id) => read(path, &now).map(|bytes| is_checkout_of(*id, &bytes)),
            Content::Read { sha256, .. } => read(path, &now).map(|bytes| sha256_hex(&bytes) == *sha256),
            Content::Unknown => None,
        };
        !same_content.unwrap_or((now.modified, now.inode) == (self.stat.modified, self.stat.inode))
    }
}

/// Git may have checked the blob out with CRLF line ends.
fn is_checkout_of(blob: Oid, bytes: &[u8]) -> bool {
    let is_blob = |bytes: &[u8]| Oid::hash_object(ObjectType::Blob, bytes).is_ok_and(|id| id == blob);
    let without_cr = || {
        let kept = bytes.iter().enumerate().filter(|&(at, _)| !bytes[at..].starts_with(b"\r\n"));
        kept.map(|(_, &byte)| byte).collect::<Vec<_>>()
    };
    is_blob(bytes) || (bytes.contains(&b'\r') && is_blob(&without_cr()))
}
