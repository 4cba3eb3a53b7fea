//! Where extensions have a say in a turn.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::{Call, Result, StepHook, ToolOutput, Toolset};

/// One extension's handlers, whatever its ecosystem. A hook reports its own faults.
#[async_trait]
pub trait Hook: Send + Sync {
    /// Sees the request before a slash command in it runs. Gives messages for the model, or refuses the turn.
    async fn begin_turn(&self, _request: &str, _is_continued: bool) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Runs once, before the turn's first request.
    async fn prepare_turn(&self, _: &mut Preparation) {}

    /// May change the input, which is then validated again.
    async fn rewrite_call(&self, _: &mut PendingCall, _: &Call<'_>) -> Result<(), Blocked> {
        Ok(())
    }

    /// Sees the input that the tool will get. A guard that cannot answer must block.
    async fn guard_call(&self, _: &PendingCall, _: &Call<'_>) -> Result<(), Blocked> {
        Ok(())
    }

    /// Runs after every call that reached its tool.
    async fn finish_call(&self, _: &PendingCall, _: &mut ToolOutput, _: &Call<'_>) {}

    async fn note_blocked_call(&self, _: &PendingCall, _: &Call<'_>) {}

    /// Runs after each step, with the answer if the model would stop here. Gives why it may not, or fails the turn.
    async fn finish_step(&self, _answer: Option<&str>) -> Result<Option<String>> {
        Ok(None)
    }

    /// Runs however the turn ends, while its sandbox is still there.
    async fn end_turn(&self) {}

    /// A turn has at most one step hook.
    fn step_hook(self: Arc<Self>) -> Option<Arc<dyn StepHook>> {
        None
    }

    fn guards_files(&self) -> bool {
        false
    }

    /// For each file that one of vis's file tools opens. `path` is absolute and free of links.
    async fn guard_file(&self, _path: &Path, _is_write: bool) -> Result<(), Blocked> {
        Ok(())
    }

    fn guards_network(&self) -> bool {
        false
    }

    /// For each request and response of a confined command, described as the Vis SDK's filters take it.
    async fn guard_network(&self, _: &Value) -> Result<(), Blocked> {
        Ok(())
    }
}

/// What hooks may change before a turn begins.
#[derive(Default)]
pub struct Preparation {
    /// None when the hooks are new in mid-turn, after a reload.
    pub prompt: Option<String>,
    /// Whether a hook has dealt with the prompt, so that no model is asked.
    pub is_handled: bool,
    /// In place of the whole system prompt.
    pub system: Option<String>,
    pub toolset: Toolset,
    /// For the end of the system prompt.
    pub instructions: Vec<String>,
    /// Each is merged into the `session` of `python_execution`.
    pub facts: Vec<Value>,
    /// Extensions whose tools this turn goes without.
    pub inactive_extensions: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct PendingCall {
    pub tool: String,
    pub input: Value,
    /// What the model is told, after the result, of changes to its call.
    pub notes: Vec<String>,
}

/// Why a call may not run, in words for the model.
#[derive(Debug, Clone)]
pub struct Blocked(pub String);
