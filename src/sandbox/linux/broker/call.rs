//! One system call of a command, held by the kernel until it is answered.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::Pid;

use super::super::procfs;
use super::super::raw::{bytes_at, succeeded};

/// The smallest page size of any processor.
const PAGE_BYTES: usize = 4096;

#[derive(Clone)]
pub(super) struct Call {
    listener: Arc<OwnedFd>,
    id: u64,
    pub thread: u32,
    pub number: i64,
    pub arguments: [u64; 6],
}

pub(super) enum Answer {
    Value(i64),
    /// The kernel goes on with the call, under Landlock.
    Continue,
    /// The command gets this descriptor, with these flags of `open`.
    Descriptor(Arc<OwnedFd>, i32),
    /// Work that may block, which must not hold up other commands.
    Later(Box<dyn FnOnce() -> io::Result<Answer> + Send>),
}

impl Answer {
    pub fn later(work: impl FnOnce() -> io::Result<Self> + Send + 'static) -> Self {
        Self::Later(Box::new(work))
    }
}

/// From Linux 6.6 on, a caller can hand its processor straight to the broker, and wait for no other.
pub(super) fn switch_directly(listener: &OwnedFd) {
    const SYNC_WAKE_UP: u64 = 1;
    // SAFETY: the flags are passed by value.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

impl Call {
    /// Waits for a call. None once there is nobody left to make one.
    pub fn next(listener: &Arc<OwnedFd>) -> io::Result<Option<Self>> {
        loop {
            let mut waited = [PollFd::new(listener, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut waited, None))?;
            if !waited[0].revents().contains(PollFlags::IN) {
                return Ok(None);
            }
            // SAFETY: the kernel wants zeroes, and fills in this one struct.
            let (result, notice) = unsafe {
                let mut notice: libc::seccomp_notif = std::mem::zeroed();
                (libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice), notice)
            };
            // It fails if the caller has been killed meanwhile.
            if result == 0 {
                let (listener, number, arguments) = (listener.clone(), notice.data.nr.into(), notice.data.args);
                return Ok(Some(Self { listener, id: notice.id, thread: notice.pid, number, arguments }));
            }
        }
    }

    pub fn finish(self, answer: io::Result<Answer>) {
        let mut response = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        match answer {
            Ok(Answer::Value(value)) => response.val = value,
            Ok(Answer::Continue) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Answer::Descriptor(descriptor, flags)) => {
                let number = self.add_descriptor(&descriptor, flags);
                drop(descriptor);
                return self.finish(number.map(Answer::Value));
            }
            Ok(Answer::Later(work)) => {
                let unanswered = self.clone();
                match std::thread::Builder::new().spawn(move || self.finish(work())) {
                    Ok(_) => return,
                    Err(error) => return unanswered.finish(Err(error)),
                }
            }
            Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // SAFETY: the kernel reads this one struct. It fails only if the caller is gone.
        unsafe { libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    fn add_descriptor(&self, descriptor: &OwnedFd, flags: i32) -> io::Result<i64> {
        let (srcfd, newfd_flags) = (descriptor.as_raw_fd() as u32, (flags & libc::O_CLOEXEC) as u32);
        let request = libc::seccomp_notif_addfd { id: self.id, flags: 0, srcfd, newfd: 0, newfd_flags };
        // SAFETY: the kernel reads this one struct.
        succeeded(unsafe { libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) })
    }

    /// Returns `found`, which was looked up by the caller's id. Fails if the caller has ended, as the id may be reused.
    pub fn confirmed<T>(&self, found: T) -> io::Result<T> {
        // SAFETY: the kernel reads the id.
        succeeded(unsafe { libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &self.id) })?;
        Ok(found)
    }

    /// The process that the calling thread belongs to.
    pub fn process(&self) -> io::Result<Pid> {
        let id = procfs::field(&self.in_proc("status"), "Tgid").and_then(|id| Pid::from_raw(id as i32));
        self.confirmed(id.ok_or(Errno::SRCH)?)
    }

    /// An argument of C's type `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// The path of one of the caller's entries in `/proc`.
    pub fn in_proc(&self, name: impl std::fmt::Display) -> String {
        format!("/proc/{}/{name}", self.thread)
    }

    /// Fills `buffer` from the caller's memory, as far as that goes, and gives the length.
    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let ours = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        // A piece is read whole or not at all, and the next page may not be mapped.
        let first = (PAGE_BYTES - address as usize % PAGE_BYTES).min(buffer.len());
        let theirs = [(0, first), (first, buffer.len() - first)].map(|(offset, iov_len)| libc::iovec {
            iov_base: (address as usize).wrapping_add(offset) as *mut _,
            iov_len,
        });
        // SAFETY: the call writes only to `buffer`.
        let length = unsafe { libc::process_vm_readv(self.thread as libc::pid_t, &ours, 1, theirs.as_ptr(), 2, 0) };
        self.confirmed(succeeded(length)? as usize)
    }

    pub fn bytes(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        if self.read(address, &mut bytes)? == length { Ok(bytes) } else { Err(Errno::FAULT.into()) }
    }

    pub fn word(&self, address: u64) -> io::Result<u64> {
        Ok(u64::from_ne_bytes(bytes_at(&self.bytes(address, 8)?, 0)?))
    }

    pub fn string(&self, address: u64) -> io::Result<OsString> {
        let mut bytes = vec![0; libc::PATH_MAX as usize];
        let length = self.read(address, &mut bytes)?;
        bytes.truncate(memchr::memchr(0, &bytes[..length]).ok_or(Errno::NAMETOOLONG)?);
        Ok(OsString::from_vec(bytes))
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let ours = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        let theirs = libc::iovec { iov_base: address as *mut _, iov_len: bytes.len() };
        let thread = self.confirmed(self.thread as libc::pid_t)?;
        // SAFETY: the call reads only `bytes` of our memory.
        succeeded(unsafe { libc::process_vm_writev(thread, &ours, 1, &theirs, 1, 0) }).map(drop)
    }

    /// What the caller's descriptor leads to, or its working folder for `AT_FDCWD`.
    pub fn descriptor(&self, number: i32) -> io::Result<OwnedFd> {
        let name = if number == libc::AT_FDCWD { self.in_proc("cwd") } else { self.in_proc(format!("fd/{number}")) };
        let opened = rustix::fs::open(name, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        self.confirmed(opened.map_err(|error| if error == Errno::NOENT { Errno::BADF } else { error })?)
    }

    /// What `path` leads to for the caller, from its descriptor `folder`.
    pub fn resolve(&self, folder: i32, path: &OsStr, follows_link: bool) -> io::Result<OwnedFd> {
        let flags = OFlags::PATH | OFlags::CLOEXEC | if follows_link { OFlags::empty() } else { OFlags::NOFOLLOW };
        let path = Path::new(path);
        let own_descriptor = ["/proc/self/fd", "/proc/thread-self/fd", "/dev/fd"].map(|to| path.strip_prefix(to).ok());
        if let Some(rest) = own_descriptor.into_iter().flatten().next() {
            return self.confirmed(rustix::fs::open(Path::new(&self.in_proc("fd")).join(rest), flags, Mode::empty())?);
        }
        if path.is_absolute() {
            return Ok(rustix::fs::open(path, flags, Mode::empty())?);
        }
        Ok(rustix::fs::openat(self.descriptor(folder)?, path, flags, Mode::empty())?)
    }
}
