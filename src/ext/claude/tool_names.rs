//! Claude Code's names for tools and their arguments, which hooks, rules and agents are written in.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::workspace::without_dots;

/// A tool's name here and there, and the arguments whose names differ.
type Spelling = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const TOOLS: [Spelling; 8] = [
    ("bash", "Bash", &[]),
    ("read", "Read", &[("path", "file_path")]),
    ("write", "Write", &[("path", "file_path")]),
    ("edit", "Edit", &[("path", "file_path")]),
    ("grep", "Grep", &[("ignoreCase", "-i"), ("limit", "head_limit")]),
    ("find", "Glob", &[]),
    ("ls", "LS", &[]),
    ("subagent", "Agent", &[("agent", "subagent_type"), ("task", "prompt")]),
];
const MCP_PREFIX: &str = "mcp__";

/// Older files have these names for what is one tool today.
pub(super) fn current_name(name: &str) -> &str {
    match name {
        "Task" => "Agent",
        "MultiEdit" => "Edit",
        _ => name,
    }
}

/// A name that vis does not know stays as it is.
pub(super) fn own_name(name: &str) -> String {
    if let Some(rest) = name.strip_prefix(MCP_PREFIX) {
        return rest.replacen("__", ".", 1);
    }
    let known = TOOLS.iter().find(|(_, theirs, _)| theirs.eq_ignore_ascii_case(current_name(name)));
    known.map_or(name, |(own, ..)| own).to_owned()
}

fn spelling(tool: &str) -> Option<&'static Spelling> {
    let tool = if tool.starts_with("subagent.") { "subagent" } else { tool };
    TOOLS.iter().find(|(own, ..)| *own == tool)
}

pub(super) fn claude_name(tool: &str) -> String {
    match (spelling(tool), tool.split_once('.')) {
        (Some((_, theirs, _)), _) => (*theirs).to_owned(),
        (None, Some((server, name))) => format!("{MCP_PREFIX}{server}__{name}"),
        (None, None) => tool.to_owned(),
    }
}

/// Paths become absolute. Several edits become one, with their texts joined, so that a hook sees them all.
pub(super) fn claude_input(tool: &str, input: &Value, cwd: &Path) -> Value {
    let (Some((own, _, renamed)), Some(fields)) = (spelling(tool), input.as_object()) else { return input.clone() };
    let mut converted = Map::new();
    if let Some(agent) = tool.strip_prefix("subagent.") {
        return json!({"subagent_type": agent, "prompt": fields.values().next()});
    }
    for (key, value) in fields {
        let name = renamed.iter().find(|(own, _)| own == key).map_or(&**key, |(_, theirs)| theirs).to_owned();
        match (*own, &**key, value) {
            (_, "path", Value::String(path)) => _ = converted.insert(name, json!(absolute(path, cwd))),
            ("bash", "timeout", seconds) => {
                _ = converted.insert(name, json!(seconds.as_f64().map(|it| (it * 1e3) as u64)))
            }
            ("edit", "edits", Value::Array(edits)) => {
                let joined = |key| edits.iter().filter_map(|edit| edit[key].as_str()).collect::<Vec<_>>().join("\n");
                converted.insert("old_string".into(), joined("oldText").into());
                converted.insert("new_string".into(), joined("newText").into());
                converted.insert("replace_all".into(), false.into());
            }
            _ => _ = converted.insert(name, value.clone()),
        }
    }
    converted.into()
}

/// The call's input after a hook's `updatedInput`. None if that cannot be told.
pub(super) fn own_input(tool: &str, input: &Value, updated: Map<String, Value>, cwd: &Path) -> Option<Value> {
    let Some((own, _, renamed)) = spelling(tool) else { return Some(updated.into()) };
    let (before, mut input) = (claude_input(tool, input, cwd), input.clone());
    for (key, value) in updated.into_iter().filter(|(key, value)| before[key] != *value) {
        let name = renamed.iter().find(|(_, theirs)| *theirs == key).map_or(&*key, |(own, _)| own);
        match (*own, name) {
            (_, "description" | "run_in_background") => {}
            ("subagent", _) if tool != "subagent" => return None,
            ("bash", "timeout") => input[name] = json!(value.as_f64()? / 1e3),
            ("edit", "old_string" | "new_string") => {
                let [edit] = input["edits"].as_array_mut()?.as_mut_slice() else { return None };
                edit[if name == "old_string" { "oldText" } else { "newText" }] = value;
            }
            _ => input[name] = value,
        }
    }
    Some(input)
}

/// The fields that hooks read most. vis keeps a command's stdout and stderr together.
pub(super) fn claude_response(tool: &str, claude_input: &Value, text: &str) -> Value {
    let path = &claude_input["file_path"];
    match tool {
        "bash" => json!({"stdout": text.trim_end(), "stderr": "", "interrupted": false}),
        "read" => json!({"type": "text", "file": {"filePath": path, "content": text}}),
        "write" => json!({"filePath": path, "content": claude_input["content"]}),
        "edit" => {
            json!({"filePath": path, "oldString": claude_input["old_string"], "newString": claude_input["new_string"]})
        }
        _ => json!({"content": [{"type": "text", "text": text}]}),
    }
}

/// The agents that a call delegates to.
pub(super) fn agents_in<'a>(tool: &'a str, input: &'a Value) -> Vec<&'a str> {
    let steps = ["parallel", "chain"].into_iter().filter_map(|key| input[key].as_array()).flatten();
    let in_steps = steps.flat_map(|step| agents_in("subagent", step));
    let named = tool.strip_prefix("subagent.").or(input["agent"].as_str());
    named.map(|name| name.trim_start_matches("subagent.")).into_iter().chain(in_steps).collect()
}

pub(super) fn absolute(path: &str, cwd: &Path) -> std::path::PathBuf {
    let in_home = path.strip_prefix("~/").or(path.strip_prefix("$HOME/")).zip(dirs::home_dir());
    without_dots(&in_home.map_or_else(|| cwd.join(path), |(rest, home)| home.join(rest)))
}
