//! Whether the database is sound.

use super::{Store, error};
use crate::protocol::Result;

impl Store {
    /// Reads every page, and gives the version of the format.
    pub fn check(&self) -> Result<i64> {
        match self.value::<String>("PRAGMA quick_check(1)", [])? {
            Some(verdict) if verdict != "ok" => Err(error::damaged(verdict.replace('\n', " "))),
            _ => Ok(self.value("PRAGMA user_version", [])?.unwrap_or_default()),
        }
    }
}
