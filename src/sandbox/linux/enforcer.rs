//! What the supervisor does on Linux: it enters namespaces or sets up the broker, and confines each launcher.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::CapabilitySet;

use super::broker::{self, Broker, Brokered};
use super::capabilities::keep_capabilities;
use super::listeners::listening_ports;
use super::raw::succeeded;
use super::{mounts, namespaces, procfs, ruleset, syscalls};
use crate::protocol::{Error, Kind, Result};
use crate::sandbox::cache_copy::CacheCopy;
use crate::sandbox::temp::TMP;
use crate::sandbox::{EnteredSandbox, Network, Policy, SandboxPlan, SetupFailure};

/// The first version of Landlock that judges connections to Unix sockets by their path.
const ABI_UNIX_SOCKETS: i32 = 9;

/// The version of the kernel's Landlock, if it has that and seccomp. It takes two system calls.
pub fn availability(_: &Policy) -> Result<i32> {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    if abi < 1 {
        return Err(no_sandbox(&format!("Landlock is not available: {}", io::Error::last_os_error())));
    }
    // SAFETY: this only asks.
    if unsafe { libc::prctl(libc::PR_GET_SECCOMP) } < 0 {
        return Err(no_sandbox(&format!("seccomp is not available: {}", io::Error::last_os_error())));
    }
    if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")) {
        return Err(no_sandbox("vis has no seccomp filter for this processor"));
    }
    Ok(abi as i32)
}

/// Lives in the supervisor.
pub struct Enforcer {
    plan: Arc<SandboxPlan>,
    /// The folders that are the turn's own mounts. None without namespaces.
    private: Option<Vec<PathBuf>>,
    brokered: Brokered,
    broker: Arc<Broker>,
    /// The limit on open files that commands get. The broker raises its own.
    open_files: Rlimit,
}

impl Drop for Enforcer {
    fn drop(&mut self) {
        self.broker.clean_up();
        if self.private.is_some() {
            mounts::detach_inside(self.plan.folder());
        }
    }
}

impl Enforcer {
    /// Moves this process, which must have one thread, into namespaces if it may and can.
    pub fn enter(plan: SandboxPlan, may_unshare: bool) -> Result<(Self, EnteredSandbox), SetupFailure> {
        let plan = Arc::new(plan);
        let listed = listed_loopback(&plan);
        std::fs::create_dir_all(plan.copies())?;
        let host_sockets = if may_unshare && plan.is_private() { procfs::unix_socket_paths() } else { Vec::new() };
        let mut private = None;
        if may_unshare && let Ok(identity) = namespaces::unshare(plan.is_private(), !plan.view_mounts.is_empty()) {
            namespaces::set_up(identity, plan.is_private()).map_err(|_| SetupFailure::Namespaces)?;
            private = Some(mounts::set_up(&plan, &host_sockets).map_err(|_| SetupFailure::Namespaces)?);
        }
        let is_private = |path: &Path| private.iter().flatten().any(|layer| mounts::covers(layer, path, &plan.policy));
        let copies = plan.caches.iter().filter(|cache| !is_private(cache.folder()));
        let copies: Vec<_> = copies.filter_map(|cache| CacheCopy::of(cache, &plan)).collect();
        let mut entered =
            EnteredSandbox { settings: copies.iter().map(CacheCopy::setting).collect(), ..EnteredSandbox::default() };
        // A hard link cannot leave a layer or a read-only cache, and uv warns of each one that fails.
        entered.settings.push(("UV_LINK_MODE".into(), OsString::from("copy")));
        if is_private(TMP.as_ref()) {
            entered.private_tmp = Some(std::fs::File::open(TMP)?.into());
        }
        if private.is_some() {
            entered.relays = listed.into_iter().filter_map(|address| TcpListener::bind(address).ok()).collect();
        }
        let copies = copies.into_iter().filter(CacheCopy::has_content);
        let (later, now): (Vec<_>, Vec<_>) = copies.partition(|copy| private.is_none() && copy.can_wait());
        now.iter().try_for_each(|copy| copy.make(&plan))?;

        let brokered = Brokered {
            files: private.is_none(),
            network: private.is_none() && plan.is_private(),
            unix_sockets: private.is_none() || plan.abi < ABI_UNIX_SOCKETS,
            programs: !later.is_empty(),
            keeps_sockets: !broker::can_take_descriptors(),
        };
        entered.mechanism = mechanism(plan.abi, private.is_some());
        let broker = Arc::new(Broker::new(plan.clone(), brokered, private.clone().unwrap_or_default(), later)?);
        Ok((Self { plan, private, brokered, broker, open_files: getrlimit(Resource::Nofile) }, entered))
    }

    /// Lets commands connect to a listener of vis's own.
    pub fn admit(&self, listener: &TcpListener) -> io::Result<()> {
        self.broker.admit(listener)
    }

    /// Confines the calling thread and all that it starts, for good. Gives what [`Self::serve`] takes, if anything.
    pub fn confine(&self) -> io::Result<Option<OwnedFd>> {
        let ruleset = ruleset::build(&self.plan, self.private.as_deref(), self.brokered)?;
        setrlimit(Resource::Nofile, self.open_files)?;
        keep_capabilities(CapabilitySet::empty())?;
        // This also forbids new privileges: Landlock requires it, and it keeps `exec` from giving root's back.
        let listener = syscalls::install(&self.plan, self.brokered)?;
        // SAFETY: the call takes a descriptor and flags.
        succeeded(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
        Ok(listener)
    }

    /// Answers the system calls of the processes that one call of [`Self::confine`] holds.
    pub fn serve(&self, listener: OwnedFd) -> io::Result<()> {
        let broker = self.broker.clone();
        std::thread::Builder::new().spawn(move || broker.serve(listener)).map(drop)
    }
}

fn mechanism(abi: i32, has_namespaces: bool) -> String {
    let first = if has_namespaces { "namespaces" } else { "seccomp notification (this machine refuses namespaces)" };
    format!("{first}, with Landlock (ABI {abi}) and a seccomp filter")
}

/// An address that is listed with no port stands for the ports that the machine listens on now.
fn listed_loopback(plan: &SandboxPlan) -> Vec<SocketAddr> {
    let Network::Private(hosts) = &plan.network else { return Vec::new() };
    let addresses = |(ip, port): (IpAddr, Option<u16>)| {
        port.map_or_else(listening_ports, |port| vec![port]).into_iter().map(move |port| SocketAddr::new(ip, port))
    };
    hosts.loopback().into_iter().flat_map(addresses).collect()
}

fn no_sandbox(cause: &str) -> Error {
    Error::new(Kind::Io, format!("this system has no sandbox ({cause})"))
        .with_hint("use Linux 5.13 or later with Landlock enabled, or pass `--allow all` to run commands unconfined")
}
