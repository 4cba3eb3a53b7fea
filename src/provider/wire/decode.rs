//! What the three stream decoders share.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::protocol::{Error, Kind, Part, PartContent, Progress, Stop, Usage};
use crate::provider::fault::Fault;

const MAX_PARTS: usize = 1024;

/// Receives the progress of a reply as it streams.
pub type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

pub trait Decoder: Send {
    /// Takes the data of one event.
    fn event(&mut self, data: &[u8], on_progress: OnProgress<'_>) -> Result<Flow, Fault>;

    /// Reports the text that was held back to go out in one piece. Call when no further event is at hand.
    fn flush(&mut self, _: OnProgress<'_>) {}

    /// Whether the finish marker has come, though the token counts may still follow.
    fn is_whole(&self) -> bool;

    /// Takes a stream that has ended without a finish reason as a whole reply.
    fn assume_whole(&mut self);

    /// None unless the reply is whole.
    fn finish(self: Box<Self>) -> Option<Decoded>;
}

/// What an event means for the timeouts, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    KeepAlive,
    Progress,
    /// Nothing more is to be read.
    Finished,
}

#[derive(Debug, PartialEq)]
pub struct Decoded {
    pub parts: Vec<Part>,
    pub stop: Stop,
    /// None if the server gave no counts.
    pub usage: Option<Usage>,
    pub billed_usd: Option<f64>,
    pub warning: Option<String>,
}

/// A JSON string that borrows from its event where it can, and survives broken UTF-8 and lone surrogates.
#[derive(Debug, Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl<'de> Visitor<'de> for Lossy {
            type Value = Cow<'de, str>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes).into_owned().into())
            }
        }
        deserializer.deserialize_bytes(Lossy).map(Text)
    }
}

/// The text, unless it is absent or empty.
pub fn non_empty<'a>(text: &'a Option<Text<'_>>) -> Option<&'a str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// An event that cannot be read fails the reply: skipping it could drop words from the answer.
pub fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Result<T, Fault> {
    serde_json::from_slice(data).map_err(|cause| {
        let message = format!("cannot read an event of the reply ({cause}): {}", String::from_utf8_lossy(data));
        Error::new(Kind::InvalidReply, message).with_hint("check that the server speaks this provider's format").into()
    })
}

/// Like [`parse`], but None for an unreadable event whose type is none of `known`: new types may have any shape.
pub fn parse_known<'a, T: Deserialize<'a>>(data: &'a [u8], known: &[&str]) -> Result<Option<T>, Fault> {
    #[derive(Deserialize)]
    struct Typed {
        r#type: String,
    }
    parse(data).map(Some).or_else(|fault| match serde_json::from_slice::<Typed>(data) {
        Ok(event) if !known.contains(&event.r#type.as_str()) => Ok(None),
        _ => Err(fault),
    })
}

/// Adds to a list that has an entry for each part, and gives the new entry's index.
pub fn push_part<T>(parts: &mut Vec<T>, part: T) -> Result<usize, Fault> {
    if parts.len() >= MAX_PARTS {
        return Err(Error::new(Kind::InvalidReply, format!("the reply has more than {MAX_PARTS} parts")).into());
    }
    parts.push(part);
    Ok(parts.len() - 1)
}

/// Adds to the text or the arguments of the part at index `part`, and reports what people may watch.
pub fn append(content: &mut PartContent, part: usize, delta: &str, on_progress: OnProgress<'_>) {
    match content {
        _ if delta.is_empty() => {}
        PartContent::Text(text) => {
            text.push_str(delta);
            on_progress(Progress::Text { part, delta });
        }
        PartContent::Reasoning(text) => {
            text.push_str(delta);
            on_progress(Progress::Reasoning { part, delta });
        }
        PartContent::ToolCall(call) => call.arguments.push_str(delta),
    }
}

pub fn truncated() -> Stop {
    Stop::Unusable(Error::from_provider(Kind::ReplyTruncated, "the reply was cut by the limit on its length"))
}

pub fn filled_window() -> Stop {
    Stop::Unusable(Error::from_provider(Kind::ContextOverflow, "the reply filled the model's window"))
}

pub fn refused(why: &str) -> Stop {
    Stop::Unusable(Error::from_provider(Kind::Refusal, format!("the model refused to answer: {why}")))
}

/// A stop that we do not know to mean a whole reply.
pub fn unknown_stop(reason: &str) -> Stop {
    let error = Error::new(Kind::InvalidReply, format!("the reply stopped for the reason `{reason}`"));
    Stop::Unusable(error.with_hint("try again, or use another model"))
}

/// Token counts under OpenAI's two sets of names. The input includes what was cached.
#[derive(Deserialize)]
pub struct OpenAiUsage {
    prompt_tokens: Option<u64>,
    input_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    output_tokens: Option<u64>,
    total_tokens: Option<u64>,
    prompt_tokens_details: Option<TokenDetails>,
    input_tokens_details: Option<TokenDetails>,
    completion_tokens_details: Option<TokenDetails>,
    output_tokens_details: Option<TokenDetails>,
    prompt_cache_hit_tokens: Option<u64>,
    #[serde(default)]
    cost: Value,
    #[serde(default)]
    cost_details: Value,
    is_byok: Option<bool>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct TokenDetails {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

impl OpenAiUsage {
    pub fn usage(&self) -> Option<Usage> {
        let input = self.prompt_tokens.or(self.input_tokens)?;
        let cached = self.prompt_tokens_details.or(self.input_tokens_details).unwrap_or_default();
        let thought = self.completion_tokens_details.or(self.output_tokens_details).unwrap_or_default();
        let output = self.completion_tokens.or(self.output_tokens).unwrap_or(0);
        Some(Usage {
            input,
            cache_read: cached.cached_tokens.or(self.prompt_cache_hit_tokens).unwrap_or(0),
            cache_write: cached.cache_write_tokens.unwrap_or(0),
            // Some servers count reasoning only in the total.
            output: output.max(self.total_tokens.unwrap_or(0).saturating_sub(input)),
            reasoning: thought.reasoning_tokens.unwrap_or(0),
        })
    }

    /// With the user's own key at the model's provider, OpenRouter's `cost` is only its fee.
    pub fn billed_usd(&self) -> Option<f64> {
        let dollars = |amount: &Value| amount.as_f64().filter(|amount| *amount >= 0.0);
        let upstream = |name: &str| dollars(&self.cost_details[format!("upstream_inference_{name}")]);
        let billed_elsewhere = match self.is_byok {
            Some(true) => {
                upstream("cost").or_else(|| Some(upstream("prompt_cost")? + upstream("completions_cost")?))?
            }
            _ => 0.0,
        };
        Some(dollars(&self.cost)? + billed_elsewhere)
    }
}
