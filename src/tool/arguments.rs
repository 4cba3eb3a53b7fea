//! Declaring a tool's arguments, and reading them as leniently as is safe.

use serde_json::{Value, json};

use crate::protocol::ToolSpec;

pub(super) fn spec(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolSpec {
    let mut input_schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        input_schema["required"] = required.into();
    }
    ToolSpec { name: name.into(), description: description.into(), input_schema }
}

/// A call's arguments. `null` counts as left out, and every error shows what the tool takes.
pub(super) struct Arguments {
    input: Value,
    spec: fn() -> ToolSpec,
}

impl Arguments {
    pub fn new(input: Value, spec: fn() -> ToolSpec) -> Self {
        Self { input, spec }
    }

    /// The arguments in an object that is nested inside these.
    pub fn nested(&self, input: Value) -> Self {
        Self::new(input, self.spec)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.input.get(name).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Result<String, String> {
        self.optional_text(name)?.ok_or_else(|| self.invalid(name, "is missing"))
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<String>, String> {
        self.parse(name, "must be a string", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        })
    }

    /// `path`, for the tools that start from the working folder without one.
    pub fn folder(&self) -> Result<String, String> {
        Ok(self.optional_text("path")?.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()))
    }

    /// Models that fill in every argument write 0 for "none", so 0 counts as left out.
    pub fn number(&self, name: &str) -> Result<Option<f64>, String> {
        let number = self.parse(name, "must be a positive number", |value| {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
            (number.is_finite() && number >= 0.0).then_some(number)
        })?;
        Ok(number.filter(|&number| number > 0.0))
    }

    pub fn count(&self, name: &str) -> Result<Option<usize>, String> {
        match self.number(name)? {
            Some(number) if number.fract() != 0.0 => Err(self.invalid(name, "must be a whole number")),
            number => Ok(number.map(|number| number as usize)),
        }
    }

    pub fn flag(&self, name: &str) -> Result<bool, String> {
        let read = |value: &Value| value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok());
        Ok(self.parse(name, "must be true or false", read)?.unwrap_or(false))
    }

    fn parse<T>(&self, name: &str, rule: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>, String> {
        self.get(name).map(|value| read(value).ok_or_else(|| self.invalid(name, rule))).transpose()
    }

    pub fn invalid(&self, name: &str, fault: &str) -> String {
        let spec = (self.spec)();
        format!("invalid arguments: `{name}` {fault}. {} takes {}", spec.name, shape(&spec.input_schema))
    }
}

/// A schema in short, like `{path: string, limit?: integer}`.
fn shape(schema: &Value) -> String {
    if let Some(properties) = schema["properties"].as_object() {
        let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|n| n == name));
        let field = |(name, schema): (&String, _)| {
            format!("{name}{}: {}", if is_required(name) { "" } else { "?" }, shape(schema))
        };
        return format!("{{{}}}", properties.iter().map(field).collect::<Vec<_>>().join(", "));
    }
    match schema.get("items") {
        Some(items) => format!("[{}]", shape(items)),
        None => schema["type"].as_str().unwrap_or_default().to_owned(),
    }
}
