//! How a job ended, and what is kept of it for the reports that are written at a batch's end.

use crate::protocol::{Error, Result, Turn, Verdict};

/// A batch may have many thousands of jobs, so only the start of each answer is kept.
const MAX_ANSWER_BYTES: usize = 4096;

pub enum JobEnd {
    Completed,
    Failed(Error),
    /// Stopped, or not begun, because the batch was cancelled, reached its limit on cost or had its key refused.
    Left(Error),
}

pub struct JobResult {
    pub line: usize,
    pub id: String,
    pub end: JobEnd,
    pub answer: String,
    pub duration_ms: i64,
    pub cost_usd: Option<f64>,
    pub checks: u64,
    pub passed_checks: u64,
    pub files_changed: u64,
}

impl JobResult {
    /// `turn` is None for a job that did not become one.
    pub fn new(line: usize, id: &str, end: JobEnd, turn: Option<&Turn>) -> Self {
        let no_turn = Turn::default();
        let turn = turn.unwrap_or(&no_turn);
        let answer = turn.answer.as_deref().unwrap_or_default();
        let kept = &answer[..answer.floor_char_boundary(MAX_ANSWER_BYTES)];
        Self {
            line,
            id: id.to_owned(),
            end,
            answer: format!("{kept}{}", if kept.len() < answer.len() { "…" } else { "" }),
            duration_ms: turn.duration_ms.unwrap_or(0),
            cost_usd: turn.cost_usd.filter(|_| !turn.replayed),
            checks: turn.checks.len() as u64,
            passed_checks: turn.checks.iter().filter(|check| check.verdict == Verdict::Passed).count() as u64,
            files_changed: turn.files_changed.len() as u64,
        }
    }
}

/// Why a turn failed, or never started.
pub fn error_of(outcome: &Result<Turn>) -> Option<&Error> {
    outcome.as_ref().map_or_else(Some, |turn| turn.error.as_ref())
}
