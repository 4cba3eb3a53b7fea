//! What this system can confine commands with.

use crate::protocol::{Error, Kind, Result};

/// What confines commands here, or why nothing can.
pub fn availability() -> Result<String> {
    landlock_abi().map(|abi| format!("Landlock (ABI {abi}) and seccomp"))
}

/// The version of the kernel's Landlock, if it has that and seccomp.
#[cfg(target_os = "linux")]
pub(super) fn landlock_abi() -> Result<i32> {
    const ASK_VERSION: u32 = 1;
    let refusal = || std::io::Error::last_os_error();
    // SAFETY: with this flag the call reads no memory.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    if abi < 1 {
        return Err(missing(&format!("Landlock is not available: {}", refusal())));
    }
    // SAFETY: this only asks.
    if unsafe { libc::prctl(libc::PR_GET_SECCOMP) } < 0 {
        return Err(missing(&format!("seccomp is not available: {}", refusal())));
    }
    if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")) {
        return Err(missing("vis has no seccomp filter for this processor"));
    }
    Ok(abi as i32)
}

#[cfg(not(target_os = "linux"))]
fn landlock_abi() -> Result<i32> {
    Err(missing("vis confines commands only on Linux"))
}

fn missing(cause: &str) -> Error {
    Error::new(Kind::Io, format!("this system has no sandbox ({cause})"))
        .with_hint("use Linux 5.13 or later with Landlock enabled, or pass `--allow all` to run commands unconfined")
}

/// There is none, so a command that needs one does not start.
#[cfg(not(target_os = "linux"))]
pub(super) enum Confinement {}

#[cfg(not(target_os = "linux"))]
impl Confinement {
    pub fn new(_: &super::Policy) -> std::io::Result<Self> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn apply(&self) -> std::io::Result<()> {
        match *self {}
    }
}
