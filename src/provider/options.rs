//! What a turn chooses for its provider, besides the model.

use serde_json::{Map, Value};

use crate::protocol::Reasoning;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub reasoning: Option<Reasoning>,
    /// Merged into each request last. A null removes a field.
    pub extra_body: Option<Map<String, Value>>,
    /// For a fallback from another provider, which `base_url`, `api_key` and `context_window` are not meant for.
    pub is_fallback: bool,
    /// Whether another model takes over if this one is out.
    pub has_fallback: bool,
    /// Providers that extensions declare, in the form of the settings' tables.
    pub declared: Map<String, Value>,
}
