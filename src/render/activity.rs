//! What extensions' tools present of their calls, as lines for a terminal and as Markdown for pages.

use std::borrow::Cow;

use super::markdown_text::{fenced, inline};
use super::words::{escape_controls, one_line};
use crate::protocol::{ActivityState, Block, Content, Piece, Presentation, Receipt, ToolBlock};
use crate::tool::ALL_TOOLS;

/// How many lines of each piece a terminal shows.
const MAX_LINES: usize = 12;

/// The rows that say more than the call's own block does. Of rows that share a handle, only the last in `turn` is shown.
fn shown<'a>(call: &'a ToolBlock, turn: &[Block]) -> Vec<&'a Receipt> {
    fn handle(row: &Receipt) -> Option<&str> {
        row.presentation.as_ref()?.handle_id.as_deref()
    }
    fn rows(call: &ToolBlock) -> impl DoubleEndedIterator<Item = &Receipt> {
        call.activity.iter().flat_map(|activity| &activity.rows)
    }
    let calls =
        || turn.iter().filter_map(|block| if let Content::Tool(call) = &block.content { Some(&**call) } else { None });
    let is_current = |row: &Receipt| {
        let mut all = rows(call).chain(calls().flat_map(rows));
        handle(row).is_none() || all.rfind(|other| handle(other) == handle(row)).is_some_and(|last| last.id == row.id)
    };
    let says_more =
        |row: &Receipt| row.sequence > 1 || row.presentation.is_some() && !ALL_TOOLS.contains(&&*row.operation);
    rows(call).filter(|row| says_more(row) && is_current(row)).collect()
}

pub fn headline(row: &Receipt) -> String {
    let mut parts = vec![row.operation.clone(), row.summary.clone()];
    if let Some(Presentation { main, verdict, outcome, aside, .. }) = &row.presentation {
        parts = vec![main.headline.clone(), main.summary.clone()];
        parts.extend(outcome.iter().chain(aside).cloned().chain(verdict.map(|verdict| verdict.as_str().into())));
    }
    if row.state == ActivityState::Failed {
        parts.push("error".into());
    }
    if row.is_truncated {
        parts.push("too large to keep".into());
    }
    parts.retain(|part| !part.is_empty());
    one_line(&parts.join(" · "), 300)
}

/// The row's content, and then each section's under a heading.
fn pieces(row: &Receipt) -> Vec<Cow<'_, Piece>> {
    let Some(presentation) = &row.presentation else { return Vec::new() };
    let mut pieces: Vec<_> = presentation.main.content.iter().map(Cow::Borrowed).collect();
    for section in &presentation.sections {
        let text = format!("{} {}", section.headline, section.summary).trim().to_owned();
        pieces.push(Cow::Owned(Piece::Heading { text }));
        pieces.extend(section.content.iter().map(Cow::Borrowed));
    }
    pieces
}

pub fn lines(call: &ToolBlock, turn: &[Block]) -> Vec<String> {
    let mut lines = Vec::new();
    for row in shown(call, turn) {
        lines.push(format!("  {}", headline(row)));
        for text in pieces(row).iter().map(|piece| text(piece)) {
            let own: Vec<_> = text.lines().collect();
            lines.extend(own.iter().take(MAX_LINES).map(|line| format!("    {:.200}", escape_controls(line))));
            if own.len() > MAX_LINES {
                lines.push(format!("    and {} more lines", own.len() - MAX_LINES));
            }
        }
    }
    lines
}

/// An extension's own Markdown is passed on unchanged, so the caller must treat the result like a model's prose.
pub fn markdown(call: &ToolBlock, turn: &[Block]) -> Vec<String> {
    let mut parts = Vec::new();
    for row in shown(call, turn) {
        parts.push(format!("**{}**", inline(&headline(row))));
        parts.extend(pieces(row).iter().map(|piece| piece_markdown(piece)));
    }
    parts
}

fn piece_markdown(piece: &Piece) -> String {
    match piece {
        Piece::Heading { text } => format!("**{}**", inline(text)),
        Piece::Markdown { text } => text.clone(),
        Piece::Diff(source) => fenced("diff", &source.text),
        Piece::Code(_) | Piece::Terminal { .. } => fenced("text", &text(piece)),
        Piece::Table { columns, rows, .. } => {
            let line = |cells: &Vec<String>| {
                format!("| {} |", cells.iter().map(|it| inline(it)).collect::<Vec<_>>().join(" | "))
            };
            let head = [line(columns), format!("|{}", "---|".repeat(columns.len()))];
            head.into_iter().chain(rows.iter().map(line)).collect::<Vec<_>>().join("\n")
        }
        _ => text(piece).lines().map(inline).collect::<Vec<_>>().join("  \n"),
    }
}

fn text(piece: &Piece) -> String {
    match piece {
        Piece::Text { text } | Piece::Heading { text } | Piece::Markdown { text } => text.clone(),
        Piece::Code(source) | Piece::Diff(source) => source.text.clone(),
        Piece::Table { columns, rows, .. } => {
            [columns].into_iter().chain(rows).map(|cells| cells.join(" | ") + "\n").collect()
        }
        Piece::File(file) | Piece::Image(file) | Piece::Video(file) | Piece::Audio(file) => {
            format!("{} (attachment {:.8})", file.label, file.attachment_id)
        }
        Piece::Progress { label, value: Some(value), total: Some(total) } => format!("{label}: {value} of {total}"),
        Piece::Progress { label, .. } => label.clone(),
        Piece::Terminal { command, lines, omitted_lines, exit } => {
            let omitted = omitted_lines.filter(|&count| count > 0).map(|count| format!("[{count} lines left out]"));
            let printed = omitted.into_iter().chain(lines.iter().map(|line| line.text.clone()));
            let all = [format!("$ {}", command.join(" | "))]
                .into_iter()
                .chain(printed)
                .chain(exit.map(|it| format!("[exit {it}]")));
            all.collect::<Vec<_>>().join("\n")
        }
    }
}
