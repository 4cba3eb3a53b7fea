//! Whether a session's model has seen a file, by what the store holds of its turns.

use std::path::Path;

use crate::protocol::{Content, Result, ToolBlock, ToolStatus};
use crate::store::{SessionKey, Store};
use crate::tool::UNSEEN_FILE;

/// A shorter text may be in a message by chance.
const MIN_RECOGNISED_BYTES: usize = 16;

/// It has if it read, changed or was refused a file that `is_same_file`, or if a prompt, an attached file or a tool's
/// result held all of the file's `text`.
pub(super) fn has_seen(
    store: &Store,
    session: SessionKey,
    is_same_file: &dyn Fn(&Path) -> bool,
    text: &str,
) -> Result<bool> {
    let text = text.trim();
    let shows = |seen: &str| {
        if text.len() < MIN_RECOGNISED_BYTES { !text.is_empty() && seen.trim() == text } else { seen.contains(text) }
    };
    let names_it = |call: &ToolBlock| call.input["path"].as_str().is_some_and(|path| is_same_file(Path::new(path)));
    for key in store.all_turns(session)?.into_iter().rev() {
        let mut turn = store.turn(key)?;
        let is_in_calls = turn.content.iter().any(|block| {
            let Content::Tool(call) = &block.content else { return false };
            // The model has yet to read the results of the reply that is being carried out.
            let is_read = turn.status.is_final() || block.step < turn.iteration_count;
            let output = call.output.as_deref().unwrap_or_default();
            let is_known = match (call.tool.as_str(), call.status) {
                ("write", ToolStatus::Completed) => true,
                ("write", ToolStatus::Failed) => is_read && output.contains(UNSEEN_FILE),
                ("read" | "edit", ToolStatus::Completed) => is_read,
                _ => false,
            };
            is_known && names_it(call) || is_read && shows(output)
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
