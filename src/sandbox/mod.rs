//! Child processes that cannot outlive the turn that started them.

mod environment;
mod keeper;
mod process;
mod support;

pub use environment::is_secret_name;
pub(crate) use process::{Exit, Processes, Running};
pub use support::availability;
