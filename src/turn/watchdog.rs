//! Cancels a turn when its time is up or another process asks. It has a thread of its own, so
//! that it works even while the turn is stuck on a slow reader or a locked store.

use std::os::fd::{AsFd, BorrowedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::agent::Deadline;
use crate::app::block_on;
use crate::protocol::{Cancel, CancelReason, Context, Error, Kind, Result};

/// Is told that time ran out during work that cannot be cancelled, so it may end the process.
pub type OnTimeout<'a> = &'a (dyn Fn(Error) + Sync);

/// For the work before a turn is stored: reading its input, loading its extensions and fetching its key.
pub fn before_start<T>(
    deadline: Option<Deadline>,
    on_timeout: OnTimeout,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    with_deadline(deadline, &|error| on_timeout(unstarted(error)), work)
}

fn unstarted(timeout: Error) -> Error {
    Error { message: format!("{} before it could start", timeout.message), ..timeout }
        .with_hint("look for a slow pipe, extension or command for the key, or raise --timeout")
}

/// What ends a wait before the turn is stored.
#[derive(Clone, Copy)]
pub(super) struct StartLimits<'a> {
    pub cancel: &'a Cancel,
    pub deadline: Option<Deadline>,
}

impl StartLimits<'_> {
    pub fn wait_for(self, work: impl Future<Output = ()>) -> Result<()> {
        let overdue = async {
            let Some(deadline) = self.deadline else { return std::future::pending().await };
            tokio::time::sleep(deadline.left()).await;
            CancelReason::Timeout(deadline.limit)
        };
        block_on(async {
            tokio::select! {
                biased;
                () = work => Ok(()),
                reason = self.cancel.cancelled() => Err(reason.into()),
                reason = overdue => Err(unstarted(reason.into())),
            }
        })
    }
}

pub fn with_deadline<T>(
    deadline: Option<Deadline>,
    on_timeout: OnTimeout,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match deadline {
        Some(_) => watching(None, deadline, |reason| on_timeout(reason.into()), work),
        None => work(),
    }
}

/// Runs `work` under watch. `stop_requests` becomes readable when another process asks.
pub(super) fn watching<T>(
    stop_requests: Option<BorrowedFd>,
    deadline: Option<Deadline>,
    stop: impl FnOnce(CancelReason) + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let doing = || "cannot watch over the turn".into();
    let (work_ended, working) = std::io::pipe().or_kind(Kind::Io, doing)?;
    std::thread::scope(|scope| {
        let watch = || wait(work_ended.as_fd(), stop_requests, deadline).map(stop);
        std::thread::Builder::new().spawn_scoped(scope, watch).or_kind(Kind::Io, doing)?;
        let _closed_when_done = working;
        work()
    })
}

fn wait(work_ended: BorrowedFd, stop_requests: Option<BorrowedFd>, deadline: Option<Deadline>) -> Option<CancelReason> {
    let watched = [Some(work_ended), stop_requests].into_iter().flatten();
    let mut watched: Vec<_> = watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
    loop {
        let left = deadline.and_then(|deadline| Timespec::try_from(deadline.left()).ok());
        return match poll(&mut watched, left.as_ref()) {
            Err(rustix::io::Errno::INTR) => continue,
            Ok(0) => deadline.map(|deadline| CancelReason::Timeout(deadline.limit)),
            Ok(_) if watched[0].revents().is_empty() => Some(CancelReason::Interrupt),
            _ => None,
        };
    }
}
