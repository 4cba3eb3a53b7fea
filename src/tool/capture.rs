//! A command's output in bounded memory and disk: the tail for the model, the start in a private file.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use super::page::{MAX_BYTES, MAX_LINES, with_note};
use crate::file::{head_of, linkless};
use crate::sandbox::TempFolder;
use crate::secret::{OutputStream, Redactor};

const MAX_SAVED_BYTES: u64 = 32 * 1024 * 1024;
/// More than a page, so that a line or a character that was cut at the front is never shown.
const KEPT_BYTES: usize = MAX_BYTES + 8;

pub(super) struct OutputCapture<'a> {
    temp: &'a TempFolder,
    redactor: Redactor,
    /// How many secrets were known when the command began.
    known_count: usize,
    redaction: OutputStream,
    /// All the output until `saved` exists.
    tail: Vec<u8>,
    total_bytes: u64,
    line_ends: usize,
    saved: Option<io::Result<OutputFile>>,
}

impl<'a> OutputCapture<'a> {
    pub fn new(temp: &'a TempFolder, redactor: &Redactor) -> Self {
        Self {
            temp,
            redactor: redactor.clone(),
            known_count: redactor.known_count(),
            redaction: redactor.output_stream(),
            tail: vec![],
            total_bytes: 0,
            line_ends: 0,
            saved: None,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let clean = self.redaction.push(bytes);
        self.keep(&clean);
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.total_bytes += bytes.len() as u64;
        self.line_ends += memchr::memchr_iter(b'\n', bytes).count();
        self.tail.extend_from_slice(bytes);
        self.saved = self.saved.take().map(|saved| saved?.append(bytes));
        if self.tail.len() > 4 * KEPT_BYTES {
            self.saved.get_or_insert_with(|| OutputFile::create(self.temp, &self.tail));
            self.tail.drain(..self.tail.len() - KEPT_BYTES);
        }
    }

    /// The command may have made an env file and printed it. The caller sees to output that is neither cut nor UTF-16.
    fn redact_again(&mut self) {
        self.redactor.search();
        if self.redactor.known_count() == self.known_count {
            return;
        }
        self.tail = redacted(&self.redactor, &self.tail);
        let total_bytes = &mut self.total_bytes;
        match self.saved.take() {
            None => *total_bytes = self.tail.len() as u64,
            Some(saved) => {
                self.saved = Some(saved.and_then(|saved| {
                    let old_size = saved.size;
                    let saved = saved.redact(&self.redactor)?;
                    *total_bytes = *total_bytes - old_size + saved.size;
                    Ok(saved)
                }));
            }
        }
    }

    pub fn into_text(mut self) -> String {
        let held = self.redaction.finish();
        self.keep(&held);
        let may_be_cut = self.saved.is_some() || self.tail.len() > MAX_BYTES / 2 || self.line_ends >= MAX_LINES;
        if may_be_cut || self.tail.contains(&0) {
            self.redact_again();
        }
        let text = String::from_utf8_lossy(&self.tail).replace('\0', "\u{FFFD}");
        let shown = last_page(&text);
        if shown.len() == text.len() {
            return text;
        }
        let rest = match self.saved.unwrap_or_else(|| OutputFile::create(self.temp, &self.tail)) {
            Ok(saved) if saved.size == self.total_bytes => format!("Full output: {}", saved.path.display()),
            Ok(saved) => format!("First {} MiB: {}", saved.size >> 20, saved.path.display()),
            Err(cause) => format!("The rest could not be saved: {cause}"),
        };
        let total_lines = self.line_ends + usize::from(!text.ends_with('\n'));
        let first = total_lines + 1 - shown.lines().count();
        let total_bytes = self.total_bytes;
        with_note(
            shown,
            &format!(
                "Output is cut: this is its end, from line {first} of {total_lines} ({total_bytes} bytes in all). {rest}"
            ),
        )
    }
}

fn redacted(redactor: &Redactor, output: &[u8]) -> Vec<u8> {
    let mut stream = redactor.output_stream();
    [stream.push(output).into_owned(), stream.finish()].concat()
}

/// The last lines that fit a page. Where that would be next to nothing, the end of the long line before them too.
fn last_page(text: &str) -> &str {
    let (mut start, mut lines) = (text.len(), 0);
    for line in text.split_inclusive('\n').rev().take(MAX_LINES) {
        if text.len() - start + line.len() > MAX_BYTES {
            break;
        }
        start -= line.len();
        lines += 1;
    }
    if lines < MAX_LINES && text.len() - start < MAX_BYTES / 2 {
        start = text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES));
    }
    &text[start..]
}

struct OutputFile {
    file: File,
    path: PathBuf,
    size: u64,
}

impl OutputFile {
    /// The file outlasts the turn, since a later turn of the session may be asked about it.
    fn create(temp: &TempFolder, bytes: &[u8]) -> io::Result<Self> {
        let (file, path) = temp.create_lasting_file()?;
        Self { file, path, size: 0 }.append(bytes)
    }

    fn redact(mut self, redactor: &Redactor) -> io::Result<Self> {
        let old = linkless::open_regular(&self.path).and_then(|file| head_of(file, MAX_SAVED_BYTES as usize));
        self.file.set_len(0)?;
        self.file.rewind()?;
        Self { size: 0, ..self }.append(&redacted(redactor, &old?.0))
    }

    fn append(mut self, bytes: &[u8]) -> io::Result<Self> {
        let bytes = &bytes[..bytes.len().min((MAX_SAVED_BYTES - self.size) as usize)];
        self.file.write_all(bytes).inspect_err(|_| _ = std::fs::remove_file(&self.path))?;
        self.size += bytes.len() as u64;
        Ok(self)
    }
}
