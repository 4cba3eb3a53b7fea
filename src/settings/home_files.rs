//! Our JSON files in vis's home, and the lock that orders all changes to settings.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use serde::Serialize;

use crate::protocol::{Context, Kind, Result};

const LOCK: &str = "settings.lock";

/// Waits for other writers, and keeps them out until the file is dropped. Makes the home if need be.
pub fn lock(home: &Path) -> Result<File> {
    let lock = || {
        create_private_folder(home)?;
        let file = File::options().append(true).create(true).mode(0o600).open(home.join(LOCK))?;
        file.lock().map(|()| file)
    };
    lock()
        .or_kind(Kind::Io, || format!("cannot write in {}", home.display()))
        .map_err(|error| error.with_hint("set VIS_HOME to a writable folder"))
}

/// Waits for a change that is under way, and holds off the next. None if nothing was ever changed.
pub(super) fn lock_for_reading(home: &Path) -> Option<File> {
    File::open(home.join(LOCK)).ok().filter(|file| file.lock_shared().is_ok())
}

/// Replaces the file at once with one that nobody else could ever read.
pub fn write_private(path: &Path, content: &impl Serialize) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = crate::file::real_path(path)?;
        let folder = path.parent().unwrap_or(&path);
        create_private_folder(folder)?;
        let mut new = tempfile::Builder::new().prefix(".vis-").tempfile_in(folder)?;
        new.write_all(&serde_json::to_vec_pretty(content)?)?;
        new.as_file().sync_data()?;
        new.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().or_kind(Kind::Io, || format!("cannot write {}", path.display()))
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}
