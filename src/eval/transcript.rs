//! What is kept of a run with its session, and what a page shows of it.

use serde::{Deserialize, Serialize};

use super::record::Outcome;
use crate::protocol::{Result, Status, Turn};
use crate::secret::Redactor;
use crate::session::{self, Images, SessionHandle, SessionState, Sessions};

/// A longer patch is left to `vis sessions diff`.
const MAX_PATCH_BYTES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub(super) struct Judgement {
    pub outcome: Outcome,
    /// The session of the attempt whose patch was judged, if the turn kept none.
    pub attempt: Option<String>,
    /// Why the final check failed.
    pub failure: Option<String>,
    /// The files of the check that the model changed, and that were put back.
    pub restored: Vec<String>,
}

impl Judgement {
    pub fn load(session: &SessionHandle) -> Result<Option<Self>> {
        Ok(session.state()?.evaluation.and_then(|stored| serde_json::from_value(stored).ok()))
    }

    pub fn save(&self, session: &SessionHandle) -> Result<()> {
        session.set_state(&SessionState { evaluation: Some(serde_json::json!(self)), ..session.state()? })
    }
}

pub struct Transcript {
    pub turns: Vec<Turn>,
    /// Those that did not pass, by their numbers. The turn itself has the content of the one that did.
    pub other_attempts: Vec<(usize, Turn)>,
    pub patch: String,
    pub failure: Option<String>,
    pub restored: Vec<String>,
}

pub fn transcript(sessions: &Sessions, session_id: &str, redactor: &Redactor) -> Result<Transcript> {
    let session = sessions.find(session_id)?;
    let turns = session::document(&session, Images::Named, redactor)?.turns;
    let attempts = turns.iter().map(|turn| sessions.attempts_of(turn)).collect::<Result<Vec<_>>>()?;
    let attempts = (1..).zip(attempts.into_iter().flatten());
    let mut other_attempts: Vec<_> = attempts.filter(|(_, attempt)| attempt.status != Status::Completed).collect();
    redactor.clean_record(&mut other_attempts)?;
    let (attempt, failure, restored) =
        Judgement::load(&session)?.map(|it| (it.attempt, it.failure, it.restored)).unwrap_or_default();
    let (session_id, mut bytes) = (attempt.as_deref().unwrap_or(session_id), Vec::new());
    session::diff(&sessions.find(session_id)?, None)?.write_patch(true, &mut |piece| {
        bytes.extend(piece);
        Ok(())
    })?;
    let mut patch = redactor.text(&String::from_utf8_lossy(&bytes)).into_owned();
    if patch.len() > MAX_PATCH_BYTES {
        patch.truncate(patch.floor_char_boundary(MAX_PATCH_BYTES));
        patch += &format!("\n… `vis sessions diff {session_id}` has the rest");
    }
    Ok(Transcript { turns, other_attempts, patch, failure, restored })
}
