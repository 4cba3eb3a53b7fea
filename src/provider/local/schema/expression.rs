//! The pieces of regular expressions that all types of a schema share.

use regex_syntax::escape;
use serde_json::{Map, Value};

pub(super) type Object = Map<String, Value>;

/// A larger `maxLength` or `maxItems` is lowered to this.
pub(super) const MAX_REPEATS: u64 = 1000;

/// The value of a keyword such as `minItems`.
pub(super) fn count(schema: &Object, keyword: &str) -> Option<u64> {
    schema.get(keyword)?.as_f64().map(|count| count as u64)
}

/// A quantifier such as `{1,5}` or `{1,}`.
pub(super) fn repeats(min: u64, max: Option<u64>) -> String {
    format!("{{{min},{}}}", max.map(|max| max.to_string()).unwrap_or_default())
}

pub(super) fn literal(value: &Value) -> String {
    escape(&value.to_string())
}

/// Matches any one of `options`; None if there are none.
pub(super) fn either(options: impl IntoIterator<Item = String>) -> Option<String> {
    let options: Vec<_> = options.into_iter().collect();
    (!options.is_empty()).then(|| format!("(?:{})", options.join("|")))
}
