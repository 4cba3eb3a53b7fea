//! Reads a file or a stream line by line, and finds where each transcript in it begins.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::line::{Format, Line, LinePosition, is_padding, parse};
use super::report::Report;
use super::unpack::unpack;
use crate::file::{BoundedLine, LineReader, Utf8Stream};
use crate::protocol::{Context, Kind, Result};
use crate::secret::Redactor;

const MAX_LINE_BYTES: u64 = 256 << 20;
/// A longer line is skipped, unless it is this long: then it may have no end.
const MAX_SKIPPED_BYTES: u64 = 1 << 30;
/// An input is given up if none of this many first lines is of a known format.
const MAX_UNKNOWN_LINES: u64 = 100;

pub(super) struct Source<'a> {
    pub name: String,
    pub path: Option<&'a Path>,
    pub report: &'a Report<'a>,
    /// Applied to each line as it is parsed.
    pub redactor: Redactor,
    lines: LineReader<Box<dyn BufRead + 'a>>,
    line_count: u64,
    /// The input, if its lines can be read again where they are.
    plain_file: Option<File>,
    /// For any other input, a copy of the lines that will be read again.
    spool: Option<File>,
    format: Option<Format>,
    /// The first line of the next transcript.
    held: Option<Line>,
    is_at_start: bool,
    /// Whether there was anything but white space.
    pub has_text: bool,
    /// Whether a line before the first transcript held a NUL. The input is read on all the same, since a crash may leave zeros.
    pub is_binary: bool,
    /// Why the input ended early.
    pub failure: Option<io::Error>,
}

/// Where a line can be read again.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bookmark {
    position: LinePosition,
    length: usize,
}

impl<'a> Source<'a> {
    pub fn of_file(path: &'a Path, report: &'a Report<'a>) -> io::Result<Self> {
        let file = File::open(path)?;
        let again = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
        Ok(Self { path: Some(path), ..Self::new(path.display().to_string(), Box::new(file), again, report)? })
    }

    pub fn new(
        name: String,
        input: Box<dyn Read + 'a>,
        file: Option<File>,
        report: &'a Report<'a>,
    ) -> io::Result<Self> {
        let (unpacked, was_packed) = unpack(Box::new(ProgressReader { input, report }))?;
        let text = Utf8Stream::new(BufReader::new(unpacked))?;
        let is_plain = !was_packed && matches!(text, Utf8Stream::Unchanged(_));
        let text = BufReader::with_capacity(128 << 10, text);
        Ok(Self {
            name,
            path: None,
            report,
            redactor: Redactor::default(),
            lines: LineReader::new(Box::new(text), MAX_LINE_BYTES),
            line_count: 0,
            plain_file: file.filter(|_| is_plain),
            spool: None,
            format: None,
            held: None,
            is_at_start: false,
            has_text: false,
            is_binary: false,
            failure: None,
        })
    }

    /// The format of the transcript that `next_line` goes on to give.
    pub fn next_transcript(&mut self) -> Option<Format> {
        if self.format.is_none() {
            self.find_first_transcript();
        }
        self.is_at_start = true;
        self.format = self.held.as_ref()?.format;
        self.format
    }

    /// Damage is told only once the input has proved to be a transcript.
    fn find_first_transcript(&mut self) {
        let mut damage: Vec<DamagedLine> = Vec::new();
        for _ in 0..MAX_UNKNOWN_LINES {
            match self.read_line() {
                Some(Ok(line)) if line.format.is_some() => {
                    for fault in damage {
                        self.damaged(fault.position, &fault.cause);
                    }
                    self.held = Some(line);
                    return;
                }
                Some(Ok(_)) => {}
                Some(Err(fault)) => damage.push(fault),
                None => return,
            }
        }
    }

    /// The next sound line, or None at the end of the transcript.
    pub fn next_line(&mut self) -> Option<Line> {
        if std::mem::take(&mut self.is_at_start) {
            return self.held.take();
        }
        while self.held.is_none() {
            match self.read_line()? {
                Ok(line) if line.format.is_some_and(|format| format == Format::Pi || Some(format) != self.format) => {
                    self.held = Some(line);
                }
                Ok(line) => return Some(line),
                // The other programs append to their files as they go, so the last line may be half written.
                Err(fault) if fault.is_unterminated && self.format != Some(Format::Vis) => {}
                Err(fault) => self.damaged(fault.position, &fault.cause),
            }
        }
        None
    }

