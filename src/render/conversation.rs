//! A stored session as a conversation to read.

use console::style;

use super::words::{call_line, closing_line, counted, harmless, local_time, one_line};
use crate::engine::SessionReport;
use crate::protocol::{Block, Content, ToolStatus, Turn};

/// All stored text in it is harmless, so the result may go to a terminal as it is.
pub fn session_text(report: &SessionReport) -> String {
    let (session, transcript) = (&report.session, &report.transcript);
    let about = format!("{} · {} · {}", session.id, session.workspace, counted(transcript.total as u64, "turn"));
    let mut sections =
        vec![format!("{}\n{}", style(one_line(&session.title, 200)).bold(), style(harmless(&about)).dim())];
    sections.extend(session.goal.as_ref().map(|goal| format!("Goal: {}", harmless(goal))));
    sections.extend((transcript.offset + 1..).zip(&transcript.turns).map(|(number, turn)| turn_text(number, turn)));
    sections.extend(report.queued_turns.iter().map(|turn| format!("Queued: {}", one_line(turn.shown_request(), 200))));
    sections.join("\n\n") + "\n"
}

fn turn_text(number: usize, turn: &Turn) -> String {
    let (time, status) = (local_time(turn.created_at), turn.status.as_str());
    let heading = format!("── turn {number} · {time} · {}/{} · {status}", turn.provider, turn.model);
    let mut lines = vec![style(harmless(&heading)).dim().to_string()];
    lines.extend(harmless(turn.shown_request()).lines().map(|line| style(format!("> {line}")).cyan().to_string()));
    lines.extend(turn.attachments.iter().map(|file| format!("> [{}]", one_line(&file.media.filename, 200))));
    lines.push(String::new());
    lines.extend(turn.content.iter().filter_map(block_text));
    lines.extend(turn.error.as_ref().map(|error| format!("{} {}", style("error:").red(), harmless(&error.message))));
    lines.push(style(closing_line(turn)).dim().to_string());
    lines.join("\n")
}

fn block_text(block: &Block) -> Option<String> {
    Some(match &block.content {
        Content::Prose { markdown } => {
            format!("{}{}", harmless(markdown.trim()), if block.is_partial { " [cut short]" } else { "" })
        }
        Content::Reasoning { .. } => return None,
        Content::Tool(call) if matches!(call.status, ToolStatus::Failed | ToolStatus::Cancelled) => {
            let output = one_line(call.output.as_deref().unwrap_or_default(), 120);
            format!("{}\n  {}", style(format!("✗ {}", call_line(call))).red(), style(output).dim())
        }
        Content::Tool(call) => style(format!("• {}", call_line(call))).dim().to_string(),
        Content::Compaction { .. } => style("• earlier messages were summarized for the model").dim().to_string(),
    })
}
