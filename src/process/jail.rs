//! The turn's sandbox for processes that an extension's host starts itself. The host runs vis with the command after
//! it. That vis hands its streams to the turn, has the command started on them, and exits as the command does.

use std::ffi::OsString;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::{Map, Value, json};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::launch::{Exit, Launch, StartOutcome};
use super::message;
use super::sandbox::Sandbox;
use crate::protocol::Level;

/// The first argument that makes vis run a jailed command. It is no part of the command line's contract.
pub const JAIL_COMMAND: &str = "--jail";

/// How long the host has to start the command.
const CONNECT_TIMEOUT: Timespec = Timespec { tv_sec: 30, tv_nsec: 0 };

impl Sandbox {
    /// Gives the prefix that runs one command in this sandbox, and its variables. Fails if nothing can confine it.
    pub fn jail(self: &Arc<Self>, writable: &[PathBuf]) -> io::Result<Value> {
        self.can_run_commands()
            .map_err(|lack| io::Error::other(format!("{lack}; `--allow all` runs it unconfined")))?;
        self.note_jail_given();
        let sandbox = self.granting(writable).unwrap_or_else(|| self.clone());
        let text = |text: &std::ffi::OsStr| text.to_string_lossy().into_owned();
        let variables = sandbox.started()?.variables.clone();
        let variables: Map<_, _> = variables.iter().map(|(name, value)| (text(name), text(value).into())).collect();
        if self.policy().level() == Level::All {
            return Ok(json!({"command": [], "variables": variables}));
        }
        let folder = sandbox.policy().create_protected_temp()?;
        let socket = folder.create()?.join("s");
        let listener = UnixListener::bind(&socket)?;
        let sandbox = Arc::downgrade(&sandbox);
        std::thread::Builder::new().spawn(move || {
            let client = accept(&listener)?;
            drop(folder);
            let ((), streams) = message::receive(&client)?;
            let streams: Vec<_> = streams.iter().map(AsFd::as_fd).collect();
            sandbox.upgrade().ok_or(io::ErrorKind::NotFound)?.started()?.supervisor.send_reaper(&client, &streams)
        })?;
        let command = [text(std::env::current_exe()?.as_os_str()), JAIL_COMMAND.into(), text(socket.as_os_str())];
        Ok(json!({"command": command, "variables": variables}))
    }
}

fn accept(listener: &UnixListener) -> io::Result<UnixStream> {
    match rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(listener, PollFlags::IN)], Some(&CONNECT_TIMEOUT)))? {
        0 => Err(io::ErrorKind::TimedOut.into()),
        _ => Ok(listener.accept()?.0),
    }
}

/// Takes the arguments after [`JAIL_COMMAND`], and gives the exit code.
pub fn run_jailed(mut arguments: impl Iterator<Item = OsString>) -> io::Result<u8> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    let mut reaper_socket = request_reaper(&arguments.next().unwrap_or_default())
        .map_err(|cause| io::Error::other(format!("the turn's sandbox has ended: {cause}")))?;
    let program = arguments.next().unwrap_or_default();
    let variables = std::env::vars_os().collect();
    let cwd = std::env::current_dir()?.into();
    let launch = Launch { program, arguments: arguments.collect(), variables, cwd };
    if let StartOutcome::Failed(cause) = launch.start(&reaper_socket)? {
        return Err(io::Error::other(format!("cannot run {}: {cause}", launch.program.display())));
    }
    let stop = reaper_socket.try_clone()?;
    std::thread::spawn(move || {
        if signals.forever().next().is_some() {
            let _ = stop.shutdown(Shutdown::Write);
        }
    });
    let mut report = [0; 2];
    match reaper_socket.read_exact(&mut report).map_or(Exit::KILLED, |()| Exit::from_bytes(report)) {
        Exit::Code(code) => Ok(code),
        Exit::Signal(signal) => {
            let _ = signal_hook::low_level::emulate_default_handler(signal.into());
            Ok(signal.saturating_add(128))
        }
    }
}

fn request_reaper(socket: &OsString) -> io::Result<UnixStream> {
    let turn = UnixStream::connect(socket)?;
    message::send(&turn, &(), &[io::stdout().as_fd(), io::stderr().as_fd(), io::stdin().as_fd()])?;
    let ((), mut descriptors) = message::receive(&turn)?;
    Ok(descriptors.pop().ok_or(io::ErrorKind::InvalidData)?.into())
}
