//! Forms and live views as lines of text. A change is a new line, since nothing is redrawn.

use serde_json::Value;

use super::words::one_line;
use crate::protocol::EventBody;
use crate::settings::plain;

const MAX_CHARS: usize = 200;
const LISTS: [&str; 5] = ["lines", "rows", "stats", "steps", "links"];

/// Empty for an event of another kind. A form's fields are left to its prompts.
pub fn view_lines(event: &EventBody) -> Vec<String> {
    let lines = match event {
        EventBody::ViewOpen { kind, view, .. } => return document_lines(view, kind == "input"),
        EventBody::ViewPatch { patch, .. } => {
            list(patch, "ops").flat_map(|op| node_lines(op.get("node_spec").unwrap_or(op))).collect()
        }
        EventBody::ViewClose { kind, result, .. } if kind == "live" || result["reason"] != "submitted" => {
            vec![words(result, &["reason", "summary", "error", "note"])]
        }
        _ => Vec::new(),
    };
    lines.iter().map(|line| format!("  │ {}", one_line(line, MAX_CHARS))).collect()
}

pub fn document_lines(view: &Value, is_form: bool) -> Vec<String> {
    let nodes = leaf_nodes(view).into_iter().filter(|node| !(is_form && node["name"].is_string())).flat_map(node_lines);
    let title = format!("  ┌ {}", one_line(&words(view, &["title", "description"]), MAX_CHARS));
    [title].into_iter().chain(nodes.map(|line| format!("  │ {}", one_line(&line, MAX_CHARS)))).collect()
}

/// The view's nodes in order, without the groups that hold them.
pub fn leaf_nodes(view: &Value) -> Vec<&Value> {
    let nodes = list(view, "nodes").chain(list(view, "children"));
    nodes.flat_map(|node| if node["type"] == "group" { leaf_nodes(node) } else { vec![node] }).collect()
}

fn list<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value[key].as_array().into_iter().flatten()
}

/// The lines of a node, or of a change to one.
fn node_lines(node: &Value) -> Vec<String> {
    let progress = node["done"]
        .as_u64()
        .map(|done| format!("{done}{}", node["total"].as_u64().map(|all| format!("/{all}")).unwrap_or_default()));
    let own =
        [words(node, &["label", "title", "text", "detail", "meta", "value"]), progress.unwrap_or_default()].join(" ");
    let own = if node["type"] == "button" { format!("[{}]", own.trim()) } else { own };
    let item = |item: &Value| match item {
        Value::String(line) => line.clone(),
        _ if item["cells"].is_array() => list(item, "cells").map(plain).collect::<Vec<_>>().join(" | "),
        _ => words(item, &["label", "value_text", "target", "detail", "tone"]),
    };
    let items = LISTS.into_iter().flat_map(|key| list(node, key)).map(item);
    own.lines().map(str::to_owned).chain(items).filter(|line| !line.trim().is_empty()).collect()
}

fn words(value: &Value, keys: &[&str]) -> String {
    keys.iter().map(|key| &value[*key]).filter(|field| !field.is_null()).map(plain).collect::<Vec<_>>().join(": ")
}
