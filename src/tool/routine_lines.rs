//! Counts the lines of a long log that only say that a test passed or that a step was taken.

use super::failure_line::{failure_at, reports_pass};
use super::terminal::Line;

/// In a shorter log, the model may well be looking for one of these lines.
const MIN_LOG_BYTES: usize = 4 << 10;
const MIN_RUN_LINES: usize = 8;
/// As cargo, pip, setuptools and apt begin a line.
const STEPS: [&str; 13] = [
    "Checking",
    "Compiling",
    "Downloaded",
    "Downloading",
    "Fresh",
    "Unpacking",
    "adding",
    "byte-compiling",
    "copying",
    "creating",
    "reading",
    "removing",
    "writing",
];

/// Says whether any run was folded. Its first and last lines stay.
pub(super) fn fold_routine(lines: &mut Vec<Line<'_>>) -> bool {
    if lines.iter().map(|line| line.text.len()).sum::<usize>() < MIN_LOG_BYTES {
        return false;
    }
    let (count, mut at) = (lines.len(), 0);
    let mut is_kept = vec![true; count];
    while at < count {
        let rest = &lines[at..];
        let kind = routine_kind(&rest[0].text);
        let goes_on = |pair: &&[Line<'_>]| {
            kind.is_some() && pair[0].number + 1 == pair[1].number && routine_kind(&pair[1].text) == kind
        };
        let length = 1 + rest.windows(2).take_while(goes_on).count();
        if let Some(kind) = kind.filter(|_| length >= MIN_RUN_LINES) {
            lines[at + 1].text = format!("[{} more lines report {kind}.]\n", length - 2).into();
            is_kept[at + 2..at + length - 1].fill(false);
        }
        at += length;
    }
    let mut is_kept = is_kept.into_iter();
    lines.retain(|_| is_kept.next() == Some(true));
    lines.len() < count
}

fn routine_kind(line: &str) -> Option<&'static str> {
    // A line that holds several rows has a failure that was drawn over.
    if line.trim_end().contains(['\n', '\r']) {
        return None;
    }
    if reports_pass(line.as_bytes()) {
        return Some("a pass");
    }
    // What follows a colon is a result or a warning.
    let is_step = STEPS.contains(&line.split_whitespace().next()?) && !line.contains(": ");
    (is_step && failure_at(line.as_bytes()).is_none()).then_some("such steps")
}
