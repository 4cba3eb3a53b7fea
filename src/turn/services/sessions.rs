//! `list_sessions` and `read_session`: our records, with the fields that the Vis SDK's users expect besides.

use serde_json::{Value, json};

use crate::app::Vis;
use crate::protocol::{Caller, Content, Error, Kind, Result, Turn};
use crate::session::{self, Paging, SessionHandle, Sessions, TranscriptWindow};

use crate::store::{Query, SessionFilter};

const MAX_SESSIONS: usize = 200;
const MAX_TRANSCRIPT_BYTES: usize = 16 << 20;

/// The session that a turn's services are for.
pub struct ServedSession {
    pub id: String,
    /// Those of the turn's store, which may be in memory.
    pub sessions: Sessions,
}

impl ServedSession {
    pub(super) fn handle(&self) -> Result<SessionHandle> {
        self.sessions.find(&self.id)
    }
}

pub(super) struct SessionAccess<'a> {
    pub vis: &'a Vis,
    pub session: Option<&'a ServedSession>,
    /// Otherwise the model's code sees only its own session.
    pub model_reads_all: bool,
}

impl<'a> SessionAccess<'a> {
    pub fn served(&self) -> Result<&'a ServedSession> {
        self.session.ok_or_else(|| Error::new(Kind::Usage, "there is no session: this works only in a turn"))
    }

    fn sessions(&self) -> Result<Sessions> {
        self.session.map_or_else(|| Sessions::open(self.vis), |served| Ok(served.sessions.clone()))
    }

    /// The id of the one session that the caller may see, if it may not see them all.
    fn only_visible(&self, caller: Caller) -> Result<Option<&str>> {
        if caller == Caller::Model && !self.model_reads_all { Ok(Some(&self.served()?.id)) } else { Ok(None) }
    }

    pub fn list(&self, search: Option<&str>, caller: Caller) -> Result<Value> {
        let (all, only) = (self.sessions()?, self.only_visible(caller)?);
        let (filter, paging) = (SessionFilter::default(), Paging { limit: Some(MAX_SESSIONS), after: None });
        Ok(match (search.filter(|text| !text.trim().is_empty()), only) {
            (Some(text), _) => {
                let mut rows = session::search(&all, &Query::parse(text)?, &filter, &paging)?.rows;
                rows.retain(|row| only.is_none_or(|id| row.session.id == id));
                json!(rows)
            }
            (None, Some(id)) => json!([all.find(id)?.record()?]),
            (None, None) => json!(all.list(&filter, &paging)?.rows),
        })
    }

    pub fn read(&self, target: Option<&str>, caller: Caller) -> Result<Value> {
        let target = target.map_or_else(|| self.served().map(|served| &*served.id), Ok)?;
        let found = self.sessions()?.find(target);
        if let Some(own) = self.only_visible(caller)?
            && !found.as_ref().is_ok_and(|found| found.id().is_ok_and(|id| id == own))
        {
            let message = "only this session can be read, unless the setting `introspection` is on";
            return Err(Error::new(Kind::Blocked, message));
        }
        let window = TranscriptWindow { max_bytes: Some(MAX_TRANSCRIPT_BYTES), ..TranscriptWindow::default() };
        let report = session::report(&found?, window)?;
        let mut record = json!(report);
        let outline = |turn: &Turn| {
            json!({"id": turn.turn_id, "outcome": turn.status, "iteration_count": turn.iteration_count,
                "user_request": turn.request, "answer": turn.answer})
        };
        record["session"]["turns"] = report.transcript.turns.iter().map(outline).collect();
        for (index, turn) in report.transcript.turns.iter().enumerate() {
            let row = &mut record["transcript"]["turns"][index];
            row["position"] = json!(report.transcript.offset + index + 1);
            row["user_request"] = json!(turn.request);
            row["iterations"] = iterations(turn);
            row["content"] = turn.content.iter().map(|block| json!(block)).chain(error_block(turn)).collect();
        }
        if let Some(turn) = &report.current_turn {
            let row = &mut record["current_turn"];
            row["id"] = json!(turn.turn_id);
            row["user_request"] = json!(turn.request);
            row["iteration"] = json!({"current": turn.iteration_count});
            row["elapsed_ms"] = json!(turn.started_at.map(|start| crate::protocol::now_ms() - start));
        }
        Ok(record)
    }
}

/// The SDK's users look for a turn's error at the end of its content.
pub fn error_block(turn: &Turn) -> Option<Value> {
    let it = turn.error.as_ref()?;
    Some(json!({"id": "error", "type": "error", "code": it.kind, "message": it.message, "retryable": it.retryable}))
}

fn iterations(turn: &Turn) -> Value {
    let call = |content: &Content| {
        let Content::Tool(call) = content else { return None };
        let code = call.input["code"].as_str().map_or_else(|| format!("{}({})", call.tool, call.input), str::to_owned);
        let error = (call.status == crate::protocol::ToolStatus::Failed).then(|| call.last_words());
        Some(json!({"code": code, "stdout": call.output, "error": error}))
    };
    let steps = turn.content.chunk_by(|one, next| one.step == next.step);
    steps
        .map(|blocks| json!({"blocks": blocks.iter().filter_map(|it| call(&it.content)).collect::<Vec<_>>()}))
        .collect()
}
