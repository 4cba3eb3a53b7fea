//! Counts the turns that a server runs on threads of their own, so that it can stop them and wait for them.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::runtime::allow_descriptors;
use crate::protocol::{Cancel, CancelReason, Error, Kind, Result};

/// Each has a thread. Queued ones count too.
const MAX_TURNS: usize = 1000;

#[derive(Default)]
pub struct BackgroundWork {
    count: Mutex<usize>,
    has_fallen: Condvar,
    cancel: Cancel,
}

/// One piece of work that the process waits for before it ends.
pub struct Permit(Arc<BackgroundWork>);

impl BackgroundWork {
    /// Raises the limit on open files to what a process that runs many turns needs.
    pub fn prepare(&self) {
        allow_descriptors(32 * MAX_TURNS as u64);
    }

    pub fn permit(self: &Arc<Self>) -> Result<Permit> {
        let mut count = self.count.lock();
        if *count == MAX_TURNS {
            return Err(Error::new(Kind::RateLimited, format!("{MAX_TURNS} turns are running or queued already")));
        }
        *count += 1;
        Ok(Permit(self.clone()))
    }

    /// Fires when the work is stopped.
    pub fn cancellation(&self) -> Cancel {
        self.cancel.child()
    }

    pub fn wait(&self) {
        self.has_fallen.wait_while(&mut self.count.lock(), |count| *count > 0);
    }

    /// Returns once each turn has recorded its end.
    pub fn stop(&self) {
        if *self.count.lock() > 0 {
            self.cancel.cancel(CancelReason::Terminate);
            self.wait();
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.count.lock() -= 1;
        self.0.has_fallen.notify_all();
    }
}
