//! What each session's requests begin with.

use super::columns::Json;
use super::{SessionKey, Store};
use crate::protocol::{Context, Kind, Prefix, Result, sha256_hex};

impl Store {
    /// The session's prefix and its version; None before its first turn runs in vis.
    pub fn prefix(&self, session: SessionKey) -> Result<Option<(Prefix, u32)>> {
        let sql = "SELECT data, prefix_version FROM sessions JOIN prefixes ON prefixes.id = prefix_id WHERE key = ?";
        self.row(sql, [session], |row| Ok((row.get::<_, Json<_>>(0)?.0, row.get(1)?)))
    }

    pub fn set_prefix(&self, session: SessionKey, prefix: &Prefix, version: u32) -> Result<()> {
        let data = serde_json::to_string(prefix).or_kind(Kind::Store, || "cannot encode the prefix".into())?;
        let sha256 = sha256_hex(data.as_bytes());
        self.execute("INSERT OR IGNORE INTO prefixes (sha256, data) VALUES (?, ?)", (&sha256, data))?;
        self.execute(
            "UPDATE sessions SET prefix_id = (SELECT id FROM prefixes WHERE sha256 = ?), prefix_version = ? WHERE key = ?",
            (sha256, version, session),
        )?;
        Ok(())
    }
}
