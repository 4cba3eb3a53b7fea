//! Whether a failed request is sent again, and after how long.

use std::time::Duration;

use tokio::time::Instant;

use super::fault::Fault;
use crate::protocol::{Error, Kind, Result};
use crate::settings::{Settings, keys};

/// For a fault that waiting does not mend, and before a fallback model takes over.
pub const FEW_RETRIES: u64 = 3;
const MAX_BACKOFF: Duration = Duration::from_secs(15);
/// With a fallback model at hand, a longer wait is not worth it.
const MAX_WAIT_BEFORE_FALLBACK: Duration = Duration::from_secs(10);
/// Each silence costs a whole idle timeout, so it gets fewer tries than faults that show at once.
const MAX_SILENCES: u32 = 2;
/// After this many 500s for a request with files, the server is probed with a plain request.
const INTERNAL_ERRORS_BEFORE_PROBE: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub struct RetryPolicy {
    /// The number of retries for any kind of fault. If it is unset, an outage gets as many as fit in `max_wait`.
    attempts: Option<u64>,
    delay: Duration,
    max_wait: Duration,
}

impl RetryPolicy {
    pub fn new(settings: &Settings, has_fallback: bool) -> Self {
        let policy = Self {
            attempts: settings.get(keys::RETRY_ATTEMPTS),
            delay: settings.get(keys::RETRY_DELAY).unwrap_or_default(),
            max_wait: settings.get(keys::RETRY_MAX_WAIT).unwrap_or_default(),
        };
        if has_fallback && policy.attempts.is_none() {
            let max_wait = policy.max_wait.min(MAX_WAIT_BEFORE_FALLBACK);
            return Self { attempts: Some(FEW_RETRIES), max_wait, ..policy };
        }
        policy
    }
}

/// The failures of one request so far.
pub struct Retries {
    policy: RetryPolicy,
    failures: u32,
    non_outage_failures: u32,
    silences: u32,
    first_failure: Option<Instant>,
    internal_errors: u32,
    has_answered_probe: bool,
}

impl Retries {
    pub fn new(policy: RetryPolicy) -> Self {
        Self {
            policy,
            failures: 0,
            non_outage_failures: 0,
            silences: 0,
            first_failure: None,
            internal_errors: 0,
            has_answered_probe: false,
        }
    }

    /// When the request first failed. Call after each failure.
    pub fn first_failure(&mut self) -> Instant {
        *self.first_failure.get_or_insert_with(Instant::now)
    }

    /// Call after a 500 for a request with files. True once the request has failed again after the server answered
    /// `probe`, a request without them.
    pub async fn are_files_at_fault(&mut self, probe: impl Future<Output = bool>) -> bool {
        if self.has_answered_probe {
            return true;
        }
        self.internal_errors += 1;
        if self.internal_errors == INTERNAL_ERRORS_BEFORE_PROBE {
            self.has_answered_probe = probe.await;
        }
        false
    }

    /// How long to wait before the next try, or the error to give up with. `outage` is how long the server has been
    /// out, if this fault is a part of an outage.
    pub fn wait_after(&mut self, fault: &Fault, outage: Option<Duration>) -> Result<Duration> {
        let (error, max_wait) = (&*fault.error, self.policy.max_wait);
        let noting = |note: String| Error { message: format!("{} ({note})", error.message), ..error.clone() };
        let wait_longer = format!("raise VIS_RETRY_MAX_WAIT from {}", duration_text(max_wait));
        self.failures = self.failures.saturating_add(1);
        self.non_outage_failures += u32::from(outage.is_none());
        self.silences += u32::from(error.kind == Kind::ProviderTimeout);
        if !error.retryable {
            return Err(error.clone());
        }
        if let Some(wait) = fault.wait.filter(|wait| *wait > max_wait) {
            let error = noting(format!("it asks for a wait of {}", duration_text(wait)));
            return Err(error.with_hint(format!("try again then, or {wait_longer}")));
        }
        // A wait of zero, or until a date that has passed, would spend all tries in the same instant.
        let asked = fault.wait.filter(|wait| !wait.is_zero());
        let wait = asked
            .unwrap_or_else(|| self.backoff(if outage.is_some() { self.failures } else { self.non_outage_failures }));
        let is_spent = match (self.policy.attempts, outage) {
            (Some(attempts), _) => u64::from(self.failures) > attempts,
            (None, None) => u64::from(self.non_outage_failures) > FEW_RETRIES,
            (None, Some(lasted)) if lasted >= max_wait && u64::from(self.failures) > FEW_RETRIES => {
                let error = noting(format!("tried {} times, in an outage of {}", self.failures, duration_text(lasted)));
                return Err(error.with_hint(format!("try again later, pass --fallback-model, or {wait_longer}")));
            }
            (None, Some(_)) => false,
        };
        match self.failures {
            _ if !is_spent && self.silences < MAX_SILENCES => Ok(wait),
            1 => Err(error.clone()),
            failures => Err(noting(format!("tried {failures} times"))),
        }
    }

    /// Jitter keeps the jobs of one CI matrix from coming back together.
    fn backoff(&self, failures: u32) -> Duration {
        let doubled = self.policy.delay.saturating_mul(2u32.saturating_pow(failures - 1));
        let wait = doubled.min(MAX_BACKOFF.max(self.policy.delay));
        wait - (wait / 4).mul_f64(fastrand::f64())
    }
}

/// To the millisecond below a second, and else to the second.
pub fn duration_text(duration: Duration) -> String {
    let rounded = match duration.as_secs() {
        0 => Duration::from_millis(duration.subsec_millis().into()),
        seconds => Duration::from_secs(seconds),
    };
    humantime::format_duration(rounded).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that the default settings wait in all, on a fault that never ends.
    fn seconds_waited(kind: Kind, is_outage: bool, has_fallback: bool) -> u64 {
        let mut retries = Retries::new(RetryPolicy::new(&Settings::default(), has_fallback));
        let (fault, mut waited) = (Fault::from(Error::new(kind, "no")), Duration::ZERO);
        while let Ok(wait) = retries.wait_after(&fault, is_outage.then_some(waited)) {
            waited += wait;
        }
        waited.as_secs()
    }

    #[test]
    fn an_outage_gets_five_minutes_and_the_rest_a_few_seconds() {
        assert!((300..=315).contains(&seconds_waited(Kind::ProviderUnavailable, true, false)));
        assert!((2..=3).contains(&seconds_waited(Kind::ProviderUnavailable, true, true)));
        assert!((2..=3).contains(&seconds_waited(Kind::StreamCut, false, false)));
    }

    #[test]
    fn an_asked_wait_of_zero_gets_the_backoff() {
        let fault = Fault { wait: Some(Duration::ZERO), ..Error::new(Kind::RateLimited, "now").into() };
        let wait = Retries::new(RetryPolicy::new(&Settings::default(), false)).wait_after(&fault, None).unwrap();
        assert!((375..=500).contains(&wait.as_millis()), "{wait:?}");
    }
}
