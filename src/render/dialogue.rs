//! A session's events as whole lines, for a screen that has a prompt below them.

use std::collections::HashMap;

use console::style;
use pulldown_cmark::{Event as Markdown, Parser, Tag, TagEnd};

use super::outline::PROSE_OPTIONS;
use super::words::{closing_line, escape_controls, one_line};
use super::{activity, conversation, view_lines};
use crate::protocol::{BlockId, Content, Event, EventBody};

#[derive(Default)]
pub struct ChatRenderer {
    open: HashMap<BlockId, StreamingProse>,
}

#[derive(Default)]
struct StreamingProse {
    markdown: String,
    shown_bytes: usize,
}

impl StreamingProse {
    /// Gives the lines of the Markdown blocks that `delta` completes.
    fn push(&mut self, delta: &str) -> Vec<String> {
        self.markdown.push_str(delta);
        let unshown = &self.markdown[self.shown_bytes..];
        let whole = if unshown.contains("\n\n") { whole_blocks(unshown) } else { 0 };
        self.shown_bytes += whole;
        styled(&unshown[..whole])
    }
}

impl ChatRenderer {
    pub fn lines(&mut self, event: &Event) -> Vec<String> {
        let dim = |text: String| vec![style(escape_controls(&text)).dim().to_string()];
        match &event.body {
            EventBody::TurnQueued { request, .. } => dim(format!("queued: {}", one_line(request, 100))),
            EventBody::TurnQueueUpdated { request, .. } => dim(format!("edited: {}", one_line(request, 100))),
            EventBody::TurnQueueDeleted { .. } => dim("a turn left the queue".into()),
            EventBody::TurnStarted { request, .. } => dim(format!("── {}", one_line(request, 100))),
            EventBody::BlockStarted { block } if matches!(block.content, Content::Prose { .. }) => {
                self.open.insert(block.id, Default::default());
                Vec::new()
            }
            EventBody::BlockStarted { block } => conversation::block_text(block).into_iter().collect(),
            EventBody::BlockDelta { block_id, text } => match self.open.get_mut(block_id) {
                Some(prose) => prose.push(text),
                None => Vec::new(),
            },
            EventBody::BlockCompleted { block } => match &block.content {
                Content::Prose { markdown } => {
                    let shown_bytes = self.open.remove(&block.id).map_or(0, |prose| prose.shown_bytes);
                    styled(markdown.get(shown_bytes..).unwrap_or_default())
                }
                Content::Tool(call) if call.status == crate::protocol::ToolStatus::Completed => {
                    activity::lines(call, &[]).into_iter().flat_map(dim).collect()
                }
                _ => conversation::block_text(block).into_iter().collect(),
            },
            other => {
                let Some(turn) = other.final_turn().filter(|turn| turn.started_at.is_some()) else { return Vec::new() };
                let mut lines = Vec::new();
                if let Some(error) = &turn.error {
                    lines.push(format!("{} {}", style(turn.status.as_str()).red(), escape_controls(&error.message)));
                }
                lines.extend(dim(closing_line(turn)));
                lines
            }
        }
    }
}

/// Notices and views.
pub fn aside_lines(event: &EventBody) -> Vec<String> {
    match (event, event.warning()) {
        (_, Some(warning)) => vec![format!("{} {}", style("warning:").yellow(), escape_controls(warning))],
        (EventBody::Notice { code, message }, _) if code == "info" || code == "attempt" => {
            vec![escape_controls(message).into()]
        }
        _ => view_lines(event),
    }
}

/// How many bytes come before the last top-level block, which may still grow.
fn whole_blocks(markdown: &str) -> usize {
    let (mut depth, mut last) = (0, 0);
    for (event, range) in Parser::new_ext(markdown, PROSE_OPTIONS).into_offset_iter() {
        match event {
            Markdown::Start(_) if depth == 0 => {
                depth = 1;
                last = markdown[..range.start].rfind('\n').map_or(0, |end| end + 1);
            }
            Markdown::Start(_) => depth += 1,
            Markdown::End(_) => depth -= 1,
            _ => {}
        }
    }
    last
}

/// The text keeps its own layout. Styles take the place of the marks of emphasis, code and headings.
fn styled(markdown: &str) -> Vec<String> {
    let source = escape_controls(markdown.trim_end());
    let mut shown = String::new();
    let mut done = 0;
    let mut is_in_code_block = false;
    for (event, range) in Parser::new_ext(&source, PROSE_OPTIONS).into_offset_iter() {
        let text = &source[range.clone()];
        let replacement = match event {
            Markdown::Start(Tag::Heading { .. }) => style(text.trim_start_matches(['#', ' '])).bold().underlined(),
            Markdown::Start(Tag::Strong) => style(text.trim_matches(['*', '_'])).bold(),
            Markdown::Start(Tag::Emphasis) => style(text.trim_matches(['*', '_'])).italic(),
            Markdown::Code(_) => style(text.trim_matches('`')).cyan(),
            Markdown::Text(_) if is_in_code_block => style(text).cyan(),
            Markdown::Start(Tag::CodeBlock(_)) | Markdown::End(TagEnd::CodeBlock) => {
                is_in_code_block = !is_in_code_block;
                continue;
            }
            _ => continue,
        };
        if range.start >= done {
            shown += &format!("{}{replacement}", &source[done..range.start]);
            done = range.end;
        }
    }
    shown += &source[done..];
    if shown.is_empty() { Vec::new() } else { vec![shown + "\n"] }
}
