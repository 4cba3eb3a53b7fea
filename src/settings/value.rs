//! The types of settings: which values each takes, however they are spelled.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::protocol::Result;
use crate::sandbox::Hosts;
use crate::workspace::Globs;

pub(super) const BACKSLASH_HINT: &str =
    "between double quotes a backslash starts an escape, so put a Windows path in single quotes";

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Boolean,
    /// The lowest comes first.
    Choice(Vec<String>),
    /// One line.
    Text,
    Url,
    /// One line of items with this between them. A file may give them as an array.
    Separated(&'static str),
    /// A list, which one line gives with commas.
    Names,
    /// A list of `HOST[:PORT]`, which one line gives with commas.
    Hosts,
    /// A list of globs, which one line gives with commas. Each scope adds to those beneath it.
    Globs,
    /// Never negative.
    Number {
        may_be_zero: bool,
    },
    Count {
        min: u64,
    },
    Duration {
        may_be_zero: bool,
    },
    /// Data that vis only passes on.
    Json,
}

impl Type {
    pub(super) const LIMIT: Self = Self::Count { min: 1 };

    pub(super) fn choice(names: &[&str]) -> Self {
        Self::Choice(names.iter().map(|&name| name.to_owned()).collect())
    }

    /// The value in the one form in which it is stored and shown. None if it is not allowed.
    pub(super) fn read(&self, given: &Value) -> Option<Value> {
        match (self, given) {
            (_, Value::Null) => None,
            (Self::Json, _) => Some(given.clone()),
            (Self::Names, Value::Array(items)) => Some(lines(items)?.into()),
            (Self::Hosts, Value::Array(items)) => hosts(items.iter().map(plain)).ok(),
            (Self::Globs, Value::Array(items)) => globs(lines(items)?),
            (Self::Separated(separator), Value::Array(items)) => Some(lines(items)?.join(separator).into()),
            (_, Value::Array(_) | Value::Object(_)) => None,
            _ => self.parse(&plain(given)),
        }
    }

    /// As `read`, for what was typed or put in a variable.
    pub(super) fn parse(&self, text: &str) -> Option<Value> {
        // Looking before trimming catches a Windows path whose `\n` or `\t` was taken for an escape.
        let line = Some(text).filter(|text| !text.contains(char::is_control)).map(str::trim);
        match self {
            Self::Json => structure(text).or_else(|| Some(line?.into())),
            Self::Hosts => hosts_in(text).ok(),
            Self::Globs => match structure(text) {
                Some(list @ Value::Array(_)) => self.read(&list),
                _ => globs(split_outside_braces(line?)),
            },
            Self::Names | Self::Separated(_) if text.starts_with('[') => self.read(&structure(text)?),
            Self::Names => Some(line?.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()),
            Self::Separated(_) => Some(line?.into()),
            _ => self.parse_scalar(line.filter(|line| !line.is_empty())?),
        }
    }

    fn parse_scalar(&self, text: &str) -> Option<Value> {
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        match self {
            Self::Boolean if is_among(&["true", "yes", "on", "1"]) => Some(true.into()),
            Self::Boolean => is_among(&["false", "no", "off", "0"]).then_some(false.into()),
            Self::Choice(names) => names.iter().find(|name| name.eq_ignore_ascii_case(text)).cloned().map(Value::from),
            Self::Url => {
                let url = reqwest::Url::parse(text).ok()?;
                matches!(url.scheme(), "http" | "https").then(|| text.into())
            }
            Self::Number { may_be_zero } => number(text).filter(|number| *may_be_zero || number.as_f64() != Some(0.0)),
            Self::Count { min } => number(text).filter(|number| number.as_u64().is_some_and(|count| count >= *min)),
            Self::Duration { may_be_zero } => {
                let text = text.replace('\u{A0}', " ");
                // Capitals are left alone where they are valid, since `M` is a month.
                let mut spellings = [text.clone(), text.to_lowercase()].into_iter();
                let is_allowed = |duration: Duration| *may_be_zero || !duration.is_zero();
                spellings.find(|text| parse_duration(text).is_some_and(is_allowed)).map(Value::from)
            }
            _ => Some(text.into()),
        }
    }

    /// Whether `value` is no higher than `other`. Both must have been read as this type.
    pub(super) fn is_at_most(&self, value: &Value, other: &Value) -> bool {
        if *self == Self::Globs {
            return true;
        }
        // The only other safe list is `extensions.required`, where a longer list allows less.
        if let (Value::Array(names), Value::Array(others)) = (value, other) {
            return others.iter().all(|name| names.contains(name));
        }
        let size = |value: &Value| match self {
            Self::Choice(names) => names.iter().position(|name| value == name).map(|place| place as f64),
            Self::Duration { .. } => Some(parse_duration(value.as_str()?)?.as_secs_f64()),
            _ => value.as_f64(),
        };
        size(value).zip(size(other)).is_some_and(|(size, other)| size <= other)
    }
}

