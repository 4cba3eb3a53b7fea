//! Entering new mount, IPC and network namespaces, and for anyone but root a user namespace that allows those.

#![allow(unsafe_code)]

use std::os::fd::AsRawFd;
use std::{fs, io};

use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::raw::succeeded;

/// Changes nothing if it fails. In the view of a draft, the process has its user namespace already.
pub(super) fn unshare(has_own_network: bool, is_in_view: bool) -> io::Result<Option<Identity>> {
    let mut flags = UnshareFlags::NEWNS | UnshareFlags::NEWIPC;
    flags.set(UnshareFlags::NEWNET, has_own_network);
    unshare_with(flags, !is_in_view)
}

pub(super) fn enter_for_view() -> io::Result<()> {
    set_up(unshare_with(UnshareFlags::NEWNS, true)?, false)
}

/// Gives an identity if a user namespace was made. Root gets none, since in one it could not use others' files.
fn unshare_with(mut flags: UnshareFlags, needs_capabilities: bool) -> io::Result<Option<Identity>> {
    let identity = Identity { user: geteuid().as_raw(), group: getegid().as_raw() };
    let identity = (needs_capabilities && identity.user != 0).then_some(identity);
    flags.set(UnshareFlags::NEWUSER, identity.is_some());
    // SAFETY: the table of descriptors is not among what is unshared.
    unsafe { unshare_unsafe(flags) }?;
    Ok(identity)
}

/// The process's ids outside the user namespace.
pub(super) struct Identity {
    user: u32,
    group: u32,
}

/// Fails where `unshare` works but gives no capabilities, as under Ubuntu's AppArmor.
pub(super) fn set_up(identity: Option<Identity>, has_own_network: bool) -> io::Result<()> {
    if let Some(Identity { user, group }) = identity {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    mount_change("/", MountPropagationFlags::REC | MountPropagationFlags::PRIVATE)?;
    if has_own_network { raise_loopback() } else { Ok(()) }
}

fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: zeroes are a valid request, and the call reads only that.
    unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        succeeded(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)).map(drop)
    }
}
