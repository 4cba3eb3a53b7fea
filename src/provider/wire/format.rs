//! The wire formats, and the settings that shape a model's requests in one.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::protocol::Reasoning;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wire {
    #[default]
    Chat,
    Responses,
    Messages,
}

impl Wire {
    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Messages => "/v1/messages",
        }
    }
}

/// Where a provider departs from its wire format. `docs/providers.md` explains each field.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Dialect {
    pub(super) max_tokens_field: MaxTokensField,
    pub(super) reasoning_style: ReasoningStyle,
    pub(in crate::provider) reasoning_levels: Vec<Reasoning>,
    pub(super) requires_reasoning_content: bool,
    pub(super) requires_thought_signatures: bool,
    pub(super) refuses_stream_options: bool,
    pub(super) cache_marks_for: ModelPrefixes,
    pub(super) thinking_budget_for: ModelPrefixes,
    pub(in crate::provider) text_only_for: ModelPrefixes,
    pub(super) pdf_style: PdfStyle,
    pub may_cut_prompts: bool,
    pub omits_finish_reason: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MaxTokensField {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReasoningStyle {
    #[default]
    Effort,
    Object,
    Switch,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum PdfStyle {
    #[default]
    File,
    ImageUrl,
    None,
}

/// The models whose ids start with any of these.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub(in crate::provider) struct ModelPrefixes(Vec<String>);

impl ModelPrefixes {
    pub(in crate::provider) fn include(&self, model: &str) -> bool {
        self.0.iter().any(|prefix| model.starts_with(prefix))
    }
}

/// All that shapes a model's requests, besides the conversation.
pub struct Format {
    pub wire: Wire,
    pub dialect: Dialect,
    pub model: String,
    pub thinks: bool,
    pub reasoning: Option<Reasoning>,
    /// The output limit if the user set one. Otherwise the server's own applies, where the format allows.
    pub asked_output_limit: Option<u64>,
    pub output_limit: Option<u64>,
    /// The provider's, then the turn's.
    pub extra_bodies: [Map<String, Value>; 2],
}

impl Format {
    /// The level that was asked for if the provider takes it, else its next higher one, else its highest.
    pub(super) fn reasoning_level(&self) -> Option<Reasoning> {
        let (asked, levels) = (self.reasoning?, self.dialect.reasoning_levels.iter().copied());
        let rank = |level: &Reasoning| *level as u8;
        let enough = levels.clone().filter(|level| rank(level) >= rank(&asked)).min_by_key(rank);
        enough.or(levels.max_by_key(rank)).or(Some(asked))
    }
}
