//! The journal's file: a header and then steps, each whole or, at the end of a killed turn's, ignored.
//!
//! It is locked for as long as the turn's vis or supervisor lives, and its time says when vis was last alive.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The supervisor of a killed turn first ends its commands, and then looks at the files.
const SUPERVISOR_TIMEOUT: Duration = Duration::from_secs(30);
/// Raise it when a header or a step changes its shape, and keep a reader for each one that was released.
const FORMAT: &[u8] = b"vis journal 1\n";

pub(super) struct JournalLog {
    pub file: File,
    length: u64,
    /// What a full disk has refused so far.
    unwritten: Vec<u8>,
}

impl JournalLog {
    pub fn create(path: &Path, header: &impl Serialize) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(true).mode(0o600).open(path)?;
        // Without locks, as on some network disks, recovery only does not wait for the supervisor.
        let _ = file.try_lock();
        let mut log = Self { file, length: 0, unwritten: FORMAT.into() };
        log.append(header).map(|()| log)
    }

    /// Waits until no process of the turn can append to the file.
    pub fn open_abandoned(path: &Path) -> io::Result<File> {
        let (file, began) = (OpenOptions::new().read(true).write(true).open(path)?, Instant::now());
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && began.elapsed() < SUPERVISOR_TIMEOUT {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(file)
    }

    /// None if the turn was killed before the header was written.
    pub fn read<H: DeserializeOwned, S: DeserializeOwned>(file: File) -> io::Result<Option<(Self, H, Vec<S>)>> {
        let mut bytes = vec![0; file.metadata()?.len() as usize];
        file.read_exact_at(&mut bytes, 0)?;
        let Some(mut rest) = bytes.strip_prefix(FORMAT) else { return Ok(None) };
        let Some(header) = take(&mut rest) else { return Ok(None) };
        let steps = std::iter::from_fn(|| take(&mut rest)).collect();
        Ok(Some((Self { file, length: (bytes.len() - rest.len()) as u64, unwritten: Vec::new() }, header, steps)))
    }

    /// If it fails, the record is written with the next.
    pub fn append(&mut self, record: &impl Serialize) -> io::Result<()> {
        let bytes = postcard::to_stdvec(record).map_err(io::Error::other)?;
        self.unwritten.extend((bytes.len() as u64).to_le_bytes());
        self.unwritten.extend(bytes);
        self.file.write_all_at(&self.unwritten, self.length)?;
        self.length += std::mem::take(&mut self.unwritten).len() as u64;
        Ok(())
    }

    pub fn touch(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }
}

fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (record, rest) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    let record = postcard::from_bytes(record).ok()?;
    *bytes = rest;
    Some(record)
}
