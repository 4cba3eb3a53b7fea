//! A tool whose output holds no known secret.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::protocol::{Cancel, Redactor, Tool, ToolOutput, ToolSpec};

pub struct RedactingTool {
    pub tool: Arc<dyn Tool>,
    pub redactor: Redactor,
}

#[async_trait]
impl Tool for RedactingTool {
    fn spec(&self) -> ToolSpec {
        self.tool.spec()
    }

    fn is_read_only(&self) -> bool {
        self.tool.is_read_only()
    }

    async fn run(&self, input: Value, cancel: &Cancel) -> ToolOutput {
        let mut output = self.tool.run(input, cancel).await;
        for text in output.diff.iter_mut().chain([&mut output.text]) {
            self.redactor.clean(text);
        }
        output
    }
}
