//! Extensions that take part in every step of a turn.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Call, Content, Error, ModelChoice, Progress, Provider, Reply, Request, Result, Status, Tool, ToolOutput, ToolSpec,
    Toolbox,
};

/// Like any hook, a step hook reports its own faults, and the turn goes on without it.
#[async_trait]
pub trait StepHook: Send + Sync {
    async fn begin(&self, prompt: &str, system: &str, tools: &[ToolSpec]) -> StepChanges;

    /// Stands between the loop and its provider.
    async fn ask(
        &self,
        provider: &dyn Provider,
        request: &Request<'_>,
        progress: &(dyn for<'p> Fn(Progress<'p>) + Sync),
    ) -> Result<Reply>;

    /// Stands between the loop and its tools.
    async fn call(&self, tools: &dyn Toolbox, name: &str, input: Value, call: &Call<'_>) -> ToolOutput;

    async fn end_step(&self, has_answered: bool) -> StepChanges;

    /// Runs for every turn, even one that never began.
    async fn end(&self, status: Status, keeps_host: bool) -> Additions;

    /// In place of `end`, when a reload has replaced this step hook.
    async fn hand_over(&self) -> Additions;
}

/// What a step hook wants before the next step. None leaves a thing as it is.
#[derive(Default)]
pub struct StepChanges {
    pub additions: Additions,
    pub toolset: Option<Toolset>,
    pub system: Option<String>,
    pub model: Option<ModelChoice>,
    /// Ends the turn.
    pub failure: Option<Error>,
    pub continues: Option<bool>,
    pub is_aborted: bool,
    /// The value of a tool that ended the turn.
    pub output: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Additions {
    /// State to keep with the session.
    pub notes: Vec<Value>,
    /// For the model: instructions, and given messages.
    pub messages: Vec<Content>,
}

impl Additions {
    pub fn extend(&mut self, later: Self) {
        self.notes.extend(later.notes);
        self.messages.extend(later.messages);
    }

    pub fn contents(self) -> impl Iterator<Item = Content> {
        let notes = self.notes.into_iter().map(|data| Content::Note { data });
        notes.chain(self.messages)
    }
}

/// The tools as extensions leave them while they run.
#[derive(Clone, Default)]
pub struct Toolset {
    /// Tools registered while the extensions ran. Any that was not declared at the start is added.
    pub late: Vec<Arc<dyn Tool>>,
    pub active: Option<Vec<String>>,
    /// Those that the model is not offered, though they may be called.
    pub hidden: Vec<String>,
}
