//! Getting hold of a command's socket, and knowing which sockets are the turn's.
//!
//! Docker refuses `pidfd_getfd`. There the broker makes every socket and keeps a copy. A copy holds its socket open,
//! so it is dropped once the socket connects or listens, or no command has it any more.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

use super::super::procfs;
use super::address::address_bytes;
use super::call::{Answer, Call};

/// How many copies may be added before those of closed sockets are looked for.
const COPIES_BETWEEN_SWEEPS: usize = 64;

pub(crate) fn can_take_descriptors() -> bool {
    take(getpid(), 0).is_ok()
}

fn take(process: Pid, descriptor: i32) -> io::Result<OwnedFd> {
    Ok(pidfd_getfd(pidfd_open(process, PidfdFlags::empty())?, descriptor, PidfdGetfdFlags::empty())?)
}

pub(super) struct Sockets {
    /// None where sockets can be taken from commands.
    copies: Option<Mutex<Copies>>,
    /// The inodes of sockets that commands are known to have held, and of vis's listeners.
    own: Mutex<HashSet<u64>>,
}

#[derive(Default)]
struct Copies {
    by_inode: HashMap<u64, Arc<OwnedFd>>,
    added_since_sweep: usize,
}

impl Copies {
    fn sweep(&mut self) {
        let held = procfs::sockets_of_commands();
        self.by_inode.retain(|inode, _| held.contains(inode));
        self.added_since_sweep = 0;
    }
}

fn inode(socket: impl AsFd) -> io::Result<u64> {
    Ok(rustix::fs::fstat(socket)?.st_ino)
}

impl Sockets {
    pub fn new(keeps_copies: bool) -> Self {
        Self { copies: keeps_copies.then(Mutex::default), own: Mutex::default() }
    }

    pub fn admit(&self, socket: impl AsFd) -> io::Result<()> {
        self.own.lock().insert(inode(socket)?);
        Ok(())
    }

    /// Notes a socket that a command is about to get.
    pub fn add(&self, socket: &Arc<OwnedFd>) -> io::Result<()> {
        self.admit(socket)?;
        if let Some(mut copies) = self.copies.as_ref().map(Mutex::lock) {
            if copies.added_since_sweep == COPIES_BETWEEN_SWEEPS {
                copies.sweep();
            }
            copies.added_since_sweep += 1;
            copies.by_inode.insert(inode(socket)?, socket.clone());
        }
        Ok(())
    }

    pub fn is_own(&self, inode: u64) -> bool {
        let mut own = self.own.lock();
        if !own.contains(&inode) {
            own.extend(procfs::sockets_of_commands());
        }
        own.contains(&inode)
    }

    /// The socket that is a call's first argument. A socket with no copy was accepted or has connected.
    pub fn of(&self, call: &Call) -> io::Result<Arc<OwnedFd>> {
        let Some(copies) = &self.copies else {
            // Only a process's first thread has its id, but that saves looking it up.
            let as_process = Pid::from_raw(call.thread as i32).and_then(|thread| take(thread, call.int(0)).ok());
            let socket = as_process.map_or_else(|| take(call.process()?, call.int(0)), Ok)?;
            return call.confirmed(Arc::new(socket));
        };
        let link = std::fs::read_link(call.in_proc(format!("fd/{}", call.int(0)))).map_err(|_| Errno::BADF)?;
        let inode = procfs::socket_inode(&link).ok_or(Errno::NOTSOCK)?;
        call.confirmed(copies.lock().by_inode.get(&inode).cloned().ok_or(Errno::ISCONN)?)
    }

    /// Drops the copy of a socket that needs no more brokering.
    pub fn release(&self, socket: &OwnedFd) {
        if let (Some(copies), Ok(inode)) = (&self.copies, inode(socket)) {
            copies.lock().by_inode.remove(&inode);
        }
    }

    /// The address may be held by our copy of a socket that a command bound and closed, to find a free port.
    pub fn before_bind(&self) -> io::Result<Answer> {
        // An address is unset if all after its family is zero.
        let is_bound = |socket: &Arc<OwnedFd>| {
            let address = rustix::net::getsockname(socket);
            address.is_ok_and(|address| address_bytes(&address).iter().skip(2).any(|&byte| byte != 0))
        };
        if let Some(mut copies) = self.copies.as_ref().map(Mutex::lock)
            && copies.by_inode.values().any(is_bound)
        {
            copies.sweep();
        }
        Ok(Answer::Continue)
    }

    pub fn before_listen(&self, call: &Call) -> io::Result<Answer> {
        if let Ok(socket) = self.of(call) {
            self.release(&socket);
        }
        Ok(Answer::Continue)
    }
}
