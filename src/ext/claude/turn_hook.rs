//! A project's deny rules, command hooks and rules for some files, as one turn meets them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::file_instructions::FileInstructions;
use super::hook_config::Event;
use super::hook_process::Decision;
use super::hooks::{Hooks, Subagent};
use super::permissions::Request;
use super::project::ClaudeProject;
use super::tool_names::{absolute, claude_input, claude_name, claude_response, own_input};
use crate::protocol::{Blocked, Call, Error, GIVE_UP, Hook, Kind, PendingCall, Result, Services, ToolOutput};
use crate::tool::{NO_OUTPUT, ToolContext, with_note};
use crate::workspace::Workspace;

/// How often the Stop hooks may send the model back.
const MAX_REFUSED_ANSWERS: u32 = 8;

pub struct TurnHook {
    hooks: Hooks,
    workspace: Workspace,
    /// A model that could change these could lift the rules.
    guard_files: Vec<PathBuf>,
    /// Set once a hook has said that the turn is to end.
    stop_reason: OnceLock<String>,
    refused_answers: AtomicU32,
    file_instructions: FileInstructions,
}

impl TurnHook {
    /// None for a project with no `.claude` folder.
    pub fn open(
        project: &Arc<ClaudeProject>,
        context: &Arc<ToolContext>,
        services: Arc<dyn Services>,
        subagent: Option<Subagent>,
    ) -> Option<Arc<dyn Hook>> {
        project.folder.as_ref()?;
        Some(Arc::new(Self {
            hooks: Hooks { project: project.clone(), context: Arc::downgrade(context), services, subagent },
            workspace: context.workspace.clone(),
            guard_files: project.guard_files().iter().map(|path| context.workspace.root().join(path)).collect(),
            stop_reason: OnceLock::new(),
            refused_answers: AtomicU32::new(0),
            file_instructions: FileInstructions::default(),
        }))
    }

    fn request<'a>(&'a self, pending: &'a PendingCall) -> Request<'a> {
        Request::new(&pending.tool, &pending.input, self.workspace.root(), self.workspace.cwd())
    }

    fn check_guard_files(&self, is_changed: impl Fn(&Path) -> bool) -> Result<(), Blocked> {
        let Some(file) = self.guard_files.iter().find(|file| is_changed(file)) else { return Ok(()) };
        Err(Blocked(format!("{} guards this turn, so only a person may change it", self.workspace.display(file))))
    }

    fn check_rules(&self, pending: &PendingCall) -> Result<(), Blocked> {
        let request = self.request(pending);
        self.check_guard_files(|file| request.changes(file))?;
        self.hooks.project.denial(|rule| rule.covers(&request)).map(Blocked).map_or(Ok(()), Err)
    }

    async fn fire(
        &self,
        event: Event,
        subject: Option<&str>,
        request: Option<&Request<'_>>,
        fields: Value,
    ) -> Decision {
        let decision = self.hooks.fire(event, subject, request, fields).await;
        if let Some(reason) = &decision.stop_reason {
            let _ = self.stop_reason.set(format!("a {event:?} hook ended the turn: {reason}"));
        }
        decision
    }

    /// A call that a prompt command makes is not the model's, and hooks are not told of it.
    async fn fire_for_call(
        &self,
        event: Event,
        pending: &PendingCall,
        call: &Call<'_>,
        result: Option<&str>,
    ) -> Decision {
        if !self.hooks.has(event) || pending.tool == GIVE_UP || call.is_for_prompt {
            return Decision::default();
        }
        let (name, input) =
            (claude_name(&pending.tool), claude_input(&pending.tool, &pending.input, self.workspace.cwd()));
        let mut fields = json!({"tool_name": name, "tool_input": input, "tool_use_id": call.id});
        match (event, result.map(|text| if text == NO_OUTPUT { "" } else { text })) {
            (Event::PostToolUse, Some(text)) => fields["tool_response"] = claude_response(&pending.tool, &input, text),
            (_, Some(text)) => fields["error"] = text.into(),
            (_, None) => {}
        }
        self.fire(event, Some(&name), Some(&self.request(pending)), fields).await
    }

    fn check_not_stopped(&self) -> Result<()> {
        let stop = |reason: &String| Error::new(Kind::Blocked, reason.trim_end_matches([':', ' ']));
        self.stop_reason.get().map(stop).map_or(Ok(()), Err)
    }

    fn new_instructions(&self, pending: &PendingCall) -> Vec<String> {
        let (Some(context), "read" | "edit" | "write", Some(path)) =
            (self.hooks.context.upgrade(), &*pending.tool, pending.input["path"].as_str())
        else {
            return Vec::new();
        };
        let path = absolute(path, self.workspace.cwd());
        let (sections, warnings) = self.file_instructions.for_file(&self.hooks.project, &context, &path);
        warnings.iter().for_each(|warning| self.hooks.warn(warning));
        sections
    }
}

