//! Runs the commands of `--verify`. The model may have edited what they run, so they are confined too.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;

use super::ToolContext;
use super::capture::OutputCapture;
use super::command::{host_denial, start, wait_for_check};
use super::output_kind::OutputKind;
use super::page::with_note;
use crate::process::Sandbox;
use crate::protocol::{Cancel, Error, Kind, Level, Result, Verdict};
use crate::sandbox::{Denial, evidence};
use crate::workspace::CommandGuard;

/// How programs say that a port is taken, the longest first.
const PORT_TAKEN: [&str; 3] = ["already in use", "EADDRINUSE", "AddrInUse"];

pub struct Verifier {
    context: Arc<ToolContext>,
    /// The sandbox of `--verify-allow`, which the checks use in place of the turn's.
    wider: Option<Sandbox>,
    /// Whether servers that the model started are still up.
    has_servers: AtomicBool,
    /// Lasts from a check's start until all that it has left running is ended.
    changing: Mutex<Option<CommandGuard>>,
}

pub struct Verification {
    pub verdict: Verdict,
    /// The output as a model is sent it, and how the command failed.
    pub output: String,
    /// If the failure looks like the sandbox's doing, what would allow it.
    pub denial: Option<String>,
    /// Whether the failure is beyond doubt the sandbox's doing.
    pub is_denied: bool,
}

impl Verification {
    pub fn failed(output: String) -> Self {
        Self { verdict: Verdict::Failed, output, denial: None, is_denied: false }
    }
}

impl Verifier {
    pub fn new(context: Arc<ToolContext>, wider: Option<Sandbox>) -> Result<Self> {
        let verifier = Self { context, wider, has_servers: AtomicBool::new(false), changing: Mutex::default() };
        verifier.sandbox().can_run_commands().map_err(|lack| {
            Error::new(Kind::Usage, format!("--verify cannot confine its commands, since {lack}"))
                .with_hint("`--verify-allow all` runs them unconfined")
        })?;
        verifier.sandbox().can_close_checkout().map_err(|lack| {
            let message = format!("--verify could check the checkout's files in place of the draft's, since {lack}");
            Error::new(Kind::Usage, message).with_hint("allow user namespaces or Landlock, or leave out --draft")
        })?;
        Ok(verifier)
    }

    /// Ends what the model left running, since that could change the files under a check. A server is kept for the
    /// checks to reach, unless the files have changed since it started, so that it would answer with old code.
    pub fn prepare(&self) {
        if self.wider.is_some() {
            return self.end_commands();
        }
        // The other commands end first, so that none makes an edit after the last one has been looked up.
        let ToolContext { sandbox, changes, .. } = &*self.context;
        let has_servers =
            sandbox.end_commands_but_servers(UNIX_EPOCH) && sandbox.end_commands_but_servers(changes.last_edit());
        self.has_servers.store(has_servers, Ordering::Relaxed);
    }

    /// Keeps a build of another version of a source from passing for fresh, as it would after `mv a.rs.bak a.rs`.
    pub async fn outdate_builds(&self, cancel: &Cancel) -> Result<()> {
        if self.context.changes.has_backdated() {
            let begun = self.context.before_command(cancel).await;
            cancel.check()?;
            let changing = begun.map_err(|cause| Error::new(Kind::Io, format!("cannot verify: {cause}")))?;
            self.context.changes.correct_times();
            changing.end();
        }
        Ok(())
    }

    /// A check that wants the port of one of the model's servers is run again without those. So is one that may have
    /// failed to remove a mount point of its draft.
    pub async fn run(&self, command: &str, cancel: &Cancel) -> Result<Verification> {
        let mut found_port_taken = false;
        let mut verification = self.run_once(command, cancel, &mut found_port_taken).await?;
        while !self.sandbox().free_emptied_layers().is_empty() && verification.verdict == Verdict::Failed {
            verification = self.run_once(command, cancel, &mut found_port_taken).await?;
        }
        if !(found_port_taken && self.has_servers.load(Ordering::Relaxed)) {
            return Ok(verification);
        }
        self.end_commands();
        self.run_once(command, cancel, &mut found_port_taken).await
    }

    async fn run_once(&self, command: &str, cancel: &Cancel, found_port_taken: &mut bool) -> Result<Verification> {
        let known = self.sandbox().denied_hosts(None).len();
        let cwd = self.context.workspace.cwd();
        let started = self.before_command(cancel).await.and_then(|()| start(self.sandbox(), command, cwd));
        cancel.check()?;
        let running = started.map_err(|cause| Error::new(Kind::Io, format!("cannot verify: {cause}")))?;
        // The model's own folder, where it may read the saved output.
        let temp = self.context.sandbox.policy().temp();
        let (mut capture, mut tail) = (OutputCapture::new(temp, &self.context.redactor, OutputKind::Check), Vec::new());
        let keep = |bytes: &[u8]| {
            capture.push(bytes);
            tail.extend_from_slice(bytes);
            *found_port_taken |= PORT_TAKEN.iter().any(|words| memchr::memmem::find(&tail, words.as_bytes()).is_some());
            tail.drain(..tail.len().saturating_sub(PORT_TAKEN[0].len()));
        };
        let note = wait_for_check(running, keep, self.context.time_limits.check, cancel).await?;
        let output = capture.into_text();
        let refused = self.sandbox().denied_hosts(None);
        let denied = self.sandbox().denied_hosts(note.is_some().then_some((command, &output)));
        let Some(note) = note else {
            return Ok(Verification { verdict: Verdict::Passed, output, denial: None, is_denied: false });
        };
        let policy = self.sandbox().policy();
        let refusal = evidence::refusal(command, &output, policy, cwd).map(|it| it.to_string());
        let is_denied = !evidence::has_failed_assertion(&output)
            && (refusal.is_some() || evidence::lacked_host(command, &output, &refused[known..], policy));
        let guess = || Denial::in_output(command, &output, true, policy, cwd).map(|it| it.to_string());
        let denial = refusal.or_else(|| host_denial(&denied, known, Some(&output))).or_else(guess).map(|denial| {
            let stopped = if is_denied { "stopped" } else { "seems to have stopped" };
            format!("the sandbox {stopped} a check: {denial}").replace("`--allow ", "`--verify-allow ")
        });
        Ok(Verification { verdict: Verdict::Failed, output: with_note(&output, &note), denial, is_denied })
    }

    async fn before_command(&self, cancel: &Cancel) -> Result<(), String> {
        if self.sandbox().policy().level() > Level::Read {
            let changing = self.context.before_command(cancel).await?;
            // Ending the previous check's record also reverts what that check changed in protected paths.
            if let Some(previous) = self.changing.lock().replace(changing) {
                previous.end();
            }
        }
        Ok(())
    }

    /// Ends all that the turn's commands and earlier checks left running.
    pub fn end_commands(&self) {
        self.context.sandbox.end_commands();
        if let Some(wider) = &self.wider {
            wider.end_commands();
        }
        self.has_servers.store(false, Ordering::Relaxed);
        if let Some(changing) = self.changing.lock().take() {
            changing.end();
        }
    }

    fn sandbox(&self) -> &Sandbox {
        self.wider.as_ref().unwrap_or(&self.context.sandbox)
    }
}
