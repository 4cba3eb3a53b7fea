//! A review, and one finding, as Markdown that is safe to post.

use std::cmp::Reverse;

use super::comment_text::{code_block, inline, prose};
use crate::render::markdown_text::code_span;
use crate::render::words::{counted, dollars, escape_controls, one_line};
use crate::review::{Finding, Review};

/// GitHub takes 65,536 characters in a comment. Escaping can make a text five times as long, so these bound what goes in.
const MAX_PROSE_BYTES: usize = 8000;
const MAX_SUGGESTION_BYTES: usize = 10_000;
const MAX_TITLE_CHARS: usize = 300;
const MAX_SKIPPED_BYTES: usize = 10_000;

/// How a block is labelled that a forge can apply.
#[derive(Clone, Copy)]
pub enum SuggestionFence {
    /// It replaces the lines that the comment is on.
    GitHub,
    /// The comment is on the last line, and the label counts those above it.
    GitLab,
    /// The code is only shown.
    Plain,
}

/// For a comment on the finding's own lines.
pub fn finding_comment(finding: &Finding, fence: SuggestionFence) -> String {
    with_details(format!("**{}:** {}", finding.severity.as_str(), title(finding)), finding, fence)
}

/// The findings that are `is_commented` on their lines are only listed. What passes `max_bytes` is counted.
pub fn review_markdown(review: &Review, is_commented: &dyn Fn(&Finding) -> bool, max_bytes: usize) -> String {
    let found = if review.findings.is_empty() {
        "no findings".into()
    } else {
        counted(review.findings.len() as u64, "finding")
    };
    let state = if review.is_complete() { "" } else { " (unfinished)" };
    let mut paragraphs = vec![format!("### vis review{state}: {found}"), prose(&shortened(&review.summary))];
    let closing = [skipped(review), cost(review)];
    let mut room = max_bytes.saturating_sub(paragraphs.iter().chain(&closing).map(String::len).sum::<usize>() + 200);

    let mut findings: Vec<_> = review.findings.iter().collect();
    // What has no comment of its own is told nowhere else, so it gets the room first.
    findings.sort_by_key(|finding| (is_commented(finding), Reverse(finding.severity)));
    let (mut listed, mut left_out) = (String::new(), 0);
    for finding in findings {
        let heading =
            format!("**{}:** {} ({})", finding.severity.as_str(), title(finding), code_span(&finding.place()));
        let whole = (!is_commented(finding)).then(|| with_details(heading.clone(), finding, SuggestionFence::Plain));
        let mut fits = |text: &str| room.checked_sub(text.len() + 3).map(|left| room = left).is_some();
        match whole {
            Some(whole) if fits(&whole) => paragraphs.push(whole),
            _ if fits(&heading) => listed += &format!("- {heading}\n"),
            _ => left_out += 1,
        }
    }
    paragraphs.push(listed.trim_end().to_owned());
    paragraphs.extend(
        (left_out > 0).then(|| format!("There is no room for {left_out} more. The job's output has them all.")),
    );
    paragraphs.extend(closing);
    paragraphs.retain(|text| !text.is_empty());
    paragraphs.join("\n\n") + "\n"
}

fn title(finding: &Finding) -> String {
    inline(&one_line(&finding.title, MAX_TITLE_CHARS))
}

fn with_details(heading: String, finding: &Finding, fence: SuggestionFence) -> String {
    let language = match fence {
        SuggestionFence::GitHub => "suggestion".into(),
        SuggestionFence::GitLab => format!("suggestion:-{}+0", finding.last_line() - finding.line),
        SuggestionFence::Plain => String::new(),
    };
    // A suggestion is applied as it stands, so one that would have to be cut or escaped is left out.
    let is_exact =
        |code: &&String| code.len() <= MAX_SUGGESTION_BYTES && escape_controls(code) == code.replace("\r\n", "\n");
    let suggestion = finding.suggestion.as_ref().filter(is_exact).map(|code| code_block(&language, code));
    let paragraphs = [heading, prose(&shortened(&finding.body)), suggestion.unwrap_or_default()];
    paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn shortened(text: &str) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(MAX_PROSE_BYTES));
    format!("{kept}{}", if rest.is_empty() { "" } else { " …" })
}

fn skipped(review: &Review) -> String {
    let mut size = 0;
    let lines = review.skipped.iter().map(|it| format!("\n- {}: {}", code_span(&it.path), it.reason.in_words()));
    let lines: Vec<_> = lines
        .take_while(|line| {
            size += line.len();
            size <= MAX_SKIPPED_BYTES
        })
        .collect();
    match review.skipped.len() - lines.len() {
        _ if review.skipped.is_empty() => String::new(),
        0 => format!("Not reviewed:{}", lines.concat()),
        more => format!("Not reviewed:{}\n- {more} more", lines.concat()),
    }
}

fn cost(review: &Review) -> String {
    let Some(turn) = review.turns.first() else { return String::new() };
    let commit =
        review.head.as_ref().map(|head| format!(" at {}", code_span(&format!("{head:.12}")))).unwrap_or_default();
    let cost = review.cost_usd.map(|cost| format!(", for {}", dollars(cost))).unwrap_or_default();
    format!("Reviewed{commit} by {}{cost}.", code_span(&one_line(&turn.model_name(), 200)))
}
