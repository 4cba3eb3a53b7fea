//! The calls into Seatbelt. libSystem exports them, but its headers leave them out.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{io, ptr};

use super::profile::{Profile, parameter_name};

const FILTER_PATH: c_int = 1;

unsafe extern "C" {
    static SANDBOX_CHECK_NO_REPORT: c_int;

    fn sandbox_init_with_parameters(
        profile: *const c_char,
        flags: u64,
        parameters: *const *const c_char,
        error: *mut *mut c_char,
    ) -> c_int;
    fn sandbox_free_error(error: *mut c_char);
    fn sandbox_check(pid: libc::pid_t, operation: *const c_char, filter: c_int, ...) -> c_int;
}

/// Confines this process and all that it starts, for good.
pub(super) fn apply(profile: &Profile) -> io::Result<()> {
    let text = CString::new(profile.text.as_str())?;
    let mut parameters = Vec::new();
    for (index, path) in profile.paths.iter().enumerate() {
        parameters.push(CString::new(parameter_name(index))?);
        parameters.push(CString::new(path.as_os_str().as_bytes())?);
    }
    let pointers: Vec<_> = parameters.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
    let mut error = ptr::null_mut();
    // SAFETY: the list holds names and values in turn and ends with null, and all of them outlive the call.
    if unsafe { sandbox_init_with_parameters(text.as_ptr(), 0, pointers.as_ptr(), &mut error) } == 0 {
        return Ok(());
    }
    if error.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call left a string there, which is ours to free.
    let cause = unsafe { CStr::from_ptr(error) }.to_string_lossy().into_owned();
    // SAFETY: as above.
    unsafe { sandbox_free_error(error) };
    Err(io::Error::other(format!("Seatbelt refused the profile: {cause}")))
}

/// Whether the sandbox of a process, if it has one, lets it write to `path`. None if that cannot be told.
pub(super) fn may_write(pid: libc::pid_t, path: &Path) -> Option<bool> {
    let path = CString::new(path.as_os_str().as_bytes()).ok()?;
    let operation = c"file-write-data";
    // SAFETY: this filter takes one string.
    match unsafe { sandbox_check(pid, operation.as_ptr(), FILTER_PATH | SANDBOX_CHECK_NO_REPORT, path.as_ptr()) } {
        0 => Some(true),
        1 => Some(false),
        _ => None,
    }
}
