//! Fires a turn's events: picks the hooks for each, and gives them the input that Claude Code would.

use std::sync::{Arc, Weak};

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::hook_config::{CommandHook, Event};
use super::hook_process::{self, Decision};
use super::permissions::Request;
use super::project::ClaudeProject;
use crate::protocol::{EventBody, Services};
use crate::tool::ToolContext;

/// vis keeps sessions in its store. Hooks open this path without asking, so it names a file that is empty.
const NO_TRANSCRIPT: &str = "/dev/null";

/// What a sub-agent's turn is to its hooks.
pub struct Subagent {
    pub name: String,
    pub parent_session_id: Option<String>,
}

pub(super) struct Hooks {
    pub project: Arc<ClaudeProject>,
    /// Weak, since the context holds the turn's guards of files.
    pub context: Weak<ToolContext>,
    pub services: Arc<dyn Services>,
    pub subagent: Option<Subagent>,
}

impl Hooks {
    pub fn has(&self, event: Event) -> bool {
        self.project.hooks().any(|hook| hook.event == event)
    }

    /// Runs the hooks side by side. Their matchers see `subject`, and their `if` the `request`.
    pub async fn fire(
        &self,
        event: Event,
        subject: Option<&str>,
        request: Option<&Request<'_>>,
        fields: Value,
    ) -> Decision {
        let mut chosen = Vec::<&CommandHook>::new();
        for hook in self.project.hooks().filter(|hook| hook.event == event) {
            let is_matched = subject.is_none_or(|subject| hook.matcher.matches(subject))
                && hook.condition.as_ref().is_none_or(|rule| request.is_some_and(|request| rule.selects(request)));
            if is_matched && !chosen.iter().any(|it| (&it.command, &it.folder) == (&hook.command, &hook.folder)) {
                chosen.push(hook);
            }
        }
        let Some(context) = self.context.upgrade().filter(|_| !chosen.is_empty()) else { return Decision::default() };
        let input = self.input(event, fields);
        let decisions = join_all(chosen.into_iter().map(|hook| hook_process::run(hook, &input, &context))).await;
        let decision = decisions.into_iter().fold(Decision::default(), Decision::merge);
        decision.warnings.iter().for_each(|warning| self.warn(warning));
        decision
    }

    pub fn warn(&self, warning: &str) {
        self.services.report(EventBody::notice("warning", warning));
    }

    fn input(&self, event: Event, fields: Value) -> Value {
        let place = self.services.host_context();
        let parent = self.subagent.as_ref().and_then(|it| it.parent_session_id.as_ref());
        let mut input = json!({
            "session_id": parent.or(place.session_id.as_ref()).map_or("", String::as_str),
            "transcript_path": NO_TRANSCRIPT,
            "cwd": place.cwd,
            "permission_mode": "default",
            "hook_event_name": format!("{event:?}"),
        });
        if let Some(subagent) = &self.subagent {
            input["agent_id"] = json!(place.session_id);
            input["agent_type"] = json!(subagent.name);
        }
        for (key, value) in fields.as_object().into_iter().flatten() {
            input[key] = value.clone();
        }
        input
    }
}
