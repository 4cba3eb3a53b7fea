//! Cancels a turn when its time is up or another process asks. It has a thread of its own, so
//! that it works even while the turn is stuck on a slow reader or a locked store.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::protocol::{Cancel, CancelReason, Context, Kind, Result};

/// Runs `work` under watch. `stop_requests` becomes readable when another process asks.
pub(super) fn watching<T>(
    stop_requests: Option<BorrowedFd>,
    timeout: Option<Duration>,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let doing = || "cannot watch over the turn".into();
    let (work_ended, working) = std::io::pipe().or_kind(Kind::Io, doing)?;
    std::thread::scope(|scope| {
        let watch = || wait(work_ended.as_fd(), stop_requests, timeout).map(|reason| cancel.cancel(reason));
        std::thread::Builder::new().spawn_scoped(scope, watch).or_kind(Kind::Io, doing)?;
        let _closed_when_done = working;
        work()
    })
}

fn wait(work_ended: BorrowedFd, stop_requests: Option<BorrowedFd>, timeout: Option<Duration>) -> Option<CancelReason> {
    let start = Instant::now();
    let watched = [Some(work_ended), stop_requests].into_iter().flatten();
    let mut watched: Vec<_> = watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
    loop {
        let left = timeout.and_then(|limit| Timespec::try_from(limit.saturating_sub(start.elapsed())).ok());
        return match poll(&mut watched, left.as_ref()) {
            Err(rustix::io::Errno::INTR) => continue,
            Ok(0) => timeout.map(CancelReason::Timeout),
            Ok(_) if watched[0].revents().is_empty() => Some(CancelReason::Interrupt),
            _ => None,
        };
    }
}
