//! A loaded extension as one turn or command uses it. Its host's faults stop here.

use std::sync::Arc;

use serde_json::Value;

use super::fault_reporter::FaultReporter;
use super::hosted_tool::HostedTool;
use super::{CommandOutcome, Host, HostTask, Registration, Source, ToolDeclaration, WantedModel};
use crate::protocol::{Cancel, Error, Hook, Kind, Provider, Result, Services, Tool};

pub struct Extension {
    pub source: Source,
    pub registration: Arc<Registration>,
    host: Arc<dyn Host>,
    reporter: Arc<FaultReporter>,
}

impl Extension {
    pub(super) fn new(source: Source, registration: Arc<Registration>, host: Arc<dyn Host>) -> Self {
        let reporter = Arc::new(FaultReporter::new(registration.clone(), host.clone()));
        Self { source, registration, host, reporter }
    }

    pub fn name(&self) -> &str {
        &self.registration.name
    }

    pub fn tool(&self, declared: &ToolDeclaration, services: &Arc<dyn Services>) -> Arc<dyn Tool> {
        Arc::new(HostedTool {
            host: self.host.clone(),
            reporter: self.reporter.clone(),
            declared: declared.clone(),
            services: services.clone(),
        })
    }

    /// The extension as it is now, if its tools have changed.
    pub async fn changed(&self, services: &Arc<dyn Services>) -> Option<Self> {
        let registration = self.host.changed_registration(&self.registration, services).await?;
        Some(Self::new(self.source.clone(), Arc::new(registration), self.host.clone()))
    }

    pub fn hook(&self, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        self.host.clone().hook(&self.reporter, services)
    }

    /// An exception in the extension is an error too.
    pub async fn run_task(&self, task: HostTask<'_>, services: &Arc<dyn Services>) -> Result<Value> {
        let request = self.host.run_task(&self.registration, task, services);
        let failed = |cause| Error::new(Kind::Extension, format!("the extension `{}` failed: {cause}", self.name()));
        self.reporter.try_ask(&**services, request).await.map_err(|error| error.into_error(failed))
    }

    pub fn open_provider(&self, wanted: WantedModel, services: &Arc<dyn Services>) -> Result<Box<dyn Provider>> {
        self.host.clone().open_provider(&self.reporter, wanted, services)
    }

    pub async fn run_command(
        &self,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome> {
        let request = self.host.run_command(&self.registration, name, arguments, cancel, services);
        let outcome = tokio::select! {
            biased;
            outcome = self.reporter.ask(&**services, request) => outcome,
            reason = cancel.cancelled() => Err(reason.into()),
        };
        cancel.check().and(outcome)
    }
}
