//! The agent loop's view of tools, and of one call.

use async_trait::async_trait;
use serde_json::Value;

use super::{ActivityLog, Cancel, ToolOutput, ToolSpec};

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// Whether calls change nothing, so that several may run side by side.
    fn is_read_only(&self) -> bool;

    /// Brings other spellings that the tool accepts to the form of its schema, for hooks to see.
    fn normalize(&self, input: Value) -> Value {
        input
    }

    /// Whether each redaction `mark` in the input is harmless: the tool only looks for it, or a file has it there already.
    fn adds_no_mark(&self, _mark: &str, _input: &Value) -> bool {
        false
    }

    /// `input` is a JSON object. A failure is an output for the model to act on. Returns soon after
    /// the call is cancelled, with nothing of it left running.
    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput;
}

/// A turn's tools, with their hooks.
#[async_trait]
pub trait Toolbox: Send + Sync {
    fn is_read_only(&self, name: &str) -> bool;

    /// Whether the tool comes from an extension of that ecosystem.
    fn is_of(&self, name: &str, ecosystem: &str) -> bool;

    /// An unknown, refused or blocked call is an output too. The text is cut to size.
    async fn call(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput;
}

/// One call of a tool.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    pub id: &'a str,
    pub cancel: &'a Cancel,
    /// The log of the model's own call, which is this one or encloses it.
    pub activity: Option<&'a ActivityLog>,
    /// How many calls this one is inside of.
    pub depth: u32,
    /// Whether a prompt command makes it. Its output is then not cut to a page, since nobody could ask for the rest.
    pub is_for_prompt: bool,
}

impl<'a> Call<'a> {
    pub fn new(id: &'a str, cancel: &'a Cancel) -> Self {
        Self { id, cancel, activity: None, depth: 0, is_for_prompt: false }
    }
}
