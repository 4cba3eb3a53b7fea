//! The one error type: a kind for scripts, a message and a hint for people.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a form that a script can branch on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The command line or a setting is wrong.
    Usage,
    /// A file or piped input cannot be used.
    InvalidInput,
    /// The input is past a stated limit, or too large for the model.
    InputTooLarge,
    /// Nothing has that name or id.
    NotFound,
    /// Several things match; the message lists them.
    Ambiguous,
    /// No key was found for the provider.
    MissingCredentials,
    /// The provider refused the key.
    RejectedCredentials,
    /// The provider could not be reached, or reported a fault of its own.
    ProviderUnavailable,
    /// The provider went silent.
    ProviderTimeout,
    /// The reply ended before its finish marker.
    StreamCut,
    /// The provider asked for fewer requests.
    RateLimited,
    /// The account has no quota or credit left.
    QuotaExhausted,
    /// The provider found the request wrong.
    RequestRejected,
    /// The conversation no longer fits the model's window.
    ContextOverflow,
    /// The reply reached the output limit.
    ReplyTruncated,
    /// The model or a content filter declined to answer.
    Refusal,
    /// The reply made no sense, or was again and again empty or a tool call as text.
    InvalidReply,
    /// The turn reached its limit on steps.
    MaxSteps,
    /// The turn reached its limit on time.
    Timeout,
    /// The turn reached its limit on cost.
    MaxCost,
    /// The model kept repeating the same calls, with the same results.
    Stuck,
    /// An extension did not load, or its host or command failed.
    Extension,
    /// A hook refused the call.
    Blocked,
    /// The tool ran, and failed.
    ToolFailed,
    /// A generated page is out of date.
    Stale,
    /// A command of `--verify` did not pass, or with `--fail-on-check` another check.
    CheckFailed,
    /// A command of `--verify` passed only with the changes that the model made to the check itself.
    CheckChanged,
    /// The answer never fitted the schema.
    SchemaFailed,
    /// The model said that the task cannot be done.
    GaveUp,
    /// With `--require-change`, the turn changed no file.
    NoChange,
    /// With `--fail-on`, a review has a finding of that severity or a higher one.
    Findings,
    /// With `--baseline`, an evaluation has passed fewer runs than chance explains.
    Regression,
    /// Files stand in the way of an `apply` or an `undo`, or are missing from a patch.
    Conflict,
    /// The store could not be read or written.
    Store,
    /// A file or process operation failed.
    Io,
    /// The process that ran the turn died.
    Interrupted,
    /// SIGINT, or `vis cancel`.
    Cancelled,
    /// The reader of stdout went away.
    OutputClosed,
    /// SIGTERM or SIGHUP.
    Terminated,
}

impl Kind {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage | Self::InvalidInput | Self::InputTooLarge => 2,
            Self::NotFound | Self::Ambiguous => 3,
            Self::MissingCredentials | Self::RejectedCredentials => 4,
            Self::MaxSteps | Self::Timeout | Self::MaxCost | Self::Stuck => 5,
            Self::CheckFailed
            | Self::CheckChanged
            | Self::SchemaFailed
            | Self::GaveUp
            | Self::NoChange
            | Self::Findings
            | Self::Regression => 6,
            Self::Cancelled => 130,
            Self::OutputClosed => 141,
            Self::Terminated => 143,
            _ => 1,
        }
    }

    /// Whether a turn that ends so still has what the model last said as its answer.
    pub fn keeps_answer(self) -> bool {
        matches!(self.exit_code(), 5 | 6)
    }

    fn is_retryable(self) -> bool {
        matches!(
            self,
            Self::ProviderUnavailable | Self::ProviderTimeout | Self::StreamCut | Self::RateLimited | Self::Interrupted
        )
    }
}

/// A failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub kind: Kind,
    /// What failed, and on which input.
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
    /// Whether the same command may succeed later.
    pub retryable: bool,
}

impl Error {
    /// The message and the hint, for a reader who has one field for both.
    pub fn in_full(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.message.clone(), |hint| format!("{}; {hint}", self.message))
    }

    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, retryable: kind.is_retryable() }
    }

    /// A failure of a model or its provider, with the usual hint for its kind.
    pub fn from_provider(kind: Kind, message: impl Into<String>) -> Self {
        let hint = match kind {
            Kind::ContextOverflow => "start a new session, give less input, or use a model with a larger window",
            Kind::QuotaExhausted => "add credit or raise the account's limit, or use another provider",
            Kind::RateLimited | Kind::ProviderUnavailable => "try again later, or use another model",
            Kind::ReplyTruncated => "ask for less at once, lower --reasoning, or raise VIS_MAX_OUTPUT_TOKENS",
            Kind::Refusal => "reword the request, or use another model",
            Kind::RequestRejected => "check the model's id, and that it takes these options and files",
            _ => return Self::new(kind, message),
        };
        Self::new(kind, message).with_hint(hint)
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns another library's error into ours, saying what was being done.
pub trait Context<T> {
    fn or_kind(self, kind: Kind, doing: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn or_kind(self, kind: Kind, doing: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::new(kind, format!("{}: {cause}", doing())))
    }
}
