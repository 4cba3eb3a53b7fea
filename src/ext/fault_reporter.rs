//! Reports the first fault of an extension's host in a turn, and keeps further requests from a host that is down.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::Registration;
use super::fault::{Fault, RequestError};
use crate::protocol::{Error, EventBody, Kind, Result, Services};

/// What can be known of a host without a request to it.
pub trait HostStatus: Send + Sync {
    fn is_running(&self) -> bool;

    /// Something that went wrong since this was last asked, though requests were answered.
    fn take_complaint(&self) -> Option<String> {
        None
    }
}

/// One for each extension of a turn or command. The extension's tools, hooks and providers all ask through it.
pub struct FaultReporter {
    pub registration: Arc<Registration>,
    host: Arc<dyn HostStatus>,
    /// Why the host is not asked again.
    down: OnceLock<Error>,
    has_reported: AtomicBool,
}

/// Why [`FaultReporter::try_ask`] has no result.
pub enum AskError {
    /// The extension's own code raised this, which is no fault of its host.
    Exception(String),
    /// The host failed, and that has been reported.
    Fault(Error),
}

impl FaultReporter {
    pub(super) fn new(registration: Arc<Registration>, host: Arc<dyn HostStatus>) -> Self {
        Self { registration, host, down: OnceLock::new(), has_reported: AtomicBool::new(false) }
    }

    pub fn extension_name(&self) -> &str {
        &self.registration.name
    }

    /// Runs `request`, unless the host is down.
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
                if let Some(complaint) = complaint {
                    self.report(services, &complaint);
                }
                return Ok(value);
            }
            Err(fault) => fault,
        };
        tracing::debug!(extension = self.extension_name(), why = fault.summary(), "a host failed");
        let error = self.report(services, &fault.to_string());
        if let Fault::Down(_) = fault {
            let _ = self.down.set(error.clone());
        }
        Err(error)
    }

    /// Like [`Self::ask`], for a request that the host may refuse.
    pub async fn try_ask<T>(
        &self,
        services: &dyn Services,
        request: impl Future<Output = Result<T, RequestError>>,
    ) -> Result<T, AskError> {
        let answered = async {
            match request.await {
                Err(RequestError::Fault(fault)) => Err(fault),
                Err(RequestError::Refused(why)) => Ok(Err(AskError::Exception(why))),
                Ok(value) => Ok(Ok(value)),
            }
        };
        self.ask(services, answered).await.map_err(AskError::Fault)?
    }

    /// A host starts late and runs unconfined: it must not run what the model has written meanwhile.
    fn edited_source(&self) -> Option<Fault> {
        if self.host.is_running() {
            return None;
        }
        self.registration.dependencies.changed_file().map(Fault::edited)
    }

    fn report(&self, services: &dyn Services, what: &str) -> Error {
        let extension = self.extension_name();
        let error = Error::new(Kind::Extension, format!("the extension `{extension}` {what}"));
        if !self.has_reported.swap(true, Ordering::Relaxed) {
            services.report(EventBody::ExtensionError { extension: extension.to_owned(), error: error.clone() });
        }
        error
    }
}

impl AskError {
    /// `describe` gives the error for an exception.
    pub fn into_error(self, describe: impl FnOnce(String) -> Error) -> Error {
        match self {
            Self::Exception(exception) => describe(exception),
            Self::Fault(error) => error,
        }
    }
}
