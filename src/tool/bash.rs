//! `bash`: runs a command to its end, its timeout or the turn's cancellation.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::ToolContext;
use super::arguments::{Arguments, spec};
use super::capture::Capture;
use super::page::with_note;
use crate::file::find_program;
use crate::process::{Exit, Running, Sandbox};
use crate::protocol::{Call, Cancel, DeniedHost, Error, Level, Tool, ToolOutput, ToolSpec};
use crate::sandbox::Denial;
use crate::workspace::Changing;

/// The first bash on PATH, else sh.
static SHELL: LazyLock<PathBuf> = LazyLock::new(|| {
    let folders = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    find_program("bash", Some(&folders), Path::new("/")).unwrap_or_else(|| "/bin/sh".into())
});

pub const TIMEOUT_DESCRIPTION: &str = "Seconds. Raise it for a command that takes over a few minutes";

pub(super) struct Bash {
    pub context: Arc<ToolContext>,
}

pub(super) fn bash_spec() -> ToolSpec {
    let properties =
        json!({"command": {"type": "string"}, "timeout": {"type": "number", "description": TIMEOUT_DESCRIPTION}});
    let description = "Run a command in a new shell in the working folder, with no stdin or terminal. Returns the \
                       last 2000 lines or 50 KiB of stdout and stderr. Background jobs last until the turn ends; \
                       redirect their output to a file.";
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
        self.call(&Arguments::new(input, bash_spec), call.cancel).await.unwrap_or_else(ToolOutput::error)
    }
}

impl Bash {
    async fn call(&self, arguments: &Arguments, cancel: &Cancel) -> Result<ToolOutput, String> {
        let (script, seconds) = (arguments.text("command")?, arguments.number("timeout")?);
        let changing = match self.context.sandbox.policy().level() {
            Level::Read => Changing::NOTHING,
            _ => self.context.before_command(cancel).await?,
        };
        let known = self.context.sandbox.denied_hosts(None).len();
        let running = start(&self.context.sandbox, &script, self.context.workspace.cwd())?;
        let mut capture = Capture::new(self.context.sandbox.policy().temp(), &self.context.redactor);
        let failure = supervise(running, &mut capture, self.context.time_limits.of_command(seconds), cancel).await;
        let mut text = capture.into_text();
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
            None if text.is_empty() => ToolOutput::text(with_note("", "No output.")),
            None => ToolOutput::text(text),
        };
        Ok(ToolContext::after_command(changing, output).await)
    }
}

pub(super) fn start(sandbox: &Sandbox, script: &str, cwd: &Path) -> Result<Running, String> {
    sandbox.spawn(&SHELL, &["-c", "--", script], cwd, None).map_err(|cause| match cause.kind() {
        io::ErrorKind::ArgumentListTooLong => "the command is too long; write it to a file and run that".into(),
        _ if script.contains('\0') => "a command cannot hold a NUL character; use printf '\\0'".into(),
        _ => format!("cannot run {} in {}: {cause}", SHELL.display(), cwd.display()),
    })
}

/// Names the flags for the hosts after the first `known`, and for earlier ones that a failure's output speaks of.
pub(super) fn host_denial(denied: &[DeniedHost], known: usize, failure: Option<&str>) -> Option<String> {
    let is_named = |host: &DeniedHost| {
        let names_port = |output: &str| host.port.is_none_or(|port| output.contains(&port.to_string()));
        failure.is_some_and(|output| output.contains(&host.host) && names_port(output))
    };
    let met = denied.iter().enumerate().filter(|(index, host)| *index >= known || is_named(host));
    let flags: Vec<_> = met.map(|(_, host)| host.flag.as_str()).collect();
    (!flags.is_empty())
        .then(|| format!("a connection was refused; `{}` allows it, as does `--allow network`", flags.join(" ")))
}

/// Waits for a command of `--verify` or `--setup`, and says how it failed, if it did.
pub(super) async fn wait_for_check(
    mut running: Running,
    mut sink: impl FnMut(&[u8]),
    limit: Duration,
    cancel: &Cancel,
) -> Result<Option<String>, Error> {
    tokio::select! {
        biased;
        reason = cancel.cancelled() => return Err(reason.into()),
        () = tokio::time::sleep(limit) => {}
        exit = running.wait(&mut sink) => return Ok(exit_note(exit)),
    }
    running.kill(&mut sink).await;
    let limit = humantime::format_duration(limit);
    Ok(Some(format!("The command was ended after {limit}, the limit of the setting `check_timeout`.")))
}

/// Says how the command failed, if it did.
fn exit_note(exit: Exit) -> Option<String> {
    match exit {
        Exit::Code(0) => None,
        Exit::Code(code) => Some(format!("The command exited with code {code}.")),
        Exit::Signal(signal) => Some(format!("The command was ended by signal {signal}.")),
    }
}

/// Waits for the command, and says how it failed, if it did.
async fn supervise(
    mut running: Running,
    capture: &mut Capture<'_>,
    limit: Duration,
    cancel: &Cancel,
) -> Option<String> {
    let mut sink = |bytes: &[u8]| capture.push(bytes);
    // The ways to stop come first, or a flood of output could starve them.
    let failure = tokio::select! {
        biased;
        _ = cancel.cancelled() => "The command was cancelled.".to_owned(),
        () = tokio::time::sleep(limit) => {
            format!("The command timed out after {} s and was ended. A larger `timeout` gives it longer.", limit.as_secs_f64())
        }
        exit = running.wait(&mut sink) => return exit_note(exit),
    };
    running.kill(&mut sink).await;
    Some(failure)
}
