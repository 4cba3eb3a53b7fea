//! One line of a transcript: its JSON, and the program that wrote it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Vis,
    Claude,
    Codex,
    Pi,
}

/// Where a line is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LinePosition {
    /// From 1.
    pub number: u64,
    /// In bytes of the decoded text.
    pub offset: u64,
}

#[derive(Debug)]
pub(super) struct Line {
    pub text: String,
    /// The value of `type`.
    pub kind: String,
    /// Set if the line can only be of that format.
    pub format: Option<Format>,
    pub position: LinePosition,
}

#[derive(Deserialize)]
struct LineHead {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(rename = "sessionId")]
    claude_session: Option<IgnoredAny>,
    payload: Option<IgnoredAny>,
    cwd: Option<IgnoredAny>,
}

impl Line {
    /// The error says what is wrong with the line.
    pub fn new(bytes: Vec<u8>, position: LinePosition) -> Result<Self, String> {
        let mut text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
        text.drain(..text.len() - text.trim_start_matches(is_padding).len());
        if !text.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let head: LineHead = parse(&text)?;
        let format = match head.kind.as_str() {
            kind if kind.starts_with("vis.") => Some(Format::Vis),
            "session_meta" if head.payload.is_some() => Some(Format::Codex),
            "session" if head.cwd.is_some() => Some(Format::Pi),
            "summary" | "file-history-snapshot" => Some(Format::Claude),
            kind if !kind.is_empty() && head.claude_session.is_some() => Some(Format::Claude),
            _ => None,
        };
        Ok(Self { text, kind: head.kind, format, position })
    }
}

/// Joined files leave a byte order mark in the middle, and a crash may leave zeros.
pub(super) fn is_padding(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '\u{feff}' | '\0')
}

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)));
    parsed.map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        if error.is_eof() { "it is cut short".into() } else { format!("{cause:.200} (column {})", error.column()) }
    })
}

/// JavaScript writes half a surrogate pair where it has cut a string inside a character.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    const ESCAPE: &str = r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| Regex::new(ESCAPE).expect("the pattern is valid"));
    ESCAPES.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned())
}
