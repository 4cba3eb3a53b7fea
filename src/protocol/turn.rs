//! The record of a turn: one request and all that the agent did for it.

use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Attachment, Block, Content, Error, Kind, Usage, Verdict};

/// One request and all that the agent did for it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub turn_id: String,
    pub session_id: String,
    pub status: Status,
    /// The prompt, verbatim.
    pub request: String,
    /// What the model was sent in place of the request, if a command or a hook rewrote that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expanded_request: Option<String>,
    /// What people are shown in place of the request.
    pub display_text: Option<String>,
    /// The piped input and files that went with the request.
    pub attachments: Vec<Attachment>,
    /// The final text; null unless the model gave a whole one.
    pub answer: Option<String>,
    /// The structured value, if one was asked for.
    pub output: Option<Value>,
    pub content: Vec<Block>,
    pub provider: String,
    pub model: String,
    /// Model replies; one is a step.
    pub iteration_count: u32,
    pub tokens: Tokens,
    /// Null if the price is unknown.
    pub cost_usd: Option<f64>,
    /// Paths relative to the workspace, including what `bash` changed.
    pub files_changed: Vec<String>,
    /// The hosts that commands were not allowed to reach: the first 50, in order.
    #[serde(default)]
    pub denied_hosts: Vec<DeniedHost>,
    pub checks: Vec<Check>,
    /// With `--attempts` or `--escalate`, in the order that they began. `tokens` and `cost_usd` are then their sum.
    #[serde(default)]
    pub attempts: Vec<AttemptRecord>,
    pub error: Option<Error>,
    /// Null until the turn ends.
    pub exit_code: Option<u8>,
    pub warnings: Vec<String>,
    /// True if the turn had been asked for before, and was not run again.
    pub replayed: bool,
    pub client_id: Option<String>,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub completed_at: Option<i64>,
    pub duration_ms: Option<i64>,
}

impl Turn {
    /// The ids of the session and the turn, which every event carries.
    pub fn ids(&self) -> (&str, &str) {
        (&self.session_id, &self.turn_id)
    }

    /// What people are shown as the request.
    pub fn shown_request(&self) -> &str {
        self.display_text.as_deref().unwrap_or(&self.request)
    }

    /// As `provider/id`, leaving out what an imported turn does not say.
    pub fn model_name(&self) -> String {
        format!("{}/{}", self.provider, self.model).trim_matches('/').to_owned()
    }

    /// The last model reply that has whole prose.
    pub fn last_prose_step(&self) -> Option<u32> {
        let is_whole_prose = |block: &&Block| !block.is_partial && matches!(block.content, Content::Prose { .. });
        self.content.iter().rfind(is_whole_prose).map(|block| block.step)
    }

    /// Keeps the latest verdict of each check.
    pub fn set_check(&mut self, name: &str, verdict: Verdict) {
        match self.checks.iter_mut().find(|check| check.name == name) {
            Some(check) => check.verdict = verdict,
            None => self.checks.push(Check { name: name.to_owned(), verdict }),
        }
    }

    /// Sets all that follows from how and when the turn ended.
    pub fn end(&mut self, error: Option<Error>, at: i64) {
        self.status = match error.as_ref().map(|error| error.kind) {
            None => Status::Completed,
            Some(Kind::Cancelled | Kind::Terminated | Kind::OutputClosed) => Status::Cancelled,
            Some(Kind::Interrupted) => Status::Interrupted,
            Some(_) => Status::Failed,
        };
        self.exit_code = Some(error.as_ref().map_or(0, |error| error.kind.exit_code()));
        self.error = error;
        self.completed_at = Some(at);
        self.duration_ms = self.started_at.map(|start| at.saturating_sub(start));
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Queued,
    Running,
    Completed,
    Failed,
    Cancelled,
    Interrupted,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Queued, Self::Running, Self::Completed, Self::Failed, Self::Cancelled, Self::Interrupted];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Interrupted => "interrupted",
        }
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// Tokens, summed over replies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    /// Cached ones included.
    pub input: u64,
    /// The part of the input that was read from the provider's cache.
    pub cached: u64,
    /// Reasoning included.
    pub output: u64,
    pub reasoning: u64,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self { input: usage.input, cached: usage.cache_read, output: usage.output, reasoning: usage.reasoning }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
        self.reasoning = self.reasoning.saturating_add(other.reasoning);
    }
}

/// One attempt at a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AttemptRecord {
    /// As `provider/id`.
    pub model: String,
    /// Only the winner is `completed`.
    pub status: Status,
    /// Null if the price is unknown, or the model gave no reply.
    pub cost_usd: Option<f64>,
    /// The session that holds the attempt.
    pub session_id: String,
}

/// A host that a command was not allowed to reach.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeniedHost {
    /// A name or an address.
    pub host: String,
    /// Null if it is not known.
    pub port: Option<u16>,
    /// The flag that would allow it, such as `--allow-host example.com:443`.
    pub flag: String,
}

/// The latest run of one check.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
}
