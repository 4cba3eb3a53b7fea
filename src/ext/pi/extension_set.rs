//! The pi extensions that were found together. They share a runner, as pi's rules for merging need.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::OnceCell;

use super::host::PiHost;
use super::process::PiProcess;
use super::toolchain;
use crate::ext::discovery::Candidate;
use crate::ext::{Dependencies, Fault, HostEnv, Registration, Source, runtime};
use crate::protocol::Services;
use crate::settings::keys;

/// Each holds a Node process of about 100 MiB.
const MAX_IDLE_PROCESSES: usize = 4;

pub(in crate::ext) struct PiExtensionSet {
    pub(super) host_env: Arc<HostEnv>,
    /// As they were when the extensions registered.
    pub(super) dependencies: OnceLock<Dependencies>,
    members: Mutex<Vec<Member>>,
    descriptions: OnceCell<Result<Vec<Description>, Fault>>,
    /// The one that was used last is last.
    processes: Mutex<Vec<Arc<PiProcess>>>,
}

#[derive(Debug, Clone, Serialize)]
struct Member {
    name: String,
    path: PathBuf,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Description {
    registration: Registration,
    files: Vec<PathBuf>,
    variables: Vec<String>,
    error: Option<String>,
}

impl PiExtensionSet {
    pub fn new(host_env: &Arc<HostEnv>) -> Arc<Self> {
        let (dependencies, members, descriptions, processes) = Default::default();
        Arc::new(Self { host_env: host_env.clone(), dependencies, members, descriptions, processes })
    }

    /// One whose name is taken does not join: it will lose the clash.
    pub fn candidate(self: &Arc<Self>, mut source: Source, path: &Path) -> Candidate {
        let named = if source.name == "index" { path.parent() } else { Some(path).filter(|path| path.is_dir()) };
        source.name = named.and_then(Path::file_name).map_or(source.name, |name| name.to_string_lossy().into());
        let mut members = self.members.lock();
        let place = members.iter().position(|member| member.name == source.name).unwrap_or_else(|| {
            members.push(Member { name: source.name.clone(), path: path.components().collect() });
            members.len() - 1
        });
        Candidate { source, host: Ok(Arc::new(PiHost { extension_set: self.clone(), place })) }
    }

    pub(super) fn identity(&self) -> String {
        let (node, package) = (toolchain::node(&self.host_env).ok(), self.host_env.settings.get(keys::PI_PACKAGE));
        format!("{:?} {node:?} {package:?} {:?}", self.members.lock(), self.host_env.root)
    }

    pub(super) fn require_code_unchanged(&self) -> Result<(), Fault> {
        self.members.lock().iter().try_for_each(|member| self.host_env.require_code_unchanged(&member.path))
    }

    pub(super) fn load_params(&self, package: &Path) -> serde_json::Value {
        let sources: Vec<_> =
            self.members.lock().iter().map(|it| json!({"name": it.name, "path": it.path.to_string_lossy()})).collect();
        json!({"folder": package.to_string_lossy(), "cwd": self.host_env.root.to_string_lossy(), "sources": sources})
    }

    /// Each depends on the files of them all, since all are loaded as one.
    pub(super) async fn registration(&self, place: usize) -> Result<Registration, Fault> {
        let all = self.descriptions.get_or_init(|| self.describe()).await.as_ref().map_err(Fault::clone)?;
        let Description { mut registration, error, .. } = all[place].clone();
        if let Some(error) = error {
            return Err(Fault::Down(format!("did not load: {error}")));
        }
        let members = self.members.lock().clone();
        let files = all.iter().flat_map(|it| &it.files).chain(members.iter().map(|member| &member.path));
        files.for_each(|file| registration.dependencies.add_file(file.clone()));
        all.iter().flat_map(|it| &it.variables).for_each(|name| registration.dependencies.add_variable(name));
        let events: BTreeSet<_> = all.iter().flat_map(|it| &it.registration.hooks).map(|hook| &hook.name).collect();
        Ok(Registration { details: json!({"events": events}), ..registration })
    }

    pub(super) fn has_failed(&self, place: usize) -> bool {
        matches!(self.descriptions.get(), Some(Ok(all)) if all[place].error.is_some() && all.iter().any(|it| it.error.is_none()))
    }

    /// The process that tells is kept for the first session.
    async fn describe(&self) -> Result<Vec<Description>, Fault> {
        let process = PiProcess::new();
        let described = Vec::deserialize(process.load(self).await?.1);
        self.processes.lock().push(process);
        described.map_err(|cause| Fault::Down(format!("declares something that cannot be read: {cause}")))
    }

    /// That of the session which `services` are for. Extensions keep state in their modules, so no two sessions share one.
    pub(super) fn process(&self, services: &dyn Services) -> Arc<PiProcess> {
        let (session, mut processes) = (services.host_context().session_id.unwrap_or_default(), self.processes.lock());
        let place = processes.iter().position(|process| process.session.get() == Some(&session));
        let place = place.or_else(|| processes.iter().position(|process| process.session.get().is_none()));
        let process = place.map_or_else(PiProcess::new, |place| processes.remove(place));
        process.session.get_or_init(|| session);
        let excess = processes.iter().filter(|process| process.is_idle()).count().saturating_sub(MAX_IDLE_PROCESSES);
        for oldest in processes.extract_if(.., |process| process.is_idle()).take(excess) {
            let host_env = self.host_env.clone();
            runtime::spawn(async move { oldest.retire(&host_env, "quit").await });
        }
        processes.push(process.clone());
        process
    }

    pub(super) fn forget(&self, process: &Arc<PiProcess>) {
        self.processes.lock().retain(|other| !Arc::ptr_eq(other, process));
    }

    pub(super) fn is_running(&self) -> bool {
        self.processes.lock().iter().any(|process| process.channel().is_some())
    }

    pub(super) async fn shut_down(&self) {
        let processes = std::mem::take(&mut *self.processes.lock());
        join_all(processes.iter().map(|process| process.retire(&self.host_env, "quit"))).await;
    }
}
