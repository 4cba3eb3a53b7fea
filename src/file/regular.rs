//! Opens regular files only, so that reading never hangs.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags};

use super::locked::require_unlocked;

/// Opens a file for reading. Refuses FIFOs and devices, which may block or never end.
pub fn open_regular(path: &Path) -> io::Result<File> {
    open_regular_with(path, |flags| Ok(rustix::fs::open(path, flags, Mode::empty())?))
}

pub(super) fn open_regular_with(path: &Path, open: impl FnOnce(OFlags) -> io::Result<OwnedFd>) -> io::Result<File> {
    let check = |file: Metadata| {
        require_regular(FileType::from_raw_mode(file.mode() as _))?;
        require_unlocked(&file)
    };
    // Before, since opening a device can have effects; after, since the path may have been swapped.
    check(fs::metadata(path)?)?;
    let file = File::from(open(OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC)?);
    let opened = file.metadata()?;
    if let Err(refusal) = require_unlocked(&opened) {
        // Closing this descriptor would drop the store's locks.
        std::mem::forget(file);
        return Err(refusal);
    }
    check(opened)?;
    Ok(file)
}

pub(super) fn require_regular(kind: FileType) -> io::Result<()> {
    match kind {
        FileType::RegularFile => Ok(()),
        FileType::Directory => Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder")),
        _ => Err(io::Error::new(ErrorKind::InvalidInput, "it is a pipe, socket or device, not a regular file")),
    }
}
