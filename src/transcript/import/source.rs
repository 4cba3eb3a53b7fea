//! Reads a file or a stream line by line, and finds where each transcript in it begins.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::Report;
use super::decode::decode;
use super::line::{Format, Line, Place, is_padding, parse};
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
    text: BufReader<Box<dyn Read + 'a>>,
    /// The input, if its lines can be read again where they are.
    plain_file: Option<File>,
    /// Else a copy of those that will be wanted again.
    spool: Option<File>,
    next_place: Place,
    format: Option<Format>,
    /// The first line of the next transcript.
    held: Option<Line>,
    is_at_start: bool,
    /// Whether there was anything but white space.
    pub has_text: bool,
    /// Why the input ended early.
    pub failure: Option<io::Error>,
}

/// Where a line can be read again.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bookmark {
    place: Place,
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
        let (text, is_plain) = decode(Box::new(Counted { input, report }))?;
        Ok(Self {
            name,
            path: None,
            report,
            redactor: Redactor::default(),
            text: BufReader::with_capacity(128 << 10, text),
            plain_file: file.filter(|_| is_plain),
            spool: None,
            next_place: Place { number: 1, offset: 0 },
            format: None,
            held: None,
            is_at_start: false,
            has_text: false,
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
        let mut damage = Vec::new();
        for _ in 0..MAX_UNKNOWN_LINES {
            match self.read_line() {
                Some(Ok(line)) if line.format.is_some() => {
                    damage.into_iter().for_each(|(place, cause): (_, String)| self.damaged(place, &cause));
                    self.held = Some(line);
                    return;
                }
                Some(Ok(_)) => {}
                Some(Err(fault)) => damage.push((fault.place, fault.cause)),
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
                Err(fault) => self.damaged(fault.place, &fault.cause),
            }
        }
        None
    }

    fn read_line(&mut self) -> Option<Result<Line, Fault>> {
        while self.failure.is_none() {
            let (place, mut bytes) = (self.next_place, Vec::new());
            let length = self.read_bounded(&mut bytes).map_err(|cause| self.failure = Some(cause)).ok()?;
            self.next_place = Place { number: place.number + 1, offset: place.offset + length };
            if length == 0 {
                break;
            }
            if length > MAX_LINE_BYTES {
                self.has_text = true;
                let cause = format!("it is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                return Some(Err(Fault { place, cause, is_unterminated: false }));
            }
            if bytes[0] == b'{' || !String::from_utf8_lossy(&bytes).chars().all(is_padding) {
                self.has_text = true;
                let is_unterminated = !bytes.ends_with(b"\n");
                return Some(Line::new(bytes, place).map_err(|cause| Fault { place, cause, is_unterminated }));
            }
        }
        None
    }

    /// Gives the whole length of the line, though no more than the limit is kept.
    fn read_bounded(&mut self, bytes: &mut Vec<u8>) -> io::Result<u64> {
        let kept = self.text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', bytes)? as u64;
        let is_cut = kept == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        let room = if is_cut { MAX_SKIPPED_BYTES - kept } else { 0 };
        match kept + self.text.by_ref().take(room).skip_until(b'\n')? as u64 {
            MAX_SKIPPED_BYTES => {
                Err(io::Error::other(format!("a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)))
            }
            length => Ok(length),
        }
    }

    /// Call this for the line that was read last.
    pub fn bookmark(&mut self, line: &Line) -> Result<Bookmark> {
        let length = line.text.len();
        let offset = match self.plain_file {
            Some(_) => self.next_place.offset - length as u64,
            None => self.spool(&line.text).or_kind(Kind::Io, || "cannot write a temporary file".into())?,
        };
        Ok(Bookmark { place: Place { offset, ..line.place }, length })
    }

    fn spool(&mut self, text: &str) -> io::Result<u64> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = spool.stream_position()?;
        spool.write_all(text.as_bytes()).map(|()| offset)
    }

    /// None, and told as damage, if the line is not what `T` needs or the file has changed.
    pub fn reread<T: DeserializeOwned>(&self, Bookmark { place, length }: Bookmark) -> Option<T> {
        let mut bytes = vec![0; length];
        let read = self.plain_file.as_ref().or(self.spool.as_ref())?.read_exact_at(&mut bytes, place.offset);
        let text = read.map_err(|cause| cause.to_string()).map(|()| String::from_utf8_lossy(&bytes));
        text.and_then(|text| parse(&self.redactor.json(&text))).map_err(|cause| self.damaged(place, &cause)).ok()
    }

    /// None, and told as damage, if the line is not what `T` needs.
    pub fn parse<T: DeserializeOwned>(&self, line: &Line) -> Option<T> {
        parse(&self.redactor.json(&line.text)).map_err(|cause| self.damaged(line.place, &cause)).ok()
    }

    pub fn damaged(&self, place: Place, cause: &str) {
        let cause = self.redactor.text(cause);
        self.report.damaged(&format!("{}:{}: skipped a damaged line: {cause}", self.name, place.number));
    }
}

struct Fault {
    place: Place,
    cause: String,
    is_unterminated: bool,
}

struct Counted<'a> {
    input: Box<dyn Read + 'a>,
    report: &'a Report<'a>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&bytes| self.report.observer.has_read(bytes as u64))
    }
}
