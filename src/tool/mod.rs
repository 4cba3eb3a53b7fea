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
mod walk;
mod write;

use std::sync::Arc;

pub use context::ToolContext;

use crate::protocol::Tool;

pub const DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];
pub const ALL_TOOLS: [&str; 7] = ["read", "bash", "edit", "write", "grep", "find", "ls"];

pub fn builtin(name: &str, context: &Arc<ToolContext>) -> Option<Arc<dyn Tool>> {
    let context = Arc::clone(context);
    let definition = match name {
        "bash" => return Some(Arc::new(bash::Bash { context })),
        "read" => read::DEFINITION,
        "edit" => edit::DEFINITION,
        "write" => write::DEFINITION,
        "grep" => grep::DEFINITION,
        "find" => find::DEFINITION,
        "ls" => ls::DEFINITION,
        _ => return None,
    };
    Some(Arc::new(file_tool::FileTool { definition, context }))
}
