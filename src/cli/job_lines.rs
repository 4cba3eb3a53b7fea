//! The lines of a job file, however it was saved. A pipe is read as it comes.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::stdin;
use crate::file::{BoundedLine, LineReader, SAVE_AS_UTF8, Utf8Stream, decode_head, decode_text};
use crate::protocol::{Context, Error, Kind, Result};
use crate::session::upload::MAX_UPLOAD_BYTES;

/// A file up to this size is read at once, which shows its encoding best and gives the progress bar its length.
const SMALL_BYTES: u64 = 16 << 20;
/// For a file that cannot be read line by line.
const MAX_WHOLE_BYTES: u64 = 512 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub struct Line {
    /// From 1.
    pub number: usize,
    pub text: Result<String>,
}

/// Leaves out blank lines.
pub type Lines = Box<dyn Iterator<Item = Line> + Send>;

/// The lines, and how many there are where that is known.
pub fn open(path: Option<&Path>) -> Result<(Lines, Option<usize>)> {
    let path = path.filter(|path| *path != Path::new("-"));
    let name = path.map_or("stdin".into(), |path| path.display().to_string());
    let doing = || format!("cannot read {name}");
    let (source, is_small): (Box<dyn Read + Send>, _) = match path {
        None if std::io::stdin().is_terminal() => {
            return Err(Error::new(Kind::Usage, "there are no jobs").with_hint("name a file of them, or pipe them in"));
        }
        None => (Box::new(stdin::Blocking), false),
        Some(path) => {
            let file = File::open(path).or_kind(Kind::InvalidInput, doing)?;
            let is_small = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= SMALL_BYTES);
            (Box::new(file), is_small)
        }
    };
    let source = Utf8Stream::new(BufReader::with_capacity(BUFFER_BYTES, source)).or_kind(Kind::InvalidInput, doing)?;
    let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
    let head = source.fill_buf().or_kind(Kind::InvalidInput, doing)?;
    if !is_small && decode_head(head, false).is_some_and(|head| has_one_job_a_line(&head)) {
        return Ok((Box::new(streamed(source).filter(is_filled)), None));
    }
    let lines = whole(source, &name)?;
    let count = lines.len();
    Ok((Box::new(lines.into_iter()), Some(count)))
}

fn has_one_job_a_line(head: &str) -> bool {
    let ends_lines_with_cr = head.contains('\r') && !head.contains('\n');
    !(ends_lines_with_cr || is_document(head) || has_preamble(head))
}

fn is_filled(line: &Line) -> bool {
    !line.text.as_ref().is_ok_and(|text| text.trim().is_empty())
}

/// Files that were joined with `cat` keep their BOMs.
fn line(number: usize, text: &str) -> Line {
    Line { number, text: Ok(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\n', '\r', '\u{1A}']).to_owned()) }
}

fn streamed(source: impl BufRead) -> impl Iterator<Item = Line> {
    let mut reader = Some(LineReader::new(source, MAX_UPLOAD_BYTES));
    (1..).map_while(move |number| {
        let error = match reader.as_mut()?.next_line().transpose()? {
            Ok(BoundedLine::Whole(bytes)) => match decode_text(&bytes) {
                Some(text) => return Some(line(number, &text)),
                None => Error::new(Kind::InvalidInput, "it is not text").with_hint(SAVE_AS_UTF8),
            },
            Ok(BoundedLine::TooLong) => Error::new(
                Kind::InputTooLarge,
                format!("it is longer than the limit of {} MiB", MAX_UPLOAD_BYTES >> 20),
            ),
            Err(cause) => {
                reader = None;
                Error::new(Kind::Io, format!("the jobs from here on cannot be read: {cause}"))
            }
        };
        Some(Line { number, text: Err(error) })
    })
}

fn whole(source: impl Read, name: &str) -> Result<Vec<Line>> {
    let mut bytes = Vec::new();
    source
        .take(MAX_WHOLE_BYTES + 1)
        .read_to_end(&mut bytes)
        .or_kind(Kind::InvalidInput, || format!("cannot read {name}"))?;
    let form = "save the jobs as UTF-8 text, one to a line";
    if bytes.len() as u64 > MAX_WHOLE_BYTES {
        let message = format!("{name} must be read at once, and is larger than {} MiB", MAX_WHOLE_BYTES >> 20);
        return Err(Error::new(Kind::InputTooLarge, message).with_hint(form));
    }
    let wrong = |fault: String| Error::new(Kind::InvalidInput, format!("{name} {fault}")).with_hint(form);
    let text = decode_text(&bytes).ok_or_else(|| wrong("is not text".into()).with_hint(SAVE_AS_UTF8))?;
    if has_preamble(&text) {
        return Err(
            wrong("has a code fence or a comment above its JSON".into()).with_hint("remove that: each line is a job")
        );
    }
    if is_document(&text) {
        return values(&text)
            .map_err(|cause| wrong(format!("begins as JSON over several lines, but is none: {cause}")));
    }
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
    Ok((1..).zip(lines).map(|(number, text)| line(number, text)).filter(is_filled).collect())
}

fn has_preamble(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_remark = |line: &str| ["```", "//", "#"].iter().any(|mark| line.starts_with(mark));
    lines.next().is_some_and(is_remark)
        && lines.find(|line| !is_remark(line)).is_some_and(|line| line.starts_with("{\""))
}

/// An array, or indented objects as jq prints them. Taken by the line, each fragment would be a prompt to pay for.
fn is_document(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    match lines.next().unwrap_or_default() {
        "{" => lines.next().is_some_and(|second| second.starts_with('"')),
        first => {
            first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest == "]" || rest.trim().starts_with('{'))
        }
    }
}

/// Each value, or each item of an array, as if it were a line. They are numbered in order.
fn values(text: &str) -> serde_json::Result<Vec<Line>> {
    let mut items: Vec<&RawValue> = Vec::new();
    for value in serde_json::Deserializer::from_str(text.trim_end_matches('\u{1A}')).into_iter::<&RawValue>() {
        let value = value?;
        items.extend(serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]));
    }
    let text = |item: &RawValue| serde_json::from_str(item.get()).unwrap_or_else(|_| item.get().to_owned());
    Ok((1..).zip(items).map(|(number, item)| Line { number, text: Ok(text(item)) }).collect())
}
