//! Holding a process to a policy: built once in vis, and applied in each command just before it runs.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use seccompiler::BpfProgram;

use super::{Policy, ruleset, support, syscalls};

/// What root needs to work in a checkout of another owner: CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL,
/// SETGID, SETUID and NET_BIND_SERVICE. With others it could read any process's environment.
const KEPT_CAPABILITIES: u32 = 0b100_1111_1011;
const CAPABILITY_VERSION_3: u32 = 0x2008_0522;

pub(super) struct Confinement {
    ruleset: OwnedFd,
    filter: BpfProgram,
}

impl Confinement {
    pub fn new(policy: &Policy) -> io::Result<Self> {
        Self::for_abi(policy, support::landlock_abi().map_err(io::Error::other)?)
    }

    fn for_abi(policy: &Policy, abi: i32) -> io::Result<Self> {
        let filter = syscalls::filter(policy, abi).map_err(io::Error::other)?;
        Ok(Self { ruleset: ruleset::build(policy, abi.into())?, filter })
    }

    /// Confines the calling thread and all that it starts, for good. Neither allocates nor locks.
    pub fn apply(&self) -> io::Result<()> {
        drop_capabilities()?;
        // This also forbids new privileges: Landlock requires it, and it keeps `exec` from giving root's back.
        seccompiler::apply_filter(&self.filter).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: the call takes a descriptor and flags.
        succeeded(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0) })
    }
}

fn drop_capabilities() -> io::Result<()> {
    // The version and "this thread"; then the effective, permitted and inheritable sets, low halves first.
    let (mut header, mut sets) = ([CAPABILITY_VERSION_3, 0], [[0u32; 3]; 2]);
    // SAFETY: both arrays have the layout that this version of the calls takes.
    unsafe {
        succeeded(libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets))?;
        let kept = [sets[0].map(|set| set & KEPT_CAPABILITIES), [0; 3]];
        if kept == sets { Ok(()) } else { succeeded(libc::syscall(libc::SYS_capset, &raw mut header, &raw const kept)) }
    }
}

fn succeeded(result: libc::c_long) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixListener};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::protocol::Level;
    use crate::sandbox::Places;

    const ATTEMPTS: &str = r#"
import os, socket
for name, attempt in {
    "inside": lambda: open("work/new", "w"),
    "pair": socket.socketpair,
    "tcp": socket.socket,
    "outside": lambda: open("file", "a"),
    "truncate": lambda: os.truncate("file", 0),
    "open-to-truncate": lambda: os.open("file", os.O_RDONLY | os.O_TRUNC),
    "unix": lambda: socket.socket(socket.AF_UNIX).connect("stream"),
    "datagram": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", "datagram"),
}.items():
    try:
        attempt()
        print(name, end=" ")
    except PermissionError:
        pass
"#;

    #[test]
    fn seccomp_covers_what_each_older_landlock_cannot_stop() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::write(root.join("file"), "kept").unwrap();
        let _listeners =
            (UnixListener::bind(root.join("stream")).unwrap(), UnixDatagram::bind(root.join("datagram")).unwrap());
        let places = Places { workspace: root.join("work"), vis_home: root.join("vis"), ..Places::default() };
        let policy = Policy::new(Level::Network, places);
        for abi in 1..=support::landlock_abi().unwrap() {
            let confinement = Confinement::for_abi(&policy, abi).unwrap();
            let mut python = Command::new("python3");
            // SAFETY: `apply` is made for this place.
            unsafe { python.args(["-c", ATTEMPTS]).current_dir(&root).pre_exec(move || confinement.apply()) };
            let output = python.output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), "inside pair tcp ", "ABI {abi}: {output:?}");
        }
    }
}
