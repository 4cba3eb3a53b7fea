//! Tells the host of a turn as it goes. Where no extension has a handler, Node starts only for a call or a command.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::callbacks::RequestCallbacks;
use super::extension_set::PiExtensionSet;
use super::messages;
use super::process::PiProcess;
use crate::ext::fault::Timeout;
use crate::ext::fault_reporter::{AskError, FaultReporter};
use crate::ext::hosted_tool::HostedTool;
use crate::ext::{Host, ToolDeclaration};
use crate::protocol::{
    Additions, Blocked, Call, Error, Hook, Kind, ModelChoice, PendingCall, Preparation, Progress, Provider, Reply,
    Request, Result, Services, Status, StepChanges, StepHook, Tool, ToolOutput, ToolSpec, Toolbox, Toolset, WireHook,
};

pub(super) struct PiStepHook {
    extension_set: Arc<PiExtensionSet>,
    /// The host of the set's first extension. Tools that are registered during the turn are called through it.
    host: Arc<dyn Host>,
    /// The first extension's too, so faults of the shared process are reported under its name.
    reporter: Arc<FaultReporter>,
    services: Arc<dyn Services>,
    process: OnceLock<Arc<PiProcess>>,
    /// The events that some extension of the set has a handler for.
    events: Vec<String>,
}

impl PiStepHook {
    pub fn new(
        extension_set: Arc<PiExtensionSet>,
        host: Arc<dyn Host>,
        reporter: &Arc<FaultReporter>,
        services: &Arc<dyn Services>,
    ) -> Self {
        let events = Vec::deserialize(&reporter.registration.details["events"]).unwrap_or_default();
        Self {
            extension_set,
            host,
            reporter: reporter.clone(),
            services: services.clone(),
            process: OnceLock::new(),
            events,
        }
    }

    fn process(&self) -> &Arc<PiProcess> {
        self.process.get_or_init(|| {
            let process = self.extension_set.process(&*self.services);
            process.set_in_turn(true);
            process
        })
    }

    fn handles(&self, events: &[&str]) -> bool {
        self.events.iter().any(|event| events.contains(&&**event))
    }

    fn is_wanted(&self) -> bool {
        let process = self.process();
        !self.events.is_empty() || process.has_session() || process.channel_in_turn(&self.services).is_some()
    }

    /// A host that failed before its session had started has not told, and may have been about to add a guard.
    fn has_guard(&self) -> bool {
        let may_guard = || self.handles(&["tool_call"]) || self.reporter.registration.details["may_guard"] != false;
        self.process().registered()["has_guard"].as_bool().unwrap_or_else(may_guard)
    }

    /// Null where the host need not be told.
    async fn try_request(
        &self,
        method: &str,
        params: impl FnOnce() -> Value + Send,
        timeout: Timeout,
    ) -> Result<Value, AskError> {
        if !self.is_wanted() {
            return Ok(Value::Null);
        }
        let request = async {
            let channel = self.process().enter(&self.services).await?;
            channel.request(method, params(), Some(timeout), &RequestCallbacks::new(&self.services)).await
        };
        self.reporter.try_ask(&*self.services, request).await
    }

    async fn request(&self, method: &str, params: impl FnOnce() -> Value + Send) -> Value {
        let reply = self.try_request(method, params, self.extension_set.members.hook_timeout()).await;
        let reply = reply.unwrap_or_default();
        // These two replies replace text that was redacted already, so they are redacted too.
        if ["tool_end", "replied"].contains(&method) { self.services.redact(reply) } else { reply }
    }

    fn notify(&self, event: &str, method: &str, params: impl FnOnce() -> Value) {
        if let Some(channel) = self.process().channel_in_turn(&self.services).filter(|_| self.handles(&[event])) {
            channel.notify(method, params());
        }
    }

    fn toolset(&self, reply: &Value) -> Option<Toolset> {
        let declared = Vec::<ToolDeclaration>::deserialize(&reply["toolset"]["declared"]).ok()?;
        let tool = |declared| -> Arc<dyn Tool> {
            Arc::new(HostedTool {
                host: self.host.clone(),
                reporter: self.reporter.clone(),
                declared,
                services: self.services.clone(),
            })
        };
        let late = declared.into_iter().map(tool).collect();
        let names = |key: &str| Vec::<String>::deserialize(&reply["toolset"][key]).ok();
        Some(Toolset { late, active: names("active"), hidden: names("hidden").unwrap_or_default() })
    }

