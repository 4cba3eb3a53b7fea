//! Starting a shell command and waiting for it, for `bash`, `--verify` and `--setup`.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::file::find_program;
use crate::process::{Exit, Running, Sandbox, Streams};
use crate::protocol::{Cancel, CancelReason, DeniedHost, Error};

/// How much of the end of the output of `--setup` is kept.
pub(super) const TAIL_BYTES: usize = 8 << 10;

/// The first bash on PATH, else sh.
static SHELL: LazyLock<PathBuf> = LazyLock::new(|| {
    let folders = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    find_program("bash", Some(&folders), Path::new("/")).unwrap_or_else(|| "/bin/sh".into())
});

#[derive(Debug)]
pub(super) enum CommandEnd {
    Exited(Exit),
    TimedOut,
    Cancelled(CancelReason),
}

pub(super) fn start(sandbox: &Sandbox, script: &str, cwd: &Path) -> Result<Running, String> {
    start_with(sandbox, script, cwd, Streams { input: None, output: None })
}

pub fn start_with(sandbox: &Sandbox, script: &str, cwd: &Path, streams: Streams) -> Result<Running, String> {
    sandbox.spawn(&SHELL, &["-c", "--", script], cwd, streams).map_err(|cause| match cause.kind() {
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

/// Passes the output to `sink`. Unless the command has exited, it still runs when this returns.
pub(super) async fn wait(
    running: &mut Running,
    sink: &mut impl FnMut(&[u8]),
    limit: Duration,
    cancel: &Cancel,
) -> CommandEnd {
    let began = Instant::now();
    // The ways to stop come first, or a flood of output could starve them.
    let end = tokio::select! {
        biased;
        reason = cancel.cancelled() => CommandEnd::Cancelled(reason),
        () = tokio::time::sleep(limit) => CommandEnd::TimedOut,
        exit = running.wait(sink) => CommandEnd::Exited(exit),
    };
    tracing::debug!(?end, ms = began.elapsed().as_millis(), "a command ended");
    end
}

/// Waits for a command of `--verify` or `--setup`, and says how it failed, if it did. Cancellation is an error.
pub(super) async fn wait_for_check(
    mut running: Running,
    mut sink: impl FnMut(&[u8]),
    limit: Duration,
    cancel: &Cancel,
) -> Result<Option<String>, Error> {
    match wait(&mut running, &mut sink, limit, cancel).await {
        CommandEnd::Exited(exit) => Ok(exit_note(exit)),
        CommandEnd::Cancelled(reason) => Err(reason.into()),
        CommandEnd::TimedOut => {
            running.kill(&mut sink).await;
            let limit = humantime::format_duration(limit);
            Ok(Some(format!("The command was ended after {limit}, the limit of the setting `check_timeout`.")))
        }
    }
}

/// Says how the command failed, if it did.
pub fn exit_note(exit: Exit) -> Option<String> {
    match exit {
        Exit::Code(0) => None,
        Exit::Code(code) => Some(format!("The command exited with code {code}.")),
        Exit::Signal(signal) => Some(format!("The command was ended by signal {signal}.")),
    }
}
