//! Typed output: the schema as a user gives it, and the value in a model's answer.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use super::read_file;
use crate::file::decode_text;
use crate::protocol::{Error, Kind, MOST_NESTING, Result, Schema, is_too_deep};

/// It is sent with every request.
const MOST_SCHEMA_BYTES: usize = 1 << 20;

/// `given` is JSON if it opens with a brace, and else the path of a file.
pub fn read_schema(given: &str) -> Result<Schema> {
    let is_inline = given.trim_start().starts_with('{');
    let name = if is_inline { "the schema".into() } else { format!("the schema {given}") };
    let bytes = if is_inline { given.into() } else { read_file(Path::new(given))? };
    if bytes.len() > MOST_SCHEMA_BYTES {
        return Err(Error::new(Kind::InputTooLarge, format!("{name} is larger than the limit of 1 MiB"))
            .with_hint("keep only what describes the answer"));
    }
    let wrong = |fault: String| {
        Error::new(Kind::InvalidInput, format!("{name} {fault}")).with_hint(
            r#"give a JSON Schema such as {"type": "object", "required": ["ok"]}, whose every `$ref` starts with `#`"#,
        )
    };
    let text = decode_text(&bytes).ok_or_else(|| wrong("is not text".into()))?;
    let value: Value = serde_json::from_str(&text).map_err(|cause| wrong(format!("is not JSON: {cause}")))?;
    if value.as_object().is_some_and(|fields| !fields.is_empty() && !fields.keys().any(|key| constrains(key))) {
        return Err(wrong("has no `type` or other keyword, so any answer would fit it".into()));
    }
    Schema::new(value).map_err(|fault| wrong(format!("cannot be used: {fault}")))
}

/// Tells a schema from a sample of the answer, or from a provider's wrapper around a schema.
fn constrains(keyword: &str) -> bool {
    let keywords = "type properties required items prefixItems enum const allOf anyOf oneOf not if $ref $dynamicRef \
        additionalProperties patternProperties propertyNames dependentRequired dependentSchemas dependencies \
        contains pattern format multipleOf uniqueItems unevaluatedItems unevaluatedProperties minimum maximum \
        exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties";
    keywords.split_whitespace().any(|known| known == keyword)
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
        return Err(vec![format!("it is nested more than {MOST_NESTING} deep")]);
    }
    Some(schema.violations(&value)).filter(|found| !found.is_empty()).map_or(Ok(value), Err)
}

fn code_blocks(markdown: &str) -> Vec<String> {
    let (mut blocks, mut is_inside) = (Vec::<String>::new(), false);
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
        let schema = read_schema(r#"{"required": ["n"]}"#).unwrap();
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
