//! The routes of sessions.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Gateway;
use super::exchange::{Failure, Outcome, Reply, Request, json};
use super::records::{self, extended};
use crate::engine::{Fork, Images, Page, Paging, SessionMarks, TranscriptWindow};
use crate::protocol::{Session, Status, sha256_hex};
use crate::store::{Query, SessionFilter};

const USUAL_PAGE: usize = 20;
const MAX_PAGE: usize = 1000;
const MAX_TRANSCRIPT_BYTES: usize = 8 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ModelChoice {
    provider: Option<String>,
    model: Option<String>,
}

impl ModelChoice {
    /// As `-m` takes it.
    pub fn name(self) -> Option<String> {
        self.provider.into_iter().chain(self.model).reduce(|provider, model| format!("{provider}/{model}"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NewSession {
    root: Option<PathBuf>,
    channel: Option<String>,
    title: Option<String>,
    #[serde(flatten)]
    model: ModelChoice,
    tools: Option<Vec<String>>,
    extensions: Option<Vec<Value>>,
    idempotency_key: Option<String>,
}

impl Gateway {
    fn described(&self, session: &Session) -> Result<Value, Failure> {
        let is_live = session.status.is_some_and(|status| !status.is_final());
        let unfinished = if is_live { self.engine.unfinished_turns(&session.id)? } else { Vec::new() };
        Ok(records::session(session, unfinished.iter().find(|turn| turn.status == Status::Running)))
    }

    fn made_by(&self) -> Option<String> {
        self.asker.as_ref().map(|asker| asker.extension.clone())
    }
}

pub(super) fn create(gateway: &Gateway, request: &Request) -> Outcome {
    let new: NewSession = request.json()?;
    if new.extensions.is_some_and(|list| !list.is_empty()) {
        return Err(Failure::new(501, "not-supported", "a request cannot choose extensions; start vis with -e"));
    }
    let engine = gateway.engine_in(new.root.as_deref().unwrap_or(gateway.engine.workspace().root()))?;
    let wanted = Session {
        name: new.idempotency_key.map(|key| format!("key-{:.24}", sha256_hex(key.as_bytes()))),
        channel: new.channel.unwrap_or_else(|| gateway.base.channel.clone()),
        title: new.title.unwrap_or_default(),
        ..Session::default()
    };
    let marks = SessionMarks { model: new.model.name(), tools: new.tools, made_by: gateway.made_by() };
    json(201, gateway.described(&engine.create_session(wanted, &marks)?)?)
}

pub(super) fn read(gateway: &Gateway, request: &Request) -> Outcome {
    let session = gateway.session(request)?;
    json(
        200,
        extended(gateway.described(&session)?, json!({"made_by": gateway.engine.session_marks(&session.id)?.made_by})),
    )
}

fn window(request: &Request) -> Result<(SessionFilter, Paging), Failure> {
    let limit = request.number("limit")?.unwrap_or(USUAL_PAGE).min(MAX_PAGE);
    let filter = SessionFilter { workspace: request.given("root").map(str::to_owned), ..SessionFilter::default() };
    Ok((filter, Paging { limit: Some(limit), after: request.given("after").map(str::to_owned) }))
}

fn page(rows: Vec<Value>, last: Option<&String>, has_more: bool, total: usize) -> Outcome {
    json(200, json!({"sessions": rows, "total": total, "next_cursor": last.filter(|_| has_more), "has_more": has_more}))
}

pub(super) fn list(gateway: &Gateway, request: &Request) -> Outcome {
    let (mut filter, paging) = window(request)?;
    filter.id_prefix = request.given("id_prefix").map(str::to_owned);
    filter.needs_turn = !["true", "1"].contains(&&*request.part("include_empty").to_lowercase());
    let Page { rows, has_more } = gateway.engine.list_sessions(&filter, &paging)?;
    let described = rows.iter().map(|session| gateway.described(session)).collect::<Result<_, _>>()?;
    page(described, rows.last().map(|last| &last.id), has_more, gateway.engine.count_sessions(&filter)?)
}

pub(super) fn search(gateway: &Gateway, request: &Request) -> Outcome {
    let (filter, paging) = window(request)?;
    let Page { rows, has_more } =
        gateway.engine.search_sessions(&Query::parse(request.part("q"))?, &filter, &paging)?;
    let described = rows.iter().map(|row| {
        let mut found = json!(row);
        found.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| json!(row.session).get(key).is_none()));
        Ok(extended(gateway.described(&row.session)?, json!({"match": found})))
    });
    page(described.collect::<Result<_, Failure>>()?, rows.last().map(|last| &last.session.id), has_more, rows.len())
}

pub(super) fn retitle(gateway: &Gateway, request: &Request) -> Outcome {
    let (session, body) = (gateway.session(request)?, request.json::<Value>()?);
    json(200, gateway.described(&gateway.engine.rename_session(&session.id, body["title"].as_str(), None)?)?)
}

pub(super) fn delete(gateway: &Gateway, request: &Request) -> Outcome {
    let id = gateway.session(request)?.id;
    if !gateway.engine.unfinished_turns(&id)?.is_empty() {
        return Err(Failure::new(409, "session-busy", "the session has a turn running; cancel that first"));
    }
    gateway.engine.choose_sessions(std::slice::from_ref(&id))?.delete()?;
    json(200, json!({"id": id, "deleted": true}))
}

pub(super) fn fork(gateway: &Gateway, request: &Request) -> Outcome {
    let turn = request.json::<Value>()?["through_turn_id"].as_str().map(str::to_owned);
    let id = gateway.session(request)?.id;
    let fork = gateway.engine.fork_session(&id, &Fork { turn, ..Fork::default() })?;
    gateway
        .engine
        .mark_session(&fork.id, &SessionMarks { made_by: gateway.made_by(), ..gateway.engine.session_marks(&id)? })?;
    json(201, json!({"session": gateway.described(&fork)?}))
}

pub(super) fn model(gateway: &Gateway, request: &Request) -> Outcome {
    let session = gateway.session(request)?;
    let described = |name: Option<String>| {
        name.as_ref()
            .and_then(|name| name.split_once('/'))
            .map(|(provider, model)| json!({"provider": provider, "model": model}))
    };
    let default =
        gateway.engine.models(&gateway.engine.settings()?)?.into_iter().find(|row| row.is_default).map(|row| row.name);
    let chosen = gateway.engine.session_marks(&session.id)?.model.or(session.model);
    json(200, json!({"model": described(chosen), "default": described(gateway.base.model.clone().or(default))}))
}

pub(super) fn set_model(gateway: &Gateway, request: &Request) -> Outcome {
    let id = gateway.session(request)?.id;
    let marks = SessionMarks { model: request.json::<ModelChoice>()?.name(), ..gateway.engine.session_marks(&id)? };
    gateway.engine.mark_session(&id, &marks)?;
    model(gateway, request)
}

pub(super) fn slashes(gateway: &Gateway, request: &Request) -> Outcome {
    let session = gateway.session(request)?;
    let keyboard = gateway.engine_in(session.workspace.as_ref())?.keyboard(&session.id, &gateway.base)?;
    let commands = keyboard
        .extensions()
        .commands()
        .map(|(_, it)| json!({"name": it.name, "doc": it.description, "usage": it.usage}));
    json(200, json!({"commands": commands.collect::<Vec<_>>()}))
}

pub(super) fn transcript(gateway: &Gateway, request: &Request) -> Outcome {
    let (limit, offset) = (request.number("limit")?, request.number("offset")?);
    let window = TranscriptWindow { limit, offset, max_bytes: Some(MAX_TRANSCRIPT_BYTES), max_failures: None };
    let transcript = gateway.engine.transcript(&gateway.session(request)?.id, window)?;
    let turns: Vec<_> = transcript.turns.iter().map(records::transcript_row).collect();
    json(
        200,
        json!({"turns": turns, "total": transcript.total, "offset": transcript.offset, "has_more": transcript.has_more}),
    )
}

pub(super) fn markdown(gateway: &Gateway, request: &Request) -> Outcome {
    let document = gateway.engine.document(&gateway.session(request)?.id, Images::Named, &gateway.engine.redactor())?;
    Ok(Reply {
        status: 200,
        media_type: "text/markdown; charset=utf-8".into(),
        body: crate::render::session_markdown(&document).into(),
    })
}

/// vis keeps attachments by session and not by step, so each is the first of an iteration that has its id.
pub(super) fn artifacts(gateway: &Gateway, request: &Request) -> Outcome {
    let all = gateway.engine.list_attachments(&gateway.session(request)?.id, None)?;
    let rows =
        all.iter().map(|it| extended(json!(it), json!({"name": it.media.filename, "iteration_id": it.id, "index": 0})));
    json(200, json!({"artifacts": rows.collect::<Vec<_>>()}))
}

pub(super) fn download(gateway: &Gateway, request: &Request) -> Outcome {
    let id = if request.part("idx") == "0" { request.part("iid") } else { "" };
    let media = gateway.engine.read_attachment(&gateway.session(request)?.id, id, None)?.media;
    Ok(Reply { status: 200, media_type: media.media_type, body: media.bytes.to_vec() })
}
