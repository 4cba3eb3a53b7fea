//! Reads one session: a window on its turns, and what can be said of them all.

use schemars::JsonSchema;
use serde::Serialize;

use super::attempts;
use super::handle::SessionHandle;
use crate::protocol::{Error, Result, Session, Status, Tokens, Turn};
use crate::store::{SessionKey, Store, StoredTurn, TurnRole};
use crate::transcript::{Diagnoser, Diagnosis, Failure, SessionUsage};

/// Which turns of a transcript to give. A bound that is None is no bound.
#[derive(Debug, Clone, Copy, Default)]
pub struct TranscriptWindow {
    pub limit: Option<usize>,
    /// Counted from the oldest turn. None for the newest turns.
    pub offset: Option<usize>,
    /// Of the turns as JSON. One turn is served however large it is.
    pub max_bytes: Option<usize>,
    pub max_failures: Option<usize>,
}

/// A session, read whole.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SessionReport {
    pub session: Session,
    /// The turn that is running.
    pub current_turn: Option<Turn>,
    /// Those of the whole session, oldest first; only the newest 100 without --all.
    pub failures: Vec<Failure>,
    pub diagnosis: Diagnosis,
    /// The sessions that were forked from this one, oldest first.
    pub session_forks: Vec<Session>,
    /// The earlier attempts at turns that were tried again, oldest first.
    pub turn_retries: Vec<Attempt>,
    pub usage: SessionUsage,
    /// The turns that wait behind the running one, in order.
    pub queued_turns: Vec<Turn>,
    pub transcript: Transcript,
}

/// An attempt at a turn that was later tried again.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Attempt {
    pub turn_id: String,
    /// Counts from 1 among the attempts at this turn.
    pub attempt: usize,
    pub status: Status,
    pub error: Option<Error>,
    pub provider: String,
    pub model: String,
    pub iteration_count: u32,
    pub tokens: Tokens,
    pub cost_usd: Option<f64>,
    pub files_changed: Vec<String>,
    pub created_at: i64,
    pub completed_at: Option<i64>,
}

/// A window on a session's turns.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Transcript {
    /// Oldest first.
    pub turns: Vec<Turn>,
    /// The place of the first of these turns, counted from 0.
    pub offset: usize,
    pub total: usize,
    /// Whether there are older turns.
    pub has_more: bool,
    /// Whether the cap in bytes left out turns that the limit would have let in.
    pub is_capped: bool,
}

pub fn report(session: &SessionHandle, window: TranscriptWindow) -> Result<SessionReport> {
    let (store, key) = (&session.store, session.key);
    store.read(|| {
        let (mut running, queued_turns): (Vec<_>, _) =
            session.unfinished_turns_as_stored()?.into_iter().partition(|turn| turn.status == Status::Running);
        let Totals { diagnoser, usage, turn_retries } = Totals::of(store, key)?;
        let (mut failures, diagnosis) = diagnoser.finish();
        failures.drain(..failures.len().saturating_sub(window.max_failures.unwrap_or(usize::MAX)));
        Ok(SessionReport {
            session: store.session(key)?,
            current_turn: running.pop(),
            failures,
            diagnosis,
            session_forks: store.forks(key)?.into_iter().map(|fork| store.session(fork)).collect::<Result<_>>()?,
            turn_retries,
            usage,
            queued_turns,
            transcript: read_window(store, key, window)?,
        })
    })
}

/// What one pass over all of a session's turns finds.
#[derive(Default)]
struct Totals {
    diagnoser: Diagnoser,
    usage: SessionUsage,
    turn_retries: Vec<Attempt>,
}

impl Totals {
    fn of(store: &Store, session: SessionKey) -> Result<Self> {
        let (mut totals, transcript) = (Self::default(), store.transcript_turns(session)?);
        for (offset, &key) in transcript.iter().enumerate() {
            let StoredTurn { turn, standing, .. } = store.stored_turn(key)?;
            totals.diagnoser.examine(offset, &turn);
            if standing != TurnRole::Inherited {
                totals.usage.add(&turn, &attempts::turns_of(store, &turn)?);
            }
        }
        for key in store.retried_turns(session)? {
            let turn = store.turn(key)?;
            let before = totals.turn_retries.iter().rfind(|earlier| earlier.turn_id == turn.turn_id);
            let attempt = before.map_or(1, |earlier| earlier.attempt + 1);
            totals.usage.add(&turn, &attempts::turns_of(store, &turn)?);
            totals.turn_retries.push(Attempt::of(turn, attempt));
        }
        Ok(totals)
    }
}

impl Attempt {
    fn of(turn: Turn, attempt: usize) -> Self {
        Self {
            turn_id: turn.turn_id,
            attempt,
            status: turn.status,
            error: turn.error,
            provider: turn.provider,
            model: turn.model,
            iteration_count: turn.iteration_count,
            tokens: turn.tokens,
            cost_usd: turn.cost_usd,
            files_changed: turn.files_changed,
            created_at: turn.created_at,
            completed_at: turn.completed_at,
        }
    }
}

pub fn transcript(session: &SessionHandle, window: TranscriptWindow) -> Result<Transcript> {
    session.recover()?;
    session.store.read(|| read_window(&session.store, session.key, window))
}

/// Fills the window from the end that was asked for, so that the cap cuts the other.
fn read_window(store: &Store, session: SessionKey, window: TranscriptWindow) -> Result<Transcript> {
    let mut keys = store.transcript_turns(session)?;
    let total = keys.len();
    match window.offset {
        Some(offset) => _ = keys.drain(..offset.min(total)),
        None => keys.reverse(),
    }
    keys.truncate(window.limit.unwrap_or(usize::MAX));
    let (mut turns, mut bytes) = (Vec::new(), 0);
    for &key in &keys {
        let turn = store.turn(key)?;
        if let Some(max_bytes) = window.max_bytes {
            bytes += serde_json::to_vec(&turn).map_or(0, |json| json.len());
            if bytes > max_bytes && !turns.is_empty() {
                break;
            }
        }
        turns.push(turn);
    }
    if window.offset.is_none() {
        turns.reverse();
    }
    let offset = window.offset.unwrap_or(total - turns.len()).min(total);
    Ok(Transcript { is_capped: turns.len() < keys.len(), turns, offset, total, has_more: offset > 0 })
}
