//! Reads stdin, telling input that is slow to come from a pipe that a caller merely left open.

use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Stat};
use rustix::io::Errno;

use crate::protocol::Result;
use crate::render;
use crate::session::upload::read_limited;

pub const WAIT_SECONDS: i64 = 2;
/// After this long, a job's log should say why nothing happens.
const SECONDS_UNTIL_NOTE: i64 = 30;

/// Reads to the end, however long that takes.
pub fn read() -> Result<Vec<u8>> {
    read_limited(Blocking, "stdin")
}

/// None if stdin stays silent and it is the caller who holds its other end.
pub fn read_unless_left_open() -> Result<Option<Vec<u8>>> {
    if !is_ready_within(Some(WAIT_SECONDS)) {
        if is_held_by_caller() {
            return Ok(None);
        }
        if !is_ready_within(Some(SECONDS_UNTIL_NOTE)) {
            render::tell("waiting for input on stdin; --no-stdin goes on without it");
        }
    }
    read().map(Some)
}

fn is_ready_within(seconds: Option<i64>) -> bool {
    let limit = seconds.map(|tv_sec| Timespec { tv_sec, tv_nsec: 0 });
    poll(&mut [PollFd::new(&rustix::stdio::stdin(), PollFlags::IN)], limit.as_ref()) != Ok(0)
}

/// Stdin, even if the caller made it non-blocking.
pub struct Blocking;

impl Read for Blocking {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            match rustix::io::read(rustix::stdio::stdin(), &mut *buffer) {
                Err(Errno::AGAIN) => _ = is_ready_within(None),
                // `nohup` leaves a stdin that is open for writing only.
                Err(Errno::BADF) => return Ok(0),
                outcome => return Ok(outcome?),
            }
        }
    }
}

/// In a shell pipeline the writer is a sibling. A parent that spawned us with a pipe or a socket
/// (Python, Node) holds the other end itself.
fn is_held_by_caller() -> bool {
    let Ok(stdin) = rustix::fs::fstat(rustix::stdio::stdin()) else { return true };
    let mut ancestors = std::iter::successors(parent_of("self"), |pid| parent_of(pid));
    FileType::from_raw_mode(stdin.st_mode) == FileType::Socket || ancestors.any(|pid| writes_to(&pid, &stdin))
}

fn parent_of(pid: &str) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name before the `)` may hold anything. After it come the state and the parent.
    let stat = String::from_utf8_lossy(&stat);
    stat.rsplit_once(')')?.1.split_whitespace().nth(1).filter(|&parent| parent != "0").map(str::to_owned)
}

fn writes_to(pid: &str, pipe: &Stat) -> bool {
    let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    // The mode of each link there is the mode that the descriptor was opened with.
    let mut writable =
        descriptors.filter(|link| link.metadata().is_ok_and(|link| link.permissions().mode() & 0o200 != 0));
    writable.any(|link| {
        link.path().metadata().is_ok_and(|file| (file.dev(), file.ino()) == (pipe.st_dev as _, pipe.st_ino as _))
    })
}
