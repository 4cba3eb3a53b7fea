//! Small values as people read them.

use std::borrow::Cow;

use serde_json::Value;

use crate::protocol::{Error, Status, Tokens, ToolBlock, Turn, Verdict, now_ms};

/// Spells out the characters that would command a terminal or reorder its text. The spelling is
/// JSON's, so that JSON stays valid.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_harmful = |c: char| {
        c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_harmful) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        match c {
            '\r' => {}
            c if is_harmful(c) => safe += &format!("\\u{:04x}", c as u32),
            c => safe.push(c),
        }
    }
    safe.into()
}

/// The text on one line of at most `max_chars`.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut chars = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let line: String = chars.by_ref().take(max_chars).collect();
    format!("{}{}", escape_controls(&line), if chars.next().is_some() { "…" } else { "" })
}

/// The first `max_chars` of the text, and a mark if there was more.
pub fn cut(text: &str, max_chars: usize) -> Cow<'_, str> {
    text.char_indices().nth(max_chars).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn dollars(cost: f64) -> String {
    format!("${cost:.*}", if cost == 0.0 || cost >= 1.0 { 2 } else { 4 })
}

pub fn local_time(epoch_ms: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(epoch_ms).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// For pages, whose reader may be anywhere.
pub fn utc_time(epoch_ms: i64) -> String {
    jiff::Timestamp::from_millisecond(epoch_ms).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn duration(ms: i64) -> String {
    format!("{:.1} s", ms as f64 / 1000.0)
}

pub fn token_counts(tokens: Tokens) -> String {
    let cached = if tokens.cached > 0 { format!(" ({} cached)", count(tokens.cached)) } else { String::new() };
    format!("{} tokens in{cached}, {} out", count(tokens.input), count(tokens.output))
}

/// How long ago it was; past a month, the date.
pub fn age(epoch_ms: i64) -> String {
    match now_ms().saturating_sub(epoch_ms) / 60_000 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..2880 => format!("{}h ago", minutes / 60),
        minutes @ 2880..43_200 => format!("{}d ago", minutes / 1440),
        _ => local_time(epoch_ms).split(' ').take(1).collect(),
    }
}

/// As much of an id as it takes to tell it from the others in practice.
pub fn short_id(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// The tool's name and its main argument.
pub fn call_line(call: &ToolBlock) -> String {
    one_line(&format!("{} {}", call.tool, call_subject(&call.input)), 120)
}

/// A call's main argument, or else all of them.
pub fn call_subject(input: &Value) -> String {
    let main = ["command", "cmd", "pattern", "path", "file_path", "code"]
        .into_iter()
        .find_map(|name| input.get(name)?.as_str());
    main.or(input.as_str()).map_or_else(|| input.to_string(), str::to_owned)
}

/// The kind as JSON has it.
pub fn error_kind(error: &Error) -> String {
    serde_json::json!(error.kind).as_str().unwrap_or_default().to_owned()
}

/// How the turn ended, as in `failed (max_steps)`.
pub fn outcome(turn: &Turn) -> String {
    let kind = turn.error.as_ref().filter(|_| turn.status == Status::Failed).map(error_kind);
    let kind = kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
    format!("{}{kind}{}", turn.status.as_str(), if turn.replayed { ", replayed" } else { "" })
}

/// Tokens, cost, time and changed files.
pub fn closing_line(turn: &Turn) -> String {
    const MAX_FILES: usize = 5;
    let mut facts = vec![token_counts(turn.tokens)];
    facts.push(turn.cost_usd.map_or("cost unknown".into(), dollars));
    facts.extend(turn.duration_ms.map(duration));
    let (named, others) = turn.files_changed.split_at(turn.files_changed.len().min(MAX_FILES));
    facts.push(match (named, others.len()) {
        ([], _) => "no files changed".into(),
        (_, 0) => format!("changed {}", named.join(", ")),
        (_, more) => format!("changed {} and {more} more", named.join(", ")),
    });
    one_line(&facts.join(" · "), 1000)
}

pub fn check_line(name: &str, verdict: Verdict) -> String {
    format!("check {}: {}", verdict.as_str(), one_line(name, 120))
}
