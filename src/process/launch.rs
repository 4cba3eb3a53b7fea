//! What passes over the socket between a command's reaper and whoever started the command.
//!
//! The starter sends a [`Launch`], and the reaper answers with a [`StartReport`] and later the [`Exit`]. The reaper
//! takes the end of its input as the order to kill. That end also comes when the starter is killed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::message;

/// A command can stop its reaper or the launcher with a signal, so neither is waited for beyond these.
const START_TIMEOUT: Duration = Duration::from_secs(20);
pub(super) const END_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub(super) program: OsString,
    pub(super) arguments: Vec<OsString>,
    pub(super) variables: BTreeMap<OsString, OsString>,
    pub(super) cwd: OsString,
}

/// The reaper's process id, or the code and the message of the error.
pub(super) type StartReport = Result<u32, (Option<i32>, String)>;

pub(super) enum StartOutcome {
    /// With the process id of the command's reaper.
    Running {
        reaper: u32,
    },
    Failed(io::Error),
}

impl Launch {
    pub fn new(program: &Path, arguments: &[&str], variables: BTreeMap<OsString, OsString>, cwd: &Path) -> Self {
        let arguments = arguments.iter().map(OsString::from).collect();
        Self { program: program.into(), arguments, variables, cwd: cwd.into() }
    }

    /// Fails only if the reaper does not answer.
    pub(super) fn start(&self, reaper_socket: &UnixStream) -> io::Result<StartOutcome> {
        reaper_socket.set_write_timeout(Some(START_TIMEOUT))?;
        reaper_socket.set_read_timeout(Some(START_TIMEOUT))?;
        message::send(reaper_socket, self, &[])?;
        let (start, _) = message::receive::<StartReport>(reaper_socket)?;
        // macOS refuses this once the other end has closed, when nothing is left to wait for.
        let _ = reaper_socket.set_read_timeout(None);
        Ok(match start {
            Ok(reaper) => StartOutcome::Running { reaper },
            Err((Some(code), _)) => StartOutcome::Failed(io::Error::from_raw_os_error(code)),
            Err((None, message)) => StartOutcome::Failed(io::Error::other(message)),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(u8),
    Signal(u8),
}

impl Exit {
    /// What is reported of a command whose reaper was killed. The supervisor ends it with the turn.
    pub(super) const KILLED: Self = Self::Signal(libc::SIGKILL as u8);

    pub(super) fn to_bytes(self) -> [u8; 2] {
        match self {
            Self::Code(code) => [0, code],
            Self::Signal(signal) => [1, signal],
        }
    }

    pub(super) fn from_bytes([is_signal, number]: [u8; 2]) -> Self {
        if is_signal == 0 { Self::Code(number) } else { Self::Signal(number) }
    }
}
