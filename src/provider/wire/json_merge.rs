//! Merging JSON objects.

use serde_json::{Map, Value};

/// Lays `patch` over `base`: objects merge, a null removes its key, and anything else replaces.
pub fn merge(base: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (base.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(patch)) => merge(inner, patch),
            (_, Value::Null) => drop(base.shift_remove(key)),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
