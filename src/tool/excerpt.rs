//! Picks what is shown of an output that is too long: its start, its end, and the failures between them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::failure_line::{failure_at, failures_in, opens_traceback};
use super::kept_output::line_ends;
use super::page::{MAX_BYTES, MAX_LINES};
use super::terminal::Line;

/// Of a failure's line, or one around it.
const MAX_MIDDLE_LINE_BYTES: usize = 500;
/// Of a failure inside a very long line.
const MAX_PASSAGE_BYTES: usize = 240;
/// About what the note on a gap takes.
const GAP_BYTES: usize = 40;
/// Left for the notes that close a result.
const CLOSING_LINES: usize = 20;
/// A message goes on after its first line, and a traceback comes before it.
const CONTEXT_OFFSETS: [isize; 13] = [1, 2, -1, 3, -2, 4, -3, 5, 6, 7, 8, 9, 10];
const CONTEXT_BYTES_PER_FAILURE: usize = 400;

/// In bytes. The parts add up to no more than a page.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// An output of this size is not cut.
    pub whole: usize,
    start: usize,
    end: usize,
    /// The start and the end of an output with failures, which say more than either.
    ends_beside_failures: (usize, usize),
    failures: usize,
    /// For the lines around the failures. Where those are many, they also get what is left of `failures`.
    context: usize,
}

impl Allowance {
    pub const DATA: Self = Self {
        whole: MAX_BYTES,
        start: 20 << 10,
        end: 20 << 10,
        ends_beside_failures: (20 << 10, 20 << 10),
        failures: 8 << 10,
        context: 1 << 10,
    };
    pub const LOG: Self = Self {
        whole: 16 << 10,
        start: 4 << 10,
        end: 8 << 10,
        ends_beside_failures: (1 << 10, 3 << 10),
        failures: 32 << 10,
        context: 4 << 10,
    };
    pub const CHECK: Self = Self { whole: 8 << 10, start: 2 << 10, end: 6 << 10, failures: 24 << 10, ..Self::LOG };
}

/// The text to show, and whether it is cut. `gaps` has the first number of each stretch that `lines` already lacks.
pub(super) fn excerpt(lines: &[Line<'_>], gaps: &[usize], allowance: Allowance) -> (String, bool) {
    let size: usize = lines.iter().map(|line| line.text.len()).sum();
    let fits_page = gaps.is_empty() && size <= MAX_BYTES && lines.iter().map(rows).sum::<usize>() <= MAX_LINES;
    let whole = || (lines.iter().map(|line| &*line.text).collect(), false);
    if fits_page && size <= allowance.whole {
        return whole();
    }
    let fitting = |indices: &mut dyn Iterator<Item = usize>, mut left: usize| {
        let mut rows_left = MAX_LINES / 4;
        let fits = |&index: &usize| {
            spend(&mut left, lines[index].text.len().min(allowance.start))
                && spend(&mut rows_left, rows(&lines[index]).min(MAX_LINES / 4))
        };
        indices.take_while(fits).count()
    };
    let failures = failure_indices(lines);
    let (start_bytes, end_bytes) =
        if failures.is_empty() { (allowance.start, allowance.end) } else { allowance.ends_beside_failures };
    // The first and the last line are shown however long they are.
    let start = fitting(&mut (0..lines.len()), start_bytes).max(1).min(lines.len());
    let end = lines.len() - fitting(&mut (start..lines.len()).rev(), end_bytes).max(1).min(lines.len() - start);
    let is_shown = (0..lines.len()).map(|index| !(start..end).contains(&index)).collect();
    let rows_left = MAX_LINES / 2 - CLOSING_LINES;
    let mut selection = Selection { lines, gaps, is_shown, bytes_left: allowance.failures, rows_left };
    let unshown_failures = selection.add_failures(failures, allowance.context);

    let (mut text, mut next) = (String::new(), 0_usize);
    for index in (0..lines.len()).filter(|index| selection.is_shown[*index]) {
        let Line { number, text: line } = &lines[index];
        let after = next.checked_sub(1).map_or(0, |last| lines[last].number);
        if index > next || has_gap(gaps, after, *number) {
            text += if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text += &match lines[next].number.min(after + 1) {
                first if first + 1 == *number => format!("[Line {first} is left out.]\n"),
                first if first < *number => format!("[Lines {first}-{} are left out.]\n", number - 1),
                _ => "[A part of this line is left out.]\n".into(),
            };
        }
        text +=
            &if (start..end).contains(&index) { around_failure(line) } else { without_middle(line, allowance.start) };
        next = index + 1;
    }
    if unshown_failures > 0 {
        text += if text.ends_with('\n') { "" } else { "\n" };
        text += &format!("[{unshown_failures} of the lines left out look like failures too.]\n");
    }
    // The closing note has a cost too.
    if fits_page && text.len() + 4 * GAP_BYTES >= size { whole() } else { (text, true) }
}

/// More than one where failures were drawn over.
fn rows(line: &Line<'_>) -> usize {
    line_ends(line.text.as_bytes()).max(1)
}

fn has_gap(gaps: &[usize], after: usize, up_to: usize) -> bool {
    gaps.get(gaps.partition_point(|gap| *gap <= after)).is_some_and(|gap| *gap <= up_to)
}

fn spend(left: &mut usize, cost: usize) -> bool {
    left.checked_sub(cost).map(|rest| *left = rest).is_some()
}

/// The lines to show, and the room for more.
struct Selection<'a> {
    lines: &'a [Line<'a>],
    gaps: &'a [usize],
    is_shown: Vec<bool>,
    bytes_left: usize,
    rows_left: usize,
}

