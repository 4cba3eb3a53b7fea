//! The parent of one command. It exits once nothing of the command is left, and ends it all when told to.

use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::super::launch::{Launch, Start};
use super::super::message;
use super::children::{self, Children};

/// Takes the lifeline, a pipe to hold open until the end, stdout, stderr and perhaps stdin.
pub(super) fn run(descriptors: Vec<OwnedFd>) -> io::Result<()> {
    let mut descriptors = descriptors.into_iter();
    let mut next = || descriptors.next().ok_or(io::ErrorKind::InvalidInput);
    let lifeline = children::make_standard(UnixStream::from(next()?))?;
    let (_life, output, errors) = (next()?, next()?, next()?);
    let input = next().map_or_else(|_| Stdio::null(), Stdio::from);
    children::detach(c"reaper");

    let (launch, _) = message::receive::<Launch>(&lifeline)?;
    let started = command(launch).stdin(input).stdout(output).stderr(errors).spawn();
    let report: Start = match &started {
        Ok(_) => Ok(std::process::id()),
        Err(cause) => Err((cause.raw_os_error(), cause.to_string())),
    };
    // If vis has died, the lifeline's end says so next.
    let _ = message::send(&lifeline, &report, &[]);
    let mut children = Children::of_command(started?.id(), |exit| _ = (&*lifeline).write_all(&exit.to_bytes()));
    while children.reap() {
        if children::wait_for_child_or_stdin() {
            children.end();
            break;
        }
    }
    Ok(())
}

fn command(Launch { program, arguments, variables, cwd }: Launch) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).env_clear().envs(variables).current_dir(cwd);
    // SAFETY: this makes only system calls.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
            children::block_signals(false);
            Ok(())
        })
    };
    command
}
