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
    /// The system prompt before the turn's level and its extensions added to it.
    pub own_system: Option<String>,
    pub custom_system: Option<String>,
    /// An agent's prompt, which takes the place of only the start of vis's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// What `system` says of checks and limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<String>,
    pub appended_system: Option<String>,
    /// The working folder that `system` was written for.
    pub cwd: String,
    /// Whether `cwd` is in a draft. A fork or an import of the session then gets a draft too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_draft: bool,
    /// Whether `system` was written without AGENTS.md and skills.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hermetic: bool,
    /// The folder that AGENTS.md and skills were read from, where that was not the workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_folder: Option<String>,
    #[serde(skip_serializing_if = "Repairs::is_empty")]
    pub repairs: Repairs,
}

/// How the history must be changed for this model's server to take it, as its refusals have shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repairs {
    pub drops_reasoning: bool,
    pub hides_pdfs: bool,
    pub hides_images: bool,
    pub alternates_roles: bool,
}

impl Repairs {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            drops_reasoning: self.drops_reasoning || other.drops_reasoning,
            hides_pdfs: self.hides_pdfs || other.hides_pdfs,
            hides_images: self.hides_images || other.hides_images,
            alternates_roles: self.alternates_roles || other.alternates_roles,
        }
    }
}
