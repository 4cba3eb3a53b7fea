//! The two things that glibc leaves to its loader, which a static binary lacks.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};

/// glibc would load the modules that `nsswitch.conf` names, and crash in them.
pub fn keep_to_built_in_name_services() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    for (database, services) in [(c"passwd", c"files"), (c"hosts", c"files dns")] {
        // SAFETY: both are C strings, and there is no other thread yet.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}

/// Replaces glibc's, which finds nothing here. The `getrandom` crate would then need `/dev/urandom`, and panic without.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(_: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: every caller passes a C string.
    if unsafe { CStr::from_ptr(name) } == c"getrandom" { libc::getrandom as *mut c_void } else { std::ptr::null_mut() }
}
