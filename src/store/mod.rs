//! The SQLite store, where all processes meet. All SQL lives here.

mod attachments;
mod blobs;
mod blocks;
mod bulk;
mod changes;
mod claim;
mod columns;
mod commit_listener;
mod deletion;
mod encryption;
mod error;
mod events;
mod extension_state;
mod fifo;
mod full_disk;
mod health;
mod keys;
mod large_copies;
mod ledger;
mod log;
mod log_file;
mod migrations;
mod prefixes;
mod search;
mod sessions;
mod settings;
mod space;
mod transaction;
mod transfer;
mod turns;
mod vfs;

use std::ffi::OsString;
use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, Params, Row};

pub use attachments::{Pending, StoredAttachment};
pub use bulk::BulkWriter;
pub use changes::{SecretCopies, StoredChanges};
pub use claim::{TurnLock, TurnOwner};
pub use commit_listener::CommitListener;
pub use error::FREE_SPACE;
pub use keys::{SessionKey, TurnKey};
pub use ledger::{TurnFilter, UsageBy, UsageRow};
pub use search::{Found, Query, Rank};
pub use sessions::SessionFilter;
pub use settings::SettingsOwner;
pub use turns::{Idempotency, Standing, StoredTurn};

use crate::protocol::{Context, Error, Kind, Result};

const UNWRITABLE: &str = "set VIS_HOME to a writable folder, or use --ephemeral to store nothing";

/// With less than this on its disk, a store may soon be unable to grow.
pub const LOW_SPACE_BYTES: u64 = 64 << 20;

/// The longest that a process sleeps between tries for the write lock.
const LONGEST_LOCK_WAIT: Duration = Duration::from_micros(200 << 7);

/// Clones share one connection, and may be on different threads.
#[derive(Clone)]
pub struct Store {
    shared: Arc<transaction::Shared>,
    /// None for a store in memory.
    path: Option<PathBuf>,
}

impl Store {
    /// Opens the store in `home`, and makes it if there is none.
    pub fn open(home: &Path) -> Result<Self> {
        Self::open_file(&home.join("vis.db")).inspect(Self::fill_reserve)
    }

    pub fn open_file(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            if !path.exists() {
                create_owner_only(path.parent().unwrap_or(path), path)
                    .or_kind(Kind::Store, || "it cannot be made".into())
                    .map_err(|error| error.with_hint(UNWRITABLE))?;
            }
            let store = Self::connect(path)?;
            ["", "-shm"].into_iter().filter_map(|ending| store.beside(ending)).for_each(crate::file::mark_locked);
            Ok(store)
        };
        open().map_err(|error| Error { message: format!("cannot open {}: {}", path.display(), error.message), ..error })
    }

    /// Even a reader needs room for the `-shm` file. Where the reserve cannot give that, the store can only be read.
    fn connect(path: &Path) -> Result<Self> {
        let connect = |name: &Path| Self::prepare(vfs::connect(name)?, Some(path.to_owned()));
        let full = match connect(path) {
            Err(error) if error::is_disk_full(&error) => error,
            opened => return opened,
        };
        space::release_some_reserve(path);
        let escaped = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        connect(path).or_else(|_| connect(format!("file:{escaped}?readonly_shm=1").as_ref())).or(Err(full))
    }

    /// For commands that add nothing: where there is no store they see an empty one, and leave none.
    pub fn open_existing(home: &Path) -> Result<Self> {
        match home.join("vis.db").try_exists() {
            Ok(false) => Self::in_memory(),
            _ => Self::open_file(&home.join("vis.db")),
        }
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?, None)
    }

    /// The database's path with this ending added.
    fn beside(&self, ending: &str) -> Option<PathBuf> {
        Some(with_ending(self.path.as_ref()?, ending))
    }

    /// The folder of the database.
    pub fn home(&self) -> Option<&Path> {
        self.path.as_ref()?.parent()
    }

    pub fn is_in_memory(&self) -> bool {
        self.path.is_none()
    }

    fn prepare(mut db: Connection, path: Option<PathBuf>) -> Result<Self> {
        db.busy_handler(Some(wait_for_lock))?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.set_prepared_statement_cache_capacity(64);
        let store = Self { shared: Arc::new(transaction::Shared::new(db)), path };
        store.migrate()?;
        // Deleted text is overwritten, so that a deleted session leaves nothing in free pages.
        store.link().db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
        // A large sort would spill into a temporary file, likely on the same disk.
        if store.available_bytes() < LOW_SPACE_BYTES {
            store.link().db.execute_batch("PRAGMA temp_store = MEMORY")?;
        }
        Ok(store)
    }

    /// Like [`Self::write`], for one of a long run: after a slow one, those who wait get their chance.
    fn write_in_turns<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let began = Instant::now();
        let value = self.write(body)?;
        std::thread::sleep(LONGEST_LOCK_WAIT.min(began.elapsed() / 4));
        Ok(value)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.link().db.prepare_cached(sql)?.execute(params)?)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.link().db.prepare_cached(sql)?.query_row(params, map).optional()?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params, map: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.link().db.prepare_cached(sql)?.query_map(params, map)?.collect::<Result<_, _>>()?)
    }

    /// The first column of the first row; None for no row, or for NULL.
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| row.get::<_, Option<T>>(0))?.flatten())
    }
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), ending.as_ref()]).into()
}

/// SQLite gives its other files the mode of the database.
fn create_owner_only(home: &Path, database: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(home)?;
    OpenOptions::new().append(true).create(true).mode(0o600).open(database).map(drop)
}

/// Waits about ten minutes in all. Transactions are short, so the first waits are too.
fn wait_for_lock(tries: i32) -> bool {
    let longest_micros = (200 << tries.clamp(0, 16)).min(LONGEST_LOCK_WAIT.as_micros() as u64);
    std::thread::sleep(Duration::from_micros(fastrand::u64(longest_micros / 2..longest_micros)));
    tries < 32_000
}
