//! What one check of `vis doctor` finds.

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::Error;

/// The outcome of one check.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    pub name: &'static str,
    pub status: Health,
    pub detail: String,
    /// What to do about it; null if nothing.
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Something optional is absent.
    Note,
    /// Turns run, but perhaps not as they are meant to.
    Warning,
    /// Turns fail, or a secret lies open.
    Fault,
}

/// A finding without the name of its check.
pub(super) struct CheckResult {
    pub status: Health,
    pub detail: String,
    pub fix: Option<String>,
}

impl CheckResult {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self { status: Health::Ok, detail: detail.into(), fix: None }
    }

    pub fn new(status: Health, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), fix: Some(fix.into()) }
    }

    pub fn of_error(status: Health, error: Error) -> Self {
        Self::new(status, error.message, error.hint.unwrap_or("remove that cause, and run `vis doctor` again".into()))
    }
}
