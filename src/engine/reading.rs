//! Lists sessions and reads one.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, queue};
use crate::protocol::{Result, Session, Status, Turn};
use crate::store::{SessionFilter, SessionKey, Store};

/// Which part of a list to give.
#[derive(Debug, Clone, Default)]
pub struct Paging {
    /// None for all.
    pub limit: Option<usize>,
    /// The id of the last row of the page before.
    pub after: Option<String>,
}

#[derive(Debug)]
pub struct Page<T> {
    pub rows: Vec<T>,
    pub has_more: bool,
}

impl Paging {
    /// One row more than the limit is fetched, to learn whether the list goes on.
    pub(super) fn fetch<K, T>(
        &self,
        keys: impl FnOnce(Option<usize>) -> Result<Vec<K>>,
        load: impl FnMut(K) -> Result<T>,
    ) -> Result<Page<T>> {
        let keys = keys(self.limit.map(|limit| limit.saturating_add(1)))?;
        let limit = self.limit.unwrap_or(usize::MAX);
        Ok(Page { has_more: keys.len() > limit, rows: keys.into_iter().take(limit).map(load).collect::<Result<_>>()? })
    }
}

/// Which turns of a transcript to give.
#[derive(Debug, Clone, Copy, Default)]
pub struct TranscriptWindow {
    /// None for all.
    pub limit: Option<usize>,
    /// Counted from the oldest turn. None for the newest turns.
    pub offset: Option<usize>,
}

/// A session, read whole.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SessionReport {
    pub session: Session,
    /// The turn that is running.
    pub current_turn: Option<Turn>,
    /// The turns that wait behind it, in order.
    pub queued_turns: Vec<Turn>,
    pub transcript: Transcript,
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
}

impl Engine {
    pub fn list_sessions(&self, filter: &SessionFilter, paging: &Paging) -> Result<Page<Session>> {
        let store = self.store()?;
        let after = paging.after.as_deref().map(|id| self.find_session(id)).transpose()?.map(|(_, key)| key);
        store.read(|| paging.fetch(|limit| store.list_sessions(filter, after, limit), |key| store.session(key)))
    }

    pub fn read_session(&self, reference: &str, window: TranscriptWindow) -> Result<SessionReport> {
        let (store, key) = self.find_session(reference)?;
        store.read(|| {
            let (mut running, queued_turns): (Vec<_>, _) =
                queue::unfinished(store, key)?.into_iter().partition(|turn| turn.status == Status::Running);
            let (session, transcript) = (store.session(key)?, transcript(store, key, window)?);
            Ok(SessionReport { session, current_turn: running.pop(), queued_turns, transcript })
        })
    }
}

fn transcript(store: &Store, session: SessionKey, window: TranscriptWindow) -> Result<Transcript> {
    let keys = store.transcript_turns(session)?;
    let (total, limit) = (keys.len(), window.limit.unwrap_or(usize::MAX));
    let offset = window.offset.unwrap_or(total.saturating_sub(limit)).min(total);
    let turns = keys.into_iter().skip(offset).take(limit).map(|key| store.turn(key)).collect::<Result<_>>()?;
    Ok(Transcript { turns, offset, total, has_more: offset > 0 })
}
