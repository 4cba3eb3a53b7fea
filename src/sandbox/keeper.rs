//! The small process that stands between vis and one command, and ends whatever the command started.
//!
//! The keeper is the command's parent and, on Linux, adopts its orphans, so `setsid` and double forks
//! do not escape it. It signals only its own unreaped children and the groups that they lead, whose
//! ids cannot have been reused. It holds one descriptor, a socket to vis: it writes the command's exit
//! status there, and takes the socket's end as the order to kill. That end also comes when vis is
//! killed. A keeper with nothing left to keep exits.
//!
//! This code runs in the memory of a threaded process, so it must not allocate, lock or panic.

use std::os::fd::RawFd;
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

use libc::{c_int, pid_t};

use super::launch::Launch;

/// Between SIGTERM and SIGKILL: time enough for git to remove its lock files.
const GRACE: Duration = Duration::from_millis(200);
/// A process that is stuck in the kernel is not waited for beyond this.
const PATIENCE: Duration = Duration::from_secs(2);
const ADOPTS_ORPHANS: bool = cfg!(target_os = "linux");
const LIFELINE: RawFd = 0;

/// Starts the command as a child, and keeps it until nothing of it is left. Fails if it could not start.
///
/// # Safety
/// Only for use in a new process, with all signals blocked.
pub(super) unsafe fn keep(launch: &Launch, lifeline: RawFd) -> io::Result<()> {
    // SAFETY: plain system calls on local values, in a process that has one thread.
    unsafe {
        libc::signal(libc::SIGCHLD, wake as extern "C" fn(c_int) as libc::sighandler_t);
        libc::setsid();
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            // Under another name, `killall -9 vis` leaves the keeper to do its job.
            libc::prctl(libc::PR_SET_NAME, c"tool-keeper".as_ptr());
        }
        let command = launch.start()?;
        libc::dup2(lifeline, LIFELINE);
        close_all_from(LIFELINE + 1);
        Keeper { command: Some(command) }.run();
    }
    Ok(())
}

/// Having a handler is what lets SIGCHLD interrupt `pselect`.
extern "C" fn wake(_: c_int) {}

struct Keeper {
    /// None once it is reaped, and its id is no longer ours.
    command: Option<pid_t>,
}

impl Keeper {
    fn run(&mut self) {
        loop {
            if !self.reap() {
                return;
            }
            if is_told_to_kill() {
                break;
            }
        }
        self.signal_children(libc::SIGTERM);
        let start = Instant::now();
        while self.reap() && start.elapsed() < GRACE {
            wait_for_child(GRACE.saturating_sub(start.elapsed()));
        }
        // Each round's victims leave their own children to us for the next.
        while self.reap() && self.signal_children(libc::SIGKILL) && ADOPTS_ORPHANS && start.elapsed() < PATIENCE {
            wait_for_child(GRACE);
        }
    }

    /// Collects the children that have ended, and says whether any child is left.
    fn reap(&mut self) -> bool {
        while let Some(ended) = peek(libc::P_ALL, 0) {
            // SAFETY: `waitid` filled these fields in, or left them zero.
            let (pid, status) = unsafe { (ended.si_pid(), ended.si_status()) };
            if pid == 0 {
                return true;
            }
            if Some(pid) == self.command {
                let report = [u8::from(ended.si_code != libc::CLD_EXITED), status as u8];
                // SAFETY: the pointer and the length are those of `report`.
                unsafe { libc::write(LIFELINE, report.as_ptr().cast(), report.len()) };
                if !ADOPTS_ORPHANS {
                    // Left unreaped, the command keeps its group's id ours to signal.
                    return true;
                }
                self.command = None;
            }
            // SAFETY: a null status is allowed.
            unsafe { libc::waitpid(pid, ptr::null_mut(), 0) };
        }
        false
    }

    /// Says whether anything could be signalled.
    fn signal_children(&self, signal: c_int) -> bool {
        // SAFETY: `child` is unreaped, so that id is its own, and any group of that id is one that it made.
        let send = |child: pid_t| unsafe { libc::kill(-child, signal) == 0 || libc::kill(child, signal) == 0 };
        let mut reached = self.command.is_some_and(send);
        for_each_process(|pid| {
            if Some(pid) != self.command && peek(libc::P_PID, pid).is_some() {
                reached |= send(pid);
                if signal == libc::SIGKILL {
                    // SAFETY: as above. It may have left the group that it made.
                    unsafe { libc::kill(pid, signal) };
                }
            }
        });
        reached
    }
}

/// Looks for an ended child without reaping it. None if no such child exists, ended or not.
fn peek(kind: libc::idtype_t, pid: pid_t) -> Option<libc::siginfo_t> {
    // SAFETY: zeroes are a valid `siginfo_t`, and the pointer is to it.
    unsafe {
        let mut info = mem::zeroed();
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        (libc::waitid(kind, pid as libc::id_t, &mut info, options) == 0).then_some(info)
    }
}

/// Sleeps until a child ends (false) or the lifeline does (true).
fn is_told_to_kill() -> bool {
    select(LIFELINE + 1, None) > 0
}

fn wait_for_child(limit: Duration) {
    select(0, Some(libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: limit.subsec_nanos() as _ }));
}

/// SIGCHLD is let through only while waiting, so none is missed.
fn select(descriptors: c_int, limit: Option<libc::timespec>) -> c_int {
    // SAFETY: zeroes are valid for both sets, and every pointer is null or to a local.
    unsafe {
        let (mut readable, mut blocked) = (mem::zeroed(), mem::zeroed());
        libc::FD_SET(LIFELINE, &mut readable);
        libc::sigfillset(&mut blocked);
        libc::sigdelset(&mut blocked, libc::SIGCHLD);
        let limit = limit.as_ref().map_or(ptr::null(), ptr::from_ref);
        libc::pselect(descriptors, &mut readable, ptr::null_mut(), ptr::null_mut(), limit, &blocked)
    }
}

#[cfg(target_os = "linux")]
fn for_each_process(mut visit: impl FnMut(pid_t)) {
    use rustix::fs::{Mode, OFlags, RawDir};

    let Ok(folder) = rustix::fs::open(c"/proc", OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty()) else { return };
    let mut buffer = [mem::MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(folder, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        if let Some(pid) = entry.file_name().to_str().ok().and_then(|name| name.parse().ok()) {
            visit(pid);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn for_each_process(_: impl FnMut(pid_t)) {}

/// Neither the keeper nor a confined command may hold the pipes of vis's caller, or vis's locks.
pub(super) unsafe fn close_all_from(first: RawFd) {
    // SAFETY: the caller uses none of these descriptors again.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, first, c_int::MAX, 0) == 0 {
            return;
        }
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        for descriptor in first..limit.unwrap_or(u64::MAX).min(65_536) as RawFd {
            libc::close(descriptor);
        }
    }
}
