//! A session as Markdown. Stored text enters it only through `markdown_text`.

use super::activity;
use super::markdown_text::{fenced, inline, prose, quoted};
use super::outline;
use super::words::{call_line, utc_time};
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
        Content::Messages { messages, replaces_history } => {
            let text = crate::protocol::given_text(messages, *replaces_history);
            vec!["**An extension told the model**".into(), fenced("text", &text)]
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
