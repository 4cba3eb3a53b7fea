//! Deletes sessions on a full disk. Each transaction needs room in the log first, so they are as small as they
//! must be, and the room that one frees goes to the next.

use super::deletion::Deletion;
use super::error::is_disk_full;
use super::search::Erasure;
use super::{SessionKey, Store};
use crate::protocol::Result;

const MAX_SESSIONS_PER_TRANSACTION: usize = 256;
const EVENTS_PER_TRANSACTION: u32 = 500;
const BLOCKS_PER_TRANSACTION: u32 = 8;
const INDEX_PAGES_PER_TRANSACTION: i64 = 32;

impl Store {
    pub(super) fn delete_on_full_disk(&self, sessions: &[SessionKey], before: i64) -> Result<Deletion> {
        // Overwriting a freed page takes a page of the log. Discarding it erases it too.
        let erasing = if self.can_discard() { "FAST" } else { "ON" };
        self.connection().db.execute_batch(&format!("PRAGMA temp_store = MEMORY; PRAGMA secure_delete = {erasing}"))?;
        let outcome = self.delete_in_small_steps(sessions, before);
        // The cache may hold pages whose old text was erased from the file.
        self.connection().db.execute_batch("PRAGMA secure_delete = ON; PRAGMA shrink_memory")?;
        outcome
    }

    fn delete_in_small_steps(&self, sessions: &[SessionKey], before: i64) -> Result<Deletion> {
        let mut rest = sessions;
        let mut size = 1;
        let mut spared = Vec::new();
        let mut is_index_dropped = false;
        self.make_room_if_short()?;
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(size.min(rest.len()));
            let delete = || self.write_with_room(|| self.delete_batch(batch, before, Erasure::Marked));
            match unless_full(delete())? {
                Some(kept) => spared.extend(kept),
                None if batch.len() > 1 => {
                    size = batch.len().div_ceil(4);
                    continue;
                }
                // Taking words out of the index makes it grow at first, so it goes whole.
                None if !is_index_dropped => {
                    self.write_with_room(|| self.drop_index())?;
                    is_index_dropped = true;
                    continue;
                }
                None => {
                    self.delete_turns(batch[0], before)?;
                    spared.extend(delete()?);
                }
            }
            rest = later;
            size = MAX_SESSIONS_PER_TRANSACTION.min(size * 2);
        }
        self.write_with_room(|| self.delete_unused_prefixes())?;
        if unless_full(self.merge_owed(INDEX_PAGES_PER_TRANSACTION, &|| self.make_room_if_short()))?.is_none() {
            self.make_room()?;
            self.write_with_room(|| self.drop_index())?;
        }
        self.make_room()?;
        let is_index_complete = unless_full(self.refill_index(&|| self.make_room_if_short()))?.is_some();
        self.make_room()?;
        if !is_index_complete {
            // A part of the index is of no use, and has taken all the room.
            self.write_with_room(|| self.drop_index())?;
        }
        unless_full(self.compact())?;
        Ok(Deletion { spared, is_log_empty: self.make_room()?, is_index_complete })
    }

    /// Empties a session that is too large for one transaction, from its end. Stops if it comes back into use.
    /// Call this once the index is dropped.
    fn delete_turns(&self, session: SessionKey, before: i64) -> Result<()> {
        let step = |body: &dyn Fn() -> Result<usize>| {
            self.write_with_room(|| if self.is_in_use(session, before)? { Ok(0) } else { body() })
        };
        let events = "DELETE FROM events WHERE session_key = ?1
                      AND seq IN (SELECT seq FROM events WHERE session_key = ?1 ORDER BY seq DESC LIMIT ?2)";
        let blocks =
            "DELETE FROM blocks WHERE rowid IN (SELECT rowid FROM blocks WHERE turn_key = ? ORDER BY id DESC LIMIT ?)";
        while step(&|| self.execute(events, (session, EVENTS_PER_TRANSACTION)))? > 0 {}
        for turn in self.all_turns(session)?.into_iter().rev() {
            while step(&|| self.execute(blocks, (turn, BLOCKS_PER_TRANSACTION)))? > 0 {}
            step(&|| {
                self.execute("DELETE FROM change_sets WHERE turn_key = ?", [turn])?;
                self.execute("DELETE FROM turns WHERE key = ?", [turn])
            })?;
        }
        Ok(())
    }

    fn write_with_room<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.write(body);
        if outcome.is_err() {
            self.make_room()?;
        } else {
            self.make_room_if_short()?;
        }
        outcome
    }

    fn make_room_if_short(&self) -> Result<()> {
        if self.available_bytes() <= self.wal_bytes().saturating_mul(4).max(4 << 20) {
            self.make_room()?;
        }
        Ok(())
    }

    /// Empties the log into the database and discards the free pages. False if a reader kept the log from being emptied.
    fn make_room(&self) -> Result<bool> {
        self.release_reserve();
        self.trim_wal()?;
        let emptied = unless_full(self.empty_wal()).and_then(|emptied| match emptied {
            Some(is_empty) => Ok(is_empty),
            // The price is that a reader of a deleted session may now fail.
            None => self.with_wal_locked(|wal| self.discard_free_pages(wal)).and_then(|()| self.empty_wal()),
        });
        let outcome = emptied.and_then(|is_empty| self.give_back_space().map(|()| is_empty));
        // What the next transaction cannot take is there for checkpointing it.
        self.fill_reserve();
        outcome
    }

    /// A transaction that failed has left its pages in the log.
    fn trim_wal(&self) -> Result<()> {
        self.with_wal_locked(|wal| wal.trim().map_err(super::error::disk_full))
    }
}

fn unless_full<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if is_disk_full(&error) => Ok(None),
        outcome => outcome.map(Some),
    }
}