    fn changes(&self, reply: Value) -> StepChanges {
        StepChanges {
            additions: Additions::deserialize(&reply).unwrap_or_default(),
            toolset: self.toolset(&reply),
            system: reply["system"].as_str().map(str::to_owned),
            model: ModelChoice::deserialize(&reply["model"]).ok(),
            failure: reply["failure"].as_str().map(|what| Error::new(Kind::Extension, what)),
            continues: reply["goes_on"].as_bool(),
            is_aborted: reply["is_aborted"] == true,
            output: reply.get("output").cloned(),
        }
    }

    async fn end_session(&self, reason: &str) -> Additions {
        self.extension_set.forget(self.process());
        let ended = self.process().end_session(reason).await;
        let added = self.reporter.try_ask(&*self.services, async { ended }).await;
        Additions::deserialize(added.unwrap_or_default()).unwrap_or_default()
    }
}

#[async_trait]
impl Hook for PiStepHook {
    async fn prepare_turn(&self, preparation: &mut Preparation) {
        let is_reload = preparation.prompt.is_none();
        *self.process().run.lock() = json!({"is_reload": is_reload, "is_running": is_reload});
        let reply = self.request("input", || json!({"text": preparation.prompt})).await;
        preparation.prompt = reply["prompt"].as_str().map(str::to_owned).or(preparation.prompt.take());
        preparation.is_handled |= reply["is_handled"] == true;
        preparation
            .instructions
            .extend(reply["instructions"].as_str().filter(|text| !text.is_empty()).map(str::to_owned));
        preparation.toolset = self.toolset(&reply).unwrap_or_default();
    }

    async fn rewrite_call(&self, pending: &mut PendingCall, call: &Call<'_>) -> Result<(), Blocked> {
        // The host is asked even if no `tool_call` handler was declared at load: one may have been added since.
        if !self.is_wanted() {
            return Ok(());
        }
        let params = || json!({"id": call.id, "name": pending.tool, "input": pending.input});
        let reply = self.try_request("tool_call", params, self.extension_set.members.hook_timeout()).await;
        let reason = match reply {
            Ok(mut reply) => {
                pending.input = reply["input"].take();
                let Some(reason) = reply["blocked"].as_str() else { return Ok(()) };
                reason.to_owned()
            }
            Err(AskError::Fault(_)) if !self.has_guard() => return Ok(()),
            Err(AskError::Exception(cause) | AskError::Fault(Error { message: cause, .. })) => {
                format!("A guard could not judge the call: {cause}")
            }
        };
        tracing::debug!(host = "pi", hook = "tool_call", call = call.id, "a hook blocked a call");
        Err(Blocked(reason))
    }

    async fn finish_call(&self, pending: &PendingCall, output: &mut ToolOutput, call: &Call<'_>) {
        if self.is_wanted() {
            let params = || json!({"id": call.id, "name": pending.tool, "input": pending.input, "result": messages::result(output)});
            let patch = self.request("tool_result", params).await;
            *output = messages::amended(std::mem::take(output), &patch);
        }
    }

    fn step_hook(self: Arc<Self>) -> Option<Arc<dyn StepHook>> {
        Some(self)
    }
}

#[async_trait]
impl StepHook for PiStepHook {
    async fn begin(&self, prompt: &str, system: &str, tools: &[ToolSpec]) -> StepChanges {
        let reply = self.request("begin", || json!({"prompt": prompt, "system": system, "tools": tools})).await;
        *self.process().run.lock() = json!({"system": system, "is_running": true});
        self.changes(reply)
    }

