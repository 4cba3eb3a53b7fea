//! One turn's sandbox: its policy, and the supervisor that holds commands to it.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tracing::debug;

use super::launch::Launch;
use super::running::Running;
use super::supervisor::{Cleanup, Streams, Supervisor};
use super::variables::{self, Variables};
use crate::file::linkless;
use crate::protocol::{DeniedHost, Level, Result};
use crate::sandbox::{
    Cache, EnteredSandbox, Environment, Network, Policy, Proxy, SandboxPaths, SandboxPlan, SetupFailure, TempFolder,
    View, availability, servers_below, set_variable, unreached_hosts,
};

/// Nothing is looked at or started until a tool needs it.
pub struct Sandbox {
    /// Declared before `policy`, so that on drop the commands end before the temporary folder goes.
    state: Mutex<SandboxState>,
    /// Sandboxes with more writable folders, for extensions that have grants.
    wider: Mutex<Vec<(Vec<PathBuf>, Arc<Sandbox>)>>,
    policy: Arc<Policy>,
    environment: Arc<Environment>,
    proxy: Arc<Proxy>,
}

#[derive(Default)]
struct SandboxState {
    started: Option<StartedSandbox>,
    /// A supervisor that so far only holds the cleanup.
    idle: Option<Supervisor>,
    cleanup: Option<Cleanup>,
    /// Whether an extension has been given a way to start a command, which it may do at any time.
    has_given_jail: bool,
}

pub(super) struct StartedSandbox {
    pub supervisor: Supervisor,
    pub variables: Variables,
    mechanism: String,
    _folder: Option<TempFolder>,
}

impl Sandbox {
    pub fn new(level: Level, paths: SandboxPaths, environment: Arc<Environment>, proxy: Arc<Proxy>) -> Self {
        let policy = Arc::new(Policy::new(level, paths));
        Self { state: Mutex::default(), wider: Mutex::default(), policy, environment, proxy }
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// Fails if the machine cannot enforce the policy. This is quick, and starts nothing.
    pub fn can_run_commands(&self) -> Result<()> {
        if self.policy.level() == Level::All {
            return Ok(());
        }
        if let Err(cause) = availability(&self.policy) {
            debug!(%cause, "commands are withheld");
            return Err(cause);
        }
        Ok(())
    }

    /// Whether commands in a draft are kept from its checkout, which at `--allow all` they may run without.
    pub fn can_close_checkout(&self) -> Result<()> {
        if self.policy.closed_checkout().is_some()
            && let Err(cause) = availability(&self.policy)
        {
            debug!(%cause, "commands cannot be kept from the draft's checkout");
            return Err(cause);
        }
        Ok(())
    }

    /// Sets the sandbox up, unless that is done, and says in words what enforces it. Blocks for a few milliseconds.
    pub fn start(&self) -> io::Result<String> {
        self.started().map(|started| started.mechanism.clone())
    }

    /// Runs `program`, an absolute path, under the policy. Fails where that cannot be enforced.
    /// One end of a socket pair as its input lets it talk both ways, at every level.
    pub fn spawn(&self, program: &Path, arguments: &[&str], cwd: &Path, streams: Streams) -> io::Result<Running> {
        let mut started = self.started()?;
        let mut variables = started.variables.clone();
        variables.insert("PWD".into(), cwd.into());
        started.supervisor.spawn(&Launch::new(program, arguments, variables, cwd), streams)
    }

    /// Call after a command. Gives the folders that it may have failed to remove, and that can be removed now.
    pub fn free_emptied_layers(&self) -> Vec<PathBuf> {
        self.policy.view().map(View::free_emptied_layers).unwrap_or_default()
    }

    /// Leaves the supervisor something to undo if vis is killed, once the commands have ended.
    pub fn set_cleanup(&self, cleanup: Vec<u8>, file: Option<OwnedFd>) -> io::Result<()> {
        let state = &mut *self.state.lock();
        state.cleanup = Some((cleanup, file));
        match state.started.as_ref().map(|started| &started.supervisor).or(state.idle.as_ref()) {
            Some(supervisor) => supervisor.set_cleanup(state.cleanup.as_ref()),
            None => {
                state.idle = Some(state.take_supervisor()?);
                Ok(())
            }
        }
    }

    /// Replaces or creates a file, with its folders. `path` has passed [`Policy::check`].
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let located = self.policy.locate(path);
        linkless::create_folders(located.parent().unwrap_or(&located))?;
        linkless::replace(&located, bytes)?;
        // Where entries were granted one by one, the kernel's rules do not cover a new one.
        if path.ancestors().skip(1).any(|folder| self.policy.is_granted_in_parts(folder))
            && let Some(started) = &mut self.state.lock().started
        {
            started.supervisor.retire_launcher();
        }
        Ok(())
    }

