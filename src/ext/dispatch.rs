//! The one path of every tool call, whoever makes it and wherever the tool is from.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::arguments::Validator;
use super::tool_search;
use crate::protocol::{
    Blocked, Call, Error, Hook, Kind, PendingCall, Redactor, Result, Tool, ToolOutput, ToolSpec, Toolbox,
};
use crate::tool::cut_to_size;

/// The tools and hooks of one turn.
pub struct Dispatcher {
    entries: Vec<Entry>,
    /// Tools that exist but may not run, and why.
    withheld: Vec<(String, String)>,
    hooks: Vec<Arc<dyn Hook>>,
    redactor: Redactor,
}

pub struct Entry {
    pub(super) name: String,
    pub(super) tool: Arc<dyn Tool>,
    pub(super) offer: Offer,
    validator: Validator,
}

/// How the model learns of a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    /// One of vis's own, which reads its arguments itself, leniently.
    BuiltIn,
    /// An extension's. It is sent with each request, unless there are too many.
    Listed,
    /// Through the search tool.
    Searched,
    Hidden,
}

impl Entry {
    pub fn new(name: String, tool: Arc<dyn Tool>, offer: Offer) -> Self {
        Self { name, tool, offer, validator: Validator::default() }
    }

    fn validate(&self, input: Value) -> Result<Value, String> {
        self.validator.conform(self.tool.normalize(input), || self.tool.spec())
    }
}

impl Dispatcher {
    pub fn new(
        mut entries: Vec<Entry>,
        withheld: Vec<(String, String)>,
        hooks: Vec<Arc<dyn Hook>>,
        redactor: Redactor,
    ) -> Self {
        tool_search::take_over_if_many(&mut entries);
        Self { entries, withheld, hooks, redactor }
    }

    /// What each request holds.
    pub fn specs(&self) -> Vec<ToolSpec> {
        let sent = self.entries.iter().filter(|entry| matches!(entry.offer, Offer::BuiltIn | Offer::Listed));
        sent.map(|entry| entry.tool.spec()).chain(self.has_search().then(tool_search::call_spec)).collect()
    }

    fn has_search(&self) -> bool {
        self.entries.iter().any(|entry| entry.offer == Offer::Searched)
    }

    /// An error means that the tool did not run. Neither it nor the output holds a known secret.
    pub async fn dispatch(&self, name: &str, input: Value, call: &Call<'_>) -> Result<ToolOutput> {
        let mut output = self.run(name, input, call).await.map_err(|refusal| self.redactor.error(refusal))?;
        for text in output.diff.iter_mut().chain([&mut output.text]) {
            self.redactor.clean(text);
        }
        if self.redactor.clean_record(&mut output.value).is_err() {
            output.value = None;
        }
        Ok(output)
    }

    async fn run(&self, name: &str, input: Value, call: &Call<'_>) -> Result<ToolOutput> {
        let entry = self.entry(name)?;
        let invalid = |fault| Error::new(Kind::InvalidInput, fault);
        if self.hooks.is_empty() {
            let input = if entry.offer == Offer::BuiltIn { input } else { entry.validate(input).map_err(invalid)? };
            return Ok(entry.tool.run(input, call).await);
        }
        let input = entry.validate(input).map_err(invalid)?;
        let mut pending = PendingCall { id: call.id.to_owned(), tool: entry.name.clone(), input };
        tokio::select! {
            biased;
            reason = call.cancel.cancelled() => return Err(reason.into()),
            cleared = self.clear(entry, &mut pending) => cleared?,
        }
        let mut output = entry.tool.run(pending.input.clone(), call).await;
        for hook in &self.hooks {
            tokio::select! {
                biased;
                _ = call.cancel.cancelled() => break,
                () = hook.finish_call(&pending, &mut output) => {}
            }
        }
        Ok(output)
    }

    async fn clear(&self, entry: &Entry, pending: &mut PendingCall) -> Result<()> {
        let blocked = |Blocked(reason)| Error::new(Kind::Blocked, reason);
        for hook in &self.hooks {
            hook.rewrite_call(pending).await.map_err(blocked)?;
        }
        let rewritten = entry.validate(pending.input.take());
        pending.input = rewritten.map_err(|fault| blocked(Blocked(format!("a hook left the call with {fault}"))))?;
        for hook in &self.hooks {
            hook.guard_call(pending).await.map_err(blocked)?;
        }
        Ok(())
    }

    /// No hook can rename a call, so one that is refused here need not wake any.
    fn entry(&self, name: &str) -> Result<&Entry> {
        if let Some(entry) = self.entries.iter().find(|entry| entry.name == name) {
            return Ok(entry);
        }
        if let Some((_, why)) = self.withheld.iter().find(|(withheld, _)| withheld == name) {
            return Err(Error::new(Kind::Usage, format!("`{name}` may not run: {why}")));
        }
        let names: Vec<_> = self.specs().into_iter().map(|spec| spec.name).collect();
        let offered = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Error::new(Kind::NotFound, format!("`{name}` is not a tool of this turn. Its tools: {offered}.")))
    }
}

#[async_trait]
impl Toolbox for Dispatcher {
    fn is_read_only(&self, name: &str) -> bool {
        let entry = self.entries.iter().find(|entry| entry.name == name);
        entry.map_or(name != tool_search::CALL, |entry| entry.tool.is_read_only())
    }

    async fn call(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput {
        let (name, input) = match name {
            tool_search::CALL if self.has_search() => tool_search::inner_call(input),
            _ => (name.to_owned(), input),
        };
        let outcome = self.dispatch(&name, input, call).await;
        let mut output = outcome.unwrap_or_else(|refusal| ToolOutput::error(refusal.message));
        cut_to_size(&mut output.text);
        output
    }
}
