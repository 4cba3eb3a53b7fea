//! Runs the tool calls of one reply.

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::Agent;
use crate::protocol::{
    ActivityLog, Block, Call, Content, EventBody, MOST_NESTING, Result, ToolBlock, ToolOutput, ToolStatus, is_too_deep,
};

const MOST_AT_ONCE: usize = 16;

impl Agent<'_> {
    /// Runs the calls in order, but for reads that follow each other, which run side by side.
    pub(super) async fn run_calls(&self, blocks: &mut [Block]) -> Result<()> {
        for group in blocks.chunk_by_mut(|a, b| self.changes_nothing(a) && self.changes_nothing(b)) {
            self.setup.cancel.check()?;
            let mut finished = stream::iter(group).map(|block| self.run_block(block)).buffer_unordered(MOST_AT_ONCE);
            while let Some(event) = finished.next().await {
                event.map_or(Ok(()), |event| self.emit(vec![event]))?;
            }
        }
        Ok(())
    }

    fn changes_nothing(&self, block: &Block) -> bool {
        let Content::Tool(call) = &block.content else { return true };
        self.setup.tools.is_read_only(&call.tool)
    }

    async fn run_block(&self, block: &mut Block) -> Option<EventBody> {
        let Content::Tool(call) = &mut block.content else { return None };
        let output = self.run_call(call, ActivityLog::new(block.id, block.step)).await;
        let status = match (output.is_error, self.setup.cancel.reason()) {
            (false, _) => ToolStatus::Completed,
            (true, None) => ToolStatus::Failed,
            (true, Some(_)) => ToolStatus::Cancelled,
        };
        call.finish(status, output);
        Some(EventBody::BlockCompleted { block: block.clone() })
    }

    async fn run_call(&self, call: &ToolBlock, activity: ActivityLog) -> ToolOutput {
        match &call.input {
            Value::String(text) => {
                let fault = match serde_json::from_str(text) {
                    Ok(value) => is_too_deep(&value).then(|| format!(" (nested more than {MOST_NESTING} deep)")),
                    Err(error) => Some(format!(" ({error})")),
                };
                ToolOutput::error(format!(
                    "The arguments are not a valid JSON object{}. Call `{}` again with one.",
                    fault.unwrap_or_default(),
                    call.tool
                ))
            }
            input => {
                let redacted = self.redacted_calls.iter().find(|it| it.id == call.call_id && it.redacted == *input);
                let input = redacted.map_or(input, |call| &call.written);
                let context = Call { activity: Some(&activity), ..Call::new(&call.call_id, self.setup.cancel) };
                match &self.setup.follower {
                    Some(follower) => follower.call(&*self.setup.tools, &call.tool, input.clone(), &context).await,
                    None => self.setup.tools.call(&call.tool, input.clone(), &context).await,
                }
            }
        }
    }
}
