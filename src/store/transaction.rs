//! Transactions on a connection that threads may share.
//!
//! Writers that meet at the connection share a commit: each does its work in a savepoint, and the
//! last of them commits for all. A page that they all change is then logged once, not once for each.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use rusqlite::Connection;

use super::search::Unindexed;
use super::{SessionKey, Store};
use crate::protocol::{Error, Kind, Result};

/// Bounds how long the first writer, and other processes, wait.
const MAX_WRITERS_PER_COMMIT: u32 = 64;

pub(super) struct Shared {
    link: ReentrantMutex<Link>,
    waiting_writers: AtomicUsize,
}

pub(super) struct Link {
    pub db: Connection,
    /// Sessions whose followers are woken when the open transaction commits.
    pub to_notify: RefCell<BTreeSet<SessionKey>>,
    pub unindexed: RefCell<Unindexed>,
    /// Whether the thread that holds the link is in the body of a read or a write.
    is_in_body: Cell<bool>,
    /// How many have written in the open transaction.
    writers: Cell<u32>,
    commit: RefCell<Commit>,
}

/// How the open transaction ends.
type Commit = Arc<OnceLock<Result<()>>>;

impl Shared {
    pub fn new(db: Connection) -> Self {
        let (to_notify, unindexed, is_in_body, writers, commit) = Default::default();
        Self { link: Link { db, to_notify, unindexed, is_in_body, writers, commit }.into(), waiting_writers: 0.into() }
    }
}

impl Link {
    fn run(&self, sql: &str) -> Result<()> {
        Ok(self.db.prepare_cached(sql)?.execute([]).map(drop)?)
    }

    /// A panic is held back, so that the transaction is ended and nobody waits for it for ever.
    fn in_body<T>(&self, body: impl FnOnce() -> T) -> std::thread::Result<T> {
        self.is_in_body.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(body));
        self.is_in_body.set(false);
        outcome
    }
}

impl Store {
    pub(super) fn link(&self) -> ReentrantMutexGuard<'_, Link> {
        self.shared.link.lock()
    }

    /// Whether this thread is in the body of a read or a write.
    pub fn is_in_transaction(&self) -> bool {
        self.link().is_in_body.get()
    }

    /// Runs `body` on one snapshot.
    pub fn read<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let link = self.link();
        if link.is_in_body.get() {
            return body();
        }
        let is_own = link.db.is_autocommit();
        if is_own {
            link.db.execute_batch("BEGIN")?;
        }
        let outcome = link.in_body(body);
        if is_own {
            let _ = link.db.execute_batch("ROLLBACK");
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Runs `body` wholly or not at all, or as part of the write that is under way. Once this returns
    /// it survives the death of the process, but not yet a power cut.
    pub fn write<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        self.shared.waiting_writers.fetch_add(1, Ordering::SeqCst);
        let link = self.link();
        self.shared.waiting_writers.fetch_sub(1, Ordering::SeqCst);
        if link.is_in_body.get() {
            return body();
        }
        let (is_first, commit, unindexed) =
            (link.writers.get() == 0, link.commit.borrow().clone(), link.unindexed.borrow().clone());
        let began = link.run(if is_first { "BEGIN IMMEDIATE" } else { "SAVEPOINT writer" });
        let outcome = link.in_body(|| began.and_then(|()| body()));
        let has_succeeded = matches!(outcome, Ok(Ok(_)));
        let ended = match (has_succeeded, is_first) {
            (true, true) => Ok(()),
            (true, false) => link.run("RELEASE writer"),
            (false, true) => Err(Error::new(Kind::Store, "the transaction was given up")),
            // This fails if SQLite has rolled everything back, as it may on a full disk.
            (false, false) => link.db.execute_batch("ROLLBACK TO writer; RELEASE writer").map_err(Into::into),
        };
        if !has_succeeded {
            link.unindexed.replace(unindexed);
        }
        link.writers.update(|writers| writers + 1);
        let is_last = self.shared.waiting_writers.load(Ordering::SeqCst) == 0;
        if ended.is_err() || is_last || link.writers.get() == MAX_WRITERS_PER_COMMIT {
            self.end_transaction(&link, ended);
        }
        drop(link);
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
        commit.wait().clone().map(|()| value)
    }

    fn end_transaction(&self, link: &Link, so_far: Result<()>) {
        let outcome = link.in_body(|| {
            so_far?;
            self.update_index()?;
            self.allocate_growth()?;
            link.run("COMMIT")
        });
        let outcome = outcome.unwrap_or_else(|_| Err(Error::new(Kind::Store, "the search index could not be updated")));
        let to_notify = link.to_notify.take();
        if outcome.is_ok() {
            to_notify.into_iter().for_each(|session| self.notify_listeners(session));
        } else {
            let _ = link.db.execute_batch("ROLLBACK");
            link.unindexed.take();
        }
        link.writers.set(0);
        let _ = link.commit.take().set(outcome);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_that_fails_takes_nothing_from_those_that_share_its_commit() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).unwrap();
        let write = |number: i64| {
            store.write(|| {
                store.execute("INSERT INTO owed_merges VALUES (?)", [number])?;
                // The first holds on until all the others wait, so that they join it.
                while number == 0 && store.shared.waiting_writers.load(Ordering::SeqCst) < 9 {
                    std::thread::yield_now();
                }
                if number % 3 == 1 { Err(Error::new(Kind::Usage, "no")) } else { Ok(store.link().writers.get()) }
            })
        };
        let seen_elsewhere = |number: i64| {
            let other = Store::open(home.path()).unwrap();
            other.value::<i64>("SELECT 1 FROM owed_merges WHERE id = ?", [number]).unwrap().is_some()
        };
        std::thread::scope(|scope| {
            for number in 0..10 {
                scope.spawn(move || {
                    let earlier_writers = write(number).ok();
                    assert_eq!(earlier_writers.map(|count| count > 0), (number % 3 != 1).then_some(number > 0));
                    assert_eq!(seen_elsewhere(number), number % 3 != 1);
                });
                while number == 0 && !store.shared.link.is_locked() {
                    std::thread::yield_now();
                }
            }
        });
    }
}
