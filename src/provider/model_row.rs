//! A row of `vis models`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::{Model, Price, Reasoning};

/// A model that the table knows.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ModelRow {
    /// What `-m` takes.
    pub name: String,
    #[serde(flatten)]
    pub model: Model,
    /// Whether a turn without `-m` uses it.
    pub is_default: bool,
    /// Whether it has its key, or needs none.
    pub is_ready: bool,
    /// The environment variable that its key is read from.
    pub key_variable: Option<String>,
    #[serde(skip)]
    pub details: ModelDetails,
}

/// What the gateway tells of a model besides.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelDetails {
    pub needs_key: bool,
    /// Whether it reasons unasked.
    pub thinks: bool,
    /// Empty unless the provider is known to take only these.
    pub reasoning_levels: Vec<Reasoning>,
    pub takes_images: bool,
    /// The price of a request with more input tokens than each count.
    pub tiers: Vec<(u64, Price)>,
}
