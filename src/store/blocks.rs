//! Content blocks: the one place where the text of a reply is kept.

use rusqlite::Row;

use super::columns::Json;
use super::error::damaged;
use super::{Store, TurnKey};
use crate::protocol::{Block, BlockId, Content, Result};

impl Store {
    /// Adds the block, or replaces the one with its id.
    pub(super) fn put_block(&self, turn: TurnKey, block: &Block) -> Result<()> {
        if let Content::Tool(call) = &block.content {
            call.media.iter().try_for_each(|media| self.put_blob(turn.session(), media))?;
        }
        self.execute(
            "INSERT INTO blocks (turn_key, id, replay, data) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET replay = excluded.replay, data = excluded.data",
            (turn, block.id.0, block.replay.as_ref().map(Json), Json(block)),
        )?;
        Ok(())
    }

    pub(super) fn block(&self, turn: TurnKey, id: BlockId) -> Result<Block> {
        self.stored_block(turn, id)?.ok_or_else(|| damaged(format!("block {id} is missing")))
    }

    /// A block of text is stored only once it is complete.
    pub fn stored_block(&self, turn: TurnKey, id: BlockId) -> Result<Option<Block>> {
        self.row("SELECT data, replay FROM blocks WHERE turn_key = ? AND id = ?", (turn, id.0), read_row)
    }

    pub fn blocks(&self, turn: TurnKey) -> Result<Vec<Block>> {
        self.rows("SELECT data, replay FROM blocks WHERE turn_key = ? ORDER BY id", [turn], read_row)
    }
}

fn read_row(row: &Row) -> rusqlite::Result<Block> {
    let replay = row.get::<_, Option<Json<_>>>(1)?.map(|json| json.0);
    Ok(Block { replay, ..row.get::<_, Json<Block>>(0)?.0 })
}
