//! One Python extension, as the core sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::declarations::Declared;
use super::hook::PythonHook;
use super::manifest::same_name;
use super::process::{PythonProcess, Requester, Started};
use super::{contract, provider, toolchain};
use crate::ext::fault::{Fault, RequestError};
use crate::ext::fault_reporter::{FaultReporter, HostStatus};
use crate::ext::{CommandOutcome, Host, HostEnv, HostTask, Registration, WantedModel};
use crate::protocol::{Call, Cancel, Error, Hook, Provider, Services, ToolOutput, new_id};
use crate::settings::keys;

/// Of a package's files, this many are watched for changes, besides those that it has imported.
const MAX_WATCHED_FILES: usize = 2000;

pub(super) struct PythonHost {
    process: Arc<PythonProcess>,
}

impl PythonHost {
    pub fn new(entry: PathBuf, host_env: Arc<HostEnv>) -> Self {
        Self { process: Arc::new(PythonProcess::new(entry, host_env)) }
    }
}

/// A module may be imported only in a call, and must not have been edited by then either.
fn sources_under(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |it: &walkdir::DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(is_own).take(MAX_WATCHED_FILES).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|ending| ending == "py"))
}

impl HostStatus for PythonHost {
    fn is_running(&self) -> bool {
        self.process.channel.running().is_some()
    }

    fn take_complaint(&self) -> Option<String> {
        self.process.channel.running()?.take_complaint()
    }
}

#[async_trait]
impl Host for PythonHost {
    fn identity(&self) -> String {
        let settings = &self.process.state.host_env.settings;
        let program = toolchain::program(&self.process.state.host_env).ok();
        format!("python {:?} {program:?} {:?}", self.process.entry, settings.get(keys::PYTHON_SDK))
    }

    async fn register(&self) -> Result<Registration, Fault> {
        let Started { channel, declared, manifest } = self.process.start(None).await?;
        // An extension that was given defaults in place of its settings starts again once those are known.
        if declared.as_ref().is_some_and(|declared| !declared.has_read_setting) {
            self.process.channel.keep(channel);
        }
        let mut registration = declared.map(Declared::registration).unwrap_or_default();
        if let Some(name) = manifest.name.as_ref().filter(|name| !same_name(name, &registration.name)) {
            return Err(Fault::Down(format!("is the package `{name}`, but registers as `{}`", registration.name)));
        }
        let version = self.process.state.python.get().map_or("", |python| &python.version);
        registration.warnings = manifest.version_warnings(version);
        let package = self.process.entry.parent().filter(|_| manifest.name.is_some());
        let sources = manifest.roots.iter().map(PathBuf::as_path).chain(package).flat_map(sources_under);
        for path in sources.chain(manifest.files.clone()) {
            registration.dependencies.add_file(path);
        }
        Ok(Registration { skills: manifest.skills, ..registration })
    }

    async fn call_tool(
        &self,
        registration: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let positions = self.process.details(registration).positions.get(name).cloned().unwrap_or_default();
        let (args, kwargs) = positions.split(input);
        let params = json!({"name": name, "args": args, "kwargs": kwargs});
        match self.process.request(Requester { registration, services, call: Some(call) }, "call_tool", params).await {
            Ok(result) => Ok(contract::output(result)),
            Err(error) => error.into_refusal().map(ToolOutput::error),
        }
    }

    async fn run_command(
        &self,
        registration: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let id = new_id();
        let requester = Requester { registration, services, call: Some(&Call::new(&id, cancel)) };
        match self.process.request(requester, "run_command", json!({"name": name, "text": arguments})).await {
            Ok(result) => Ok(outcome(result)),
            Err(error) => error.into_refusal().map(CommandOutcome::Failed),
        }
    }

    fn hook(self: Arc<Self>, reporter: &Arc<FaultReporter>, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        if reporter.registration.hooks.is_empty() {
            return None;
        }
        Some(Arc::new(PythonHook::new(self.process.clone(), reporter, services)))
    }

    async fn run_task(
        &self,
        registration: &Registration,
        task: HostTask<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Value, RequestError> {
        let requester = Requester { registration, services, call: None };
        let details = self.process.details(registration);
        match task {
            HostTask::TerminalInput(_)
            | HostTask::BeforeFork
            | HostTask::Wake
            | HostTask::Key(_)
            | HostTask::Registered
            | HostTask::HandOver
            | HostTask::TakeOver => Ok(Value::Null),
            HostTask::Prefetch if self.process.state.host_env.settings.get(keys::PYTHON_SDK).is_some() => {
                Ok(Value::Null)
            }
            HostTask::Prefetch => self.process.request(requester, "prefetch", json!({})).await,
            HostTask::SettingChanged { key, old, new, scope } => {
                let Some(id) = details.watched.iter().find(|id| details.keys[*id] == key) else {
                    return Ok(Value::Null);
                };
                let params = json!({"id": id, "old": old, "new": new, "scope": scope});
                self.process.request(requester, "setting_changed", params).await
            }
            HostTask::Provider { name, function } => {
                let params = json!({"id": name, "function": function, "args": []});
                self.process.request(requester, "run_provider", params).await
            }
            HostTask::Shortcut(index) => {
                match outcome(self.process.request(requester, "run_keybinding", json!({"index": index})).await?) {
                    CommandOutcome::Answer(text, _) => Ok(text.into()),
                    CommandOutcome::Unknown => Ok(Value::Null),
                    CommandOutcome::Failed(text) | CommandOutcome::Prompt(text) | CommandOutcome::WrongUsage(text) => {
                        Err(RequestError::Refused(text))
                    }
                }
            }
        }
    }

    fn open_provider(
        self: Arc<Self>,
        reporter: &Arc<FaultReporter>,
        wanted: WantedModel<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(self.process.clone(), reporter, wanted, services)
    }

    async fn shut_down(&self) {
        self.process.channel.shut_down().await;
    }
}

/// From what `vis.ok` or `vis.err` made, a string, or None.
fn outcome(mut result: Value) -> CommandOutcome {
    if result["marker"] != "slash_result" {
        return CommandOutcome::Answer(
            if result.is_null() { String::new() } else { crate::settings::plain(&result) },
            None,
        );
    }
    let parts = ["title", "body"].into_iter().filter(|key| !result[key].is_null());
    let text = parts.map(|key| crate::settings::plain(&result[key])).collect::<Vec<_>>().join("\n\n");
    match result["status"].as_str() {
        Some("error") => CommandOutcome::Failed(text),
        _ => CommandOutcome::Answer(text, Some(result["data"].take()).filter(|data| !data.is_null())),
    }
}
