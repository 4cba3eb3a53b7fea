//! A tool that is not ours, whose changes to files are still the turn's.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::ToolContext;
use crate::protocol::{Call, Tool, ToolOutput, ToolSpec};

pub struct Tracked {
    pub tool: Arc<dyn Tool>,
    pub context: Arc<ToolContext>,
}

#[async_trait]
impl Tool for Tracked {
    fn spec(&self) -> ToolSpec {
        self.tool.spec()
    }

    fn is_read_only(&self) -> bool {
        self.tool.is_read_only()
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        if self.is_read_only() {
            return self.tool.run(input, call).await;
        }
        match self.context.before_command(call.cancel).await {
            Ok(changing) => ToolContext::after_command(changing, self.tool.run(input, call).await).await,
            Err(cause) => ToolOutput::error(cause),
        }
    }
}
