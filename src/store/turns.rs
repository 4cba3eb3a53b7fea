//! Turn rows, and the records that are put together from them.

use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::columns::{self, Json, VariantName, count};
use super::error::damaged;
use super::health::is_zeroed;
use super::keys::MAX_POSITION;
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{AttemptRecord, Check, DeniedHost, Error, Kind, Result, Turn, prose_of_step};

/// The condition for a row of `turns` to be part of its session's transcript.
pub(super) const IN_TRANSCRIPT: &str = "(standing IN ('own', 'inherited') AND status != 'queued')";

/// What a turn's row is to its session.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnRole {
    #[default]
    Own,
    /// Copied from the session that this one was forked from.
    Inherited,
    /// An earlier attempt at a turn that was tried again. The model's history keeps what it did.
    Retried,
    /// Taken out of the queue before it ran.
    Removed,
    /// A fork's copy of an attempt that was tried again.
    InheritedRetried,
}

impl TurnRole {
    /// The standing of the turn's copy in a fork; None if the turn is no part of the history.
    pub fn in_fork(self) -> Option<Self> {
        match self {
            Self::Own | Self::Inherited => Some(Self::Inherited),
            Self::Retried | Self::InheritedRetried => Some(Self::InheritedRetried),
            Self::Removed => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Idempotency {
    pub key: String,
    pub request_hash: String,
}

/// A turn's record, with what the store knows beyond it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StoredTurn {
    pub turn: Turn,
    pub standing: TurnRole,
    pub idempotency: Option<Idempotency>,
}

/// The fields of a record that have no column.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct TurnDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    expanded_request: Option<String>,
    display_text: Option<String>,
    output: Option<Value>,
    files_changed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    denied_hosts: Vec<DeniedHost>,
    checks: Vec<Check>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attempts: Vec<AttemptRecord>,
    error: Option<Error>,
    warnings: Vec<String>,
    client_id: Option<String>,
}

impl TurnDetails {
    fn of(turn: &Turn) -> Option<Json<Self>> {
        let details = Self {
            expanded_request: turn.expanded_request.clone(),
            display_text: turn.display_text.clone(),
            output: turn.output.clone(),
            files_changed: turn.files_changed.clone(),
            denied_hosts: turn.denied_hosts.clone(),
            checks: turn.checks.clone(),
            attempts: turn.attempts.clone(),
            error: turn.error.clone(),
            warnings: turn.warnings.clone(),
            client_id: turn.client_id.clone(),
        };
        (details != Self::default()).then_some(Json(details))
    }
}

impl Store {
    /// Adds the turn's row at the end of the session. Its blocks and attachments are stored apart.
    pub fn insert_turn(&self, session: SessionKey, stored: &StoredTurn) -> Result<TurnKey> {
        let key = self.new_turn_key(session)?;
        let turn = &stored.turn;
        let idempotency = stored.idempotency.as_ref();
        self.execute(
            "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                key,
                turn.turn_id,
                VariantName(turn.status),
                VariantName(stored.standing),
                turn.provider,
                turn.model,
                turn.iteration_count,
                count(turn.tokens.input),
                count(turn.tokens.cached),
                count(turn.tokens.output),
                count(turn.tokens.reasoning),
                turn.cost_usd,
                turn.created_at,
                turn.started_at,
                turn.completed_at,
                turn.exit_code,
                idempotency.map(|idempotency| &idempotency.key),
                idempotency.map(|idempotency| &idempotency.request_hash),
                answer_column(turn),
                TurnDetails::of(turn),
                turn.request,
            ],
        )?;
        Ok(key)
    }

    fn new_turn_key(&self, session: SessionKey) -> Result<TurnKey> {
        let (first, last) = session.turn_range();
        let latest =
            self.value("SELECT max(key) FROM turns WHERE key BETWEEN ? AND ?", (first, last))?.unwrap_or(first);
        if latest == last {
            return Err(Error::new(Kind::InputTooLarge, format!("a session holds at most {MAX_POSITION} turns"))
                .with_hint("start a new session"));
        }
        Ok(TurnKey(latest.0 + 1))
    }

