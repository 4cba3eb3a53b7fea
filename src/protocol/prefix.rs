//! What every request of a session begins with.

use serde::{Deserialize, Serialize};

use super::ToolSpec;

/// Providers sign reasoning against the model, the system prompt and the tools, and cache by them.
/// So these are stored and sent again unchanged, with the choices that led to them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefix {
    /// As `provider/id`.
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// The model that was asked for; `model` differs once a fallback took over.
    pub chosen_model: String,
    pub chosen_tools: Vec<String>,
    /// Whether `chosen_tools` is from `--tools`, and so leaves out the extensions' tools that it does not name.
    pub is_tool_list_given: bool,
    /// The system prompt before extensions had their say; None if the turn had none.
    pub own_system: Option<String>,
    pub custom_system: Option<String>,
    pub appended_system: Option<String>,
    /// The working folder that `system` was written for.
    pub cwd: String,
    /// Whether that is in a draft. A fork or an import of the session then gets one too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_draft: bool,
    /// Whether `system` was written without AGENTS.md and skills.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hermetic: bool,
}
