//! [`TurnOptions`] as JSON fields. Spreadsheets and scripts write `maxSteps`, `3.0` and `"TRUE"`, so names and values
//! are taken in any form that can mean only one thing.

use std::collections::BTreeMap;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Map, Value};

use super::options::TurnOptions;
use crate::protocol::{Context, Error, Kind, Result};

/// A field adds to these lists. Any other option it replaces.
const CUMULATIVE: [&str; 2] = ["file", "protect"];

impl TurnOptions {
    /// These options with `fields` laid over them. `on_unknown` is given a field that is no option, and the options' names.
    pub(crate) fn with_fields(
        &self,
        fields: Map<String, Value>,
        on_unknown: impl Fn(&str, &[&str]) -> Result<()>,
    ) -> Result<Self> {
        if fields.is_empty() {
            return Ok(self.clone());
        }
        let mut all = self.to_fields()?;
        for (field, value) in fields {
            let wanted = field_name(&field);
            let is_meant = |name: &str| [Some(&*wanted), wanted.strip_suffix('s')].contains(&Some(&field_name(name)));
            match all.iter_mut().find(|(name, _)| is_meant(name)) {
                None => on_unknown(&field, &all.keys().map(String::as_str).collect::<Vec<_>>())?,
                Some(_) if value.is_null() => {}
                Some((name, Value::Array(items))) if CUMULATIVE.contains(&name.as_str()) => items.extend(list(value)),
                Some((_, old)) => *old = value,
            }
        }
        let given = all.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, Lenient(value)));
        serde_path_to_error::deserialize(MapDeserializer::new(given))
            .map_err(|error| Error::new(Kind::InvalidInput, format!("`{}` is wrong: {}", error.path(), error.inner())))
    }

    /// The options that are given, by their flags' names, with their values as text.
    pub(crate) fn to_flags(&self) -> Result<BTreeMap<String, Vec<String>>> {
        let given = self.given_fields()?.into_iter();
        let typed =
            |value: Value| if value == true { Vec::new() } else { list(value).into_iter().map(field_text).collect() };
        Ok(given.map(|(name, value)| (name.replace('_', "-"), typed(value))).collect())
    }

    /// The options that are given, as a job would have them.
    pub(crate) fn given_fields(&self) -> Result<Map<String, Value>> {
        let defaults = Self::default().to_fields()?;
        Ok(self.to_fields()?.into_iter().filter(|(name, value)| defaults[name] != *value).collect())
    }

    fn to_fields(&self) -> Result<Map<String, Value>> {
        match serde_json::to_value(self).or_kind(Kind::Usage, || "an option cannot be given to a job".into())? {
            Value::Object(fields) => Ok(fields),
            _ => unreachable!("a struct is an object"),
        }
    }
}

/// Makes `max_steps`, `max-steps` and `maxSteps` one name.
pub fn field_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A value as it would be typed. Spreadsheets and pandas write 3 as 3.0.
pub fn field_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}

fn list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        one => vec![one],
    }
}

/// Reads a value as the type that its option has.
struct Lenient(Value);

impl Lenient {
    fn text(self) -> serde_json::Result<String> {
        if self.0.is_array() { Err(serde_json::Error::custom("it must be one value")) } else { Ok(field_text(self.0)) }
    }

    fn parse<T: std::str::FromStr>(self, expected: &str) -> serde_json::Result<T> {
        let text = self.text()?.to_lowercase();
        let parsed = text.trim().trim_start_matches('$').parse();
        parsed.map_err(|_| serde_json::Error::custom(format!("it must be {expected}")))
    }
}

impl IntoDeserializer<'_, serde_json::Error> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_string(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_bool(self.parse("true or false")?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_u64(self.parse("a whole number")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_f64(self.parse("a number")?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(list(self.0).into_iter().map(Self)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        match self.0 {
            Value::String(json) => serde_json::from_str::<Value>(&json)?.deserialize_map(visitor),
            other => other.deserialize_map(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        visitor.visit_enum(self.text()?.to_lowercase().into_deserializer())
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 char str string bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        struct identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn read(base: &TurnOptions, fields: Value) -> Result<TurnOptions> {
        let unknown = |field: &str, _: &[&str]| Err(Error::new(Kind::InvalidInput, field));
        base.with_fields(serde_json::from_value(fields).unwrap(), unknown)
    }

    #[test]
    fn every_flag_is_a_field() {
        let command = <TurnOptions as clap::Args>::augment_args(clap::Command::new("turn"));
        let fields = TurnOptions::default().to_fields().unwrap();
        for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
            assert!(fields.contains_key(&flag.replace('-', "_")), "--{flag}");
        }
    }

    #[test]
    fn a_field_replaces_its_default_but_adds_to_the_files_and_the_protected_paths() {
        let base = json!({"file": "a", "protect": "p", "verify": "x", "draft": true, "model": "m"});
        let base = read(&TurnOptions::default(), base).unwrap();
        let job = json!({"files": ["b"], "protect": "q", "verify": "y", "draft": "FALSE", "model": null, "name": 7.0});
        assert_eq!(
            json!(read(&base, job).unwrap().to_flags().unwrap()),
            json!({"file": ["a", "b"], "model": ["m"], "name": ["7"], "protect": ["p", "q"], "verify": ["y"]})
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_number_is_the_same_however_it_and_its_field_are_written(
            steps in 1..1_000_000_u32,
            field in prop::sample::select(&["max_steps", "max-steps", "maxSteps", "Max Steps"][..]),
        ) {
            for value in [json!(steps), json!(f64::from(steps)), json!(steps.to_string())] {
                let options = read(&TurnOptions::default(), json!({field: value})).unwrap();
                prop_assert_eq!(options.max_steps, Some(steps.into()));
            }
            let fraction = json!({field: f64::from(steps) + 0.5});
            prop_assert!(read(&TurnOptions::default(), fraction).is_err());
        }
    }
}
