//! The write-ahead log: syncing it, and folding it into the database.

use std::sync::Arc;
use std::time::Duration;

use super::Store;
use super::migrations::APPLICATION_ID;
use crate::protocol::{Context, Kind, Result};

/// A checkpoint costs several syncs, while each process that opens the store alone reads the whole
/// log. So the log is folded in at exit, and only once it has this many pages.
const MAX_PAGES: i64 = 128;
/// A file up to this size is kept to be written over, which syncs in half the time that growing it does.
const MAX_KEPT_BYTES: u64 = 4 << 20;

impl Store {
    /// Like [`Self::write`], and syncs it and all before it to disk.
    pub fn write_durably<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let value = self.write(body)?;
        // Syncing the log after the commit, not in it, keeps the write lock free for others.
        if let Some(log) = self.beside("-wal") {
            std::fs::File::open(&log)
                .and_then(|file| file.sync_data())
                .or_kind(Kind::Store, || format!("cannot sync {}", log.display()))?;
        }
        Ok(value)
    }

    pub(super) fn log_bytes(&self) -> u64 {
        self.beside("-wal").and_then(|log| log.metadata().ok()).map_or(0, |log| log.len())
    }

    /// If others are at work this does nothing, and the last of them to leave does it.
    fn fold_log(&self) -> rusqlite::Result<()> {
        let db = &self.link().db;
        let checkpoint = |mode| {
            db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))
        };
        db.busy_timeout(Duration::ZERO)?;
        if checkpoint("NOOP")?.1 <= MAX_PAGES {
            return Ok(());
        }
        let is_kept = self.log_bytes() <= MAX_KEPT_BYTES;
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
        if Arc::strong_count(&self.shared) == 1 && !self.is_in_memory() && self.link().db.total_changes() > 0 {
            let _ = self.fold_log();
        }
    }
}
