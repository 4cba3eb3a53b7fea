//! Checks a call's arguments against its tool's schema, after correcting the small mistakes that models make.

use std::sync::OnceLock;

use serde_json::{Map, Value};

use super::schema_text::signature;
use crate::protocol::{Arguments, Schema, ToolSpec};

/// Compiles its schema when the tool is first called.
#[derive(Default)]
pub(super) struct Validator(OnceLock<(ToolSpec, Option<Schema>)>);

impl Validator {
    /// A schema that is itself invalid checks nothing: the tool then checks its input itself.
    pub fn conform(&self, mut input: Value, spec: impl FnOnce() -> ToolSpec) -> Result<Value, String> {
        let (spec, schema) = self.0.get_or_init(|| {
            let spec = spec();
            let schema = Schema::new(spec.input_schema.clone()).ok();
            (spec, schema)
        });
        let violations = |input: &Value| match schema {
            _ if !input.is_object() => vec!["they must be a JSON object".to_owned()],
            Some(schema) => schema.violations(input),
            None => Vec::new(),
        };
        if violations(&input).is_empty() {
            return Ok(input);
        }
        coerce(&mut input, &spec.input_schema);
        match violations(&input).join("; ") {
            faults if faults.is_empty() => Ok(input),
            faults => {
                Err(format!("invalid arguments: {faults}. Call {}", signature(&spec.name, &spec.input_schema, None)))
            }
        }
    }
}

/// Positional arguments take the names of the schema's properties, in order. A lone map stands for keywords.
pub(super) fn by_name(
    Arguments { mut args, kwargs }: Arguments,
    spec: &ToolSpec,
    rest: Option<&str>,
) -> Result<Value, String> {
    let none = Map::new();
    let properties = spec.input_schema["properties"].as_object().unwrap_or(&none);
    let takes_no_map = |schema: &Value| schema["type"].as_str().is_some_and(|name| name != "object");
    let mut named = Map::new();
    if let [Value::Object(fields)] = &mut args[..]
        && rest.is_none()
        && properties.values().next().is_none_or(takes_no_map)
    {
        named = std::mem::take(fields);
        args.clear();
    }
    let mut args = args.into_iter().peekable();
    for name in properties.keys() {
        if rest == Some(name) && args.peek().is_some() {
            named.insert(name.clone(), args.by_ref().collect());
        } else if let Some(value) = args.next() {
            named.insert(name.clone(), value);
        }
    }
    let fault = match (args.next(), kwargs.keys().find(|name| named.contains_key(*name))) {
        (Some(_), _) => "too many arguments".to_owned(),
        (_, Some(name)) => format!("two values for `{name}`"),
        _ => return Ok(named.into_iter().chain(kwargs).collect()),
    };
    Err(format!("{fault}. Call {}", signature(&spec.name, &spec.input_schema, None)))
}

/// Reads `"3"` as 3, 3 as `"3"` and `"a"` as `["a"]` where only the other fits, and null as left out.
fn coerce(value: &mut Value, schema: &Value) {
    let branches = schema["anyOf"].as_array().into_iter().flatten().chain([schema]);
    let types = branches.clone().map(|branch| &branch["type"]);
    let types: Vec<_> = types.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice)).collect();
    let fits = |value: &Value| types.iter().any(|name| has_type(value, name.as_str().unwrap_or_default()));
    let other = match &*value {
        _ if fits(value) => None,
        Value::String(text) => serde_json::from_str(text).ok().filter(fits).or_else(|| Some([&**text].into())),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    };
    if let Some(other) = other.filter(fits) {
        *value = other;
    }
    for branch in branches {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| coerce(item, &branch["items"])),
            Value::Object(fields) if branch["properties"].is_object() => {
                let is_required =
                    |key: &str| branch["required"].as_array().is_some_and(|all| all.iter().any(|it| it == key));
                fields.retain(|key, field| !field.is_null() || is_required(key));
                fields.iter_mut().for_each(|(key, field)| coerce(field, &branch["properties"][key]));
            }
            _ => {}
        }
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
