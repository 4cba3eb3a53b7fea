//! `ls`: the entries of one folder.

use std::collections::BinaryHeap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{Dir, OFlags};
use serde_json::json;

use super::arguments::spec;
use super::file_tool::{FileCall, FileToolDefinition};
use super::page::{MAX_LINES, list};
use crate::file::linkless;
use crate::protocol::{ToolOutput, ToolSpec};
use crate::sandbox::Access;

const DEFAULT_LIMIT: usize = 500;

pub(super) const DEFINITION: FileToolDefinition = FileToolDefinition::read_only(tool_spec, run);

fn tool_spec() -> ToolSpec {
    let properties = json!({
        "path": {"type": "string"},
        "limit": {"type": "integer", "description": format!("Default {DEFAULT_LIMIT}")},
    });
    spec("ls", "List a folder, hidden entries included. Folders end in /.", properties, &[])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let given = call.arguments.folder()?;
    let limit = call.arguments.count("limit")?.unwrap_or(DEFAULT_LIMIT);
    let folder = call.context.resolve(&given, Access::Read)?;
    let folder = call.context.sandbox.policy().locate(&folder);
    // Only the names that could be shown are held, however many there are.
    let mut first = BinaryHeap::new();
    let entries = linkless::open(&folder, OFlags::DIRECTORY).and_then(|opened| Ok(Dir::new(opened)?));
    for entry in entries.map_err(|cause| format!("cannot list {given}: {cause}"))?.map_while(Result::ok) {
        call.check_cancel()?;
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." {
            first.push((name.to_ascii_lowercase(), name.to_owned()));
        }
        if first.len() > MAX_LINES + 1 {
            first.pop();
        }
    }
    let names = first.into_sorted_vec().into_iter().map(|(_, name)| {
        let mark = if folder.join(&name).is_dir() { "/" } else { "" };
        format!("{}{mark}", name.display())
    });
    Ok(list(names, limit, "The folder is empty."))
}
