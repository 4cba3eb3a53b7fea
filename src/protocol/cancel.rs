//! A request to stop, which any thread can make and any task can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::Notify;

use super::{Error, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CancelReason {
    Interrupt,
    Terminate,
    OutputClosed,
    Timeout(Duration),
}

impl From<CancelReason> for Error {
    fn from(reason: CancelReason) -> Self {
        match reason {
            CancelReason::Interrupt => Error::new(Kind::Cancelled, "cancelled"),
            CancelReason::Terminate => Error::new(Kind::Terminated, "terminated by a signal"),
            CancelReason::OutputClosed => Error::new(Kind::OutputClosed, "the reader of stdout went away"),
            CancelReason::Timeout(limit) => {
                let limit = humantime::format_duration(limit);
                Error::new(Kind::Timeout, format!("the turn reached its time limit of {limit}"))
                    .with_hint("go on with `vis turn -c`, or raise --timeout")
            }
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<(OnceLock<CancelReason>, Notify)>);

impl Cancel {
    /// The first reason given is the one that stays.
    pub fn cancel(&self, reason: CancelReason) {
        let _ = self.0.0.set(reason);
        self.0.1.notify_waiters();
    }

    pub fn reason(&self) -> Option<CancelReason> {
        self.0.0.get().copied()
    }

    pub fn check(&self) -> Result<(), Error> {
        self.reason().map_or(Ok(()), |reason| Err(reason.into()))
    }

    pub async fn cancelled(&self) -> CancelReason {
        loop {
            let notified = self.0.1.notified();
            if let Some(reason) = self.reason() {
                return reason;
            }
            notified.await;
        }
    }
}
