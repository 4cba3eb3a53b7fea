//! A command's output in bounded memory and disk: the tail for the model, the start in a private file.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::page::{MAX_BYTES, MAX_LINES, with_note};
use crate::protocol::{RedactingStream, Redactor};
use crate::sandbox::TempFolder;

const MAX_SAVED_BYTES: u64 = 32 * 1024 * 1024;
/// More than a page, so that a line or a character that was cut at the front is never shown.
const KEPT_BYTES: usize = MAX_BYTES + 8;

pub(super) struct Capture<'a> {
    temp: &'a TempFolder,
    redaction: RedactingStream,
    /// All the output until `saved` exists.
    tail: Vec<u8>,
    total_bytes: u64,
    line_ends: usize,
    saved: Option<io::Result<Saved>>,
}

impl<'a> Capture<'a> {
    pub fn new(temp: &'a TempFolder, redactor: &Redactor) -> Self {
        Self { temp, redaction: redactor.stream(), tail: vec![], total_bytes: 0, line_ends: 0, saved: None }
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
            self.saved.get_or_insert_with(|| Saved::create(self.temp, &self.tail));
            self.tail.drain(..self.tail.len() - KEPT_BYTES);
        }
    }

    pub fn into_text(mut self) -> String {
        let held = self.redaction.finish();
        self.keep(&held);
        let text = String::from_utf8_lossy(&self.tail).replace('\0', "\u{FFFD}");
        let shown = last_page(&text);
        if shown.len() == text.len() {
            return text;
        }
        let rest = match self.saved.unwrap_or_else(|| Saved::create(self.temp, &self.tail)) {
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

struct Saved {
    file: File,
    path: PathBuf,
    size: u64,
}

impl Saved {
    /// The file outlasts the turn, since a later turn of the session may be asked about it.
    fn create(temp: &TempFolder, bytes: &[u8]) -> io::Result<Self> {
        let (file, path) = temp.create_lasting_file()?;
        Self { file, path, size: 0 }.append(bytes)
    }

    fn append(mut self, bytes: &[u8]) -> io::Result<Self> {
        let bytes = &bytes[..bytes.len().min((MAX_SAVED_BYTES - self.size) as usize)];
        self.file.write_all(bytes).inspect_err(|_| _ = std::fs::remove_file(&self.path))?;
        self.size += bytes.len() as u64;
        Ok(self)
    }
}
