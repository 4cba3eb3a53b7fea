//! A stored session as a conversation to read.

use console::style;

use super::outline::{attachment_line, attempt_line, title};
use super::words::{
    call_line, call_subject, check_line, closing_line, counted, dollars, escape_controls, local_time, one_line,
    short_id, token_counts,
};
use crate::protocol::{ATTEMPT_CHANNEL, Block, Content, Session, ToolStatus, Turn};
use crate::session::SessionReport;
use crate::transcript::{Cause, Diagnosis, Loop};

/// How many causes of failure are shown, and how many loops. The JSON has them all.
const MAX_FINDINGS: usize = 5;

/// Control characters in stored text are escaped, so the result may go to a terminal as it is.
pub fn session_text(report: &SessionReport) -> String {
    let (session, transcript) = (&report.session, &report.transcript);
    let about = format!("{} · {} · {}", session.id, session.workspace, counted(transcript.total as u64, "turn"));
    let mut sections =
        vec![format!("{}\n{}", style(one_line(title(session), 200)).bold(), style(escape_controls(&about)).dim())];
    sections.extend(session.goal.as_ref().map(|goal| format!("Goal: {}", escape_controls(goal))));
    sections.extend((transcript.offset + 1..).zip(&transcript.turns).map(|(number, turn)| turn_text(number, turn)));
    sections.extend(report.queued_turns.iter().map(|turn| format!("Queued: {}", one_line(turn.shown_request(), 200))));
    sections.push(summary_text(report));
    sections.join("\n\n") + "\n"
}

/// A session on one line, to pick it by.
pub fn session_line(session: &Session) -> String {
    let name = session.name.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
    let label = one_line(&format!("{name}{}", title(session)), 200);
    format!("{}  {}  {label}", one_line(short_id(&session.id), 8), local_time(session.modified_at))
}

fn summary_text(report: &SessionReport) -> String {
    let totals = &report.usage.totals;
    let mut facts = vec![counted(totals.iterations, "step"), token_counts(totals.tokens)];
    facts.push(totals.cost_usd.map_or("cost unknown".into(), dollars));
    if !report.turn_retries.is_empty() {
        facts.push(counted(report.turn_retries.len() as u64, "earlier attempt"));
    }
    let mut lines = vec![style(format!("── in all · {}", facts.join(" · "))).dim().to_string()];
    lines.extend(diagnosis_lines(&report.diagnosis));
    let relation = if report.session.channel == ATTEMPT_CHANNEL { "attempt for" } else { "forked from" };
    lines.extend(report.session.parent_id.iter().map(|parent| format!("{relation} {}", one_line(parent, 40))));
    lines.extend(report.session_forks.iter().map(|fork| format!("fork: {}", session_line(fork))));
    lines.join("\n")
}

fn diagnosis_lines(diagnosis: &Diagnosis) -> Vec<String> {
    let cause = |cause: &Cause| {
        let what = one_line(&format!("{}: {}", cause.tool.as_deref().unwrap_or("turn"), cause.message), 120);
        format!("{} {what} {}", style(format!("failed {}×", cause.count)).red(), place("last in", cause.offset))
    };
    let repeat = |found: &Loop| {
        let what = one_line(&format!("{} {}", found.tool, call_subject(&found.input)), 120);
        format!("{} {what} {}", style(format!("looped {}×", found.count)).yellow(), place("in", found.offset))
    };
    let newest_loops = diagnosis.loops.iter().rev().take(MAX_FINDINGS).map(repeat);
    let mut lines: Vec<_> = diagnosis.causes.iter().take(MAX_FINDINGS).map(cause).chain(newest_loops).collect();
    let others = diagnosis.causes.len() + diagnosis.loops.len() - lines.len();
    lines.extend((others > 0).then(|| format!("and {others} more; --jq .diagnosis shows them")));
    lines
}

fn place(preposition: &str, offset: usize) -> String {
    style(format!("({preposition} turn {})", offset + 1)).dim().to_string()
}

pub fn turn_text(number: usize, turn: &Turn) -> String {
    let (time, status) = (local_time(turn.created_at), turn.status.as_str());
    let heading = format!("── turn {number} · {time} · {} · {status}", turn.model_name());
    let mut lines = vec![style(escape_controls(&heading)).dim().to_string()];
    lines.extend(
        escape_controls(turn.shown_request()).lines().map(|line| style(format!("> {line}")).cyan().to_string()),
    );
    lines.extend(turn.attachments.iter().map(|file| format!("> + {}", one_line(&attachment_line(file), 200))));
    lines.push(String::new());
    lines.extend(
        turn.attempts.iter().map(|it| style(format!("• {}", one_line(&attempt_line(it), 200))).dim().to_string()),
    );
    for block in &turn.content {
        lines.extend(block_text(block));
        if let Content::Tool(call) = &block.content {
            lines.extend(super::activity::lines(call, &turn.content));
        }
    }
    lines.extend(
        turn.warnings.iter().map(|warning| format!("{} {}", style("warning:").yellow(), escape_controls(warning))),
    );
    lines.extend(
        turn.error.as_ref().map(|error| format!("{} {}", style("error:").red(), escape_controls(&error.message))),
    );
    lines.push(style(closing_line(turn)).dim().to_string());
    lines.join("\n")
}

pub(super) fn block_text(block: &Block) -> Option<String> {
    Some(match &block.content {
        Content::Prose { markdown } => {
            format!("{}{}", escape_controls(markdown.trim()), if block.is_partial { " [cut short]" } else { "" })
        }
        Content::Reasoning { .. } | Content::Note { .. } => return None,
        Content::Tool(call) if matches!(call.status, ToolStatus::Failed | ToolStatus::Cancelled) => {
            let output = one_line(&call.last_words(), 120);
            format!("{}\n  {}", style(format!("✗ {}", call_line(call))).red(), style(output).dim())
        }
        Content::Tool(call) => style(format!("• {}", call_line(call))).dim().to_string(),
        Content::Compaction { .. } => style("• earlier messages were summarized for the model").dim().to_string(),
        Content::Check { name, verdict, .. } => style(format!("• {}", check_line(name, *verdict))).dim().to_string(),
        Content::Messages { messages, replaces_history } => {
            let text = crate::protocol::given_text(messages, *replaces_history);
            style(format!("• told the model: {}", one_line(&text, 120))).dim().to_string()
        }
        Content::Instruction { text, .. } => {
            style(format!("• told the model: {}", one_line(text, 120))).dim().to_string()
        }
    })
}
