//! Runs the tools that work on files, each call on a thread of its own.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::ToolContext;
use super::arguments::Arguments;
use crate::protocol::{self, Cancel, Tool, ToolOutput, ToolSpec};

pub(super) const CANCELLED: &str = "cancelled";

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub spec: fn() -> ToolSpec,
    pub is_read_only: bool,
    /// May block. An error is a message for the model.
    pub run: fn(&Call) -> Result<ToolOutput, String>,
}

pub(super) struct Call {
    pub arguments: Arguments,
    pub context: Arc<ToolContext>,
    pub cancel: Cancel,
    /// Whether a program gets the output, and not the model.
    pub is_from_code: bool,
}

impl Call {
    pub fn check_cancel(&self) -> Result<(), String> {
        self.cancel.check().map_err(|_| CANCELLED.into())
    }
}

pub(super) struct FileTool {
    pub definition: Definition,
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
        if self.spec().name == "edit" { super::edit::normalized(input) } else { input }
    }

    fn only_keeps(&self, mark: &str, input: &Value) -> bool {
        let arguments = Arguments::new(input.clone(), self.definition.spec);
        let is_path_plain = arguments.text("path").is_ok_and(|path| !path.contains(mark));
        match self.spec().name.as_str() {
            "edit" => super::edit::only_keeps(mark, &arguments),
            "write" => is_path_plain && super::write::only_keeps(mark, &arguments, &self.context),
            _ => self.definition.is_read_only,
        }
    }

    async fn run(&self, input: Value, &protocol::Call { cancel, depth, .. }: &protocol::Call<'_>) -> ToolOutput {
        let Definition { spec, is_read_only, run } = self.definition;
        let call = Call {
            arguments: Arguments::new(input, spec),
            context: Arc::clone(&self.context),
            cancel: cancel.clone(),
            is_from_code: depth > 0,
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
