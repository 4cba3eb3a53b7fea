//! The agent loop's view of a tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cancel, Media};

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// Whether calls change nothing, so that several may run side by side.
    fn is_read_only(&self) -> bool;

    /// `input` is a JSON object that the tool must still validate. A failure is an output for the
    /// model to act on. Returns soon after `cancel` fires, with nothing of the call left running.
    async fn run(&self, input: Value, cancel: &Cancel) -> ToolOutput;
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
    /// What the model reads, already cut to size.
    pub text: String,
    /// Images and PDFs for the model.
    pub media: Vec<Media>,
    /// A unified diff of what the call changed, for people only.
    pub diff: Option<String>,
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
