//! What is known of a model, and what using it costs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A row of the model table. An unknown figure is null.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    pub provider: String,
    pub id: String,
    /// The most input tokens that one request may hold.
    pub context_window: Option<u64>,
    pub max_output_tokens: Option<u64>,
    pub price: Option<Price>,
}

impl Model {
    /// The name that `-m` takes.
    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }
}

/// A model that an extension asks for.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct ModelChoice {
    /// As `-m` takes it.
    pub name: String,
    pub reasoning: Option<Reasoning>,
    pub max_output_tokens: Option<u64>,
    pub temperature: Option<f64>,
}

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Price {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub output: f64,
}

/// The tokens of one reply, the same for every provider.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// The whole prompt, cache reads and writes included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Reasoning included.
    pub output: u64,
    pub reasoning: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reasoning {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// A count of the tokens in `text` that needs no tokenizer: four bytes to a token.
pub fn estimate_tokens(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}
