//! An extension's callbacks, op hooks, gates and network filters, for one turn.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Interpreter;
use super::declarations::PythonDetails;
use super::op_hook::{GATE, OpHook, PATCH, op_of};
use super::process::{PythonProcess, Requester};
use crate::ext::fault_reporter::{AskError, FaultReporter};
use crate::protocol::{
    Blocked, Call, Caller, Error, EventBody, Hook, Operation, PendingCall, Preparation, Services, ToolOutput,
};

/// `args` is the positional arguments, and then a map of the others.
fn event(pending: &PendingCall) -> Value {
    let (op, mut input) = (op_of(&pending.tool), pending.input.clone());
    let path = input.as_object_mut().filter(|_| op == PATCH).and_then(|fields| fields.shift_remove("path"));
    json!({"op": op, "args": path.into_iter().chain([input]).collect::<Vec<_>>()})
}

/// A guard that cannot answer must block.
fn unreachable_guard(error: &Error) -> Blocked {
    Blocked(format!("The call is blocked, since its guard cannot be asked: {error}"))
}

pub(super) struct PythonHook {
    process: Arc<PythonProcess>,
    reporter: Arc<FaultReporter>,
    services: Arc<dyn Services>,
    is_inactive: AtomicBool,
    /// The edits that the hooks have passed, by their calls, as they left them.
    passed: Mutex<HashMap<String, Value>>,
}

impl PythonHook {
    pub fn new(process: Arc<PythonProcess>, reporter: &Arc<FaultReporter>, services: &Arc<dyn Services>) -> Self {
        Self {
            process,
            reporter: reporter.clone(),
            services: services.clone(),
            is_inactive: false.into(),
            passed: Mutex::default(),
        }
    }

    fn details(&self) -> &PythonDetails {
        self.process.details(&self.reporter.registration)
    }

    fn is_active(&self) -> bool {
        !self.is_inactive.load(Ordering::Relaxed)
    }

    /// The indexes of the op hooks for this phase of the tool.
    fn hooks(&self, phase: &str, tool: &str) -> Vec<usize> {
        let hooks = self.details().op_hooks.iter().enumerate().filter(|_| self.is_active());
        let is_gate = |hook: &OpHook| hook.ops.iter().any(|op| op == GATE);
        let is_wanted = |hook: &OpHook| if tool == GATE { is_gate(hook) } else { !is_gate(hook) && hook.is_for(tool) };
        hooks.filter(|(_, hook)| hook.phase == phase && is_wanted(hook)).map(|(index, _)| index).collect()
    }

    async fn ask(&self, method: &str, params: Value, call: Option<&Call<'_>>) -> Result<Value, AskError> {
        let requester = Requester { registration: &self.reporter.registration, services: &self.services, call };
        self.reporter.try_ask(&*self.services, self.process.request(requester, method, params)).await
    }

    fn warn(&self, what: &str, exception: &str) {
        let message = format!("{what} of the extension `{}` raised {exception}", self.reporter.extension_name());
        self.services.report(EventBody::notice("warning", message));
    }

    /// Runs an op hook. If it raises, that is reported and the call is allowed.
    async fn observe(&self, index: usize, event: &Value, call: &Call<'_>) -> Result<Value, Blocked> {
        match self.ask("run_hook", json!({"index": index, "event": event}), Some(call)).await {
            Ok(reply) => self.check(&reply).map(|()| reply),
            Err(AskError::Exception(exception)) => {
                self.warn("a hook", &exception);
                Ok(Value::Null)
            }
            Err(AskError::Fault(error)) => Err(unreachable_guard(&error)),
        }
    }

    /// Runs gates or network filters. One that raises blocks.
    async fn gate(&self, method: &str, indexes: impl IntoIterator<Item = usize>, event: &Value) -> Result<(), Blocked> {
        let extension = self.reporter.extension_name();
        for index in indexes {
            let verdict = match self.ask(method, json!({"index": index, "event": event}), None).await {
                Ok(reply) => self.check(&reply),
                Err(AskError::Exception(exception)) => {
                    Err(Blocked(format!("Blocked by {extension}, whose guard raised {exception}")))
                }
                Err(AskError::Fault(error)) => Err(unreachable_guard(&error)),
            };
            if verdict.is_err() {
                tracing::debug!(extension, method, hook = index, "a hook blocked a file or a network request");
                return verdict;
            }
        }
        Ok(())
    }

    fn check(&self, reply: &Value) -> Result<(), Blocked> {
        if reply["marker"] != "block" {
            return Ok(());
        }
        let (reason, hint) = (reply["reason"].as_str().unwrap_or_default(), reply["hint"].as_str());
        Err(Blocked(format!(
            "Blocked by {}: {reason}\n{}",
            self.reporter.extension_name(),
            hint.unwrap_or("Ask the user before you retry.")
        )))
    }

