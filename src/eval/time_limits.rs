//! How long a check may take, and whether a turn that ran out of time was kept waiting by its provider.

use std::time::Duration;

use crate::agent::OUT_AT_TIMEOUT;
use crate::protocol::{Error, Kind, Turn};

const DEFAULT_CHECK_LIMIT: Duration = Duration::from_secs(600);
/// Leaves a quick check room for a busy machine.
const LEAST_CHECK_LIMIT: Duration = Duration::from_secs(10);
const SLOWDOWN: u32 = 10;
const LONG_SILENCE_MS: i64 = 60_000;

/// For a check of which nothing is known yet. `timeout` is that of the turns.
pub(super) fn first_check_limit(timeout: Option<Duration>) -> Duration {
    timeout.unwrap_or_default().max(DEFAULT_CHECK_LIMIT)
}

/// For a check that `took` so long on other code. It may have failed early there, so the turn's limit holds too.
pub(super) fn later_check_limit(timeout: Option<Duration>, took: Duration) -> Duration {
    let usual = Duration::from_secs((took * SLOWDOWN).as_secs());
    timeout.unwrap_or(DEFAULT_CHECK_LIMIT).max(usual).max(LEAST_CHECK_LIMIT)
}

/// The outage that has used up the turn's time, if one has. It must have held up each attempt that was still going.
pub(super) fn outage_at_timeout(turn: &Turn, attempts: &[Turn]) -> Option<Error> {
    let is_timeout = |error: &&Error| error.kind == Kind::Timeout;
    let timeout = turn.error.as_ref().filter(is_timeout)?;
    let outage = |asking: &Turn| {
        if let Some(warning) = asking.warnings.iter().find(|warning| warning.starts_with(OUT_AT_TIMEOUT)) {
            return Some(Error::new(Kind::ProviderUnavailable, warning.clone()));
        }
        // An attempt that began just before the limit shows nothing of its provider.
        let has_waited = asking.duration_ms? >= (turn.duration_ms? / 2).min(LONG_SILENCE_MS);
        let is_silent = asking.iteration_count == 0 && !asking.content.iter().any(|block| block.is_partial);
        let message = format!("{} gave no reply before {}", asking.model_name(), timeout.message);
        (is_silent && has_waited).then(|| Error::new(Kind::ProviderTimeout, message))
    };
    let asking = if turn.attempts.is_empty() { std::slice::from_ref(turn) } else { attempts };
    let cut_short = asking.iter().filter(|it| it.error.as_ref().filter(is_timeout).is_some());
    let last = cut_short.map(outage).collect::<Option<Vec<_>>>()?.pop()?;
    Some(last.with_hint("the same --run-id runs it again; raise --timeout if the model is only slow"))
}
