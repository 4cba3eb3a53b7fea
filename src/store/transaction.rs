//! Transactions on a connection that threads may share.
//!
//! Writers that meet at the connection share a commit: each does its work in a savepoint, and the
//! last of them commits for all. A page that they all change is then logged once, not once for each.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use parking_lot::ReentrantMutexGuard;

use super::Store;
use super::connection::{Commit, ConnectionState, MAX_LOCK_WAIT};
use crate::protocol::{Error, Kind, Result};

/// Bounds how long the first writer, and other processes, wait.
const MAX_WRITERS_PER_COMMIT: u32 = 64;

impl ConnectionState {
    fn run(&self, sql: &str) -> Result<()> {
        Ok(self.db.prepare_cached(sql)?.execute([]).map(drop)?)
    }

    /// A panic is held back, so that the transaction is ended and nobody waits for it for ever.
    fn in_body<T>(&self, body: impl FnOnce() -> T) -> std::thread::Result<T> {
        self.transaction.is_in_body.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(body));
        self.transaction.is_in_body.set(false);
        outcome
    }
}

impl Store {
    /// Whether this thread is in the body of a read or a write.
    pub fn is_in_transaction(&self) -> bool {
        self.connection().transaction.is_in_body.get()
    }

    /// Runs `body` on one snapshot.
    pub fn read<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let connection = self.connection();
        if connection.transaction.is_in_body.get() {
            return body();
        }
        let is_own = connection.db.is_autocommit();
        if is_own {
            connection.run("BEGIN")?;
        }
        let outcome = connection.in_body(body);
        if is_own {
            let _ = connection.run("ROLLBACK");
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Runs `body` wholly or not at all, or as part of the write that is under way. Once this returns
    /// it survives the death of the process, but not yet a power cut.
    pub fn write<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let (value, _) = self.write_and_commit(body)?;
        Ok(value)
    }

    /// Like [`Self::write`], and syncs it and all before it to disk.
    pub fn write_durably<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let (value, commit) = self.write_and_commit(body)?;
        // Syncing after the commit, not in it, keeps the write lock free for others.
        match commit {
            Some(commit) => commit.synced.get_or_init(|| self.sync_wal()).clone()?,
            None => self.sync_wal()?,
        }
        Ok(value)
    }

    /// Like [`Self::write`], for one of a long run: after a slow one, other writers get their chance.
    pub(super) fn write_and_yield<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let began = Instant::now();
        let value = self.write(body)?;
        std::thread::sleep(MAX_LOCK_WAIT.min(began.elapsed() / 4));
        Ok(value)
    }

    /// Gives the commit that holds the write too, or None inside another body, which has yet to commit.
    fn write_and_commit<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<(T, Option<Arc<Commit>>)> {
        self.shared.waiting_writers.fetch_add(1, Ordering::SeqCst);
        let connection = self.connection();
        self.shared.waiting_writers.fetch_sub(1, Ordering::SeqCst);
        let transaction = &connection.transaction;
        if transaction.is_in_body.get() {
            return Ok((body()?, None));
        }
        let is_first = transaction.writers.get() == 0;
        let commit = transaction.commit.borrow().clone();
        let unindexed_before = transaction.unindexed.borrow().clone();

        let began = connection.run(if is_first { "BEGIN IMMEDIATE" } else { "SAVEPOINT writer" });
        let outcome = connection.in_body(|| began.and_then(|()| body()));
        let has_succeeded = matches!(outcome, Ok(Ok(_)));
        let ended = match (has_succeeded, is_first) {
            (true, true) => Ok(()),
            (true, false) => connection.run("RELEASE writer"),
            (false, true) => Err(Error::new(Kind::Store, "the transaction was given up")),
            // This fails if SQLite has rolled everything back, as it may on a full disk.
            (false, false) => connection.db.execute_batch("ROLLBACK TO writer; RELEASE writer").map_err(Into::into),
        };
        if !has_succeeded {
            transaction.unindexed.replace(unindexed_before);
        }

        transaction.writers.update(|writers| writers + 1);
        let is_last = self.shared.waiting_writers.load(Ordering::SeqCst) == 0;
        if ended.is_err() || is_last || transaction.writers.get() == MAX_WRITERS_PER_COMMIT {
            self.end_transaction(connection, ended);
        } else {
            drop(connection);
        }
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
        commit.outcome.wait().clone()?;
        Ok((value, Some(commit)))
    }

    /// Commits unless `so_far` is an error, and tells the transaction's writers how it went.
    fn end_transaction(&self, connection: ReentrantMutexGuard<'_, ConnectionState>, so_far: Result<()>) {
        let outcome = connection.in_body(|| {
            so_far?;
            self.update_index()?;
            self.allocate_growth()?;
            connection.run("COMMIT")
        });
        let outcome = outcome.unwrap_or_else(|_| Err(Error::new(Kind::Store, "the search index could not be updated")));
        let transaction = &connection.transaction;
        if outcome.is_err() {
            let _ = connection.db.execute_batch("ROLLBACK");
            transaction.unindexed.take();
        }
        let writers = transaction.writers.take();
        if writers > 1 && !connection.has_shared_commits.replace(true) {
            // A savepoint keeps a copy of each page that it changes, and beyond 64 KiB SQLite puts those in a new
            // temporary file. Submitting a turn changes more than that.
            let _ = connection.db.execute_batch("PRAGMA temp_store = MEMORY");
        }
        let to_notify = transaction.to_notify.take();
        let commit = transaction.commit.take();

        // Waking followers takes a system call for each session, which the next writers need not wait for.
        drop(connection);
        if outcome.is_ok() {
            for session in to_notify {
                self.notify_listeners(session);
            }
        }
        let _ = commit.outcome.set(outcome);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_that_fails_takes_nothing_from_those_that_share_its_commit() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&home.path().join("vis.db")).unwrap();
        let write = |number: i64| {
            store.write(|| {
                store.execute("INSERT INTO owed_merges VALUES (?)", [number])?;
                // The first holds on until all the others wait, so that they join it.
                while number == 0 && store.shared.waiting_writers.load(Ordering::SeqCst) < 9 {
                    std::thread::yield_now();
                }
                if number % 3 == 1 {
                    Err(Error::new(Kind::Usage, "no"))
                } else {
                    Ok(store.connection().transaction.writers.get())
                }
            })
        };
        let seen_elsewhere = |number: i64| {
            let other = Store::open(&home.path().join("vis.db")).unwrap();
            other.value::<i64>("SELECT 1 FROM owed_merges WHERE id = ?", [number]).unwrap().is_some()
        };
        std::thread::scope(|scope| {
            for number in 0..10 {
                scope.spawn(move || {
                    let earlier_writers = write(number).ok();
                    assert_eq!(earlier_writers.map(|count| count > 0), (number % 3 != 1).then_some(number > 0));
                    assert_eq!(seen_elsewhere(number), number % 3 != 1);
                });
                while number == 0 && !store.shared.state.is_locked() {
                    std::thread::yield_now();
                }
            }
        });
    }
}