impl Selection<'_> {
    /// Says how many failures did not fit.
    fn add_failures(&mut self, found: Vec<usize>, context_bytes: usize) -> usize {
        let lines = self.lines;
        let (mut messages, mut passages) = (HashSet::new(), HashSet::new());
        let (mut failures, mut repeats) = (Vec::new(), Vec::new());
        for index in found {
            // Different tests can fail with the same line, and then the lines before it or indented below it tell them apart.
            let goes_on = |line: &&Line<'_>| line.text.starts_with(char::is_whitespace);
            let after = lines[index + 1..].iter().take(10).take_while(goes_on);
            let passage = lines[index.saturating_sub(3)..=index].iter().chain(after).map(|line| &*line.text);
            let is_new_passage = passages.insert(passage.collect::<Vec<_>>());
            if messages.insert(&lines[index].text) {
                failures.push(index);
            } else if is_new_passage {
                repeats.push(index);
            }
        }
        failures.extend(repeats);
        let count = failures.len();
        failures.retain(|index| self.add(*index));
        self.bytes_left = context_bytes + self.bytes_left.min(failures.len() * CONTEXT_BYTES_PER_FAILURE);

        let reaches: Vec<_> = failures.iter().map(|index| lines_to_heading(&lines[index + 1..])).collect();

        // What has not been said yet comes first.
        let shown = lines.iter().zip(&self.is_shown).filter(|(_, is_shown)| **is_shown);
        let mut said: HashSet<_> = shown.map(|(line, _)| &line.text).collect();
        for takes_repeats in [false, true] {
            for offset in CONTEXT_OFFSETS {
                let in_section = failures.iter().zip(&reaches).filter(|(_, reach)| offset <= **reach);
                for index in in_section.filter_map(|(index, _)| index.checked_add_signed(offset)) {
                    if lines.get(index).is_some_and(|line| takes_repeats || said.insert(&line.text)) {
                        self.add(index);
                    }
                }
            }
        }
        self.fill_small_gaps();
        count - failures.len()
    }

    /// Says whether the line is now shown. It pays for the note on a gap that it splits, and gains that of one it closes.
    fn add(&mut self, index: usize) -> bool {
        if self.is_shown[index] {
            return true;
        }
        let is_apart = |before: usize, after: usize, other: usize| {
            self.is_shown.get(other) != Some(&true)
                || has_gap(self.gaps, self.lines[before].number, self.lines[after].number)
        };
        let before = index.wrapping_sub(1);
        let notes = usize::from(is_apart(before, index, before)) + usize::from(is_apart(index, index + 1, index + 1));
        let line = &self.lines[index];
        let bytes = line.text.len().min(MAX_MIDDLE_LINE_BYTES + 8) + notes * GAP_BYTES;
        let left = (self.bytes_left + GAP_BYTES).checked_sub(bytes);
        let Some(left) = left.zip((self.rows_left + 1).checked_sub(rows(line) + notes)) else { return false };
        (self.bytes_left, self.rows_left) = left;
        self.is_shown[index] = true;
        true
    }

    /// Those that are shorter than their note.
    fn fill_small_gaps(&mut self) {
        let mut from = 0;
        for to in 0..self.lines.len() {
            if !self.is_shown[to] {
                continue;
            }
            let gap = &self.lines[from..to];
            if gap.iter().map(|line| line.text.len()).sum::<usize>() <= GAP_BYTES
                && from > 0
                && !has_gap(self.gaps, self.lines[from - 1].number, self.lines[to].number)
                && spend(&mut self.rows_left, gap.iter().map(rows).sum::<usize>().saturating_sub(1))
            {
                self.is_shown[from..to].fill(true);
            }
            from = to + 1;
        }
    }
}

