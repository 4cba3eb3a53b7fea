//! The built-in tools. Their names and arguments are pi's, since hooks in the wild match on them.

mod arguments;
mod bash;
mod capture;
mod command;
mod context;
mod edit;
mod excerpt;
mod failure_line;
mod file_tool;
mod find;
mod give_up;
mod grep;
mod kept_output;
mod ls;
mod near_match;
mod output_kind;
mod page;
mod preview;
mod read;
mod repeated_lines;
mod rewrite;
mod routine_lines;
mod setup;
pub mod shell;
mod terminal;
mod tracked;
mod verifier;
mod walk;
mod write;

use std::sync::Arc;

pub use bash::{NO_OUTPUT, TIMEOUT_DESCRIPTION};
pub use capture::fit_to_page;
pub use command::{exit_note, start_with};
pub use context::{TimeLimits, ToolContext};
pub use page::{cut_to_size, with_note};
pub use preview::preview;
pub use setup::run_setup;
pub use tracked::Tracked;
pub use verifier::{Verification, Verifier};
pub use write::UNSEEN_FILE;

use serde_json::Value;

use crate::protocol::{GIVE_UP, Presentation, Tool, ToolSpec};

/// A turn with no list of tools gets these and `give_up`.
pub const DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];
pub const ALL_TOOLS: [&str; 8] = ["read", "bash", "edit", "write", "grep", "find", "ls", GIVE_UP];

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

/// The presenter and the presentation of a call. Its output and its diff are in its block, and are not repeated.
pub fn present(name: &str, input: &Value) -> Option<(&'static str, Presentation)> {
    let (presenter, headline, subject) = match name {
        "read" => ("observation", "Read", "path"),
        "bash" => ("shell", "Shell", "command"),
        "edit" => ("patch", "Edit", "path"),
        "write" => ("patch", "Write", "path"),
        "grep" => ("observation", "Search", "pattern"),
        "find" => ("list", "Find", "pattern"),
        "ls" => ("list", "List", "path"),
        GIVE_UP => ("generic", "Give up", "reason"),
        _ => return None,
    };
    Some((presenter, Presentation::line(headline, input[subject].as_str().unwrap_or_default())))
}

fn file_tool(name: &str) -> Option<file_tool::FileToolDefinition> {
    Some(match name {
        "read" => read::DEFINITION,
        "edit" => edit::DEFINITION,
        "write" => write::DEFINITION,
        "grep" => grep::DEFINITION,
        "find" => find::DEFINITION,
        "ls" => ls::DEFINITION,
        GIVE_UP => give_up::DEFINITION,
        _ => return None,
    })
}
