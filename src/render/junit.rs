//! A batch's results as a JUnit report.

use std::collections::HashSet;

use super::words::{error_kind, escape_controls, one_line};
use crate::batch::{JobEnd, JobResult};
use crate::protocol::Error;

const SUITE: &str = "vis batch";

/// A test case for each job, in the order of their lines. `stop` is what ended the batch early, or kept it from
/// starting. It gets a case of its own, so that the report of a part of the jobs cannot pass.
pub fn junit_report(jobs: &[JobResult], stop: Option<&Error>) -> String {
    let mut jobs: Vec<_> = jobs.iter().collect();
    jobs.sort_by_key(|job| job.line);
    let mut suite = Suite::default();
    for job in jobs {
        let problem = match &job.end {
            JobEnd::Completed => None,
            // The turn ran, and reached a limit or did not give what was asked for.
            JobEnd::Failed(error) if error.kind.keeps_answer() => Some(("failure", error)),
            JobEnd::Failed(error) => Some(("error", error)),
            JobEnd::Left(error) => Some(("skipped", error)),
        };
        let name = suite.unique(&job.id, &format!(" (line {})", job.line));
        suite.add(&name, job.duration_ms, problem, &job.answer);
    }
    if let Some(stop) = stop {
        let name = suite.unique(SUITE, " itself");
        suite.add(&name, 0, Some(("error", stop)), "");
    }
    suite.into_xml()
}

#[derive(Default)]
struct Suite {
    names: HashSet<String>,
    /// The element that each case has, if it did not pass.
    problems: Vec<&'static str>,
    duration_ms: i64,
    cases: String,
}

impl Suite {
    /// As XML. CI systems show only one of the cases that share a name.
    fn unique(&mut self, wanted: &str, suffix: &str) -> String {
        let mut name = attribute(wanted);
        while !self.names.insert(name.clone()) {
            name += suffix;
        }
        name
    }

    fn add(&mut self, name: &str, duration_ms: i64, problem: Option<(&'static str, &Error)>, answer: &str) {
        self.duration_ms += duration_ms;
        self.cases +=
            &format!("    <testcase classname=\"{SUITE}\" name=\"{name}\" time=\"{}\">\n", seconds(duration_ms));
        if let Some((element, error)) = problem {
            self.problems.push(element);
            let kind = if element == "skipped" { String::new() } else { format!(" type=\"{}\"", error_kind(error)) };
            let (message, detail) = (attribute(&error.message), text(&error.in_full()));
            self.cases += &format!("      <{element}{kind} message=\"{message}\">{detail}</{element}>\n");
        }
        if !answer.is_empty() {
            self.cases += &format!("      <system-out>{}</system-out>\n", text(answer));
        }
        self.cases += "    </testcase>\n";
    }

    fn into_xml(self) -> String {
        let [failures, errors, skipped] =
            ["failure", "error", "skipped"].map(|element| self.problems.iter().filter(|it| **it == element).count());
        let totals = format!(
            "name=\"{SUITE}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\" time=\"{}\"",
            self.names.len(),
            seconds(self.duration_ms)
        );
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{}  </testsuite>\n</testsuites>\n",
            self.cases
        )
    }
}

fn seconds(ms: i64) -> String {
    format!("{:.3}", ms as f64 / 1000.0)
}

fn attribute(value: &str) -> String {
    text(&one_line(value, 250))
}

/// XML has no way to write most control characters, nor U+FFFE and U+FFFF, so they are spelled out. GitLab and Jenkins
/// take `[[ATTACHMENT|path]]` in a case's output for a file to publish, so that is spelled out too.
fn text(value: &str) -> String {
    let mut xml = String::with_capacity(value.len());
    for c in escape_controls(value).replace("[[ATTACHMENT|", "[[ATTACHMENT\\u007c").chars() {
        match c {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '\u{fffe}' | '\u{ffff}' => xml += &format!("\\u{:04x}", c as u32),
            c => xml.push(c),
        }
    }
    xml
}
