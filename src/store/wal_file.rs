//! The write-ahead log as a file, for what SQLite does not tell: which frames it has dropped, and where a page is.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rusqlite::{Connection, ErrorCode};

use super::connection::MAX_LOCK_WAIT;
use super::{Store, vfs};
use crate::protocol::Result;

const HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: u64 = 24;

pub(super) struct WalFile {
    pub file: File,
    pub page_size: u64,
    /// How many frames SQLite takes as committed.
    pub frames: u64,
}

struct FrameHeader {
    page: u32,
    is_commit: bool,
    /// The same as in the log's header, unless the frame is left from before the log began anew.
    salt: [u32; 2],
}

impl WalFile {
    /// None if there is no log, or if another process is checkpointing it.
    pub fn open(store: &Store, db: &Connection) -> Result<Option<Self>> {
        let frames: i64 = db.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1))?;
        let page_size = db.pragma_query_value(None, "page_size", |row| row.get::<_, u32>(0))?.into();
        let file = store.beside("-wal").and_then(|path| File::options().read(true).write(true).open(path).ok());
        Ok(file.zip(u64::try_from(frames).ok()).map(|(file, frames)| Self { file, page_size, frames }))
    }

    fn offset(&self, frame: u64) -> u64 {
        HEADER_BYTES + frame * (FRAME_HEADER_BYTES + self.page_size)
    }

    /// False if the log was emptied after its frames were counted.
    fn is_present(&self) -> bool {
        self.frames == 0 || self.file.metadata().is_ok_and(|file| file.len() >= self.offset(self.frames))
    }

    fn frame_header(&self, frame: u64) -> io::Result<FrameHeader> {
        let [page, database_pages, salt @ ..] = read_u32s::<4>(&self.file, self.offset(frame))?;
        Ok(FrameHeader { page, is_commit: database_pages != 0, salt })
    }

    /// SQLite ends the log, in silence, at the first frame with a wrong checksum. What a writer that failed leaves
    /// after that point has no commit, and no zeroed header.
    pub fn has_lost_commits(&self) -> io::Result<bool> {
        let length = self.file.metadata()?.len();
        for frame in (self.frames..).take_while(|frame| self.offset(frame + 1) <= length) {
            let (header, salt) = (self.frame_header(frame)?, read_u32s::<2>(&self.file, 16)?);
            if header.page == 0 || header.salt == [0; 2] || header.salt == salt && header.is_commit {
                return Ok(true);
            }
            if header.salt != salt {
                break;
            }
        }
        Ok(false)
    }

    /// Where the newest content of each page in the log begins.
    pub fn page_offsets(&self) -> io::Result<HashMap<u32, u64>> {
        let locate = |frame| Ok((self.frame_header(frame)?.page, self.offset(frame) + FRAME_HEADER_BYTES));
        (0..self.frames).map(locate).collect()
    }

    /// Cuts off what follows the last commit. Call this only in [`Store::with_wal_locked`].
    pub fn trim(&self) -> io::Result<()> {
        self.file.set_len(if self.frames == 0 { 0 } else { self.offset(self.frames) })
    }
}

/// Reads numbers as SQLite's files hold them.
pub(super) fn read_u32s<const N: usize>(file: &File, offset: u64) -> io::Result<[u32; N]> {
    let mut bytes = [[0; 4]; N];
    file.read_exact_at(bytes.as_flattened_mut(), offset)?;
    Ok(bytes.map(u32::from_be_bytes))
}

impl Store {
    /// A second connection, which waits for a lock only a moment. None for a store in memory.
    pub(super) fn short_wait_connection(&self) -> Result<Option<Connection>> {
        let Some(path) = &self.path else { return Ok(None) };
        let db = vfs::connect(path)?;
        db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.busy_timeout(MAX_LOCK_WAIT)?;
        Ok(Some(db))
    }

    /// Runs `body` while nobody can write to the log. Does nothing if others are writing now.
    pub(super) fn with_wal_locked(&self, body: impl FnOnce(&WalFile) -> Result<()>) -> Result<()> {
        let Some(db) = self.short_wait_connection()? else { return Ok(()) };
        let version = || db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
        // The frames cannot be counted inside a transaction, so the count holds only if nothing came between.
        let counted_at = version()?;
        let wal = WalFile::open(self, &db)?;
        match db.execute_batch("BEGIN IMMEDIATE") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => return Ok(()),
            begun => begun?,
        }
        match wal {
            Some(wal) if version()? == counted_at && wal.is_present() => body(&wal),
            _ => Ok(()),
        }
    }
}
