//! The values of `--flag`, checked against what extensions declare.

use serde_json::{Map, Value};

use super::Extensions;
use crate::protocol::{Error, Kind, Result};

impl Extensions {
    /// Each of `given` is `NAME` or `NAME=VALUE`.
    pub fn flag_values(&self, given: &[String]) -> Result<Map<String, Value>> {
        let declared =
            || self.winners(|extension| &extension.registration.flags, |flag| &flag.name).map(|(_, flag)| flag);
        let value_of = |given: &String| {
            let (name, text) = given.split_once('=').map_or((&**given, None), |(name, text)| (name, Some(text)));
            let name = name.trim_start_matches('-');
            let refusal =
                |why: &str, hint: String| Error::new(Kind::Usage, format!("the flag `{name}` {why}")).with_hint(hint);
            let flag = declared().find(|flag| flag.name == name).ok_or_else(|| {
                let names: Vec<_> = declared().map(|flag| &*flag.name).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                refusal("is no extension's", format!("the flags of the extensions that loaded: {names}"))
            })?;
            let value = match (flag.takes_text, text) {
                (true, Some(text)) => text.into(),
                (true, None) => return Err(refusal("needs a value", format!("write --flag {name}=VALUE"))),
                (false, text) => {
                    Value::Bool(text.map_or(Ok(true), |text| text.to_lowercase().parse()).map_err(|_| {
                        refusal("is true or false", format!("write --flag {name}, or --flag {name}=false"))
                    })?)
                }
            };
            Ok((name.to_owned(), value))
        };
        given.iter().map(value_of).collect()
    }
}
