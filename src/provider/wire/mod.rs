//! The three wire formats: a request's bytes going out, and a reply from the events coming back.

mod chat {
    pub mod content;
    pub mod request;
    pub mod stream;
}
mod messages {
    pub mod request;
    pub mod stream;
}
mod responses {
    pub mod item;
    pub mod request;
    pub mod stream;
}
mod calls;
mod content;
mod decode;
mod mould;
mod output;
mod parameters;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde_json::{Map, Value};

pub use self::calls::restore_calls;
pub use self::content::has_media;
pub use self::decode::{Decoded, Decoder, Flow, Report};
use crate::protocol::{Context, Kind, Reasoning, Request, Result};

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

    pub fn decoder(self) -> Box<dyn Decoder> {
        match self {
            Self::Chat => Box::<chat::stream::Stream>::default(),
            Self::Responses => Box::<responses::stream::Stream>::default(),
            Self::Messages => Box::<messages::stream::Stream>::default(),
        }
    }
}

/// Where a provider departs from its wire format. `docs/providers.md` explains each field.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Dialect {
    max_tokens_field: MaxTokensField,
    reasoning_style: ReasoningStyle,
    reasoning_levels: Vec<Reasoning>,
    requires_reasoning_content: bool,
    requires_thought_signatures: bool,
    refuses_stream_options: bool,
    cache_marks_for: Prefixes,
    thinking_budget_for: Prefixes,
    text_only_for: Prefixes,
    pdf_style: PdfStyle,
    pub may_cut_prompts: bool,
    pub omits_finish_reason: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MaxTokensField {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReasoningStyle {
    #[default]
    Effort,
    Object,
    Switch,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PdfStyle {
    #[default]
    File,
    ImageUrl,
    None,
}

/// The models whose ids start with any of these.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
struct Prefixes(Vec<String>);

impl Prefixes {
    fn include(&self, model: &str) -> bool {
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
    /// The same request always gives the same bytes: caches and signed reasoning depend on it.
    pub fn encode(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        let body = match self.wire {
            Wire::Chat => chat::request::encode(self, request),
            Wire::Responses => responses::request::encode(self, request),
            Wire::Messages => messages::request::encode(self, request),
        };
        let output = output::fields(self.wire, request).unwrap_or_default();
        body.and_then(|body| self.add_extras(body, &output))
            .or_kind(Kind::InvalidInput, || "cannot write the request".into())
    }

    pub fn sends_schema(&self, request: &Request<'_>) -> bool {
        output::fields(self.wire, request).is_some()
    }

    /// The level that was asked for if the provider takes it, else its next higher one, else its highest.
    fn reasoning_level(&self) -> Option<Reasoning> {
        let (asked, levels) = (self.reasoning?, self.dialect.reasoning_levels.iter().copied());
        let rank = |level: &Reasoning| *level as u8;
        let enough = levels.clone().filter(|level| rank(level) >= rank(&asked)).min_by_key(rank);
        enough.or(levels.max_by_key(rank)).or(Some(asked))
    }

    fn add_extras(&self, body: Vec<u8>, output: &Map<String, Value>) -> serde_json::Result<Vec<u8>> {
        let extras = std::iter::once(output).chain(&self.extra_bodies);
        if extras.clone().all(Map::is_empty) {
            return Ok(body);
        }
        let mut fields = serde_json::from_slice(&body)?;
        extras.for_each(|extra| merge(&mut fields, extra));
        serde_json::to_vec(&fields)
    }
}

/// Lays `patch` over `base`: objects merge, a null removes its key, and anything else replaces.
pub fn merge(base: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (base.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(patch)) => merge(inner, patch),
            (_, Value::Null) => drop(base.shift_remove(key)),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
