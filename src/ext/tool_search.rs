//! For a turn with many tools: one tool that finds the others, and one that calls them. Unlike
//! adding what was found to the request, this keeps its prefix, and so the provider's cache.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{ToolEntry, Visibility};
use crate::protocol::{Call, Tool, ToolOutput, ToolSpec};

const MAX_LISTED: usize = 40;
const MAX_FOUND: usize = 8;
const FIND: &str = "find_tools";
pub(super) const CALL: &str = "call_tool";

pub(super) fn hide_behind_search_if_many(entries: &mut Vec<ToolEntry>) {
    if entries.iter().filter(|entry| entry.visibility == Visibility::Listed).count() <= MAX_LISTED {
        return;
    }
    let listed = entries.iter_mut().filter(|entry| entry.visibility == Visibility::Listed);
    let specs = listed.map(|entry| {
        entry.visibility = Visibility::Searched;
        entry.tool.spec()
    });
    let finder = FindTools { specs: specs.collect() };
    entries.push(ToolEntry::new(FIND.into(), Arc::new(finder), Visibility::Listed));
}

pub(super) fn call_spec() -> ToolSpec {
    let properties = json!({"name": {"type": "string"}, "arguments": {"type": "object"}});
    ToolSpec {
        name: CALL.into(),
        description: format!("Call a tool that {FIND} gave, with arguments that fit its input_schema."),
        input_schema: json!({"type": "object", "properties": properties, "required": ["name"]}),
    }
}

pub(super) fn inner_call(mut input: Value) -> (String, Value) {
    let arguments = match input["arguments"].take() {
        Value::Null => json!({}),
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        given => given,
    };
    (input["name"].as_str().unwrap_or_default().to_owned(), arguments)
}

struct FindTools {
    specs: Vec<ToolSpec>,
}

#[async_trait]
impl Tool for FindTools {
    fn spec(&self) -> ToolSpec {
        let families: BTreeSet<_> = self.specs.iter().filter_map(|spec| Some(spec.name.split_once('.')?.0)).collect();
        let families = Vec::from_iter(families).join(", ");
        let families = if families.is_empty() { families } else { format!(" ({families})") };
        ToolSpec {
            name: FIND.into(),
            description: format!("Search {} more tools{families} by keywords. Run one with {CALL}.", self.specs.len()),
            input_schema: json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
        }
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn run(&self, input: Value, _: &Call<'_>) -> ToolOutput {
        let query = input["query"].as_str().unwrap_or_default().to_lowercase();
        let mut found: Vec<_> = self.specs.iter().map(|spec| (score(spec, &query), spec)).collect();
        found.retain(|(score, _)| *score > 0);
        found.sort_by_key(|(score, _)| Reverse(*score));
        if found.is_empty() {
            let names: Vec<_> = self.specs.iter().map(|spec| spec.name.as_str()).collect();
            return ToolOutput::text(format!("Nothing matches. Search for one of these names: {}", names.join(", ")));
        }
        let lines: Vec<_> = found.iter().take(MAX_FOUND).map(|(_, spec)| json!(spec).to_string()).collect();
        ToolOutput::text(lines.join("\n"))
    }
}

fn score(spec: &ToolSpec, query: &str) -> usize {
    let (name, description) = (spec.name.to_lowercase(), spec.description.to_lowercase());
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let by_word = words.map(|word| 3 * usize::from(name.contains(word)) + usize::from(description.contains(word)));
    by_word.sum::<usize>() + 100 * usize::from(name == query.trim())
}
