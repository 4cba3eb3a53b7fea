//! What a turn's tools may touch, and how each platform holds commands to that.

mod cache_copy;
mod caches;
mod checkout;
mod credentials;
mod denial;
mod denial_guess;
mod environment;
pub(crate) mod evidence;
mod hosts;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, target_os = "macos"))]
mod macos;
mod plan;
mod policy;
mod proxy;
mod temp;
mod unreached;

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("vis runs on Linux and macOS");
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(target_os = "macos")]
use macos as platform;

pub use caches::{Cache, set_variable};
pub use checkout::{Checkout, Exclusion, View, ViewStep};
pub(crate) use credentials::paths as credential_paths;
pub(crate) use denial::Denial;
pub use environment::Environment;
pub use hosts::Hosts;
#[cfg(target_os = "macos")]
pub use macos::{PROBE_COMMAND, run_probe};
pub use plan::{EnteredSandbox, Network, SandboxPlan, SetupFailure};
pub use platform::{Enforcer, ViewBuilder, availability, exclude, join_view, servers_below};
pub(crate) use policy::Access;
pub use policy::{Policy, SandboxPaths};
pub use proxy::Proxy;
pub(crate) use temp::TempFolder;
pub(crate) use unreached::unreached_hosts;
