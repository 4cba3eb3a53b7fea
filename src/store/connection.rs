//! The store's one connection, which threads share, and the ways to run a statement on it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use rusqlite::{Connection, OptionalExtension, Params, Row};

use super::keys::{SessionKey, TurnKey};
use crate::protocol::Result;

/// The longest that a process sleeps between tries for the write lock.
pub(super) const MAX_LOCK_WAIT: Duration = Duration::from_micros(200 << 7);

/// Clones share one connection, and may be on different threads.
#[derive(Clone)]
pub struct Store {
    pub(super) shared: Arc<SharedConnection>,
    /// None for a store in memory.
    pub(super) path: Option<PathBuf>,
}

pub(super) struct SharedConnection {
    pub state: ReentrantMutex<ConnectionState>,
    pub waiting_writers: AtomicUsize,
}

pub(super) struct ConnectionState {
    pub db: Connection,
    pub transaction: TransactionState,
    /// Read at the first commit. A database in WAL mode cannot change it.
    pub page_size: OnceCell<u64>,
    /// Whether several writers have ever shared a commit.
    pub has_shared_commits: Cell<bool>,
}

/// What belongs to the open transaction.
#[derive(Default)]
pub(super) struct TransactionState {
    /// Sessions whose followers are woken once it commits.
    pub to_notify: RefCell<BTreeSet<SessionKey>>,
    pub unindexed: RefCell<Unindexed>,
    /// Whether the thread that holds the connection is in the body of a read or a write.
    pub is_in_body: Cell<bool>,
    /// How many have written in it.
    pub writers: Cell<u32>,
    pub commit: RefCell<Arc<Commit>>,
}

/// What the open transaction has changed. It is indexed just before the commit, from what is stored by then.
#[derive(Clone, Default)]
pub(super) struct Unindexed {
    pub titles: BTreeSet<SessionKey>,
    pub turns: BTreeSet<TurnKey>,
    pub needs_rebuild: bool,
}

/// How a transaction ended, for all the writers that shared it.
#[derive(Default)]
pub(super) struct Commit {
    pub outcome: OnceLock<Result<()>>,
    /// Set by the first writer that needs the commit on disk.
    pub synced: OnceLock<Result<()>>,
}

impl Store {
    pub(super) fn new(db: Connection, path: Option<PathBuf>) -> Self {
        let state = ConnectionState {
            db,
            transaction: TransactionState::default(),
            page_size: OnceCell::new(),
            has_shared_commits: Cell::new(false),
        };
        Self { shared: Arc::new(SharedConnection { state: state.into(), waiting_writers: 0.into() }), path }
    }

    /// Waits until no other thread holds the connection.
    pub(super) fn connection(&self) -> ReentrantMutexGuard<'_, ConnectionState> {
        self.shared.state.lock()
    }

    /// The database's path with this ending added.
    pub(super) fn beside(&self, ending: &str) -> Option<PathBuf> {
        Some(with_ending(self.path.as_ref()?, ending))
    }

    /// The folder of the database.
    pub fn home(&self) -> Option<&Path> {
        self.path.as_ref()?.parent()
    }

    pub fn is_in_memory(&self) -> bool {
        self.path.is_none()
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection().db.prepare_cached(sql)?.execute(params)?)
    }

    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection().db.prepare_cached(sql)?.query_row(params, map).optional()?)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection().db.prepare_cached(sql)?.query_map(params, map)?.collect::<Result<_, _>>()?)
    }

    /// The first column of the first row; None for no row, or for NULL.
    pub(super) fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| row.get::<_, Option<T>>(0))?.flatten())
    }
}

pub(super) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), ending.as_ref()]).into()
}