    async fn ask(
        &self,
        provider: &dyn Provider,
        request: &Request<'_>,
        report: &(dyn for<'p> Fn(Progress<'p>) + Sync),
    ) -> Result<Reply> {
        if !self.is_wanted() {
            return provider.reply(request, report).await;
        }
        let history = self.handles(&["context", "context_with_system"]).then(|| messages::history(request.messages));
        let wanted = self.request("ask", || json!({"system": request.system, "messages": history})).await;
        let changed = wanted["system"].as_str().map(|system| (system, messages::read_history(&wanted["messages"])));
        let (system, messages) =
            changed.as_ref().map_or((request.system, request.messages), |(system, all)| (system, all));
        let pass_on = |progress: Progress<'_>| {
            if let Progress::Text { delta, .. } | Progress::Reasoning { delta, .. } = progress {
                let kind = if matches!(progress, Progress::Text { .. }) { "text" } else { "thinking" };
                self.notify("message_update", "delta", || json!({"type": kind, "text": delta}));
            }
            report(progress);
        };
        let mut reply =
            provider.reply(&Request { system, messages, wire_hook: Some(self), ..*request }, &pass_on).await?;
        if changed.is_some() {
            // Its reasoning is signed against a history that no later request need hold.
            for part in &mut reply.parts {
                part.native = None;
            }
        }
        let usage = reply.usage;
        let tokens = json!({"input": usage.input, "output": usage.output, "cache_read": usage.cache_read,
            "cache_write": usage.cache_write, "cost_usd": reply.cost_usd});
        let replaced =
            self.request("replied", || json!({"content": messages::reply(&reply.parts), "tokens": tokens})).await;
        if replaced.is_array() {
            reply.parts = messages::read_reply(&replaced);
        }
        Ok(reply)
    }

    async fn call(&self, tools: &dyn Toolbox, name: &str, input: Value, call: &Call<'_>) -> ToolOutput {
        if !self.is_wanted() && tools.is_of(name, "pi") {
            let _ = self.reporter.ask(&*self.services, self.process().enter(&self.services)).await;
        }
        let about = json!({"id": call.id, "name": name, "input": input});
        let prepared = tokio::select! {
            prepared = self.request("tool_start", || about.clone()) => prepared,
            reason = call.cancel.cancelled() => return ToolOutput::error(crate::protocol::Error::from(reason).message),
        };
        let output = tools.call(name, Some(prepared).filter(Value::is_object).unwrap_or(input), call).await;
        let params =
            || json!({"id": call.id, "name": name, "input": about["input"], "result": messages::result(&output)});
        let ended = tokio::select! {
            ended = self.request("tool_end", params) => ended,
            _ = call.cancel.cancelled() => return output,
        };
        ToolOutput {
            rendered: ended["rendered"].as_str().map(str::to_owned),
            ..messages::amended(output, &ended["result"])
        }
    }

    async fn end_step(&self, has_answered: bool) -> StepChanges {
        let (members, is_commanded) = (&self.extension_set.members, &self.process().is_commanded);
        let params = || json!({"has_answered": has_answered});
        let mut reply = self.try_request("end_step", params, members.hook_timeout()).await;
        if reply.as_ref().is_ok_and(|reply| reply["has_settled"] == true) {
            // What a command does between two runs is no hook.
            reply = self.try_request("next_run", || json!({}), members.host_env.call_timeout()).await;
        }
        match reply {
            Ok(reply) => {
                is_commanded.store(reply["is_commanded"] == true, Ordering::Relaxed);
                self.changes(reply)
            }
            Err(error) if is_commanded.load(Ordering::Relaxed) => {
                let cause = error.into_error(|exception| Error::new(Kind::Extension, exception)).message;
                let failure = Error::new(Kind::Extension, format!("a command did not finish: {cause}"));
                StepChanges { failure: Some(failure), ..StepChanges::default() }
            }
            Err(_) => StepChanges::default(),
        }
    }

    async fn end(&self, status: Status, keeps_host: bool) -> Additions {
        let mut added = Additions::default();
        if self.process().channel_in_turn(&self.services).is_some() {
            let outcome = match status {
                Status::Completed => "completed",
                Status::Cancelled => "aborted",
                _ => "error",
            };
            added =
                Additions::deserialize(self.request("end", || json!({"outcome": outcome})).await).unwrap_or_default();
        }
        *self.process().run.lock() = Value::Null;
        self.process().is_commanded.store(false, Ordering::Relaxed);
        self.process().set_in_turn(false);
        if !keeps_host {
            added.extend(self.end_session("quit").await);
        }
        self.process().end_loan();
        added
    }

    async fn hand_over(&self) -> Additions {
        self.end_session("reload").await
    }
}

#[async_trait]
impl WireHook for PiStepHook {
    async fn edit(&self, body: &mut Vec<u8>) -> Vec<(String, String)> {
        if !self.handles(&["before_provider_headers", "before_provider_request"]) {
            return Vec::new();
        }
        let payload: Value = serde_json::from_slice(body).unwrap_or_default();
        let wanted = self.request("outgoing", || json!({"payload": payload})).await;
        if wanted["payload"].is_object() && wanted["payload"] != payload {
            *body = wanted["payload"].to_string().into_bytes();
        }
        let headers = wanted["headers"].as_object().into_iter().flatten();
        headers.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
    }

    fn note_response(&self, status: u16, headers: Value) {
        self.notify("after_provider_response", "response", || json!({"status": status, "headers": headers}));
    }

    fn note_event(&self, data: &[u8]) {
        if self.handles(&["provider_stream_event"])
            && let Ok(data) = serde_json::from_slice::<Value>(data)
        {
            self.notify("provider_stream_event", "wire", || json!({"data": data}));
        }
    }
}
