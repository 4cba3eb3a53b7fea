//! The result of an evaluation, and the rows that sum it up.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::statistics::{Tally, interval};
use crate::file::decode_text;
use crate::protocol::{Context, Error, Kind, Result};

/// What `vis eval` has found.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Evaluation {
    /// A row for each model or variant, in the order given.
    pub results: Vec<Row>,
    pub tasks: Vec<TaskRecord>,
    /// I and N of `--shard I/N`. Absent otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<[u64; 2]>,
    /// A regression, or what ended the evaluation early. Absent otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// One model or variant. Its costs, steps and times are those of the counted runs.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub name: String,
    /// Stands for the model and the options that the command gave it.
    #[serde(default)]
    pub fingerprint: Option<String>,
    /// The runs that passed or failed. No other is counted.
    pub runs: u32,
    pub passed: u32,
    /// From 0 to 1; null with no runs.
    pub rate: Option<f64>,
    /// The low and the high end of the rate's 95% interval.
    pub interval: Option<[f64; 2]>,
    /// Null if a price is unknown.
    pub cost_usd: Option<f64>,
    /// The cost of all runs, over those that passed. Null if a price is unknown, or none passed.
    pub cost_per_pass_usd: Option<f64>,
    pub mean_steps: Option<f64>,
    pub mean_duration_ms: Option<f64>,
    /// The time of all runs, over those that passed.
    pub duration_per_pass_ms: Option<f64>,
    pub outages: u32,
    pub faults: u32,
    pub left: u32,
    /// Null without `--baseline`, or if that has nothing to compare this row with.
    pub baseline: Option<Comparison>,
}

/// A row against the baseline, on the tasks that both have counted.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// The baseline's row.
    pub name: String,
    pub tasks: u32,
    pub rate_before: f64,
    pub rate_now: f64,
    /// The chance of such a drop, or a larger one, if nothing has changed.
    pub p_value: f64,
    pub is_regression: bool,
    /// False if even the failure of every run would be within noise.
    pub has_enough_runs: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TaskRecord {
    pub id: String,
    pub line: usize,
    /// Stands for what is asked, the start and the check. Null for a line that is no valid task.
    pub fingerprint: Option<String>,
    pub status: TaskStatus,
    /// The fault.
    pub error: Option<Error>,
    pub runs: Vec<Run>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Counted,
    /// Its check passes before any work.
    AlreadyPassing,
    /// It is not valid, or its draft, its setup or its check cannot be made to run.
    Fault,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// That of its row.
    pub name: String,
    /// From 1.
    pub repeat: u32,
    pub outcome: Outcome,
    /// Null if no turn was stored.
    pub session_id: Option<String>,
    /// The model that gave the result.
    pub model: Option<String>,
    /// These two cover attempts and sub-agents.
    pub steps: u32,
    pub cost_usd: Option<f64>,
    pub duration_ms: i64,
    /// How the turn failed, which a run that passed may have done too, or why the run was not judged.
    pub error: Option<Error>,
    /// True if an earlier evaluation with this `--run-id` ran it.
    pub replayed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// The provider was out, or refused the key or the account.
    Outage,
    /// The turn or the final check could not be set up.
    Fault,
    /// It was cancelled, or the evaluation ended first.
    Left,
}

impl Outcome {
    pub fn is_counted(self) -> bool {
        matches!(self, Self::Passed | Self::Failed)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Outage => "outage",
            Self::Fault => "fault",
            Self::Left => "left",
        }
    }
}

impl Run {
    pub fn tally(&self) -> Tally {
        Tally { runs: self.outcome.is_counted().into(), passed: (self.outcome == Outcome::Passed).into() }
    }
}

impl TaskRecord {
    pub fn runs_of(&self, name: &str) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.name == name)
    }

    pub fn tally(&self, name: &str) -> Tally {
        self.runs_of(name).map(Run::tally).sum()
    }
}

impl Evaluation {
    /// `rows` has the name and the fingerprint of each.
    pub(super) fn new(rows: impl IntoIterator<Item = (String, Option<String>)>, tasks: Vec<TaskRecord>) -> Self {
        let results = rows.into_iter().map(|(name, fingerprint)| Row { fingerprint, ..Row::new(&name, &tasks) });
        Self { results: results.collect(), tasks, shard: None, error: None }
    }

    /// Reads what `vis eval --json` has printed.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).or_kind(Kind::InvalidInput, || format!("cannot read {}", path.display()))?;
        let text = decode_text(&bytes).unwrap_or_default();
        let parsed = match text.trim_end_matches('\u{1A}').trim() {
            "" => Err("it has no text".to_owned()),
            json => serde_json::from_str(json).map_err(|cause| cause.to_string()),
        };
        let parsed = parsed.or_kind(Kind::InvalidInput, || format!("{} is no result of `vis eval`", path.display()));
        parsed.map_err(|error| {
            error.with_hint("save one with `vis eval TASKS --json > FILE`, and each later one under another name")
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.tasks.iter().flat_map(|task| &task.runs)
    }

    pub fn count_tasks(&self, status: TaskStatus) -> usize {
        self.tasks.iter().filter(|task| task.status == status).count()
    }

    /// Whether every task could be used, and every run was judged.
    pub fn is_complete(&self) -> bool {
        self.count_tasks(TaskStatus::Fault) == 0 && self.runs().all(|run| run.outcome.is_counted())
    }
}

impl Row {
    fn new(name: &str, tasks: &[TaskRecord]) -> Self {
        let tallies: Vec<_> = tasks.iter().map(|task| task.tally(name)).collect();
        let total: Tally = tallies.iter().copied().sum();
        let all = || tasks.iter().flat_map(|task| task.runs_of(name));
        let counted = || all().filter(|run| run.outcome.is_counted());
        let count = |outcome| all().filter(|run| run.outcome == outcome).count() as u32;
        let over = |sum: f64, count: u32| (count > 0).then(|| sum / f64::from(count));
        // A run that got no reply has no cost, even where the price is known.
        let costs: Vec<_> = counted().filter(|run| run.steps > 0).map(|run| run.cost_usd).collect();
        let cost_usd = costs.iter().copied().sum::<Option<f64>>().filter(|_| !costs.is_empty());
        let duration_ms = counted().map(|run| run.duration_ms as f64).sum();
        Self {
            name: name.to_owned(),
            fingerprint: None,
            runs: total.runs,
            passed: total.passed,
            rate: total.rate(),
            interval: interval(&tallies),
            cost_usd,
            cost_per_pass_usd: cost_usd.and_then(|cost| over(cost, total.passed)),
            mean_steps: over(counted().map(|run| f64::from(run.steps)).sum(), total.runs),
            mean_duration_ms: over(duration_ms, total.runs),
            duration_per_pass_ms: over(duration_ms, total.passed),
            outages: count(Outcome::Outage),
            faults: count(Outcome::Fault),
            left: count(Outcome::Left),
            baseline: None,
        }
    }
}
