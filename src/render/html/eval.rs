//! An evaluation as one page: the table, the chart, the grid of tasks, and each run's transcript.

use super::chart::{chart, marker};
use super::head::head;
use super::text::{listing, text};
use super::turn;
use crate::eval::{Evaluation, Outcome, PAGE_MARK, Row, Run, TaskRecord, TaskStatus, Transcript};
use crate::protocol::Turn;
use crate::render::eval::{comparison_lines, eval_totals, percent, range};
use crate::render::table::Tabular;
use crate::render::words::{counted, dollars, duration, one_line, outcome};

/// All that comes before the first transcript.
pub fn eval_page_start(evaluation: &Evaluation) -> String {
    let mut html = head("vis eval", &format!("{PAGE_MARK}\n"), include_str!("eval.css"));
    html += &format!("<h1>vis eval</h1>\n<p class=\"quiet\">{}</p>\n", text(&eval_totals(evaluation)));
    html.extend(
        evaluation.error.iter().map(|error| format!("<p class=\"notice error\">{}</p>\n", text(&error.message))),
    );
    html += &results(&evaluation.results);
    if evaluation.results.iter().any(|row| row.baseline.is_some()) {
        html.extend(comparison_lines(evaluation).iter().map(|line| format!("<p>{}</p>\n", text(line))));
    }
    html + &chart(&evaluation.results) + &grid(evaluation) + "<section><h2>Runs</h2></section>\n"
}

fn results(rows: &[Row]) -> String {
    let header: String = Row::COLUMNS[1..].iter().map(|name| format!("<th class=\"right\">{name}</th>")).collect();
    let line = |(number, row): (usize, &Row)| {
        let time = |ms: f64| duration(ms as i64);
        let figures = [
            Some(row.runs.to_string()),
            Some(row.passed.to_string()),
            row.rate.map(percent),
            row.interval.map(range),
            row.cost_per_pass_usd.map(dollars),
            row.duration_per_pass_ms.map(time),
            row.mean_steps.map(|steps| format!("{steps:.1}")),
            row.mean_duration_ms.map(time),
            Some(row.outages.to_string()),
        ];
        let cells =
            figures.map(|figure| format!("<td class=\"right\">{}</td>", figure.as_deref().unwrap_or("–"))).concat();
        format!("<tr><td>{}{}</td>{cells}</tr>\n", marker(number), name(&row.name))
    };
    table(&format!("<th>model or variant</th>{header}"), (1..).zip(rows).map(line).collect())
}

fn grid(evaluation: &Evaluation) -> String {
    let rows = &evaluation.results;
    let header: String =
        (1..).zip(rows).map(|(number, row)| format!("<th>{}{}</th>", marker(number), name(&row.name))).collect();
    let line = |(place, task): (usize, &TaskRecord)| {
        let marks = |row: &Row| {
            let runs = task.runs.iter().enumerate().filter(|(_, run)| run.name == row.name);
            format!(
                "<td>{}</td>",
                runs.map(|(index, run)| mark(&anchor(place, index), run.outcome)).collect::<String>()
            )
        };
        let note =
            |why: &str| format!("<td class=\"quiet\" colspan=\"{}\">Not counted: {}</td>", rows.len(), text(why));
        let cells = match task.status {
            TaskStatus::Counted => rows.iter().map(marks).collect(),
            TaskStatus::AlreadyPassing => note("its check passes before any work"),
            TaskStatus::Fault => note(task.error.as_ref().map_or("it has a fault", |error| &error.message)),
        };
        format!("<tr><td>{}</td>{cells}</tr>\n", name(&task.id))
    };
    format!(
        "<section>\n<h2>Tasks</h2>\n{}<p class=\"quiet\">Each mark leads to its run: ✓ passed, ✗ failed, and not counted: \
         ! an outage, ? a fault, … left to do.</p>\n</section>\n",
        table(&format!("<th>task</th>{header}"), evaluation.tasks.iter().enumerate().map(line).collect())
    )
}

fn mark(anchor: &str, outcome: Outcome) -> String {
    let sign = match outcome {
        Outcome::Passed => '✓',
        Outcome::Failed => '✗',
        Outcome::Outage => '!',
        Outcome::Fault => '?',
        Outcome::Left => '…',
    };
    format!("<a class=\"mark {0}\" title=\"{0}\" href=\"#{anchor}\">{sign}</a>", outcome.as_str())
}

/// `place` is the task's among the evaluation's, and `index` the run's among the task's.
pub fn eval_page_run(place: usize, task: &TaskRecord, index: usize, transcript: Option<&Transcript>) -> String {
    let (run, anchor) = (&task.runs[index], anchor(place, index));
    let mut facts = vec![counted(run.steps.into(), "step"), duration(run.duration_ms)];
    facts.extend(run.cost_usd.map(dollars));
    let mut body = String::new();
    match transcript {
        Some(transcript) => body += &work(&anchor, run, transcript),
        None if run.session_id.is_some() => {
            body += "<p class=\"quiet\">Its session is not in this machine's store.</p>\n"
        }
        None => {}
    }
    if let Some(error) = run.error.as_ref().filter(|_| !run.outcome.is_counted()) {
        body += &format!("<p class=\"notice warning\">Not counted: {}</p>\n", text(&error.in_full()));
    }
    format!(
        "<details class=\"call\"><summary><span class=\"title\">{} · {} · run {}</span><span class=\"quiet\">{}</span>\
         <span class=\"badge {outcome}\">{outcome}</span></summary>\n<div class=\"run\" id=\"{anchor}\">\n{body}</div></details>\n",
        name(&task.id),
        name(&run.name),
        run.repeat,
        facts.join(" · "),
        outcome = run.outcome.as_str(),
    )
}

fn work(
    anchor: &str,
    run: &Run,
    Transcript { turns, other_attempts, patch, failure, restored }: &Transcript,
) -> String {
    let sections = (1..).zip(turns).map(|(number, it)| turn::section(&format!("{anchor}-t{number}"), number, it));
    let attempt = |(number, it): &(usize, Turn)| {
        let (about, section) =
            (format!("{}, {}", it.model_name(), outcome(it)), turn::section(&format!("{anchor}-a{number}"), 1, it));
        format!("<details class=\"aside\"><summary>Attempt {number}: {}</summary>\n{section}</details>\n", text(&about))
    };
    let mut html: String = other_attempts.iter().map(attempt).chain(sections).collect();
    if !patch.is_empty() {
        html += &format!("<h3>Patch</h3>\n{}", listing("diff", patch));
    }
    if run.outcome.is_counted() {
        html += "<h3>Final check</h3>\n";
        if !restored.is_empty() {
            html += &format!("<p>These files of the check were put back: {}</p>\n", text(&restored.join(", ")));
        }
        html += &match failure {
            Some(failure) => listing("", failure),
            None if run.outcome == Outcome::Passed => "<p>It passed.</p>\n".into(),
            None if patch.is_empty() => "<p>No file was changed, so it fails as it did before.</p>\n".into(),
            None => "<p>It failed. Its output is on the machine that ran it.</p>\n".into(),
        };
    }
    html + &format!("<p class=\"quiet\">Session {}</p>\n", text(run.session_id.as_deref().unwrap_or_default()))
}

fn table(header: &str, rows: String) -> String {
    format!("<div class=\"wide\"><table>\n<tr>{header}</tr>\n{rows}</table></div>\n")
}

fn anchor(task: usize, run: usize) -> String {
    format!("r{task}-{run}")
}

fn name(name: &str) -> String {
    text(&one_line(name, 120))
}
