//! An evaluation as a table and as lines of text.

use super::table::{Cell, Tabular};
use super::words::{count, counted, dollars, duration, one_line};
use crate::eval::{Comparison, Evaluation, Outcome, Row, TaskStatus};

impl Tabular for Row {
    const COLUMNS: &'static [&'static str] = &[
        "name",
        "runs",
        "passed",
        "rate",
        "95% interval",
        "cost/pass",
        "time/pass",
        "steps/run",
        "time/run",
        "outages",
    ];

    fn cells(&self) -> Vec<Cell> {
        let time = |ms: f64| Cell::Figure { plain: format!("{ms:.0}"), shown: duration(ms as i64) };
        vec![
            Cell::Text(self.name.clone()),
            Cell::Count(self.runs.into()),
            Cell::Count(self.passed.into()),
            Cell::or_unknown(self.rate, |rate| Cell::Figure { plain: format!("{rate:.3}"), shown: percent(rate) }),
            Cell::or_unknown(self.interval, |ends| Cell::Figure {
                plain: format!("{:.3}-{:.3}", ends[0], ends[1]),
                shown: range(ends),
            }),
            Cell::or_unknown(self.cost_per_pass_usd, Cell::Dollars),
            Cell::or_unknown(self.duration_per_pass_ms, time),
            Cell::or_unknown(self.mean_steps, |steps| Cell::Figure {
                plain: format!("{steps:.1}"),
                shown: format!("{steps:.1}"),
            }),
            Cell::or_unknown(self.mean_duration_ms, time),
            Cell::Count(self.outages.into()),
        ]
    }
}

pub(super) fn percent(rate: f64) -> String {
    format!("{:.0}%", rate * 100.0)
}

pub(super) fn range([low, high]: [f64; 2]) -> String {
    format!("{:.0}–{}", low * 100.0, percent(high))
}

pub(super) fn row_facts(row: &Row) -> Vec<String> {
    let mut facts = vec![format!("{} of {} passed", count(row.passed.into()), counted(row.runs.into(), "run"))];
    facts.extend(row.rate.zip(row.interval).map(|(rate, ends)| format!("{} ({})", percent(rate), range(ends))));
    facts.extend(row.cost_per_pass_usd.map(|cost| format!("{} a pass", dollars(cost))));
    facts.extend(row.duration_per_pass_ms.map(|ms| format!("{} a pass", duration(ms as i64))));
    facts.extend((row.outages > 0).then(|| counted(row.outages.into(), "outage")));
    facts.extend(row.baseline.as_ref().map(comparison));
    facts
}

/// How many tasks and runs were counted, and what was not.
pub fn eval_totals(evaluation: &Evaluation) -> String {
    let runs = |outcome| evaluation.runs().filter(|run| run.outcome == outcome).count() as u64;
    let tasks = |status| evaluation.count_tasks(status) as u64;
    let replayed = evaluation.runs().filter(|run| run.replayed).count() as u64;
    let mut totals = format!(
        "{} of {} counted",
        counted(runs(Outcome::Passed) + runs(Outcome::Failed), "run"),
        counted(tasks(TaskStatus::Counted), "task")
    );
    if replayed > 0 {
        totals += &format!(", {} of them replayed", count(replayed));
    }
    let apart = [
        (tasks(TaskStatus::AlreadyPassing), "task", " passing before any work"),
        (tasks(TaskStatus::Fault), "task", " with a fault"),
        (runs(Outcome::Outage), "outage", ""),
        (runs(Outcome::Fault), "run", " with a fault"),
        (runs(Outcome::Left), "run", " left to do"),
    ];
    let apart: Vec<_> =
        apart.iter().filter(|it| it.0 > 0).map(|(number, noun, rest)| counted(*number, noun) + rest).collect();
    if apart.is_empty() { totals } else { format!("{totals}; not counted: {}", apart.join(", ")) }
}

/// A line for each row of an evaluation that had a baseline.
pub fn comparison_lines(evaluation: &Evaluation) -> Vec<String> {
    let line = |row: &Row| {
        let told = row.baseline.as_ref().map_or("the baseline has nothing to compare it with".into(), comparison);
        format!("{}: {told}", one_line(&row.name, 120))
    };
    evaluation.results.iter().map(line).collect()
}

fn comparison(it: &Comparison) -> String {
    let verdict = match (it.is_regression, it.has_enough_runs) {
        (true, _) => "a regression",
        (false, false) => "too few passes to show any drop; add tasks or raise --repeat",
        (false, true) => "no drop beyond noise",
    };
    let (before, now, tasks) = (percent(it.rate_before), percent(it.rate_now), counted(it.tasks.into(), "shared task"));
    format!("{before} in the baseline and {now} now, on {tasks} (p = {:.3}): {verdict}", it.p_value)
}