    /// The next line that is not blank.
    fn read_line(&mut self) -> Option<Result<Line, DamagedLine>> {
        while self.failure.is_none() {
            self.line_count += 1;
            let position = LinePosition { number: self.line_count, offset: self.lines.offset() };
            match self.read_bounded() {
                Ok(None) => break,
                Ok(Some(BoundedLine::Whole(bytes))) if is_blank(&bytes) => {}
                Ok(Some(BoundedLine::Whole(bytes))) => {
                    self.has_text = true;
                    self.is_binary |= self.format.is_none() && bytes.contains(&0);
                    let is_unterminated = !bytes.ends_with(b"\n");
                    return Some(Line::new(bytes, position).map_err(|cause| DamagedLine {
                        position,
                        cause,
                        is_unterminated,
                    }));
                }
                Ok(Some(BoundedLine::TooLong)) => {
                    self.has_text = true;
                    let cause = format!("it is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                    return Some(Err(DamagedLine { position, cause, is_unterminated: false }));
                }
                Err(cause) => self.failure = Some(cause),
            }
        }
        None
    }

    /// Skips a line that is too long at once, and fails if it seems to have no end.
    fn read_bounded(&mut self) -> io::Result<Option<BoundedLine>> {
        let line = self.lines.next_line()?;
        if !self.lines.skip_long_line(MAX_SKIPPED_BYTES - MAX_LINE_BYTES)? {
            return Err(io::Error::other(format!("a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)));
        }
        Ok(line)
    }

    /// Call this for the line that was read last.
    pub fn bookmark(&mut self, line: &Line) -> Result<Bookmark> {
        let length = line.text.len();
        let offset = match self.plain_file {
            Some(_) => self.lines.offset() - length as u64,
            None => self.spool(&line.text).or_kind(Kind::Io, || "cannot write a temporary file".into())?,
        };
        Ok(Bookmark { position: LinePosition { offset, ..line.position }, length })
    }

    fn spool(&mut self, text: &str) -> io::Result<u64> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = spool.stream_position()?;
        spool.write_all(text.as_bytes())?;
        Ok(offset)
    }

    /// None, and told as damage, if the line is not what `T` needs or the file has changed.
    pub fn reread<T: DeserializeOwned>(&self, Bookmark { position, length }: Bookmark) -> Option<T> {
        let mut bytes = vec![0; length];
        let read = self.plain_file.as_ref().or(self.spool.as_ref())?.read_exact_at(&mut bytes, position.offset);
        if let Err(cause) = read {
            self.damaged(position, &cause.to_string());
            return None;
        }
        self.parse_at(position, &String::from_utf8_lossy(&bytes))
    }

    /// None, and told as damage, if the line is not what `T` needs.
    pub fn parse<T: DeserializeOwned>(&self, line: &Line) -> Option<T> {
        self.parse_at(line.position, &line.text)
    }

    fn parse_at<T: DeserializeOwned>(&self, position: LinePosition, text: &str) -> Option<T> {
        match parse(&self.redactor.json(text)) {
            Ok(value) => Some(value),
            Err(cause) => {
                self.damaged(position, &cause);
                None
            }
        }
    }

    pub fn damaged(&self, position: LinePosition, cause: &str) {
        let cause = self.redactor.text(cause);
        self.report.damaged(&format!("{}:{}: skipped a damaged line: {cause}", self.name, position.number));
    }
}

fn is_blank(line: &[u8]) -> bool {
    !line.starts_with(b"{") && String::from_utf8_lossy(line).chars().all(is_padding)
}

struct DamagedLine {
    position: LinePosition,
    cause: String,
    is_unterminated: bool,
}

/// Tells the observer how many bytes were read.
struct ProgressReader<'a> {
    input: Box<dyn Read + 'a>,
    report: &'a Report<'a>,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.report.observer.has_read(length as u64);
        Ok(length)
    }
}
