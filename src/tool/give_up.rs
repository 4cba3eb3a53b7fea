//! `give_up`: the model says that the task cannot be done. The loop ends the turn once it sees the call.

use serde_json::json;

use super::arguments::spec;
use super::file_tool::{FileCall, FileToolDefinition};
use crate::protocol::{GIVE_UP, ToolOutput, ToolSpec};

pub(super) const DEFINITION: FileToolDefinition = FileToolDefinition::read_only(tool_spec, run);

fn tool_spec() -> ToolSpec {
    let description = "End the turn as failed, if the task cannot be done. Never claim success instead.";
    spec(GIVE_UP, description, json!({"reason": {"type": "string"}}), &["reason"])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    if call.is_from_code {
        return Err(format!("code cannot end the turn; call {GIVE_UP} as a tool"));
    }
    call.arguments.text("reason").map(|_| ToolOutput::text("The turn has ended."))
}
