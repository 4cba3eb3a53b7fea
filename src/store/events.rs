//! The append-only log of each session.

use std::collections::BTreeMap;

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::columns::VariantName;
use super::error::damaged;
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{Block, BlockId, Content, Event, EventBody, Result, Turn, now_ms};

/// How a row holds its event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RowForm {
    /// Read from the turn's row.
    Start,
    End,
    /// Read from the block's row.
    Call,
    Done,
    /// `data` is the text.
    Delta,
    /// `data` is the event as JSON.
    Whole,
    /// As `Whole`. The block's next activity replaces it.
    Activity,
}

struct EventRow {
    seq: i64,
    turn: TurnKey,
    ts: i64,
    form: RowForm,
    block: Option<BlockId>,
    data: Option<String>,
}

const COLUMNS: &str = "seq, turn_key, ts, type, block_id, data";

impl Store {
    /// Logs the events of a turn, and stores the blocks that they carry.
    pub fn append_events(&self, turn: TurnKey, ids: (&str, &str), bodies: Vec<EventBody>) -> Result<Vec<Event>> {
        self.append_events_at(now_ms(), turn, ids, bodies)
    }

    /// `ids` are those of the session and the turn.
    pub fn append_events_at(
        &self,
        ts: i64,
        turn: TurnKey,
        (session_id, turn_id): (&str, &str),
        bodies: Vec<EventBody>,
    ) -> Result<Vec<Event>> {
        self.connection().transaction.to_notify.borrow_mut().insert(turn.session());
        if bodies.is_empty() {
            return Ok(Vec::new());
        }
        let mut events = Vec::with_capacity(bodies.len());
        for (seq, body) in (self.last_seq(turn.session())? + 1..).zip(bodies) {
            self.insert_event(turn, seq, ts, &body)?;
            events.push(Event { seq, ts, session_id: session_id.to_owned(), turn_id: turn_id.to_owned(), body });
        }
        Ok(events)
    }

