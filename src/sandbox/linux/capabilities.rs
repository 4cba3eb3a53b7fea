//! Dropping the capabilities that commands must not have.

use std::io;

use rustix::thread::{CapabilitySet, CapabilitySets};

/// What root needs to work in a checkout of another owner. With others it could read any process's environment.
const KEPT_CAPABILITIES: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::NET_BIND_SERVICE);

/// Leaves the calling thread what commands may have, and `more`.
pub(super) fn keep_capabilities(more: CapabilitySet) -> io::Result<()> {
    let kept = if rustix::process::geteuid().is_root() { KEPT_CAPABILITIES | more } else { more };
    let now = rustix::thread::capabilities(None)?;
    let (effective, permitted, inheritable) = (now.effective & kept, now.permitted & kept, now.inheritable & kept);
    Ok(rustix::thread::set_capabilities(None, CapabilitySets { effective, permitted, inheritable })?)
}
