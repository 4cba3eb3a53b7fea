//! The process of one Python extension.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::callbacks::{Knowledge, Serving};
use super::declarations::{Declared, Details};
use super::hook::PythonHook;
use super::manifest::{Manifest, same_name};
use super::toolchain::{self, Python};
use super::{contract, provider};
use crate::ext::process::{Channel, Child, Resident, Streams, Unanswered};
use crate::ext::{CommandOutcome, Extension, Fault, Host, HostEnv, HostTask, Registration, WantedModel};
use crate::protocol::{Call, Cancel, Error, Hook, Provider, Services, ToolOutput, new_id};
use crate::settings::keys;

/// Of a package's files, this many are watched for changes, besides those that it has imported.
const MAX_WATCHED_FILES: usize = 2000;

pub(super) struct PythonHost {
    entry: PathBuf,
    knowledge: Arc<Knowledge>,
    process: Resident,
}

/// Whom a request is for.
#[derive(Clone, Copy)]
pub(super) struct Client<'a> {
    pub registration: &'a Registration,
    pub services: &'a Arc<dyn Services>,
    pub call: Option<&'a Call<'a>>,
}

impl PythonHost {
    pub fn new(entry: PathBuf, host_env: Arc<HostEnv>) -> Self {
        Self { entry, knowledge: Arc::new(Knowledge::new(host_env)), process: Resident::default() }
    }

    pub fn details(&self, registration: &Registration) -> &Details {
        let read = || (registration.name.clone(), Details::deserialize(&registration.details).unwrap_or_default());
        &self.knowledge.registered.get_or_init(read).1
    }

    /// Ends early if the client's call is cancelled.
    pub async fn request(&self, client: Client<'_>, method: &str, mut params: Value) -> Result<Value, Unanswered> {
        self.details(client.registration);
        self.knowledge.note_served(client.services);
        params["place"] = json!(client.services.host_context());
        let answer = async {
            let start = async { Ok(self.start(Some(&**client.services)).await?.0) };
            let channel = self.process.get_or(start).await?;
            let serving = Serving { knowledge: &self.knowledge, services: Some(&**client.services), call: client.call };
            // A person who logs in takes their time.
            let limit = (params["function"] != "auth_fn").then(|| self.knowledge.host_env.call_limit());
            channel.request(method, params, limit, &serving).await
        };
        tokio::select! {
            biased;
            Some(_) = async { Some(client.call?.cancel.cancelled().await) } => Err(Unanswered::cancelled()),
            answer = answer => answer,
        }
    }

    async fn start(
        &self,
        services: Option<&dyn Services>,
    ) -> Result<(Arc<Channel>, Option<Declared>, Manifest), Fault> {
        let host_env = &self.knowledge.host_env;
        host_env.require_code_unchanged(&self.entry)?;
        let manifest = Manifest::of(&self.entry).map_err(Fault::Down)?;
        let command = toolchain::command(&toolchain::program(host_env)?, "host")?;
        let (variables, root) = (host_env.variables(), host_env.root.clone());
        let view = host_env.view.clone();
        // A version manager's shim obeys files in the working folder, so the host enters that itself.
        let spawn = move |program: &Path, arguments: &[&str], streams: Streams| {
            Child::spawn(program, arguments, variables, "/".as_ref(), view.as_deref(), streams)
        };
        let (channel, hello) = Channel::start(command, spawn, self.knowledge.clone(), host_env.start_limit()).await?;
        let python = Python::deserialize(hello).map_err(unreadable)?;
        let python = self.knowledge.python.get_or_init(|| python);
        let packages = match &manifest.requirements[..] {
            [] => None,
            requirements => Some(python.packages(requirements, host_env).await?),
        };
        let params = json!({
            "entry": self.entry.to_string_lossy(), "cwd": root.to_string_lossy(), "sdk_folder": python.sdk(host_env).await?,
            "roots": manifest.roots, "packages": packages, "vis_home": host_env.home.to_string_lossy(),
        });
        let serving = Serving { knowledge: &self.knowledge, services, call: None };
        let loaded = channel.request("load", params, Some(host_env.start_limit()), &serving).await;
        let loaded = Unanswered::split(loaded)?.map_err(|exception| {
            let doubts: String = manifest.doubts(&python.version).iter().map(|doubt| format!("; it {doubt}")).collect();
            Fault::Down(format!("raised {exception}{doubts}"))
        })?;
        Ok((channel, Option::deserialize(loaded).map_err(unreadable)?, manifest))
    }
}

