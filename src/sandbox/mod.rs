//! What a turn's tools may touch, and how each platform holds commands to that.

mod caches;
mod credentials;
mod denial;
mod environment;
mod hosts;
mod plan;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod platform;
mod policy;
mod proxy;
mod temp;
mod unreached;

pub use caches::{Cache, set_variable};
pub(crate) use denial::Denial;
pub use environment::Environment;
pub use hosts::Hosts;
pub use plan::{Entered, Network, Plan, Refusal};
pub use platform::{Enforcer, availability, servers_below};
pub(crate) use policy::Access;
pub use policy::{Places, Policy};
pub use proxy::Proxy;
pub(crate) use temp::TempFolder;
pub(crate) use unreached::unreached_hosts;
