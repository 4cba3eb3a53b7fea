//! Moves a command to the background once it has printed its result.

#![allow(unsafe_code)]

use std::io::{PipeWriter, Read, Write};
use std::os::fd::RawFd;

use rustix::process::{Pid, WaitOptions, waitpid};

use crate::protocol::{Context, Kind, Result};

pub enum Forked {
    /// The child has printed its result or its failure, and this is the exit code.
    Parent(u8),
    Child(Caller),
}

/// The process that waits in the foreground. If the child exits first, it exits as the child did.
pub struct Caller(PipeWriter);

/// Call this while there is one thread and no open store: neither survives a fork.
pub fn fork() -> Result<Forked> {
    let doing = || "cannot start a background process".into();
    close_inherited();
    let (mut verdict, caller) = std::io::pipe().or_kind(Kind::Io, doing)?;
    // SAFETY: the process has a single thread, so the child may go on as a full copy of it.
    match unsafe { libc::fork() } {
        -1 => Err(std::io::Error::last_os_error()).or_kind(Kind::Io, doing),
        0 => {
            rustix::process::setsid().or_kind(Kind::Io, doing)?;
            Ok(Forked::Child(Caller(caller)))
        }
        child => {
            drop(caller);
            let mut code = [0];
            Ok(Forked::Parent(verdict.read_exact(&mut code).map_or_else(|_| exit_code_of(child), |()| code[0])))
        }
    }
}

impl Caller {
    /// Lets go of the caller's streams, so that nobody waits for their end, and lets it exit with `code`.
    pub fn release(self, code: u8) {
        if let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null") {
            let _ = (
                rustix::stdio::dup2_stdin(&null),
                rustix::stdio::dup2_stdout(&null),
                rustix::stdio::dup2_stderr(&null),
            );
        }
        let _ = (&self.0).write_all(&[code]);
    }
}

/// Shells and CI runners pass pipes on higher descriptors too, and wait for those as well.
fn close_inherited() {
    let names = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten().map(|entry| entry.file_name());
    let open: Vec<RawFd> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: all that we open is close-on-exec, so one that is not has no owner in this process.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
}

fn exit_code_of(child: libc::pid_t) -> u8 {
    let status = waitpid(Pid::from_raw(child), WaitOptions::empty()).ok().flatten();
    status.and_then(|(_, status)| status.exit_status()).map_or(1, |code| code as u8)
}