    /// Adds a whole turn that ran elsewhere at the end of the session, and leaves the session's own
    /// times alone. Call this in a write transaction. Media need their bytes unless the store has them.
    pub fn append_finished_turn(&self, session: SessionKey, stored: &StoredTurn) -> Result<TurnKey> {
        let turn = &stored.turn;
        if !turn.status.is_final() || turn.completed_at.is_none() {
            return Err(Error::new(Kind::InvalidInput, format!("turn {} has not ended", turn.turn_id)));
        }
        let key = self.insert_turn(session, stored)?;
        turn.attachments.iter().try_for_each(|attachment| self.insert_attachment(session, Some(key), attachment))?;
        turn.content.iter().try_for_each(|block| self.put_block(key, block))?;
        self.log_finished_turn(key, turn)?;
        self.index_turn(key)?;
        Ok(key)
    }

    /// Stores what changes while a turn runs.
    pub fn update_turn(&self, key: TurnKey, turn: &Turn) -> Result<()> {
        self.execute(
            "UPDATE turns SET status = ?, provider = ?, model = ?, steps = ?, input_tokens = ?, cached_tokens = ?,
                 output_tokens = ?, reasoning_tokens = ?, cost_usd = ?, started_at = ?, completed_at = ?,
                 exit_code = ?, answer = ?, details = ?
             WHERE key = ?",
            params![
                VariantName(turn.status),
                turn.provider,
                turn.model,
                turn.iteration_count,
                count(turn.tokens.input),
                count(turn.tokens.cached),
                count(turn.tokens.output),
                count(turn.tokens.reasoning),
                turn.cost_usd,
                turn.started_at,
                turn.completed_at,
                turn.exit_code,
                answer_column(turn),
                TurnDetails::of(turn),
                key,
            ],
        )?;
        Ok(())
    }

    pub fn set_request(&self, key: TurnKey, request: &str) -> Result<()> {
        self.execute("UPDATE turns SET request = ? WHERE key = ?", (request, key)).map(drop)
    }

    /// Takes the turn out of the transcript, and frees its idempotency key.
    pub fn set_aside(&self, key: TurnKey, standing: TurnRole) -> Result<()> {
        let sql = "UPDATE turns SET standing = ?, idempotency_key = NULL, request_hash = NULL WHERE key = ?";
        self.execute(sql, (VariantName(standing), key)).map(drop)
    }

    /// The whole record.
    pub fn turn(&self, key: TurnKey) -> Result<Turn> {
        Ok(self.stored_turn(key)?.turn)
    }

    pub fn stored_turn(&self, key: TurnKey) -> Result<StoredTurn> {
        self.read(|| {
            let (mut stored, answer_step) = self.turn_row(key)?;
            let turn = &mut stored.turn;
            turn.content = self.blocks(key)?;
            turn.attachments = self.turn_attachments(key)?;
            self.check_request(key, turn)?;
            if turn.answer.as_deref().is_some_and(is_zeroed) {
                return Err(damaged("a part of an answer was zeroed"));
            }
            if let Some(step) = answer_step {
                turn.answer = Some(prose_of_step(&turn.content, step));
            }
            Ok(stored)
        })
    }

    /// The record without its content, attachments and answer, which is far cheaper to read.
    pub fn turn_summary(&self, key: TurnKey) -> Result<Turn> {
        Ok(self.turn_row(key)?.0.turn)
    }

    fn turn_row(&self, key: TurnKey) -> Result<(StoredTurn, Option<u32>)> {
        let sql = "SELECT (SELECT id FROM sessions WHERE key = ?2), id, status, standing, provider, model, steps,
                       input_tokens, cached_tokens, output_tokens, reasoning_tokens, cost_usd, created_at, started_at,
                       completed_at, exit_code, idempotency_key, request_hash, answer, details, request
                   FROM turns WHERE key = ?1";
        self.row(sql, (key, key.session()), read_row)?.ok_or_else(|| Error::new(Kind::NotFound, "the turn was deleted"))
    }

    /// Every row of the session, oldest first, whatever its standing.
    pub fn all_turns(&self, session: SessionKey) -> Result<Vec<TurnKey>> {
        self.turns_where(session, "TRUE")
    }

    /// The turns of the transcript, oldest first.
    pub fn transcript_turns(&self, session: SessionKey) -> Result<Vec<TurnKey>> {
        self.turns_where(session, IN_TRANSCRIPT)
    }

    /// The running turn and then the waiting ones, in order.
    pub fn unfinished_turns(&self, session: SessionKey) -> Result<Vec<TurnKey>> {
        let sql = "SELECT key FROM turns INDEXED BY turns_unfinished
                   WHERE key BETWEEN ? AND ? AND completed_at IS NULL ORDER BY key";
        self.rows(sql, session.turn_range(), |row| row.get(0))
    }

