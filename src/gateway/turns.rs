//! The routes of turns and of their queue.

use std::cell::RefCell;
use std::path::Path;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::records;
use super::reply::{Failure, Outcome, json};
use super::request::{Request, WithBody};
use super::sessions::ModelChoice;
use super::state::Gateway;
use crate::protocol::{Audience, Level, Reasoning, Status, Turn, title_from};
use crate::sandbox::Hosts;
use crate::session::attachments::{self, NewFile};
use crate::session::{self, SessionHandle, SessionState, TranscriptWindow, queue, upload};
use crate::turn::{self, TurnInput, TurnOptions, TurnOrigin};

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewTurn {
    /// The prompt.
    request: String,
    /// With `model`, as `PROVIDER/MODEL`.
    provider: Option<String>,
    attachments: Option<Vec<Uploaded>>,
    /// The protocol's name for `display_text`.
    display_request: Option<String>,
    /// Adds to `allow_host`.
    allow_hosts: Option<Vec<String>>,
    /// False has extensions ask no questions.
    attended: Option<bool>,
    /// The level where `reasoning` is not given. It may also be `quick`, `balanced` or `deep`.
    reasoning_default: Option<String>,
    /// vis has none, so all must be off.
    turn_features: Option<Map<String, Value>>,
    /// A path or `{root}`, which must be the session's.
    workspace: Option<Value>,
    #[serde(flatten)]
    #[schemars(with = "TurnOptions")]
    options: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Uploaded {
    upload_id: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct UploadQuery {
    filename: Option<String>,
    /// By default the content decides. Only its bytes make a file an image or a PDF.
    media_type: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct StatusQuery {
    status: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewPrompt {
    request: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OwnTurn {
    idempotency_key: Option<String>,
}

/// The file is kept with the session at once, for its user alone until a turn names it.
pub(super) fn upload(gateway: &Gateway, request: Request<UploadQuery, Bytes>) -> Outcome {
    let session = gateway.session(&request)?;
    let (UploadQuery { filename, media_type }, size) = (request.query, request.body.len());
    let file = NewFile { path: filename.unwrap_or("upload".into()), bytes: request.body.into(), media_type };
    let (added, _) = attachments::add(&session, [Ok(file)], Audience::User)?;
    json(201, json!({"upload_id": added[0].id, "size": size}))
}

pub(super) fn submit(gateway: &Gateway, request: WithBody<NewTurn>) -> Outcome {
    let session = gateway.session(&request)?;
    let (record, state, new) = (session.record()?, session.state()?, request.body.0);
    check_features(new.turn_features.as_ref())?;
    check_workspace(new.workspace.as_ref(), gateway, &record.workspace)?;
    let fields = new.options.into_iter().filter(|(_, value)| !value.is_null()).collect();
    // A newer client may send more than this protocol has.
    let warnings = RefCell::new(Vec::new());
    let mut asked = TurnOptions::default().with_fields(fields, |field, _| {
        warnings.borrow_mut().push(format!("ignored the request's field `{field:.80}`, which vis does not know"));
        Ok(())
    })?;
    asked.reasoning = asked.reasoning.or(new.reasoning_default.as_deref().map(reasoning_level).transpose()?);
    asked.allow_host.extend(new.allow_hosts.unwrap_or_default());
    asked.allow_host.retain(|host| !host.is_empty());
    asked.idempotency_key.take_if(|key| key.is_empty());
    check_bounds(&asked, gateway, state.tools.as_deref())?;
    let vis = gateway.vis_in(record.workspace.as_ref())?;

    let is_attended = gateway.origin.is_attended && new.attended != Some(false);
    let mut input = TurnInput::from_origin(
        new.request,
        TurnOrigin { is_attended, keeps_settings_limits: true, ..gateway.origin.clone() },
    );
    input.warnings = warnings.into_inner();
    for Uploaded { upload_id } in new.attachments.unwrap_or_default() {
        let media = attachments::read(&session, &upload_id, None)?.media;
        let mut upload = upload::from_bytes(&media.filename, media.bytes.to_vec())?;
        upload::set_media_type(&mut upload, &media.media_type);
        input.uploads.push(upload);
    }
    if input.prompt.trim().is_empty() && input.uploads.is_empty() {
        return Err(Failure::invalid("`request` is empty"));
    }

    let display_text = asked.display_text.take().or(new.display_request);
    let first_title = || record.title.is_empty().then(|| title_from(display_text.as_ref().unwrap_or(&input.prompt)));
    let servers_model = gateway.options.model.clone().filter(|_| record.model.is_none());
    let options = TurnOptions {
        session: Some(record.id.clone()),
        title: asked.title.take().or_else(first_title),
        display_text,
        model: ModelChoice { provider: new.provider, model: asked.model.take() }
            .name()
            .or(state.model.clone())
            .or(servers_model),
        tools: asked.tools.take().or(state.tools.clone()),
        ..within(asked, &gateway.options)
    };
    let turn = turn::start(&vis, input, options)?;
    if state.model.is_some() && !turn.model.is_empty() {
        session.set_state(&SessionState { model: None, ..state })?;
    }
    json(if turn.replayed { 200 } else { 202 }, records::turn(&turn))
}

fn reasoning_level(name: &str) -> Result<Reasoning, Failure> {
    match &*name.to_lowercase() {
        "quick" => Ok(Reasoning::Low),
        "balanced" => Ok(Reasoning::Medium),
        "deep" => Ok(Reasoning::High),
        own => Reasoning::deserialize(json!(own)).map_err(|_| {
            Failure::invalid("`reasoning_default` must be quick, balanced, deep or a level of --reasoning")
        }),
    }
}

fn check_features(features: Option<&Map<String, Value>>) -> Result<(), Failure> {
    match features.into_iter().flatten().find(|(_, value)| !value.is_null() && **value != false) {
        Some((name, _)) => Err(Failure::invalid(format!("vis has no `turn_features`; leave out `{name:.80}`"))),
        None => Ok(()),
    }
}

fn check_workspace(asked: Option<&Value>, gateway: &Gateway, sessions: &str) -> Result<(), Failure> {
    let root = match asked {
        None => return Ok(()),
        Some(Value::Object(fields)) if fields.is_empty() => return Ok(()),
        Some(Value::Object(fields)) if fields.len() == 1 => fields.get("root").and_then(Value::as_str),
        Some(other) => other.as_str(),
    };
    let there = root.and_then(|root| gateway.vis.workspace().root().join(root).canonicalize().ok());
    if there.is_some_and(|there| there == Path::new(sessions)) {
        return Ok(());
    }
    let way_out = "make a session with that `root`, or use `draft`";
    Err(Failure::invalid(format!("a turn's `workspace` can only be its session's, {sessions}; {way_out}")))
}

/// Refuses the options that would take a turn past what the server was started with, or its session was made with.
fn check_bounds(asked: &TurnOptions, gateway: &Gateway, session_tools: Option<&[String]>) -> Result<(), Failure> {
    let origin = &gateway.origin;
    let servers_own = [
        ("session", asked.session.is_some()),
        ("name", asked.name.is_some()),
        ("continue", asked.latest),
        ("ephemeral", asked.ephemeral),
        ("file", !asked.file.is_empty()),
        ("extension", !asked.extension.is_empty()),
        ("flag", !asked.flag.is_empty()),
        ("branch", asked.branch.is_some()),
        // These two would drop settings, such as the protected paths.
        ("hermetic", asked.hermetic),
        ("group", asked.group.is_some()),
    ];
    if let Some((field, _)) = servers_own.iter().find(|(_, is_given)| *is_given) {
        return Err(Failure::invalid(format!("a request cannot set `{field}`")));
    }
    if asked.schema.as_ref().is_some_and(|schema| !schema.trim_start().starts_with('{')) {
        return Err(Failure::invalid("`schema` must be the schema itself, and not a file"));
    }
    let refuse = |message| Err(Failure::new(403, "not-allowed", message));
    // A draft's setup command may write to it.
    let levels = [asked.allow, asked.verify_allow, (asked.draft || asked.setup.is_some()).then_some(Level::Write)];
    if levels.into_iter().any(|level| level > origin.max_level) {
        return refuse("a request cannot widen the --allow that vis was started with");
    }
    let is_sessions = |tool: &str| session_tools.is_none_or(|tools| tools.iter().any(|own| own == tool));
    if !asked
        .tools
        .iter()
        .flatten()
        .flat_map(|list| list.split(','))
        .all(|tool| tool.is_empty() || is_sessions(tool.trim()))
    {
        return refuse("a request cannot add to the tools that its session was made with");
    }
    let has_bash = is_sessions("bash")
        && !gateway.options.deny_tools.iter().any(|list| list.split(',').any(|tool| tool.trim() == "bash"));
    if !has_bash && (!asked.verify.is_empty() || asked.setup.is_some()) {
        return refuse("a request cannot run commands by `verify` or `setup` where `bash` is withheld");
    }
    let hosts = Hosts::parse(&asked.allow_host)?;
    if origin.max_hosts.as_ref().is_some_and(|max_hosts| hosts.within(max_hosts) != hosts) {
        return refuse("a request cannot add to the hosts that vis was started with");
    }
    Ok(())
}

/// A request's options on top of the server's, whose restrictions all stay.
fn within(asked: TurnOptions, server: &TurnOptions) -> TurnOptions {
    let server = server.clone();
    TurnOptions {
        reasoning: asked.reasoning.or(server.reasoning),
        allow: asked.allow.or(server.allow),
        branch: server.branch,
        allow_host: [server.allow_host, asked.allow_host].concat(),
        protect: [server.protect, asked.protect].concat(),
        deny_tools: [server.deny_tools, asked.deny_tools].concat(),
        max_steps: server.max_steps.into_iter().chain(asked.max_steps).min(),
        extension: server.extension,
        flag: server.flag,
        hermetic: server.hermetic,
        ..asked
    }
}

fn named_turn<Q, B>(gateway: &Gateway, request: &Request<Q, B>) -> Result<(SessionHandle, Turn), Failure> {
    let session = gateway.session(request)?;
    let turn = session.turn(request.path("tid")).map_err(Failure::missing("turn-not-found"))?;
    Ok((session, turn))
}

fn queued_turn<Q, B>(gateway: &Gateway, request: &Request<Q, B>) -> Result<(SessionHandle, Turn), Failure> {
    let (session, turn) = named_turn(gateway, request)?;
    if turn.status != Status::Queued {
        return Err(Failure::new(409, "not-queued", "the turn is not in the queue"));
    }
    Ok((session, turn))
}

pub(super) fn read(gateway: &Gateway, request: Request) -> Outcome {
    json(200, records::turn(&named_turn(gateway, &request)?.1))
}

pub(super) fn list(gateway: &Gateway, request: Request<StatusQuery>) -> Outcome {
    let (session, wanted) = (gateway.session(&request)?, request.query.status.as_deref());
    let mut turns = queue::list(&session)?;
    if wanted != Some("queued") {
        turns.splice(..0, session::transcript(&session, TranscriptWindow::default())?.turns);
    }
    let turns = turns.iter().filter(|turn| wanted.is_none_or(|wanted| wanted == records::status(turn.status)));
    json(200, json!({"turns": turns.map(records::turn).collect::<Vec<_>>(), "queue_paused": false}))
}

pub(super) fn edit(gateway: &Gateway, request: WithBody<NewPrompt>) -> Outcome {
    let (session, turn) = queued_turn(gateway, &request)?;
    json(200, records::turn(&queue::edit(&session, &turn.turn_id, &request.body.0.request)?))
}

pub(super) fn remove(gateway: &Gateway, request: Request) -> Outcome {
    let (session, turn) = queued_turn(gateway, &request)?;
    json(200, records::turn(&queue::remove(&session, &turn.turn_id)?))
}

fn stop(session: &SessionHandle, turn: &Turn) -> Outcome {
    if turn.status.is_final() {
        return Err(Failure::new(409, "not-running", "the turn has ended"));
    }
    queue::request_stop(session, &turn.turn_id)?;
    json(202, json!({"status": "cancelling", "turn_id": turn.turn_id}))
}

pub(super) fn cancel(gateway: &Gateway, request: Request) -> Outcome {
    let (session, turn) = named_turn(gateway, &request)?;
    stop(&session, &turn)
}

pub(super) fn cancel_current(gateway: &Gateway, request: WithBody<OwnTurn>) -> Outcome {
    let session = gateway.session(&request)?;
    let running = session.unfinished_turns()?.into_iter().next();
    let running = running.ok_or_else(|| Failure::new(409, "no-running-turn", "no turn is running"))?;
    let owned = gateway.sessions.turn_with_idempotency_key(&request.body.0.idempotency_key.unwrap_or_default())?;
    if owned.is_none_or(|owned| owned.turn_id != running.turn_id) {
        return Err(Failure::new(409, "not-owner", "the running turn has another idempotency key"));
    }
    stop(&session, &running)
}

pub(super) fn next(gateway: &Gateway, request: Request) -> Outcome {
    json(200, json!({"turn": queue::list(&gateway.session(&request)?)?.first().map(records::turn)}))
}
