//! A review for a terminal or a log.

use console::style;

use crate::render::words::{escape_controls, one_line};
use crate::review::{Finding, Review, Severity};

const MAX_SHOWN_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 200;

/// Holds no control character but those of its own colours. At a terminal, each finding shows its lines.
pub fn review_text(review: &Review, is_terminal: bool) -> String {
    let mut paragraphs: Vec<_> = review.findings.iter().map(|finding| finding_text(finding, is_terminal)).collect();
    paragraphs.push(escape_controls(review.summary.trim()).into_owned());
    paragraphs.push(skipped_lines(review).join("\n"));
    paragraphs.retain(|text| !text.is_empty());
    paragraphs.join("\n\n") + "\n"
}

pub fn skipped_lines(review: &Review) -> Vec<String> {
    let line = |path, reason| format!("not reviewed: {} ({reason})", one_line(path, usize::MAX));
    review.skipped.iter().map(|it| line(&it.path, it.reason.in_words())).collect()
}

/// Its first line has the form that editors jump from.
fn finding_text(finding: &Finding, is_terminal: bool) -> String {
    let styled = |text: String| style(text).force_styling(is_terminal && console::colors_enabled());
    let severity = styled(finding.severity.as_str().into()).bold();
    let severity = match finding.severity {
        Severity::High => severity.red(),
        Severity::Medium => severity.yellow(),
        Severity::Low => severity.cyan(),
    };
    let (path, title) = (one_line(&finding.path, usize::MAX), styled(one_line(&finding.title, usize::MAX)).bold());
    let mut lines = vec![format!("{path}:{}: {severity}: {title}", finding.line)];
    if is_terminal {
        for (number, code) in (u64::from(finding.line)..).zip(finding.code.iter().take(MAX_SHOWN_LINES)) {
            let code: String = escape_controls(code).chars().take(MAX_LINE_CHARS).collect();
            lines.push(format!("{} {code}", styled(format!("{number:>6} |")).dim()));
        }
        lines.extend((finding.code.len() > MAX_SHOWN_LINES).then(|| format!("{:>6} |", "…")));
    }
    lines.extend(escape_controls(&finding.body).lines().map(|line| format!("  {line}").trim_end().to_owned()));
    if let Some(suggestion) = &finding.suggestion {
        lines.push("  Suggestion:".into());
        lines.extend(
            escape_controls(suggestion).lines().map(|line| format!("  {}", styled(format!("+ {line}")).green())),
        );
    }
    lines.join("\n")
}
