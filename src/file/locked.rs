//! Files on which this process holds POSIX locks. Closing any descriptor of one would drop them all.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;

type FileIdentity = (u64, u64);

static LOCKED: RwLock<Vec<(PathBuf, FileIdentity)>> = RwLock::new(Vec::new());

/// From now on `open_regular` refuses this file, by whatever name or link it is reached.
pub fn mark_locked(path: PathBuf) {
    let Some(identity) = identity_at(&path) else { return };
    let mut locked = LOCKED.write();
    locked.retain(|(known, _)| *known != path);
    locked.push((path, identity));
}

pub(super) fn require_unlocked(file: &Metadata) -> io::Result<()> {
    let wanted = (file.dev(), file.ino());
    let locked = LOCKED.read();
    // The number of a file that was removed may have gone to another.
    if locked.iter().any(|(path, identity)| *identity == wanted && identity_at(path) == Some(wanted)) {
        return Err(io::Error::other("it is part of vis's own store, which is in use"));
    }
    Ok(())
}

fn identity_at(path: &Path) -> Option<FileIdentity> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}
