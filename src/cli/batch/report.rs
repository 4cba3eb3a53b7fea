//! What a batch prints: a record for each job on stdout, and progress and trouble on stderr.

use std::collections::HashSet;

use indicatif::ProgressBar;
use schemars::JsonSchema;
use serde::Serialize;

use crate::batch::{JobEnd, JobResult, error_of};
use crate::cli::printer::Printer;
use crate::protocol::{Error, Kind, Result, Status, Turn};
use crate::render::{self, words};

/// Past this many different warnings, the records alone hold them.
const MAX_WARNINGS: usize = 100;

/// A job that did not become a turn.
#[derive(Serialize, JsonSchema)]
pub struct JobFailure<'a> {
    /// The job's id, or else its line's number.
    client_id: &'a str,
    line: usize,
    /// Always `failed`.
    status: Status,
    error: &'a Error,
    exit_code: u8,
}

pub struct Report<'a> {
    printer: &'a Printer,
    bar: ProgressBar,
    /// Jobs mostly share their warnings and hints, so each is told once.
    told: HashSet<String>,
    pub counts: Counts,
    /// None unless a report is to be written.
    pub results: Option<Vec<JobResult>>,
}

#[derive(Default)]
pub struct Counts {
    completed: u64,
    replayed: u64,
    pub failed: u64,
    /// Stopped, or not begun, because the batch was cancelled, reached its limit on cost or had its key refused.
    pub left: u64,
    cost_usd: Option<f64>,
}

impl<'a> Report<'a> {
    pub fn new(printer: &'a Printer, bar: ProgressBar, keeps_results: bool) -> Self {
        Self { printer, bar, told: HashSet::new(), counts: Counts::default(), results: keeps_results.then(Vec::new) }
    }

    pub fn warn(&mut self, message: &str) {
        if self.told.len() < MAX_WARNINGS && self.told.insert(message.to_owned()) {
            self.bar.suspend(|| render::tell_warning(message));
        }
    }

    /// With `is_left` the job is no failure of its own. Fails only if nothing more can be printed.
    pub fn job(&mut self, line: usize, id: &str, outcome: &Result<Turn>, is_left: bool) -> Result<()> {
        let printed = match outcome {
            Ok(turn) => self.print(turn),
            Err(_) if is_left => Ok(()),
            Err(error) => {
                let (status, exit_code) = (Status::Failed, error.kind.exit_code());
                self.print(&JobFailure { client_id: id, line, status, error, exit_code })
            }
        };
        let turn = outcome.as_ref().ok();
        if let Some(cost) = turn.filter(|turn| !turn.replayed).and_then(|turn| turn.cost_usd) {
            *self.counts.cost_usd.get_or_insert(0.0) += cost;
        }
        // A filter that fails on one record need not fail on the next.
        let unfiltered = printed.as_ref().err().filter(|error| error.kind == Kind::Usage);
        let end = match error_of(outcome).or(unfiltered) {
            Some(error) if is_left => {
                self.counts.left += 1;
                JobEnd::Left(error.clone())
            }
            Some(error) => {
                self.fail(line, id, error);
                JobEnd::Failed(error.clone())
            }
            None => {
                self.counts.completed += 1;
                self.counts.replayed += u64::from(turn.is_some_and(|turn| turn.replayed));
                JobEnd::Completed
            }
        };
        if let Some(results) = &mut self.results {
            results.push(JobResult::new(line, id, end, turn));
        }
        self.bar.inc(1);
        if !self.bar.is_hidden() {
            self.bar.set_message(self.totals());
        }
        if unfiltered.is_some() { Ok(()) } else { printed }
    }

    fn print(&self, record: &impl Serialize) -> Result<()> {
        let print = || self.printer.json_line(record);
        if self.printer.stdout.is_terminal() { self.bar.suspend(print) } else { print() }
    }

    fn fail(&mut self, line: usize, id: &str, error: &Error) {
        self.counts.failed += 1;
        let named = if id == line.to_string() { String::new() } else { format!(" ({})", words::one_line(id, 60)) };
        let hint = error.hint.clone().filter(|hint| self.told.insert(hint.clone()));
        let error = Error { message: format!("line {line}{named}: {error}"), hint, ..*error };
        self.bar.suspend(|| render::tell_error(&error));
    }

    pub fn is_empty(&self) -> bool {
        self.counts.completed + self.counts.failed + self.counts.left == 0
    }

    pub fn totals(&self) -> String {
        if self.is_empty() {
            return "no jobs".into();
        }
        let Counts { completed, replayed, failed, left, cost_usd } = self.counts;
        let others = [(replayed, "of them replayed"), (failed, "failed"), (left, "left to do")];
        let others =
            others.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{} {what}", words::count(*n)));
        let parts = [format!("{} completed", words::count(completed))].into_iter().chain(others);
        parts.chain(cost_usd.map(words::dollars)).collect::<Vec<_>>().join(", ")
    }

    pub fn finish(&self, is_quiet: bool) {
        self.bar.finish_and_clear();
        if !is_quiet && !self.is_empty() {
            render::tell(&self.totals());
        }
    }
}
