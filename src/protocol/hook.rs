//! Where extensions have a say in a turn, and what they may ask of it.

use async_trait::async_trait;
use serde_json::Value;

use super::{EventBody, ToolOutput};

/// One extension's handlers, whatever its ecosystem. A hook reports its own faults.
#[async_trait]
pub trait Hook: Send + Sync {
    /// Runs once, before the turn's first request.
    async fn prepare_turn(&self, _: &mut Preparation) {}

    /// May change the input, which is then validated again.
    async fn rewrite_call(&self, _: &mut PendingCall) -> Result<(), Blocked> {
        Ok(())
    }

    /// Sees the input that the tool will get. A guard that cannot answer must block.
    async fn guard_call(&self, _: &PendingCall) -> Result<(), Blocked> {
        Ok(())
    }

    /// Runs after every call that reached its tool.
    async fn finish_call(&self, _: &PendingCall, _: &mut ToolOutput) {}
}

/// What hooks may change before a turn begins.
#[derive(Debug, Clone, Default)]
pub struct Preparation {
    pub system: String,
    /// Extensions whose tools this turn goes without.
    pub inactive_extensions: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct PendingCall {
    pub id: String,
    pub tool: String,
    pub input: Value,
}

/// Why a call may not run, in words for the model.
#[derive(Debug, Clone)]
pub struct Blocked(pub String);

/// The way back up from an extension, to the turn or the command that it serves.
#[async_trait]
pub trait Services: Send + Sync {
    /// None for a call from the shell.
    fn session_id(&self) -> Option<&str>;

    /// Adds to the session's log, in order with the turn's own events.
    fn report(&self, event: EventBody);

    /// Takes the one path of every tool call. The output is not cut to size.
    async fn call_tool(&self, name: &str, input: Value) -> ToolOutput;
}
