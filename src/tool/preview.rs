//! What `edit` or `write` would make of a file, for hooks that check or repair it first.

use serde_json::{Value, json};

use super::rewrite::{DIFF_TIMEOUT, load};
use super::{ToolContext, edit};
use crate::sandbox::Access;

/// `spans` are the first and last line of each changed part of `after`, from 1. None if the call would fail. May block.
pub fn preview(context: &ToolContext, tool: &str, input: &Value) -> Option<Value> {
    let _writing = context.changes.writing();
    let path = context.resolve(input["path"].as_str()?, Access::Write).ok()?;
    let file = load(context, &path).ok();
    let after = if tool == "edit" { edit::outcome(file.as_ref()?, input)? } else { input["content"].as_str()?.into() };
    let before = file.as_ref().map_or("", |file| file.text());
    let lines = similar::TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, &after);
    let changed = lines.ops().iter().filter(|op| op.tag() != similar::DiffTag::Equal).map(|op| op.new_range());
    let spans: Vec<_> = changed.map(|range| [range.start + 1, range.end.max(range.start + 1)]).collect();
    Some(json!({"path": path.to_string_lossy(), "before": before, "after": after, "spans": spans}))
}
