//! Starting processes so that none outlives vis, and a turn's commands inside its sandbox.
//!
//! ```text
//! vis
//! └ supervisor   vis run again, once for a turn. It holds the namespaces, and brokers system calls.
//!   └ launcher   confined once, so that the turn's commands can signal and reach each other
//!     └ reaper   one for each command. It adopts the command's orphans, and ends them with it.
//!       └ command
//! ```

mod child;
mod jail;
mod launch;
mod message;
mod running;
mod sandbox;
mod supervisor;
mod variables;
mod view;

pub use child::supervise;
pub use jail::{JAIL_COMMAND, run_jailed};
pub use launch::{Exit, Launch};
pub use running::Running;
pub use sandbox::Sandbox;
pub use supervisor::{SUPERVISOR_COMMAND, Streams, Supervisor};
pub use view::ViewMounts;
