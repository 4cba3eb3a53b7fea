//! A review in the formats that CI systems read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::comment_text::{inline, prose};
use crate::render::words::escape_controls;
use crate::review::{Finding, Review, SEVERITIES, Severity};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The names of the three severities in one format, from low to high.
fn named(severity: Severity, names: [&str; 3]) -> &str {
    names[severity as usize]
}

fn message(finding: &Finding) -> String {
    format!("{}\n\n{}", finding.title, finding.body).trim().to_owned()
}

fn rule(severity: &str) -> String {
    format!("vis/{severity}")
}

/// Workflow commands, one to a line.
pub fn github_annotations(review: &Review) -> String {
    let data = |text: &str| escape_controls(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |finding: &Finding| {
        let level = named(finding.severity, ["notice", "warning", "error"]);
        let (file, title) = (property(&finding.path), property(&finding.title));
        let text = data(if finding.body.is_empty() { &finding.title } else { &finding.body });
        format!("::{level} file={file},line={},endLine={},title={title}::{text}\n", finding.line, finding.last_line())
    };
    review.findings.iter().map(annotation).collect()
}

/// SARIF 2.1.0, as GitHub's code scanning takes it.
pub fn sarif(review: &Review) -> Value {
    let level = |severity| named(severity, ["note", "warning", "error"]);
    let location = |path: &str| json!({"uri": utf8_percent_encode(path, NOT_IN_PATH).to_string()});
    // Braces would be taken for placeholders, and brackets for links.
    let plain = |text: &str| text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]");
    let result = |finding: &Finding| {
        let uri = location(&finding.path);
        let region = json!({"startLine": finding.line, "endLine": finding.last_line()});
        let mut result = json!({
            "ruleId": rule(finding.severity.as_str()),
            "level": level(finding.severity),
            "message": {"text": plain(&message(finding))},
            "locations": [{"physicalLocation": {"artifactLocation": uri, "region": region}}],
            "partialFingerprints": {"primaryLocationLineHash": finding.fingerprint},
        });
        if let Some(code) = &finding.suggestion {
            let replacement = json!({"deletedRegion": region, "insertedContent": {"text": code}});
            result["fixes"] = json!([{"artifactChanges": [{"artifactLocation": uri, "replacements": [replacement]}]}]);
        }
        result
    };
    let rules = SEVERITIES.iter().map(|severity| {
        let text = json!({"text": format!("A finding of {severity} severity in a model's review")});
        json!({"id": rule(severity), "shortDescription": text, "fullDescription": text, "help": text})
    });
    let notifications = review.skipped.iter().map(|skipped| {
        json!({
            "level": "note",
            "message": {"text": format!("Not reviewed: {}", skipped.reason.in_words())},
            "locations": [{"physicalLocation": {"artifactLocation": location(&skipped.path)}}],
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "vis", "version": VERSION, "rules": rules.collect::<Value>()}},
            "invocations": [{
                "executionSuccessful": review.is_complete(),
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "results": review.findings.iter().map(result).collect::<Value>(),
        }],
    })
}

/// GitLab's Code Quality report.
pub fn code_quality(review: &Review) -> Value {
    let issue = |finding: &Finding| {
        json!({
            "description": message(finding),
            "check_name": rule(finding.severity.as_str()),
            "fingerprint": finding.fingerprint,
            "severity": named(finding.severity, ["minor", "major", "critical"]),
            "location": {"path": finding.path, "lines": {"begin": finding.line, "end": finding.last_line()}},
        })
    };
    review.findings.iter().map(issue).collect()
}

/// reviewdog's format. It posts a message as a comment, so that is made as safe as ours are.
pub fn rdjson(review: &Review) -> Value {
    let diagnostic = |finding: &Finding| {
        let range = json!({"start": {"line": finding.line}, "end": {"line": finding.last_line()}});
        let suggestions = finding.suggestion.iter().map(|code| json!({"range": range, "text": code}));
        let (title, body) = (inline(&finding.title), prose(&finding.body));
        json!({
            "message": format!("{title}\n\n{body}").trim(),
            "severity": named(finding.severity, ["INFO", "WARNING", "ERROR"]),
            "code": {"value": rule(finding.severity.as_str())},
            "location": {"path": finding.path, "range": range},
            "suggestions": suggestions.collect::<Value>(),
        })
    };
    json!({"source": {"name": "vis"}, "diagnostics": review.findings.iter().map(diagnostic).collect::<Value>()})
}
