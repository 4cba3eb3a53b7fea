//! One file's change, as the model reads it: hunks whose lines have their numbers.

use std::ops::RangeInclusive;

use git2::{DiffOptions, Patch};

use crate::file::decode_text;
use crate::protocol::{Context, Kind, Result};
use crate::secret::Redactor;

/// A longer line is data, and the model can read the rest of it from the file.
const MAX_LINE_BYTES: usize = 2000;

/// A file's lines without their ends, and without known secrets.
#[derive(Default)]
pub struct SourceText {
    pub lines: Vec<String>,
    pub has_crlf: bool,
}

impl SourceText {
    /// None for a binary file.
    pub fn decode(bytes: &[u8], redactor: &Redactor) -> Option<Self> {
        Some(Self::new(&decode_text(bytes)?, redactor))
    }

    /// Secrets go now, since a private key is not recognised once its lines have numbers.
    pub fn new(text: &str, redactor: &Redactor) -> Self {
        let mut redactor = redactor.lines();
        let clean = |line| redactor.clean(line).trim_end_matches(['\r', '\n']).to_owned();
        let has_crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
        Self { lines: text.split_inclusive('\n').map(clean).collect(), has_crlf }
    }

    fn joined(&self) -> Vec<u8> {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect::<String>().into_bytes()
    }
}

pub struct FileDiff {
    pub path: String,
    /// Differs from `path` after a rename.
    pub old_path: String,
    pub is_deleted: bool,
    /// The file after the change, or before it if it was deleted.
    pub text: SourceText,
    /// The lines of `text` that each hunk shows.
    pub hunks: Vec<RangeInclusive<u32>>,
    /// Such as `new` and `mode 100644 to 100755`.
    pub notes: Vec<String>,
    /// Each with its line end.
    pub lines: Vec<String>,
}

impl FileDiff {
    /// `new` is None for a deleted file.
    pub fn new(path: String, old_path: String, old: SourceText, new: Option<SourceText>) -> Result<Self> {
        let doing = || format!("cannot compare the versions of {path}");
        let (before, after) = (old.joined(), new.as_ref().map(SourceText::joined).unwrap_or_default());
        let mut options = DiffOptions::new();
        options.force_text(true).indent_heuristic(true).context_lines(3);
        let patch = Patch::from_buffers(&before, None, &after, None, Some(&mut options)).or_kind(Kind::Io, doing)?;

        let (mut hunks, mut lines) = (Vec::new(), Vec::new());
        for index in 0..patch.num_hunks() {
            let (hunk, count) = patch.hunk(index).or_kind(Kind::Io, doing)?;
            let (start, length) =
                if new.is_some() { (hunk.new_start(), hunk.new_lines()) } else { (hunk.old_start(), hunk.old_lines()) };
            hunks.extend((length > 0).then(|| start..=start + length - 1));
            lines.push(format!("{}\n", String::from_utf8_lossy(hunk.header()).trim_end()));
            for row in 0..count {
                let line = patch.line_in_hunk(index, row).or_kind(Kind::Io, doing)?;
                let number = if new.is_some() { line.new_lineno() } else { line.old_lineno() };
                let number = number.map(|number| number.to_string()).unwrap_or_default();
                let text = String::from_utf8_lossy(line.content());
                let text = text.trim_end_matches('\n');
                let (shown, rest) = text.split_at(text.floor_char_boundary(MAX_LINE_BYTES));
                let cut = if rest.is_empty() { String::new() } else { format!(" [and {} more bytes]", rest.len()) };
                lines.push(format!("{number:>4} {}{shown}{cut}\n", line.origin()));
            }
        }
        Ok(Self {
            path,
            old_path,
            is_deleted: new.is_none(),
            text: new.unwrap_or(old),
            hunks,
            notes: Vec::new(),
            lines,
        })
    }

    /// The path is quoted, so that no name can pass for further lines.
    pub fn heading(&self) -> String {
        let notes = if self.notes.is_empty() { String::new() } else { format!(" ({})", self.notes.join(", ")) };
        format!("File {}{notes}\n", serde_json::Value::from(&*self.path))
    }

    pub fn size(&self) -> usize {
        self.heading().len() + self.lines.iter().map(String::len).sum::<usize>()
    }
}
