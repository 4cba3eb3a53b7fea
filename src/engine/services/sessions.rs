//! `list_sessions` and `read_session`: our records, with the fields that the Vis SDK's users expect besides.

use serde_json::{Value, json};

use super::EngineServices;
use crate::engine::{Engine, Paging, TranscriptWindow};
use crate::protocol::{Caller, Content, Error, Kind, Result, Turn};
use crate::settings::keys;
use crate::store::{Query, SessionFilter};

const MAX_SESSIONS: usize = 200;
const MAX_TRANSCRIPT_BYTES: usize = 16 << 20;

impl EngineServices {
    fn reader(&self) -> &Engine {
        self.turn.get().map_or(&self.engine, |turn| &turn.engine)
    }

    /// All that have started, the running one too.
    pub(super) fn own_turns(&self) -> Result<Vec<Turn>> {
        let Some(bound) = self.turn.get() else { return Ok(Vec::new()) };
        let (store, session) = bound.engine.find_session(&bound.session_id)?;
        let turns: Vec<_> = store.all_turns(session)?.into_iter().map(|key| store.turn(key)).collect::<Result<_>>()?;
        Ok(turns.into_iter().filter(|turn| turn.started_at.is_some()).collect())
    }

    /// The one session that the caller may see, if it may not see them all.
    fn confinement(&self, caller: Caller) -> Result<Option<&str>> {
        let is_confined = caller == Caller::Model && self.settings.get(keys::INTROSPECTION) != Some(true);
        is_confined.then(|| self.bound().map(|turn| &*turn.session_id)).transpose()
    }

    pub(super) fn list_sessions(&self, search: Option<&str>, caller: Caller) -> Result<Value> {
        let (engine, own) = (self.reader(), self.confinement(caller)?);
        let (filter, paging) = (SessionFilter::default(), Paging { limit: Some(MAX_SESSIONS), after: None });
        let mut rows = match (search.filter(|text| !text.trim().is_empty()), own) {
            (Some(text), _) => json!(engine.search_sessions(&Query::parse(text)?, &filter, &paging)?.rows),
            (None, Some(own)) => json!([engine.session(own)?]),
            (None, None) => json!(engine.list_sessions(&filter, &paging)?.rows),
        };
        rows.as_array_mut().into_iter().for_each(|rows| rows.retain(|row| own.is_none_or(|own| row["id"] == own)));
        Ok(rows)
    }

    pub(super) fn read_session(&self, target: Option<&str>, caller: Caller) -> Result<Value> {
        let target = target.map_or_else(|| self.bound().map(|turn| &*turn.session_id), Ok)?;
        if self
            .confinement(caller)?
            .is_some_and(|own| !self.reader().session(target).is_ok_and(|found| found.id == own))
        {
            return Err(Error::new(
                Kind::Blocked,
                "only this session can be read, unless the setting `introspection` is on",
            ));
        }
        let window = TranscriptWindow { max_bytes: Some(MAX_TRANSCRIPT_BYTES), ..TranscriptWindow::default() };
        let report = self.reader().read_session(target, window)?;
        let mut record = json!(report);
        let outline = |turn: &Turn| {
            json!({"id": turn.turn_id, "outcome": turn.status, "iteration_count": turn.iteration_count,
                "user_request": turn.request, "answer": turn.answer})
        };
        record["session"]["turns"] = report.transcript.turns.iter().map(outline).collect();
        for (index, turn) in report.transcript.turns.iter().enumerate() {
            let row = &mut record["transcript"]["turns"][index];
            (row["position"], row["user_request"]) = (json!(report.transcript.offset + index + 1), json!(turn.request));
            row["iterations"] = iterations(turn);
        }
        if let Some(turn) = &report.current_turn {
            let row = &mut record["current_turn"];
            (row["id"], row["user_request"]) = (json!(turn.turn_id), json!(turn.request));
            row["iteration"] = json!({"current": turn.iteration_count});
            row["elapsed_ms"] = json!(turn.started_at.map(|start| crate::protocol::now_ms() - start));
        }
        Ok(record)
    }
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
