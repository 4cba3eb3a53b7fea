//! Typed output: the schema as a user gives it.

use std::path::Path;

use serde_json::Value;

use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::{Error, Kind, Result, Schema};
use crate::session::upload::read_file;

/// It is sent with every request.
const MAX_SCHEMA_BYTES: usize = 1 << 20;

/// `given` is JSON if it opens with a brace, and else the path of a file.
pub fn read_schema(given: &str) -> Result<Schema> {
    let is_inline = given.trim_start().starts_with('{');
    let name = if is_inline { "the schema".into() } else { format!("the schema {given}") };
    let bytes = if is_inline { given.into() } else { read_file(Path::new(given))? };
    if bytes.len() > MAX_SCHEMA_BYTES {
        return Err(Error::new(Kind::InputTooLarge, format!("{name} is larger than the limit of 1 MiB"))
            .with_hint("keep only what describes the answer"));
    }
    let wrong = |fault: String| {
        Error::new(Kind::InvalidInput, format!("{name} {fault}")).with_hint(
            r#"give a JSON Schema such as {"type": "object", "required": ["ok"]}, whose every `$ref` starts with `#`"#,
        )
    };
    let text = decode_text(&bytes).ok_or_else(|| wrong("is not text".into()).with_hint(SAVE_AS_UTF8))?;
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
