//! Enforcement on Linux. Landlock and seccomp always hold commands. What those cannot do is done by namespaces or,
//! where the machine refuses them, by a broker that makes some system calls on the commands' behalf.

mod broker;
mod capabilities;
mod enforcer;
mod listeners;
mod mounts;
mod namespaces;
mod procfs;
mod raw;
mod ruleset;
mod syscalls;
mod view;

pub use self::enforcer::{Enforcer, availability};
pub use self::listeners::listening_ports;
pub use self::procfs::servers_below;
pub use self::ruleset::exclude;
pub use self::view::{ViewBuilder, join_view};
