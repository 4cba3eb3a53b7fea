//! The seccomp filters: one refuses what Landlock does not see, or not yet in this kernel, and one hands calls to
//! the broker.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::broker::{Brokered, RENAME, metadata_calls};
use super::raw::{SOCKET_TYPE_MASK, succeeded};
use crate::sandbox::SandboxPlan;

/// The versions of Landlock that first govern these.
const ABI_TRUNCATE: i32 = 3;
const ABI_SIGNALS: i32 = 6;

/// `setxattrat`. From there on calls may change files in ways that the broker does not know, and programs fall back.
const FIRST_UNKNOWN_CALL: u32 = 463;
/// x86-64 has each call again under a number with this bit set, which seccompiler would let through.
const FIRST_X32_CALL: u32 = 1 << 30;
/// `FS_IOC_SETFLAGS`, `FS_IOC_FSSETXATTR` and `FS_IOC_SETVERSION`, which need only a file opened for reading.
const ATTRIBUTE_IOCTLS: [i32; 3] = [0x4008_6602, 0x401C_5820, 0x4008_7602];

/// A call with no rules always matches.
type Calls = BTreeMap<i64, Vec<SeccompRule>>;

/// Filters the calling thread. Gives the descriptor that the broker listens on, if it has work.
pub(super) fn install(plan: &SandboxPlan, brokered: Brokered) -> io::Result<Option<OwnedFd>> {
    let refuse = |calls, first_unknown| {
        let filter = program(calls, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32)?;
        load(&[&absent_from(first_unknown)[..], &filter].concat(), 0)
    };
    rustix::thread::set_no_new_privs(true)?;
    let mut listener = None;
    if brokered.files || brokered.has_sockets() {
        match listen(&program(handed_over(brokered), libc::SECCOMP_RET_USER_NOTIF)?) {
            Ok(descriptor) => listener = Some(descriptor),
            // A process may have one listener only, and WSL's has one. Namespaces then do all but Unix sockets.
            Err(_) if !brokered.files => {
                refuse(unix_sockets(), FIRST_X32_CALL)?;
            }
            Err(cause) => {
                let lack = format!("this machine allows neither namespaces nor seccomp notification ({cause})");
                return Err(io::Error::other(lack));
            }
        }
    }
    refuse(refused(plan, brokered), if brokered.files { FIRST_UNKNOWN_CALL } else { FIRST_X32_CALL })?;
    Ok(listener)
}

fn listen(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    // Without the second flag (Linux 5.19), a signal can make a command repeat a call that the broker has made.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let descriptor =
        load(filter, flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| load(filter, flags))?;
    // SAFETY: the call has just made this descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

fn load(filter: &[sock_filter], flags: libc::c_ulong) -> io::Result<i64> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // SAFETY: both crates' instructions have the kernel's layout, and the kernel copies them.
    succeeded(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
}

/// Answers `calls` with `action`, and allows the rest.
fn program(calls: Result<Calls, BackendError>, action: u32) -> io::Result<BpfProgram> {
    // seccompiler cannot notify, so one of its actions holds the place.
    let placeholder = SeccompAction::Trace(0);
    let build = || {
        let processor = std::env::consts::ARCH.try_into()?;
        BpfProgram::try_from(SeccompFilter::new(calls?, SeccompAction::Allow, placeholder.clone(), processor)?)
    };
    let mut program = build().map_err(io::Error::other)?;
    let return_code = (libc::BPF_RET | libc::BPF_K) as u16;
    let placeholder = u32::from(placeholder);
    for step in &mut program {
        if step.code == return_code && step.k == placeholder {
            step.k = action;
        }
    }
    Ok(program)
}

/// Instructions that answer ENOSYS to every call from the number `first` on.
fn absent_from(first: u32) -> [sock_filter; 3] {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, first, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
    ]
}

fn argument(index: u8, test: SeccompCmpOp, value: i32) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u32 as u64)
}

/// One rule for each of the values.
fn when(index: u8, test: SeccompCmpOp, values: &[i32]) -> Result<Vec<SeccompRule>, BackendError> {
    values.iter().map(|&value| SeccompRule::new(vec![argument(index, test.clone(), value)?])).collect()
}

