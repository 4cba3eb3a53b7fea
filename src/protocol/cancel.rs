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
pub struct Cancel {
    own: Arc<Signal>,
    parent: Option<Arc<Signal>>,
}

#[derive(Debug, Default)]
struct Signal {
    reason: OnceLock<CancelReason>,
    fired: Notify,
}

impl Cancel {
    /// One that fires when this is cancelled, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self { own: Arc::default(), parent: Some(self.own.clone()) }
    }

    /// The first reason given is the one that stays.
    pub fn cancel(&self, reason: CancelReason) {
        let _ = self.own.reason.set(self.reason().unwrap_or(reason));
        self.own.fired.notify_waiters();
    }

    pub fn reason(&self) -> Option<CancelReason> {
        self.own.reason.get().or_else(|| self.parent.as_ref()?.reason.get()).copied()
    }

    pub fn check(&self) -> Result<(), Error> {
        self.reason().map_or(Ok(()), |reason| Err(reason.into()))
    }

    pub async fn cancelled(&self) -> CancelReason {
        loop {
            let (own, parent) = (self.own.fired.notified(), self.parent.as_ref().unwrap_or(&self.own).fired.notified());
            if let Some(reason) = self.reason() {
                return reason;
            }
            tokio::select! {
                () = own => {}
                () = parent => {}
            }
        }
    }
}
