//! The arguments and results of raw system calls.

use std::io;
use std::os::fd::AsRawFd;
use std::path::PathBuf;

/// Takes the flags off the type that `socket` is given.
pub(super) const SOCKET_TYPE_MASK: i32 = 0xF;

/// Turns a negative result into the error that `errno` holds.
pub(super) fn succeeded(result: impl TryInto<i64>) -> io::Result<i64> {
    result.try_into().ok().filter(|&value| value >= 0).ok_or_else(io::Error::last_os_error)
}

/// A path that leads to what `descriptor` has open, whatever its name is now.
pub(super) fn path_of(descriptor: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into()
}

/// The `N` bytes at `offset` in one of the kernel's structs. EINVAL if `bytes` is too short.
pub(super) fn bytes_at<const N: usize>(bytes: &[u8], offset: usize) -> io::Result<[u8; N]> {
    let found = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    found.copied().ok_or_else(|| io::Error::from_raw_os_error(libc::EINVAL))
}