#[async_trait]
impl Hook for TurnHook {
    async fn begin_turn(&self, request: &str, is_continued: bool) -> Result<Vec<String>> {
        if let Some(subagent) = &self.hooks.subagent {
            return Ok(self.fire(Event::SubagentStart, Some(&subagent.name), None, json!({})).await.context);
        }
        let source = if is_continued { "resume" } else { "startup" };
        let started = self.fire(Event::SessionStart, Some(source), None, json!({"source": source})).await;
        for objection in &started.objections {
            self.hooks.warn(&format!("a SessionStart hook failed: {objection}"));
        }
        let submitted = self.fire(Event::UserPromptSubmit, None, None, json!({"prompt": request})).await;
        if !submitted.objections.is_empty() {
            let why = submitted.objections.join("\n");
            return Err(Error::new(Kind::Blocked, format!("a UserPromptSubmit hook refused the prompt: {why}")));
        }
        self.check_not_stopped().map(|()| [started.context, submitted.context].concat())
    }

    async fn rewrite_call(&self, pending: &mut PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        // As in Claude Code, hooks see a denied command, and not a denied file.
        if pending.tool != "bash" {
            self.check_rules(pending)?;
        }
        let decision = self.fire_for_call(Event::PreToolUse, pending, call, None).await;
        self.check_not_stopped().map_err(|error| Blocked(error.message))?;
        if !decision.objections.is_empty() {
            return Err(Blocked(format!("a PreToolUse hook blocked the call: {}", decision.objections.join("\n"))));
        }
        if let Some(updated) = decision.updated_input {
            let input = own_input(&pending.tool, &pending.input, updated, self.workspace.cwd());
            pending.input =
                input.ok_or(Blocked("a hook's change does not fit this call; make one edit at a time".into()))?;
        }
        pending.notes.extend(decision.context.into_iter().filter(|_| call.depth == 0));
        Ok(())
    }

    async fn guard_call(&self, pending: &PendingCall, _: &Call<'_>) -> Result<(), Blocked> {
        self.check_rules(pending)
    }

    async fn finish_call(&self, pending: &PendingCall, output: &mut ToolOutput, call: &Call<'_>) {
        let event = if output.is_error { Event::PostToolUseFailure } else { Event::PostToolUse };
        let Decision { objections, context, .. } = self.fire_for_call(event, pending, call, Some(&output.text)).await;
        // Code may parse what it gets.
        if call.depth > 0 {
            return;
        }
        let objections = objections.into_iter().map(|objection| format!("A {event:?} hook objects: {objection}"));
        let rules = if output.is_error { Vec::new() } else { self.new_instructions(pending) };
        for note in objections.chain(context).chain(rules) {
            output.text = with_note(&output.text, &note);
        }
    }

    async fn finish_step(&self, answer: Option<&str>) -> Result<Option<String>> {
        self.check_not_stopped()?;
        let Some(answer) = answer else { return Ok(None) };
        let agent = self.hooks.subagent.as_ref().map(|subagent| &*subagent.name);
        let event = if agent.is_some() { Event::SubagentStop } else { Event::Stop };
        let refused = self.refused_answers.load(Ordering::Relaxed);
        let fields = json!({"stop_hook_active": refused > 0, "last_assistant_message": answer});
        let decision = self.hooks.fire(event, agent, None, fields).await;
        if decision.objections.is_empty() || decision.stop_reason.is_some() {
            return Ok(None);
        }
        let why = decision.objections.join("\n");
        if self.refused_answers.fetch_add(1, Ordering::Relaxed) == MAX_REFUSED_ANSWERS {
            let message =
                format!("a {event:?} hook still refuses the answer after {MAX_REFUSED_ANSWERS} more tries: {why}");
            return Err(Error::new(Kind::CheckFailed, message).with_hint("`vis ext catalog claude` shows the hooks"));
        }
        Ok(Some(format!("The project's {event:?} hook does not let you finish yet:\n{why}")))
    }

    async fn end_turn(&self) {
        if self.hooks.subagent.is_none() {
            self.fire(Event::SessionEnd, Some("other"), None, json!({"reason": "other"})).await;
        }
    }

    fn guards_files(&self) -> bool {
        !self.guard_files.is_empty()
    }

    async fn guard_file(&self, path: &Path, is_write: bool) -> Result<(), Blocked> {
        self.check_guard_files(|file| is_write && file == path)?;
        self.hooks.project.file_denial(self.workspace.root(), path, is_write).map(Blocked).map_or(Ok(()), Err)
    }
}