/// Completes "it must be".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("true or false"),
            Self::Choice(names) => write!(f, "one of {}", names.join(", ")),
            Self::Text => f.write_str("one line of text"),
            Self::Url => f.write_str("an http:// or https:// URL"),
            Self::Separated(separator) => write!(f, "a list with `{separator}` between its items"),
            Self::Names => f.write_str("a list of names"),
            Self::Hosts => f.write_str("a list of hosts, such as `example.com, *.example.org:443`"),
            Self::Globs => f.write_str("a list of globs, such as `tests, *.lock`"),
            Self::Number { may_be_zero: true } => f.write_str("a number, 0 or more"),
            Self::Number { may_be_zero: false } => f.write_str("a number above 0"),
            Self::Count { min } => write!(f, "a whole number, {min} or more"),
            Self::Duration { .. } => f.write_str("a duration such as 90s or 5m"),
            Self::Json => f.write_str("a JSON or TOML value"),
        }
    }
}

/// Text as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Reads `90s`, `5m` or `1h 30m`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    }
}

fn hosts(texts: impl IntoIterator<Item = String>) -> Result<Value> {
    Ok(Vec::<String>::from(Hosts::parse(texts)?).into())
}

/// The hosts of a line or of an array. An IPv6 address opens with a bracket too, but is never a valid array.
pub(super) fn hosts_in(text: &str) -> Result<Value> {
    match structure(text) {
        Some(Value::Array(items)) => hosts(items.iter().map(plain)),
        _ => hosts([text.to_owned()]),
    }
}

fn globs(patterns: Vec<String>) -> Option<Value> {
    patterns.iter().all(|pattern| Globs::check(pattern).is_ok()).then(|| patterns.into())
}

/// The comma of `*.{js,ts}` separates nothing.
fn split_outside_braces(line: &str) -> Vec<String> {
    let mut depth = 0;
    let items = line.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn lines(items: &[Value]) -> Option<Vec<String>> {
    items.iter().map(|item| Type::Text.read(item).as_ref().map(plain)).collect()
}

/// A whole number stays whole. Past 2^53 a float would not hold it, and nothing needs that much.
fn number(text: &str) -> Option<Value> {
    let number = text.replace('_', "").parse().ok().filter(|number: &f64| (0.0..9e15).contains(number))?;
    Some(if number.fract() == 0.0 { (number as u64).into() } else { number.into() })
}

fn structure(text: &str) -> Option<Value> {
    let as_toml = || Some(from_toml(&toml_edit::Item::Value(text.parse().ok()?)));
    serde_json::from_str(text).ok().or_else(as_toml)
}

/// A date is text. Infinity and NaN, which JSON lacks, are null.
pub(super) fn from_toml(item: &toml_edit::Item) -> Value {
    item.clone().into_value().map_or(Value::Null, |value| from_toml_value(&value))
}

fn from_toml_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(truth) => (*truth.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(from_toml_value).collect(),
        Toml::InlineTable(table) => table.iter().map(|(name, value)| (name, from_toml_value(value))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_taken_as_people_write_them() {
        let (price, wait) = (Type::Number { may_be_zero: true }, Type::Duration { may_be_zero: false });
        for (value_type, given, expected) in [
            (&Type::Boolean, json!("Yes"), json!(true)),
            (&Type::choice(&["low", "high"]), json!("HIGH "), json!("high")),
            (&Type::LIMIT, json!("400_000"), json!(400_000)),
            (&Type::LIMIT, json!(5.0), json!(5)),
            (&price, json!("0.50"), json!(0.5)),
            (&wait, json!(90), json!("90")),
            (&wait, json!("90S"), json!("90s")),
            (&Type::Names, json!("A, B"), json!(["A", "B"])),
            (&Type::Separated(":"), json!(["/a", "/b"]), json!("/a:/b")),
        ] {
            assert_eq!(value_type.read(&given), Some(expected));
        }
        for (value_type, given) in
            [(&Type::LIMIT, "1.5"), (&Type::LIMIT, "0"), (&price, "0,5"), (&price, "inf"), (&price, "-1"), (&wait, "0")]
        {
            assert_eq!(value_type.parse(given), None, "{given}");
        }
    }
}
