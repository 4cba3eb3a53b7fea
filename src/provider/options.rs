//! What a turn chooses for its provider, besides the model.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::auth::KeyCommandOpener;
use crate::protocol::Reasoning;
use crate::secret::Redactor;

#[derive(Clone, Default)]
pub struct Options {
    pub reasoning: Option<Reasoning>,
    /// Lowers the limit that the settings and the model have.
    pub max_output_tokens: Option<u64>,
    /// Merged into each request last. A null removes a field.
    pub extra_body: Option<Map<String, Value>>,
    /// For a further model from another provider, which `base_url`, `api_key` and `context_window` are not meant for.
    pub is_fallback: bool,
    /// Whether another model takes over if this one is out.
    pub has_fallback: bool,
    /// Providers that extensions declare, in the form of the settings' tables.
    pub declared: Map<String, Value>,
    /// The turn's redactor, which learns the tokens that are fetched for it.
    pub redactor: Redactor,
    pub key_commands: Option<Arc<dyn KeyCommandOpener>>,
}
