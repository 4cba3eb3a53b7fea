//! A command's output without its codes, and without the progress that it drew over.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::failure_line::is_failure_message;
use crate::secret::{code_length, has_controls};

/// How far back a failure that a display draws again and again is looked for.
const MAX_DISPLAY_ROWS: usize = 50;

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

/// What is printed between two returns to the start of a line.
#[derive(Default)]
struct Segment {
    text: String,
    /// Whether a code, or a row of spaces, shows that it was meant to be drawn over.
    is_erased: bool,
}

impl<'a> Screen<'a> {
    pub fn push(&mut self, number: usize, line: &'a str) {
        let (body, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let is_plain = !body.contains('\r') && !has_controls(body.as_bytes());
        let text = if is_plain { line.into() } else { (self.draw(body) + end).into() };
        self.lines.push(Line { number, text });
    }

    /// A carriage return may as well be part of a message, or end a row of data. So it stays unless it is a redraw.
    fn draw(&mut self, body: &str) -> String {
        let segments = self.segments(body);
        let is_like = |at: usize, other: Option<usize>| {
            other.and_then(|it| segments.get(it)).is_some_and(|it| is_same_progress(&segments[at].text, &it.text))
        };
        let is_redrawn = |at: usize| {
            at + 1 < segments.len()
                && (segments[at].is_erased || is_like(at, Some(at + 1)) || is_like(at, at.checked_sub(1)))
        };
        let mut drawn = String::new();
        for (at, Segment { text, .. }) in segments.iter().enumerate() {
            let is_gone = is_redrawn(at);
            if is_gone && !is_failure_message(text) {
                self.had_overwritten |= !text.is_empty();
                continue;
            }
            drawn += text;
            if is_gone || is_redrawn(at + 1) {
                drawn += if text.is_empty() { "" } else { "\n" };
            } else if at + 1 < segments.len() {
                drawn.push('\r');
            }
        }
        drawn
    }

    fn segments(&mut self, mut rest: &str) -> Vec<Segment> {
        let (mut done, mut text) = (Vec::<Segment>::new(), String::new());
        let (mut rows_up, mut follows_colour) = (0_usize, false);
        while let Some(character) = rest.chars().next() {
            let code = code_length(rest.as_bytes());
            let part;
            (part, rest) = rest.split_at(code.unwrap_or(character.len_utf8()));
            self.had_codes |= code.is_some();
            let command = part.strip_prefix("\x1b[").and_then(|it| it.split_at_checked(it.len().checked_sub(1)?));
            match (command, character) {
                (Some(("" | "0" | "1", "G") | ("2", "K")), _) => {
                    done.last_mut().into_iter().for_each(|last| last.is_erased = true);
                    done.push(Segment { text: std::mem::take(&mut text), is_erased: true });
                }
                // grep and gcc put this code after each colour.
                (Some(("" | "0", "K" | "J")), _) if !follows_colour => {
                    done.last_mut().into_iter().for_each(|last| last.is_erased = true);
                }
                (Some((rows, "A" | "F")), _) => rows_up = rows_up.saturating_add(rows.parse().unwrap_or(1)),
                (Some((_, "B" | "E")), _) => rows_up = 0,
                _ if code.is_some() => {}
                (_, '\r') => {
                    let is_erased = !text.is_empty() && text.trim_start_matches(' ').is_empty();
                    done.last_mut().into_iter().for_each(|last| last.is_erased |= is_erased);
                    done.push(Segment { text: std::mem::take(&mut text), is_erased });
                }
                (_, '\x08') => self.had_overwritten |= text.pop().is_some(),
                _ => text.push(character),
            }
            follows_colour = matches!(command, Some((_, "m")));
            // The rows that the cursor went up over are gone only if they are then erased.
            let erases_row = rows_up == 1 && matches!(command, Some(("" | "0" | "2", "K")));
            if erases_row || rows_up > 0 && matches!(command, Some(("" | "0", "J"))) {
                self.erase_rows(std::mem::take(&mut rows_up));
            }
        }
        done.push(Segment { text, is_erased: false });
        done
    }

    /// A failure stays: a progress bar may draw over what another thread has printed.
    fn erase_rows(&mut self, count: usize) {
        self.had_overwritten = true;
        for row in self.lines.split_off(self.lines.len().saturating_sub(count)) {
            let mut recent = self.lines.iter().rev().take(MAX_DISPLAY_ROWS);
            if is_failure_message(&row.text) && recent.all(|line| line.text != row.text) {
                self.lines.push(row);
            }
        }
    }
}

/// Whether both measure something under the same first word, or differ only in their numbers. Rows of a table do not.
fn is_same_progress(one: &str, other: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(?-u)\d ?%|\d/\d|--:--", r"(?-u)[,;\t]\S"].map(|pattern| pattern.parse().expect("the pattern is valid"))
    });
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty())
    }
    let [measure, fields] = &*PATTERNS;
    let first_word = words(one).next();
    first_word == words(other).next()
        && !fields.is_match(one.as_bytes())
        && (measure.is_match(one.as_bytes()) && measure.is_match(other.as_bytes())
            || first_word.is_some() && words(one).eq(words(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(output: &str) -> String {
        let mut screen = Screen::default();
        output.split_inclusive('\n').enumerate().for_each(|(at, line)| screen.push(at + 1, line));
        screen.lines.iter().map(|line| &*line.text).collect()
    }

    #[test]
    fn a_carriage_return_that_is_no_redraw_stays() {
        for output in [
            "config.py: error: unknown mode data\r, see --help\n",
            "s.sh: line 2: set: -\r: invalid option\n",
            "make: foo\r: No such file or directory\n",
            "a,b\r1,2\r3,4\ruser1,5%\ruser2,7%\r",
            "1\r2\r3\n",
            "src/a.c:3:1: error: boom\r[ 50%] building\n",
            "[ERROR] boom\rprogress\n",
        ] {
            assert_eq!(drawn(output), output);
        }
        assert_eq!(drawn("\x1b[32m+foo\x1b[m\x1b[41m\r\x1b[m\n"), "+foo\r\n");
    }

    #[test]
    fn progress_goes_and_the_failures_under_it_stay() {
        for (output, expected) in [
            ("\rGot: 50% (1/2)\rGot: 100% (2/2), done.\n", "Got: 100% (2/2), done.\n"),
            ("1 done, 1 failed\r2 done, 1 failed\n", "2 done, 1 failed\n"),
            ("wait\r\x1b[Kready\n", "ready\n"),
            ("wait\r    \rready\n", "ready\n"),
            ("wait\x1b[2K\x1b[1Gready\x1b(B\x1b[m\x0f\n", "ready\n"),
            ("npm ERR! boom\r\x1b[Kready\n", "npm ERR! boom\nready\n"),
            ("error: disk full\n\x1b[1A\x1b[2Kprogress\n", "error: disk full\nprogress\n"),
        ] {
            assert_eq!(drawn(output), expected);
        }
    }
}