    pub fn retried_turns(&self, session: SessionKey) -> Result<Vec<TurnKey>> {
        self.turns_where(session, "standing = 'retried'")
    }

    pub fn last_own_turn(&self, session: SessionKey) -> Result<Option<TurnKey>> {
        Ok(self.turns_where(session, "standing = 'own'")?.pop())
    }

    fn turns_where(&self, session: SessionKey, condition: &str) -> Result<Vec<TurnKey>> {
        let sql = format!("SELECT key FROM turns WHERE key BETWEEN ? AND ? AND {condition} ORDER BY key");
        self.rows(&sql, session.turn_range(), |row| row.get(0))
    }

    pub fn all_unfinished_turns(&self) -> Result<Vec<TurnKey>> {
        self.rows("SELECT key FROM turns WHERE completed_at IS NULL ORDER BY key", [], |row| row.get(0))
    }

    pub fn turn_with_idempotency_key(&self, key: &str) -> Result<Option<TurnKey>> {
        self.value("SELECT key FROM turns WHERE idempotency_key = ?", [key])
    }

    /// Finds the latest attempt at a turn, by its id or a prefix of that.
    pub fn find_turn(&self, session: SessionKey, reference: &str) -> Result<TurnKey> {
        let (first, last) = session.turn_range();
        let sql = "SELECT max(key), id FROM turns
                   WHERE key BETWEEN ?1 AND ?2 AND ?3 != '' AND substr(id, 1, length(?3)) = ?3 GROUP BY id LIMIT 10";
        let found: Vec<(TurnKey, String)> =
            self.rows(sql, (first, last, reference.trim().to_lowercase()), |row| row.try_into())?;
        match found.as_slice() {
            [] => Err(Error::new(Kind::NotFound, format!("no turn of this session matches `{reference}`"))
                .with_hint("`vis sessions read SESSION` shows the ids")),
            [(key, _)] => Ok(*key),
            several => {
                let lines: String = several.iter().map(|(_, id)| format!("\n  {id}")).collect();
                Err(Error::new(Kind::Ambiguous, format!("several turns match `{reference}`:{lines}"))
                    .with_hint("give more of the id"))
            }
        }
    }
}

fn answer_column(turn: &Turn) -> SqlValue {
    let Some(answer) = &turn.answer else { return SqlValue::Null };
    match turn.last_prose_step() {
        Some(step) if prose_of_step(&turn.content, step) == *answer => SqlValue::Integer(step.into()),
        _ => SqlValue::Text(answer.clone()),
    }
}

/// Gives the turn, and the step whose prose is its answer if the row holds no text for that.
fn read_row(row: &Row) -> rusqlite::Result<(StoredTurn, Option<u32>)> {
    let details = row.get::<_, Option<Json<TurnDetails>>>(19)?.map(|json| json.0).unwrap_or_default();
    let (answer, answer_step) = match row.get_ref(18)? {
        ValueRef::Integer(_) => (None, row.get(18)?),
        _ => (row.get(18)?, None),
    };
    let (started_at, completed_at): (Option<i64>, Option<i64>) = (row.get(13)?, row.get(14)?);
    let turn = Turn {
        session_id: row.get(0)?,
        turn_id: row.get(1)?,
        status: row.get::<_, VariantName<_>>(2)?.0,
        provider: row.get(4)?,
        model: row.get(5)?,
        iteration_count: row.get(6)?,
        tokens: columns::tokens(row, 7)?,
        cost_usd: row.get(11)?,
        created_at: row.get(12)?,
        started_at,
        completed_at,
        duration_ms: started_at.zip(completed_at).map(|(start, end)| end.saturating_sub(start)),
        exit_code: row.get(15)?,
        request: row.get(20)?,
        answer,
        expanded_request: details.expanded_request,
        display_text: details.display_text,
        output: details.output,
        files_changed: details.files_changed,
        denied_hosts: details.denied_hosts,
        checks: details.checks,
        attempts: details.attempts,
        error: details.error,
        warnings: details.warnings,
        client_id: details.client_id,
        ..Turn::default()
    };
    let idempotency =
        Option::zip(row.get(16)?, row.get(17)?).map(|(key, request_hash)| Idempotency { key, request_hash });
    Ok((StoredTurn { turn, standing: row.get::<_, VariantName<_>>(3)?.0, idempotency }, answer_step))
}
