//! Runs the tool calls of one reply.

use std::ffi::OsString;

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::Agent;
use super::repeated_reads::{earlier_equal_read, name_read};
use crate::protocol::{
    ActivityLog, Block, Call, Cancel, CancelReason, Content, EventBody, MAX_NESTING, Result, ToolBlock, ToolOutput,
    ToolStatus, is_too_deep,
};

const MAX_CONCURRENT_CALLS: usize = 16;
const OUT_OF_TIME: &str = "The call was not run: the turn is out of time.";

impl Agent<'_> {
    /// Stops the calls while there is still time for the model's last reply.
    pub(super) async fn run_calls(&self, blocks: &mut [Block]) -> Result<()> {
        let Some(deadline) = self.setup.limits.deadline else {
            return self.run_in_order(blocks, self.setup.cancel).await;
        };
        let (cancel, time) = (self.setup.cancel.child(), deadline.left_for_work(self.latest_reply));
        let stop_in_time = async {
            if !time.is_zero() {
                tokio::time::sleep(time).await;
            }
            cancel.cancel(CancelReason::Timeout(deadline.limit));
            std::future::pending().await
        };
        tokio::select! {
            biased;
            never = stop_in_time => never,
            outcome = self.run_in_order(blocks, &cancel) => outcome,
        }
    }

    /// Reads that follow each other run side by side.
    async fn run_in_order(&self, blocks: &mut [Block], cancel: &Cancel) -> Result<()> {
        let mut names_read = Vec::new();
        for group in blocks.chunk_by_mut(|a, b| self.changes_nothing(a) && self.changes_nothing(b)) {
            self.setup.cancel.check()?;
            let names_before = names_read.clone();
            names_read.extend(group.iter().filter_map(|block| match &block.content {
                Content::Tool(call) if call.tool == "read" => name_read(&call.input).map(OsString::from),
                _ => None,
            }));
            let runs = stream::iter(group).map(|block| self.run_block(block, &names_before, cancel));
            let mut finished = runs.buffer_unordered(MAX_CONCURRENT_CALLS);
            while let Some(event) = finished.next().await {
                if let Some(event) = event {
                    self.emit(vec![event])?;
                }
            }
        }
        Ok(())
    }

    fn changes_nothing(&self, block: &Block) -> bool {
        let Content::Tool(call) = &block.content else { return true };
        self.setup.tools.is_read_only(&call.tool)
    }

    /// `names_read` has the files that this reply has read before a call that may have changed them.
    async fn run_block(&self, block: &mut Block, names_read: &[OsString], cancel: &Cancel) -> Option<EventBody> {
        let Content::Tool(call) = &mut block.content else { return None };
        let output = self.run_call(call, ActivityLog::new(block.id, block.step), cancel).await;
        let status = match (output.is_error, cancel.reason()) {
            (false, _) => ToolStatus::Completed,
            (true, None) => ToolStatus::Failed,
            (true, Some(_)) => ToolStatus::Cancelled,
        };
        call.finish(status, output);
        if !names_read.iter().any(|name| name_read(&call.input) == Some(name)) {
            call.same_as = earlier_equal_read(self.setup.conversation.messages(), call);
        }
        Some(EventBody::BlockCompleted { block: block.clone() })
    }

    async fn run_call(&self, call: &ToolBlock, activity: ActivityLog, cancel: &Cancel) -> ToolOutput {
        match &call.input {
            _ if matches!(cancel.reason(), Some(CancelReason::Timeout(_))) => ToolOutput::error(OUT_OF_TIME),
            Value::String(text) => {
                let fault = match serde_json::from_str(text) {
                    Ok(value) => is_too_deep(&value).then(|| format!(" (nested more than {MAX_NESTING} deep)")),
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
                let context = Call { activity: Some(&activity), ..Call::new(&call.call_id, cancel) };
                match &self.setup.step_hook {
                    Some(step_hook) => step_hook.call(&*self.setup.tools, &call.tool, input.clone(), &context).await,
                    None => self.setup.tools.call(&call.tool, input.clone(), &context).await,
                }
            }
        }
    }
}
