//! The parts of a command's output that stay in memory: its start, its end, and the failures between them.

use super::failure_line::{failure_at, may_hold_failure, opens_traceback};

/// Of the start, and at least of the end.
const KEPT_BYTES: usize = 1 << 20;
/// No more than this is searched for failures, so that a flood costs little time.
const MAX_SEARCHED_BYTES: usize = 32 << 20;
const MAX_FAILURE_BYTES: usize = 64 << 10;
const MAX_FAILURE_LINE_BYTES: usize = 4 << 10;
const MAX_CONTEXT_BYTES: usize = 64 << 10;
const LINES_AFTER_FAILURE: usize = 10;

/// A stretch of the output. Something may be missing between two.
pub(super) struct Piece {
    pub first_line: usize,
    pub bytes: Vec<u8>,
}

pub(super) struct KeptOutput {
    /// The start and the failures, once the output has outgrown `end`.
    earlier: Vec<Piece>,
    end: Piece,
    dropped_bytes: usize,
    failure_bytes: usize,
    context_bytes: usize,
    /// How many lines are still to be kept after the last failure.
    owed_lines: usize,
    is_in_traceback: bool,
}

impl KeptOutput {
    pub fn new() -> Self {
        Self {
            earlier: Vec::new(),
            end: Piece { first_line: 1, bytes: Vec::new() },
            dropped_bytes: 0,
            failure_bytes: 0,
            context_bytes: 0,
            owed_lines: 0,
            is_in_traceback: false,
        }
    }

    /// All of the output, unless some has been dropped.
    pub fn whole(&self) -> Option<&[u8]> {
        self.earlier.is_empty().then_some(&self.end.bytes)
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.earlier.iter().chain([&self.end])
    }

    pub fn pieces_mut(&mut self) -> impl Iterator<Item = &mut Piece> {
        self.earlier.iter_mut().chain([&mut self.end])
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.end.bytes.extend_from_slice(bytes);
    }

    pub fn is_too_large(&self) -> bool {
        self.end.bytes.len() > if self.earlier.is_empty() { 3 * KEPT_BYTES } else { 2 * KEPT_BYTES }
    }

    /// Drops the middle. Cuts are at line ends where there are any, so that a secret is kept or dropped whole.
    pub fn shrink(&mut self) {
        let all = &self.end.bytes;
        let (mut from, mut number) = (0, self.end.first_line);
        if self.earlier.is_empty() {
            from = cut_before(all, KEPT_BYTES);
            self.earlier.push(Piece { first_line: 1, bytes: all[..from].to_vec() });
            number += line_ends(&all[..from]);
        }
        let to = cut_before(all, all.len() - KEPT_BYTES);
        let dropped = &all[from..to];
        let is_searched = self.dropped_bytes < MAX_SEARCHED_BYTES && self.failure_bytes < MAX_FAILURE_BYTES;
        let has_lines = || memchr::memchr(b'\n', dropped).is_some();
        if is_searched && has_lines() && (self.owed_lines > 0 || self.is_in_traceback || may_hold_failure(dropped)) {
            for (first_line, line) in (number..).zip(dropped.split_inclusive(|byte| *byte == b'\n')) {
                let fits = line.len() <= MAX_FAILURE_LINE_BYTES && self.failure_bytes < MAX_FAILURE_BYTES;
                let ends_traceback = self.is_in_traceback && !line.starts_with(b" ");
                self.is_in_traceback = self.is_in_traceback && !ends_traceback || opens_traceback(line);
                let is_failure = fits && (ends_traceback || failure_at(line).is_some());
                if is_failure && self.earlier.iter().all(|piece| piece.bytes != line) {
                    self.failure_bytes += line.len();
                    self.owed_lines = LINES_AFTER_FAILURE;
                } else if self.owed_lines > 0 && fits && self.context_bytes < MAX_CONTEXT_BYTES {
                    self.context_bytes += line.len();
                    self.owed_lines -= 1;
                } else {
                    self.owed_lines = 0;
                    continue;
                }
                self.earlier.push(Piece { first_line, bytes: line.to_vec() });
            }
        }
        self.dropped_bytes = self.dropped_bytes.saturating_add(dropped.len());
        self.end.first_line = number + line_ends(dropped);
        self.end.bytes.drain(..to);
    }
}

pub(super) fn line_ends(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// The last line end near `at`, or else `at`, which is then so deep in a line that what is around it is never shown.
fn cut_before(bytes: &[u8], at: usize) -> usize {
    let from = at - KEPT_BYTES / 2;
    let near = &bytes[from..at];
    memchr::memrchr(b'\n', near).or_else(|| memchr::memrchr(b'\r', near)).map_or(at, |found| from + found + 1)
}
