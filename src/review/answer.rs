//! What the model answers, and how its findings are placed in the change.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::change::Change;
use super::record::{Finding, SEVERITIES, Severity};
use crate::protocol::{Schema, sha256_hex};
use crate::secret::MARK;

#[derive(Deserialize)]
struct Answer {
    summary: String,
    findings: Vec<AnsweredFinding>,
}

#[derive(Deserialize)]
struct AnsweredFinding {
    path: String,
    line: u32,
    end_line: Option<u32>,
    severity: Severity,
    title: String,
    body: String,
    suggestion: Option<String>,
}

/// An answer fits only if each of its places exists in `change`.
pub fn schema(change: Arc<Change>) -> Schema {
    let finding = json!({
        "type": "object",
        "properties": {
            "path": {"type": "string"},
            "line": {"type": "integer", "minimum": 1},
            "end_line": {"type": ["integer", "null"]},
            "severity": {"enum": SEVERITIES},
            "title": {"type": "string"},
            "body": {"type": "string"},
            "suggestion": {"type": ["string", "null"]},
        },
        "required": ["path", "line", "severity", "title", "body"],
    });
    let answer = json!({
        "type": "object",
        "properties": {"summary": {"type": "string"}, "findings": {"type": "array", "items": finding}},
        "required": ["summary", "findings"],
    });
    let schema = Schema::new(answer).expect("this schema is valid");
    schema.with_check(move |value| read(&change, value).err().unwrap_or_default())
}

/// The summary and the findings, or what the model must correct.
pub fn read(change: &Change, value: &Value) -> Result<(String, Vec<Finding>), Vec<String>> {
    let answer: Answer = serde_path_to_error::deserialize(value).map_err(|cause| vec![cause.to_string()])?;
    let (mut findings, mut faults) = (Vec::new(), Vec::new());
    for (index, finding) in answer.findings.into_iter().enumerate() {
        match place(change, finding) {
            Ok(finding) => findings.push(finding),
            Err(fault) => faults.push(format!("at /findings/{index}: {fault}")),
        }
    }
    if faults.is_empty() { Ok((answer.summary.trim().to_owned(), findings)) } else { Err(faults) }
}

fn place(change: &Change, found: AnsweredFinding) -> Result<Finding, String> {
    let in_root = std::path::Path::new(&found.path).strip_prefix(change.root()).ok().and_then(|path| path.to_str());
    let path = in_root.unwrap_or(&found.path).trim_start_matches("./");
    let diff = change.files.iter().find(|file| file.path == path);
    let other = if diff.is_none() { change.other_file(path) } else { None };
    let Some(text) = diff.map(|diff| &diff.text).or(other.as_ref()) else {
        return Err(format!("there is no text file {path:?}; give a path from the top of the repository"));
    };
    let (first, last, count) = (found.line, found.end_line.unwrap_or(found.line), text.lines.len());
    if last < first {
        return Err(format!("`end_line` {last} comes before `line` {first}"));
    }
    // A file that was emptied can still be the subject of a finding.
    if last as usize > count.max(1) {
        return Err(format!("{path:?} has no line {last}: its last line is {count}"));
    }
    let title = found.title.split_whitespace().collect::<Vec<_>>().join(" ");
    if title.is_empty() {
        return Err("`title` is empty".into());
    }

    let code: Vec<_> = text.lines.iter().take(last as usize).skip(first as usize - 1).cloned().collect();
    let first_words: Vec<_> = code.first().into_iter().flat_map(|line| line.split_whitespace()).collect();
    // A renamed file counts by its old path, which stays the same from one push to the next.
    let identity = json!([diff.map_or(path, |diff| &diff.old_path), first_words]);
    let line_end = if text.has_crlf { "\r\n" } else { "\n" };
    let is_deleted = diff.is_some_and(|diff| diff.is_deleted);
    let suggested = found.suggestion.filter(|text| !is_deleted && is_applicable(text, &code));
    Ok(Finding {
        path: path.to_owned(),
        line: first,
        end_line: (last > first).then_some(last),
        severity: found.severity,
        title,
        body: found.body.trim().to_owned(),
        suggestion: suggested.map(|text| text.lines().collect::<Vec<_>>().join(line_end)),
        fingerprint: sha256_hex(identity.to_string().as_bytes())[..16].to_owned(),
        is_in_diff: diff.is_some_and(|diff| diff.hunks.iter().any(|it| it.contains(&first) && it.contains(&last))),
        code,
    })
}

/// Models write an empty text where they mean none, and applying the mark of a redaction would destroy the secret.
fn is_applicable(suggestion: &str, code: &[String]) -> bool {
    !suggestion.trim().is_empty() && !suggestion.contains(MARK) && !suggestion.lines().eq(code)
}

/// Drops what two parts both found. Findings on equal lines get `-2`, `-3` and so on after their fingerprint.
pub fn without_repeats(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut kept, mut counts) = (Vec::<Finding>::new(), HashMap::new());
    for finding in findings {
        if !kept.iter().any(|it| (&it.path, it.line, &it.title) == (&finding.path, finding.line, &finding.title)) {
            kept.push(finding);
        }
    }
    let mut by_line: Vec<_> = kept.iter_mut().collect();
    by_line.sort_by(|one, other| (one.line, &one.title).cmp(&(other.line, &other.title)));
    for finding in by_line {
        let count = *counts.entry(finding.fingerprint.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            finding.fingerprint += &format!("-{count}");
        }
    }
    kept
}
