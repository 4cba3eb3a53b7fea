//! The write-ahead log (WAL): syncing it, and checkpointing it into the database.

use std::sync::Arc;
use std::time::Duration;

use super::Store;
use super::migrations::APPLICATION_ID;
use crate::protocol::{Context, Kind, Result};

/// A checkpoint costs several syncs, while each process that opens the store alone reads the whole
/// log. So the log is checkpointed at exit, and only once it has this many pages.
const MAX_PAGES: i64 = 128;
/// A file up to this size is kept to be written over, which syncs in half the time that growing it does.
const MAX_KEPT_BYTES: u64 = 4 << 20;

impl Store {
    /// Puts every commit so far on disk.
    pub(super) fn sync_wal(&self) -> Result<()> {
        let Some(wal) = self.beside("-wal") else { return Ok(()) };
        let synced = std::fs::File::open(&wal).and_then(|file| file.sync_data());
        synced.or_kind(Kind::Store, || format!("cannot sync {}", wal.display()))
    }

    pub(super) fn wal_bytes(&self) -> u64 {
        self.beside("-wal").and_then(|wal| wal.metadata().ok()).map_or(0, |wal| wal.len())
    }

    /// Does nothing while other processes use the store. The last of them to exit checkpoints.
    fn checkpoint_at_exit(&self) -> rusqlite::Result<()> {
        let db = &self.connection().db;
        let checkpoint = |mode| {
            db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))
        };
        db.busy_timeout(Duration::ZERO)?;
        if checkpoint("NOOP")?.1 <= MAX_PAGES {
            return Ok(());
        }
        let is_kept = self.wal_bytes() <= MAX_KEPT_BYTES;
        let (is_busy, _): (bool, _) = checkpoint(if is_kept { "RESTART" } else { "TRUNCATE" })?;
        if !is_busy {
            self.release_extra_reserve();
        }
        if is_kept && !is_busy {
            // Only a write begins the log anew. Without one, the next process would take its pages for new.
            db.pragma_update(None, "application_id", APPLICATION_ID)?;
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if Arc::strong_count(&self.shared) == 1 && !self.is_in_memory() && self.connection().db.total_changes() > 0 {
            let _ = self.checkpoint_at_exit();
        }
    }
}
