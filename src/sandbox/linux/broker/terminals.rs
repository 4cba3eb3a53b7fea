//! Opening the slave side of a pseudo-terminal that a command has made. Landlock could only grant all of `/dev/pts`,
//! where the user's own terminals are.

use std::io;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::super::procfs;
use super::call::{Answer, Call};

/// The `ioctl` that `openpty` uses.
pub(super) fn open_peer(call: &Call) -> io::Result<Answer> {
    let index = call.confirmed(index_of(call.thread, call.int(0)).ok_or(Errno::NOTTY)?)?;
    open_terminal(index, call.int(2))
}

/// `open` or `openat`, with the index of the path among its arguments. Landlock judges any other file.
pub(super) fn open(call: &Call, path: usize) -> io::Result<Answer> {
    let named = call.string(call.arguments[path]).ok();
    let index = named.and_then(|named| named.to_str()?.strip_prefix("/dev/pts/")?.parse().ok());
    match index.filter(|&index| is_own(index)) {
        Some(index) => open_terminal(index, call.int(path + 1)),
        None => Ok(Answer::Continue),
    }
}

/// The number of the terminal whose master side a process has open as `descriptor`.
fn index_of(process: u32, descriptor: i32) -> Option<u32> {
    procfs::field(&format!("/proc/{process}/fdinfo/{descriptor}"), "tty-index")
}

fn is_own(index: u32) -> bool {
    procfs::descendants(std::process::id()).into_iter().any(|process| {
        let mut masters = procfs::descriptors(process).filter(|(_, path)| path.ends_with("ptmx"));
        masters.any(|(descriptor, _)| index_of(process, descriptor) == Some(index))
    })
}

fn open_terminal(index: u32, flags: i32) -> io::Result<Answer> {
    let wanted = OFlags::from_bits_retain(flags as u32) & (OFlags::RWMODE | OFlags::NONBLOCK);
    let opened =
        rustix::fs::open(format!("/dev/pts/{index}"), wanted | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty());
    Ok(Answer::Descriptor(Arc::new(opened?), flags))
}
