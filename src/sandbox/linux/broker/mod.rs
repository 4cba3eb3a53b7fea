//! Makes system calls for commands where the kernel cannot judge them, through seccomp's notification.
//!
//! Another thread of a command can change a call's arguments after they were read. So whatever is judged is copied
//! first, and the broker makes the call itself, on its copies.

mod address;
mod call;
mod java_attach;
mod messages;
mod metadata;
mod network;
mod sockets;
mod terminals;
mod writable;

use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::CapabilitySet;

use self::call::{Answer, Call};
use self::java_attach::AttachSockets;
pub(super) use self::java_attach::RENAME;
pub(super) use self::metadata::metadata_calls;
use self::network::NetworkBroker;
use self::sockets::Sockets;
pub(super) use self::sockets::can_take_descriptors;
use self::writable::WritableFiles;
use super::capabilities::keep_capabilities;
use crate::sandbox::SandboxPlan;
use crate::sandbox::cache_copy::CacheCopy;

/// What the broker does for commands.
#[derive(Clone, Copy)]
pub(super) struct Brokered {
    /// Changing modes, owners, times and attributes, opening the turn's own terminals, and Java's attach socket.
    pub files: bool,
    /// Keeping TCP and UDP to the turn's own servers.
    pub network: bool,
    /// Judging Unix sockets, which Landlock cannot before ABI 9, nor ever by who made them.
    pub unix_sockets: bool,
    /// Copying a cache before its toolchain starts.
    pub programs: bool,
    /// Making every socket and keeping a copy, where it cannot take one from a command.
    pub keeps_sockets: bool,
}

impl Brokered {
    pub fn has_sockets(self) -> bool {
        self.network || self.unix_sockets
    }
}

pub(super) struct Broker {
    plan: Arc<SandboxPlan>,
    brokered: Brokered,
    network: Arc<NetworkBroker>,
    writable: Arc<WritableFiles>,
    attach_sockets: Arc<AttachSockets>,
    /// The caches that are copied when their toolchain first starts.
    copies: Vec<(CacheCopy, Once)>,
}

impl Broker {
    /// `private` are the turn's own mounts.
    pub fn new(
        plan: Arc<SandboxPlan>,
        brokered: Brokered,
        private: Vec<PathBuf>,
        copies: Vec<CacheCopy>,
    ) -> io::Result<Self> {
        let attach_sockets = Arc::new(AttachSockets::default());
        let writable = Arc::new(WritableFiles::new(plan.clone(), private, attach_sockets.clone()));
        let sockets = Sockets::new(brokered.keeps_sockets);
        let network = Arc::new(NetworkBroker::new(plan.clone(), brokered.network, sockets, writable.clone())?);
        let copies = copies.into_iter().map(|copy| (copy, Once::new())).collect();
        Ok(Self { plan, brokered, network, writable, attach_sockets, copies })
    }

    pub fn admit(&self, listener: &TcpListener) -> io::Result<()> {
        self.network.sockets.admit(listener)
    }

    /// Removes the files that the broker made outside the turn's folders.
    pub fn clean_up(&self) {
        self.attach_sockets.remove_all();
    }

    /// Returns once no process is left under the listener's filter.
    pub fn serve(self: Arc<Self>, listener: OwnedFd) -> io::Result<()> {
        // The broker acts for commands, so it must have no more power than they have.
        keep_capabilities(CapabilitySet::SYS_PTRACE)?;
        // The broker holds copies of all commands' sockets, so one command's limit on open files is too low.
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        call::switch_directly(&listener);
        let listener = Arc::new(listener);
        while let Some(call) = Call::next(&listener)? {
            let answer = self.answer(&call);
            call.finish(answer);
        }
        Ok(())
    }

    fn answer(self: &Arc<Self>, call: &Call) -> io::Result<Answer> {
        match call.number {
            libc::SYS_socket => self.network.socket(call),
            libc::SYS_bind => {
                if self.brokered.files
                    && let Some(answer) = self.attach_sockets.bind(call, &self.network.sockets)
                {
                    return answer;
                }
                self.network.sockets.before_bind()
            }
            number if number == RENAME.0 => self.attach_sockets.rename(call),
            libc::SYS_listen => self.network.sockets.before_listen(call),
            libc::SYS_connect => self.network.connect(call),
            libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => messages::send(call, &self.network),
            libc::SYS_ioctl => terminals::open_peer(call),
            libc::SYS_openat => terminals::open(call, 1),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => terminals::open(call, 0),
            libc::SYS_execve => Ok(self.before_program(call).unwrap_or(Answer::Continue)),
            _ => metadata::change(call, &self.writable),
        }
    }

    /// Copies the caches that the starting program needs. Nothing is judged, so `execve` itself can then go on.
    fn before_program(self: &Arc<Self>, call: &Call) -> Option<Answer> {
        let path = call.string(call.arguments[0]).ok()?;
        let program = Path::new(&path).file_name()?;
        let first = call.word(call.arguments[1].checked_add(8)?).and_then(|pointer| call.string(pointer));
        let first = first.unwrap_or_default();
        let is_due = |(copy, made): &(CacheCopy, Once)| !made.is_completed() && copy.is_needed_by(program, &first);
        let due: Vec<_> = (0..self.copies.len()).filter(|&index| is_due(&self.copies[index])).collect();
        if due.is_empty() {
            return None;
        }
        let broker = self.clone();
        Some(Answer::later(move || {
            for (copy, made) in due.into_iter().map(|index| &broker.copies[index]) {
                // Without the copy, the toolchain starts on an empty cache.
                made.call_once(|| _ = copy.make(&broker.plan));
            }
            Ok(Answer::Continue)
        }))
    }
}
