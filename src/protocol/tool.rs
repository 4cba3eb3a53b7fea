//! What a tool declares and returns, and how much tools may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Activity, Media};

/// The tool with which the model ends a turn as failed.
pub const GIVE_UP: &str = "give_up";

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
    /// The structured result for Python, with the classes of its objects.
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
