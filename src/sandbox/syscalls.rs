//! The seccomp filter: it refuses what Landlock does not see, or not yet in this kernel.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::Policy;
use crate::protocol::Level;

/// The versions of Landlock that first govern these.
const ABI_TRUNCATE: i32 = 3;
const ABI_TCP: i32 = 4;
const ABI_SIGNALS: i32 = 6;
const ABI_UNIX_SOCKETS: i32 = 9;

const SOCKET_TYPE_MASK: u64 = 0xF;

pub(super) fn filter(policy: &Policy, abi: i32) -> Result<BpfProgram, BackendError> {
    let (allow, refuse) = (SeccompAction::Allow, SeccompAction::Errno(libc::EPERM as u32));
    let filter = SeccompFilter::new(refused(policy, abi)?, allow, refuse, std::env::consts::ARCH.try_into()?)?;
    Ok([refuse_x32().into(), BpfProgram::try_from(filter)?].concat())
}

/// A call with no rules is always refused.
fn refused(policy: &Policy, abi: i32) -> Result<BTreeMap<i64, Vec<SeccompRule>>, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};

    let argument =
        |index, test, value: i32| SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u32 as u64);
    let when = |index, test, value| SeccompRule::new(vec![argument(index, test, value)?]);
    // io_uring makes calls that no filter sees, and the keyrings hold the user's credentials.
    let always = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    let mut calls = BTreeMap::from(always.map(|call| (call, vec![])));
    // A limit set on another process can kill it.
    let sets_limit = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Ne, 0)?;
    calls.insert(libc::SYS_prlimit64, vec![SeccompRule::new(vec![argument(0, Ne, 0)?, sets_limit])?]);
    if abi < ABI_UNIX_SOCKETS {
        calls.insert(libc::SYS_socket, vec![when(0, Eq, libc::AF_UNIX)?]);
        // Half of a datagram pair can send to any socket by its path.
        let kinds = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| when(1, MaskedEq(SOCKET_TYPE_MASK), kind));
        calls.insert(libc::SYS_socketpair, kinds.into_iter().collect::<Result<_, _>>()?);
    }
    let is_filtered = policy.proxy_port().is_some();
    if policy.level() < Level::Network || is_filtered && abi < ABI_TCP {
        calls.insert(libc::SYS_socket, vec![]);
    } else if is_filtered {
        // Landlock judges only the connections of plain TCP.
        let other_family = vec![argument(0, Ne, libc::AF_INET)?, argument(0, Ne, libc::AF_INET6)?];
        let other_protocol = vec![argument(2, Ne, 0)?, argument(2, Ne, libc::IPPROTO_TCP)?];
        let other_kinds = (0..=SOCKET_TYPE_MASK as i32).filter(|&kind| kind != libc::SOCK_STREAM);
        let other_kinds = other_kinds.map(|kind| when(1, MaskedEq(SOCKET_TYPE_MASK), kind));
        let others = other_kinds.chain([other_family, other_protocol].map(SeccompRule::new));
        calls.extend([(libc::SYS_socket, others.collect::<Result<_, _>>()?), (libc::SYS_listen, vec![])]);
        for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
            calls.insert(call, vec![when(flags, MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN)?]);
        }
    }
    if abi < ABI_SIGNALS {
        calls.insert(libc::SYS_kill, vec![when(0, Eq, -1)?]);
    }
    if abi < ABI_TRUNCATE {
        // Access modes 0 and 3 ask for no right to write, yet O_TRUNC works with them.
        let mask = (libc::O_TRUNC | 3) as u64;
        let truncates = |index| {
            [0, 3].map(|mode| when(index, MaskedEq(mask), libc::O_TRUNC | mode)).into_iter().collect::<Result<_, _>>()
        };
        calls.extend([(libc::SYS_truncate, vec![]), (libc::SYS_openat2, vec![]), (libc::SYS_openat, truncates(2)?)]);
        #[cfg(target_arch = "x86_64")]
        calls.insert(libc::SYS_open, truncates(1)?);
    }
    Ok(calls)
}

/// x86-64 has each call again under a number with bit 30 set, which seccompiler would let through.
fn refuse_x32() -> [sock_filter; 3] {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1 << 30, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
    ]
}
