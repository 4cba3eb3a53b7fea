//! Folds runs of lines that say nothing new. All that is left out follows from what is kept.

use super::failure_line::failure_at;
use super::terminal::Line;

const MIN_EQUAL_LINES: usize = 5;
const MIN_COUNTING_LINES: usize = 20;
/// A shorter run costs less than the notes that would replace it.
const MIN_RUN_BYTES: usize = 400;

/// Says whether any run was folded.
pub(super) fn fold_runs(lines: &mut Vec<Line<'_>>) -> bool {
    let (mut kept, mut at) = (0, 0);
    while at < lines.len() {
        let rest = &lines[at..];
        let equal = leading(rest, |before, line| before == line);
        let length = if equal > 1 { equal } else { counting_lines(rest) };
        let run = &rest[..length];
        let is_long = length >= if equal > 1 { MIN_EQUAL_LINES } else { MIN_COUNTING_LINES }
            && run.iter().map(|line| line.text.len()).sum::<usize>() >= MIN_RUN_BYTES;
        let last = at + length - 1;
        let shown = if is_long && equal > 1 {
            lines[at + 1].text = format!("[The line above comes {} more times.]\n", length - 1).into();
            (at..at + 2).chain(None)
        } else if is_long && failure_at(run[0].text.as_bytes()).is_none() {
            lines[at + 2].text = format!("[{} more lines count on in the same way.]\n", length - 3).into();
            (at..at + 3).chain(Some(last))
        } else {
            (at..last + 1).chain(None)
        };
        for index in shown {
            lines.swap(kept, index);
            kept += 1;
        }
        at += length;
    }
    let is_folded = kept < lines.len();
    lines.truncate(kept);
    is_folded
}

/// How many lines at the start each follow straight on the one before, and pass the test with it.
fn leading(lines: &[Line<'_>], mut goes_on: impl FnMut(&str, &str) -> bool) -> usize {
    let pairs = lines.windows(2);
    1 + pairs.take_while(|pair| pair[0].number + 1 == pair[1].number && goes_on(&pair[0].text, &pair[1].text)).count()
}

/// The lines at the start that have the same words, and whose numbers each stay or go up by a fixed step.
fn counting_lines(lines: &[Line<'_>]) -> usize {
    // Bare numbers are data.
    if !lines[0].text.contains(char::is_alphabetic) {
        return 1;
    }
    let mut first = None;
    leading(lines, |before, line| {
        steps(before, line).is_some_and(|steps| *first.get_or_insert_with(|| steps.clone()) == steps)
    })
}

/// By how much each number of `line` is above that of `before`, if nothing else differs.
fn steps(mut before: &str, mut line: &str) -> Option<Vec<u64>> {
    let mut steps = Vec::new();
    while !before.is_empty() {
        let ((old_words, old, old_rest), (new_words, new, new_rest)) = (next_number(before), next_number(line));
        if old_words != new_words {
            return None;
        }
        steps.push(if old == new { 0 } else { new.parse::<u64>().ok()?.checked_sub(old.parse().ok()?)? });
        (before, line) = (old_rest, new_rest);
    }
    line.is_empty().then_some(steps)
}

/// The text before the first number, its digits, and the rest.
fn next_number(text: &str) -> (&str, &str, &str) {
    let (words, rest) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(text.len()));
    let (digits, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
    (words, digits, rest)
}
