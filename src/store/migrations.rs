//! Brings a database to the current format, and refuses one that is not ours to change.

use std::time::Duration;

use rusqlite::ErrorCode;

use super::Store;
use crate::protocol::{Error, Kind, Result};

/// The format version is the number of these that were applied. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_sessions.sql"),
    include_str!("migrations/002_change_sets.sql"),
    include_str!("migrations/003_extension_state.sql"),
    include_str!("migrations/004_rising_search_rows.sql"),
];

/// The search index of an earlier format is built anew.
const FIRST_WITH_PRESENT_INDEX: usize = 4;

/// "vis1", in the file's header.
pub(super) const APPLICATION_ID: i64 = 0x7669_7331;

impl Store {
    pub(super) fn migrate(&self) -> Result<()> {
        let version = self.read(|| self.format_version())?;
        let set_aside = self.set_damaged_log_aside();
        if version == MIGRATIONS.len() {
            // A store that cannot be written can still be read.
            return Ok(());
        }
        set_aside?;
        self.enable_wal()?;
        self.write(|| {
            // Another first run may have got here before us.
            let version = self.format_version()?;
            for migration in &MIGRATIONS[version..] {
                self.link().db.execute_batch(migration)?;
            }
            if version < FIRST_WITH_PRESENT_INDEX {
                self.rebuild_index();
            }
            self.link().db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(self.link().db.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?)
        })
    }

    fn format_version(&self) -> Result<usize> {
        let pragma = |name| self.link().db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        if pragma("application_id")? != APPLICATION_ID {
            return match self.link().db.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))? {
                0_i64 => Ok(0),
                _ => Err(Error::new(Kind::Store, "it is another program's database")
                    .with_hint("it was left untouched; set VIS_HOME to another folder")),
            };
        }
        let version = pragma("user_version")?;
        usize::try_from(version).ok().filter(|&version| version <= MIGRATIONS.len()).ok_or_else(|| {
            let message = format!("a newer vis wrote it (format {version}; this one reads up to {})", MIGRATIONS.len());
            Error::new(Kind::Store, message)
                .with_hint("it was left untouched; upgrade vis, or set VIS_HOME to another folder")
        })
    }

    /// SQLite does not call the busy handler for this change, so first runs that race retry here.
    fn enable_wal(&self) -> Result<()> {
        let mut tries_left = 6000;
        loop {
            // Pages of 8 KiB waste far less room on replies of a few KB than those of 4.
            match self.link().db.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL") {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && tries_left > 0 => {
                    tries_left -= 1;
                    std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}
