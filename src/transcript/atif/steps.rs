//! A turn's request and blocks as the steps of a trajectory.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::usage::{Usage, is_paid_for};
use crate::protocol::{AttachmentKind, Block, Content, ToolBlock, Turn};
use crate::store::StoredTurn;

pub(super) struct Steps {
    all: Vec<Value>,
    /// The embedded trajectories that a step refers to.
    linked: HashSet<String>,
}

impl Steps {
    pub fn new(system_prompt: Option<&str>) -> Self {
        let first = system_prompt.map(|prompt| json!({"source": "system", "message": prompt}));
        Self { all: first.into_iter().collect(), linked: HashSet::new() }
    }

    pub fn into_json(mut self) -> Vec<Value> {
        for (id, step) in (1..).zip(&mut self.all) {
            step["step_id"] = json!(id);
        }
        self.all
    }

    fn reply(&mut self, blocks: &[Block], model: &str, embedded: &[&str]) -> Value {
        let (mut prose, mut reasoning, mut calls, mut results) = (vec![], vec![], vec![], vec![]);
        for block in blocks {
            match &block.content {
                Content::Prose { markdown } if !markdown.is_empty() => prose.push(markdown.as_str()),
                Content::Reasoning { text } if !text.is_empty() => reasoning.push(text.as_str()),
                Content::Tool(call) => {
                    calls.push(tool_call(call));
                    results.push(self.result(call, embedded));
                }
                _ => {}
            }
        }
        let mut step = json!({"source": "agent", "message": prose.join("\n\n")});
        if !model.is_empty() {
            step["model_name"] = model.into();
        }
        if !reasoning.is_empty() {
            step["reasoning_content"] = reasoning.join("\n\n").into();
        }
        if !calls.is_empty() {
            step["tool_calls"] = calls.into();
            step["observation"]["results"] = results.into();
        }
        if blocks.iter().any(|block| block.is_partial) {
            step["extra"]["is_partial"] = true.into();
        }
        step
    }

    fn result(&mut self, call: &ToolBlock, embedded: &[&str]) -> Value {
        let mut result =
            json!({"source_call_id": call.call_id, "content": call.output, "extra": {"status": call.status}});
        if let Some(first) = &call.same_as {
            result["extra"]["same_as"] = first.as_str().into();
        }
        if !call.media.is_empty() {
            result["extra"]["media"] = json!(call.media);
        }
        let named = call.details.iter().filter_map(|details| details["session_ids"].as_array()).flatten();
        let references = self.link(named.filter_map(Value::as_str).filter(|id| embedded.contains(id)));
        if !references.is_empty() {
            result["subagent_trajectory_ref"] = references.into();
        }
        result
    }

    /// References to those that have none yet.
    fn link<'a>(&mut self, ids: impl Iterator<Item = &'a str>) -> Vec<Value> {
        let new = ids.filter(|id| self.linked.insert((*id).to_owned()));
        new.map(|id| json!({"trajectory_id": id, "session_id": id})).collect()
    }
}

/// `embedded` has the ids of the trajectories that had begun by the turn's end.
pub(super) fn turn_steps(steps: &mut Steps, stored: &StoredTurn, usage: Usage, embedded: &[&str]) {
    let (turn, model) = (&stored.turn, stored.turn.model_name());
    let mut own = vec![request(turn)];
    let is_reply =
        |it: &Block| matches!(it.content, Content::Prose { .. } | Content::Reasoning { .. } | Content::Tool(_));
    let is_same_reply =
        |a: &Block, b: &Block| is_reply(a) && is_reply(b) && (a.step, a.is_partial) == (b.step, b.is_partial);
    for blocks in turn.content.chunk_by(is_same_reply) {
        own.push(match &blocks[0].content {
            Content::Note { .. } => continue,
            Content::Messages { messages, replaces_history } => json!({
                "source": "system",
                "message": crate::protocol::given_text(messages, *replaces_history),
                "extra": {"messages": messages, "replaces_history": replaces_history},
            }),
            Content::Instruction { text, .. } => json!({"source": "system", "message": text}),
            Content::Compaction { summary, kept_steps, .. } => json!({
                "source": "system",
                "message": "The earlier messages were replaced by a summary.",
                "observation": {"results": [{"content": summary}]},
                "extra": {"context_management": {"type": "compaction", "boundary": "replace"}, "kept_steps": kept_steps},
            }),
            Content::Check { name, verdict, output } => json!({
                "source": "system",
                "message": format!("The check `{name}` was run."),
                "observation": {"results": [{"content": output}]},
                "extra": {"check": name, "verdict": verdict},
            }),
            Content::Prose { .. } | Content::Reasoning { .. } | Content::Tool(_) => steps.reply(blocks, &model, embedded),
        });
    }
    if usage != Usage::NONE {
        let last = own.iter().rposition(|step| step["source"] == "agent").unwrap_or_else(|| {
            own.push(steps.reply(&[], &model, embedded));
            own.len() - 1
        });
        own[last]["metrics"] = usage.metrics();
    }
    // No call names an attempt, a sub-agent that code started, or one whose call was killed.
    let references = steps.link(embedded.iter().copied());
    if !references.is_empty() {
        let observation = json!({"results": [{"subagent_trajectory_ref": references}]});
        own.push(
            json!({"source": "system", "message": "Other agents or attempts ran during this turn.", "observation": observation}),
        );
    }
    if !is_paid_for(stored) {
        own.iter_mut().for_each(|step| step["is_copied_context"] = true.into());
    }
    steps.all.append(&mut own);
}

fn request(turn: &Turn) -> Value {
    let prompt = turn.expanded_request.as_ref().unwrap_or(&turn.request);
    let files = turn.attachments.iter().filter_map(|attachment| attachment.for_model.as_ref());
    let texts =
        files.filter(|file| file.kind() == AttachmentKind::Text).map(|file| String::from_utf8_lossy(&file.bytes));
    let parts: Vec<_> = texts.chain([prompt.into()]).map(|text| json!({"type": "text", "text": text})).collect();
    let started = jiff::Timestamp::from_millisecond(turn.started_at.unwrap_or(turn.created_at)).ok();
    json!({
        "source": "user",
        "message": if parts.len() > 1 { parts.into() } else { json!(prompt) },
        "timestamp": started.filter(|time| time.as_second() > 0).map(|time| time.to_string()),
        "extra": {"turn_id": turn.turn_id, "status": turn.status, "error": turn.error, "attachments": turn.attachments},
    })
}

/// The format wants an object, which a model may have failed to write.
fn tool_call(call: &ToolBlock) -> Value {
    let mut json = json!({"tool_call_id": call.call_id, "function_name": call.tool, "arguments": {}});
    match &call.input {
        object @ Value::Object(_) => json["arguments"] = object.clone(),
        malformed => json["extra"]["malformed_arguments"] = malformed.clone(),
    }
    json
}
