//! What a turn's tools may touch, and commands that are held to it and cannot outlive the turn.

#[cfg(target_os = "linux")]
mod confinement;
mod credentials;
mod denial;
mod environment;
mod keeper;
mod launch;
mod policy;
mod process;
#[cfg(target_os = "linux")]
mod ruleset;
mod support;
#[cfg(target_os = "linux")]
mod syscalls;
mod temp;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[cfg(target_os = "linux")]
use confinement::Confinement;
pub(crate) use denial::Denial;
pub use environment::{Environment, is_secret_name};
use launch::Launch;
pub(crate) use policy::Access;
pub use policy::{Places, Policy};
pub use process::{Exit, Processes, Running, Streams};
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
    environment: Arc<Environment>,
    confinement: Mutex<Option<Arc<Confinement>>>,
}

impl Sandbox {
    pub fn new(level: Level, places: Places, environment: Environment) -> Self {
        Self::under(Policy::new(level, places), Arc::new(environment))
    }

    /// A sandbox like this one, with commands and a temporary folder of its own, in which these
    /// absolute folders count as the workspace does.
    pub fn granting(&self, folders: &[PathBuf]) -> Self {
        Self::under(self.policy.granting(folders), Arc::clone(&self.environment))
    }

    fn under(policy: Policy, environment: Arc<Environment>) -> Self {
        Self { processes: Processes::default(), policy: Arc::new(policy), environment, confinement: Mutex::default() }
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
        let mut variables = self.environment.variables(self.policy.level());
        variables.insert("PWD".into(), cwd.into());
        let mut confinement = None;
        if self.policy.level() < Level::All {
            let temp = self.policy.temp().create()?;
            variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temp.into())));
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
        self.confinement.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
