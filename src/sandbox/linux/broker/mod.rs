//! Makes system calls for commands where the kernel cannot judge them, through seccomp's notification.
//!
//! Another thread of a command can change a call's arguments after they were read. So whatever is judged is copied
//! first, and the broker makes the call itself, on its copies.

mod call;
mod java_attach;
mod messages;
mod metadata;
mod network;
mod sockets;
mod terminals;

use std::ffi::OsStr;
use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::SystemTime;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::CapabilitySet;

use self::call::{Answer, Call};
use self::java_attach::AttachSockets;
pub(super) use self::java_attach::RENAME;
pub(super) use self::metadata::metadata_calls;
use self::sockets::Sockets;
pub(super) use self::sockets::can_take_descriptors;
use super::syscalls::Brokered;
use super::{keep_capabilities, path_of};
use crate::file::linkless;
use crate::sandbox::caches::CacheCopy;
use crate::sandbox::{Access, Plan};

pub(super) struct Broker {
    plan: Arc<Plan>,
    brokered: Brokered,
    /// The turn's own mounts.
    private: Vec<PathBuf>,
    /// By the clock that stamps files.
    began: SystemTime,
    sockets: Sockets,
    attach_sockets: AttachSockets,
    copies: Vec<(CacheCopy, Once)>,
}

impl Broker {
    pub fn new(plan: Arc<Plan>, brokered: Brokered, private: Vec<PathBuf>, copies: Vec<CacheCopy>) -> io::Result<Self> {
        let began = birth(&plan.copies().metadata()?)?;
        let copies = copies.into_iter().map(|copy| (copy, Once::new())).collect();
        Ok(Self {
            plan,
            brokered,
            private,
            began,
            sockets: Sockets::new(brokered.keeps_sockets),
            attach_sockets: AttachSockets::default(),
            copies,
        })
    }

    pub fn admit(&self, listener: &TcpListener) -> io::Result<()> {
        self.sockets.admit(listener)
    }

    /// Removes what it made outside the turn's folders.
    pub fn clean_up(&self) {
        self.attach_sockets.remove_all();
    }

    /// Returns once no process is left under the listener's filter.
    pub fn serve(self: Arc<Self>, listener: OwnedFd) -> io::Result<()> {
        // What it does for a command, it must do with no more power than the command has.
        keep_capabilities(CapabilitySet::SYS_PTRACE)?;
        // It holds copies of the sockets of all commands, each of which has a limit of its own.
        let most = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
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
            libc::SYS_socket => self.socket(call),
            libc::SYS_bind => {
                let attach = self.brokered.files.then(|| self.attach_sockets.bind(call, &self.sockets));
                attach.flatten().unwrap_or_else(|| self.sockets.before_bind())
            }
            number if number == RENAME.0 => self.attach_sockets.rename(call),
            libc::SYS_listen => self.sockets.before_listen(call),
            libc::SYS_connect => self.connect(call),
            libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => self.send(call),
            libc::SYS_ioctl => terminals::open_peer(call),
            libc::SYS_openat => terminals::open(call, 1),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => terminals::open(call, 0),
            libc::SYS_execve => Ok(self.before_program(call).unwrap_or(Answer::Continue)),
            _ => self.change_metadata(call),
        }
    }

    /// Nothing is judged here, so the call itself can go on.
    fn before_program(self: &Arc<Self>, call: &Call) -> Option<Answer> {
        let path = call.string(call.arguments[0]).ok()?;
        let program = Path::new(&path).file_name()?;
        let first = call.word(call.arguments[1].checked_add(8)?).and_then(|pointer| call.string(pointer));
        let first = first.unwrap_or_default();
        let is_due = |(copy, made): &(CacheCopy, Once)| !made.is_completed() && copy.is_needed_by(program, &first);
        let due: Vec<_> = (0..self.copies.len()).filter(|&index| is_due(&self.copies[index])).collect();
        due.first()?;
        let broker = self.clone();
        Some(Answer::later(move || {
            for (copy, made) in due.into_iter().map(|index| &broker.copies[index]) {
                // Without the copy, the toolchain starts on an empty cache.
                made.call_once(|| _ = copy.make(&broker.plan));
            }
            Ok(Answer::Continue)
        }))
    }

    /// Fails unless `file` lies where commands may write, or has no name in any folder.
    fn require_writable(&self, file: &OwnedFd) -> io::Result<()> {
        let (path, stat) = (path_of(file).read_link()?, rustix::fs::fstat(file)?);
        if !path.is_absolute() || stat.st_nlink == 0 {
            return Ok(());
        }
        let is_own = self.private.iter().chain([&self.plan.copies()]).any(|folder| path.starts_with(folder));
        let is_device = path.parent() == Some(OsStr::new("/dev").as_ref());
        let is_own = is_own || self.attach_sockets.contains(&path);
        let is_writable = is_own || self.plan.policy.access(&path) == Access::Write && !is_device;
        // The path may be that of a mount which the command made for itself.
        let named = linkless::open(&path, rustix::fs::OFlags::PATH | rustix::fs::OFlags::NOFOLLOW);
        let named = named.and_then(|named| Ok(rustix::fs::fstat(named)?));
        let is_there = named.is_ok_and(|named| (named.st_dev, named.st_ino) == (stat.st_dev, stat.st_ino));
        if is_writable && is_there { Ok(()) } else { Err(Errno::ACCESS.into()) }
    }
}

fn birth(file: &std::fs::Metadata) -> io::Result<SystemTime> {
    file.created().or_else(|_| file.modified())
}
