//! What a terminal would be left showing of a command's output.

use std::borrow::Cow;

use console::AnsiCodeIterator;

use super::failure_line::starts_as_failure;

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';

pub(super) fn has_controls(bytes: &[u8]) -> bool {
    memchr::memchr2(ESCAPE as u8, BACKSPACE as u8, bytes).is_some()
}

/// Without codes, and without what backspaces erase.
pub(super) fn without_controls(text: &str) -> Cow<'_, str> {
    if !has_controls(text.as_bytes()) {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for character in console::strip_ansi_codes(text).chars() {
        match character {
            BACKSPACE => drop(plain.pop()),
            _ => plain.push(character),
        }
    }
    plain.into()
}

/// One line, with its line end.
pub(super) struct Line<'a> {
    /// Counts from 1 in the whole output.
    pub number: usize,
    pub text: Cow<'a, str>,
}

#[derive(Default)]
pub(super) struct Screen<'a> {
    pub lines: Vec<Line<'a>>,
    pub had_codes: bool,
    pub had_overwritten: bool,
}

impl<'a> Screen<'a> {
    pub fn push(&mut self, number: usize, line: &'a str) {
        let (body, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let text = if body.contains([ESCAPE, '\r', BACKSPACE]) { (self.draw(body) + end).into() } else { line.into() };
        self.lines.push(Line { number, text });
    }

    /// A line that is begun again is replaced whole. Laid over the old text, the new could form words never printed.
    fn draw(&mut self, body: &str) -> String {
        let (mut drawn, mut is_at_start, mut rows_up) = (String::new(), false, 0_usize);
        for (part, is_code) in AnsiCodeIterator::new(body) {
            if is_code {
                self.had_codes = true;
                match part.strip_prefix("\x1b[").and_then(|code| code.split_at_checked(code.len().checked_sub(1)?)) {
                    Some(("" | "0" | "1", "G") | ("2", "K")) => is_at_start = true,
                    Some((rows, "A" | "F")) => rows_up = rows_up.saturating_add(rows.parse().unwrap_or(1)),
                    Some((_, "B" | "E")) => rows_up = 0,
                    _ => {}
                }
                // The rows that the cursor went up over are gone only if they are then erased.
                let erases_row = rows_up == 1 && matches!(part, "\x1b[K" | "\x1b[0K" | "\x1b[2K");
                if erases_row || rows_up > 0 && matches!(part, "\x1b[J" | "\x1b[0J") {
                    self.lines.truncate(self.lines.len().saturating_sub(std::mem::take(&mut rows_up)));
                    self.had_overwritten = true;
                    drawn.clear();
                }
                continue;
            }
            for character in part.chars() {
                match character {
                    '\r' => is_at_start = true,
                    BACKSPACE => self.had_overwritten |= drawn.pop().is_some(),
                    _ => {
                        if std::mem::take(&mut is_at_start) && !drawn.is_empty() {
                            self.overwrite(&mut drawn);
                        }
                        drawn.push(character);
                    }
                }
            }
        }
        drawn
    }

    /// A failure is kept, as a line of its own: a progress bar may draw over what another thread has printed.
    fn overwrite(&mut self, drawn: &mut String) {
        let last = drawn.rfind('\n').map_or(0, |at| at + 1);
        if starts_as_failure(&drawn[last..]) {
            drawn.push('\n');
        } else {
            drawn.truncate(last);
            self.had_overwritten = true;
        }
    }
}
