//! The routes of turns and of their queue.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::exchange::{Failure, Outcome, Request, json};
use super::sessions::ModelChoice;
use super::{Gateway, client_tools, records};
use crate::engine::{self, NewFile, SessionMarks, Target, TranscriptWindow, TurnRequest};
use crate::protocol::{Audience, Level, Status, Turn, title_from};
use crate::sandbox::Hosts;

#[derive(Deserialize)]
struct NewTurn {
    request: String,
    idempotency_key: Option<String>,
    #[serde(flatten)]
    model: ModelChoice,
    attachments: Option<Vec<Uploaded>>,
    display_request: Option<String>,
    extra_body: Option<Map<String, Value>>,
    allow: Option<Level>,
    allow_hosts: Option<Hosts>,
    protect: Option<Vec<String>>,
    attended: Option<bool>,
}

#[derive(Deserialize)]
struct Uploaded {
    upload_id: String,
}

/// It is kept with the session at once, for its user alone until a turn names it.
pub(super) fn upload(gateway: &Gateway, request: &Request) -> Outcome {
    let file = NewFile { path: request.given("filename").unwrap_or("upload").into(), bytes: request.body.clone() };
    let (added, _) = gateway.engine.add_attachments(&gateway.session(request)?.id, [Ok(file)], Audience::User)?;
    json(201, json!({"upload_id": added[0].id, "size": request.body.len()}))
}

pub(super) fn submit(gateway: &Gateway, request: &Request) -> Outcome {
    let (session, new) = (gateway.session(request)?, request.json::<NewTurn>()?);
    if new.allow > gateway.base.ceiling {
        return Err(Failure::new(403, "not-allowed", "a request cannot widen the --allow that vis was started with"));
    }
    let hosts = new.allow_hosts.unwrap_or_default();
    if gateway.base.host_ceiling.as_ref().is_some_and(|ceiling| hosts.within(ceiling) != hosts) {
        return Err(Failure::new(403, "not-allowed", "a request cannot add to the hosts that vis was started with"));
    }
    let (engine, base) = (gateway.engine_in(session.workspace.as_ref())?, gateway.base.clone());
    let read = |Uploaded { upload_id }| {
        let media = engine.read_attachment(&session.id, &upload_id, None)?.media;
        engine::upload(&media.filename, media.bytes.to_vec())
    };
    let uploads: Vec<_> = new.attachments.into_iter().flatten().map(read).collect::<Result<_, _>>()?;
    if new.request.trim().is_empty() && uploads.is_empty() {
        return Err(Failure::new(400, "invalid-request", "`request` is empty"));
    }
    let marks = engine.session_marks(&session.id)?;
    let wanted = TurnRequest {
        target: Target::Existing(session.id.clone()),
        title: session.title.is_empty().then(|| title_from(new.display_request.as_ref().unwrap_or(&new.request))),
        prompt: new.request,
        uploads,
        display_text: new.display_request,
        idempotency_key: new.idempotency_key,
        model: new.model.name().or(marks.model.clone()).or(base.model.filter(|_| session.model.is_none())),
        tools: marks.tools.clone(),
        extra_body: new.extra_body,
        allow: new.allow.or(base.allow),
        hosts: [base.hosts.clone(), hosts].into_iter().collect(),
        protect: [base.protect.clone(), new.protect.unwrap_or_default()].concat(),
        guests: client_tools::of(&session.id),
        console: engine::Console {
            is_attended: base.console.is_attended && new.attended != Some(false),
            ..base.console
        },
        ..base
    };
    let turn = engine.start_turn(wanted)?;
    if marks.model.is_some() && !turn.model.is_empty() {
        engine.mark_session(&session.id, &SessionMarks { model: None, ..marks })?;
    }
    json(if turn.replayed { 200 } else { 202 }, records::turn(&turn))
}

fn named(gateway: &Gateway, request: &Request) -> Result<Turn, Failure> {
    gateway.engine.turn(&gateway.session(request)?.id, request.part("tid")).map_err(Failure::missing("turn-not-found"))
}

pub(super) fn read(gateway: &Gateway, request: &Request) -> Outcome {
    json(200, records::turn(&named(gateway, request)?))
}

pub(super) fn list(gateway: &Gateway, request: &Request) -> Outcome {
    let (id, wanted) = (gateway.session(request)?.id, request.given("status"));
    let mut turns = gateway.engine.queued_turns(&id)?;
    if wanted != Some("queued") {
        turns.splice(..0, gateway.engine.transcript(&id, TranscriptWindow::default())?.turns);
    }
    let turns = turns.iter().filter(|turn| wanted.is_none_or(|wanted| wanted == records::status(turn.status)));
    json(200, json!({"turns": turns.map(records::turn).collect::<Vec<_>>(), "queue_paused": false}))
}

fn queued(gateway: &Gateway, request: &Request) -> Result<Turn, Failure> {
    let turn = Some(named(gateway, request)?).filter(|turn| turn.status == Status::Queued);
    turn.ok_or_else(|| Failure::new(409, "not-queued", "the turn is not in the queue"))
}

pub(super) fn edit(gateway: &Gateway, request: &Request) -> Outcome {
    let (turn, new) = (queued(gateway, request)?, request.json::<NewTurn>()?);
    json(200, records::turn(&gateway.engine.edit_queued_turn(&turn.session_id, &turn.turn_id, &new.request)?))
}

pub(super) fn remove(gateway: &Gateway, request: &Request) -> Outcome {
    let turn = queued(gateway, request)?;
    json(200, records::turn(&gateway.engine.remove_queued_turn(&turn.session_id, &turn.turn_id)?))
}

fn stop(gateway: &Gateway, turn: &Turn) -> Outcome {
    if turn.status.is_final() {
        return Err(Failure::new(409, "not-running", "the turn has ended"));
    }
    gateway.engine.request_stop(&turn.session_id, &turn.turn_id)?;
    json(202, json!({"status": "cancelling", "turn_id": turn.turn_id}))
}

pub(super) fn cancel(gateway: &Gateway, request: &Request) -> Outcome {
    stop(gateway, &named(gateway, request)?)
}

pub(super) fn cancel_current(gateway: &Gateway, request: &Request) -> Outcome {
    let running = gateway.engine.unfinished_turns(&gateway.session(request)?.id)?.into_iter().next();
    let running = running.ok_or_else(|| Failure::new(409, "no-running-turn", "no turn is running"))?;
    let owned =
        gateway.engine.turn_with_key(request.json::<Value>()?["idempotency_key"].as_str().unwrap_or_default())?;
    if owned.is_none_or(|owned| owned.turn_id != running.turn_id) {
        return Err(Failure::new(409, "not-owner", "the running turn has another idempotency key"));
    }
    stop(gateway, &running)
}

pub(super) fn next(gateway: &Gateway, request: &Request) -> Outcome {
    json(200, json!({"turn": gateway.engine.queued_turns(&gateway.session(request)?.id)?.first().map(records::turn)}))
}
