//! The parts of a session that are searched, and the text of each.

use serde_json::Value;

use crate::protocol::{AttachmentKind, Content, Result, Turn};
use crate::store::keys::TURN_KEY_BITS;
use crate::store::{SessionKey, Store, TurnKey};

// These bound what indexing adds to a turn and to the store.
const MAX_PART_BYTES: usize = 1 << 20;
const MAX_FILE_BYTES: i64 = 32 << 10;
const MAX_ARGUMENT_BYTES: usize = 16 << 10;
const MAX_OUTPUT_BYTES: usize = 8 << 10;

const LAST_TURN_KEY: i64 = (1 << TURN_KEY_BITS) - 1;

/// Where a match is, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Title,
    Request,
    Reply,
    Thinking,
    Tool,
}

impl Rank {
    pub(super) const ALL: [Self; 5] = [Self::Title, Self::Request, Self::Reply, Self::Thinking, Self::Tool];

    /// The index's row for this part of a turn. Rising rows are in the order of results: by rank, then newest
    /// first. FTS5 skips forwards over a common word's rows, but backwards it may have to read them all.
    pub(super) fn row(self, turn: TurnKey) -> i64 {
        (self as i64) << TURN_KEY_BITS | (LAST_TURN_KEY - turn.0)
    }

    /// The first and the last row that a session can have in this rank. The last row is for the title: no turn has it.
    pub(super) fn rows(self, session: SessionKey) -> (i64, i64) {
        let (oldest, newest) = session.turn_range();
        (self.row(newest), self.row(oldest))
    }

    pub(super) fn of_row(row: i64) -> (Self, TurnKey) {
        let rank = Self::ALL.get((row >> TURN_KEY_BITS) as usize).copied().unwrap_or(Self::Tool);
        (rank, TurnKey(LAST_TURN_KEY - (row & LAST_TURN_KEY)))
    }
}

impl Store {
    /// The text that stands for a part of the turn in the index. A turn has no title.
    pub fn searched_text(&self, turn: &Turn, rank: Rank) -> Result<String> {
        let mut text = String::new();
        if rank == Rank::Request {
            for said in turn.display_text.iter().chain([&turn.request]) {
                add(&mut text, said, MAX_PART_BYTES);
            }
            for attachment in &turn.attachments {
                add(&mut text, &attachment.media.filename, MAX_PART_BYTES);
                if let Some(sent) = attachment.for_model.as_ref().filter(|sent| sent.kind() == AttachmentKind::Text) {
                    let sql = "SELECT substr(data, 1, ?) FROM blobs WHERE sha256 = ?";
                    let start: Vec<u8> = self.value(sql, (MAX_FILE_BYTES, &sent.sha256))?.unwrap_or_default();
                    add(&mut text, &String::from_utf8_lossy(&start), MAX_PART_BYTES);
                }
            }
        }
        for block in &turn.content {
            match (rank, &block.content) {
                (Rank::Reply, Content::Prose { markdown: said })
                | (Rank::Thinking, Content::Reasoning { text: said }) => add(&mut text, said, MAX_PART_BYTES),
                (Rank::Tool, Content::Tool(call)) => {
                    add(&mut text, &call.tool, MAX_ARGUMENT_BYTES);
                    add_values(&mut text, &call.input);
                    add(&mut text, call.output.as_deref().unwrap_or_default(), MAX_OUTPUT_BYTES);
                }
                _ => {}
            }
        }
        Ok(text)
    }
}

/// Of a longer piece, adds the start and the end, where a command's verdict mostly is.
fn add(text: &mut String, piece: &str, max_bytes: usize) {
    if piece.len() <= max_bytes {
        return text.extend([piece, "\n"]);
    }
    let head = &piece[..piece.floor_char_boundary(max_bytes / 2)];
    let tail = &piece[piece.ceil_char_boundary(piece.len() - max_bytes / 2)..];
    text.extend([head, " … ", tail, "\n"]);
}

/// Not as JSON, whose `\n` would stick to the word after it.
fn add_values(text: &mut String, value: &Value) {
    match value {
        Value::String(string) => add(text, string, MAX_ARGUMENT_BYTES),
        Value::Number(number) => add(text, &number.to_string(), MAX_ARGUMENT_BYTES),
        Value::Array(items) => items.iter().for_each(|item| add_values(text, item)),
        Value::Object(fields) => fields.values().for_each(|field| add_values(text, field)),
        Value::Null | Value::Bool(_) => {}
    }
}
