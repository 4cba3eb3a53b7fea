//! Brings a database to the current format, and refuses one that is not ours to change.

use std::time::Duration;

use rusqlite::ErrorCode;

use super::Store;
use crate::protocol::{Error, Kind, Result};

/// The first format that was released. Only development builds wrote earlier ones.
const FIRST_FORMAT: usize = 4;
/// It has the tables of [`FIRST_FORMAT`], and another search index. The home in `tests/promises/` has this format.
const FORMAT_WITH_OLD_INDEX: usize = 3;
const FIRST_SCHEMA: &str = include_str!("migrations/004_schema.sql");
/// Each leads from one format to the next, beginning at [`FIRST_FORMAT`]. A released one never changes.
const MIGRATIONS: &[&str] = &[];
const CURRENT_FORMAT: usize = FIRST_FORMAT + MIGRATIONS.len();

/// "vis1", in the file's header.
pub(super) const APPLICATION_ID: i64 = 0x7669_7331;

impl Store {
    pub(super) fn migrate(&self) -> Result<()> {
        let format = self.read(|| self.format())?;
        let set_aside = self.set_damaged_wal_aside();
        if format == Some(CURRENT_FORMAT) {
            // A store that cannot be written can still be read.
            return Ok(());
        }
        set_aside?;
        self.enable_wal()?;
        self.write(|| {
            let db = &self.connection().db;
            // Another first run may have got here before us.
            let format = self.format()?;
            match format {
                None => {
                    db.execute_batch(FIRST_SCHEMA)?;
                    self.set_index_version()?;
                }
                Some(FORMAT_WITH_OLD_INDEX) => self.rebuild_index(),
                Some(_) => {}
            }
            for migration in &MIGRATIONS[format.unwrap_or(0).saturating_sub(FIRST_FORMAT)..] {
                db.execute_batch(migration)?;
            }
            db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(db.pragma_update(None, "user_version", CURRENT_FORMAT as i64)?)
        })
    }

    /// None for a database that is still empty. Fails for a format that this vis cannot read.
    fn format(&self) -> Result<Option<usize>> {
        let db = &self.connection().db;
        let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        let refusal = |message: String, way_out: &str| {
            Err(Error::new(Kind::Store, message).with_hint(format!("it was left untouched; {way_out}")))
        };
        if pragma("application_id")? != APPLICATION_ID {
            return match db.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))? {
                0_i64 => Ok(None),
                _ => refusal("it is another program's database".into(), "set VIS_HOME to another folder"),
            };
        }
        let version = pragma("user_version")?;
        match usize::try_from(version) {
            Ok(0) => Ok(None),
            Ok(1..FORMAT_WITH_OLD_INDEX) => refusal(
                format!(
                    "a vis from before the first release wrote it (format {version}; \
                     this one reads from {FORMAT_WITH_OLD_INDEX} on)"
                ),
                "run `vis sessions export --all` with that vis, move vis.db and its -wal and -shm files aside, \
                 and import the result with this one",
            ),
            Ok(format) if format <= CURRENT_FORMAT => Ok(Some(format)),
            _ => refusal(
                format!("a newer vis wrote it (format {version}; this one reads up to {CURRENT_FORMAT})"),
                "upgrade vis, or set VIS_HOME to another folder",
            ),
        }
    }

    /// SQLite does not call the busy handler for this change, so first runs that race retry here.
    fn enable_wal(&self) -> Result<()> {
        let mut tries_left = 6000;
        loop {
            // Pages of 8 KiB waste far less room on replies of a few KB than those of 4.
            match self.connection().db.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL") {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && tries_left > 0 => {
                    tries_left -= 1;
                    std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_from_before_the_first_release_is_refused_untouched() {
        for version in 1..FORMAT_WITH_OLD_INDEX {
            let home = tempfile::tempdir().unwrap();
            let path = home.path().join("vis.db");
            let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}");
            let sql = format!("PRAGMA journal_mode = WAL; CREATE TABLE sessions (id); {header}");
            rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
            let before = std::fs::read(&path).unwrap();

            let error = Store::open(&path).err().unwrap();
            assert!(error.message.contains(&format!("before the first release wrote it (format {version};")));
            assert!(error.hint.unwrap().contains("vis sessions export --all"));
            assert!(std::fs::read(&path).unwrap() == before);
        }
    }
}
