//! Whether a session's model has seen a file, by what the store holds of its turns.

use std::path::Path;

use crate::protocol::{Content, Result, ToolBlock, ToolStatus};
use crate::store::{SessionKey, Store};

/// It has if it read, changed or was refused a file that `is_same_file`, or if a prompt, an attached file or a tool's
/// result held the file's `start`.
pub(super) fn has_seen(
    store: &Store,
    session: SessionKey,
    is_same_file: &dyn Fn(&Path) -> bool,
    start: &str,
) -> Result<bool> {
    let shows = |text: &str| !start.is_empty() && text.contains(start);
    let is_about_it = |call: &ToolBlock| {
        let has_shown = matches!(
            (call.tool.as_str(), call.status),
            ("read" | "edit" | "write", ToolStatus::Completed) | ("write", ToolStatus::Failed)
        );
        has_shown && call.input["path"].as_str().is_some_and(|path| is_same_file(Path::new(path)))
    };
    for key in store.all_turns(session)?.into_iter().rev() {
        let mut turn = store.turn(key)?;
        let is_in_calls = turn.content.iter().any(|block| match &block.content {
            Content::Tool(call) => is_about_it(call) || call.output.as_deref().is_some_and(shows),
            _ => false,
        });
        if is_in_calls || shows(&turn.request) {
            return Ok(true);
        }
        for file in turn.attachments.iter_mut().filter_map(|attachment| attachment.for_model.as_mut()) {
            store.load_bytes(file)?;
            if str::from_utf8(&file.bytes).is_ok_and(shows) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
