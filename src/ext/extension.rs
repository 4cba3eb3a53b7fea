//! A loaded extension as one turn or command uses it. Its host's faults stop here.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde_json::Value;

use super::process::Unanswered;
use super::{CommandOutcome, Fault, Host, HostTask, Registration, Source, Tag, ToolDeclaration, WantedModel};
use crate::protocol::{
    Call, Cancel, Error, EventBody, Hook, Kind, Provider, Result, Services, Tool, ToolOutput, ToolSpec,
};

pub struct Extension {
    pub source: Source,
    pub registration: Arc<Registration>,
    host: Arc<dyn Host>,
    /// Why the host is not asked again.
    down: OnceLock<Error>,
    has_reported: AtomicBool,
}

impl Extension {
    pub(super) fn new(source: Source, registration: Arc<Registration>, host: Arc<dyn Host>) -> Self {
        Self { source, registration, host, down: OnceLock::new(), has_reported: AtomicBool::new(false) }
    }

    pub fn name(&self) -> &str {
        &self.registration.name
    }

    /// Every request to the host goes through here, so that its first fault is reported, and no other.
    pub async fn ask<T>(&self, services: &dyn Services, request: impl Future<Output = Result<T, Fault>>) -> Result<T> {
        if let Some(error) = self.down.get() {
            return Err(error.clone());
        }
        let outcome = match self.edited_source() {
            Some(fault) => Err(fault),
            None => request.await,
        };
        let complaint = self.host.take_complaint();
        let fault = match outcome {
            Ok(value) => {
                complaint.inspect(|what| drop(self.report(services, what)));
                return Ok(value);
            }
            Err(fault) => fault,
        };
        let error = self.report(services, &fault.to_string());
        if let Fault::Down(_) = fault {
            let _ = self.down.set(error.clone());
        }
        Err(error)
    }

    /// Like [`Self::ask`], and gives the exception of a handler, which is no fault of its host.
    pub async fn try_ask<T>(
        &self,
        services: &dyn Services,
        request: impl Future<Output = Result<T, Unanswered>>,
    ) -> Result<Result<T, String>> {
        self.ask(services, async { Unanswered::split(request.await) }).await
    }

    /// A host starts late and runs unconfined: it must not run what the model has written meanwhile.
    fn edited_source(&self) -> Option<Fault> {
        let path = (!self.host.is_running()).then(|| self.registration.dependencies.changed_file())??;
        Some(Fault::edited(path))
    }

    fn report(&self, services: &dyn Services, what: &str) -> Error {
        let error = Error::new(Kind::Extension, format!("the extension `{}` {what}", self.name()));
        if !self.has_reported.swap(true, Ordering::Relaxed) {
            services.report(EventBody::ExtensionError { extension: self.name().to_owned(), error: error.clone() });
        }
        error
    }

    pub fn tool(self: &Arc<Self>, declared: &ToolDeclaration, services: &Arc<dyn Services>) -> Arc<dyn Tool> {
        Arc::new(HostedTool { extension: self.clone(), declared: declared.clone(), services: services.clone() })
    }

    pub fn hook(self: &Arc<Self>, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        self.host.clone().hook(self, services)
    }

    /// An exception in the extension is an error too.
    pub async fn run_task(&self, task: HostTask<'_>, services: &Arc<dyn Services>) -> Result<Value> {
        let outcome = self.try_ask(&**services, self.host.run_task(&self.registration, task, services)).await?;
        outcome.map_err(|cause| Error::new(Kind::Extension, format!("the extension `{}` failed: {cause}", self.name())))
    }

    pub fn open_provider(
        self: &Arc<Self>,
        wanted: WantedModel,
        services: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>> {
        self.host.clone().open_provider(self, wanted, services)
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
            outcome = self.ask(&**services, request) => outcome,
            reason = cancel.cancelled() => Err(reason.into()),
        };
        cancel.check().and(outcome)
    }
}

struct HostedTool {
    extension: Arc<Extension>,
    declared: ToolDeclaration,
    services: Arc<dyn Services>,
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
        let Extension { host, registration, .. } = &*self.extension;
        let request = host.call_tool(registration, &self.declared.name, input, call, &self.services);
        let outcome = self.extension.ask(&*self.services, request).await;
        outcome.unwrap_or_else(|error| ToolOutput::error(format!("The call failed: {error}")))
    }
}
