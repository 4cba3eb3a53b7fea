//! Runs one command hook, and reads what it decides.
//!
//! A hook runs in the turn's sandbox. Most run a formatter or the tests, and so the code that the model has just written.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::hook_config::{CommandHook, Event};
use crate::file::searchable_text;
use crate::process::{Exit, Streams};
use crate::protocol::{Cancel, Level};
use crate::sandbox::Denial;
use crate::tool::{ToolContext, exit_note, fit_to_page, start_with};

const BLOCKING_CODE: u8 = 2;
const MAX_OUTPUT_BYTES: usize = 8 << 20;
const MAX_QUOTED_CHARS: usize = 1000;

/// What a hook wants. Of several hooks, the lists add up.
#[derive(Default)]
pub(super) struct Decision {
    /// Why the call, the prompt or the answer is refused.
    pub objections: Vec<String>,
    /// For the model.
    pub context: Vec<String>,
    pub updated_input: Option<Map<String, Value>>,
    /// Why the turn is to end, for `"continue": false`.
    pub stop_reason: Option<String>,
    pub warnings: Vec<String>,
}

struct Printed {
    /// None if it ran out of time.
    exit: Option<Exit>,
    stdout: String,
    stderr: String,
}

impl Decision {
    pub fn merge(mut self, other: Self) -> Self {
        self.objections.extend(other.objections);
        self.context.extend(other.context);
        self.warnings.extend(other.warnings);
        self.updated_input = other.updated_input.or(self.updated_input);
        self.stop_reason = self.stop_reason.or(other.stop_reason);
        self
    }

    /// With its texts redacted, and then cut to the size of a tool's output.
    fn fitted(mut self, context: &ToolContext) -> Self {
        self.context.retain(|text| !text.is_empty());
        for text in
            self.objections.iter_mut().chain(&mut self.context).chain(&mut self.warnings).chain(&mut self.stop_reason)
        {
            *text = fit_to_page(context, text);
        }
        self
    }

    fn add_json(&mut self, output: &Value) {
        let own = &output["hookSpecificOutput"];
        let text = |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
        let reason = || text(&own["permissionDecisionReason"]).or(text(&output["reason"])).unwrap_or_default();
        match own["permissionDecision"].as_str().or(output["decision"].as_str()) {
            Some("deny" | "block") => self.objections.push(reason()),
            Some("ask" | "defer") => self.objections.push(format!("it needs a person's approval. {}", reason())),
            _ => {}
        }
        self.context.extend(text(&own["additionalContext"]));
        self.updated_input = own["updatedInput"].as_object().cloned();
        self.stop_reason = (output["continue"] == false).then(|| text(&output["stopReason"]).unwrap_or_default());
        self.warnings.extend(text(&output["systemMessage"]));
    }
}

