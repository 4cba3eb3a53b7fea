//! Parsers for the values that flags take.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::protocol::now_ms;
pub use crate::turn::{choice, dollars, json_object};

/// Epoch milliseconds, from those, an age such as `7d`, or an ISO date or time (local unless it has an offset).
pub fn time(text: &str) -> Result<i64, String> {
    let age = || Some(now_ms().saturating_sub(humantime::parse_duration(text).ok()?.as_millis().try_into().ok()?));
    let local = || Some(text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
    let iso = || text.parse::<Timestamp>().ok().or_else(local).map(Timestamp::as_millisecond);
    let time = text.parse().ok().or_else(age).or_else(iso);
    time.ok_or("expected an age such as 7d, a date such as 2026-01-31, or epoch milliseconds".into())
}

/// An empty value is mostly a shell variable that was not set.
pub fn not_blank(text: &str) -> Result<String, String> {
    if text.trim().is_empty() { Err("it is empty".into()) } else { Ok(text.to_owned()) }
}
