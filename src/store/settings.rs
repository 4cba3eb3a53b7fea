//! The settings of groups and sessions.

use serde_json::Value;

use super::{Store, error};
use crate::protocol::Result;

/// Whose settings: a group by its name, or a session by its id.
#[derive(Debug, Clone, Copy)]
pub enum SettingsOwner<'a> {
    Group(&'a str),
    Session(&'a str),
}

impl SettingsOwner<'_> {
    fn columns(&self) -> (&str, &str) {
        match self {
            Self::Group(name) => ("group", name),
            Self::Session(id) => ("session", id),
        }
    }
}

impl Store {
    pub fn settings(&self, owner: SettingsOwner) -> Result<Vec<(String, Value)>> {
        let sql = "SELECT key, value FROM settings WHERE scope = ? AND owner = ?";
        let rows: Vec<(String, String)> = self.rows(sql, owner.columns(), |row| row.try_into())?;
        rows.into_iter().map(|(key, json)| Ok((key, serde_json::from_str(&json).map_err(error::damaged)?))).collect()
    }

    /// Stores or removes a value, and says whether a row was touched.
    pub fn change_setting(&self, owner: SettingsOwner, key: &str, value: Option<&Value>) -> Result<bool> {
        let (scope, owner) = owner.columns();
        let rows = self.write_durably(|| match value.map(Value::to_string) {
            Some(json) => {
                self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?, ?, ?)", (scope, owner, key, json))
            }
            None => self.execute("DELETE FROM settings WHERE scope = ? AND owner = ? AND key = ?", (scope, owner, key)),
        })?;
        Ok(rows > 0)
    }

    /// Gives a new session the settings of another, both by id.
    pub fn copy_session_settings(&self, from: &str, to: &str) -> Result<()> {
        let sql =
            "INSERT INTO settings SELECT scope, ?, key, value FROM settings WHERE scope = 'session' AND owner = ?";
        self.execute(sql, (to, from)).map(drop)
    }

    /// The session's id and its group, without the totals that its whole record costs.
    pub fn session_and_group(&self, key: super::SessionKey) -> Result<Option<(String, Option<String>)>> {
        self.row("SELECT id, group_name FROM sessions WHERE key = ?", [key], |row| row.try_into())
    }
}
