//! Picks what is shown of an output that is too long: its start, its end, and the failures between them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::failure_line::failure_at;
use super::page::{MAX_BYTES, MAX_LINES};
use super::terminal::Line;

/// Of a failure's line, or one around it.
const MAX_MIDDLE_LINE_BYTES: usize = 500;
/// The most that the note on a gap takes.
const GAP_BYTES: usize = 80;
/// A message goes on after its first line, and a traceback comes before it.
const CONTEXT_OFFSETS: [isize; 9] = [1, 2, -1, 3, -2, 4, -3, 5, 6];

/// In bytes. The parts add up to no more than a page.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// An output of this size is not cut.
    pub whole: usize,
    start: usize,
    end: usize,
    failures: usize,
    /// For the lines around the failures.
    context: usize,
}

impl Allowance {
    pub const DATA: Self =
        Self { whole: MAX_BYTES, start: 20 << 10, end: 20 << 10, failures: 8 << 10, context: 1 << 10 };
    pub const LOG: Self = Self { whole: 16 << 10, start: 4 << 10, end: 8 << 10, failures: 32 << 10, context: 4 << 10 };
    pub const CHECK: Self = Self { whole: 8 << 10, start: 2 << 10, end: 6 << 10, failures: 16 << 10, context: 4 << 10 };
}

/// The text to show, and whether it is cut. `gaps` has the first number of each stretch that `lines` already lacks.
pub(super) fn excerpt(lines: &[Line<'_>], gaps: &[usize], allowance: Allowance) -> (String, bool) {
    let size: usize = lines.iter().map(|line| line.text.len()).sum();
    if gaps.is_empty() && size <= allowance.whole && lines.len() <= MAX_LINES {
        return (lines.iter().map(|line| &*line.text).collect(), false);
    }
    let fitting = |indices: &mut dyn Iterator<Item = usize>, mut left: usize| {
        let fits = |&index: &usize| spend(&mut left, lines[index].text.len().min(allowance.start));
        indices.take(MAX_LINES / 4).take_while(fits).count()
    };
    let start = fitting(&mut (0..lines.len()), allowance.start);
    let end = lines.len() - fitting(&mut (start..lines.len()).rev(), allowance.end);
    let (middle, unshown_failures) = failures_with_context(&lines[start..end], allowance);

    let ends = |index: usize| (index, without_middle(&lines[index].text, allowance.start));
    let middle = middle.into_iter().map(|index| (start + index, around_failure(&lines[start + index].text)));
    let (mut text, mut next) = (String::new(), 0_usize);
    for (index, shown) in (0..start).map(ends).chain(middle).chain((end..lines.len()).map(ends)) {
        let number = lines[index].number;
        let after = next.checked_sub(1).map_or(0, |last| lines[last].number);
        if index > next || gaps.iter().any(|gap| (after + 1..=number).contains(gap)) {
            text += if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text += &match lines[next].number.min(after + 1) {
                first if first < number => format!("[Lines {first}-{} are left out.]\n", number - 1),
                _ => "[A part of this line is left out.]\n".into(),
            };
        }
        text += &shown;
        next = index + 1;
    }
    if unshown_failures > 0 {
        text += if text.ends_with('\n') { "" } else { "\n" };
        text += &format!("[{unshown_failures} of the lines left out look like failures too.]\n");
    }
    (text, true)
}

fn spend(left: &mut usize, bytes: usize) -> bool {
    left.checked_sub(bytes).map(|rest| *left = rest).is_some()
}

/// The indices to show, in order, and how many different failures did not fit.
fn failures_with_context(lines: &[Line<'_>], allowance: Allowance) -> (Vec<usize>, usize) {
    let size = |index: usize| lines[index].text.len().min(MAX_MIDDLE_LINE_BYTES + 8);
    let (mut seen, mut shown, mut left, mut unshown) = (HashSet::new(), Vec::new(), allowance.failures, 0);
    for (index, line) in lines.iter().enumerate() {
        if failure_at(line.text.as_bytes()).is_some() && seen.insert(&line.text) {
            let follows = shown.last().is_some_and(|last| last + 1 == index);
            if spend(&mut left, size(index) + if follows { 0 } else { GAP_BYTES / 2 }) {
                shown.push(index);
            } else {
                unshown += 1;
            }
        }
    }
    let (mut all, mut left): (HashSet<_>, _) = (shown.iter().copied().collect(), allowance.context);
    'context: for offset in CONTEXT_OFFSETS {
        for index in shown.iter().filter_map(|index| index.checked_add_signed(offset)) {
            if index < lines.len() && !all.contains(&index) {
                if !spend(&mut left, size(index)) {
                    break 'context;
                }
                all.insert(index);
            }
        }
    }
    let mut all: Vec<_> = all.into_iter().collect();
    all.sort_unstable();
    (all, unshown)
}

fn without_middle(line: &str, max_bytes: usize) -> Cow<'_, str> {
    if line.len() <= max_bytes {
        return line.into();
    }
    let half = (max_bytes - GAP_BYTES) / 2;
    let (head, tail) = (line.floor_char_boundary(half), line.ceil_char_boundary(line.len() - half));
    format!("{}[{} bytes are left out.]{}", &line[..head], tail - head, &line[tail..]).into()
}

fn around_failure(line: &str) -> Cow<'_, str> {
    if line.len() <= MAX_MIDDLE_LINE_BYTES {
        return line.into();
    }
    let at = failure_at(line.as_bytes()).unwrap_or(0);
    let from = line.ceil_char_boundary(at.saturating_sub(MAX_MIDDLE_LINE_BYTES / 4));
    let to = line.floor_char_boundary(from + MAX_MIDDLE_LINE_BYTES);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}\n", dots(from > 0), line[from..to].trim_end(), dots(to < line.len())).into()
}
