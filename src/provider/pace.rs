//! Slows every request of this process to a model, once one of them has met an outage or a rate limit.
//!
//! All wait as long as that one must. After a rate limit half as many are in flight, and successes raise the number.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use tokio::time::Instant;

/// What each success adds to the number that may be in flight.
const GROWTH: f64 = 0.1;
/// An outage that no request has met for this long is over.
const QUIET_TIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Pace {
    state: Mutex<State>,
    has_room: Notify,
}

#[derive(Default)]
struct State {
    in_flight: u32,
    most_in_flight: Option<f64>,
    paused_until: Option<Instant>,
    /// How often `most_in_flight` was cut.
    cuts: u64,
    last_success: Option<Instant>,
    /// The first failure since `last_success`.
    out_since: Option<Instant>,
}

/// One request in flight.
pub struct Slot<'a> {
    pace: &'a Pace,
    cuts: u64,
    had_company: bool,
}

impl Pace {
    pub fn of(url: &str, model: &str) -> Arc<Self> {
        static ALL: Mutex<BTreeMap<String, Arc<Pace>>> = Mutex::new(BTreeMap::new());
        ALL.lock().entry(format!("{url} {model}")).or_default().clone()
    }

    pub async fn enter(&self) -> Slot<'_> {
        loop {
            let has_room = self.has_room.notified();
            let paused_until = {
                let mut state = self.state();
                let paused_until = state.paused_until.filter(|&until| until > Instant::now());
                let is_full = state.most_in_flight.is_some_and(|most| f64::from(state.in_flight + 1) > most);
                if paused_until.is_none() && !is_full {
                    state.in_flight += 1;
                    return Slot { pace: self, cuts: state.cuts, had_company: state.in_flight > 1 };
                }
                paused_until
            };
            match paused_until {
                Some(until) => tokio::time::sleep_until(until).await,
                None => has_room.await,
            }
        }
    }

    pub fn has_answered(&self) -> bool {
        self.state().last_success.is_some()
    }

    /// Notes a failure, and says how long requests have been failing. The jobs of a batch so share one patience.
    pub fn note_outage(&self) -> Duration {
        let (mut state, now) = (self.state(), Instant::now());
        if state.paused_until.is_some_and(|until| now > until + QUIET_TIME) {
            state.out_since = None;
        }
        now - *state.out_since.get_or_insert(now)
    }

    /// Holds all requests back, unless one has succeeded since `first_failure`: then the server is up for the others.
    pub fn pause(&self, wait: Duration, first_failure: Instant) {
        let mut state = self.state();
        if state.last_success < Some(first_failure) {
            state.pause(wait);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl State {
    fn pause(&mut self, wait: Duration) {
        self.paused_until = self.paused_until.max(Instant::now().checked_add(wait));
    }
}

impl Slot<'_> {
    pub fn succeeded(self) {
        let mut state = self.pace.state();
        state.most_in_flight.iter_mut().for_each(|most| *most += GROWTH);
        state.last_success = Some(Instant::now());
        state.out_since = None;
    }

    /// Whether a rate limit that this request meets may be of our own making.
    pub fn has_company(&self) -> bool {
        self.had_company || self.pace.state().in_flight > 1
    }

    pub fn was_limited(self, wait: Duration) {
        let mut state = self.pace.state();
        state.pause(wait);
        // Those that were sent before the last cut say nothing about whether it was enough.
        if self.cuts == state.cuts {
            state.most_in_flight = Some((f64::from(state.in_flight) / 2.0).max(1.0));
            state.cuts += 1;
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.pace.state().in_flight -= 1;
        self.pace.has_room.notify_waiters();
    }
}
