//! What a review gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::{Error, Kind, Result, Turn};

pub const SEVERITIES: &[&str] = &["low", "medium", "high"];

/// The review of one change.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// Markdown. It has a paragraph for each part of a change that was split.
    pub summary: String,
    pub findings: Vec<Finding>,
    /// The changed files that were not reviewed.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// Empty if there was nothing to review.
    #[serde(default)]
    pub turns: Vec<Turn>,
    /// The commit that the change starts from. Null in a repository with none.
    #[serde(default)]
    pub base: Option<String>,
    /// The commit that it ends at. Null if it ends at the working tree.
    #[serde(default)]
    pub head: Option<String>,
    /// A hash of `--name`, or else of the prompt. Reviews with different keys each keep a summary on one request.
    #[serde(default)]
    pub key: Option<String>,
    /// Of all the turns. Null if a price is unknown.
    #[serde(default)]
    pub cost_usd: Option<f64>,
    /// Why the exit code is not 0.
    #[serde(default)]
    pub error: Option<Error>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// From the top of the repository.
    pub path: String,
    /// From 1, in the file as it is after the change. In a deleted file, as it was before.
    pub line: u32,
    /// The last line. Null for a finding on one line.
    #[serde(default)]
    pub end_line: Option<u32>,
    pub severity: Severity,
    pub title: String,
    /// Markdown.
    pub body: String,
    /// What should replace the lines, whole, with the file's own line ends between them and none after the last.
    #[serde(default)]
    pub suggestion: Option<String>,
    /// Made from the path and the text of the first line, so it stays the same when that line moves.
    pub fingerprint: String,
    /// Whether all the lines lie in one hunk of the diff, with its three lines of context.
    pub is_in_diff: bool,
    /// The text of the lines.
    #[serde(default)]
    pub code: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: SkipReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Generated,
    Binary,
    Submodule,
    TooLarge,
    Unreadable,
    /// Its turn failed, or never started.
    Failed,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        SEVERITIES[self as usize]
    }
}

impl SkipReason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Generated => "generated",
            Self::Binary => "binary",
            Self::Submodule => "a submodule",
            Self::TooLarge => "too large",
            Self::Unreadable => "unreadable",
            Self::Failed => "its review failed",
        }
    }
}

impl Finding {
    pub fn last_line(&self) -> u32 {
        self.end_line.unwrap_or(self.line)
    }

    /// `path:3` or `path:3-5`.
    pub fn place(&self) -> String {
        let end = self.end_line.map(|end| format!("-{end}")).unwrap_or_default();
        format!("{}:{}{end}", self.path, self.line)
    }
}

impl Review {
    /// Reads what `vis review --json` printed. The job that saved it may have run a stranger's code.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let wrong = |fault: String| {
            Error::new(Kind::InvalidInput, format!("{name} is not a review: {fault}"))
                .with_hint("give a file that `vis review --json` printed")
        };
        let text = decode_text(bytes).ok_or_else(|| wrong("it is not text".into()).with_hint(SAVE_AS_UTF8))?;
        let value: serde_json::Value = serde_json::from_str(&text).map_err(|cause| wrong(cause.to_string()))?;
        if let (None, Some(message)) = (value.get("findings"), value["error"]["message"].as_str()) {
            return Err(wrong(format!("the run that wrote it failed with \"{message}\"")));
        }
        let mut review: Self = serde_path_to_error::deserialize(value).map_err(|cause| wrong(cause.to_string()))?;
        for (index, finding) in review.findings.iter_mut().enumerate() {
            let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let fault = match &*finding {
                it if it.path.is_empty() => "its `path` is empty",
                it if it.line == 0 || it.last_line() < it.line => "its lines do not count up from 1",
                it if !(1..=64).contains(&it.fingerprint.len()) || !is_word(&it.fingerprint) => {
                    "its `fingerprint` is not up to 64 letters, digits and dashes"
                }
                _ => {
                    finding.end_line = finding.end_line.filter(|&end| end > finding.line);
                    continue;
                }
            };
            return Err(wrong(format!("findings[{index}]: {fault}")));
        }
        // That the saving job failed on its findings, or could not post, says nothing of this one.
        if review.is_complete() {
            review.error = None;
        } else {
            review
                .error
                .get_or_insert_with(|| Error::new(Kind::InvalidInput, format!("{name} is an unfinished review")));
        }
        Ok(review)
    }

    /// Whether every file that was meant for the model has its answer.
    pub fn is_complete(&self) -> bool {
        self.skipped.iter().all(|skipped| skipped.reason != SkipReason::Failed)
    }

    /// False if no turn gave an answer, so that a report would only look like a clean one.
    pub fn has_result(&self) -> bool {
        self.is_complete() || self.turns.iter().any(|turn| turn.output.is_some())
    }

    /// Fails if a finding has this severity or a higher one.
    pub fn require_below(&self, severity: Severity) -> Result<()> {
        let count = self.findings.iter().filter(|finding| finding.severity >= severity).count();
        if count == 0 {
            return Ok(());
        }
        let findings = if count == 1 { "finding is" } else { "findings are" };
        let or_above = if severity == Severity::High { "" } else { " or above" };
        Err(Error::new(Kind::Findings, format!("{count} {findings} of severity {}{or_above}", severity.as_str())))
    }
}
