//! What libproc says of processes and their sockets. It answers only for this user's, unless that is root.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::time::{Duration, SystemTime};
use std::{mem, ptr};

use libc::pid_t;

use super::Port;

const PROC_PIDFDSOCKETINFO: c_int = 3;
/// Room for what is added between asking for a list's size and for the list.
const SPARE_ENTRIES: usize = 64;

/// The fields that are needed of `socket_fdinfo`, in `<sys/proc_info.h>`.
#[repr(C, align(8))]
pub(super) struct Socket {
    _before_type: [u8; 176],
    kind: c_int,
    _protocol: c_int,
    family: c_int,
    options: i16,
    _before_ports: [u8; 74],
    /// Both ports are in network order.
    foreign_port: c_int,
    local_port: c_int,
    _rest: [u8; 520],
}

const _: () = assert!(size_of::<Socket>() == 792 && mem::offset_of!(Socket, foreign_port) == 264);

impl Socket {
    pub fn is_server(&self) -> bool {
        c_int::from(self.options) & libc::SO_ACCEPTCONN != 0 || self.served_port().is_some()
    }

    /// The socket's port, if it is bound and has no peer.
    pub fn served_port(&self) -> Option<Port> {
        if ![libc::AF_INET, libc::AF_INET6].contains(&self.family) || self.local_port == 0 || self.foreign_port != 0 {
            return None;
        }
        let number = u16::from_be(self.local_port as u16);
        match self.kind {
            libc::SOCK_STREAM => Some(Port::Tcp(number)),
            libc::SOCK_DGRAM => Some(Port::Udp(number)),
            _ => None,
        }
    }
}

pub(super) struct Process {
    pub pid: pid_t,
    pub parent: pid_t,
    pub group: pid_t,
    pub started: SystemTime,
}

pub(super) fn processes() -> Vec<Process> {
    // SAFETY: the call writes at most `size` bytes.
    pids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) }).into_iter().filter_map(process).collect()
}

/// Includes the children that have exited and are not yet reaped.
pub(super) fn children(parent: pid_t) -> Vec<pid_t> {
    // SAFETY: the call writes at most `size` bytes.
    pids(|buffer, size| unsafe { libc::proc_listchildpids(parent, buffer, size) })
}

/// `list` gives the number of ids that it wrote or, with no buffer, the number that there may be.
fn pids(list: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<pid_t> {
    let mut pids: Vec<pid_t> = vec![0; list(ptr::null_mut(), 0).max(0) as usize + SPARE_ENTRIES];
    let count = list(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int);
    pids.into_iter().take(count.max(0) as usize).filter(|&pid| pid > 0).collect()
}

fn process(pid: pid_t) -> Option<Process> {
    // SAFETY: the struct holds only numbers, and the call writes at most `size` bytes.
    let info: libc::proc_bsdinfo =
        unsafe { filled(|buffer, size| libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, buffer, size)) }?;
    let started = Duration::from_secs(info.pbi_start_tvsec) + Duration::from_micros(info.pbi_start_tvusec);
    let started = SystemTime::UNIX_EPOCH + started;
    Some(Process { pid, parent: info.pbi_ppid as pid_t, group: info.pbi_pgid as pid_t, started })
}

pub(super) fn sockets(pid: pid_t) -> impl Iterator<Item = Socket> {
    let entries = |bytes: c_int| bytes.max(0) as usize / size_of::<libc::proc_fdinfo>();
    // SAFETY: with no buffer, it only gives the size that is needed.
    let needed = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, ptr::null_mut(), 0) };
    let mut files = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; entries(needed) + SPARE_ENTRIES];
    let size = size_of_val(&files[..]) as c_int;
    // SAFETY: the size is that of the buffer.
    let written = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, files.as_mut_ptr().cast(), size) };
    files.truncate(entries(written));
    files.retain(|file| file.proc_fdtype == libc::PROX_FDTYPE_SOCKET as u32);
    // SAFETY: the struct holds only numbers, and the call writes at most `size` bytes.
    files.into_iter().filter_map(move |file| unsafe {
        filled(|buffer, size| libc::proc_pidfdinfo(pid, file.proc_fd, PROC_PIDFDSOCKETINFO, buffer, size))
    })
}

/// A `T`, if `fill` says that it wrote a whole one.
///
/// # Safety
/// Any bytes must make a valid `T`.
unsafe fn filled<T>(fill: impl FnOnce(*mut c_void, c_int) -> c_int) -> Option<T> {
    // SAFETY: the caller vouches for it.
    let mut value: T = unsafe { mem::zeroed() };
    let size = size_of::<T>() as c_int;
    (fill((&raw mut value).cast(), size) == size).then_some(value)
}
