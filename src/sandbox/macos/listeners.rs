//! Who listens: on the machine, and among a command's processes.

use std::collections::BTreeSet;
use std::io;
use std::process::Command;
use std::time::SystemTime;

use super::{Port, libproc, netstat};

const NETSTAT: &str = "/usr/sbin/netstat";

/// Only netstat sees other users' sockets, and only libproc is sure to see this user's on macOS 27.
pub(super) fn services() -> io::Result<BTreeSet<Port>> {
    let table = Command::new(NETSTAT).arg("-an").env_clear().output();
    let table = table.map_err(|cause| io::Error::other(format!("cannot run {NETSTAT}: {cause}")))?;
    if !table.status.success() {
        return Err(io::Error::other(format!("{NETSTAT} failed: {}", String::from_utf8_lossy(&table.stderr).trim())));
    }
    let sockets = libproc::processes().into_iter().flat_map(|process| libproc::sockets(process.pid));
    let ports = sockets.filter_map(|socket| socket.served_port());
    Ok(ports.chain(netstat::listeners(&String::from_utf8_lossy(&table.stdout))).collect())
}

/// The machine's TCP ports, for naming the one that a command was kept from.
pub fn listening_ports() -> Vec<u16> {
    let services = services().unwrap_or_default().into_iter();
    services.filter(|port| matches!(port, Port::Tcp(_))).map(Port::number).collect()
}

/// When each descendant of `pid` that listens on a socket was started. Orphans pass to launchd, so they are known by
/// their process group. The command that leads it may have exited.
pub fn servers_below(pid: u32) -> Vec<SystemTime> {
    let mut family = libproc::children(pid as libc::pid_t);
    let mut others = libproc::processes();
    let mut servers = Vec::new();
    while let Some(member) = family.pop() {
        let is_related = |other: &mut libproc::Process| [other.pid, other.parent, other.group].contains(&member);
        for process in others.extract_if(.., is_related) {
            family.push(process.pid);
            if libproc::sockets(process.pid).any(|socket| socket.is_server()) {
                servers.push(process.started);
            }
        }
    }
    servers
}
