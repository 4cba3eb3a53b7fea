//! Keeps why a request is being tried again, since a turn's time limit would otherwise hide an outage.

use parking_lot::Mutex;

use crate::protocol::{CancelReason, EventSink, Progress};

/// Begins the warning of a turn whose time ran out between a request's tries. The cause follows.
pub const OUT_AT_TIMEOUT: &str = "the provider was out when the time limit came: ";
const HELD: &str = "another request to the model had met an outage or a rate limit";

#[derive(Default)]
pub(super) struct Retries {
    /// None once a reply has begun.
    cause: Mutex<Option<String>>,
}

impl Retries {
    pub fn noting<'a>(&'a self, next: &'a (dyn Fn(Progress<'_>) + Sync)) -> impl Fn(Progress<'_>) + Sync + 'a {
        move |progress: Progress<'_>| {
            match &progress {
                Progress::Retry { cause, .. } => *self.cause.lock() = Some(cause.to_string()),
                Progress::Held => _ = self.cause.lock().get_or_insert_with(|| HELD.into()),
                Progress::Text { .. } | Progress::Reasoning { .. } => *self.cause.lock() = None,
                Progress::Discard | Progress::Warning(_) => {}
            }
            next(progress)
        }
    }

    pub fn warn_at_timeout(&self, reason: CancelReason, sink: &dyn EventSink) {
        if let (CancelReason::Timeout(_), Some(cause)) = (reason, self.cause.lock().take()) {
            sink.warn(&format!("{OUT_AT_TIMEOUT}{cause}"));
        }
    }
}
