//! An extension's callbacks, op hooks, gates and network filters, for one turn.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Interpreter;
use super::declarations::Details;
use super::host::{Client, PythonHost};
use crate::ext::Extension;
use crate::protocol::{
    Blocked, Call, Caller, EventBody, Hook, Operation, PendingCall, Preparation, Services, ToolOutput,
};

const GATE: &str = "fs_access";
const PATCH: &str = "patch";
const SHELL: &str = "shell";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpHook {
    pub ops: Vec<String>,
    pub phase: String,
    pub doc: String,
}

impl OpHook {
    pub fn named_tools(&self) -> Vec<String> {
        let is_tool =
            |op: &&String| !op.contains('*') && ![GATE, PATCH, SHELL, Interpreter::NAME].contains(&op.as_str());
        self.ops.iter().filter(is_tool).cloned().collect()
    }

    /// A pattern is for tools alone, and not for the operations that have names of their own.
    fn is_for(&self, tool: &str) -> bool {
        let is_plain_tool = op_of(tool) == tool && tool != Interpreter::NAME;
        let fits = |pattern: &str| globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(tool));
        self.ops.iter().any(|op| op == tool || op == op_of(tool) || is_plain_tool && op.contains('*') && fits(op))
    }
}

fn op_of(tool: &str) -> &str {
    match tool {
        "edit" | "write" => PATCH,
        "bash" => SHELL,
        other => other,
    }
}

/// `args` is the positional arguments, and then a map of the others.
fn event(pending: &PendingCall) -> Value {
    let (op, mut input) = (op_of(&pending.tool), pending.input.clone());
    let path = input.as_object_mut().filter(|_| op == PATCH).and_then(|fields| fields.shift_remove("path"));
    json!({"op": op, "args": path.into_iter().chain([input]).collect::<Vec<_>>()})
}

pub(super) struct PythonHook {
    host: Arc<PythonHost>,
    owner: Arc<Extension>,
    services: Arc<dyn Services>,
    is_inactive: AtomicBool,
    /// The edits that the hooks have passed, by their calls, as they left them.
    passed: Mutex<HashMap<String, Value>>,
}

impl PythonHook {
    pub fn new(host: Arc<PythonHost>, owner: &Arc<Extension>, services: &Arc<dyn Services>) -> Self {
        Self {
            host,
            owner: owner.clone(),
            services: services.clone(),
            is_inactive: false.into(),
            passed: Mutex::default(),
        }
    }

    fn details(&self) -> &Details {
        self.host.details(&self.owner.registration)
    }

    fn is_active(&self) -> bool {
        !self.is_inactive.load(Ordering::Relaxed)
    }

    fn hooks(&self, phase: &str, tool: &str) -> Vec<usize> {
        let hooks = self.details().op_hooks.iter().enumerate().filter(|_| self.is_active());
        let is_gate = |hook: &OpHook| hook.ops.iter().any(|op| op == GATE);
        let is_wanted = |hook: &OpHook| if tool == GATE { is_gate(hook) } else { !is_gate(hook) && hook.is_for(tool) };
        hooks.filter(|(_, hook)| hook.phase == phase && is_wanted(hook)).map(|(index, _)| index).collect()
    }

    /// A host that cannot answer blocks; an exception comes inside.
    async fn ask(
        &self,
        method: &str,
        params: Value,
        call: Option<&Call<'_>>,
    ) -> Result<Result<Value, String>, Blocked> {
        let client = Client { registration: &self.owner.registration, services: &self.services, call };
        let outcome = self.owner.try_ask(&*self.services, self.host.request(client, method, params)).await;
        outcome.map_err(|error| Blocked(format!("The call is blocked, since its guard cannot be asked: {error}")))
    }

    fn warn(&self, what: &str, exception: &str) {
        let message = format!("{what} of the extension `{}` raised {exception}", self.owner.name());
        self.services.report(EventBody::notice("warning", message));
    }

    /// An exception is reported, and allows.
    async fn observe(&self, index: usize, event: &Value, call: &Call<'_>) -> Result<Value, Blocked> {
        let reply = self.ask("run_hook", json!({"index": index, "event": event}), Some(call)).await?;
        let reply = reply.inspect_err(|exception| self.warn("a hook", exception)).unwrap_or_default();
        self.check(&reply).map(|()| reply)
    }

    /// An exception refuses.
    async fn gate(&self, method: &str, indexes: impl IntoIterator<Item = usize>, event: &Value) -> Result<(), Blocked> {
        for index in indexes {
            let reply = self.ask(method, json!({"index": index, "event": event}), None).await?;
            let refusal =
                |exception| Blocked(format!("Blocked by {}, whose guard raised {exception}", self.owner.name()));
            self.check(&reply.map_err(refusal)?)?;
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
            self.owner.name(),
            hint.unwrap_or("Ask the user before you retry.")
        )))
    }

    async fn callback(&self, name: &str) -> Option<Value> {
        self.details().callbacks.iter().find(|known| *known == name)?;
        let reply = self.ask("run_callback", json!({"name": name}), None).await.ok()?;
        reply.inspect_err(|exception| self.warn(&format!("`{name}`"), exception)).ok()
    }

    async fn patch_event(&self, pending: &PendingCall) -> Value {
        let preview = Operation::PreviewEdit { tool: pending.tool.clone(), input: pending.input.clone() };
        let mut event = event(pending);
        match self.services.perform(Caller::Extension(self.owner.name()), preview).await {
            Ok(preview) if !preview.is_null() => event["preview"] = preview,
            _ => {}
        }
        event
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
            return prepared.inactive_extensions.push(self.owner.name().to_owned());
        }
        prepared.instructions.extend(self.callback("prompt").await.and_then(|text| Some(text.as_str()?.to_owned())));
        prepared.facts.extend(self.callback("ctx").await);
    }

    /// A repair replaces the whole text, so an edit of a file that has changed meanwhile fails.
    async fn rewrite_call(&self, pending: &mut PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        let hooks = if op_of(&pending.tool) == PATCH { self.hooks("before", &pending.tool) } else { return Ok(()) };
        for index in hooks {
            let event = self.patch_event(pending).await;
            let (reply, before) = (self.observe(index, &event, call).await?, &event["preview"]["before"]);
            if reply["marker"] == "repair" && before.is_string() {
                match &*pending.tool {
                    "write" => pending.input["content"] = reply["source"].clone(),
                    _ => pending.input["edits"] = json!([{"oldText": before, "newText": reply["source"]}]),
                }
                let notes = Vec::<String>::deserialize(&reply["notes"]).unwrap_or_default();
                pending.notes.push(format!("Repaired by {}: {}", self.owner.name(), notes.join("; ")));
            }
        }
        self.passed.lock().insert(call.id.to_owned(), pending.input.clone());
        Ok(())
    }

    async fn guard_call(&self, pending: &PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        let passed = self.passed.lock().remove(call.id);
        for index in self.hooks("before", &pending.tool).into_iter().filter(|_| passed.as_ref() != Some(&pending.input))
        {
            let event = if passed.is_some() { self.patch_event(pending).await } else { event(pending) };
            self.observe(index, &event, call).await?;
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
