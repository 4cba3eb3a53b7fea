//! What extensions' tools present of their calls, as lines for a terminal and as Markdown for pages.

use super::markdown::{fenced, inline};
use super::words::{harmless, one_line};
use crate::protocol::{ActivityState, Block, Content, Piece, Presentation, Receipt, Section, ToolBlock};
use crate::tool::ALL_TOOLS;

/// Of each piece, at a terminal.
const MAX_LINES: usize = 12;

/// Those that say more than the call's own block does. Of those with one handle, only the last in `turn` is shown.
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
    parts.extend((row.state == ActivityState::Failed).then(|| "error".into()));
    parts.extend(row.is_truncated.then(|| "too large to keep".into()));
    parts.retain(|part| !part.is_empty());
    one_line(&parts.join(" · "), 300)
}

/// `Err` is the heading of a section.
fn parts(row: &Receipt) -> impl Iterator<Item = Result<&Piece, String>> {
    let heading = |section: &Section| Err(format!("{} {}", section.headline, section.summary).trim().to_owned());
    let sections = row.presentation.iter().flat_map(|it| &it.sections);
    let sections = sections.flat_map(move |it| [heading(it)].into_iter().chain(it.content.iter().map(Ok)));
    row.presentation.iter().flat_map(|it| it.main.content.iter().map(Ok)).chain(sections)
}

pub fn lines(call: &ToolBlock, turn: &[Block]) -> Vec<String> {
    let mut lines = Vec::new();
    for row in shown(call, turn) {
        lines.push(format!("  {}", headline(row)));
        for text in parts(row).map(|part| part.map_or_else(|heading| heading, text)) {
            let own: Vec<_> = text.lines().collect();
            lines.extend(own.iter().take(MAX_LINES).map(|line| format!("    {:.200}", harmless(line))));
            lines.extend((own.len() > MAX_LINES).then(|| format!("    and {} more lines", own.len() - MAX_LINES)));
        }
    }
    lines
}

/// An extension's own Markdown is in it as it came, so it is to be treated like a model's.
pub fn markdown(call: &ToolBlock, turn: &[Block]) -> Vec<String> {
    let part = |part: Result<&Piece, String>| match part {
        Err(heading) => format!("**{}**", inline(&heading)),
        Ok(Piece::Heading { text }) => format!("**{}**", inline(text)),
        Ok(Piece::Markdown { text }) => text.clone(),
        Ok(Piece::Diff(source)) => fenced("diff", &source.text),
        Ok(piece @ (Piece::Code(_) | Piece::Terminal { .. })) => fenced("text", &text(piece)),
        Ok(Piece::Table { columns, rows, .. }) => {
            let line = |cells: &Vec<String>| {
                format!("| {} |", cells.iter().map(|it| inline(it)).collect::<Vec<_>>().join(" | "))
            };
            let head = [line(columns), format!("|{}", "---|".repeat(columns.len()))];
            head.into_iter().chain(rows.iter().map(line)).collect::<Vec<_>>().join("\n")
        }
        Ok(piece) => text(piece).lines().map(inline).collect::<Vec<_>>().join("  \n"),
    };
    let rows = shown(call, turn).into_iter();
    rows.flat_map(|row| [format!("**{}**", inline(&headline(row)))].into_iter().chain(parts(row).map(part))).collect()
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
