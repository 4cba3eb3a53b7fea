//! The process of one Python extension: starting it, and sending it requests.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::callbacks::{HostState, RequestCallbacks};
use super::declarations::{Declared, PythonDetails};
use super::manifest::Manifest;
use super::toolchain::{self, Python};
use crate::ext::fault::{Fault, RequestError};
use crate::ext::process::{Channel, LazyChannel, unconfined};
use crate::ext::{HostEnv, Registration};
use crate::protocol::{Call, Services};

pub(super) struct PythonProcess {
    /// The file that is run.
    pub entry: PathBuf,
    pub state: Arc<HostState>,
    pub channel: LazyChannel,
}

/// A process that has loaded its extension.
pub(super) struct Started {
    pub channel: Arc<Channel>,
    /// None for a file that registers nothing.
    pub declared: Option<Declared>,
    pub manifest: Manifest,
}

/// Whom a request is for.
#[derive(Clone, Copy)]
pub(super) struct Requester<'a> {
    pub registration: &'a Registration,
    pub services: &'a Arc<dyn Services>,
    pub call: Option<&'a Call<'a>>,
}

impl PythonProcess {
    pub fn new(entry: PathBuf, host_env: Arc<HostEnv>) -> Self {
        Self { entry, state: Arc::new(HostState::new(host_env)), channel: LazyChannel::default() }
    }

    pub fn details(&self, registration: &Registration) -> &PythonDetails {
        let read =
            || (registration.name.clone(), PythonDetails::deserialize(&registration.details).unwrap_or_default());
        &self.state.registered.get_or_init(read).1
    }

    /// Ends early if the requester's call is cancelled.
    pub async fn request(
        &self,
        requester: Requester<'_>,
        method: &str,
        mut params: Value,
    ) -> Result<Value, RequestError> {
        self.details(requester.registration);
        self.state.note_served(requester.services);
        params["place"] = json!(requester.services.host_context());
        let answer = async {
            let start = async { Ok(self.start(Some(&**requester.services)).await?.channel) };
            let channel = self.channel.get_or_start(start).await?;
            let callbacks =
                RequestCallbacks { state: &self.state, services: Some(&**requester.services), call: requester.call };
            // A person who logs in takes their time.
            let timeout = (params["function"] != "auth_fn").then(|| self.state.host_env.call_timeout());
            channel.request(method, params, timeout, &callbacks).await
        };
        tokio::select! {
            biased;
            Some(_) = async { Some(requester.call?.cancel.cancelled().await) } => Err(RequestError::cancelled()),
            answer = answer => answer,
        }
    }

    pub async fn start(&self, services: Option<&dyn Services>) -> Result<Started, Fault> {
        let host_env = &self.state.host_env;
        host_env.require_code_unchanged(&self.entry)?;
        let manifest = Manifest::of(&self.entry).map_err(Fault::Down)?;
        let command = toolchain::command(&toolchain::program(host_env)?, "host")?;
        let spawn = unconfined(self.entry.display().to_string(), host_env.variables(), host_env.view.clone());
        let (channel, hello) = Channel::start(command, spawn, self.state.clone(), host_env.start_timeout()).await?;
        let python = Python::deserialize(hello).map_err(unreadable)?;
        let python = self.state.python.get_or_init(|| python);
        let packages = match &manifest.requirements[..] {
            [] => None,
            requirements => Some(python.packages(requirements, host_env).await?),
        };
        let params = json!({
            "entry": self.entry.to_string_lossy(),
            "cwd": host_env.root.to_string_lossy(),
            "sdk_folder": python.sdk(host_env).await?,
            "roots": manifest.roots,
            "packages": packages,
            "vis_home": host_env.home.to_string_lossy(),
        });
        let callbacks = RequestCallbacks { state: &self.state, services, call: None };
        match channel.request("load", params, Some(host_env.start_timeout()), &callbacks).await {
            Ok(loaded) => Ok(Started { channel, declared: Option::deserialize(loaded).map_err(unreadable)?, manifest }),
            Err(error) => {
                let exception = error.into_refusal()?;
                let warnings = manifest.version_warnings(&python.version);
                let warnings: String = warnings.iter().map(|warning| format!("; it {warning}")).collect();
                Err(Fault::Down(format!("raised {exception}{warnings}")))
            }
        }
    }
}

fn unreadable(cause: serde_json::Error) -> Fault {
    Fault::Down(format!("declares something that cannot be read: {cause}"))
}
