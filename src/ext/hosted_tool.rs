//! An extension's tool, which runs in the extension's host.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::fault_reporter::FaultReporter;
use super::{Host, Tag, ToolDeclaration};
use crate::protocol::{Call, Services, Tool, ToolOutput, ToolSpec};

pub(super) struct HostedTool {
    pub host: Arc<dyn Host>,
    pub reporter: Arc<FaultReporter>,
    pub declared: ToolDeclaration,
    pub services: Arc<dyn Services>,
}

#[async_trait]
impl Tool for HostedTool {
    fn spec(&self) -> ToolSpec {
        self.declared.spec()
    }

    fn is_read_only(&self) -> bool {
        self.declared.tag == Tag::Observation
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        let request =
            self.host.call_tool(&self.reporter.registration, &self.declared.name, input, call, &self.services);
        let outcome = self.reporter.ask(&*self.services, request).await;
        outcome.unwrap_or_else(|error| ToolOutput::error(format!("The call failed: {error}")))
    }
}
