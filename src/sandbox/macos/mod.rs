//! Enforcement on macOS, by a Seatbelt profile. The parts that make no system call are tested on Linux too.

#[cfg(target_os = "macos")]
mod checkout;
#[cfg(target_os = "macos")]
mod enforcer;
#[cfg(target_os = "macos")]
mod libproc;
#[cfg(target_os = "macos")]
mod listeners;
mod netstat;
#[cfg(target_os = "macos")]
mod probe;
mod profile;
#[cfg(target_os = "macos")]
mod seatbelt;
mod toolchains;

#[cfg(target_os = "macos")]
pub use self::{
    checkout::{ViewBuilder, exclude, join_view},
    enforcer::Enforcer,
    listeners::{listening_ports, servers_below},
    probe::{PROBE_COMMAND, availability, run_probe},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Port {
    Tcp(u16),
    Udp(u16),
}

impl Port {
    fn number(self) -> u16 {
        match self {
            Self::Tcp(number) | Self::Udp(number) => number,
        }
    }
}
