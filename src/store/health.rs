//! Whether the database is sound.

use std::path::PathBuf;

use super::wal_file::WalFile;
use super::{Store, error};
use crate::protocol::{Context, Error, Kind, Result};

impl Store {
    /// Reads every page, and gives the version of the format.
    pub fn check(&self) -> Result<i64> {
        self.require_whole_wal()?;
        self.quick_check("1")?;
        Ok(self.value("PRAGMA user_version", [])?.unwrap_or_default())
    }

    /// Fails if a session may be missing. The search index is left out: damage to it must not prevent a backup.
    pub fn check_sessions(&self) -> Result<()> {
        self.require_whole_wal()?;
        let sql = "SELECT quote(name) FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'search%'";
        self.rows(sql, [], |row| row.get::<_, String>(0))?.iter().try_for_each(|table| self.quick_check(table))
    }

    fn quick_check(&self, argument: &str) -> Result<()> {
        match self.value::<String>(&format!("PRAGMA quick_check({argument})"), [])? {
            Some(verdict) if verdict != "ok" => {
                Err(error::damaged(verdict.lines().take(2).collect::<Vec<_>>().join(" ")))
            }
            _ => Ok(()),
        }
    }

    fn damaged_wal_path(&self) -> Option<PathBuf> {
        self.beside("-wal.damaged")
    }

    /// Keeps a copy of a log that has lost commits, before a write covers the traces. The store stays usable,
    /// since a power cut can do the same to commits that were never synced.
    pub(super) fn set_damaged_wal_aside(&self) -> Result<()> {
        let Some((path, copy)) = self.beside("-wal").zip(self.damaged_wal_path()) else { return Ok(()) };
        if !self.has_lost_commits()? {
            return Ok(());
        }
        self.with_wal_locked(|wal| {
            let set_aside = || -> std::io::Result<()> {
                if wal.has_lost_commits()? {
                    std::fs::copy(&path, &copy)?;
                    wal.trim()?;
                }
                Ok(())
            };
            set_aside().or_kind(Kind::Store, || format!("cannot copy the damaged log to {}", copy.display()))
        })
    }

    /// Without the write lock, a commit that is under way looks like a lost one.
    fn has_lost_commits(&self) -> Result<bool> {
        let wal = WalFile::open(self, &self.connection().db)?;
        Ok(wal.is_some_and(|wal| wal.has_lost_commits().is_ok_and(|has_lost| has_lost)))
    }

    fn require_whole_wal(&self) -> Result<()> {
        let Some(copy) = self.damaged_wal_path().filter(|copy| copy.exists()) else { return Ok(()) };
        Err(Error::new(
            Kind::Store,
            "the store's log was damaged, or cut by a power failure: recent turns may be missing",
        )
        .with_hint(format!("restore a backup, or accept the store as it is by removing {}", copy.display())))
    }
}

/// Plain text has no checksum, but a block that was zeroed leaves this mark in it.
pub(super) fn is_zeroed(text: &str) -> bool {
    memchr::memchr(0, text.as_bytes()).is_some() && text.contains(&"\0".repeat(16))
}
