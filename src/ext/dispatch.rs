//! The one path of every tool call, whoever makes it and wherever the tool is from.

use std::sync::{Arc, Once};
use std::time::Instant;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::arguments;
use super::schema_text::signature;
use super::{ToolEntry, Visibility, tool_search};
use crate::protocol::{
    Arguments, Blocked, Call, Error, Hook, Kind, PendingCall, Result, Services, ToolOutput, ToolSpec, Toolbox,
};
use crate::secret::{MARK, MarkGuard, Redactor, SearchDepth};
use crate::tool::{cut_to_size, with_note};

/// Tools and hooks may call tools, and so each other without end.
const MAX_DEPTH: u32 = 8;

/// The tools and hooks of one turn.
pub struct Dispatcher {
    entries: Vec<ToolEntry>,
    /// Tools that exist but may not run, and why.
    withheld: Vec<(String, String)>,
    hooks: Vec<Arc<dyn Hook>>,
    redactor: Redactor,
    /// A turn that calls no tool does not search the workspace for secrets.
    source_search: Once,
    whole_search: Once,
    services: Arc<dyn Services>,
}

impl Dispatcher {
    pub fn new(
        mut entries: Vec<ToolEntry>,
        withheld: Vec<(String, String)>,
        hooks: Vec<Arc<dyn Hook>>,
        redactor: Redactor,
        services: Arc<dyn Services>,
    ) -> Self {
        tool_search::hide_behind_search_if_many(&mut entries);
        Self { entries, withheld, hooks, redactor, source_search: Once::new(), whole_search: Once::new(), services }
    }

    /// The tools that each request to the model lists.
    pub fn specs(&self) -> Vec<ToolSpec> {
        let sent =
            self.entries.iter().filter(|entry| matches!(entry.visibility, Visibility::BuiltIn | Visibility::Listed));
        sent.map(|entry| entry.tool.spec()).chain(self.has_search().then(tool_search::call_spec)).collect()
    }

    /// Like [`Self::specs`], with the tools that the model must search for.
    pub fn all_specs(&self) -> Vec<ToolSpec> {
        self.entries
            .iter()
            .filter(|entry| entry.visibility != Visibility::Hidden)
            .map(|entry| entry.tool.spec())
            .collect()
    }

    /// Every tool, for code that calls them.
    pub fn manuals(&self) -> Vec<Value> {
        let manual = |entry: &ToolEntry| {
            let spec = entry.tool.spec();
            let declared = entry.declared.clone().unwrap_or_default();
            let signature = declared.signature.unwrap_or_else(|| signature(&spec.name, &spec.input_schema, None));
            let doc = format!("{signature}\n{}", declared.manual.unwrap_or(spec.description));
            json!({"name": entry.name, "is_hidden": entry.visibility == Visibility::Hidden, "doc": doc})
        };
        self.entries.iter().map(manual).collect()
    }

    /// A call that code makes in the course of `parent`.
    pub async fn dispatch_within(
        &self,
        name: &str,
        given: Arguments,
        id: &str,
        parent: &Call<'_>,
    ) -> Result<ToolOutput> {
        if parent.depth == MAX_DEPTH {
            return Err(Error::new(Kind::Blocked, format!("calls may be inside each other only {MAX_DEPTH} deep")));
        }
        let entry = self.entry(name)?;
        let rest = entry.declared.as_ref().and_then(|declared| declared.rest_parameter.as_deref());
        let input =
            arguments::by_name(given, &entry.tool.spec(), rest).map_err(|it| Error::new(Kind::InvalidInput, it))?;
        self.dispatch(name, input, &Call { id, depth: parent.depth + 1, ..*parent }).await
    }

    fn has_search(&self) -> bool {
        self.entries.iter().any(|entry| entry.visibility == Visibility::Searched)
    }

    /// An error means that the tool did not run. Neither it nor what the model is given holds a secret.
    pub async fn dispatch(&self, name: &str, input: Value, call: &Call<'_>) -> Result<ToolOutput> {
        let began = Instant::now();
        let outcome = self.run(name, input, call).await;
        tracing::debug!(
            tool = name,
            call = call.id,
            ms = began.elapsed().as_millis(),
            failed = outcome.as_ref().map_or(true, |output| output.is_error),
            refused = outcome.as_ref().err().map(|refusal| tracing::field::debug(refusal.kind)),
            "a tool call ended"
        );
        let mut output = outcome.map_err(|refusal| self.redactor.error(refusal))?;
        // Code may well write back what it has read. It could open the file itself, and its own output is redacted.
        if call.depth > 0 && name == "read" && self.entry(name)?.visibility == Visibility::BuiltIn {
            return Ok(output);
        }
        for text in output.diff.iter_mut().chain([&mut output.text]) {
            self.redactor.clean(text);
        }
        for value in [&mut output.value, &mut output.python_value, &mut output.details]
            .into_iter()
            .filter(|value| value.is_some())
        {
            if self.redactor.clean_record(value).is_err() {
                *value = None;
            }
        }
        Ok(output)
    }

