//! Extensions that take part in every step of a turn.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Content, Progress, Provider, Reply, Request, Result, Status, Tool, ToolOutput, ToolSpec, Toolbox};

/// Like a hook, it reports its own faults, and the turn goes on without it.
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

    /// In place of `end`, once a reload has brought another.
    async fn hand_over(&self) -> Additions;
}

/// Sees a request on the wire.
#[async_trait]
pub trait WireHook: Sync {
    /// Gives headers to add.
    async fn edit(&self, body: &mut Vec<u8>) -> Vec<(String, String)>;

    fn note_response(&self, status: u16, headers: Value);

    fn note_event(&self, data: &[u8]);
}

/// What a follower wants before the next step. None leaves a thing as it is.
#[derive(Default)]
pub struct StepChanges {
    pub additions: Additions,
    pub toolset: Option<Toolset>,
    pub system: Option<String>,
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
    /// For the model.
    pub messages: Vec<String>,
}

impl Additions {
    pub fn extend(&mut self, later: Self) {
        self.notes.extend(later.notes);
        self.messages.extend(later.messages);
    }

    pub fn contents(self) -> impl Iterator<Item = Content> {
        let notes = self.notes.into_iter().map(|data| Content::Note { data });
        notes.chain(self.messages.into_iter().map(Content::instruction))
    }
}

/// The tools as extensions leave them while they run.
#[derive(Clone, Default)]
pub struct Toolset {
    /// Those among them that were not declared are added.
    pub late: Vec<Arc<dyn Tool>>,
    pub active: Option<Vec<String>>,
}
