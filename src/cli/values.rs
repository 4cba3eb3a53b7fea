//! Parsers for the values that flags take.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::protocol::now_ms;
use crate::sandbox::Hosts;
use crate::settings::parse_duration;
use crate::workspace::Globs;

pub fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).filter(|duration| !duration.is_zero()).ok_or("expected a duration such as 90s or 5m".into())
}

/// Epoch milliseconds, from those, an age such as `7d`, or an ISO date or time (local unless it has an offset).
pub fn time(text: &str) -> Result<i64, String> {
    let age = || Some(now_ms().saturating_sub(humantime::parse_duration(text).ok()?.as_millis().try_into().ok()?));
    let local = || Some(text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
    let iso = || text.parse::<Timestamp>().ok().or_else(local).map(Timestamp::as_millisecond);
    let time = text.parse().ok().or_else(age).or_else(iso);
    time.ok_or("expected an age such as 7d, a date such as 2026-01-31, or epoch milliseconds".into())
}

pub fn dollars(text: &str) -> Result<f64, String> {
    let amount = text.trim_start_matches('$').parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected an amount of US dollars above zero, such as 0.50".into())
}

pub fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|error| format!("expected a JSON object: {error}"))
}

pub fn hosts(text: &str) -> Result<Hosts, String> {
    Hosts::parse([not_blank(text)?]).map_err(|error| error.in_full())
}

pub fn glob(text: &str) -> Result<String, String> {
    Globs::check(text).map(|()| text.to_owned()).map_err(|error| error.in_full())
}

/// An empty value is mostly a shell variable that was not set.
pub fn not_blank(text: &str) -> Result<String, String> {
    if text.trim().is_empty() { Err("it is empty".into()) } else { Ok(text.to_owned()) }
}

/// One of `names`, in any letter case, as the enum that has those names in JSON.
pub fn choice<T>(names: &'static [&'static str]) -> impl clap::builder::TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}
