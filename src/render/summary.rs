//! The short Markdown report of `--summary`. What a model or a user wrote is only ever in code, where a forge makes no
//! HTML, image, link or mention of it.

use super::eval::{eval_totals, row_facts};
use super::markdown_text::{code_span, fenced};
use super::words::{count, counted, cut, dollars, duration, error_kind, one_line, outcome, token_counts};
use crate::batch::{JobEnd, JobResult};
use crate::eval::Evaluation;
use crate::protocol::{Error, Turn};

// These keep a report to about 100 KiB at worst. GitHub drops a step's summary that is over 1 MiB.
const MAX_TEXT_CHARS: usize = 4000;
const MAX_NAME_CHARS: usize = 120;
const MAX_ITEMS: usize = 50;

pub fn turn_summary(turn: &Turn) -> String {
    let mut facts = vec![counted(turn.iteration_count.into(), "step"), token_counts(turn.tokens)];
    facts.push(turn.cost_usd.map_or("cost unknown".into(), dollars));
    facts.extend(turn.duration_ms.map(duration));
    facts.push(name(&turn.model_name()));
    let mut parts = vec![format!("### vis turn: {}", outcome(turn)), facts.join(" · ")];
    parts.extend(turn.error.as_ref().map(error_text));
    if !turn.checks.is_empty() {
        let checks = turn.checks.iter().map(|check| format!("{}: {}", check.verdict.as_str(), name(&check.name)));
        parts.extend(["**Checks**".into(), list(checks)]);
    }
    match turn.files_changed.len() {
        0 => parts.push("No files changed.".into()),
        files => parts.extend([
            format!("**{} changed**", counted(files as u64, "file")),
            list(turn.files_changed.iter().map(|path| name(path))),
        ]),
    }
    if let Some(answer) = turn.answer.as_deref().filter(|answer| !answer.trim().is_empty()) {
        parts.extend(["**Answer**".into(), text(answer)]);
    }
    parts.join("\n\n")
}

/// For a command that failed before it had anything to report. `command` is `turn`, say.
pub fn unstarted_summary(command: &str, error: &Error) -> String {
    format!("### vis {command}: not started ({})\n\n{}", error_kind(error), error_text(error))
}

/// `totals` is the batch's closing line, and `stop` is what ended it early.
pub fn batch_summary(totals: &str, jobs: &[JobResult], stop: Option<&Error>) -> String {
    let mut parts = vec![format!("### vis batch: {totals}")];
    parts.extend(stop.map(error_text));
    let mut jobs: Vec<_> = jobs.iter().collect();
    // The list is cut, so what went wrong comes first.
    jobs.sort_by_key(|job| (!matches!(job.end, JobEnd::Failed(_)), matches!(job.end, JobEnd::Completed), job.line));
    if !jobs.is_empty() {
        parts.push(list(jobs.into_iter().map(job_line)));
    }
    parts.join("\n\n")
}

pub fn eval_summary(evaluation: &Evaluation) -> String {
    let mut parts = vec![format!("### vis eval: {}", eval_totals(evaluation))];
    parts.extend(evaluation.error.as_ref().map(error_text));
    parts.push(list(
        evaluation.results.iter().map(|row| format!("{}: {}", name(&row.name), row_facts(row).join(" · "))),
    ));
    parts.join("\n\n")
}

fn job_line(job: &JobResult) -> String {
    let mut facts = vec![match &job.end {
        JobEnd::Completed => "completed".into(),
        JobEnd::Failed(error) => format!("failed ({}) {}", error_kind(error), name(&error.message)),
        JobEnd::Left(error) => format!("left to do ({})", error_kind(error)),
    }];
    if job.checks > 0 {
        facts.push(format!("{} of {} passed", count(job.passed_checks), counted(job.checks, "check")));
    }
    if job.files_changed > 0 {
        facts.push(format!("{} changed", counted(job.files_changed, "file")));
    }
    facts.extend(job.cost_usd.map(dollars));
    format!("{}: {}", name(&job.id), facts.join(" · "))
}

fn error_text(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    text(&format!("error: {}{hint}", error.message))
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let others = items.len().saturating_sub(MAX_ITEMS);
    let more = (others > 0).then(|| format!("and {} more", count(others as u64)));
    items.take(MAX_ITEMS).chain(more).map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn name(name: &str) -> String {
    code_span(&cut(&one_line(name, MAX_NAME_CHARS + 1), MAX_NAME_CHARS))
}

fn text(text: &str) -> String {
    fenced("text", &cut(text.trim(), MAX_TEXT_CHARS))
}
