//! Regular expressions for the numbers within a schema's bounds.

use serde_json::Value;

use super::expression::{Object, either};

/// Nine digits and six decimals are exact as a float.
const MAX_WITH_DECIMALS: i64 = 999_999_999;
const MAX_INTEGER: i64 = 999_999_999_999_999;

pub(super) fn integers(schema: &Object) -> Option<String> {
    let (low, high) = (bound(schema, "minimum", "exclusiveMinimum"), bound(schema, "maximum", "exclusiveMaximum"));
    let low = low.map(|(at, is_excluded)| if is_excluded { at.floor() + 1.0 } else { at.ceil() } as i64);
    let high = high.map(|(at, is_excluded)| if is_excluded { at.ceil() - 1.0 } else { at.floor() } as i64);
    let (low, high) = (low.fold(-MAX_INTEGER, i64::max), high.fold(MAX_INTEGER, i64::min));
    let negative = range(high.saturating_neg().max(1), -low).map(|digits| format!("-{digits}"));
    either(range(low.max(0), high).into_iter().chain(negative))
}

/// The integers, and the decimals between any two neighbouring integers that are within the bounds.
pub(super) fn numbers(schema: &Object) -> Option<String> {
    let low = bound(schema, "minimum", "exclusiveMinimum").map(|(at, _)| at.ceil() as i64);
    let high = bound(schema, "maximum", "exclusiveMaximum").map(|(at, _)| at.floor() as i64);
    let (low, high) = (low.fold(-MAX_WITH_DECIMALS, i64::max), high.fold(MAX_WITH_DECIMALS, i64::min));
    let negative = range(high.saturating_neg().max(0), -low - 1).map(|digits| format!("-{digits}"));
    let whole_part = either(range(low.max(0), high.saturating_sub(1)).into_iter().chain(negative));
    either(integers(schema).into_iter().chain(whole_part.map(|whole| format!(r"{whole}\.[0-9]{{0,5}}[1-9]"))))
}

/// The bounds on one side, each with whether it is excluded itself.
fn bound(schema: &Object, inclusive: &str, exclusive: &str) -> impl Iterator<Item = (f64, bool)> + use<> {
    let number = |keyword| schema.get(keyword).and_then(Value::as_f64);
    // In draft 4 the exclusive keyword is a flag on the other.
    let is_flagged = schema.get(exclusive) == Some(&Value::Bool(true));
    number(inclusive).map(|at| (at, is_flagged)).into_iter().chain(number(exclusive).map(|at| (at, true)))
}

/// The digits of `low..=high`, where `low` is not negative, as runs such as `4[2-9][0-9]{2}`.
fn range(mut low: i64, high: i64) -> Option<String> {
    let mut runs = vec![];
    while low <= high {
        let mut free = 0;
        while low > 0 && low % 10_i64.pow(free + 1) == 0 && low + 10_i64.pow(free + 1) - 1 <= high {
            free += 1;
        }
        let step = 10_i64.pow(free);
        let (head, first) = (low / step / 10, low / step % 10);
        let steps = ((high - low + 1) / step).min(10 - first);
        let head = if head > 0 { head.to_string() } else { String::new() };
        runs.push(format!("{head}[{first}-{}][0-9]{{{free}}}", first + steps - 1));
        low += steps * step;
    }
    either(runs)
}
