//! Whether a failed request is sent again, and after how long.

use std::time::Duration;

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

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    /// The retries for any kind of fault. Without it, an outage gets as many as fit in `max_wait`.
    attempts: Option<u64>,
    delay: Duration,
    max_wait: Duration,
}

impl Policy {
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
    policy: Policy,
    failures: u32,
    /// Those among `failures` that were no outage.
    others: u32,
    silences: u32,
}

impl Retries {
    pub fn new(policy: Policy) -> Self {
        Self { policy, failures: 0, others: 0, silences: 0 }
    }

    /// How long to wait before the next try, or the error to give up with. `outage` is how long the server has been
    /// out, if this fault is a part of an outage.
    pub fn wait_after(&mut self, fault: &Fault, outage: Option<Duration>) -> Result<Duration> {
        let (error, max_wait) = (&*fault.error, self.policy.max_wait);
        let noting = |note: String| Error { message: format!("{} ({note})", error.message), ..error.clone() };
        let more_patience = format!("raise VIS_RETRY_MAX_WAIT from {}", spell(max_wait));
        self.failures = self.failures.saturating_add(1);
        self.others += u32::from(outage.is_none());
        self.silences += u32::from(error.kind == Kind::ProviderTimeout);
        if !error.retryable {
            return Err(error.clone());
        }
        if let Some(wait) = fault.wait.filter(|wait| *wait > max_wait) {
            let error = noting(format!("it asks for a wait of {}", spell(wait)));
            return Err(error.with_hint(format!("try again then, or {more_patience}")));
        }
        // A wait of zero, or until a date that has passed, would spend all tries in the same instant.
        let asked = fault.wait.filter(|wait| !wait.is_zero());
        let wait = asked.unwrap_or_else(|| self.backoff(if outage.is_some() { self.failures } else { self.others }));
        let is_spent = match (self.policy.attempts, outage) {
            (Some(attempts), _) => u64::from(self.failures) > attempts,
            (None, None) => u64::from(self.others) > FEW_RETRIES,
            (None, Some(lasted)) if lasted >= max_wait && u64::from(self.failures) > FEW_RETRIES => {
                let error = noting(format!("tried {} times, in an outage of {}", self.failures, spell(lasted)));
                return Err(error.with_hint(format!("try again later, pass --fallback-model, or {more_patience}")));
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
pub fn spell(duration: Duration) -> String {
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
    fn patience(kind: Kind, is_outage: bool, has_fallback: bool) -> u64 {
        let mut retries = Retries::new(Policy::new(&Settings::default(), has_fallback));
        let (fault, mut waited) = (Fault::from(Error::new(kind, "no")), Duration::ZERO);
        while let Ok(wait) = retries.wait_after(&fault, is_outage.then_some(waited)) {
            waited += wait;
        }
        waited.as_secs()
    }

    #[test]
    fn an_outage_gets_five_minutes_and_the_rest_a_few_seconds() {
        assert!((300..=315).contains(&patience(Kind::ProviderUnavailable, true, false)));
        assert!((2..=3).contains(&patience(Kind::ProviderUnavailable, true, true)));
        assert!((2..=3).contains(&patience(Kind::StreamCut, false, false)));
    }

    #[test]
    fn an_asked_wait_of_zero_gets_the_backoff() {
        let fault = Fault { wait: Some(Duration::ZERO), ..Error::new(Kind::RateLimited, "now").into() };
        let wait = Retries::new(Policy::new(&Settings::default(), false)).wait_after(&fault, None).unwrap();
        assert!((375..=500).contains(&wait.as_millis()), "{wait:?}");
    }
}
