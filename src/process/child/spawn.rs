//! Starts a command with `posix_spawn`, which does not copy the reaper's memory. The standard library forks to give a
//! child a session of its own.

#![allow(unsafe_code)]

use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{io, mem, ptr};

use libc::{c_char, c_int, pid_t};

use super::super::launch::Launch;
use crate::file::find_program;

#[cfg(target_os = "linux")]
const NEW_SESSION: c_int = libc::POSIX_SPAWN_SETSID as c_int;
#[cfg(target_os = "macos")]
const NEW_SESSION: c_int = 0x400;

/// The command leads a session with no terminal. This moves the calling process into its folder.
pub(super) fn spawn(launch: Launch, input: Option<OwnedFd>, output: OwnedFd, errors: OwnedFd) -> io::Result<pid_t> {
    std::env::set_current_dir(&launch.cwd)?;
    let program = CString::new(locate(&launch)?.into_os_string().into_vec())?;
    let arguments = c_strings([launch.program].into_iter().chain(launch.arguments))?;
    let variables = c_strings(launch.variables.into_iter().map(|(name, value)| [name, value].join(OsStr::new("="))))?;
    let (arguments, variables) = (pointers(&arguments), pointers(&variables));
    // Opened here, so that it lies on a read-only mount.
    let input = input.map_or_else(|| File::open("/dev/null").map(OwnedFd::from), Ok)?;
    // SAFETY: each struct is initialised before it is used, and both lists end in a null pointer. The structs are not
    // freed, since a reaper starts one command.
    unsafe {
        let (mut actions, mut attributes, mut signals, mut pid) = mem::zeroed();
        check(libc::posix_spawn_file_actions_init(&mut actions))?;
        for (number, stream) in (0..).zip([&input, &output, &errors]) {
            check(libc::posix_spawn_file_actions_adddup2(&mut actions, stream.as_raw_fd(), number))?;
        }
        check(libc::posix_spawnattr_init(&mut attributes))?;
        libc::sigemptyset(&mut signals);
        check(libc::posix_spawnattr_setsigmask(&mut attributes, &signals))?;
        // Rust ignores SIGPIPE, and the program would inherit that.
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        check(libc::posix_spawnattr_setsigdefault(&mut attributes, &signals))?;
        let flags = NEW_SESSION | libc::POSIX_SPAWN_SETSIGMASK as c_int | libc::POSIX_SPAWN_SETSIGDEF as c_int;
        check(libc::posix_spawnattr_setflags(&mut attributes, flags as _))?;
        let program = program.as_ptr();
        check(libc::posix_spawn(&mut pid, program, &actions, &attributes, arguments.as_ptr(), variables.as_ptr()))?;
        Ok(pid)
    }
}

/// A bare name is looked for on the command's own `PATH`.
fn locate(launch: &Launch) -> io::Result<PathBuf> {
    if launch.program.as_bytes().contains(&b'/') {
        return Ok(launch.program.clone().into());
    }
    let folders = launch.variables.get(OsStr::new("PATH")).map(OsString::as_os_str);
    let found = find_program(&launch.program.to_string_lossy(), folders, Path::new(&launch.cwd));
    found.ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT))
}

fn c_strings(texts: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    texts.map(|text| Ok(CString::new(text.into_vec())?)).collect()
}

fn pointers(strings: &[CString]) -> Vec<*mut c_char> {
    strings.iter().map(|string| string.as_ptr().cast_mut()).chain([ptr::null_mut()]).collect()
}

fn check(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}
