//! What export and import need beyond reading a session and adding to it.

use super::columns::VariantName;
use super::{SessionKey, Store, StoredTurn, TurnKey};
use crate::protocol::{Media, Result};

impl Store {
    /// Every session, in an order that is the same in any store that holds them.
    pub fn sessions_by_age(&self) -> Result<Vec<SessionKey>> {
        self.rows("SELECT key FROM sessions ORDER BY created_at, id", [], |row| row.get(0))
    }

    /// The key, id and creation time of each turn, whatever its standing, oldest first.
    pub fn turn_identities(&self, session: SessionKey) -> Result<Vec<(TurnKey, String, i64)>> {
        let sql = "SELECT key, id, created_at FROM turns WHERE key BETWEEN ? AND ? ORDER BY key";
        self.rows(sql, session.turn_range(), |row| row.try_into())
    }

    pub fn last_turn(&self, session: SessionKey) -> Result<Option<TurnKey>> {
        self.value("SELECT max(key) FROM turns WHERE key BETWEEN ? AND ?", session.turn_range())
    }

    pub fn has_unfinished_turn(&self, session: SessionKey) -> Result<bool> {
        let sql =
            "SELECT key FROM turns INDEXED BY turns_unfinished WHERE key BETWEEN ? AND ? AND completed_at IS NULL";
        Ok(self.value::<TurnKey>(sql, session.turn_range())?.is_some())
    }

    /// Keeps bytes for the session's attachments and tool calls to refer to.
    pub fn add_content(&self, session: SessionKey, media: &Media) -> Result<()> {
        self.put_blob(session, media)
    }

    /// None if the session has no content with this hash.
    pub fn content_size(&self, session: SessionKey, sha256: &str) -> Result<Option<u64>> {
        let sql = "SELECT length(data) FROM blob_users JOIN blobs USING (sha256) WHERE session_key = ? AND sha256 = ?";
        Ok(self.value::<i64>(sql, (session, sha256))?.map(|size| size as u64))
    }

    /// Puts a later copy of a finished turn in its place, and leaves its attachments as they are.
    /// Call this in a write transaction.
    pub fn replace_finished_turn(&self, key: TurnKey, stored: &StoredTurn) -> Result<()> {
        let turn = &stored.turn;
        let idempotency = stored.idempotency.as_ref();
        // The new events are logged before the old ones go, so that no `seq` is used twice.
        let old_seq = self.last_seq(key.session())? as i64;
        self.reindex_turn(key)?;
        self.execute("DELETE FROM blocks WHERE turn_key = ?", [key])?;
        self.execute(
            "UPDATE turns SET standing = ?, idempotency_key = ?, request_hash = ?, request = ? WHERE key = ?",
            (
                VariantName(stored.standing),
                idempotency.map(|idempotency| &idempotency.key),
                idempotency.map(|idempotency| &idempotency.request_hash),
                &turn.request,
                key,
            ),
        )?;
        self.update_turn(key, turn)?;
        turn.content.iter().try_for_each(|block| self.put_block(key, block))?;
        self.log_finished_turn(key, turn)?;
        let sql = "DELETE FROM events WHERE session_key = ? AND turn_key = ? AND seq <= ?";
        self.execute(sql, (key.session(), key, old_seq)).map(drop)
    }
}
