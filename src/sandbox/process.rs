//! Starting a turn's commands, reading their output, and ending them.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread::JoinHandle;

use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::launch::Launch;
use super::spawn::{Charge, start_keeper};

const READ_BYTES: usize = 64 * 1024;

/// What a command has in place of no input, and of a stdout that shares stderr's pipe.
pub struct Streams {
    pub input: Option<OwnedFd>,
    pub output: Option<OwnedFd>,
}

/// Everything that one turn has started.
#[derive(Default)]
pub struct Processes {
    keepers: Mutex<Vec<(JoinHandle<()>, UnixStream)>>,
}

impl Processes {
    /// For the hosts of extensions, which are trusted. `program` is an absolute path.
    pub fn spawn_unconfined(
        &self,
        program: &Path,
        arguments: &[&str],
        variables: BTreeMap<OsString, OsString>,
        cwd: &Path,
        streams: Streams,
    ) -> io::Result<Running> {
        self.spawn(Launch::new(program, arguments, variables, None)?, cwd, streams)
    }

    /// Runs a command with no terminal.
    pub(super) fn spawn(&self, launch: Launch, cwd: &Path, Streams { input, output }: Streams) -> io::Result<Running> {
        let (reader, writer) = io::pipe()?;
        let (lifeline, keepers_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let running = Running {
            output: Some(pipe::Receiver::from_owned_fd(reader.into())?),
            lifeline: tokio::net::UnixStream::from_std(lifeline.try_clone()?)?,
            has_exited: false,
        };
        let input = input.map_or_else(|| File::open("/dev/null").map(OwnedFd::from), Ok)?;
        let output = output.map_or_else(|| writer.try_clone().map(OwnedFd::from), Ok)?;
        let (streams, cwd) = ([input, output, writer.into()], CString::new(cwd.as_os_str().as_bytes())?);
        let keeper = start_keeper(Charge { launch, cwd, streams, lifeline: keepers_end.into() })?;
        let mut keepers = self.keepers();
        keepers.retain(|(keeper, _)| !keeper.is_finished());
        keepers.push((keeper, lifeline));
        Ok(running)
    }

    /// Ends all that is still running, and returns once it has ended.
    pub fn shut_down(&self) {
        let keepers = std::mem::take(&mut *self.keepers());
        for (_, lifeline) in &keepers {
            let _ = lifeline.shutdown(Shutdown::Write);
        }
        for (keeper, _) in keepers {
            let _ = keeper.join();
        }
    }

    fn keepers(&self) -> MutexGuard<'_, Vec<(JoinHandle<()>, UnixStream)>> {
        self.keepers.lock()
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.shut_down();
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(u8),
    Signal(u8),
}

/// One command. Dropping it before it exits ends it.
pub struct Running {
    /// None once every writer has closed it.
    output: Option<pipe::Receiver>,
    lifeline: tokio::net::UnixStream,
    has_exited: bool,
}

impl Running {
    /// Passes output on until the command itself exits, whoever else still holds the pipe. Cancel-safe.
    pub async fn wait(&mut self, sink: &mut impl FnMut(&[u8])) -> Exit {
        let (mut buffer, mut report) = (Vec::with_capacity(READ_BYTES), [0; 2]);
        let exit = loop {
            buffer.clear();
            tokio::select! {
                biased;
                read = self.lifeline.read(&mut report) => break match (read, report) {
                    (Ok(2), [0, code]) => Exit::Code(code),
                    (Ok(2), [_, signal]) => Exit::Signal(signal),
                    // The keeper was killed, and the kernel then kills the command.
                    _ => Exit::Signal(libc::SIGKILL as u8),
                },
                Some(read) = async { Some(self.output.as_mut()?.read_buf(&mut buffer).await) } => match read {
                    Ok(1..) => sink(&buffer),
                    _ => self.output = None,
                },
            }
        };
        self.has_exited = true;
        self.release_output(sink);
        exit
    }

    /// Ends the command and all that it started, and returns once they have ended.
    pub async fn kill(mut self, sink: &mut impl FnMut(&[u8])) {
        let _ = self.lifeline.shutdown().await;
        self.wait(sink).await;
        let _ = self.lifeline.read_to_end(&mut vec![]).await;
    }

    /// Takes what is in the pipe now. What background processes print later is read and dropped, so
    /// that they neither block nor die of SIGPIPE.
    fn release_output(&mut self, sink: &mut impl FnMut(&[u8])) {
        let Some(mut output) = self.output.take() else { return };
        let mut pending = vec![0; rustix::io::ioctl_fionread(&output).unwrap_or(0) as usize];
        let read = rustix::io::read(&output, &mut pending[..]).unwrap_or(0);
        sink(&pending[..read]);
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_exited {
            // SAFETY: the descriptor is open for as long as `self.lifeline` lives.
            unsafe { libc::shutdown(self.lifeline.as_raw_fd(), libc::SHUT_WR) };
        }
    }
}
