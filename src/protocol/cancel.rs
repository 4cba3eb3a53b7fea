//! A request to stop, which any thread can make and any task can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::select_all;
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
pub struct Cancel(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    reason: OnceLock<CancelReason>,
    fired: Notify,
    parent: Option<Cancel>,
}

impl Cancel {
    /// One that fires with this or with any above it, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self(Arc::new(Signal { parent: Some(self.clone()), ..Signal::default() }))
    }

    /// The first reason given is the one that stays.
    pub fn cancel(&self, reason: CancelReason) {
        let _ = self.0.reason.set(self.reason().unwrap_or(reason));
        self.0.fired.notify_waiters();
    }

    pub fn reason(&self) -> Option<CancelReason> {
        self.signals().find_map(|signal| signal.reason.get().copied())
    }

    pub fn check(&self) -> Result<(), Error> {
        self.reason().map_or(Ok(()), |reason| Err(reason.into()))
    }

    pub async fn cancelled(&self) -> CancelReason {
        loop {
            // Made before the look, so that nothing can fire unseen between the two.
            let fired = select_all(self.signals().map(|signal| Box::pin(signal.fired.notified())));
            if let Some(reason) = self.reason() {
                return reason;
            }
            fired.await;
        }
    }

    /// Its own, and then those above it.
    fn signals(&self) -> impl Iterator<Item = &Signal> {
        std::iter::successors(Some(&*self.0), |signal| signal.parent.as_ref().map(|parent| &*parent.0))
    }
}
