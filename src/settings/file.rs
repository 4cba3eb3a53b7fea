//! Reads a settings file, however it was saved. No error quotes a line, which may hold a secret.

use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;
use toml_edit::visit::{Visit, visit_table_like_kv};
use toml_edit::{Document, Item, TableLike};

use super::registry::{Registry, Setting};
use super::value::{self, BACKSLASH_HINT};
use super::{Key, Type};
use crate::file::{SAVE_AS_UTF8, decode_text, read_head};
use crate::protocol::{Error, Kind, MAX_NESTING, Result};

pub(super) const NAME: &str = "settings.toml";
pub(super) const MAX_BYTES: usize = 256 << 10;

/// A key and its value, as a file has them.
pub(super) struct FileEntry {
    pub written: Key,
    /// None if no setting has that key.
    pub setting: Option<Setting>,
    pub value: Value,
    pub line: usize,
}

/// None if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let why = match read_head(path, MAX_BYTES) {
        Ok((bytes, true)) => return Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Ok(_) => format!("it is larger than the limit of {} KiB", MAX_BYTES >> 10),
        Err(error) => error.to_string(),
    };
    Err(unreadable(path, &why))
}

fn unreadable(path: &Path, why: &str) -> Error {
    Error::new(Kind::Usage, format!("cannot read {}: {why}", path.display()))
        .with_hint("mend or remove the file; `vis turn --hermetic` runs without it")
}

pub(super) fn not_text(path: &Path) -> Error {
    unreadable(path, "it is not text").with_hint(SAVE_AS_UTF8)
}

/// The text, with LF for every line end.
pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let text = decode_text(bytes).ok_or_else(|| not_text(path))?;
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    // A doubled BOM, padding and the DOS end-of-file mark are no part of the text.
    Ok(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\x1A']).to_owned())
}

pub(super) fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<&'a str>> {
    let document = Document::parse(text).map_err(|error| {
        let start = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let number = text[..start].matches('\n').count() + 1;
        let line = text.lines().nth(number - 1).unwrap_or_default();
        let hint = if line.contains('\\') {
            BACKSLASH_HINT
        } else if line.starts_with("```") {
            "the line is a Markdown code fence; remove it, and the one at the end"
        } else if line.contains(['“', '”', '‘', '’', '\u{A0}']) {
            "the line has curly quotes or a no-break space, as a word processor writes them; use plain ones"
        } else {
            "mend that line; text needs quotes, as in model = \"openai/NAME\""
        };
        Error::new(Kind::Usage, format!("{}:{number} is not valid TOML: {}", path.display(), error.message()))
            .with_hint(hint)
    })?;
    let mut depth = KeyDepth::default();
    depth.visit_table(document.as_table());
    if depth.is_past_limit {
        return Err(unreadable(path, &format!("its keys are nested more than {MAX_NESTING} deep")));
    }
    Ok(document)
}

/// The parser bounds dotted keys and inline tables, but not the one inside the other.
#[derive(Default)]
struct KeyDepth {
    depth: usize,
    is_past_limit: bool,
}

impl<'doc> Visit<'doc> for KeyDepth {
    fn visit_table_like_kv(&mut self, key: &'doc str, item: &'doc Item) {
        self.depth += 1;
        self.is_past_limit |= self.depth > MAX_NESTING;
        if !self.is_past_limit {
            visit_table_like_kv(self, key, item);
        }
        self.depth -= 1;
    }
}

/// In the order of their lines.
pub(super) fn entries(text: &str, path: &Path, registry: &Registry) -> Result<Vec<FileEntry>> {
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut entries = Vec::new();
    collect(parse(text, path)?.as_table(), &[], registry, &line_ends, &mut entries);
    entries.sort_by_key(|entry| entry.line);
    Ok(entries)
}

fn collect(
    table: &dyn TableLike,
    above: &[String],
    registry: &Registry,
    line_ends: &[usize],
    found: &mut Vec<FileEntry>,
) {
    for (name, item) in table.iter() {
        let written = Key([above, &[name.to_owned()]].concat());
        let setting = registry.find(&written);
        let takes_table = setting.as_ref().is_some_and(|setting| setting.declared.value_type == Type::Json);
        match item.as_table_like().filter(|_| !takes_table) {
            Some(inner) => collect(inner, &written.0, registry, line_ends, found),
            None => {
                let start = table.key(name).and_then(toml_edit::Key::span).map_or(0, |span| span.start);
                let line = line_ends.partition_point(|&end| end < start) + 1;
                found.push(FileEntry { written, setting, value: value::from_toml(item), line });
            }
        }
    }
}
