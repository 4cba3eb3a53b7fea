//! Slows every request of this process to a model, once one of them has met an outage or a rate limit.
//!
//! All of them wait as long as the failed request must. After a rate limit half as many are in flight, and successes raise the number.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// What each success adds to the number that may be in flight.
const GROWTH: f64 = 0.1;
/// An outage that no request has met for this long is over.
const QUIET_TIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Throttle {
    state: Mutex<ThrottleState>,
    has_room: Notify,
}

#[derive(Default)]
struct ThrottleState {
    in_flight: u32,
    max_in_flight: Option<f64>,
    paused_until: Option<Instant>,
    /// How often `max_in_flight` was cut.
    cuts: u64,
    last_success: Option<Instant>,
    /// The first failure since `last_success`.
    outage_since: Option<Instant>,
}

/// One request in flight.
pub struct Permit<'a> {
    throttle: &'a Throttle,
    cuts: u64,
    began_concurrent: bool,
}

impl Throttle {
    /// The process's one throttle for that model at that URL.
    pub fn of(url: &str, model: &str) -> Arc<Self> {
        static ALL: Mutex<BTreeMap<String, Arc<Throttle>>> = Mutex::new(BTreeMap::new());
        ALL.lock().entry(format!("{url} {model}")).or_default().clone()
    }

    /// Calls `on_wait` if the request cannot go at once.
    pub async fn acquire_or_tell(&self, on_wait: impl FnOnce()) -> Permit<'_> {
        if let Some(permit) = self.acquire().now_or_never() {
            return permit;
        }
        on_wait();
        self.acquire().await
    }

    pub async fn acquire(&self) -> Permit<'_> {
        loop {
            let has_room = self.has_room.notified();
            let paused_until = {
                let mut state = self.state.lock();
                let paused_until = state.paused_until.filter(|&until| until > Instant::now());
                let is_full = state.max_in_flight.is_some_and(|max| f64::from(state.in_flight + 1) > max);
                if paused_until.is_none() && !is_full {
                    state.in_flight += 1;
                    return Permit { throttle: self, cuts: state.cuts, began_concurrent: state.in_flight > 1 };
                }
                paused_until
            };
            match paused_until {
                Some(until) => {
                    let wait_ms = || until.saturating_duration_since(Instant::now()).as_millis();
                    tracing::debug!(wait_ms = wait_ms(), "pausing a request, since one to the same model has failed");
                    tokio::time::sleep_until(until).await;
                }
                None => has_room.await,
            }
        }
    }

    pub fn has_answered(&self) -> bool {
        self.state.lock().last_success.is_some()
    }

    /// Notes a failure, and says how long requests have been failing. The jobs of a batch share this clock.
    pub fn note_outage(&self) -> Duration {
        let (mut state, now) = (self.state.lock(), Instant::now());
        if state.paused_until.is_some_and(|until| now > until + QUIET_TIME) {
            state.outage_since = None;
        }
        now - *state.outage_since.get_or_insert(now)
    }

    /// Holds all requests back, unless one has succeeded since `first_failure`: then the server is up for the others.
    pub fn pause(&self, wait: Duration, first_failure: Instant) {
        let mut state = self.state.lock();
        if state.last_success < Some(first_failure) {
            state.pause(wait);
        }
    }
}

impl ThrottleState {
    fn pause(&mut self, wait: Duration) {
        self.paused_until = self.paused_until.max(Instant::now().checked_add(wait));
    }
}

impl Permit<'_> {
    pub fn succeeded(self) {
        let mut state = self.throttle.state.lock();
        if let Some(max) = &mut state.max_in_flight {
            *max += GROWTH;
        }
        state.last_success = Some(Instant::now());
        state.outage_since = None;
    }

    /// Whether other requests were in flight beside this one, so that they may have caused a rate limit.
    pub fn is_concurrent(&self) -> bool {
        self.began_concurrent || self.throttle.state.lock().in_flight > 1
    }

    pub fn was_limited(self, wait: Duration) {
        let mut state = self.throttle.state.lock();
        state.pause(wait);
        // Requests that were sent before the last cut say nothing about whether it was enough.
        if self.cuts == state.cuts {
            state.max_in_flight = Some((f64::from(state.in_flight) / 2.0).max(1.0));
            state.cuts += 1;
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.throttle.state.lock().in_flight -= 1;
        self.throttle.has_room.notify_waiters();
    }
}