/// A heading such as `____ test_a ____` opens the report of something else.
fn lines_to_heading(after: &[Line<'_>]) -> isize {
    let is_heading =
        |line: &Line<'_>| ["___", "==="].iter().any(|rule| line.text.starts_with(rule)) && line.text.contains(' ');
    after.iter().take(CONTEXT_OFFSETS.len()).position(is_heading).map_or(isize::MAX, |count| count as isize)
}

/// The line that ends a Python traceback is a failure whatever its words.
fn failure_indices(lines: &[Line<'_>]) -> Vec<usize> {
    let mut is_in_traceback = false;
    let is_failure = |index: &usize| {
        let line = lines[*index].text.as_bytes();
        let ends_traceback = is_in_traceback && !line.starts_with(b" ");
        is_in_traceback = is_in_traceback && !ends_traceback || opens_traceback(line);
        ends_traceback || failure_at(line).is_some()
    };
    (0..lines.len()).filter(is_failure).collect()
}

/// Keeps the ends of a line, and the failures between them.
fn without_middle(line: &str, max_bytes: usize) -> Cow<'_, str> {
    if line.len() <= max_bytes {
        return line.into();
    }
    let has_failure = failures_in(line.as_bytes()).next().is_some();
    let end_bytes = (max_bytes - 3 * GAP_BYTES) / if has_failure { 4 } else { 2 };
    let (mut done, tail) = (line.floor_char_boundary(end_bytes), line.ceil_char_boundary(line.len() - end_bytes));
    let (mut text, mut left, mut unshown) = (line[..done].to_owned(), 2 * end_bytes, 0);
    let note = |bytes: usize| if bytes == 0 { String::new() } else { format!("[{bytes} bytes are left out.]") };
    for at in failures_in(line.as_bytes()).take_while(|at| *at < tail) {
        if at + MAX_PASSAGE_BYTES / 4 <= done {
            continue;
        }
        let from = line.floor_char_boundary(at.saturating_sub(MAX_PASSAGE_BYTES / 4)).max(done);
        let to = line.floor_char_boundary(from + MAX_PASSAGE_BYTES).min(tail);
        if spend(&mut left, MAX_PASSAGE_BYTES + GAP_BYTES) {
            text += &(note(from - done) + &line[from..to]);
            done = to;
        } else {
            unshown += 1;
        }
    }
    text += &note(tail - done);
    if unshown > 0 {
        text += &format!("[{unshown} more failures seem to be in them.]");
    }
    (text + &line[tail..]).into()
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