    /// Whether anything that the turn's commands started may still be running, and may write to the workspace.
    pub fn has_commands(&self) -> bool {
        let state = &mut *self.state.lock();
        let has_own = state.has_given_jail || state.started.as_mut().is_some_and(|it| it.supervisor.has_commands());
        has_own && self.policy.level() > Level::Read
    }

    pub(super) fn note_jail_given(&self) {
        self.state.lock().has_given_jail = true;
    }

    /// Ends every process that the turn's commands left running, and returns once they have ended.
    pub fn end_commands(&self) {
        self.end_commands_but(|_| false);
    }

    /// Ends the supervisors, with their layers and their cleanup. For when the turn is over.
    pub fn shut_down(&self) {
        // Collects the connections that were refused since the last `bash` call or check.
        self.denied_hosts(None);
        self.wider.lock().clear();
        *self.state.lock() = SandboxState::default();
    }

    /// Spares the commands whose servers were all started after `time`. Says whether there were any.
    pub fn end_commands_but_servers(&self, time: SystemTime) -> bool {
        self.end_commands_but(|reaper| servers_below(reaper).into_iter().min().is_some_and(|began| began > time))
    }

    /// `is_spared` runs under the sandbox's lock.
    fn end_commands_but(&self, is_spared: impl Fn(u32) -> bool) -> bool {
        for (_, wider) in &*self.wider.lock() {
            wider.end_commands();
        }
        self.state.lock().started.as_mut().is_some_and(|started| started.supervisor.end_commands(is_spared))
    }

    /// Notes the hosts that a command was kept from, and gives all that the turn has been denied.
    /// `failure` is the command and its output, if it failed.
    pub fn denied_hosts(&self, failure: Option<(&str, &str)>) -> Vec<DeniedHost> {
        let refused = self.state.lock().started.as_mut().map(|started| started.supervisor.take_refusals());
        for address in refused.unwrap_or_default() {
            debug!(host = %address.ip(), port = address.port(), "the broker denied a connection");
            self.proxy.note_denied(&address.ip().to_string(), Some(address.port()));
        }
        if let Some((command, output)) = failure.filter(|_| self.policy.level() < Level::Network) {
            let known = self.proxy.denied();
            for (host, port) in unreached_hosts(command, output) {
                let is_known =
                    |denied: &DeniedHost| if port.is_some() { denied.port == port } else { denied.host == host };
                if !known.iter().any(is_known) && !self.policy.hosts().lists(&host, port) {
                    // The name is not logged: it is a part of the output, in a letter case that the redactor may miss.
                    debug!("a command's output names a host that is not listed");
                    self.proxy.note_denied(&host, port);
                }
            }
        }
        self.proxy.denied()
    }

    /// A sandbox in which these folders are writable too. None if they add nothing to this one.
    pub(super) fn granting(&self, folders: &[PathBuf]) -> Option<Arc<Self>> {
        let paths = self.policy.granting(folders)?;
        let mut wider = self.wider.lock();
        if let Some((_, known)) = wider.iter().find(|(writable, _)| *writable == paths.writable) {
            return Some(known.clone());
        }
        let writable = paths.writable.clone();
        let sandbox = Arc::new(Self::new(self.policy.level(), paths, self.environment.clone(), self.proxy.clone()));
        wider.push((writable, sandbox.clone()));
        Some(sandbox)
    }