    /// Logs the fewest events that replay a turn which did not run here. Its row and blocks hold all the content.
    pub(super) fn log_finished_turn(&self, key: TurnKey, turn: &Turn) -> Result<()> {
        self.connection().transaction.to_notify.borrow_mut().insert(key.session());
        let began = turn.started_at.unwrap_or(turn.created_at);
        let ended = turn.completed_at.unwrap_or(began);
        let start = turn.started_at.map(|_| (began, RowForm::Start, None));
        let blocks = turn
            .content
            .iter()
            .flat_map(|block| [RowForm::Call, RowForm::Done].map(|form| (began, form, Some(block.id.0))));
        let rows = start.into_iter().chain(blocks).chain([(ended, RowForm::End, None)]);
        for (seq, (ts, form, block_id)) in (self.last_seq(key.session())? as i64 + 1..).zip(rows) {
            let row = (key.session(), seq, key, ts, VariantName(form), block_id);
            self.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, NULL)", row)?;
        }
        Ok(())
    }

    fn insert_event(&self, turn: TurnKey, seq: u64, ts: i64, body: &EventBody) -> Result<()> {
        let whole = || serde_json::to_string(body).map(Some).map_err(damaged);
        let (form, block_id, data) = match body {
            EventBody::TurnStarted { .. } => (RowForm::Start, None, None),
            _ if body.final_turn().is_some() => (RowForm::End, None, None),
            EventBody::BlockStarted { block } if matches!(block.content, Content::Tool(_)) => {
                self.put_block(turn, block)?;
                (RowForm::Call, Some(block.id), None)
            }
            EventBody::BlockStarted { block } => (RowForm::Whole, Some(block.id), whole()?),
            EventBody::BlockDelta { block_id, text } => (RowForm::Delta, Some(*block_id), Some(text.clone())),
            EventBody::BlockCompleted { block } => {
                self.put_block(turn, block)?;
                self.drop_events(turn, block.id, RowForm::Delta)?;
                (RowForm::Done, Some(block.id), None)
            }
            EventBody::BlockDiscarded { block_id } => {
                self.drop_events(turn, *block_id, RowForm::Delta)?;
                (RowForm::Whole, Some(*block_id), whole()?)
            }
            EventBody::BlockActivity { block_id, .. } => {
                self.drop_events(turn, *block_id, RowForm::Activity)?;
                (RowForm::Activity, Some(*block_id), whole()?)
            }
            _ => (RowForm::Whole, None, whole()?),
        };
        let row = (turn.session(), seq as i64, turn, ts, VariantName(form), block_id.map(|id| id.0), data);
        self.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// Looks no further back than the start of the block or of its turn, however long the log is.
    fn drop_events(&self, turn: TurnKey, block: BlockId, form: RowForm) -> Result<()> {
        self.execute(
            "DELETE FROM events WHERE session_key = ?1 AND turn_key = ?2 AND block_id = ?3 AND type = ?4 AND seq > (
                 SELECT seq FROM events WHERE session_key = ?1 AND turn_key = ?2
                     AND (type = 'start' OR block_id = ?3 AND type != ?4)
                 ORDER BY seq DESC LIMIT 1)",
            (turn.session(), turn, block.0, VariantName(form)),
        )?;
        Ok(())
    }

    pub fn last_seq(&self, session: SessionKey) -> Result<u64> {
        let last: Option<i64> = self.value("SELECT max(seq) FROM events WHERE session_key = ?", [session])?;
        Ok(last.unwrap_or(0) as u64)
    }

    /// Where to read on from, to get all the events of a turn.
    pub fn seq_before(&self, turn: TurnKey) -> Result<u64> {
        let sql = "SELECT seq FROM events WHERE session_key = ? AND turn_key = ? ORDER BY seq LIMIT 1";
        Ok(self.value::<i64>(sql, (turn.session(), turn))?.map_or(0, |first| first as u64 - 1))
    }

    /// Up to `limit` events that follow `seq`, of one turn or of all.
    pub fn events_after(&self, session: SessionKey, turn: Option<TurnKey>, seq: u64, limit: u32) -> Result<Vec<Event>> {
        self.read_events(session, turn, seq, limit, |_| false)
    }

    /// Like [`Self::events_after`], and stops after the event that takes their JSON past `max_bytes`.
    pub fn event_page(
        &self,
        session: SessionKey,
        turn: Option<TurnKey>,
        seq: u64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<Event>> {
        let mut bytes = 0;
        self.read_events(session, turn, seq, limit, |event| {
            bytes += serde_json::to_vec(event).map_or(0, |json| json.len());
            bytes > max_bytes
        })
    }

    fn read_events(
        &self,
        session: SessionKey,
        turn: Option<TurnKey>,
        seq: u64,
        limit: u32,
        mut is_last: impl FnMut(&Event) -> bool,
    ) -> Result<Vec<Event>> {
        self.read(|| {
            let session_id = self.session_id(session)?;
            let sql = format!(
                "SELECT {COLUMNS}, (SELECT id FROM turns WHERE key = turn_key) FROM events
                 WHERE session_key = ?1 AND seq > ?2 AND (?3 IS NULL OR turn_key = ?3) ORDER BY seq LIMIT ?4"
            );
            let params = (session, i64::try_from(seq).unwrap_or(i64::MAX), turn, limit);
            let rows = self.rows(&sql, params, |row| Ok((read_row(row)?, row.get(6)?)))?;
            let mut events = Vec::new();
            for (row, turn_id) in rows {
                let (seq, ts) = (row.seq as u64, row.ts);
                let event = Event { seq, ts, session_id: session_id.clone(), turn_id, body: self.event_body(row)? };
                let is_last = is_last(&event);
                events.push(event);
                if is_last {
                    break;
                }
            }
            Ok(events)
        })
    }

    fn event_body(&self, row: EventRow) -> Result<EventBody> {
        let block_id = || row.block.ok_or_else(|| damaged("an event lacks its block"));
        Ok(match row.form {
            RowForm::Start => EventBody::started(&self.turn_summary(row.turn)?),
            RowForm::End => EventBody::ended(self.turn(row.turn)?),
            RowForm::Call => EventBody::BlockStarted { block: self.block(row.turn, block_id()?)?.as_started() },
            RowForm::Done => EventBody::BlockCompleted { block: self.block(row.turn, block_id()?)? },
            RowForm::Delta => EventBody::BlockDelta { block_id: block_id()?, text: row.data.unwrap_or_default() },
            RowForm::Whole | RowForm::Activity => {
                serde_json::from_str(&row.data.unwrap_or_default()).map_err(damaged)?
            }
        })
    }

    /// The blocks of a running turn that were started and not ended, with the text that they have.
    pub fn open_blocks(&self, turn: TurnKey) -> Result<Vec<Block>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM events WHERE session_key = ?1 AND turn_key = ?2 AND block_id IS NOT NULL AND seq > (
                 SELECT seq FROM events WHERE session_key = ?1 AND turn_key = ?2 AND type = 'start'
                 ORDER BY seq DESC LIMIT 1)
             ORDER BY seq"
        );
        let mut open: BTreeMap<_, Vec<EventRow>> = BTreeMap::new();
        for row in self.rows(&sql, (turn.session(), turn), read_row)? {
            let has_ended = match row.form {
                RowForm::Done => true,
                RowForm::Whole => open.contains_key(&row.block),
                _ => false,
            };
            if has_ended {
                open.remove(&row.block);
            } else {
                open.entry(row.block).or_default().push(row);
            }
        }
        let mut blocks: Vec<Block> = Vec::new();
        for row in open.into_values().flatten() {
            match (self.event_body(row)?, blocks.last_mut().and_then(|block| block.content.text_mut())) {
                (EventBody::BlockStarted { block }, _) => blocks.push(block),
                (EventBody::BlockDelta { text, .. }, Some(so_far)) => so_far.push_str(&text),
                _ => {}
            }
        }
        Ok(blocks)
    }

    /// An open block as it started, and the text of its deltas before the event `seq` of the same turn.
    pub fn streamed_before(&self, session: SessionKey, seq: u64, id: BlockId) -> Result<(Option<Block>, String)> {
        let sql = format!(
            "SELECT {COLUMNS} FROM events WHERE session_key = ?1 AND block_id = ?3 AND seq < ?2 AND seq > (
                 SELECT seq FROM events WHERE session_key = ?1 AND seq < ?2 AND type = 'start' ORDER BY seq DESC LIMIT 1)
             ORDER BY seq"
        );
        let (mut started, mut streamed) = (None, String::new());
        for row in self.rows(&sql, (session, seq as i64, id.0), read_row)? {
            match self.event_body(row)? {
                EventBody::BlockStarted { block } => started = Some(block),
                EventBody::BlockDelta { text, .. } => streamed += &text,
                _ => {}
            }
        }
        Ok((started, streamed))
    }

    /// When the turn last logged anything.
    pub fn last_event_time(&self, turn: TurnKey) -> Result<Option<i64>> {
        let sql = "SELECT ts FROM events WHERE session_key = ? AND turn_key = ? ORDER BY seq DESC LIMIT 1";
        self.value(sql, (turn.session(), turn))
    }
}

fn read_row(row: &Row) -> rusqlite::Result<EventRow> {
    Ok(EventRow {
        seq: row.get(0)?,
        turn: row.get(1)?,
        ts: row.get(2)?,
        form: row.get::<_, VariantName<_>>(3)?.0,
        block: row.get::<_, Option<_>>(4)?.map(BlockId),
        data: row.get(5)?,
    })
}
