//! A branch's `@tool` files, as the one extension `tool`. Each call has a process of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{contract, toolchain};
use crate::ext::fault::{RequestError, Timeout};
use crate::ext::fault_reporter::HostStatus;
use crate::ext::host::Candidate;
use crate::ext::process::{Callbacks, Channel, unconfined};
use crate::ext::{CommandOutcome, Ecosystem, Fault, Host, HostEnv, Origin, Registration, Source, cached_folder};
use crate::protocol::{Call, Cancel, Services, ToolOutput};
use crate::settings::keys;

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("agent_sdk/", $name, ".py"), include_str!(concat!("../../../sdk/agent_sdk/src/agent_sdk/", $name, ".py")))),*] };
}

/// Tool files import this package, installed or not.
const SDK: [(&str, &str); 7] = modules!["__init__", "_server", "agents", "ideas", "notes", "subagents", "tools"];

struct ScriptHost {
    branch: PathBuf,
    host_env: Arc<HostEnv>,
}

/// The host asks nothing of vis.
struct NoCallbacks;

#[async_trait]
impl Callbacks for NoCallbacks {
    async fn answer(&self, method: &str, _: Value) -> Result<Value, String> {
        Err(format!("`{method}` is not for tool files"))
    }

    fn notice(&self, _: &str, _: Value) {}
}

pub(in crate::ext) fn candidate(branch: &Path, host_env: impl FnOnce() -> Arc<HostEnv>) -> Option<Candidate> {
    (branch.exists() && ["scripts", "scenes"].iter().any(|name| branch.join(name).is_dir())).then(|| Candidate {
        source: Source {
            name: "tool".into(),
            ecosystem: Ecosystem::Script,
            origin: Origin::User,
            path: Some(branch.join("scripts")),
        },
        host: Ok(Arc::new(ScriptHost { branch: branch.into(), host_env: host_env() })),
    })
}

#[derive(Default, Serialize, Deserialize)]
pub struct Discovered {
    /// The names of those that were registered.
    pub tools: Vec<String>,
    /// One for each file that was skipped.
    pub warnings: Vec<String>,
}

pub async fn discover(branch: PathBuf, folder: String, host_env: Arc<HostEnv>) -> Result<Discovered, Fault> {
    let timeout = host_env.start_timeout();
    let found = ScriptHost { branch, host_env }.request("discover", json!({"folder": folder}), timeout).await?;
    Ok(Discovered::deserialize(found).unwrap_or_default())
}

impl ScriptHost {
    async fn request(&self, method: &str, mut params: Value, timeout: Timeout) -> Result<Value, RequestError> {
        let command = toolchain::command(&toolchain::program(&self.host_env)?, "scripts")?;
        let spawn = unconfined("tool".into(), self.host_env.variables(), self.host_env.view.clone());
        let (channel, _) = Channel::start(command, spawn, Arc::new(NoCallbacks), self.host_env.start_timeout()).await?;
        params["branch"] = json!(self.branch.to_string_lossy());
        let answer = channel.request(method, params, Some(timeout), &NoCallbacks).await;
        channel.close().await;
        answer
    }
}

impl HostStatus for ScriptHost {
    fn is_running(&self) -> bool {
        false
    }
}

#[async_trait]
impl Host for ScriptHost {
    fn identity(&self) -> String {
        format!("scripts {:?} {:?}", self.branch, self.host_env.root)
    }

    async fn register(&self) -> Result<Registration, Fault> {
        let described = self.request("describe", json!({}), self.host_env.start_timeout()).await?;
        let mut registration =
            Registration::deserialize(&described).map_err(|cause| Fault::Down(format!("cannot be read: {cause}")))?;
        for file in Vec::deserialize(&described["files"]).unwrap_or_default() {
            registration.dependencies.add_file(file);
        }
        Ok(registration)
    }

    async fn call_tool(
        &self,
        _: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        _: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let sdk = cached_folder::of_scripts("agent-sdk", &SDK)?;
        let cwd = self.host_env.root.to_string_lossy();
        let params = json!({"name": name, "inputs": input, "sdk": sdk.to_string_lossy(), "cwd": cwd});
        let timeout = self.host_env.timeout(keys::PYTHON_TOOL_TIMEOUT);
        let result = tokio::select! {
            _ = call.cancel.cancelled() => Err(RequestError::cancelled()),
            result = self.request("call", params, timeout) => result,
        };
        Ok(match result {
            Ok(result) => contract::output(result),
            Err(RequestError::Refused(why)) => ToolOutput::error(why),
            // The next call has a new process, so the end of this one fails only this call.
            Err(RequestError::Fault(fault)) => ToolOutput::error(format!("The tool {fault}")),
        })
    }

    async fn run_command(
        &self,
        _: &Registration,
        name: &str,
        _: &str,
        _: &Cancel,
        _: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        Ok(CommandOutcome::Failed(format!("tool files have no command `{name}`")))
    }

    async fn shut_down(&self) {}
}