fn unreadable(cause: serde_json::Error) -> Fault {
    Fault::Down(format!("declares something that cannot be read: {cause}"))
}

/// A module may be imported only in a call, and must not have been edited by then either.
fn sources_under(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |it: &walkdir::DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(is_own).take(MAX_WATCHED_FILES).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|ending| ending == "py"))
}

#[async_trait]
impl Host for PythonHost {
    fn identity(&self) -> String {
        let settings = &self.knowledge.host_env.settings;
        let program = toolchain::program(&self.knowledge.host_env).ok();
        format!("python {:?} {program:?} {:?}", self.entry, settings.get(keys::PYTHON_SDK))
    }

    fn is_running(&self) -> bool {
        self.process.open().is_some()
    }

    async fn register(&self) -> Result<Registration, Fault> {
        let (channel, declared, manifest) = self.start(None).await?;
        // One that was given defaults in place of its settings starts again once those are known.
        if declared.as_ref().is_some_and(|declared| !declared.has_read_setting) {
            self.process.keep(channel);
        }
        let mut registration = declared.map(Declared::registration).unwrap_or_default();
        if let Some(name) = manifest.name.as_ref().filter(|name| !same_name(name, &registration.name)) {
            return Err(Fault::Down(format!("is the package `{name}`, but registers as `{}`", registration.name)));
        }
        let version = self.knowledge.python.get().map_or("", |python| &python.version);
        registration.warnings = manifest.doubts(version);
        let package = self.entry.parent().filter(|_| manifest.name.is_some());
        let sources = manifest.roots.iter().map(PathBuf::as_path).chain(package).flat_map(sources_under);
        sources.chain(manifest.files.clone()).for_each(|path| registration.dependencies.add_file(path));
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
        let (args, kwargs) = self.details(registration).positions.get(name).cloned().unwrap_or_default().split(input);
        let params = json!({"name": name, "args": args, "kwargs": kwargs});
        let result = self.request(Client { registration, services, call: Some(call) }, "call_tool", params).await;
        Ok(Unanswered::split(result)?.map_or_else(ToolOutput::error, contract::output))
    }

    async fn run_command(
        &self,
        registration: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let (id, params) = (new_id(), json!({"name": name, "text": arguments}));
        let client = Client { registration, services, call: Some(&Call::new(&id, cancel)) };
        Ok(Unanswered::split(self.request(client, "run_command", params).await)?
            .map_or_else(CommandOutcome::Failed, outcome))
    }

    fn hook(self: Arc<Self>, owner: &Arc<Extension>, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        (!owner.registration.hooks.is_empty())
            .then(|| Arc::new(PythonHook::new(self, owner, services)) as Arc<dyn Hook>)
    }

    async fn run_task(
        &self,
        registration: &Registration,
        task: HostTask<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Value, Unanswered> {
        let (client, details) = (Client { registration, services, call: None }, self.details(registration));
        match task {
            HostTask::TerminalInput(_) | HostTask::BeforeFork | HostTask::Wake => Ok(Value::Null),
            HostTask::Prefetch if self.knowledge.host_env.settings.get(keys::PYTHON_SDK).is_some() => Ok(Value::Null),
            HostTask::Prefetch => self.request(client, "prefetch", json!({})).await,
            HostTask::SettingChanged { key, old, new, scope } => match details
                .watched
                .iter()
                .find(|id| details.keys[*id] == key)
            {
                Some(id) => {
                    self.request(client, "setting_changed", json!({"id": id, "old": old, "new": new, "scope": scope}))
                        .await
                }
                None => Ok(Value::Null),
            },
            HostTask::Provider { name, function } => {
                self.request(client, "run_provider", json!({"id": name, "function": function, "args": []})).await
            }
            HostTask::Shortcut(index) => {
                match outcome(self.request(client, "run_keybinding", json!({"index": index})).await?) {
                    CommandOutcome::Answer(text, _) => Ok(text.into()),
                    CommandOutcome::Failed(text) | CommandOutcome::Prompt(text) | CommandOutcome::WrongUsage(text) => {
                        Err(Unanswered::Refused(text))
                    }
                }
            }
        }
    }

    fn open_provider(
        self: Arc<Self>,
        owner: &Arc<Extension>,
        wanted: WantedModel<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(self, owner, wanted, services)
    }

    fn take_complaint(&self) -> Option<String> {
        self.process.open()?.take_complaint()
    }

    async fn shut_down(&self) {
        self.process.shut_down().await;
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
