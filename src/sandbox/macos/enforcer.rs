//! What the supervisor does on macOS: it writes the profile, copies caches, and ends the processes that got away.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use super::profile::Profile;
use super::{libproc, listeners, seatbelt, toolchains};
use crate::sandbox::cache_copy::CacheCopy;
use crate::sandbox::{EnteredSandbox, SandboxPlan, SetupFailure};

/// A process may fork while it is being found.
const MAX_KILL_ROUNDS: usize = 10;

/// Lives in the supervisor.
pub struct Enforcer {
    plan: SandboxPlan,
    profile: Profile,
    /// The copies that no command has needed yet.
    pending: Vec<CacheCopy>,
}

impl Enforcer {
    pub fn enter(plan: SandboxPlan, _may_unshare: bool) -> Result<(Self, EnteredSandbox), SetupFailure> {
        std::fs::create_dir_all(plan.copies())?;
        let services = if plan.is_private() { listeners::services()? } else { BTreeSet::new() };
        let mut profile = Profile::new(&plan, &services);
        profile.paths = profile.paths.into_iter().map(as_on_disk).collect();

        let copies: Vec<_> = plan.caches.iter().filter_map(|cache| CacheCopy::of(cache, &plan)).collect();
        let mut settings: Vec<_> = copies.iter().map(CacheCopy::setting).collect();
        settings.push(("UV_LINK_MODE".into(), "copy".into()));
        settings.push(("CLANG_MODULE_CACHE_PATH".into(), plan.copies().join("clang").into()));
        if plan.is_private() {
            // Java would connect to ::ffff:127.0.0.1, which Seatbelt does not take for localhost.
            settings.push(("-Djava.net.preferIPv4Stack".into(), "true".into()));
        }
        let copies = copies.into_iter().filter(CacheCopy::has_content);
        let (pending, now): (Vec<_>, Vec<_>) = copies.partition(CacheCopy::can_wait);
        now.iter().try_for_each(|copy| copy.make(&plan))?;
        let entered = EnteredSandbox { mechanism: "Seatbelt".into(), settings, ..EnteredSandbox::default() };
        Ok((Self { plan, profile, pending }, entered))
    }

    /// The listener is newer than the list of closed ports, so commands can reach it as it is.
    pub fn admit(&self, _: &TcpListener) -> io::Result<()> {
        Ok(())
    }

    /// Confines this process and all that it starts, for good. The supervisor has one thread and has used no
    /// framework, so a fork of it may call this without `exec`.
    pub fn confine(&self) -> io::Result<Option<OwnedFd>> {
        seatbelt::apply(&self.profile).map(|()| None)
    }

    /// [`Self::confine`] gives nothing to serve.
    pub fn serve(&self, _: OwnedFd) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Makes the copies of the caches that `command` is likely to use.
    pub fn copy_caches(&mut self, command: &str, cwd: &Path) {
        let programs = toolchains::programs(command, cwd);
        let is_needed = |copy: &mut CacheCopy| {
            programs.iter().any(|(program, argument)| copy.is_needed_by(program.as_ref(), argument.as_ref()))
        };
        for copy in self.pending.extract_if(.., is_needed) {
            // It fails if the toolchain has already begun a cache there, which then serves.
            let _ = copy.make(&self.plan);
        }
    }

    /// Kills every process in this sandbox. With no subreaper, that is how to find those that left their group.
    pub fn kill_all(&self) {
        for _ in 0..MAX_KILL_ROUNDS {
            let mut found = libproc::processes();
            found.retain(|process| self.holds(process.pid));
            if found.is_empty() {
                break;
            }
            for process in found {
                // SAFETY: the id is positive, so it names one process.
                unsafe { libc::kill(process.pid, libc::SIGKILL) };
            }
        }
    }

    /// Whether a process is in this sandbox: no other may write to the plan's copies and yet not to their parent.
    fn holds(&self, pid: libc::pid_t) -> bool {
        seatbelt::may_write(pid, self.plan.folder()) == Some(false)
            && seatbelt::may_write(pid, &self.plan.copies()) == Some(true)
    }
}

/// Seatbelt sees a name in the letter case that it has on the disk, and a setting may give another.
fn as_on_disk(path: PathBuf) -> PathBuf {
    let folded = |path: &Path| path.to_string_lossy().to_uppercase();
    path.canonicalize().ok().filter(|real| folded(real) == folded(&path)).unwrap_or(path)
}
