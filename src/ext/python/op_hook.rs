//! An op hook as an extension declares it, and the tools that it is for.

use serde::{Deserialize, Serialize};

use super::Interpreter;

pub(super) const GATE: &str = "fs_access";
pub(super) const PATCH: &str = "patch";
const SHELL: &str = "shell";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpHook {
    pub ops: Vec<String>,
    pub phase: String,
    pub doc: String,
}

impl OpHook {
    pub fn named_tools(&self) -> Vec<String> {
        let is_tool =
            |op: &&String| !op.contains('*') && ![GATE, PATCH, SHELL, Interpreter::NAME].contains(&op.as_str());
        self.ops.iter().filter(is_tool).cloned().collect()
    }

    /// A pattern is for tools alone, and not for the operations that have names of their own.
    pub fn is_for(&self, tool: &str) -> bool {
        let is_plain_tool = op_of(tool) == tool && tool != Interpreter::NAME;
        let fits = |pattern: &str| globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(tool));
        self.ops.iter().any(|op| op == tool || op == op_of(tool) || is_plain_tool && op.contains('*') && fits(op))
    }
}

/// The SDK's name for what the tool does.
pub(super) fn op_of(tool: &str) -> &str {
    match tool {
        "edit" | "write" => PATCH,
        "bash" => SHELL,
        other => other,
    }
}
