//! Sub-agents. Each run is an ordinary turn, in a session of its own.

mod delegation;
mod flow;
mod tool;

pub use delegation::{AgentQuery, Delegation};
pub use flow::AgentsCall;
pub(super) use tool::{Delegator, SubagentTool};
