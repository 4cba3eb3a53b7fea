//! A request to stop, which any thread can make and any task can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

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

/// A cancellation token that also says why it was cancelled.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<CancelState>);

#[derive(Debug, Default)]
struct CancelState {
    token: CancellationToken,
    /// Set before `token` is cancelled. If a parent cancelled it, the reason is in that parent.
    reason: OnceLock<CancelReason>,
    parent: Option<Cancel>,
}

impl Cancel {
    /// A token that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        let token = self.0.token.child_token();
        Self(Arc::new(CancelState { token, reason: OnceLock::new(), parent: Some(self.clone()) }))
    }

    /// The first reason given is the one that stays.
    pub fn cancel(&self, reason: CancelReason) {
        let _ = self.0.reason.set(self.reason().unwrap_or(reason));
        self.0.token.cancel();
    }

    /// Takes no lock, so a loop may ask as often as it likes.
    pub fn reason(&self) -> Option<CancelReason> {
        self.0.reason.get().copied().or_else(|| self.0.parent.as_ref()?.reason())
    }

    pub fn check(&self) -> Result<(), Error> {
        self.reason().map_or(Ok(()), |reason| Err(reason.into()))
    }

    pub async fn cancelled(&self) -> CancelReason {
        // Another thread may have set the reason, and not yet cancelled the token.
        if let Some(reason) = self.reason() {
            return reason;
        }
        self.0.token.cancelled().await;
        self.reason().expect("the reason is set before the token is cancelled")
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_parent_wakes_its_descendants_and_the_first_reason_stays() {
        let parent = Cancel::default();
        let (timed_out, grandchild) = (parent.child(), parent.child().child());
        let mut waiting = Box::pin(grandchild.cancelled());
        timed_out.cancel(CancelReason::Timeout(Duration::ZERO));
        assert_eq!(parent.reason(), None);
        assert_eq!(waiting.as_mut().now_or_never(), None);

        parent.cancel(CancelReason::Interrupt);
        assert_eq!(waiting.now_or_never(), Some(CancelReason::Interrupt));
        grandchild.cancel(CancelReason::Terminate);
        assert_eq!(grandchild.reason(), Some(CancelReason::Interrupt));
        assert_eq!(timed_out.reason(), Some(CancelReason::Timeout(Duration::ZERO)));
        assert_eq!(parent.child().cancelled().now_or_never(), Some(CancelReason::Interrupt));
    }
}