    async fn callback(&self, name: &str) -> Option<Value> {
        self.details().callbacks.iter().find(|known| *known == name)?;
        let reply = self.ask("run_callback", json!({"name": name}), None).await;
        if let Err(AskError::Exception(exception)) = &reply {
            self.warn(&format!("`{name}`"), exception);
        }
        reply.ok()
    }

    async fn patch_event(&self, pending: &PendingCall) -> Value {
        let preview = Operation::PreviewEdit { tool: pending.tool.clone(), input: pending.input.clone() };
        let mut event = event(pending);
        match self.services.perform(Caller::Extension(self.reporter.extension_name()), preview).await {
            Ok(preview) if !preview.is_null() => event["preview"] = preview,
            _ => {}
        }
        event
    }

    async fn before(&self, index: usize, event: &Value, call: &Call<'_>) -> Result<Value, Blocked> {
        let outcome = self.observe(index, event, call).await;
        if outcome.is_err() {
            tracing::debug!(
                extension = self.reporter.extension_name(),
                hook = index,
                call = call.id,
                "a hook blocked a call"
            );
        }
        outcome
    }

    async fn after(&self, pending: &PendingCall, result: impl FnOnce() -> Value, call: &Call<'_>) {
        let hooks = self.hooks("after", &pending.tool);
        if !hooks.is_empty() {
            let mut event = event(pending);
            event["result"] = result();
            for index in hooks {
                let _ = self.observe(index, &event, call).await;
            }
        }
    }
}

#[async_trait]
impl Hook for PythonHook {
    async fn prepare_turn(&self, prepared: &mut Preparation) {
        if self.callback("activation").await == Some(false.into()) {
            self.is_inactive.store(true, Ordering::Relaxed);
            prepared.inactive_extensions.push(self.reporter.extension_name().to_owned());
            return;
        }
        prepared.instructions.extend(self.callback("prompt").await.and_then(|text| Some(text.as_str()?.to_owned())));
        prepared.facts.extend(self.callback("ctx").await);
    }

    /// A repair replaces the whole text, so an edit of a file that has changed meanwhile fails.
    async fn rewrite_call(&self, pending: &mut PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        if op_of(&pending.tool) != PATCH {
            return Ok(());
        }
        for index in self.hooks("before", &pending.tool) {
            let event = self.patch_event(pending).await;
            let reply = self.before(index, &event, call).await?;
            let before = &event["preview"]["before"];
            if reply["marker"] == "repair" && before.is_string() {
                match &*pending.tool {
                    "write" => pending.input["content"] = reply["source"].clone(),
                    _ => pending.input["edits"] = json!([{"oldText": before, "newText": reply["source"]}]),
                }
                let notes = Vec::<String>::deserialize(&reply["notes"]).unwrap_or_default();
                pending.notes.push(format!("Repaired by {}: {}", self.reporter.extension_name(), notes.join("; ")));
            }
        }
        self.passed.lock().insert(call.id.to_owned(), pending.input.clone());
        Ok(())
    }

    async fn guard_call(&self, pending: &PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        let passed = self.passed.lock().remove(call.id);
        if passed.as_ref() == Some(&pending.input) {
            return Ok(());
        }
        for index in self.hooks("before", &pending.tool) {
            let event = if passed.is_some() { self.patch_event(pending).await } else { event(pending) };
            self.before(index, &event, call).await?;
        }
        Ok(())
    }

    async fn finish_call(&self, pending: &PendingCall, output: &mut ToolOutput, call: &Call<'_>) {
        if !output.is_error || pending.tool == Interpreter::NAME {
            self.after(pending, || output.value.clone().unwrap_or_else(|| output.text.clone().into()), call).await;
        }
    }

    async fn note_blocked_call(&self, pending: &PendingCall, call: &Call<'_>) {
        if pending.tool == Interpreter::NAME {
            self.after(pending, || Value::Null, call).await;
        }
    }

    fn guards_files(&self) -> bool {
        !self.hooks("before", GATE).is_empty()
    }

    async fn guard_file(&self, path: &Path, is_write: bool) -> Result<(), Blocked> {
        let event =
            json!({"operation": if is_write { "file-write" } else { "file-read" }, "path": path.to_string_lossy()});
        self.gate("run_hook", self.hooks("before", GATE), &event).await
    }

    fn guards_network(&self) -> bool {
        self.details().filter_count > 0
    }

    async fn guard_network(&self, event: &Value) -> Result<(), Blocked> {
        self.gate("run_filter", 0..if self.is_active() { self.details().filter_count } else { 0 }, event).await
    }
}
