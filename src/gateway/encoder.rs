//! Events as the protocol has them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::records::{self, extended};
use crate::protocol::{Block, BlockId, Content, Event, EventBody};
use crate::session::SessionHandle;

/// The SDK takes no frame above 1 MiB.
const MAX_EVENT_BYTES: usize = 1_000_000;

/// Encodes one session's events, in order.
pub(super) struct Encoder {
    session: SessionHandle,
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
        self.bytes += text.len();
        self.units += text.encode_utf16().count();
        json!({"type": "content.block.delta", "block_id": block_id, "text": text, "offset": offset, "field": field})
    }

    fn of(block: &Block) -> Self {
        Self { is_reasoning: matches!(block.content, Content::Reasoning { .. }), ..Self::default() }
    }
}

impl Encoder {
    pub fn new(session: SessionHandle, cursor: u64) -> Self {
        Self { session, cursor, sent: HashMap::new() }
    }

    /// A finished block's deltas are dropped from the log, so a reader that missed some gets them as one, in their place.
    pub fn encode(&mut self, event: &Event) -> Vec<Value> {
        let has_gap = event.seq > std::mem::replace(&mut self.cursor, event.seq) + 1;
        let mut bodies = Vec::new();
        match &event.body {
            EventBody::BlockStarted { block } => {
                self.sent.insert(block.id, Sent::of(block));
                bodies.push(json!(event.body));
            }
            EventBody::BlockDelta { block_id, text } => {
                let earlier = || {
                    let (block, text) = self.session.streamed_before(event.seq, *block_id).ok()?;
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
pub(super) fn server_sent_event(mut event: Value) -> String {
    let mut data = event.to_string();
    if data.len() > MAX_EVENT_BYTES {
        for key in ["turn", "block", "text", "request"] {
            if let Some(fields) = event.as_object_mut() {
                fields.shift_remove(key);
            }
        }
        data = extended(event.clone(), json!({"is_truncated": true})).to_string();
    }
    let id = event["seq"].as_u64().map(|seq| format!("id: {seq}\n")).unwrap_or_default();
    format!("{id}event: {}\ndata: {data}\n\n", event["type"].as_str().unwrap_or_default())
}
