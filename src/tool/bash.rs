//! `bash`: runs a command to its end, its timeout or the turn's cancellation.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::ToolContext;
use super::arguments::{Arguments, spec};
use super::capture::OutputCapture;
use super::command::{CommandEnd, exit_note, host_denial, start, wait};
use super::output_kind::OutputKind;
use super::page::with_note;
use crate::process::Running;
use crate::protocol::{Call, Cancel, Tool, ToolOutput, ToolSpec};
use crate::sandbox::Denial;

pub const NO_OUTPUT: &str = "[No output.]";
pub const TIMEOUT_DESCRIPTION: &str = "Seconds. Raise it for a command that takes over a few minutes";

pub(super) struct Bash {
    pub context: Arc<ToolContext>,
}

pub(super) fn bash_spec() -> ToolSpec {
    let properties =
        json!({"command": {"type": "string"}, "timeout": {"type": "number", "description": TIMEOUT_DESCRIPTION}});
    let description = "Run a command in a new shell in the working folder, with no stdin or terminal. Returns \
                       stdout and stderr; if long, their start, failures and end. Background jobs last until the \
                       turn ends; redirect their output to a file.";
    spec("bash", description, properties, &["command"])
}

#[async_trait]
impl Tool for Bash {
    fn spec(&self) -> ToolSpec {
        bash_spec()
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        self.call(&Arguments::new(input, bash_spec), call).await.unwrap_or_else(ToolOutput::error)
    }
}

impl Bash {
    async fn call(&self, arguments: &Arguments, call: &Call<'_>) -> Result<ToolOutput, String> {
        let (script, seconds) = (arguments.text("command")?, arguments.number("timeout")?);
        let changing = self.context.before_sandboxed_command(call.cancel).await?;
        let known = self.context.sandbox.denied_hosts(None).len();
        let running = start(&self.context.sandbox, &script, self.context.workspace.cwd())?;
        // Code, or a script that runs `vis ext call`, may parse what it gets.
        let is_from_model = call.depth == 0 && call.activity.is_some();
        let kind = if is_from_model { OutputKind::of_script(&script) } else { OutputKind::Data };
        let mut capture = OutputCapture::new(self.context.sandbox.policy().temp(), &self.context.redactor, kind);
        let failure =
            run_to_end(running, &mut capture, self.context.time_limits.of_command(seconds), call.cancel).await;
        let mut text =
            if call.is_for_prompt && failure.is_none() { capture.into_whole_text()? } else { capture.into_text() };
        let (policy, cwd) = (self.context.sandbox.policy(), self.context.workspace.cwd());
        let denied = self.context.sandbox.denied_hosts(failure.is_some().then_some((&script, &text)));
        if let Some(hosts) = host_denial(&denied, known, failure.is_some().then_some(&text)) {
            text = with_note(&text, &format!("That looks like the sandbox: {hosts}."));
        } else if let Some(denial) = Denial::in_output(&script, &text, failure.is_some(), policy, cwd) {
            text = with_note(&text, &format!("That looks like the sandbox: {}.", self.context.deny(denial)));
        }
        for folder in self.context.sandbox.free_emptied_layers() {
            if failure.is_some() || text.contains("busy") {
                text = with_note(&text, &format!("{} was a mount point. It can be removed now.", folder.display()));
            }
        }
        let output = match failure {
            Some(failure) => ToolOutput::error(with_note(&text, &failure)),
            None if text.is_empty() => ToolOutput::text(NO_OUTPUT),
            None => ToolOutput::text(text),
        };
        Ok(ToolContext::after_command(changing, output).await)
    }
}

/// Waits for the command, ends it if need be, and says how it failed, if it did.
async fn run_to_end(
    mut running: Running,
    capture: &mut OutputCapture<'_>,
    limit: Duration,
    cancel: &Cancel,
) -> Option<String> {
    let mut sink = |bytes: &[u8]| capture.push(bytes);
    let failure = match wait(&mut running, &mut sink, limit, cancel).await {
        CommandEnd::Exited(exit) => return exit_note(exit),
        CommandEnd::Cancelled(_) => "The command was cancelled.".to_owned(),
        CommandEnd::TimedOut => {
            let seconds = limit.as_secs_f64();
            format!("The command timed out after {seconds} s and was ended. A larger `timeout` gives it longer.")
        }
    };
    running.kill(&mut sink).await;
    Some(failure)
}
