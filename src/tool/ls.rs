//! `ls`: the entries of one folder.

use std::collections::BinaryHeap;

use serde_json::json;

use super::arguments::spec;
use super::context::Intent;
use super::file_tool::{Call, Definition};
use super::page::{MAX_LINES, list};
use crate::protocol::ToolOutput;

const DEFAULT_LIMIT: usize = 500;

pub(super) const DEFINITION: Definition = Definition {
    spec: || {
        let properties = json!({
            "path": {"type": "string"},
            "limit": {"type": "integer", "description": format!("Default {DEFAULT_LIMIT}")},
        });
        spec("ls", "List a folder, hidden entries included. Folders end in /.", properties, &[])
    },
    is_read_only: true,
    run,
};

fn run(call: &Call) -> Result<ToolOutput, String> {
    let given = call.arguments.folder()?;
    let limit = call.arguments.count("limit")?.unwrap_or(DEFAULT_LIMIT);
    let folder = call.context.resolve(&given, Intent::Read)?;
    // Only the names that could be shown are held, however many there are.
    let mut first = BinaryHeap::new();
    for entry in folder.read_dir().map_err(|cause| format!("cannot list {given}: {cause}"))?.flatten() {
        call.check_cancel()?;
        first.push((entry.file_name().to_ascii_lowercase(), entry.file_name()));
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
