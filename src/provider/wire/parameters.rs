//! A tool's schema in a form that providers take. One that they refuse fails every request.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::Wire;

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Claude's reasoning is signed against the tools, so it gets no change that only the others need.
pub fn accepted(wire: Wire, schema: &Value) -> Cow<'_, Value> {
    let mut schema = object_schema(schema);
    if wire != Wire::Messages {
        if let Some(root) = schema.to_mut().as_object_mut() {
            root.retain(|keyword, _| keyword != "enum" && keyword != "not");
        }
        give_arrays_items(schema.to_mut());
    }
    schema
}

/// OpenAI refuses an array without `items`, which JSON Schema allows and MCP servers do write.
fn give_arrays_items(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let is_array =
        |kind: &Value| kind == "array" || kind.as_array().is_some_and(|kinds| kinds.contains(&json!("array")));
    if keywords.get("type").is_some_and(is_array) {
        keywords.entry("items").or_insert_with(|| json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(give_arrays_items);
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(listed)) => {
                listed.iter_mut().for_each(give_arrays_items);
            }
            ("items" | "additionalProperties", inner) => give_arrays_items(inner),
            _ => {}
        }
    }
}

/// The root must be a plain object, so alternatives there become one that has the properties of all.
fn object_schema(schema: &Value) -> Cow<'_, Value> {
    let is_plain = schema["type"] == "object" && schema["properties"].is_object();
    if is_plain && COMBINATORS.iter().all(|key| schema.get(key).is_none()) {
        return Cow::Borrowed(schema);
    }
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    for key in COMBINATORS {
        root.shift_remove(key);
        let branches = schema[key].as_array().into_iter().flatten();
        for (name, property) in branches.filter_map(|branch| branch["properties"].as_object()).flatten() {
            match properties.get_mut(name) {
                Some(known) if known != property => *known = json!({"anyOf": [known, property]}),
                _ => drop(properties.insert(name.clone(), property.clone())),
            }
        }
    }
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());
    Cow::Owned(root.into())
}
