//! Deletes sessions, and clears the files of all that they held.

use std::time::{Duration, Instant};

use super::connection::MAX_LOCK_WAIT;
use super::error::is_disk_full;
use super::search::Erasure;
use super::{SessionKey, Store};
use crate::protocol::Result;

/// Up to this size, writing the whole store afresh is quick, and the surest way to leave nothing.
const SMALL_STORE_BYTES: i64 = 4 << 20;
/// Up to this size, a store that is mostly free pages is written afresh too. Other writers wait for that.
const MAX_COMPACTED_BYTES: i64 = 64 << 20;
const INDEX_PAGES_PER_TRANSACTION: i64 = 1000;
/// Erasing one turn in place takes about as long as merging the index of this many.
const MERGED_PER_ERASED: u32 = 500;
/// Beyond this, erasing in place would hold the write lock for seconds.
const MAX_TURNS_ERASED: u32 = 100;
const TURNS_PER_TRANSACTION: u32 = 500;
/// How long a reader may keep the write-ahead log from being emptied.
const READER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Deletion {
    /// The sessions that a turn began in since the caller looked. They were left whole.
    pub spared: Vec<SessionKey>,
    /// False if a reader kept the log, which still holds deleted text, from being emptied.
    pub is_log_empty: bool,
    /// False if the disk had no room for the search index.
    pub is_index_complete: bool,
}

impl Store {
    /// Deletes the sessions that have no live turn and were last active before `before`. Each goes
    /// wholly or not at all, and others can write between them.
    pub fn delete_sessions(&self, sessions: &[SessionKey], before: i64) -> Result<Deletion> {
        match self.delete_in_large_steps(sessions, before) {
            Err(error) if is_disk_full(&error) => self.delete_on_full_disk(sessions, before),
            outcome => outcome,
        }
    }

    fn delete_in_large_steps(&self, sessions: &[SessionKey], before: i64) -> Result<Deletion> {
        let sizes = self.read(|| sessions.iter().map(|&key| self.count_turns(key)).collect::<Result<Vec<_>>>())?;
        let erasure = self.cheapest_erasure(sizes.iter().sum())?;
        let mut spared = Vec::new();
        let mut rest = sessions.iter().zip(sizes).peekable();
        while rest.peek().is_some() {
            let mut batch = Vec::new();
            let mut turns = 0;
            while turns < TURNS_PER_TRANSACTION
                && let Some((&key, size)) = rest.next()
            {
                batch.push(key);
                turns += size.max(1);
            }
            spared.extend(self.write_and_yield(|| self.delete_batch(&batch, before, erasure))?);
        }
        self.erase_deleted_text()?;
        let is_log_empty = self.empty_wal()?;
        self.give_back_space()?;
        Ok(Deletion { spared, is_log_empty, is_index_complete: true })
    }

