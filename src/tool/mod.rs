//! The built-in tools. Their names and arguments are pi's, since hooks in the wild match on them.

mod arguments;
mod bash;
mod capture;
mod context;
mod edit;
mod file_tool;
mod find;
mod grep;
mod ls;
mod page;
mod read;
mod rewrite;
mod tracked;
mod verifier;
mod walk;
mod write;

use std::sync::Arc;

pub use context::ToolContext;
pub use page::cut_to_size;
pub use tracked::Tracked;
pub use verifier::Verifier;

use crate::protocol::{Tool, ToolSpec};

pub const DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];
pub const ALL_TOOLS: [&str; 7] = ["read", "bash", "edit", "write", "grep", "find", "ls"];

pub fn builtin(name: &str, context: &Arc<ToolContext>) -> Option<Arc<dyn Tool>> {
    let context = Arc::clone(context);
    Some(match name {
        "bash" => Arc::new(bash::Bash { context }),
        _ => Arc::new(file_tool::FileTool { definition: file_tool(name)?, context }),
    })
}

/// A tool's spec, and whether it only reads.
pub fn describe(name: &str) -> Option<(ToolSpec, bool)> {
    match name {
        "bash" => Some((bash::bash_spec(), false)),
        _ => file_tool(name).map(|definition| ((definition.spec)(), definition.is_read_only)),
    }
}

fn file_tool(name: &str) -> Option<file_tool::Definition> {
    Some(match name {
        "read" => read::DEFINITION,
        "edit" => edit::DEFINITION,
        "write" => write::DEFINITION,
        "grep" => grep::DEFINITION,
        "find" => find::DEFINITION,
        "ls" => ls::DEFINITION,
        _ => return None,
    })
}
