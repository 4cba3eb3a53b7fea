//! Writes a session and its sub-agents in the Agent Trajectory Interchange Format, which Harbor reads.

mod steps;
mod usage;

use std::collections::HashSet;

use serde_json::{Value, json};

use self::steps::{Steps, turn_steps};
use self::usage::{Usage, is_paid_for};
use crate::protocol::{AttachmentKind, Error, Kind, Prefix, Result, Session, Status};
use crate::secret::Redactor;
use crate::store::{SessionKey, Store, StoredTurn};

/// Deeper than any agent delegates. Only an import can claim more.
const MAX_DEPTH: usize = 20;
const NOTES: &str = "vis counts tokens by turn, so the last agent step of each turn has the metrics of the whole turn. \
The token and cost totals include the embedded trajectories.";

/// All from one snapshot of the store.
pub fn trajectory(store: &Store, key: SessionKey, redactor: &Redactor) -> Result<Value> {
    let read = store.read(|| Reader { store, seen: HashSet::new() }.trajectory(key, 0))?;
    let no_turn = || Error::new(Kind::InvalidInput, "the session has no turn, and a trajectory needs one");
    read.map(|it| redactor.value(it.json)).ok_or_else(no_turn)
}

struct Trajectory {
    session: Session,
    json: Value,
    /// With that of the embedded trajectories.
    usage: Usage,
}

struct Reader<'a> {
    store: &'a Store,
    /// No session is embedded twice.
    seen: HashSet<SessionKey>,
}

impl Reader<'_> {
    fn trajectory(&mut self, key: SessionKey, depth: usize) -> Result<Option<Trajectory>> {
        if depth > MAX_DEPTH {
            return Err(Error::new(Kind::InputTooLarge, format!("the sub-agents nest more than {MAX_DEPTH} deep")));
        }
        let mut turns = if self.seen.insert(key) { self.history(key)? } else { Vec::new() };
        // What an attempt inherited is in the trajectory around it.
        turns.retain(|stored| depth == 0 || is_paid_for(stored));
        if turns.is_empty() {
            return Ok(None);
        }
        let (session, prefix) = (self.store.session(key)?, self.store.prefix(key)?.map(|(prefix, _)| prefix));
        let mut children = self.store.direct_subagents(key)?;
        let own = turns.iter().map(|stored| self.own_usage(stored, &mut children)).collect::<Result<Vec<_>>>()?;
        let mut embedded = Vec::new();
        for child in children {
            embedded.extend(self.trajectory(child, depth + 1)?);
        }

        let mut steps = Steps::new(prefix.as_ref().map(|prefix| prefix.system.as_str()));
        let mut usage = Usage::NONE;
        for (index, (stored, own)) in turns.iter().zip(own).enumerate() {
            usage += own;
            let next_at = turns.get(index + 1).map(|next| next.turn.started_at.unwrap_or(next.turn.created_at));
            let begun = embedded.iter().map(|it| &it.session).filter(|it| next_at.is_none_or(|at| it.created_at < at));
            turn_steps(&mut steps, stored, own, &begun.map(|it| it.id.as_str()).collect::<Vec<_>>());
        }
        embedded.iter().for_each(|child| usage += child.usage);

        let steps = steps.into_json();
        let mut json = json!({
            "schema_version": "ATIF-v1.8",
            "session_id": session.id,
            "trajectory_id": session.id,
            "agent": agent(&session, prefix.as_ref()),
            "notes": NOTES,
            "final_metrics": usage.final_metrics(steps.len()),
            "extra": {"title": session.title, "channel": session.channel, "status": session.status},
        });
        json["steps"] = steps.into();
        if !embedded.is_empty() {
            json["subagent_trajectories"] = embedded.into_iter().map(|child| child.json).collect();
        }
        Ok(Some(Trajectory { session, json, usage }))
    }

    /// A turn of attempts has the winner's steps, and so takes only the winner's usage and sub-agents. The other
    /// attempts are added to `children`. An import may have come without them, and then the turn's own sum stands.
    fn own_usage(&self, stored: &StoredTurn, children: &mut Vec<SessionKey>) -> Result<Usage> {
        let (store, turn) = (self.store, &stored.turn);
        let keys = turn.attempts.iter().map(|attempt| store.session_with_id(&attempt.session_id));
        let keys = keys.collect::<Result<Option<Vec<_>>>>()?.filter(|keys| !keys.is_empty() && is_paid_for(stored));
        let Some(keys) = keys else { return Ok(Usage::paid_for(stored)) };
        let mut usage = Usage::NONE;
        for (attempt, key) in turn.attempts.iter().zip(keys) {
            if (turn.status, attempt.status) == (Status::Completed, Status::Completed) {
                usage = self.history(key)?.iter().find(|it| is_paid_for(it)).map_or(Usage::NONE, Usage::paid_for);
                children.extend(store.direct_subagents(key)?);
            } else {
                children.push(key);
            }
        }
        Ok(usage)
    }

    /// The turns that the model has seen, with the bytes of their text files.
    fn history(&self, key: SessionKey) -> Result<Vec<StoredTurn>> {
        let turns = self.store.all_turns(key)?.into_iter().map(|turn| self.store.stored_turn(turn));
        let mut turns = turns.collect::<Result<Vec<_>>>()?;
        turns.retain(|stored| stored.standing.in_fork().is_some() && stored.turn.status != Status::Queued);
        let files = turns.iter_mut().flat_map(|stored| &mut stored.turn.attachments).flat_map(|it| &mut it.for_model);
        files.filter(|file| file.kind() == AttachmentKind::Text).try_for_each(|file| self.store.load_bytes(file))?;
        Ok(turns)
    }
}

/// A session that was imported, and never continued here, is the other program's work.
fn agent(session: &Session, prefix: Option<&Prefix>) -> Value {
    let is_foreign = prefix.is_none() && ["claude", "codex", "pi"].contains(&&*session.channel);
    let (name, version) = if is_foreign { (&*session.channel, "unknown") } else { ("vis", env!("CARGO_PKG_VERSION")) };
    let tools = prefix.iter().flat_map(|prefix| &prefix.tools).map(|tool| {
        let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema});
        json!({"type": "function", "function": function})
    });
    json!({"name": name, "version": version, "model_name": session.model, "tool_definitions": tools.collect::<Value>()})
}
