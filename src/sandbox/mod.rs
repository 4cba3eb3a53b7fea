//! Child processes that cannot outlive the turn that started them.

mod keeper;
mod process;

pub(crate) use process::{Exit, Processes, Running};
