//! The record of a session: a conversation of turns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Status, Tokens};

/// The channel of a session that holds one attempt at another session's turn.
pub const ATTEMPT_CHANNEL: &str = "attempt";

/// A conversation of turns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    pub id: String,
    /// Unique within a workspace.
    pub name: Option<String>,
    /// Where the session began: `cli`, or the tool that it was imported from.
    pub channel: String,
    pub title: String,
    pub goal: Option<String>,
    pub turn_count: u32,
    pub created_at: i64,
    pub modified_at: i64,
    /// The absolute path of the workspace.
    pub workspace: String,
    /// That of the running turn, else of the latest; null if there is none.
    pub status: Option<Status>,
    pub group: Option<String>,
    /// The session that this one was forked from.
    pub parent_id: Option<String>,
    /// The latest model, as `provider/id`.
    pub model: Option<String>,
    pub tokens: Tokens,
    /// Summed over the turns whose cost is known; null if none is.
    pub cost_usd: Option<f64>,
}

/// A title made from a session's first request: its first line of text, cut at a word.
pub fn title_from(request: &str) -> String {
    const MAX_CHARS: usize = 60;
    let line = request.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let line = line.split_whitespace().take(MAX_CHARS).collect::<Vec<_>>().join(" ");
    let Some((end, _)) = line.char_indices().nth(MAX_CHARS) else { return line };
    let end = line[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
    format!("{}…", &line[..end])
}
