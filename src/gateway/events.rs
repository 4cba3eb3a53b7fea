//! Events as the protocol has them, and the routes of events and views.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Gateway;
use super::exchange::{Failure, Outcome, Request, json};
use super::records::{self, extended};
use crate::engine::{Engine, act_on_view, open_views};
use crate::protocol::{Block, BlockId, Content, Event, EventBody, Status};

const EVENTS_PER_PAGE: u32 = 1000;
/// The SDK takes no frame above 1 MiB.
const MAX_EVENT_BYTES: usize = 1_000_000;

/// Encodes one session's events, in order.
pub(super) struct Encoder {
    cursor: u64,
    sent: HashMap<BlockId, Sent>,
}

/// How much of an open block has gone out.
#[derive(Default)]
struct Sent {
    is_reasoning: bool,
    bytes: usize,
    /// The protocol counts in UTF-16.
    units: usize,
}

impl Sent {
    fn delta(&mut self, block_id: BlockId, text: &str) -> Value {
        let (field, offset) = (if self.is_reasoning { "text" } else { "markdown" }, self.units);
        (self.bytes, self.units) = (self.bytes + text.len(), offset + text.encode_utf16().count());
        json!({"type": "content.block.delta", "block_id": block_id, "text": text, "offset": offset, "field": field})
    }

    fn of(block: &Block) -> Self {
        Self { is_reasoning: matches!(block.content, Content::Reasoning { .. }), ..Self::default() }
    }
}

impl Encoder {
    pub fn new(cursor: u64) -> Self {
        Self { cursor, sent: HashMap::new() }
    }

    /// A finished block's deltas are dropped from the log, so a reader that missed some gets them as one, in their place.
    pub fn encode(&mut self, engine: &Engine, event: &Event) -> Vec<Value> {
        let has_gap = event.seq > std::mem::replace(&mut self.cursor, event.seq) + 1;
        let mut bodies = Vec::new();
        match &event.body {
            EventBody::BlockStarted { block } => {
                self.sent.insert(block.id, Sent::of(block));
                bodies.push(json!(event.body));
            }
            EventBody::BlockDelta { block_id, text } => {
                let earlier = || {
                    let (block, text) = engine.streamed_before(event, *block_id).ok()?;
                    let mut sent = Sent::of(&block?);
                    sent.delta(*block_id, &text);
                    Some(sent)
                };
                bodies.push(
                    self.sent.entry(*block_id).or_insert_with(|| earlier().unwrap_or_default()).delta(*block_id, text),
                );
            }
            EventBody::BlockCompleted { block } => {
                let mut sent = self.sent.remove(&block.id).unwrap_or_else(|| Sent::of(block));
                if let (Content::Prose { markdown: text } | Content::Reasoning { text }, true) =
                    (&block.content, has_gap)
                {
                    let rest = text.get(sent.bytes..).filter(|rest| !rest.is_empty());
                    bodies.extend(rest.map(|rest| extended(sent.delta(block.id, rest), json!({"seq": event.seq - 1}))));
                }
                bodies.extend(
                    records::block(block)
                        .map(|it| json!({"type": "content.block.completed", "block_id": block.id, "block": it})),
                );
            }
            EventBody::BlockDiscarded { block_id } => {
                bodies.push(json!({"type": "provider.retry", "block_id": block_id}))
            }
            EventBody::Notice { .. } | EventBody::ExtensionError { .. } => {
                bodies.push(extended(json!(event.body), json!({"type": "turn.progress"})))
            }
            other => bodies.push(other.final_turn().map_or_else(
                || json!(other),
                |turn| {
                    let status = records::status(turn.status);
                    json!({"type": format!("turn.{status}"), "status": status, "turn": records::turn(turn)})
                },
            )),
        }
        let head = json!({"schema": 1, "seq": event.seq, "ts": event.ts, "session_id": event.session_id, "turn_id": event.turn_id});
        bodies.into_iter().map(|body| extended(head.clone(), body)).collect()
    }
}

/// A server-sent event. One that is too large goes without its content, which the turn's route has.
pub(super) fn frame(mut event: Value) -> String {
    let mut data = event.to_string();
    if data.len() > MAX_EVENT_BYTES {
        for key in ["turn", "block", "text", "request"] {
            event.as_object_mut().map(|fields| fields.shift_remove(key));
        }
        data = extended(event.clone(), json!({"is_truncated": true})).to_string();
    }
    let id = event["seq"].as_u64().map(|seq| format!("id: {seq}\n")).unwrap_or_default();
    format!("{id}event: {}\ndata: {data}\n\n", event["type"].as_str().unwrap_or_default())
}

pub(super) fn ready(engine: &Engine, session_id: &str, cursor: u64) -> Result<Value, Failure> {
    let running = engine.unfinished_turns(session_id)?.into_iter().find(|turn| turn.status == Status::Running);
    Ok(json!({
        "type": "subscription.ready", "session_id": session_id, "cursor": cursor, "is_live": running.is_some(),
        "current_turn_id": running.map(|turn| turn.turn_id), "server_time_ms": crate::protocol::now_ms(), "goal": null,
    }))
}

pub(super) fn unavailable(_: &Gateway, _: &Request) -> Outcome {
    Err(Failure::new(501, "not-supported", "only HTTP can stream; poll events-since"))
}

pub(super) fn seq(gateway: &Gateway, request: &Request) -> Outcome {
    json(200, json!({"seq": gateway.engine.last_seq(&gateway.session(request)?.id)?}))
}

pub(super) fn since(gateway: &Gateway, request: &Request) -> Outcome {
    let cursor = request.number("cursor")?.unwrap_or(0);
    let (events, mut encoder) =
        (gateway.engine.events_since(&gateway.session(request)?.id, cursor, EVENTS_PER_PAGE)?, Encoder::new(cursor));
    json(
        200,
        json!({"events": events.iter().flat_map(|event| encoder.encode(&gateway.engine, event)).collect::<Vec<_>>()}),
    )
}

pub(super) fn forms(gateway: &Gateway, request: &Request) -> Outcome {
    let forms = open_views(&gateway.session(request)?.id).into_iter().filter(|view| view.is_form);
    json(200, json!({"requests": forms.map(|view| view.document).collect::<Vec<_>>()}))
}

pub(super) fn live_views(gateway: &Gateway, request: &Request) -> Outcome {
    let views = open_views(&gateway.session(request)?.id).into_iter().filter(|view| !view.is_form);
    let views =
        views.filter(|view| request.given("placement").is_none_or(|wanted| view.document["placement"] == wanted));
    json(
        200,
        json!({"views": views.filter_map(|view| act_on_view(&view.id, json!({"action": "state"})).ok()).collect::<Vec<_>>()}),
    )
}

pub(super) fn act(gateway: &Gateway, request: &Request) -> Outcome {
    let (action, views) = (request.json::<Value>()?, open_views(&gateway.session(request)?.id));
    let view = views.iter().find(|view| view.id == request.part("view"));
    let view = view.ok_or_else(|| Failure::new(404, "view-not-found", "this process has no such view open"))?;
    if !action["action"].is_string() || !(action["values"].is_object() || action["values"].is_null()) {
        return Err(Failure::new(400, "invalid-request", "`action` must be a string, and `values` an object"));
    }
    json(200, act_on_view(&view.id, action).map_err(Failure::missing("view-not-found"))?)
}
