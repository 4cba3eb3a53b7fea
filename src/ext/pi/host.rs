//! One pi extension, as the core sees it.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::callbacks::RequestCallbacks;
use super::extension_set::PiExtensionSet;
use super::step_hook::PiStepHook;
use super::{messages, provider};
use crate::ext::fault::{Fault, RequestError, Timeout};
use crate::ext::fault_reporter::{FaultReporter, HostStatus};
use crate::ext::host::Candidate;
use crate::ext::process::Channel;
use crate::ext::{CommandOutcome, Host, HostTask, Registration, Source, WantedModel};
use crate::protocol::{Call, Cancel, Error, Hook, Provider, Services, ToolOutput};

/// Typing must not wait for an extension.
const KEY_TIMEOUT: Timeout = Timeout { duration: Duration::from_millis(4), setting: "none" };

struct PiHost {
    extension_set: Arc<PiExtensionSet>,
    /// Among the set's members.
    index: usize,
    path: PathBuf,
}

/// Adds the extension at `path` to the set. A package, or a file named `index`, is named after its folder.
pub(in crate::ext) fn candidate(extension_set: &Arc<PiExtensionSet>, mut source: Source, path: &Path) -> Candidate {
    let path = &*without_parent_steps(path);
    let folder = if source.name == "index" { path.parent() } else { Some(path).filter(|path| path.is_dir()) };
    if let Some(name) = folder.and_then(Path::file_name) {
        source.name = name.to_string_lossy().into();
    }
    let index = extension_set.members.add(&source.name, path);
    Candidate { source, host: Ok(Arc::new(PiHost { extension_set: extension_set.clone(), index, path: path.into() })) }
}

/// pi would drop each `..` with the name before it, which is wrong after a link, and names what it loads by the result.
fn without_parent_steps(path: &Path) -> PathBuf {
    let last_step = path.ancestors().find(|start| start.components().next_back() == Some(Component::ParentDir));
    let resolved = last_step.and_then(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    resolved.unwrap_or_else(|| path.to_owned())
}

impl PiHost {
    /// The channel, and the services that answer it. A running process stays with its current or latest turn.
    async fn between_turns(&self, services: &Arc<dyn Services>) -> Result<(Arc<Channel>, Arc<dyn Services>), Fault> {
        let process = self.extension_set.process(&**services);
        match process.channel().zip(process.latest_services()) {
            Some(running) => Ok(running),
            None => Ok((process.enter(services).await?, services.clone())),
        }
    }
}

impl HostStatus for PiHost {
    fn is_running(&self) -> bool {
        self.extension_set.is_running()
    }
}

#[async_trait]
impl Host for PiHost {
    fn identity(&self) -> String {
        format!("pi {} {}", self.index, self.extension_set.members.identity())
    }

    fn group(&self) -> String {
        format!("pi {}", self.extension_set.members.identity())
    }

    async fn register(&self) -> Result<Registration, Fault> {
        self.extension_set.registration(self.index).await
    }

    async fn call_tool(
        &self,
        _: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let params = json!({"id": call.id, "name": name, "input": input});
        let callbacks = RequestCallbacks { call: Some(call), ..RequestCallbacks::new(services) };
        match self.extension_set.request("call_tool", params, None, callbacks).await {
            Ok(result) => Ok(messages::amended(ToolOutput::default(), &result)),
            Err(error) => error.into_refusal().map(ToolOutput::error),
        }
    }

    async fn run_command(
        &self,
        _: &Registration,
        name: &str,
        arguments: &str,
        _: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let params = json!({"name": name, "text": arguments});
        let timeout = self.extension_set.members.host_env.call_timeout();
        match self.extension_set.request("command", params, Some(timeout), RequestCallbacks::new(services)).await {
            Ok(result) => Ok(match result["prompt"].as_str() {
                Some(prompt) => {
                    let is_at_work = result["is_commanded"] == true;
                    self.extension_set.process(&**services).is_commanded.store(is_at_work, Ordering::Relaxed);
                    CommandOutcome::Prompt(prompt.into())
                }
                None if result.is_null() => CommandOutcome::Unknown,
                None => CommandOutcome::Answer(result["answer"].as_str().unwrap_or_default().into(), None),
            }),
            Err(error) => error.into_refusal().map(CommandOutcome::Failed),
        }
    }

    fn hook(self: Arc<Self>, reporter: &Arc<FaultReporter>, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        self.extension_set.members.dependencies.get_or_init(|| reporter.registration.dependencies.clone());
        Some(Arc::new(PiStepHook::new(self.extension_set.clone(), self, reporter, services)))
    }

    async fn run_task(
        &self,
        own: &Registration,
        task: HostTask<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Value, RequestError> {
        let timeout = Some(self.extension_set.members.hook_timeout());
        let callbacks = RequestCallbacks::new(services);
        let is_handled = |event| own.details["events"].as_array().is_some_and(|all| all.iter().any(|it| it == event));
        match task {
            HostTask::Wake if own.details["events"] != json!([]) => {
                self.between_turns(services).await?;
                Ok(Value::Null)
            }
            HostTask::Key(key) => {
                let (channel, latest_services) = self.between_turns(services).await?;
                channel
                    .request("shortcut", json!({"key": key}), timeout, &RequestCallbacks::new(&latest_services))
                    .await
            }
            HostTask::Registered => Ok(self.extension_set.process(&**services).registered()),
            HostTask::HandOver => self.extension_set.process(&**services).hand_over().await,
            HostTask::TakeOver => {
                self.extension_set.process(&**services).follows_reload.store(true, Ordering::Relaxed);
                Ok(Value::Null)
            }
            HostTask::BeforeFork if is_handled("session_before_fork") => {
                self.extension_set.request("before_fork", json!({}), timeout, callbacks).await
            }
            HostTask::TerminalInput(data) => match self.extension_set.process(&**services).channel() {
                Some(channel) => {
                    let reply =
                        channel.request("terminal_input", json!({"data": data}), Some(KEY_TIMEOUT), &callbacks).await;
                    Ok(reply.unwrap_or_default())
                }
                None => Ok(Value::Null),
            },
            _ => Ok(Value::Null),
        }
    }

    fn open_provider(
        self: Arc<Self>,
        reporter: &Arc<FaultReporter>,
        wanted: WantedModel<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(&self.extension_set, &self.path, reporter, wanted, services)
    }

    /// An extension that failed to load must not take the others' process with it.
    async fn shut_down(&self) {
        if self.extension_set.has_failed_alone(self.index) {
            return;
        }
        self.extension_set.shut_down().await;
    }
}