    async fn run(&self, name: &str, input: Value, call: &Call<'_>) -> Result<ToolOutput> {
        let entry = self.entry(name)?;
        if entry.visibility == Visibility::BuiltIn && entry.tool.is_read_only() {
            // The read-only tools learn the secrets of an env file as they open it.
            self.source_search.call_once(|| self.redactor.search_to(SearchDepth::Sources));
        } else {
            self.whole_search.call_once(|| self.redactor.search());
        }
        let input = self.without_hidden_secrets(entry, input, call)?;
        let invalid = |fault| Error::new(Kind::InvalidInput, fault);
        if self.hooks.is_empty() {
            let input =
                if entry.visibility == Visibility::BuiltIn { input } else { entry.validate(input).map_err(invalid)? };
            return Ok(entry.run(input, call, &self.redactor).await);
        }
        let input = entry.validate(input).map_err(invalid)?;
        let mut pending = PendingCall { tool: entry.name.clone(), input, notes: Vec::new() };
        tokio::select! {
            biased;
            reason = call.cancel.cancelled() => return Err(reason.into()),
            allowed = self.run_before_hooks(entry, &mut pending, call) => allowed?,
        }
        let mut output = entry.run(pending.input.clone(), call, &self.redactor).await;
        if !output.is_error {
            output.text = pending.notes.iter().fold(output.text, |text, note| with_note(&text, note));
        }
        for hook in &self.hooks {
            tokio::select! {
                biased;
                _ = call.cancel.cancelled() => break,
                () = hook.finish_call(&pending, &mut output, call) => {}
            }
        }
        Ok(output)
    }

    /// Refuses a call that would write the redaction mark where its caller meant the secret that the mark hides.
    fn without_hidden_secrets(&self, entry: &ToolEntry, input: Value, call: &Call<'_>) -> Result<Value> {
        let marks = self.redactor.marks();
        if marks.may_hide_secret(&input) && !entry.tool.adds_no_mark(MARK, &input) {
            let refusal = if call.depth == 0 { marks.refusal() } else { MarkGuard::refusal_to_code() };
            return Err(Error::new(Kind::Blocked, refusal));
        }
        Ok(marks.with_literals(input))
    }

    /// Fails if a hook blocks the call, which all hooks are then told.
    async fn run_before_hooks(&self, entry: &ToolEntry, pending: &mut PendingCall, call: &Call<'_>) -> Result<()> {
        let allowed = self.rewrite_and_guard(entry, pending, call).await;
        if allowed.is_err() {
            for hook in &self.hooks {
                hook.note_blocked_call(pending, call).await;
            }
        }
        allowed
    }

    async fn rewrite_and_guard(&self, entry: &ToolEntry, pending: &mut PendingCall, call: &Call<'_>) -> Result<()> {
        let blocked = |Blocked(reason)| Error::new(Kind::Blocked, reason);
        for hook in &self.hooks {
            hook.rewrite_call(pending, call).await.map_err(blocked)?;
        }
        let rewritten = entry.validate(pending.input.take());
        pending.input = rewritten.map_err(|fault| blocked(Blocked(format!("a hook left the call with {fault}"))))?;
        for hook in &self.hooks {
            hook.guard_call(pending, call).await.map_err(blocked)?;
        }
        Ok(())
    }

    /// No hook can rename a call, so one that is refused here need not reach any hook.
    fn entry(&self, name: &str) -> Result<&ToolEntry> {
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

    fn is_of(&self, name: &str, ecosystem: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name && entry.ecosystem == ecosystem)
    }

    async fn call(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput {
        let (name, input) = match name {
            tool_search::CALL if self.has_search() => tool_search::inner_call(input),
            _ => (name.to_owned(), input),
        };
        let outcome = self.dispatch(&name, input, call).await;
        let mut output = outcome.unwrap_or_else(|refusal| ToolOutput::error(refusal.message));
        cut_to_size(&mut output.text);
        if let Some(log) = call.activity {
            if let Some(event) = log.event() {
                self.services.report(event);
            }
            output.activity = log.activity().map(Box::new);
            if self.redactor.clean_record(&mut output.activity).is_err() {
                output.activity = None;
            }
        }
        output
    }
}
