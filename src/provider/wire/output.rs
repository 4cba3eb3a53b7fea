//! Asking a provider to hold its reply to a schema.
//!
//! Providers enforce only a part of JSON Schema, and refuse a request with any more. The caller
//! validates the reply anyway, so it is safe to send a schema with its bounds left out.

use serde_json::{Map, Value, json};

use super::Wire;
use crate::protocol::Request;

/// These say what shape a value has, and every provider takes them.
const SHAPES: [&str; 6] = ["type", "enum", "const", "required", "description", "title"];
/// Leaving one of these out only lets more values through.
const BOUNDS: &str = "$schema $comment default examples deprecated readOnly writeOnly format pattern minLength \
    maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems \
    minProperties maxProperties";

/// The fields that ask for the request's schema, where the format and the schema allow that.
pub fn fields(wire: Wire, request: &Request<'_>) -> Option<Map<String, Value>> {
    let whole = request.output_schema.filter(|schema| schema["type"] == "object")?;
    let strict = strict(whole, wire);
    let named = || json!({"name": "output", "strict": strict.is_some(), "schema": strict.as_ref().unwrap_or(whole)});
    let (field, value) = match wire {
        // Most of these servers hold every token to the schema, so the model could call no tool.
        Wire::Chat if !request.tools.is_empty() => return None,
        Wire::Chat => ("response_format", json!({"type": "json_schema", "json_schema": named()})),
        Wire::Responses => {
            let mut format = named();
            format["type"] = "json_schema".into();
            ("text", json!({"format": format}))
        }
        Wire::Messages => ("output_config", json!({"format": {"type": "json_schema", "schema": strict?}})),
    };
    Some(Map::from_iter([(field.to_owned(), value)]))
}

/// None if the schema says something that a provider cannot enforce, and that cannot be left out.
fn strict(schema: &Value, wire: Wire) -> Option<Value> {
    let inner = |schema| strict(schema, wire);
    let mut kept = Map::new();
    for (keyword, value) in schema.as_object()? {
        let value = match keyword.as_str() {
            bound if BOUNDS.split_whitespace().any(|known| known == bound) => continue,
            shape if SHAPES.contains(&shape) => value.clone(),
            "$ref" if value.as_str()?.starts_with('#') => value.clone(),
            "additionalProperties" if *value == false => value.clone(),
            "items" => inner(value)?,
            "anyOf" => value.as_array()?.iter().map(inner).collect::<Option<_>>()?,
            "properties" | "$defs" | "definitions" => {
                value.as_object()?.iter().map(|(name, schema)| Some((name, inner(schema)?))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        kept.insert(keyword.clone(), value);
    }
    let has_type = |name: &str| schema["type"] == name || listed(&schema["type"]).any(|listed| listed == name);
    if has_type("object") {
        let properties = schema["properties"].as_object().filter(|properties| !properties.is_empty())?;
        let are_known = listed(&schema["required"]).all(|name| properties.contains_key(name));
        let are_all = listed(&schema["required"]).count() == properties.len();
        if !are_known || (!are_all && wire != Wire::Messages) {
            return None;
        }
        kept.insert("additionalProperties".into(), false.into());
    }
    let is_typed = ["type", "anyOf", "$ref"].iter().any(|keyword| kept.contains_key(*keyword));
    if wire == Wire::Messages {
        // Claude refuses a list of types beside an `enum`, which says all there is to say.
        if kept.contains_key("enum") && schema["type"].is_array() {
            kept.shift_remove("type");
        }
    } else if kept.contains_key("$ref") {
        // OpenAI refuses a reference with notes beside it.
        kept.retain(|keyword, _| keyword != "description" && keyword != "title");
    }
    (is_typed && (kept.contains_key("items") || !has_type("array"))).then_some(kept.into())
}

fn listed(names: &Value) -> impl Iterator<Item = &str> {
    names.as_array().into_iter().flatten().filter_map(Value::as_str)
}
