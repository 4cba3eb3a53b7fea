//! One running command: reading its output, and ending it.

#![allow(unsafe_code)]

use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::launch::{END_TIMEOUT, Exit};

const READ_BYTES: usize = 64 * 1024;

/// One command. Dropping it before it exits ends it.
pub struct Running {
    /// None once every writer has closed it.
    output: Option<pipe::Receiver>,
    reaper_socket: tokio::net::UnixStream,
    has_exited: bool,
}

impl Running {
    /// Call this on a runtime.
    pub(super) fn new(output: PipeReader, reaper_socket: UnixStream) -> io::Result<Self> {
        reaper_socket.set_nonblocking(true)?;
        let output = Some(pipe::Receiver::from_owned_fd(output.into())?);
        Ok(Self { output, reaper_socket: tokio::net::UnixStream::from_std(reaper_socket)?, has_exited: false })
    }

    /// Passes output on until the command itself exits, whoever else still holds the pipe. Cancel-safe.
    pub async fn wait(&mut self, sink: &mut impl FnMut(&[u8])) -> Exit {
        let (mut buffer, mut report) = (Vec::with_capacity(READ_BYTES), [0; 2]);
        let exit = loop {
            buffer.clear();
            tokio::select! {
                biased;
                read = self.reaper_socket.read(&mut report) => {
                    break if matches!(read, Ok(2)) { Exit::from_bytes(report) } else { Exit::KILLED };
                }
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
        let _ = self.reaper_socket.shutdown().await;
        let ended = async {
            self.wait(sink).await;
            let _ = self.reaper_socket.read_to_end(&mut vec![]).await;
        };
        let _ = tokio::time::timeout(END_TIMEOUT, ended).await;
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
            // SAFETY: the descriptor is open for as long as `self.reaper_socket` lives.
            unsafe { libc::shutdown(self.reaper_socket.as_raw_fd(), libc::SHUT_WR) };
        }
    }
}
