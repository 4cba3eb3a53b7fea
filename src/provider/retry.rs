//! Whether a failed request is sent again, and after how long.

use std::time::Duration;

use super::fault::Fault;
use crate::protocol::{Error, Kind, Result};
use crate::settings::Settings;

const MAX_BACKOFF: Duration = Duration::from_secs(8);
/// Each silence costs a whole idle timeout, so it gets fewer tries than faults that show at once.
const MAX_SILENCES: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    attempts: u64,
    delay: Duration,
    max_wait: Duration,
}

impl Policy {
    pub fn new(settings: &Settings) -> Self {
        Self {
            attempts: settings.count("retry.attempts").unwrap_or_default(),
            delay: settings.duration("retry.delay").unwrap_or_default(),
            max_wait: settings.duration("retry.max_wait").unwrap_or_default(),
        }
    }
}

/// The failures of one request so far.
pub struct Retries {
    policy: Policy,
    failures: u32,
    silences: u32,
}

impl Retries {
    pub fn new(policy: Policy) -> Self {
        Self { policy, failures: 0, silences: 0 }
    }

    /// How long to wait before the next try, or the error to give up with.
    pub fn wait_after(&mut self, fault: &Fault) -> Result<Duration> {
        let error = &*fault.error;
        let noting = |note: String| Error { message: format!("{} ({note})", error.message), ..error.clone() };
        self.failures = self.failures.saturating_add(1);
        self.silences += u32::from(error.kind == Kind::ProviderTimeout);
        if !error.retryable {
            return Err(error.clone());
        }
        if let Some(wait) = fault.wait.filter(|wait| *wait > self.policy.max_wait) {
            return Err(noting(format!("it asks for a wait of {}", spell(wait))).with_hint(format!(
                "try again then, or raise VIS_RETRY_MAX_WAIT from {}",
                spell(self.policy.max_wait)
            )));
        }
        if u64::from(self.failures) > self.policy.attempts || self.silences >= MAX_SILENCES {
            return Err(if self.failures > 1 {
                noting(format!("tried {} times", self.failures))
            } else {
                error.clone()
            });
        }
        // A wait of zero, or until a date that has passed, would spend all tries in the same instant.
        Ok(fault.wait.filter(|wait| !wait.is_zero()).unwrap_or_else(|| self.backoff()))
    }

    /// Jitter keeps the jobs of one CI matrix from coming back together.
    fn backoff(&self) -> Duration {
        let doubled = self.policy.delay.saturating_mul(2u32.saturating_pow(self.failures - 1));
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

    #[test]
    fn the_default_waits_grow_and_total_a_few_seconds() {
        let mut retries = Retries::new(Policy::new(&Settings::default()));
        let cut = Fault::from(Error::new(Kind::StreamCut, "cut"));
        let waits: Vec<Duration> = std::iter::from_fn(|| retries.wait_after(&cut).ok()).collect();
        assert!(waits.len() >= 2 && waits.is_sorted(), "{waits:?}");
        assert!(waits.iter().sum::<Duration>() < Duration::from_secs(10), "{waits:?}");
    }

    #[test]
    fn an_asked_wait_of_zero_gets_the_backoff() {
        let fault = Fault { wait: Some(Duration::ZERO), ..Error::new(Kind::RateLimited, "now").into() };
        let wait = Retries::new(Policy::new(&Settings::default())).wait_after(&fault).unwrap();
        assert!((375..=500).contains(&wait.as_millis()), "{wait:?}");
    }
}
