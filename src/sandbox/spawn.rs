//! Starts a keeper, without copying vis.
//!
//! A fork costs as much as a short command does, and more as vis grows. So on Linux the keeper is a process that
//! shares our memory. It borrows the stack and the `errno` of a thread that does nothing but wait for it.

use std::ffi::{CString, c_int};
use std::io::{self, PipeWriter, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::thread::JoinHandle;
use std::{mem, ptr};

use rustix::process::{Pid, WaitOptions, waitpid};

use super::keeper;
use super::launch::Launch;

const THREAD_STACK_BYTES: usize = 512 << 10;

pub(super) struct Charge {
    pub launch: Launch,
    pub cwd: CString,
    /// Stdin, stdout and stderr.
    pub streams: [OwnedFd; 3],
    pub lifeline: OwnedFd,
}

/// Returns once the command runs. The thread ends when its keeper has.
pub(super) fn start_keeper(charge: Charge) -> io::Result<JoinHandle<()>> {
    let (mut failures, failure) = io::pipe()?;
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(move || attend(charge, failure))?;
    let mut code = [0; 4];
    match failures.read_exact(&mut code) {
        Ok(()) => Err(io::Error::from_raw_os_error(c_int::from_ne_bytes(code))),
        Err(_) => Ok(thread),
    }
}

/// All that the keeper reads, since the descriptors themselves are closed here while it runs.
struct Orders<'a> {
    launch: &'a Launch,
    cwd: &'a CString,
    streams: [c_int; 3],
    lifeline: c_int,
    failure: c_int,
}

fn attend(Charge { launch, cwd, streams, lifeline }: Charge, failure: PipeWriter) {
    let orders = Orders {
        launch: &launch,
        cwd: &cwd,
        streams: streams.each_ref().map(AsRawFd::as_raw_fd),
        lifeline: lifeline.as_raw_fd(),
        failure: failure.as_raw_fd(),
    };
    let mut stack = mem::MaybeUninit::<[u128; 8192]>::uninit();
    // SAFETY: `orders` and `stack` outlive the keeper. With all signals blocked, nothing here sets `errno` meanwhile.
    let keeper = unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, ptr::null_mut());
        new_process(&orders, stack.as_mut_ptr().add(1).cast())
    };
    if keeper < 0 {
        return orders.tell(&io::Error::last_os_error());
    }
    drop((streams, lifeline, failure));
    let _ = waitpid(Pid::from_raw(keeper), WaitOptions::empty());
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
unsafe fn new_process(orders: &Orders, stack_top: *mut libc::c_void) -> libc::pid_t {
    extern "C" fn run(orders: *mut libc::c_void) -> c_int {
        // SAFETY: this is a new process with one thread, and the pointer is to orders that outlive it.
        unsafe {
            let orders = &*orders.cast::<Orders>();
            if let Err(failure) = orders.carry_out() {
                orders.tell(&failure);
            }
            libc::_exit(0)
        }
    }

    let orders = ptr::from_ref(orders).cast_mut().cast();
    // SAFETY: `run` neither allocates nor locks.
    unsafe {
        #[cfg(target_os = "linux")]
        if let keeper @ 1.. = libc::clone(run, stack_top, libc::CLONE_VM | libc::SIGCHLD, orders) {
            return keeper;
        }
        // Emulators cannot share memory between processes.
        match libc::fork() {
            0 => run(orders),
            keeper => keeper,
        }
    }
}

impl Orders<'_> {
    unsafe fn carry_out(&self) -> io::Result<()> {
        // SAFETY: plain system calls, on this process's own copies of the descriptors.
        unsafe {
            let has_streams = (0..).zip(self.streams).all(|(number, stream)| libc::dup2(stream, number) == number);
            if !has_streams || libc::chdir(self.cwd.as_ptr()) != 0 {
                return Err(io::Error::last_os_error());
            }
            keeper::keep(self.launch, self.lifeline)
        }
    }

    fn tell(&self, failure: &io::Error) {
        let code = failure.raw_os_error().unwrap_or(libc::EINVAL).to_ne_bytes();
        // SAFETY: the pointer and the length are those of `code`.
        unsafe { libc::write(self.failure, code.as_ptr().cast(), code.len()) };
    }
}
