//! One stored session, and the simple things to read of it or change in it.

use serde::{Deserialize, Serialize};

use super::closing;
use crate::app::Vis;
use crate::protocol::{Block, BlockId, Error, Event, Kind, Media, Result, Session, Turn};
use crate::store::{SessionKey, Store, TurnKey};

#[derive(Clone)]
pub struct SessionHandle {
    pub(super) vis: Vis,
    pub(super) store: Store,
    pub(super) key: SessionKey,
}

/// What the gateway and `vis eval` keep with a session beside its record.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// For the next turn, after which the session has it.
    pub model: Option<String>,
    pub tools: Option<Vec<String>>,
    /// The extension that made the session.
    pub made_by: Option<String>,
    /// How `vis eval` has judged the session's turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<serde_json::Value>,
}

impl SessionHandle {
    pub fn key(&self) -> SessionKey {
        self.key
    }

    pub fn id(&self) -> Result<String> {
        self.store.session_id(self.key)
    }

    pub fn record(&self) -> Result<Session> {
        self.store.session(self.key)
    }

    /// Changes what is given. The session keeps its place in lists.
    pub fn rename(&self, title: Option<&str>, name: Option<&str>) -> Result<Session> {
        let title = title.map(|title| self.vis.redactor().text(title));
        self.store.write_durably(|| {
            self.store.describe_session(self.key, title.as_deref(), None, None)?;
            if let Some(name) = name {
                self.store.name_session(self.key, &self.record()?.workspace, name)?;
            }
            self.record()
        })
    }

    pub fn state(&self) -> Result<SessionState> {
        Ok(SessionState::deserialize(self.store.session_state(&self.id()?)?).unwrap_or_default())
    }

    pub fn set_state(&self, state: &SessionState) -> Result<()> {
        self.store.put_session_state(&self.id()?, &serde_json::json!(state))
    }

    /// The records, without their content, of the turns of its sub-agents and of theirs.
    pub fn subagent_turns(&self) -> Result<Vec<Turn>> {
        let turns = self.store.subagent_sessions(self.key)?.into_iter().map(|key| self.store.all_turns(key));
        turns.collect::<Result<Vec<_>>>()?.into_iter().flatten().map(|turn| self.store.turn_summary(turn)).collect()
    }

    /// At any depth, each after its parent.
    pub fn subagent_ids(&self) -> Result<Vec<String>> {
        self.store.subagent_sessions(self.key)?.into_iter().map(|key| self.store.session_id(key)).collect()
    }

    /// Ends the turns whose process has died since the store was opened.
    pub(super) fn recover(&self) -> Result<()> {
        closing::recover(&self.store, self.store.unfinished_turns(self.key)?)
    }

    /// By id or prefix, with the text that has streamed so far.
    pub fn turn(&self, reference: &str) -> Result<Turn> {
        self.recover()?;
        self.store.read(|| self.store.turn(self.store.find_turn(self.key, reference)?))
    }

    /// All that have started, the running one too.
    pub fn started_turns(&self) -> Result<Vec<Turn>> {
        let mut turns = self.load_turns(self.store.all_turns(self.key)?)?;
        turns.retain(|turn| turn.started_at.is_some());
        Ok(turns)
    }

    /// The running turn and then the waiting ones.
    pub fn unfinished_turns(&self) -> Result<Vec<Turn>> {
        self.recover()?;
        self.unfinished_turns_as_stored()
    }

    pub(super) fn unfinished_turns_as_stored(&self) -> Result<Vec<Turn>> {
        self.store.read(|| self.load_turns(self.store.unfinished_turns(self.key)?))
    }

    fn load_turns(&self, keys: Vec<TurnKey>) -> Result<Vec<Turn>> {
        keys.into_iter().map(|key| self.store.turn(key)).collect()
    }

    /// By its number from 1, its id or a prefix of that. Eight characters of an id may all be digits, so only a
    /// shorter number counts turns.
    pub(super) fn ended_turn(&self, reference: &str) -> Result<TurnKey> {
        let key = match reference.parse::<usize>().ok().filter(|_| reference.len() < 8) {
            None => self.store.find_turn(self.key, reference)?,
            Some(number) => {
                let turns = self.store.transcript_turns(self.key)?;
                number.checked_sub(1).and_then(|index| turns.get(index)).copied().ok_or_else(|| {
                    Error::new(Kind::NotFound, format!("the session has no turn {number}"))
                        .with_hint(format!("turns count from 1, and it has {}", turns.len()))
                })?
            }
        };
        if self.store.unfinished_turns(self.key)?.first().is_some_and(|&running| running <= key) {
            return Err(Error::new(Kind::Usage, format!("the session has not got to the end of turn {reference}"))
                .with_hint("name an earlier turn, or wait with `vis attach SESSION`"));
        }
        Ok(key)
    }

    pub fn load_bytes(&self, media: &mut Media) -> Result<()> {
        self.store.load_bytes(media)
    }

    pub fn last_seq(&self) -> Result<u64> {
        self.store.last_seq(self.key)
    }

    /// Where to read on from, to get all the events of the turns that have not ended.
    pub fn seq_before_unfinished(&self) -> Result<u64> {
        self.recover()?;
        self.store.read(|| match self.store.unfinished_turns(self.key)?.first() {
            Some(&turn) => self.store.seq_before(turn),
            None => self.last_seq(),
        })
    }

    pub fn events_after(&self, seq: u64, limit: u32) -> Result<Vec<Event>> {
        self.recover()?;
        self.store.events_after(self.key, None, seq, limit)
    }

    /// An open block as it started, and the text of its deltas before the event `seq`.
    pub fn streamed_before(&self, seq: u64, block: BlockId) -> Result<(Option<Block>, String)> {
        self.store.streamed_before(self.key, seq, block)
    }
}
