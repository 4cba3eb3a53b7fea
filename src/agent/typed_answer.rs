//! The value in an answer that must fit a schema, and what the model is told of that.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use crate::protocol::{Error, Kind, MAX_NESTING, Result, Schema, is_too_deep};

/// How often an answer that does not fit the schema is sent back, for each time that the model finishes.
pub(super) const SCHEMA_ROUNDS: u32 = 3;

pub(super) fn demand(schema: &Schema) -> String {
    let demand = "Your last message must be one JSON value that fits this JSON Schema, and nothing else";
    format!("{demand}:\n{}", schema.as_value())
}

pub(super) fn correction(violations: &[String]) -> String {
    let violations = violations.join("\n- ");
    format!("Your answer does not fit the schema:\n- {violations}\nReply with the corrected JSON value alone.")
}

pub(super) fn never_fits(violations: &[String]) -> Error {
    let message = format!("the answer does not fit the schema after {} tries", SCHEMA_ROUNDS + 1);
    Error::new(Kind::SchemaFailed, format!("{message}:\n  {}", violations.join("\n  ")))
        .with_hint("the record's `answer` holds the last try; loosen the schema, or pick a stronger model")
}

/// The value that the answer gives, or what is wrong with it. The last fenced JSON counts, since a
/// model that corrects itself leaves its first try above.
pub(super) fn value_in(answer: &str, schema: &Schema) -> Result<Value, Vec<String>> {
    let parse = |text: &str| serde_json::from_str::<Value>(text.trim().trim_start_matches('\u{FEFF}'));
    let value = parse(answer).or_else(|cause| {
        let fenced = code_blocks(answer).iter().rev().find_map(|code| parse(code).ok());
        let closing = || answer.match_indices(['{', '[']).filter(|(at, _)| answer[..*at].ends_with('\n'));
        let value = fenced.or_else(|| parse(&answer[closing().next()?.0..]).ok());
        value.ok_or_else(|| vec![format!("it is not JSON: {cause}")])
    })?;
    if is_too_deep(&value) {
        return Err(vec![format!("it is nested more than {MAX_NESTING} deep")]);
    }
    let violations = schema.violations(&value);
    if violations.is_empty() { Ok(value) } else { Err(violations) }
}

/// Whether the answer is JSON with no word around it, in a fence or not.
pub(super) fn is_value_alone(answer: &str) -> bool {
    let fenced = answer.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    serde_json::from_str::<serde::de::IgnoredAny>(fenced.unwrap_or(answer)).is_ok()
}

fn code_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::<String>::new();
    let mut is_inside = false;
    for event in Parser::new(markdown) {
        match (event, blocks.last_mut()) {
            (Event::Start(Tag::CodeBlock(_)), _) => {
                blocks.push(String::new());
                is_inside = true;
            }
            (Event::Text(text), Some(block)) if is_inside => block.push_str(&text),
            _ => is_inside = false,
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_value_is_found_however_the_model_wraps_it() {
        let schema = Schema::new(json!({"required": ["n"]})).unwrap();
        for answer in [
            " {\"n\": \"```\"}\n",
            "```json\n{\"n\": \"```\"}\n```",
            "Here:\r\n\r\n~~~\r\n{\"n\":\r\n \"```\"}\r\n~~~\r\nDone.",
            "```\n{\"n\": 0}\n```\nRather:\n```JSON\n{\"n\": \"```\"}\n```\n```sh\nls\n```",
            "The result:\n{\"n\": \"```\"}",
        ] {
            assert_eq!(value_in(answer, &schema), Ok(json!({"n": "```"})), "{answer}");
        }
        for answer in ["", "no {\"n\": 1} here", "{\"n\": 1", "{\"m\": 1}", "```\n{\"n\": 1}\n```\n```\n{}\n```"] {
            assert!(value_in(answer, &schema).is_err(), "{answer}");
        }
    }
}
