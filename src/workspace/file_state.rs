//! What a file was at one moment, in enough detail to tell later whether it has changed.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Seconds and nanoseconds since the epoch.
pub(super) type Timestamp = (i64, i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Whether nothing differs but what a rename or a new link changes.
    pub fn is_same_file(&self, other: &Self) -> bool {
        *self == Self { status_changed: self.status_changed, ..*other }
    }

    /// Whether the status changed after `moment`. Errs towards no.
    pub fn is_touched_after(&self, moment: SystemTime) -> bool {
        let since_epoch = moment.duration_since(UNIX_EPOCH).unwrap_or_default();
        self.status_changed > (since_epoch.as_secs() as i64, since_epoch.subsec_nanos().into())
    }

    /// Whether the status may have changed since `moment`. Errs towards yes, as the clock of file times is coarse.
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

impl From<&rustix::fs::Stat> for Stat {
    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    fn from(found: &rustix::fs::Stat) -> Self {
        Self {
            mode: found.st_mode as u32,
            size: found.st_size as u64,
            inode: found.st_ino as u64,
            modified: (found.st_mtime as i64, found.st_mtime_nsec as i64),
            status_changed: (found.st_ctime as i64, found.st_ctime_nsec as i64),
            is_link: rustix::fs::FileType::from_raw_mode(found.st_mode).is_symlink(),
        }
    }
}
