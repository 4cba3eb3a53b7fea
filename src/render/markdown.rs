//! A session as Markdown. No stored text can leave its place in it, or bring HTML or an image.

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::activity;
use super::outline::{self, PROSE_OPTIONS};
use super::words::{call_line, harmless, one_line, utc_time};
use crate::protocol::{Attachment, Block, Content, ToolBlock, Turn};
use crate::session::Document;

/// Ends in a blank line, so that the next session may follow.
pub fn session_markdown(document: &Document) -> String {
    let facts = outline::session_facts(&document.session).into_iter();
    let facts: Vec<_> = facts.map(|(label, value)| format!("- **{label}:** {}", inline(&value))).collect();
    let mut parts = vec![format!("# {}", inline(outline::title(&document.session))), facts.join("\n")];
    parts.extend(attachments(&document.attachments));
    parts.extend((1..).zip(&document.turns).flat_map(|(number, turn)| turn_parts(number, turn)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n\n"
}

fn turn_parts(number: usize, turn: &Turn) -> Vec<String> {
    let mut parts = vec![format!("## Turn {number} · {} · {}", turn.status.as_str(), utc_time(turn.created_at))];
    parts.push(quoted(turn.shown_request()));
    parts.extend(attachments(&turn.attachments));
    parts.extend(turn.content.iter().flat_map(|block| block_parts(block, &turn.content)));
    parts.extend(turn.output.iter().map(|value| format!("**Output**\n\n{}", fenced("json", &format!("{value:#}")))));
    parts.extend(turn.warnings.iter().map(|warning| format!("**Warning:** {}", inline(warning))));
    if let Some(error) = &turn.error {
        parts.push(format!("**Error:** {}", inline(&error.message)));
        parts.extend(error.hint.iter().map(|hint| format!("**Hint:** {}", inline(hint))));
    }
    parts.extend(labelled("Changed", turn.files_changed.iter().cloned()));
    parts.push(format!("*Used: {}.*", inline(&outline::turn_facts(turn))));
    parts
}

fn block_parts(block: &Block, turn: &[Block]) -> Vec<String> {
    match &block.content {
        Content::Prose { markdown } if block.is_partial => vec![prose(markdown), "*Cut short.*".into()],
        Content::Prose { markdown } => vec![prose(markdown)],
        Content::Reasoning { text } if text.trim().is_empty() => vec![],
        Content::Reasoning { text } => vec!["**Reasoning**".into(), quoted(text)],
        Content::Tool(call) => call_parts(call, turn),
        Content::Compaction { summary, .. } => vec!["**Summary of the earlier messages**".into(), quoted(summary)],
        Content::Check { name, verdict, output } => {
            vec![format!("**Check {}:** {}", verdict.as_str(), inline(name)), fenced("text", output)]
        }
        Content::Note { .. } => vec![],
        Content::Instruction { text, .. } => vec!["**vis told the model**".into(), fenced("text", text)],
    }
}

fn call_parts(call: &ToolBlock, turn: &[Block]) -> Vec<String> {
    let outcome = outline::call_outcome(call).map(|outcome| format!(" ({outcome})")).unwrap_or_default();
    let mut parts = vec![format!("**Tool call{outcome}:** {}", inline(&call_line(call)))];
    parts.extend(activity::markdown(call, turn).iter().map(|part| prose(part)));
    parts.extend(outline::call_listings(call).iter().map(|listing| fenced(listing.language, &listing.text)));
    parts.extend(labelled("Returned", call.media.iter().map(|media| media.filename.clone())));
    parts
}

fn attachments(files: &[Attachment]) -> Option<String> {
    labelled("Attached", files.iter().map(outline::attachment_line))
}

fn labelled(label: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.map(|item| inline(&item)).collect();
    (!items.is_empty()).then(|| format!("**{label}:** {}", items.join(", ")))
}

/// Text for the middle of a line.
pub(super) fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text, usize::MAX).chars() {
        escaped.extend("\\`*_[]<>&#|~".contains(c).then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// The fence is longer than any run of backticks in the text, so nothing in there closes it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let text = harmless(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn prose(text: &str) -> String {
    inert(harmless(text).trim()).unwrap_or_else(|| fenced("markdown", text))
}

fn quoted(text: &str) -> String {
    let lines: Vec<_> = harmless(text).trim().lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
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
