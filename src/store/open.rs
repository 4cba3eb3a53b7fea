//! Opens a store, and makes it if there is none.

use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::connection::MAX_LOCK_WAIT;
use super::error::{self, UNWRITABLE};
use super::{LOW_SPACE_BYTES, Store, space, vfs};
use crate::protocol::{Context, Error, Kind, Result};

/// More than the statements that a turn runs, so that none is compiled twice.
const CACHED_STATEMENTS: usize = 128;

impl Store {
    /// Makes the store if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            if !path.exists() {
                create_owner_only(path.parent().unwrap_or(path), path)
                    .or_kind(Kind::Store, || "it cannot be made".into())
                    .map_err(|error| error.with_hint(UNWRITABLE))?;
            }
            let store = Self::connect(path)?;
            for file in ["", "-shm"].into_iter().filter_map(|ending| store.beside(ending)) {
                crate::file::mark_locked(file);
            }
            tracing::debug!(?path, "opened the store");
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

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?, None)
    }

    fn prepare(mut db: Connection, path: Option<PathBuf>) -> Result<Self> {
        db.busy_handler(Some(wait_for_lock))?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let store = Self::new(db, path);
        store.migrate()?;
        // Deleted text is overwritten, so that a deleted session leaves nothing in free pages.
        store.connection().db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
        // A large sort would spill into a temporary file, likely on the same disk.
        if store.available_bytes() < LOW_SPACE_BYTES {
            store.connection().db.execute_batch("PRAGMA temp_store = MEMORY")?;
        }
        Ok(store)
    }
}

/// SQLite gives its other files the mode of the database.
fn create_owner_only(home: &Path, database: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(home)?;
    OpenOptions::new().append(true).create(true).mode(0o600).open(database).map(drop)
}

/// Waits about ten minutes in all. Transactions are short, so the first waits are too.
fn wait_for_lock(tries: i32) -> bool {
    let longest_micros = (200 << tries.clamp(0, 16)).min(MAX_LOCK_WAIT.as_micros() as u64);
    std::thread::sleep(Duration::from_micros(fastrand::u64(longest_micros / 2..longest_micros)));
    tries < 32_000
}
