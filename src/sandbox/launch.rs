//! Starting a command from its keeper. All is prepared in vis, since a keeper must not allocate.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::{io, ptr};

use libc::pid_t;

use super::Confinement;
use super::keeper::close_all_from;

pub(super) struct Launch {
    arguments: Strings,
    variables: Strings,
    confinement: Option<Arc<Confinement>>,
}

impl Launch {
    pub fn new(
        program: &Path,
        arguments: &[&str],
        variables: BTreeMap<OsString, OsString>,
        confinement: Option<Arc<Confinement>>,
    ) -> io::Result<Self> {
        let arguments = [program.as_os_str().as_bytes()].into_iter().chain(arguments.iter().map(|it| it.as_bytes()));
        let variables = variables.iter().map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='));
        Ok(Self { arguments: Strings::new(arguments)?, variables: Strings::new(variables)?, confinement })
    }

    /// Starts the command as a child that leads a session of its own. Until it
    /// runs its program the child borrows our memory, which saves copying that.
    ///
    /// # Safety
    /// The calling process has one thread, with all signals blocked.
    #[cfg(target_os = "linux")]
    pub unsafe fn start(&self) -> io::Result<pid_t> {
        type Shared<'a> = (&'a Launch, Option<io::Error>);

        extern "C" fn child(shared: *mut libc::c_void) -> libc::c_int {
            // SAFETY: the parent is suspended until we exit or run the program, so `shared` is ours.
            unsafe {
                let (launch, failure) = &mut *shared.cast::<Shared>();
                *failure = Some(launch.run_program());
                libc::_exit(127)
            }
        }

        let mut stack = std::mem::MaybeUninit::<[u128; 2048]>::uninit();
        let mut shared: Shared = (self, None);
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: the stack, which grows down from its end, and `shared` outlive the child's use of them.
        match unsafe { libc::clone(child, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut shared).cast()) } {
            -1 => Err(io::Error::last_os_error()),
            pid => shared.1.map_or(Ok(pid), Err),
        }
    }

    /// # Safety
    /// The calling process has one thread.
    #[cfg(not(target_os = "linux"))]
    pub unsafe fn start(&self) -> io::Result<pid_t> {
        // SAFETY: the child only makes system calls.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Err(self.run_program()),
                pid => Ok(pid),
            }
        }
    }

    /// Returns only if that failed.
    unsafe fn run_program(&self) -> io::Error {
        // SAFETY: plain system calls; both lists end in a null pointer.
        unsafe {
            libc::setsid();
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if let Some(confinement) = &self.confinement {
                if let Err(failure) = confinement.apply() {
                    return failure;
                }
                // The kernel does not judge what is open already.
                close_all_from(libc::STDERR_FILENO + 1);
            }
            // Rust ignores SIGPIPE, and the program would inherit that.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
            let arguments = self.arguments.pointers.as_ptr();
            libc::execve(*arguments, arguments, self.variables.pointers.as_ptr());
        }
        io::Error::last_os_error()
    }
}

/// A list as `execve` takes it.
struct Strings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

// SAFETY: the pointers lead only into `_owned`, which is never changed.
unsafe impl Send for Strings {}
// SAFETY: as above.
unsafe impl Sync for Strings {}

impl Strings {
    fn new(items: impl Iterator<Item = impl Into<Vec<u8>>>) -> io::Result<Self> {
        let owned = items.map(CString::new).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { pointers: owned.iter().map(|item| item.as_ptr()).chain([ptr::null()]).collect(), _owned: owned })
    }
}
