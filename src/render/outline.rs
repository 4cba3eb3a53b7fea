//! What the Markdown and HTML pages both say of a session, a turn and a call, before any escaping.

use serde_json::Value;

use super::words::{counted, dollars, duration, one_line, short_id, token_counts, utc_time};
use crate::protocol::{ATTEMPT_CHANNEL, Attachment, AttemptRecord, Session, ToolBlock, ToolStatus, Turn, Verdict};

pub fn title(session: &Session) -> &str {
    if session.title.trim().is_empty() { "Untitled session" } else { &session.title }
}

pub fn session_facts(session: &Session) -> Vec<(&'static str, String)> {
    let facts = [
        ("Goal", session.goal.clone()),
        ("Session", Some(session.id.clone())),
        ("Name", session.name.clone()),
        ("Group", session.group.clone()),
        (if session.channel == ATTEMPT_CHANNEL { "Attempt for" } else { "Forked from" }, session.parent_id.clone()),
        ("Workspace", Some(session.workspace.clone())),
        ("Began", Some(format!("{} ({})", utc_time(session.created_at), session.channel))),
        ("Used", Some(format!("{} · {}", counted(session.turn_count.into(), "turn"), token_counts(session.tokens)))),
        ("Cost", Some(session.cost_usd.map_or("unknown".into(), dollars))),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label, value.filter(|value| !value.is_empty())?))).collect()
}

pub fn turn_facts(turn: &Turn) -> String {
    let mut facts = vec![turn.model_name(), counted(turn.iteration_count.into(), "step"), token_counts(turn.tokens)];
    facts.push(turn.cost_usd.map_or("cost unknown".into(), dollars));
    facts.extend(turn.duration_ms.map(duration));
    facts.extend(turn.checks.iter().map(|check| {
        format!("check {} {}", check.name, if check.verdict == Verdict::Passed { "passed" } else { "failed" })
    }));
    facts.extend(turn.attempts.iter().map(attempt_line));
    facts.retain(|fact| !fact.is_empty());
    facts.join(" · ")
}

pub fn attempt_line(attempt: &AttemptRecord) -> String {
    let cost = attempt.cost_usd.map(|cost| format!(", {}", dollars(cost))).unwrap_or_default();
    format!("attempt {} {} ({}{cost})", short_id(&attempt.session_id), attempt.status.as_str(), attempt.model)
}

pub fn attachment_line(attachment: &Attachment) -> String {
    let media = &attachment.media;
    let version = if attachment.version > 1 { format!("version {}, ", attachment.version) } else { String::new() };
    format!("{} ({version}{}, {})", media.filename, media.media_type, indicatif::HumanBytes(media.size))
}

/// None for a call that went well.
pub fn call_outcome(call: &ToolBlock) -> Option<&'static str> {
    match call.status {
        ToolStatus::Completed => None,
        ToolStatus::Running => Some("running"),
        ToolStatus::Failed => Some("failed"),
        ToolStatus::Cancelled => Some("cancelled"),
    }
}

/// Text that is shown as it is.
pub struct CallListing {
    pub label: &'static str,
    pub language: &'static str,
    pub text: String,
}

/// A diff stands for the arguments that led to it, and a short command is in the call's heading already.
pub fn call_listings(call: &ToolBlock) -> Vec<CallListing> {
    let listing = |label, language, text: &str| CallListing { label, language, text: text.to_owned() };
    let command = call.input.as_object().filter(|input| input.len() == 1).and_then(|input| input.get("command"));
    let asked = match (&call.diff, command, &call.input) {
        (Some(diff), ..) => Some(listing("Change", "diff", diff)),
        (_, Some(Value::String(command)), _) if one_line(command, 80) == *command => None,
        (_, Some(Value::String(command)), _) => Some(listing("Command", "sh", command)),
        (.., Value::String(malformed)) => Some(listing("Input", "text", malformed)),
        (.., input) => Some(listing("Input", "json", &format!("{input:#}"))),
    };
    let output = call.output.as_deref().filter(|output| !output.trim().is_empty());
    let rendered = call.rendered.as_deref().map(|text| listing("As the tool shows it", "text", text));
    rendered.into_iter().chain(asked).chain(output.map(|output| listing("Output", "text", output))).collect()
}

/// Whether a link leads to a web page or a mail address, and so runs nothing.
pub fn is_plain_link(url: &str) -> bool {
    let starts_with = |start: &str| url.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    ["https://", "http://", "mailto:"].into_iter().any(starts_with)
}

pub const PROSE_OPTIONS: pulldown_cmark::Options =
    pulldown_cmark::Options::ENABLE_TABLES.union(pulldown_cmark::Options::ENABLE_STRIKETHROUGH);
