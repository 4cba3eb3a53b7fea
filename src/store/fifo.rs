//! Named pipes in the store's `run` folder, by which processes signal each other.
//!
//! A pipe shows whether its reader lives, wakes either end without polling, and is closed by the
//! system when a process dies. Unlike inotify it is on every Unix, has no per-user limit, and costs
//! nothing to close.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;

use super::Store;
use crate::protocol::{Context, Kind, Result};

impl Store {
    pub(super) fn run_path(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        Some(self.beside("-run")?.join(name))
    }
}

/// The reading end of a pipe, whose name is removed when this is dropped.
pub(super) struct FifoReader {
    pub pipe: File,
    path: PathBuf,
}

impl FifoReader {
    pub fn create(path: PathBuf) -> Result<Self> {
        let pipe = make_and_open(&path)
            .or_kind(Kind::Store, || format!("cannot make the named pipe {}", path.display()))
            .map_err(|error| error.with_hint("set VIS_HOME to a writable folder on a local disk"))?;
        Ok(Self { pipe, path })
    }

    pub fn renamed(mut self, path: PathBuf) -> Result<Self> {
        std::fs::rename(&self.path, &path).or_kind(Kind::Store, || format!("cannot make {}", path.display()))?;
        self.path = path;
        Ok(self)
    }

    /// Waits until something was written, and takes all that was.
    pub async fn signalled(&self) -> Result<()> {
        let wait =
            async { Receiver::from_file_unchecked(self.pipe.try_clone()?)?.read(&mut [0; 4096]).await.map(drop) };
        wait.await.or_kind(Kind::Store, || format!("cannot listen on {}", self.path.display()))
    }
}

impl Drop for FifoReader {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

fn make_and_open(path: &Path) -> io::Result<File> {
    let name = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: `name` is a valid C string.
    while unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        let error = io::Error::last_os_error();
        match (error.kind(), path.parent()) {
            (ErrorKind::AlreadyExists, _) => std::fs::remove_file(path)?,
            (ErrorKind::NotFound, Some(folder)) => DirBuilder::new().recursive(true).mode(0o700).create(folder)?,
            _ => return Err(error),
        }
    }
    // Open for writing too, or the pipe would read as ended whenever it has no writer.
    OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// The writing end, or None if nobody reads the pipe.
pub(super) fn connect(path: &Path) -> io::Result<Option<File>> {
    match OpenOptions::new().write(true).custom_flags(libc::O_NONBLOCK).open(path) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENXIO | libc::ENOENT)) => Ok(None),
        opened => opened.map(Some),
    }
}
