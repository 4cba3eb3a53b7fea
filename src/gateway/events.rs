//! The routes of events, and of the forms and live views that extensions open.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::stream::{self, BoxStream, StreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::encoder::{Encoder, server_sent_event};
use super::reply::{Failure, Outcome, json};
use super::request::{Request, WithBody};
use super::state::Gateway;
use crate::protocol::{Status, now_ms};
use crate::session::{SessionHandle, follow};

const EVENTS_PER_PAGE: u32 = 1000;
const MAX_SESSIONS_PER_STREAM: usize = 256;
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Deserialize, JsonSchema)]
pub(super) struct Subscription {
    /// SID or SID:CURSOR, or several with commas between.
    #[serde(default)]
    sids: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Cursor {
    /// The number of the last event that the client has.
    #[serde(default)]
    cursor: u64,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Placement {
    placement: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub(super) struct ViewAction {
    action: String,
    /// A form's answers, by the names of its fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Map<String, Value>>,
    #[serde(flatten)]
    arguments: Map<String, Value>,
}

/// Each subscriber reads the store at its own pace, so none holds up a turn or another. `resumed` is `Last-Event-ID`.
pub(super) fn subscribe(gateway: &Gateway, Subscription { sids }: &Subscription, resumed: Option<u64>) -> Outcome {
    let refusal = || Failure::invalid(format!("`sids` is SID:CURSOR, at most {MAX_SESSIONS_PER_STREAM} times"));
    let count = sids.split(',').count();
    if sids.is_empty() || count > MAX_SESSIONS_PER_STREAM {
        return Err(refusal());
    }
    let mut streams = Vec::new();
    for wanted in sids.split(',') {
        let (reference, cursor) = wanted.split_once(':').unzip();
        let session =
            gateway.sessions.find(reference.unwrap_or(wanted)).map_err(Failure::missing("session-not-found"))?;
        let cursor = cursor.map(str::parse).transpose().map_err(|_| refusal())?;
        let cursor = resumed.filter(|_| count == 1).or(cursor).map_or_else(|| session.last_seq(), Ok)?;
        streams.push(session_stream(session, cursor)?);
    }
    let body = Body::from_stream(stream::select_all(streams).map(Ok::<_, Infallible>));
    Ok(([(CONTENT_TYPE, "text/event-stream")], body).into_response())
}

fn session_stream(session: SessionHandle, cursor: u64) -> Result<BoxStream<'static, String>, Failure> {
    let running = session.unfinished_turns()?.into_iter().find(|turn| turn.status == Status::Running);
    let ready = server_sent_event(json!({
        "type": "subscription.ready",
        "session_id": session.id()?,
        "cursor": cursor,
        "is_live": running.is_some(),
        "current_turn_id": running.map(|turn| turn.turn_id),
        "server_time_ms": now_ms(),
        "goal": null,
    }));
    let reader = (follow::feed(&session, cursor)?, Encoder::new(session, cursor));
    let later = stream::unfold(reader, |(mut feed, mut encoder)| async move {
        let text = match tokio::time::timeout(HEARTBEAT, feed.next()).await {
            Ok(events) => events.ok()?.iter().flat_map(|event| encoder.encode(event)).map(server_sent_event).collect(),
            Err(_) => ": alive\n\n".to_owned(),
        };
        Some((text, (feed, encoder)))
    });
    Ok(stream::iter([ready]).chain(later).boxed())
}

pub(super) fn unavailable(_: &Gateway, _: Request<Subscription>) -> Outcome {
    Err(Failure::unsupported("only HTTP can stream; poll events-since"))
}

pub(super) fn seq(gateway: &Gateway, request: Request) -> Outcome {
    json(200, json!({"seq": gateway.session(&request)?.last_seq()?}))
}

pub(super) fn since(gateway: &Gateway, request: Request<Cursor>) -> Outcome {
    let (session, cursor) = (gateway.session(&request)?, request.query.cursor);
    let events = session.events_after(cursor, EVENTS_PER_PAGE)?;
    let mut encoder = Encoder::new(session, cursor);
    json(200, json!({"events": events.iter().flat_map(|event| encoder.encode(event)).collect::<Vec<_>>()}))
}

pub(super) fn forms(gateway: &Gateway, request: Request) -> Outcome {
    let open = gateway.vis.views().of_session(&gateway.session(&request)?.id()?);
    let forms: Vec<_> = open.into_iter().filter(|view| view.is_form).map(|view| view.document).collect();
    json(200, json!({"requests": forms}))
}

pub(super) fn live_views(gateway: &Gateway, request: Request<Placement>) -> Outcome {
    let (views, wanted) = (gateway.vis.views(), &request.query.placement);
    let mut open = views.of_session(&gateway.session(&request)?.id()?);
    open.retain(|view| !view.is_form && wanted.as_ref().is_none_or(|wanted| view.document["placement"] == *wanted));
    let states: Vec<_> = open.iter().filter_map(|view| views.act(&view.id, json!({"action": "state"})).ok()).collect();
    json(200, json!({"views": states}))
}

pub(super) fn act(gateway: &Gateway, request: WithBody<ViewAction>) -> Outcome {
    let (views, id) = (gateway.vis.views(), request.path("view"));
    if views.of_session(&gateway.session(&request)?.id()?).iter().all(|view| view.id != id) {
        return Err(Failure::new(404, "view-not-found", "this process has no such view open"));
    }
    json(200, views.act(id, json!(request.body.0)).map_err(Failure::missing("view-not-found"))?)
}
