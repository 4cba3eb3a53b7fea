//! Runs the command that prepares a draft.

use super::ToolContext;
use super::command::{TAIL_BYTES, host_denial, start, wait_for_check};
use super::page::with_note;
use crate::process::Sandbox;
use crate::protocol::{Cancel, Error, Kind, Result};
use crate::sandbox::Denial;

pub struct SetupFailure {
    /// The end of the output, and how the command failed.
    pub output: String,
    /// If the failure looks like the sandbox's doing, what would allow it.
    pub denial: Option<String>,
}

/// None if the command succeeded. What it leaves running ends with `sandbox`.
pub async fn run_setup(
    context: &ToolContext,
    sandbox: &Sandbox,
    command: &str,
    cancel: &Cancel,
) -> Result<Option<SetupFailure>> {
    loop {
        let failure = run_once(context, sandbox, command, cancel).await?;
        // It may have failed only to remove a mount point.
        if sandbox.free_emptied_layers().is_empty() || failure.is_none() {
            return Ok(failure);
        }
    }
}

async fn run_once(
    context: &ToolContext,
    sandbox: &Sandbox,
    command: &str,
    cancel: &Cancel,
) -> Result<Option<SetupFailure>> {
    let root = context.workspace.root();
    let running =
        start(sandbox, command, root).map_err(|cause| Error::new(Kind::Io, format!("cannot set up: {cause}")))?;
    let (mut redacting, mut tail) = (context.redactor.output_stream(), Vec::new());
    let keep = |bytes: &[u8]| {
        tail.extend_from_slice(&redacting.push(bytes));
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    };
    let failure = wait_for_check(running, keep, context.time_limits.check, cancel).await?;
    tail.extend(redacting.finish());
    let output = String::from_utf8_lossy(&tail);
    let Some(note) = failure else { return Ok(None) };
    let other = || Denial::in_output(command, &output, true, sandbox.policy(), root).map(|it| it.to_string());
    let denial = host_denial(&sandbox.denied_hosts(Some((command, &output))), 0, Some(&output)).or_else(other);
    Ok(Some(SetupFailure { output: with_note(&output, &note), denial }))
}
