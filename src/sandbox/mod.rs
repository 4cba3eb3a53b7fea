//! What a turn's tools may touch, and commands that are held to it and cannot outlive the turn.

#[cfg(target_os = "linux")]
mod confinement;
mod credentials;
mod denial;
mod environment;
mod hosts;
mod jail;
mod keeper;
mod launch;
mod policy;
mod process;
mod proxy;
#[cfg(target_os = "linux")]
mod ruleset;
mod spawn;
mod support;
#[cfg(target_os = "linux")]
mod syscalls;
mod temp;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;

use confinement::Confinement;
pub(crate) use denial::Denial;
pub use environment::Environment;
pub use hosts::Hosts;
pub use jail::{JAIL_COMMAND, run_jailed};
use launch::Launch;
#[cfg(target_os = "linux")]
use parking_lot::{Mutex, MutexGuard};
pub(crate) use policy::Access;
pub use policy::{Places, Policy};
pub use process::{Exit, Processes, Running, Streams};
pub use proxy::Proxy;
#[cfg(not(target_os = "linux"))]
use support::Confinement;
pub use support::availability;
pub(crate) use temp::TempFolder;

use crate::file::linkless;
use crate::protocol::{Level, Result};

/// One turn's sandbox. Nothing is looked at or built until a tool needs it.
pub struct Sandbox {
    /// First, so that they end before the temporary folder goes.
    processes: Processes,
    policy: Arc<Policy>,
    environment: Environment,
    confinement: Mutex<Option<Arc<Confinement>>>,
}

impl Sandbox {
    pub fn new(level: Level, places: Places, environment: Environment) -> Self {
        let policy = Arc::new(Policy::new(level, places));
        Self { processes: Processes::default(), policy, environment, confinement: Mutex::default() }
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    pub fn can_run_commands(&self) -> Result<()> {
        if self.policy.level() == Level::All { Ok(()) } else { availability().map(drop) }
    }

    /// Runs `program`, an absolute path, under the policy. Fails where that cannot be enforced.
    /// `input` becomes its stdin: one end of a socket pair lets it talk both ways, at every level.
    pub fn spawn(&self, program: &Path, arguments: &[&str], cwd: &Path, input: Option<OwnedFd>) -> io::Result<Running> {
        let mut variables = self.variables()?;
        variables.insert("PWD".into(), cwd.into());
        let mut confinement = None;
        if self.policy.level() < Level::All {
            let mut built = self.confinement();
            if built.is_none() {
                *built = Some(Arc::new(Confinement::new(&self.policy)?));
            }
            confinement.clone_from(&built);
        }
        self.processes.spawn(
            Launch::new(program, arguments, variables, confinement)?,
            cwd,
            Streams { input, output: None },
        )
    }

    fn variables(&self) -> io::Result<BTreeMap<OsString, OsString>> {
        let mut variables = self.environment.variables(self.policy.level());
        if self.policy.level() < Level::All {
            let temp = self.policy.temp().create()?;
            variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temp.into())));
        }
        if let Some(port) = self.policy.proxy_port() {
            let proxy = format!("http://127.0.0.1:{port}");
            for (name, value) in
                [("http_proxy", &*proxy), ("https_proxy", &proxy), ("all_proxy", &proxy), ("no_proxy", "")]
            {
                variables.extend([name.to_owned(), name.to_uppercase()].map(|name| (name.into(), value.into())));
            }
        }
        Ok(variables)
    }

    /// Replaces or creates a file, with its folders. `path` has passed [`Policy::check`].
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        linkless::create_folders(path.parent().unwrap_or(path))?;
        linkless::replace(path, bytes)?;
        // Where entries were granted one by one, the kernel's rules do not cover a new one.
        if path.ancestors().skip(1).any(|folder| self.policy.is_granted_in_parts(folder)) {
            *self.confinement() = None;
        }
        Ok(())
    }

    /// Ends every process that the turn's commands left running, and returns once they have ended.
    pub fn end_commands(&self) {
        self.processes.shut_down();
    }

    fn confinement(&self) -> MutexGuard<'_, Option<Arc<Confinement>>> {
        self.confinement.lock()
    }
}
