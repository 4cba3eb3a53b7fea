//! What extensions keep between runs, by their names.

use serde_json::Value;

use super::Store;
use super::columns::Json;
use crate::protocol::Result;

impl Store {
    /// Null if there is none.
    pub fn state(&self, extension: &str, key: &str) -> Result<Value> {
        let sql = "SELECT value FROM extension_state WHERE extension = ? AND key = ?";
        Ok(self.value::<Json<Value>>(sql, (extension, key))?.map_or(Value::Null, |json| json.0))
    }

    /// Null deletes.
    pub fn put_state(&self, extension: &str, key: &str, value: &Value) -> Result<()> {
        let rows = self.write(|| match value {
            Value::Null => {
                self.execute("DELETE FROM extension_state WHERE extension = ? AND key = ?", (extension, key))
            }
            _ => self.execute("INSERT OR REPLACE INTO extension_state VALUES (?, ?, ?)", (extension, key, Json(value))),
        });
        rows.map(drop)
    }

    /// What vis itself keeps with a session. No extension has an empty name.
    pub fn session_state(&self, session_id: &str) -> Result<Value> {
        self.state("", session_id)
    }

    pub fn put_session_state(&self, session_id: &str, marks: &Value) -> Result<()> {
        self.put_state("", session_id, marks)
    }

    pub fn state_keys(&self, extension: &str) -> Result<Vec<String>> {
        self.rows("SELECT key FROM extension_state WHERE extension = ? ORDER BY key", [extension], |row| row.get(0))
    }
}
