//! Seeing the profile work before any command is trusted to it. Apple documents neither its language nor its calls.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::{fs, ptr};

use super::Enforcer;
use crate::protocol::{Error, Kind, Level, Result};
use crate::sandbox::{Hosts, Network, Policy, SandboxPaths, SandboxPlan, SetupFailure};

/// The first argument that makes vis the probe. It is no part of the command line's contract.
pub const PROBE_COMMAND: &str = "--probe-sandbox";

const PASSED: &str = "passed";
/// In vis's cache, where commands cannot write. It names the versions on which the probe last passed.
const RECORD: &str = "seatbelt-probe";

/// Whether the probe passes. Once it has, this reads one small file. The number means something only on Linux.
pub fn availability(policy: &Policy) -> Result<i32> {
    static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();
    let outcome = OUTCOME.get_or_init(|| probe_unless_recorded(policy).map_err(|cause| cause.to_string()));
    outcome.as_ref().map(|()| 0).map_err(|cause| {
        Error::new(Kind::Io, format!("this system has no sandbox (Seatbelt failed its probe: {cause})"))
            .with_hint("run vis outside any other sandbox, or pass `--allow all` to run commands unconfined")
    })
}

fn probe_unless_recorded(policy: &Policy) -> io::Result<()> {
    let versions = format!("vis {} on macOS build {}\n", env!("CARGO_PKG_VERSION"), system_build()?);
    if policy.cache().is_some_and(|cache| fs::read(cache.join(RECORD)).is_ok_and(|it| it == versions.as_bytes())) {
        return Ok(());
    }
    let folder = policy.create_protected_temp()?;
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.arg(PROBE_COMMAND).current_dir(folder.create()?).env_clear().stdin(Stdio::null()).output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    if report != PASSED {
        return Err(io::Error::other(if report.is_empty() { output.status.to_string() } else { report.into() }));
    }
    if let Some(cache) = policy.cache() {
        // Without the record, the next turn only probes again.
        let _ = fs::create_dir_all(cache).and_then(|()| fs::write(cache.join(RECORD), versions));
    }
    Ok(())
}

fn system_build() -> io::Result<String> {
    let build = sysctl(&mut [libc::CTL_KERN, libc::KERN_OSVERSION], 64)?;
    Ok(String::from_utf8_lossy(&build).trim_end_matches('\0').into())
}

fn sysctl(name: &mut [c_int], mut size: usize) -> io::Result<Vec<u8>> {
    let mut value = vec![0u8; size];
    let (parts, buffer) = (name.len() as _, value.as_mut_ptr().cast());
    // SAFETY: the lengths are those of `name` and `value`, and nothing is set.
    if unsafe { libc::sysctl(name.as_mut_ptr(), parts, buffer, &mut size, ptr::null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    value.truncate(size);
    Ok(value)
}

/// Confines this process as a turn's launcher is, and gives the report for its stdout.
pub fn run_probe() -> String {
    probe().map_or_else(|cause| cause.to_string(), |()| PASSED.into())
}

fn probe() -> io::Result<()> {
    let folder = tempfile::tempdir_in(std::env::current_dir()?)?;
    let workspace = folder.path().join("work");
    let (vis_home, outside) = (workspace.join("home/vis"), folder.path().join("outside"));
    fs::create_dir_all(&vis_home)?;
    fs::write(vis_home.join("hidden"), "")?;
    let service = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let enforcer = enforcer(&workspace, &vis_home, folder.path())?;
    enforcer.confine()?;

    let shell = Command::new("/bin/sh").args(["-c", "echo > made"]).current_dir(&workspace).status();
    if !shell.is_ok_and(|status| status.success()) || !workspace.join("made").exists() {
        return Err(io::Error::other("a shell cannot write to the workspace"));
    }
    expect_refusal("a write outside the workspace", fs::write(outside, ""))?;
    expect_refusal("reading a hidden file", fs::read(vis_home.join("hidden")))?;
    expect_refusal("moving a hidden file's folder", fs::rename(workspace.join("home"), workspace.join("moved")))?;
    expect_refusal("a connection to a closed port", TcpStream::connect(service.local_addr()?))?;
    let vis = std::os::unix::process::parent_id() as c_int;
    if sysctl(&mut [libc::CTL_KERN, libc::KERN_PROCARGS2, vis], 256 * 1024).is_ok() {
        return Err(io::Error::other("reading vis's environment was allowed"));
    }
    Ok(())
}

fn enforcer(workspace: &Path, vis_home: &Path, folder: &Path) -> io::Result<Enforcer> {
    let paths = SandboxPaths { workspace: workspace.into(), vis_home: vis_home.into(), ..SandboxPaths::default() };
    let plan = SandboxPlan {
        policy: Arc::new(Policy::new(Level::Write, paths)),
        network: Network::Private(Hosts::default()),
        caches: Vec::new(),
        folder: folder.into(),
        abi: 0,
        view_mounts: Vec::new(),
    };
    match Enforcer::enter(plan, false) {
        Ok((enforcer, _)) => Ok(enforcer),
        Err(SetupFailure::Other(cause)) => Err(io::Error::other(cause)),
        Err(SetupFailure::Namespaces) => Err(ErrorKind::Unsupported.into()),
    }
}

fn expect_refusal<T>(action: &str, outcome: io::Result<T>) -> io::Result<()> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Ok(()),
        Err(cause) => Err(io::Error::other(format!("{action} failed for another reason: {cause}"))),
        Ok(_) => Err(io::Error::other(format!("{action} was allowed"))),
    }
}
