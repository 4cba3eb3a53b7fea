//! The parent of one command. It exits once nothing of the command is left, and ends it all when told to.

use std::io::{self, PipeWriter, Write};
use std::os::unix::net::UnixStream;

use super::super::launch::{Launch, StartReport};
use super::super::message;
use super::children::{self, Children};
use super::spawn::spawn;

/// Waits on the launcher's socket for a command, and says through `taken` that it has one.
pub(super) fn run(socket: &UnixStream, mut taken: PipeWriter) -> io::Result<()> {
    children::detach(c"reaper");
    // The reaper's socket, a pipe to hold open until the end, stdout, stderr and perhaps stdin.
    let mut descriptors = message::receive::<()>(socket)?.1.into_iter();
    let mut next = || descriptors.next().ok_or(io::ErrorKind::InvalidInput);
    let reaper_socket = children::make_standard(UnixStream::from(next()?))?;
    let (done_pipe, output, errors, input) = (next()?, next()?, next()?, next().ok());
    let _ = taken.write_all(&[0]);
    drop(taken);

    let (launch, _) = message::receive::<Launch>(&reaper_socket)?;
    let started = spawn(launch, input, output, errors);
    let report: StartReport = match &started {
        Ok(_) => Ok(std::process::id()),
        Err(cause) => Err((cause.raw_os_error(), cause.to_string())),
    };
    // If vis has died, the loop below finds the socket closed.
    let _ = message::send(&reaper_socket, &report, &[]);
    if let Ok(command) = started {
        let mut children = Children::of_command(command, |exit| _ = (&*reaper_socket).write_all(&exit.to_bytes()));
        while children.reap() {
            if children::wait_for_child_or_stdin() {
                children.end();
                break;
            }
        }
    }
    // A reaper that is killed leaves its command running, and does not get here.
    PipeWriter::from(done_pipe).write_all(&[0])
}
