//! Forking, adopting and ending children.
//!
//! On Linux the supervisor and the reapers adopt orphans, so `setsid` and double forks do not escape them. They signal
//! only their own unreaped children and the groups that those lead, whose ids cannot have been reused.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

use libc::{c_int, pid_t};

use super::super::launch::Exit;

/// Between SIGTERM and SIGKILL: time enough for git to remove its lock files.
const GRACE_PERIOD: Duration = Duration::from_millis(200);
/// A process that is stuck in the kernel is not waited for beyond this.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);
const ADOPTS_ORPHANS: bool = cfg!(target_os = "linux");

/// Runs `work` in a new process. The parent drops what `work` holds.
pub(super) fn fork(work: impl FnOnce() -> io::Result<()>) -> io::Result<pid_t> {
    // SAFETY: the only other threads are the broker's, and the child takes none of their locks.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            let has_worked = matches!(catch_unwind(AssertUnwindSafe(work)), Ok(Ok(())));
            // SAFETY: the parent's destructors must not run here.
            unsafe { libc::_exit(c_int::from(!has_worked)) }
        }
        child => Ok(child),
    }
}

/// Leaves the parent's session and signals behind, and adopts orphans from now on.
pub(super) fn detach(name: &CStr) {
    /// Having a handler is what lets SIGCHLD interrupt `pselect`.
    extern "C" fn wake(_: c_int) {}

    let _ = rustix::process::setsid();
    set_name(name);
    // SAFETY: the set is initialised before it is used, the handler does nothing, and the option takes a number.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, ptr::null_mut());
        libc::signal(libc::SIGCHLD, wake as extern "C" fn(c_int) as libc::sighandler_t);
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
    }
}

/// Under another name, `pkill -9 vis` leaves the process to do its job.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(super) fn set_name(name: &CStr) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_name(name);
}

/// Puts `socket` in place of the three standard streams, which lets go of the parent's.
pub(super) fn make_standard(socket: UnixStream) -> io::Result<ManuallyDrop<UnixStream>> {
    rustix::stdio::dup2_stdin(&socket)?;
    rustix::stdio::dup2_stdout(&socket)?;
    rustix::stdio::dup2_stderr(&socket)?;
    // SAFETY: stdin is that socket now, and is never closed.
    Ok(ManuallyDrop::new(unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) }))
}

/// Only for a process that never returns to the owners of those descriptors.
pub(super) fn close_all_from(first: RawFd) {
    // SAFETY: none of these descriptors is used again.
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

pub(super) fn kill_and_reap(child: pid_t) {
    // SAFETY: the child is unreaped, so the id is its own. A null status is allowed.
    unsafe {
        libc::kill(child, libc::SIGKILL);
        libc::waitpid(child, ptr::null_mut(), 0);
    }
}

type OnExit<'a> = Box<dyn FnMut(Exit) + 'a>;

/// All the children of this process.
#[derive(Default)]
pub(super) struct Children<'a> {
    /// The child whose exit is reported. None once it is reaped, and its id is no longer ours.
    command: Option<pid_t>,
    on_exit: Option<OnExit<'a>>,
}

impl<'a> Children<'a> {
    pub fn of_command(command: pid_t, on_exit: impl FnMut(Exit) + 'a) -> Self {
        Self { command: Some(command), on_exit: Some(Box::new(on_exit)) }
    }

    pub fn end(&mut self) {
        if !self.reap() {
            return;
        }
        self.signal(libc::SIGTERM);
        let start = Instant::now();
        while self.reap() && start.elapsed() < GRACE_PERIOD {
            wait_for_child(GRACE_PERIOD.saturating_sub(start.elapsed()));
        }
        // We adopt the children of the killed processes, and kill those in the next round.
        while self.reap() && self.signal(libc::SIGKILL) && ADOPTS_ORPHANS && start.elapsed() < KILL_TIMEOUT {
            wait_for_child(GRACE_PERIOD);
        }
    }

    /// Collects the children that have ended, and says whether any child is left.
    pub fn reap(&mut self) -> bool {
        while let Some(ended) = peek(libc::P_ALL, 0) {
            // SAFETY: `waitid` filled these fields in, or left them zero.
            let (pid, status) = unsafe { (ended.si_pid(), ended.si_status() as u8) };
            // macOS also reports a child that has only been stopped.
            if pid == 0 || ended.si_code == libc::CLD_STOPPED {
                return true;
            }
            if Some(pid) == self.command {
                if let Some(mut report) = self.on_exit.take() {
                    report(if ended.si_code == libc::CLD_EXITED { Exit::Code(status) } else { Exit::Signal(status) });
                }
                if !ADOPTS_ORPHANS {
                    // Left unreaped, the command keeps its group's id ours to signal.
                    // SAFETY: no signal is sent. The call fails once the group has no live member.
                    return unsafe { libc::kill(-pid, 0) } == 0;
                }
                self.command = None;
            }
            // SAFETY: a null status is allowed.
            unsafe { libc::waitpid(pid, ptr::null_mut(), 0) };
        }
        false
    }

    /// Says whether anything could be signalled.
    fn signal(&self, signal: c_int) -> bool {
        // SAFETY: `child` is unreaped, so that id is its own, and any group of that id is one that it made.
        let send = |child: pid_t| unsafe { libc::kill(-child, signal) == 0 || libc::kill(child, signal) == 0 };
        let mut reached = self.command.is_some_and(send);
        for pid in all_processes().filter(|&pid| Some(pid) != self.command && peek(libc::P_PID, pid).is_some()) {
            reached |= send(pid);
            if signal == libc::SIGKILL {
                // SAFETY: as above. It may have left the group that it made.
                unsafe { libc::kill(pid, signal) };
            }
        }
        reached
    }
}

/// Empty where there is no `/proc`.
fn all_processes() -> impl Iterator<Item = pid_t> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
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

/// Sleeps until a child ends (false) or stdin does (true).
pub(super) fn wait_for_child_or_stdin() -> bool {
    select(libc::STDIN_FILENO + 1, None) > 0
}

fn wait_for_child(limit: Duration) {
    select(0, Some(libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: limit.subsec_nanos() as _ }));
}

/// SIGCHLD is let through only while waiting, so none is missed.
fn select(descriptors: c_int, limit: Option<libc::timespec>) -> c_int {
    // SAFETY: zeroes are valid for both sets, and every pointer is null or to a local.
    unsafe {
        let (mut readable, mut blocked) = (mem::zeroed(), mem::zeroed());
        libc::FD_SET(libc::STDIN_FILENO, &mut readable);
        libc::sigfillset(&mut blocked);
        libc::sigdelset(&mut blocked, libc::SIGCHLD);
        let limit = limit.as_ref().map_or(ptr::null(), ptr::from_ref);
        libc::pselect(descriptors, &mut readable, ptr::null_mut(), ptr::null_mut(), limit, &blocked)
    }
}
