//! Sessions, turns and blocks as the protocol has them. vis's own fields stay beside the protocol's.

use serde_json::{Value, json};

use crate::protocol::{Block, Content, Session, Status, Turn, now_ms};
use crate::turn::error_block;

pub(super) fn extended(mut record: Value, fields: Value) -> Value {
    for (key, value) in fields.as_object().into_iter().flatten() {
        record[key] = value.clone();
    }
    record
}

/// The protocol's `goal` is a plan with a budget, which vis does not have.
pub(super) fn session(session: &Session, running: Option<&Turn>, is_awaiting_input: bool) -> Value {
    let is_live = session.status.is_some_and(|status| !status.is_final());
    extended(
        json!(session),
        json!({
            "goal": null, "status": if is_live { "running" } else { "idle" }, "last_status": session.status, "live": is_live,
            "is_awaiting_input": is_awaiting_input,
            "current_turn_id": running.map(|turn| &turn.turn_id), "server_time_ms": now_ms(), "workspace": {"root": session.workspace},
        }),
    )
}

pub(super) fn status(status: Status) -> &'static str {
    match status {
        Status::Running => "streaming",
        Status::Interrupted => "failed",
        other => other.as_str(),
    }
}

/// None for what is of no use to a client.
pub(super) fn block(block: &Block) -> Option<Value> {
    let (code, message) = match &block.content {
        Content::Note { .. } => return None,
        Content::Compaction { summary, .. } => ("compaction", summary.clone()),
        Content::Messages { messages, replaces_history } => {
            ("instruction", crate::protocol::given_text(messages, *replaces_history))
        }
        Content::Instruction { text, .. } => ("instruction", text.clone()),
        Content::Check { name, verdict, .. } => ("check", crate::render::words::check_line(name, *verdict)),
        _ => return Some(json!(block)),
    };
    Some(json!({"id": block.id, "type": "notice", "code": code, "message": message}))
}

pub(super) fn turn(turn: &Turn) -> Value {
    let content: Vec<_> = turn.content.iter().filter_map(block).chain(error_block(turn)).collect();
    let regular = turn.tokens.input.saturating_sub(turn.tokens.cached);
    extended(
        json!(turn),
        json!({
            "id": turn.turn_id, "role": "assistant", "status": status(turn.status), "content": content,
            "tokens": extended(json!(turn.tokens), json!({"input_regular": regular})),
            "cost": {"total_cost": turn.cost_usd, "model": turn.model, "provider": turn.provider},
        }),
    )
}

pub(super) fn transcript_row(of: &Turn) -> Value {
    let steps = of.content.chunk_by(|one, next| one.step == next.step).map(|blocks| {
        json!({"id": format!("{}.{}", of.turn_id, blocks[0].step), "blocks": blocks.iter().map(|it| it.id).collect::<Vec<_>>()})
    });
    extended(turn(of), json!({"iterations": steps.collect::<Vec<_>>()}))
}