    fn count_turns(&self, session: SessionKey) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM turns WHERE key BETWEEN ? AND ?", session.turn_range())?.unwrap_or(0))
    }

    fn cheapest_erasure(&self, turns: u32) -> Result<Erasure> {
        let sql = "SELECT 1 FROM turns LIMIT 1 OFFSET ?";
        let is_few = turns <= MAX_TURNS_ERASED && self.value::<i64>(sql, [turns * MERGED_PER_ERASED])?.is_some();
        Ok(if is_few { Erasure::InPlace } else { Erasure::Marked })
    }

    /// Gives the sessions that were spared because they are in use.
    pub(super) fn delete_batch(&self, batch: &[SessionKey], before: i64, erasure: Erasure) -> Result<Vec<SessionKey>> {
        let (mut deletable, mut spared) = (Vec::new(), Vec::new());
        for &key in batch {
            if self.is_in_use(key, before)? {
                spared.push(key);
            } else if self.has_session(key)? {
                deletable.push(key);
            }
        }
        self.unindex_sessions(&deletable, erasure)?;
        deletable.iter().try_for_each(|&key| self.delete_rows(key))?;
        if erasure == Erasure::Marked {
            self.execute("INSERT INTO owed_merges DEFAULT VALUES", [])?;
        }
        Ok(spared)
    }

    pub(super) fn is_in_use(&self, session: SessionKey, before: i64) -> Result<bool> {
        let active = self.value::<i64>("SELECT modified_at FROM sessions WHERE key = ?", [session])?;
        Ok(active >= Some(before) || self.has_live_turn(session)?)
    }

    fn delete_rows(&self, session: SessionKey) -> Result<()> {
        for dead in self.unfinished_turns(session)? {
            self.remove_lock(dead);
        }
        self.execute("DELETE FROM blocks WHERE turn_key BETWEEN ? AND ?", session.turn_range())?;
        self.execute("DELETE FROM change_sets WHERE turn_key BETWEEN ? AND ?", session.turn_range())?;
        self.execute("DELETE FROM turns WHERE key BETWEEN ? AND ?", session.turn_range())?;
        for sql in [
            "DELETE FROM blobs WHERE sha256 IN (SELECT sha256 FROM blob_users WHERE session_key = ?1)
                 AND NOT EXISTS (SELECT 1 FROM blob_users WHERE sha256 = blobs.sha256 AND session_key != ?1)",
            "DELETE FROM blob_users WHERE session_key = ?",
            "DELETE FROM attachments WHERE session_key = ?",
            "DELETE FROM events WHERE session_key = ?",
            "DELETE FROM extension_state WHERE extension = '' AND key = (SELECT id FROM sessions WHERE key = ?)",
            "DELETE FROM sessions WHERE key = ?",
        ] {
            self.execute(sql, [session])?;
        }
        self.connection().transaction.to_notify.borrow_mut().insert(session);
        Ok(())
    }

    /// Also finishes the work of a deletion that was stopped half way.
    fn erase_deleted_text(&self) -> Result<()> {
        self.write(|| self.delete_unused_prefixes())?;
        if self.used_and_free_bytes()?.0 <= SMALL_STORE_BYTES {
            self.write(|| {
                self.rebuild_index();
                self.execute("DELETE FROM owed_merges", [])
            })?;
        }
        self.merge_owed(INDEX_PAGES_PER_TRANSACTION, &|| Ok(()))?;
        self.refill_index(&|| Ok(()))?;
        self.compact()
    }

    pub(super) fn delete_unused_prefixes(&self) -> Result<usize> {
        self.execute(
            "DELETE FROM prefixes WHERE id NOT IN (SELECT prefix_id FROM sessions WHERE prefix_id IS NOT NULL)",
            [],
        )
    }

    /// Merges the search index if it still holds words that were only marked as deleted.
    pub(super) fn merge_owed(&self, pages: i64, after_step: &dyn Fn() -> Result<()>) -> Result<()> {
        let Some(owed) = self.value::<i64>("SELECT max(id) FROM owed_merges", [])? else { return Ok(()) };
        self.merge_index(pages, after_step)?;
        self.write(|| self.execute("DELETE FROM owed_merges WHERE id <= ?", [owed])).map(drop)
    }

    fn used_and_free_bytes(&self) -> Result<(i64, i64)> {
        let sql = "SELECT (page_count - freelist_count) * page_size, freelist_count * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        Ok(self.row(sql, [], |row| row.try_into())?.unwrap_or_default())
    }

    /// Writes the store afresh, where that is quick and there is room.
    pub(super) fn compact(&self) -> Result<()> {
        let (used, free) = self.used_and_free_bytes()?;
        let is_quick = used <= SMALL_STORE_BYTES || used <= free.min(MAX_COMPACTED_BYTES);
        // It is written to a temporary file, to the log, and then perhaps into holes.
        if is_quick && 3 * used as u64 + self.wal_bytes() < self.available_bytes() {
            self.connection().db.execute_batch("VACUUM")?;
        }
        Ok(())
    }

    /// While the log is not empty, a reader may still need the pages that have been freed.
    pub(super) fn give_back_space(&self) -> Result<()> {
        self.with_wal_locked(|wal| if wal.frames == 0 { self.discard_free_pages(wal) } else { Ok(()) })
    }

    /// False if a reader prevents it. A checkpoint holds up writers while it waits, so each try waits only a moment.
    pub(super) fn empty_wal(&self) -> Result<bool> {
        let Some(db) = self.short_wait_connection()? else { return Ok(true) };
        let deadline = Instant::now() + READER_TIMEOUT;
        loop {
            let is_busy: bool = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            if !is_busy || Instant::now() > deadline {
                return Ok(!is_busy);
            }
            std::thread::sleep(MAX_LOCK_WAIT);
        }
    }
}
