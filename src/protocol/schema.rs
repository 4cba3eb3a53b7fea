//! JSON Schemas that values are held to.

use std::fmt;
use std::sync::Arc;

use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::MAX_NESTING;

const MAX_VIOLATIONS: usize = 20;
/// A message quotes the value at fault, unless that makes it longer than this.
const MAX_MESSAGE_BYTES: usize = 300;
/// A few dozen references that each name the next twice would have one value checked for ever.
const MAX_EXPANDED: usize = 500_000;

/// A schema that is known to be valid. Clones are cheap.
#[derive(Clone)]
pub struct Schema {
    compiled: Arc<CompiledSchema>,
    check: Option<Arc<ValueCheck>>,
}

/// Gives what is wrong with a value.
type ValueCheck = dyn Fn(&Value) -> Vec<String> + Send + Sync;

struct CompiledSchema {
    source: Value,
    validator: Validator,
}

impl Schema {
    /// Says what is wrong with `schema`, if anything. No `$ref` is ever fetched or read from disk.
    pub fn new(schema: Value) -> Result<Self, String> {
        Expansion { root: &schema, open: Vec::new(), count: 0 }.add_all(&schema)?;
        let options = jsonschema::options().offline().should_validate_formats(true);
        let validator = options.build(&schema).map_err(|error| describe(&error))?;
        Ok(Self { compiled: Arc::new(CompiledSchema { source: schema, validator }), check: None })
    }

    /// Adds a rule that JSON Schema cannot express. It sees only values that fit the rest.
    pub fn with_check(self, check: impl Fn(&Value) -> Vec<String> + Send + Sync + 'static) -> Self {
        Self { check: Some(Arc::new(check)), ..self }
    }

    pub fn as_value(&self) -> &Value {
        &self.compiled.source
    }

    /// The first ways in which `value` does not fit, each with its place. Empty if it fits.
    pub fn violations(&self, value: &Value) -> Vec<String> {
        let errors = self.compiled.validator.iter_errors(value).take(MAX_VIOLATIONS);
        let violations: Vec<_> = errors.map(|error| describe(&error)).collect();
        match &self.check {
            Some(check) if violations.is_empty() => check(value).into_iter().take(MAX_VIOLATIONS).collect(),
            _ => violations,
        }
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_value().fmt(f)
    }
}

/// Counts the subschemas that references bring to bear on one and the same value.
struct Expansion<'a> {
    root: &'a Value,
    /// The references that are being followed.
    open: Vec<&'a str>,
    count: usize,
}

impl<'a> Expansion<'a> {
    fn add_all(&mut self, part: &'a Value) -> Result<(), String> {
        self.follow_reference(part)?;
        let fields = part.as_object().into_iter().flat_map(|fields| fields.values());
        fields.chain(part.as_array().into_iter().flatten()).try_for_each(|inner| self.add_all(inner))
    }

    fn follow_reference(&mut self, schema: &'a Value) -> Result<(), String> {
        let pointer = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#')).filter(|it| !self.open.contains(it));
        let Some((pointer, target)) = pointer.and_then(|it| Some((it, self.root.pointer(it)?))) else { return Ok(()) };
        if self.open.len() == MAX_NESTING {
            return Err(format!("more than {MAX_NESTING} references lead one to the next"));
        }
        self.open.push(pointer);
        self.add_in_place(target)?;
        self.open.pop();
        Ok(())
    }

    fn add_in_place(&mut self, schema: &'a Value) -> Result<(), String> {
        self.count += 1;
        if self.count > MAX_EXPANDED {
            return Err(format!("its references expand to more than {MAX_EXPANDED} subschemas"));
        }
        self.follow_reference(schema)?;
        let lists = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
        let others = ["not", "if", "then", "else"].into_iter().filter_map(|key| schema.get(key));
        lists.chain(others).try_for_each(|inner| self.add_in_place(inner))
    }
}

fn describe(error: &ValidationError<'_>) -> String {
    let quoting = Some(error.to_string()).filter(|message| message.len() <= MAX_MESSAGE_BYTES);
    let message = quoting.unwrap_or_else(|| error.masked().to_string());
    match error.instance_path().as_str() {
        "" => message,
        place => format!("at {place}: {message}"),
    }
}
