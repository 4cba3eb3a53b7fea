//! JSON Schemas that values are held to.

use std::fmt;
use std::sync::Arc;

use jsonschema::{ValidationError, Validator};
use serde_json::Value;

const MOST_VIOLATIONS: usize = 20;
/// A message quotes the value at fault, unless that makes it longer than this.
const MOST_MESSAGE_BYTES: usize = 300;

/// A schema that is known to be valid. Clones are cheap.
#[derive(Clone)]
pub struct Schema(Arc<(Value, Validator)>);

impl Schema {
    /// Says what is wrong with `schema`, if anything. No `$ref` is ever fetched or read from disk.
    pub fn new(schema: Value) -> Result<Self, String> {
        let options = jsonschema::options().offline().should_validate_formats(true);
        let validator = options.build(&schema).map_err(|error| describe(&error))?;
        Ok(Self(Arc::new((schema, validator))))
    }

    pub fn as_value(&self) -> &Value {
        &self.0.0
    }

    /// The first ways in which `value` does not fit, each with its place. Empty if it fits.
    pub fn violations(&self, value: &Value) -> Vec<String> {
        self.0.1.iter_errors(value).take(MOST_VIOLATIONS).map(|error| describe(&error)).collect()
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_value().fmt(f)
    }
}

fn describe(error: &ValidationError<'_>) -> String {
    let quoting = Some(error.to_string()).filter(|message| message.len() <= MOST_MESSAGE_BYTES);
    let message = quoting.unwrap_or_else(|| error.masked().to_string());
    match error.instance_path().as_str() {
        "" => message,
        place => format!("at {place}: {message}"),
    }
}
