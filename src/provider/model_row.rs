//! A row of `vis models`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::Model;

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
}