/// Dropping the future ends the command.
pub(super) async fn run(hook: &CommandHook, input: &Value, context: &Arc<ToolContext>) -> Decision {
    let (event, mut decision) = (hook.event, Decision::default());
    let name = format!("the {event:?} hook `{:.200}`", hook.command.lines().next().unwrap_or_default());
    let printed = match context.before_sandboxed_command(&Cancel::default()).await {
        Ok(changing) => {
            let printed = execute(hook, input, context).await.map_err(|cause| cause.to_string());
            let reverted = tokio::task::spawn_blocking(move || changing.end()).await.ok().flatten();
            decision.warnings.extend(reverted.map(|reverted| format!("after {name}, vis {reverted}")));
            printed
        }
        Err(cause) => Err(cause),
    };
    // A guard that vis keeps from answering blocks.
    let is_guard = event == Event::PreToolUse;
    let (failure, blocks) = match printed {
        Ok(Printed { exit: Some(Exit::Code(0)), stdout, .. }) => {
            match serde_json::from_str(&stdout) {
                Ok(output @ Value::Object(_)) => decision.add_json(&output),
                _ if matches!(event, Event::SessionStart | Event::UserPromptSubmit) => decision.context.push(stdout),
                _ => {}
            }
            return decision.fitted(context);
        }
        Ok(Printed { exit: Some(exit), stdout, stderr }) => {
            let policy = context.sandbox().policy();
            let denial = Denial::in_output(&hook.command, &stderr, true, policy, context.workspace.cwd());
            let cause = denial.as_ref().map(|it| format!(" That looks like the sandbox: {it}.")).unwrap_or_default();
            // A turn that may only read has broken nothing, and could mend nothing.
            let cannot_pass = denial.is_some() && policy.level() == Level::Read && !is_guard;
            if exit == Exit::Code(BLOCKING_CODE) && !cannot_pass {
                decision.objections.push(if stderr.is_empty() { stdout } else { stderr } + &cause);
                return decision.fitted(context);
            }
            let said = context.redactor.text(&stderr);
            let start = said.char_indices().rev().nth(MAX_QUOTED_CHARS).map_or(0, |(start, _)| start);
            let note = exit_note(exit).unwrap_or_default();
            (format!("{name} failed. {note} {}{cause}", &said[start..]), is_guard && denial.is_some())
        }
        Ok(Printed { exit: None, .. }) => {
            (format!("{name} was ended after {}, its `timeout`", humantime::format_duration(hook.timeout)), is_guard)
        }
        Err(cause) => (format!("{name} could not run: {cause}"), is_guard),
    };
    decision.objections.extend((blocks || hook.blocks_on_failure).then(|| failure.trim().to_owned()));
    decision.warnings.push(failure.trim().to_owned());
    decision
}

async fn execute(hook: &CommandHook, input: &Value, context: &ToolContext) -> io::Result<Printed> {
    context.sandbox().can_run_commands().map_err(io::Error::other)?;
    let project: PathBuf = context.workspace.root().iter().chain(&hook.folder).collect();
    let export = format!("export CLAUDE_PROJECT_DIR={}; ", shell_words::quote(&project.to_string_lossy()));
    let script = match hook.is_async {
        true => format!("{export}{{ {}\n}} <&0 >/dev/null 2>&1 &", hook.command),
        false => export + &hook.command,
    };
    // Pipes, since hooks open `/dev/stdin`, which the sandbox allows for no file of vis's and Linux for no socket.
    let ((stdin, to_stdin), (from_stdout, stdout)) = (io::pipe()?, io::pipe()?);
    let streams = Streams { input: Some(stdin.into()), output: Some(stdout.into()) };
    let mut running = start_with(context.sandbox(), &script, &project, streams).map_err(io::Error::other)?;
    let (mut to_stdin, line) = (pipe::Sender::from_owned_fd(to_stdin.into())?, format!("{input}\n"));
    // A hook need not read its input.
    tokio::spawn(async move { to_stdin.write_all(line.as_bytes()).await });

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let keep = |kept: &mut Vec<u8>, bytes: &[u8]| kept.extend(bytes.iter().take(MAX_OUTPUT_BYTES - kept.len()));
    let (mut from_stdout, mut buffer) = (pipe::Receiver::from_owned_fd(from_stdout.into())?, vec![0; 1 << 16]);
    let reading = async {
        while let Ok(count @ 1..) = from_stdout.read(&mut buffer).await {
            keep(&mut stdout, &buffer[..count]);
        }
        std::future::pending().await
    };
    let mut keep_stderr = |bytes: &[u8]| keep(&mut stderr, bytes);
    let exit = tokio::select! {
        exit = tokio::time::timeout(hook.timeout, running.wait(&mut keep_stderr)) => exit.ok(),
        never = reading => never,
    };
    if exit.is_none() {
        running.kill(&mut keep_stderr).await;
    }
    // A job that the hook left running may hold the pipe open, so its end is not waited for.
    let count = rustix::io::read(&from_stdout, &mut buffer[..]).unwrap_or(0);
    keep(&mut stdout, &buffer[..count]);
    context.redactor.search();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| searchable_text(&bytes).trim().to_owned());
    Ok(Printed { exit, stdout, stderr })
}
