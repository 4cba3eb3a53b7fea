//! Runs the commands of `--verify`. The model may have edited what they run, so they are confined too.

use std::sync::Arc;

use super::ToolContext;
use super::bash::{exit_note, start};
use super::page::with_note;
use crate::protocol::{Cancel, Error, Kind, Result, Verdict};
use crate::sandbox::{Denial, Sandbox};

/// How much of the end of a command's output is kept.
const TAIL_BYTES: usize = 8 << 10;

pub struct Verifier {
    context: Arc<ToolContext>,
    /// In place of the turn's own.
    wider: Option<Sandbox>,
}

pub struct Verification {
    pub verdict: Verdict,
    /// The end of it, and how the command failed.
    pub output: String,
    /// If the failure looks like the sandbox's doing, what would allow it.
    pub denial: Option<String>,
}

impl Verifier {
    pub fn new(context: Arc<ToolContext>, wider: Option<Sandbox>) -> Result<Self> {
        let verifier = Self { context, wider };
        verifier.sandbox().can_run_commands().map_err(|lack| {
            Error::new(Kind::Usage, format!("--verify cannot confine its commands, since {lack}"))
                .with_hint("`--verify-allow all` runs them unconfined")
        })?;
        Ok(verifier)
    }

    pub async fn run(&self, command: &str, cancel: &Cancel) -> Result<Verification> {
        let cwd = self.context.workspace.cwd();
        let started = self.context.before_command(cancel).await.and_then(|()| start(self.sandbox(), command, cwd));
        cancel.check()?;
        let mut running = started.map_err(|cause| Error::new(Kind::Io, format!("cannot verify: {cause}")))?;
        let (mut redacting, mut tail) = (self.context.redactor.stream(), Vec::new());
        let mut keep = |bytes: &[u8]| {
            tail.extend_from_slice(&redacting.push(bytes));
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        };
        let exit = tokio::select! {
            biased;
            reason = cancel.cancelled() => return Err(reason.into()),
            exit = running.wait(&mut keep) => exit,
        };
        let cut = if tail.len() == TAIL_BYTES { "…" } else { "" };
        tail.extend(redacting.finish());
        let output = format!("{cut}{}", String::from_utf8_lossy(&tail).replace('\0', "\u{FFFD}"));
        let Some(note) = exit_note(exit) else {
            return Ok(Verification { verdict: Verdict::Passed, output, denial: None });
        };
        let denial = Denial::in_output(command, &output, true, self.sandbox().policy(), cwd).map(|denial| {
            format!("the sandbox seems to have stopped a check: {denial}").replace("`--allow ", "`--verify-allow ")
        });
        Ok(Verification { verdict: Verdict::Failed, output: with_note(&output, &note), denial })
    }

    /// Ends all that the turn's commands and earlier checks left running.
    pub fn end_commands(&self) {
        self.context.sandbox.end_commands();
        self.wider.iter().for_each(Sandbox::end_commands);
    }

    fn sandbox(&self) -> &Sandbox {
        self.wider.as_ref().unwrap_or(&self.context.sandbox)
    }
}
