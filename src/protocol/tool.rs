//! The agent loop's view of a tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Activity, ActivityLog, Cancel, Media};

/// The tool with which the model ends a turn as failed.
pub const GIVE_UP: &str = "give_up";

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// Whether calls change nothing, so that several may run side by side.
    fn is_read_only(&self) -> bool;

    /// Brings other spellings that the tool accepts to the form of its schema, for hooks to see.
    fn normalize(&self, input: Value) -> Value {
        input
    }

    /// Whether each `mark` in the input is harmless: the tool only looks for it, or a file has it there already.
    fn only_keeps(&self, _mark: &str, _input: &Value) -> bool {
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

    fn is_of(&self, name: &str, ecosystem: &str) -> bool;

    /// An unknown, refused or blocked call is an output too. The text is cut to size.
    async fn call(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput;
}

/// One call of a tool.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    pub id: &'a str,
    pub cancel: &'a Cancel,
    /// That of the model's call which this is, or is a part of.
    pub activity: Option<&'a ActivityLog>,
    /// How many calls this one is inside of.
    pub depth: u32,
}

impl<'a> Call<'a> {
    pub fn new(id: &'a str, cancel: &'a Cancel) -> Self {
        Self { id, cancel, activity: None, depth: 0 }
    }
}

/// A tool as it is offered to the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolOutput {
    /// What the model reads.
    pub text: String,
    /// The structured result, for programs.
    pub value: Option<Value>,
    /// The same for Python, with the classes of its objects.
    pub python_value: Option<Value>,
    pub activity: Option<Box<Activity>>,
    /// Images and PDFs for the model.
    pub media: Vec<Media>,
    /// A unified diff of what the call changed, for people only.
    pub diff: Option<String>,
    /// What the tool keeps with its result, to rebuild its state from.
    pub details: Option<Value>,
    /// The call as its tool draws it, in plain text.
    pub rendered: Option<String>,
    pub is_error: bool,
}

impl ToolOutput {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }
}

/// How much a turn's tools may do; each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Read,
    Write,
    Network,
    All,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Network => "network",
            Self::All => "all",
        }
    }
}
