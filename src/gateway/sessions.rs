//! The routes of sessions.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::records::{self, extended};
use super::reply::{Failure, Outcome, json, reply};
use super::request::{Request, WithBody};
use super::state::Gateway;
use crate::admin::{self, Providers, SettingsEditor};
use crate::protocol::{Session, Status, sha256_hex};
use crate::session::{
    self, Fork, Images, Page, Paging, PendingDeletion, SessionState, Sessions, TranscriptWindow, attachments,
};
use crate::store::{Query, SessionFilter};
use crate::turn::SessionExtensions;

const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 1000;
const MAX_TRANSCRIPT_BYTES: usize = 8 << 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ModelChoice {
    pub provider: Option<String>,
    pub model: Option<String>,
}

impl ModelChoice {
    /// As `-m` takes it.
    pub fn name(self) -> Option<String> {
        self.provider.into_iter().chain(self.model).reduce(|provider, model| format!("{provider}/{model}"))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewSession {
    /// Its workspace; by default the server's.
    root: Option<PathBuf>,
    channel: Option<String>,
    title: Option<String>,
    #[serde(flatten)]
    model: ModelChoice,
    tools: Option<Vec<String>>,
    #[schemars(skip)]
    extensions: Option<Vec<Value>>,
    idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListQuery {
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    after: Option<String>,
    /// Only the sessions of this workspace.
    root: Option<String>,
    id_prefix: Option<String>,
    /// `true` or `1` includes the sessions that have no turn.
    include_empty: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SearchQuery {
    #[serde(default)]
    q: String,
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    after: Option<String>,
    /// Only the sessions of this workspace.
    root: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TranscriptQuery {
    limit: Option<usize>,
    /// Counted from the oldest turn. Without it, the newest turns are given.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewTitle {
    title: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewFork {
    /// The last turn to keep; by default all that have ended.
    through_turn_id: Option<String>,
}

pub(super) fn describe(gateway: &Gateway, session: &Session) -> Result<Value, Failure> {
    let is_live = session.status.is_some_and(|status| !status.is_final());
    let unfinished = if is_live { gateway.sessions.find(&session.id)?.unfinished_turns()? } else { Vec::new() };
    let running = unfinished.iter().find(|turn| turn.status == Status::Running);
    let has_form = gateway.vis.views().of_session(&session.id).iter().any(|view| view.is_form);
    Ok(records::session(session, running, has_form))
}

pub(super) fn create(gateway: &Gateway, request: WithBody<NewSession>) -> Outcome {
    let new = request.body.0;
    if new.extensions.is_some_and(|list| !list.is_empty()) {
        return Err(Failure::unsupported("a request cannot choose extensions; start vis with -e"));
    }
    let vis = gateway.vis_in(new.root.as_deref().unwrap_or(gateway.vis.workspace().root()))?;
    let wanted = Session {
        name: new.idempotency_key.map(|key| format!("key-{:.24}", sha256_hex(key.as_bytes()))),
        channel: new.channel.unwrap_or_else(|| gateway.origin.channel.clone()),
        title: new.title.unwrap_or_default(),
        ..Session::default()
    };
    let state = SessionState {
        model: new.model.name(),
        tools: new.tools,
        made_by: gateway.extension.clone(),
        evaluation: None,
    };
    let session = Sessions::in_store(&vis, vis.store()?).add(wanted, &state)?;
    json(201, describe(gateway, &session.record()?)?)
}

pub(super) fn read(gateway: &Gateway, request: Request) -> Outcome {
    let session = gateway.session(&request)?;
    json(200, extended(describe(gateway, &session.record()?)?, json!({"made_by": session.state()?.made_by})))
}

fn paging(limit: Option<usize>, after: Option<String>) -> Paging {
    Paging { limit: Some(limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE)), after }
}

fn page(rows: Vec<Value>, last: Option<&String>, has_more: bool, total: usize) -> Outcome {
    json(200, json!({"sessions": rows, "total": total, "next_cursor": last.filter(|_| has_more), "has_more": has_more}))
}

pub(super) fn list(gateway: &Gateway, request: Request<ListQuery>) -> Outcome {
    let ListQuery { limit, after, root, id_prefix, include_empty } = request.query;
    let needs_turn = !include_empty.is_some_and(|text| text == "1" || text.eq_ignore_ascii_case("true"));
    let filter = SessionFilter { workspace: root, id_prefix, needs_turn, ..SessionFilter::default() };
    let Page { rows, has_more } = gateway.sessions.list(&filter, &paging(limit, after))?;
    let described = rows.iter().map(|session| describe(gateway, session)).collect::<Result<_, _>>()?;
    page(described, rows.last().map(|last| &last.id), has_more, gateway.sessions.count(&filter)?)
}

pub(super) fn search(gateway: &Gateway, request: Request<SearchQuery>) -> Outcome {
    let SearchQuery { q, limit, after, root } = request.query;
    let filter = SessionFilter { workspace: root, ..SessionFilter::default() };
    let Page { rows, has_more } =
        session::search(&gateway.sessions, &Query::parse(&q)?, &filter, &paging(limit, after))?;
    let mut described = Vec::new();
    for row in &rows {
        let (mut found, session) = (json!(row), json!(row.session));
        if let Some(fields) = found.as_object_mut() {
            fields.retain(|key, _| session.get(key).is_none());
        }
        described.push(extended(describe(gateway, &row.session)?, json!({"match": found})));
    }
    page(described, rows.last().map(|last| &last.session.id), has_more, rows.len())
}

pub(super) fn retitle(gateway: &Gateway, request: WithBody<NewTitle>) -> Outcome {
    let renamed = gateway.session(&request)?.rename(request.body.0.title.as_deref(), None)?;
    json(200, describe(gateway, &renamed)?)
}

pub(super) fn delete(gateway: &Gateway, request: Request) -> Outcome {
    let session = gateway.session(&request)?;
    if !session.unfinished_turns()?.is_empty() {
        return Err(Failure::new(409, "session-busy", "the session has a turn running; cancel that first"));
    }
    let id = session.id()?;
    PendingDeletion::of(&gateway.sessions, std::slice::from_ref(&id))?.delete()?;
    json(200, json!({"id": id, "deleted": true}))
}

pub(super) fn fork(gateway: &Gateway, request: WithBody<NewFork>) -> Outcome {
    let session = gateway.session(&request)?;
    let wanted = Fork { turn: request.body.0.through_turn_id, ..Fork::default() };
    let fork = admin::extensions::fork_session(&gateway.vis, &gateway.origin, &session, &wanted)?;
    fork.set_state(&SessionState { made_by: gateway.extension.clone(), ..session.state()? })?;
    json(201, json!({"session": describe(gateway, &fork.record()?)?}))
}

pub(super) fn model(gateway: &Gateway, request: Request) -> Outcome {
    describe_model(gateway, &gateway.session(&request)?)
}

pub(super) fn set_model(gateway: &Gateway, request: WithBody<ModelChoice>) -> Outcome {
    let session = gateway.session(&request)?;
    session.set_state(&SessionState { model: request.body.0.name(), ..session.state()? })?;
    describe_model(gateway, &session)
}

fn describe_model(gateway: &Gateway, session: &session::SessionHandle) -> Outcome {
    let split = |name: Option<String>| {
        let (provider, model) = name.as_ref()?.split_once('/')?;
        Some(json!({"provider": provider, "model": model}))
    };
    let editor = SettingsEditor::new(&gateway.vis, &gateway.origin);
    let models = Providers(&editor).models(&editor.settings()?)?;
    let default = gateway.options.model.clone().or(models.into_iter().find(|row| row.is_default).map(|row| row.name));
    let chosen = session.state()?.model.or(session.record()?.model);
    json(200, json!({"model": split(chosen), "default": split(default)}))
}

pub(super) fn slashes(gateway: &Gateway, request: Request) -> Outcome {
    let session = gateway.session(&request)?.record()?;
    let vis = gateway.vis_in(session.workspace.as_ref())?;
    let extensions = SessionExtensions::load(&vis, &session.id, &gateway.options, &gateway.origin)?;
    let commands =
        extensions.all().commands().map(|(_, it)| json!({"name": it.name, "doc": it.description, "usage": it.usage}));
    json(200, json!({"commands": commands.collect::<Vec<_>>()}))
}

pub(super) fn transcript(gateway: &Gateway, request: Request<TranscriptQuery>) -> Outcome {
    let TranscriptQuery { limit, offset } = request.query;
    let window = TranscriptWindow { limit, offset, max_bytes: Some(MAX_TRANSCRIPT_BYTES), max_failures: None };
    let found = session::transcript(&gateway.session(&request)?, window)?;
    let turns: Vec<_> = found.turns.iter().map(records::transcript_row).collect();
    json(200, json!({"turns": turns, "total": found.total, "offset": found.offset, "has_more": found.has_more}))
}

pub(super) fn markdown(gateway: &Gateway, request: Request) -> Outcome {
    let document = session::document(&gateway.session(&request)?, Images::Named, &gateway.vis.redactor())?;
    Ok(reply(200, "text/markdown; charset=utf-8", crate::render::session_markdown(&document).into()))
}

/// vis keeps attachments by session and not by step, so each is the first of an iteration that has its id.
pub(super) fn artifacts(gateway: &Gateway, request: Request) -> Outcome {
    let all = attachments::list(&gateway.session(&request)?, None)?;
    let rows =
        all.iter().map(|it| extended(json!(it), json!({"name": it.media.filename, "iteration_id": it.id, "index": 0})));
    json(200, json!({"artifacts": rows.collect::<Vec<_>>()}))
}

pub(super) fn download(gateway: &Gateway, request: Request) -> Outcome {
    let id = if request.path("idx") == "0" { request.path("iid") } else { "" };
    let media = attachments::read(&gateway.session(&request)?, id, None)?.media;
    Ok(reply(200, &media.media_type, media.bytes.to_vec()))
}
