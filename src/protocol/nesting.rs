//! How deep a value from outside may be, if it is to be stored.

use serde_json::Value;

/// JSON is read to a depth of 127, and the records and exports around a value take some of that.
pub const MAX_NESTING: usize = 120;

pub fn is_too_deep(value: &Value) -> bool {
    is_deeper(value, MAX_NESTING)
}

fn is_deeper(value: &Value, room: usize) -> bool {
    match value {
        Value::Array(items) => room == 0 || items.iter().any(|item| is_deeper(item, room - 1)),
        Value::Object(fields) => room == 0 || fields.values().any(|field| is_deeper(field, room - 1)),
        _ => false,
    }
}
