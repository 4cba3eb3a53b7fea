//! What vis and its supervisor say to each other, over a socket that also carries descriptors.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sandbox::{Exclusion, SandboxPlan, SetupFailure, ViewStep};

const MAX_DESCRIPTORS: usize = 5;
/// macOS may collect a socket that is on its way as garbage once its sender closes it, so the sender waits for a byte.
const ACKNOWLEDGES_DESCRIPTORS: bool = cfg!(target_os = "macos");
/// A command may have stopped the receiver.
const ACKNOWLEDGE_TIMEOUT: Timespec = Timespec { tv_sec: 20, tv_nsec: 0 };

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Set the sandbox up. The answer is a `EnterReply`.
    Enter { plan: Box<SandboxPlan>, may_unshare: bool },
    /// Mount part of a draft's view. Such a supervisor starts no command.
    Mount(ViewStep),
    /// Join a draft's view, whose namespaces come with this. It precedes `Enter`.
    Join,
    /// In place of `Enter`: keep commands from one folder, and from nothing else.
    Exclude(Exclusion),
    /// Asks for a listener that commands can reach.
    Listen,
    /// Asks for the socket of a new launcher.
    Launcher,
    /// End the launchers, and whatever is left of the commands.
    EndCommands,
    /// Copy the caches that this command may use.
    #[cfg(target_os = "macos")]
    CopyCaches { command: String, cwd: OsString },
    /// What to do if vis dies, perhaps with a file for that. It has no answer.
    SetCleanup(Option<Vec<u8>>),
}

/// The answer to the requests but `Enter`.
pub(super) type Reply = Result<(), String>;

/// Comes with the private `/tmp`, if there is one. Then an empty message follows for each relay, with its listener.
#[derive(Serialize, Deserialize)]
pub(super) struct SandboxReady {
    pub mechanism: String,
    pub settings: Vec<(String, OsString)>,
    pub relays: usize,
}

pub(super) type EnterReply = Result<SandboxReady, SetupFailure>;

pub(super) fn send(mut socket: &UnixStream, value: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let body = postcard::to_stdvec(value).map_err(io::Error::other)?;
    let bytes = [&(body.len() as u64).to_ne_bytes()[..], &body].concat();
    let mut sent = 0;
    if !descriptors.is_empty() {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(descriptors));
        let data = [IoSlice::new(&bytes)];
        sent = rustix::io::retry_on_intr(|| rustix::net::sendmsg(socket, &data, &mut control, SendFlags::empty()))?;
    }
    socket.write_all(&bytes[sent..])?;
    if ACKNOWLEDGES_DESCRIPTORS && !descriptors.is_empty() {
        if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&ACKNOWLEDGE_TIMEOUT)))?
            == 0
        {
            return Err(io::ErrorKind::TimedOut.into());
        }
        socket.read_exact(&mut [0])?;
    }
    Ok(())
}

pub(super) fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::empty();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let (mut control, mut length) = (RecvAncillaryBuffer::new(&mut space), [0; 8]);
    let mut start = [IoSliceMut::new(&mut length)];
    let received = rustix::io::retry_on_intr(|| rustix::net::recvmsg(socket, &mut start, &mut control, flags))?.bytes;
    let mut descriptors = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            descriptors.extend(passed);
        }
    }
    #[cfg(not(target_os = "linux"))]
    for descriptor in &descriptors {
        rustix::io::fcntl_setfd(descriptor, rustix::io::FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[received..])?;
    let mut body = vec![0; u64::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    if ACKNOWLEDGES_DESCRIPTORS && !descriptors.is_empty() {
        socket.write_all(&[0])?;
    }
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, descriptors))
}
