//! What channels that outlive a turn need of a session.

use serde::{Deserialize, Serialize};

use super::report::{Transcript, transcript};
use super::{Engine, TranscriptWindow, closing, queue};
use crate::protocol::{Block, BlockId, Event, Result, Session, Turn, new_id, now_ms, sha256_hex};
use crate::settings;
use crate::store::{SessionFilter, SessionKey, Store};

/// What is kept with a session beside its record.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionMarks {
    /// For the next turn, after which the session has it.
    pub model: Option<String>,
    pub tools: Option<Vec<String>>,
    /// The extension that made it.
    pub made_by: Option<String>,
}

const TOKEN_FILE: &str = "gateway.json";

impl Engine {
    /// It is made once, so that clients keep working when the server starts again.
    pub fn gateway_token(&self) -> Result<String> {
        let (path, _alone) = (self.home.join(TOKEN_FILE), settings::lock_home(&self.home)?);
        let stored =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        let token = stored.and_then(|it| Some(it["token"].as_str()?.to_owned())).filter(|token| !token.is_empty());
        let token = token.unwrap_or_else(|| sha256_hex((new_id() + &new_id()).as_bytes()));
        settings::write_private(&path, &serde_json::json!({"token": token})).map(|()| token)
    }

    /// With no turn yet. A session that has the name already is given in its place.
    pub fn create_session(&self, wanted: Session, marks: &SessionMarks) -> Result<Session> {
        let (store, workspace, now) = (self.store()?, self.workspace_name(), now_ms());
        let title = self.redactor().text(&wanted.title).into_owned();
        store.write(|| {
            if let Some(known) =
                wanted.name.as_ref().map(|name| store.session_named(&workspace, name)).transpose()?.flatten()
            {
                return store.session(known);
            }
            let session = Session { id: new_id(), title, workspace, created_at: now, modified_at: now, ..wanted };
            store.put_marks(&session.id, &serde_json::json!(marks))?;
            store.session(store.insert_session(&session)?)
        })
    }

    pub fn session_marks(&self, session_id: &str) -> Result<SessionMarks> {
        Ok(SessionMarks::deserialize(self.store()?.marks(session_id)?).unwrap_or_default())
    }

    pub fn mark_session(&self, session_id: &str, marks: &SessionMarks) -> Result<()> {
        self.store()?.put_marks(session_id, &serde_json::json!(marks))
    }

    pub fn count_sessions(&self, filter: &SessionFilter) -> Result<usize> {
        self.store()?.count_sessions(filter)
    }

    /// A process that died after this one opened the store has left its turn running.
    fn recovered(&self, session: &str) -> Result<(&Store, SessionKey)> {
        let (store, key) = self.find_session(session)?;
        closing::recover(store, store.unfinished_turns(key)?)?;
        Ok((store, key))
    }

    /// With the text that has streamed so far.
    pub fn turn(&self, session: &str, turn: &str) -> Result<Turn> {
        let (store, session) = self.recovered(session)?;
        store.read(|| store.turn(store.find_turn(session, turn)?))
    }

    /// The running turn and then the waiting ones.
    pub fn unfinished_turns(&self, session: &str) -> Result<Vec<Turn>> {
        self.recovered(session).and_then(|(store, session)| queue::unfinished(store, session))
    }

    pub fn turn_with_key(&self, idempotency_key: &str) -> Result<Option<Turn>> {
        let store = self.store()?;
        store.turn_with_idempotency_key(idempotency_key)?.map(|key| store.turn_summary(key)).transpose()
    }

    pub fn transcript(&self, session: &str, window: TranscriptWindow) -> Result<Transcript> {
        self.recovered(session).and_then(|(store, session)| store.read(|| transcript(store, session, window)))
    }

    pub fn last_seq(&self, session: &str) -> Result<u64> {
        self.find_session(session).and_then(|(store, session)| store.last_seq(session))
    }

    /// Where to read on from, to get all the events of the turns that have not ended.
    pub fn seq_before_unfinished(&self, session: &str) -> Result<u64> {
        let (store, session) = self.recovered(session)?;
        store.read(|| {
            store
                .unfinished_turns(session)?
                .first()
                .map_or_else(|| store.last_seq(session), |&turn| store.seq_before(turn))
        })
    }

    pub fn events_since(&self, session: &str, seq: u64, limit: u32) -> Result<Vec<Event>> {
        self.recovered(session).and_then(|(store, session)| store.events_after(session, None, seq, limit))
    }

    /// An open block as it started, and the text of its deltas before this event.
    pub fn streamed_before(&self, event: &Event, block: BlockId) -> Result<(Option<Block>, String)> {
        self.find_session(&event.session_id)
            .and_then(|(store, session)| store.streamed_before(session, event.seq, block))
    }
}
