//! The pi extensions that were found together. They share a runner, as pi's rules for merging need.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::callbacks::RequestCallbacks;
use super::members::PiMembers;
use super::process::PiProcess;
use crate::ext::fault::{Fault, RequestError, Timeout};
use crate::ext::{HostEnv, Registration, runtime};
use crate::protocol::Services;

/// Each holds a Node process of about 100 MiB.
const MAX_IDLE_PROCESSES: usize = 4;

pub(in crate::ext) struct PiExtensionSet {
    pub(super) members: Arc<PiMembers>,
    /// One for each member, in their order.
    descriptions: OnceCell<Result<Vec<Description>, Fault>>,
    /// The most recently used is last.
    processes: Mutex<Vec<Arc<PiProcess>>>,
}

/// What the host says of one extension once it has loaded them all.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Description {
    registration: Registration,
    files: Vec<PathBuf>,
    variables: Vec<String>,
    /// Whether its code names the event `tool_call`.
    may_guard: bool,
    error: Option<String>,
}

impl PiExtensionSet {
    pub fn new(host_env: &Arc<HostEnv>) -> Arc<Self> {
        let members = Arc::new(PiMembers::new(host_env.clone()));
        Arc::new(Self { members, descriptions: OnceCell::new(), processes: Mutex::default() })
    }

    /// Each registration depends on the files of all members, since all are loaded as one.
    pub(super) async fn registration(&self, index: usize) -> Result<Registration, Fault> {
        let all = self.descriptions.get_or_init(|| self.describe()).await.as_ref().map_err(Fault::clone)?;
        let Description { mut registration, error, .. } = all[index].clone();
        if let Some(error) = error {
            return Err(Fault::Down(format!("did not load: {error}")));
        }
        for file in all.iter().flat_map(|it| it.files.clone()).chain(self.members.paths()) {
            registration.dependencies.add_file(file);
        }
        for name in all.iter().flat_map(|it| &it.variables) {
            registration.dependencies.add_variable(name);
        }
        let events: BTreeSet<_> = all.iter().flat_map(|it| &it.registration.hooks).map(|hook| &hook.name).collect();
        let may_guard = all.iter().any(|it| it.may_guard);
        Ok(Registration { details: json!({"events": events, "may_guard": may_guard}), ..registration })
    }

    /// Whether this member failed to load while another loaded.
    pub(super) fn has_failed_alone(&self, index: usize) -> bool {
        let Some(Ok(all)) = self.descriptions.get() else { return false };
        all[index].error.is_some() && all.iter().any(|it| it.error.is_none())
    }

    /// The process that is started for this is kept for the first session.
    async fn describe(&self) -> Result<Vec<Description>, Fault> {
        let process = PiProcess::new(&self.members);
        let (_, described) = process.load().await?;
        self.processes.lock().push(process);
        Vec::deserialize(described)
            .map_err(|cause| Fault::Down(format!("declares something that cannot be read: {cause}")))
    }

    /// The process of the session that `services` are for. Extensions keep state in their modules, so no two sessions
    /// share one.
    pub(super) fn process(&self, services: &dyn Services) -> Arc<PiProcess> {
        let session = services.host_context().session_id.unwrap_or_default();
        let mut processes = self.processes.lock();
        let own = processes.iter().position(|process| process.session.get() == Some(&session));
        let process = match own.or_else(|| processes.iter().position(|process| process.session.get().is_none())) {
            Some(index) => processes.remove(index),
            None => PiProcess::new(&self.members),
        };
        process.session.get_or_init(|| session);
        let excess = processes.iter().filter(|process| process.is_idle()).count().saturating_sub(MAX_IDLE_PROCESSES);
        for oldest in processes.extract_if(.., |process| process.is_idle()).take(excess) {
            runtime::spawn(async move { oldest.end_session("quit").await });
        }
        processes.push(process.clone());
        process
    }

    /// Asks the process of the session that `callbacks` are for. Ends early if their call is cancelled.
    pub(super) async fn request(
        &self,
        method: &str,
        params: Value,
        timeout: Option<Timeout>,
        callbacks: RequestCallbacks<'_>,
    ) -> Result<Value, RequestError> {
        let answer = async {
            let channel = self.process(&**callbacks.services).enter(callbacks.services).await?;
            channel.request(method, params, timeout, &callbacks).await
        };
        tokio::select! {
            biased;
            Some(_) = async { Some(callbacks.call?.cancel.cancelled().await) } => Err(RequestError::cancelled()),
            answer = answer => answer,
        }
    }

    pub(super) fn forget(&self, process: &Arc<PiProcess>) {
        self.processes.lock().retain(|other| !Arc::ptr_eq(other, process));
    }

    pub(super) fn is_running(&self) -> bool {
        self.processes.lock().iter().any(|process| process.channel().is_some())
    }

    pub(super) async fn shut_down(&self) {
        let processes = std::mem::take(&mut *self.processes.lock());
        join_all(processes.iter().map(|process| process.end_session("quit"))).await;
    }
}
