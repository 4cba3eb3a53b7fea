//! The one process of a turn that is confined. It forks a reaper for each command, so all share its confinement.

#![allow(unsafe_code)]

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;

use super::super::message::{self, Reply};
use super::{children, reaper};
use crate::sandbox::{Enforcer, Exclusion, exclude};

/// Serves vis until that closes the socket.
pub(super) fn run(socket: UnixStream, enforcer: Option<&Enforcer>, exclusion: Option<&Exclusion>) -> io::Result<()> {
    let socket = children::make_standard(socket)?;
    // The kernel does not judge what is open already.
    children::close_all_from(libc::STDERR_FILENO + 1);
    match enforcer {
        Some(enforcer) => confine(&socket, enforcer)?,
        None => {
            let excluded = exclusion.map_or(Ok(()), exclude);
            message::send(&socket, &excluded.as_ref().map_err(io::Error::to_string).copied(), &[])?;
            excluded?;
        }
    }
    children::set_name(c"launcher");
    // SAFETY: this only has the kernel reap the children.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    // Each reaper is forked ahead of its command, which then need not wait for that.
    loop {
        let (mut taken, its_end) = io::pipe()?;
        children::fork(|| reaper::run(&socket, its_end))?;
        taken.read_exact(&mut [0])?;
    }
}

/// Tells the supervisor how it went, from a thread that is not confined: a send of our own would wait for the broker,
/// whose listener it carries.
fn confine(socket: &UnixStream, enforcer: &Enforcer) -> io::Result<()> {
    // A command that traced its reaper could make up the exit code of a check.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    let (sender, receiver) = mpsc::channel::<io::Result<Option<OwnedFd>>>();
    std::thread::scope(|scope| {
        let report = std::thread::Builder::new().spawn_scoped(scope, move || {
            match receiver.recv().map_err(io::Error::other)? {
                Ok(listener) => message::send(socket, &Reply::Ok(()), listener.as_ref().map(AsFd::as_fd).as_slice()),
                Err(cause) => message::send(socket, &Reply::Err(cause.to_string()), &[]).and(Err(cause)),
            }
        })?;
        let _ = sender.send(enforcer.confine());
        report.join().map_err(|_| io::Error::other("cannot report to the supervisor"))?
    })
}
