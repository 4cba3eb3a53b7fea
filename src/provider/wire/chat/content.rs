//! A delta's `content`: a string, or as Mistral and some gateways send it, a list of parts.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::provider::wire::decode::Text;

#[derive(Default)]
pub struct Content<'a> {
    pub text: Option<Text<'a>>,
    pub thinking: Option<Text<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of parts")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    /// Asked for bytes, serde_json gives a string without checking its encoding, and a list as a list.
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Content { text: Some(Text(String::from_utf8_lossy(bytes))), thinking: None })
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { text: Some(Text(String::from_utf8_lossy(bytes).into_owned().into())), thinking: None })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Self::Value, A::Error> {
        let (mut text, mut thinking) = (String::new(), String::new());
        while let Some(part) = parts.next_element::<Value>()? {
            let is_thinking = matches!(part["type"].as_str(), Some("thinking" | "reasoning"));
            add_text(&part, if is_thinking { &mut thinking } else { &mut text });
        }
        Ok(Content { text: Some(Text(text.into())), thinking: Some(Text(thinking.into())) })
    }
}

fn add_text(part: &Value, to: &mut String) {
    match part {
        Value::String(text) => *to += text,
        Value::Array(parts) => parts.iter().for_each(|part| add_text(part, to)),
        Value::Object(fields) => {
            for inner in ["text", "thinking", "summary"].into_iter().filter_map(|key| fields.get(key)) {
                add_text(inner, to);
            }
        }
        _ => {}
    }
}
