//! Runs the tools that work on files, each call on a thread of its own.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::ToolContext;
use super::arguments::Arguments;
use super::context::CANCELLED;
use crate::protocol::{Call, Cancel, Tool, ToolOutput, ToolSpec};

#[derive(Clone, Copy)]
pub(super) struct FileToolDefinition {
    pub spec: fn() -> ToolSpec,
    pub is_read_only: bool,
    /// May block. An error is a message for the model.
    pub run: fn(&FileCall) -> Result<ToolOutput, String>,
    /// See [`Tool::normalize`].
    pub normalize: fn(Value) -> Value,
    /// See [`Tool::adds_no_mark`].
    pub adds_no_mark: fn(mark: &str, &Arguments, &ToolContext) -> bool,
}

impl FileToolDefinition {
    pub const fn read_only(spec: fn() -> ToolSpec, run: fn(&FileCall) -> Result<ToolOutput, String>) -> Self {
        Self { spec, is_read_only: true, run, normalize: std::convert::identity, adds_no_mark: |_, _, _| true }
    }
}

pub(super) struct FileCall {
    pub arguments: Arguments,
    pub context: Arc<ToolContext>,
    pub cancel: Cancel,
    /// Whether a program gets the output, and not the model.
    pub is_from_code: bool,
    pub is_for_prompt: bool,
}

impl FileCall {
    pub fn check_cancel(&self) -> Result<(), String> {
        self.cancel.check().map_err(|_| CANCELLED.into())
    }
}

pub(super) struct FileTool {
    pub definition: FileToolDefinition,
    pub context: Arc<ToolContext>,
}

#[async_trait]
impl Tool for FileTool {
    fn spec(&self) -> ToolSpec {
        (self.definition.spec)()
    }

    fn is_read_only(&self) -> bool {
        self.definition.is_read_only
    }

    fn normalize(&self, input: Value) -> Value {
        (self.definition.normalize)(input)
    }

    fn adds_no_mark(&self, mark: &str, input: &Value) -> bool {
        let arguments = Arguments::new(input.clone(), self.definition.spec);
        (self.definition.adds_no_mark)(mark, &arguments, &self.context)
    }

    async fn run(&self, input: Value, &Call { cancel, depth, is_for_prompt, .. }: &Call<'_>) -> ToolOutput {
        let FileToolDefinition { spec, is_read_only, run, .. } = self.definition;
        let call = FileCall {
            arguments: Arguments::new(input, spec),
            context: Arc::clone(&self.context),
            cancel: cancel.clone(),
            is_from_code: depth > 0,
            is_for_prompt,
        };
        let work = move || {
            let _writing = (!is_read_only).then(|| call.context.changes.writing());
            run(&call)
        };
        tokio::select! {
            result = tokio::task::spawn_blocking(work) => {
                result.unwrap_or_else(|cause| Err(format!("the tool failed: {cause}"))).unwrap_or_else(ToolOutput::error)
            }
            // A write is waited for, so that its result says truly whether it happened.
            _ = cancel.cancelled(), if is_read_only => ToolOutput::error(CANCELLED),
        }
    }
}