    pub(super) fn started(&self) -> io::Result<MappedMutexGuard<'_, StartedSandbox>> {
        let mut state = self.state.lock();
        let started = match state.started.take() {
            Some(started) => started,
            None => self
                .set_up(&mut state)
                .inspect_err(|cause| debug!(%cause, "the sandbox failed to start, so the command is withheld"))?,
        };
        Ok(MutexGuard::map(state, |state| state.started.insert(started)))
    }

    fn set_up(&self, state: &mut SandboxState) -> io::Result<StartedSandbox> {
        let level = self.policy.level();
        let mut supervisor = self.supervisor(state)?;
        let mut variables = self.environment.variables(level);
        variables::mark_unattended(&mut variables);
        variables::point_at_draft(&mut variables, &self.policy);
        if self.policy.draft().is_some_and(|draft| variables::shares_cargo_target(&variables, draft)) {
            variables.insert("CARGO_TARGET_DIR".into(), self.policy.temp().create()?.join("cargo-target").into());
        }
        let mut folder = None;
        let mut mechanism = String::new();
        if level < Level::All {
            let temp = self.policy.temp().create()?;
            let entered = self.enter(&mut supervisor, state, &mut folder)?;
            variables::point_at_temp(&mut variables, temp, entered.private_tmp.is_some());
            for (name, value) in &entered.settings {
                set_variable(&mut variables, name, value);
            }
            for relay in entered.relays {
                let target = relay.local_addr()?;
                self.proxy.relay(relay, target)?;
            }
            if let Some(tmp) = entered.private_tmp {
                self.policy.set_private_tmp(tmp);
            }
            mechanism = entered.mechanism;
        } else if self.policy.closed_checkout().is_some() && self.can_close_checkout().is_ok() {
            // Nothing can be added to the folders above the checkout, of which /tmp may be one.
            variables::point_at_temp(&mut variables, self.policy.temp().create()?, false);
            if let Some(exclusion) = self.policy.exclusion() {
                supervisor.exclude(exclusion)?;
            }
        }
        // Proxy variables break tests that mock HTTP, so a turn that can reach no host gets none.
        let has_proxy = if level < Level::Network { !self.policy.hosts().is_empty() } else { self.proxy.has_filters() };
        if has_proxy {
            let listener = supervisor.listen()?;
            variables::point_at_proxy(&mut variables, listener.local_addr()?.port(), level < Level::Network);
            self.proxy.serve(listener)?;
        } else if level < Level::Network {
            variables::remove_proxy(&mut variables);
        }
        supervisor.launcher().map_err(|cause| cannot_confine(&cause.to_string()))?;
        debug!(
            level = level.as_str(),
            enforced_by = if level < Level::All { &mechanism } else { "nothing" },
            writable = ?self.policy.writable_folders(),
            closed_checkout = self.policy.closed_checkout().map(|(checkout, _)| tracing::field::debug(checkout)),
            network = self.describe_network(has_proxy),
            "started a sandbox"
        );
        Ok(StartedSandbox { supervisor, variables, mechanism, _folder: folder })
    }

    fn describe_network(&self, has_proxy: bool) -> String {
        match (self.policy.level(), has_proxy) {
            (Level::Read | Level::Write, false) => "only the turn's own servers".into(),
            (Level::Read | Level::Write, true) => {
                format!("the turn's own servers, and through the proxy {}", self.policy.hosts())
            }
            (Level::Network, true) => "only through the proxy and its filters".into(),
            (Level::All, true) => "open, with variables that point at the proxy and its filters".into(),
            (Level::Network | Level::All, false) => "open".into(),
        }
    }

    fn supervisor(&self, state: &mut SandboxState) -> io::Result<Supervisor> {
        let supervisor = state.take_supervisor()?;
        if let Some(view) = self.policy.view() {
            supervisor.join(view)?;
        }
        Ok(supervisor)
    }

    /// Tries namespaces first. A supervisor that got only halfway into them is replaced.
    fn enter(
        &self,
        supervisor: &mut Supervisor,
        state: &mut SandboxState,
        folder: &mut Option<TempFolder>,
    ) -> io::Result<EnteredSandbox> {
        let mut entered = supervisor.enter(self.plan(folder)?, true);
        if matches!(entered, Err(SetupFailure::Namespaces)) {
            debug!("namespaces do not work, so the sandbox starts again without them");
            *supervisor = self.supervisor(state)?;
            entered = supervisor.enter(self.plan(folder)?, false);
        }
        entered.map_err(|refusal| match refusal {
            SetupFailure::Other(cause) => cannot_confine(&cause),
            SetupFailure::Namespaces => cannot_confine("namespaces do not work"),
        })
    }

    fn plan(&self, folder: &mut Option<TempFolder>) -> io::Result<SandboxPlan> {
        let (level, hosts) = (self.policy.level(), self.policy.hosts());
        let network = match level {
            Level::Read | Level::Write => Network::Private(hosts.clone()),
            _ if self.proxy.has_filters() => Network::Private(Default::default()),
            _ => Network::Open,
        };
        let view_mounts = match self.policy.view() {
            Some(view) => vec![view.checkout.clone().into(), view.borrowed.clone().into()],
            None => Vec::new(),
        };
        Ok(SandboxPlan {
            policy: self.policy.clone(),
            network,
            caches: Cache::all(&self.policy, level >= Level::Network || !hosts.is_empty()),
            folder: folder.insert(self.policy.create_protected_temp()?).create()?.into(),
            abi: availability(&self.policy).map_err(io::Error::other)?,
            view_mounts,
        })
    }
}

impl SandboxState {
    fn take_supervisor(&mut self) -> io::Result<Supervisor> {
        if let Some(idle) = self.idle.take() {
            return Ok(idle);
        }
        let supervisor = Supervisor::start()?;
        supervisor.set_cleanup(self.cleanup.as_ref())?;
        Ok(supervisor)
    }
}

fn cannot_confine(cause: &str) -> io::Error {
    io::Error::other(format!("the sandbox cannot be set up: {cause}; `--allow all` runs commands unconfined"))
}
