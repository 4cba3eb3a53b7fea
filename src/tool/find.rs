//! `find`: paths that match a glob.

use serde_json::json;

use super::arguments::spec;
use super::file_tool::{FileCall, FileToolDefinition};
use super::page::list;
use super::walk::{self, Glob};
use crate::protocol::{ToolOutput, ToolSpec};

const DEFAULT_LIMIT: usize = 1000;

pub(super) const DEFINITION: FileToolDefinition = FileToolDefinition::read_only(tool_spec, run);

fn tool_spec() -> ToolSpec {
    let properties = json!({
        "pattern": {"type": "string", "description": "Like *.rs or src/**/*.ts"},
        "path": {"type": "string", "description": "Folder to search"},
        "limit": {"type": "integer", "description": format!("Default {DEFAULT_LIMIT}")},
    });
    spec("find", "Find files and folders by glob. Skips what git ignores.", properties, &["pattern"])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let glob = Glob::new(&call.arguments.text("pattern")?)?;
    let limit = call.arguments.count("limit")?.unwrap_or(DEFAULT_LIMIT);
    let top = walk::start(call)?;
    let found = walk::entries(call, &top).skip(1).filter(|entry| glob.matches(&top, &entry.path));
    let names =
        found.map(|entry| call.context.workspace.display(&entry.path) + if entry.kind.is_dir() { "/" } else { "" });
    let output = list(names, limit, "No files match.");
    call.check_cancel().map(|()| output)
}
