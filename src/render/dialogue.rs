//! A session's events as whole lines, for a screen that has a prompt below them.

use std::collections::HashMap;

use console::style;
use pulldown_cmark::{Event as Markdown, Parser, Tag, TagEnd};

use super::outline::PROSE_OPTIONS;
use super::words::{closing_line, harmless, one_line};
use super::{activity, conversation, view_lines};
use crate::protocol::{BlockId, Content, Event, EventBody};

#[derive(Default)]
pub struct Dialogue {
    /// The prose that streams, and how many of its bytes were shown.
    open: HashMap<BlockId, (String, usize)>,
}

impl Dialogue {
    pub fn lines(&mut self, event: &Event) -> Vec<String> {
        let dim = |text: String| vec![style(harmless(&text)).dim().to_string()];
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
            EventBody::BlockDelta { block_id, text } => {
                self.open.get_mut(block_id).map_or(Vec::new(), |(all, shown)| {
                    all.push_str(text);
                    let start = *shown;
                    *shown += if all[start..].contains("\n\n") { whole_blocks(&all[start..]) } else { 0 };
                    styled(&all[start..*shown])
                })
            }
            EventBody::BlockCompleted { block } => match &block.content {
                Content::Prose { markdown } => {
                    styled(markdown.get(self.open.remove(&block.id).map_or(0, |it| it.1)..).unwrap_or_default())
                }
                Content::Tool(call) if call.status == crate::protocol::ToolStatus::Completed => {
                    activity::lines(call, &[]).into_iter().flat_map(dim).collect()
                }
                _ => conversation::block_text(block).into_iter().collect(),
            },
            other => other.final_turn().filter(|turn| turn.started_at.is_some()).map_or(Vec::new(), |turn| {
                let failure = turn
                    .error
                    .iter()
                    .map(|error| format!("{} {}", style(turn.status.as_str()).red(), harmless(&error.message)));
                failure.chain(dim(closing_line(turn))).collect()
            }),
        }
    }
}

/// Notices and views.
pub fn aside_lines(event: &EventBody) -> Vec<String> {
    match (event, event.warning()) {
        (_, Some(warning)) => vec![format!("{} {}", style("warning:").yellow(), harmless(warning))],
        (EventBody::Notice { code, message }, _) if code == "info" => vec![harmless(message).into()],
        _ => view_lines(event),
    }
}

/// How many bytes come before the last top-level block, which may still grow.
fn whole_blocks(markdown: &str) -> usize {
    let (mut depth, mut last) = (0, 0);
    for (event, range) in Parser::new_ext(markdown, PROSE_OPTIONS).into_offset_iter() {
        match event {
            Markdown::Start(_) if depth == 0 => {
                (depth, last) = (1, markdown[..range.start].rfind('\n').map_or(0, |end| end + 1))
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
    let source = harmless(markdown.trim_end());
    let (mut shown, mut done, mut depth) = (String::new(), 0, 0);
    for (event, range) in Parser::new_ext(&source, PROSE_OPTIONS).into_offset_iter() {
        let text = &source[range.clone()];
        let replacement = match event {
            Markdown::Start(Tag::Heading { .. }) => style(text.trim_start_matches(['#', ' '])).bold().underlined(),
            Markdown::Start(Tag::Strong) => style(text.trim_matches(['*', '_'])).bold(),
            Markdown::Start(Tag::Emphasis) => style(text.trim_matches(['*', '_'])).italic(),
            Markdown::Code(_) => style(text.trim_matches('`')).cyan(),
            Markdown::Text(_) if depth > 0 => style(text).cyan(),
            Markdown::Start(Tag::CodeBlock(_)) | Markdown::End(TagEnd::CodeBlock) => {
                depth = 1 - depth;
                continue;
            }
            _ => continue,
        };
        if range.start >= done {
            shown += &format!("{}{replacement}", &source[done..range.start]);
            done = range.end;
        }
    }
    Some(shown + &source[done..]).filter(|text| !text.is_empty()).map(|text| text + "\n").into_iter().collect()
}
