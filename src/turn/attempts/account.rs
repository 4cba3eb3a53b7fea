//! What the next model is told of the attempts that have failed.

use crate::protocol::{Turn, escape_input_end};
use crate::turn::checks::listed;

const MAX_FAILURES: usize = 3;
const MAX_MESSAGE_BYTES: usize = 1500;

/// The latest distinct failures. None before the first.
pub(super) fn of(failed: &[Turn]) -> Option<String> {
    let mut failures = Vec::new();
    for failure in failed.iter().rev().filter_map(describe) {
        if failures.len() < MAX_FAILURES && !failures.contains(&failure) {
            failures.push(failure);
        }
    }
    let listed = escape_input_end(&failures.join("\n\n"));
    (!failures.is_empty()).then(|| {
        format!(
            "The request that follows was attempted before, without success. That work was discarded, and the files are as they \
             were. What failed:\n<input>\n{listed}\n</input>"
        )
    })
}

fn describe(turn: &Turn) -> Option<String> {
    let error = turn.error.as_ref().filter(|_| turn.iteration_count > 0)?;
    let message = &error.message[..error.message.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let files = if turn.files_changed.is_empty() { "no file".into() } else { listed(&turn.files_changed) };
    Some(format!("An attempt that changed {files} ended with: {message}"))
}
