//! Stored text as Markdown that cannot leave its place in a page, or bring HTML or an image.

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::outline::{self, PROSE_OPTIONS};
use super::words::{escape_controls, one_line};

/// Text for the middle of a line.
pub(super) fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text, usize::MAX).chars() {
        if "\\`*_[]<>&#|~".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// One line of text as code, in which a forge makes no link or mention either.
pub(super) fn code_span(text: &str) -> String {
    let line = one_line(text, usize::MAX);
    let ticks = "`".repeat(longest_backticks(&line) + 1);
    let space = if ticks.len() > 1 || line.is_empty() { " " } else { "" };
    format!("{ticks}{space}{line}{space}{ticks}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// The fence is longer than any run of backticks in the text, so nothing in there closes it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let text = escape_controls(text);
    let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

pub(super) fn prose(text: &str) -> String {
    inert(escape_controls(text).trim()).unwrap_or_else(|| fenced("markdown", text))
}

pub(super) fn quoted(text: &str) -> String {
    let lines: Vec<_> =
        escape_controls(text).trim().lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
    inert(&lines.join("\n")).unwrap_or_else(|| fenced("text", text))
}

/// The Markdown with its HTML, images and doubtful links turned into text. None where that is not
/// enough: it defines links for the whole page, or leaves a fence open that would swallow the rest.
fn inert(markdown: &str) -> Option<String> {
    const END: &str = "\n\n***";
    let (mut escaped, mut done) = (String::new(), 0);
    for (event, range) in Parser::new_ext(markdown, PROSE_OPTIONS).into_offset_iter() {
        if is_active(&event) && range.start >= done {
            escaped += &markdown[done..range.start];
            escaped += &markdown[range.clone()].replace('<', "\\<").replace('[', "\\[");
            done = range.end;
        }
    }
    escaped += &markdown[done..];
    let followed = format!("{escaped}{END}");
    let parser = Parser::new_ext(&followed, PROSE_OPTIONS);
    let defines_links = parser.reference_definitions().iter().next().is_some();
    let events: Vec<_> = parser.collect();
    (!defines_links && !events.iter().any(is_active) && events.last() == Some(&Event::Rule)).then_some(escaped)
}

fn is_active(event: &Event) -> bool {
    match event {
        Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
        Event::Start(Tag::Link { link_type, dest_url, .. }) => {
            *link_type != LinkType::Email && !outline::is_plain_link(dest_url)
        }
        _ => false,
    }
}