fn when_set(index: u8, flag: i32) -> Result<Vec<SeccompRule>, BackendError> {
    when(index, MaskedEq(flag as u64), &[flag])
}

fn is_given(pointer: u8) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(pointer, SeccompCmpArgLen::Qword, Ne, 0)
}

fn refused(plan: &SandboxPlan, brokered: Brokered) -> Result<Calls, BackendError> {
    // io_uring makes calls that no filter sees, and the keyrings hold the user's credentials.
    let always = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    let mut calls = BTreeMap::from(always.map(|call| (call, vec![])));
    // A limit set on another process can kill it.
    calls.insert(libc::SYS_prlimit64, vec![SeccompRule::new(vec![argument(0, Ne, 0)?, is_given(2)?])?]);
    if plan.is_private() {
        // Other families, such as VSOCK, reach past a network namespace.
        let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
        let is_other = families.into_iter().map(|family| argument(0, Ne, family)).collect::<Result<_, _>>()?;
        calls.insert(libc::SYS_socket, vec![SeccompRule::new(is_other)?]);
    }
    if brokered.network {
        // With this flag a send connects.
        for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
            calls.insert(call, when_set(flags, libc::MSG_FASTOPEN)?);
        }
    }
    if brokered.files {
        calls.insert(libc::SYS_ioctl, when(1, Eq, &ATTRIBUTE_IOCTLS)?);
    }
    if brokered.files || brokered.has_sockets() {
        // Once the broker had died, a listener of a command's own could let its calls through.
        calls.insert(libc::SYS_seccomp, when_set(1, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as i32)?);
    }
    if plan.abi < ABI_SIGNALS {
        calls.insert(libc::SYS_kill, when(0, Eq, &[-1])?);
    }
    if plan.abi < ABI_TRUNCATE {
        // Access modes 0 and 3 ask for no right to write, yet O_TRUNC works with them.
        let truncates = |index| when(index, MaskedEq((libc::O_TRUNC | 3) as u64), &[libc::O_TRUNC, libc::O_TRUNC | 3]);
        calls.extend([(libc::SYS_truncate, vec![]), (libc::SYS_openat2, vec![]), (libc::SYS_openat, truncates(2)?)]);
        #[cfg(target_arch = "x86_64")]
        calls.insert(libc::SYS_open, truncates(1)?);
    }
    Ok(calls)
}

/// Half of a datagram pair can send to any socket by its path.
fn unix_sockets() -> Result<Calls, BackendError> {
    let pairs = when(1, MaskedEq(SOCKET_TYPE_MASK as u64), &[libc::SOCK_DGRAM, libc::SOCK_RAW])?;
    Ok(BTreeMap::from([(libc::SYS_socket, when(0, Eq, &[libc::AF_UNIX])?), (libc::SYS_socketpair, pairs)]))
}

fn handed_over(brokered: Brokered) -> Result<Calls, BackendError> {
    let mut calls = Calls::new();
    if brokered.has_sockets() {
        calls.extend([libc::SYS_connect, libc::SYS_sendmsg, libc::SYS_sendmmsg].map(|call| (call, vec![])));
        calls.insert(libc::SYS_sendto, vec![SeccompRule::new(vec![is_given(4)?])?]);
        if brokered.keeps_sockets {
            calls.extend([libc::SYS_socket, libc::SYS_bind, libc::SYS_listen].map(|call| (call, vec![])));
        } else if brokered.network {
            calls.insert(libc::SYS_socket, when(0, Eq, &[libc::AF_INET, libc::AF_INET6])?);
        }
    }
    if brokered.files {
        calls.extend(metadata_calls().chain([libc::SYS_bind, RENAME.0]).map(|call| (call, vec![])));
        calls.insert(libc::SYS_ioctl, when(1, Eq, &[libc::TIOCGPTPEER as i32])?);
        // Terminals are opened with these flags, and little else is.
        let terminal_flags = libc::O_RDWR | libc::O_NOCTTY;
        calls.insert(libc::SYS_openat, when_set(2, terminal_flags)?);
        #[cfg(target_arch = "x86_64")]
        calls.insert(libc::SYS_open, when_set(1, terminal_flags)?);
    }
    if brokered.programs {
        calls.insert(libc::SYS_execve, vec![]);
    }
    Ok(calls)
}
