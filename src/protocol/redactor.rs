//! Takes known secret values out of text, whole or as it streams.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Context, Error, Kind, Result};

/// Replacing anything shorter would mangle ordinary text: `test` and `ollama` are common stand-in keys.
const LEAST_SECRET_BYTES: usize = 8;
/// A line of a secret that has several, such as a private key, is a secret by itself from this length.
const LEAST_LINE_BYTES: usize = 20;

/// Cheap to clone. The default knows no secret.
#[derive(Clone, Default)]
pub struct Redactor(Arc<[memmem::Finder<'static>]>);

impl Redactor {
    /// It needs no escaping in JSON, HTML or Markdown.
    pub const MARK: &str = "[redacted]";

    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        let mut forms = Vec::new();
        for value in values.into_iter().filter(|value| value.trim().len() >= LEAST_SECRET_BYTES) {
            let quoted = Value::from(value.trim()).to_string();
            let lines = value
                .lines()
                .map(str::trim)
                .filter(|line| line.len() >= LEAST_LINE_BYTES && !line.starts_with("-----"));
            forms.extend([value.trim(), &quoted[1..quoted.len() - 1]].into_iter().chain(lines).map(str::to_owned));
        }
        forms.sort();
        forms.dedup();
        Self(forms.iter().map(|form| memmem::Finder::new(form).into_owned()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.find(text.as_bytes()).is_some())
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(clean) => String::from_utf8_lossy(&clean).into_owned().into(),
        }
    }

    fn bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let found = self.find(bytes);
        if found.is_empty() {
            return bytes.into();
        }
        let (mut clean, mut done) = (Vec::with_capacity(bytes.len()), 0);
        for secret in found {
            clean.extend([&bytes[done..secret.start], Self::MARK.as_bytes()].concat());
            done = secret.end;
        }
        clean.extend(&bytes[done..]);
        clean.into()
    }

    /// Says whether the text held a secret.
    pub fn clean(&self, text: &mut String) -> bool {
        let Cow::Owned(clean) = self.text(text) else { return false };
        *text = clean;
        true
    }

    pub fn error(&self, mut error: Error) -> Error {
        error.hint.iter_mut().chain([&mut error.message]).for_each(|text| _ = self.clean(text));
        error
    }

    /// Changes only strings, so that JSON stays JSON even where a secret is a number.
    pub fn json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if !self.is_in(json) {
            return json.into();
        }
        serde_json::from_str(json).map_or_else(|_| self.text(json), |value| self.value(value).to_string().into())
    }

    /// Says whether the record held a secret. If so, it loses the fields that it does not serialize.
    pub fn clean_record<T: Serialize + DeserializeOwned>(&self, record: &mut T) -> Result<bool> {
        if self.is_empty() {
            return Ok(false);
        }
        let doing = || "cannot take a secret out of a record".into();
        let json = serde_json::to_string(record).or_kind(Kind::Io, doing)?;
        let Cow::Owned(clean) = self.json(&json) else { return Ok(false) };
        *record = serde_json::from_str(&clean).or_kind(Kind::Io, doing)?;
        Ok(true)
    }

    fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(name, field)| (self.text(&name).into_owned(), self.value(field))).collect()
            }
            other => other,
        }
    }

    pub fn stream(&self) -> RedactingStream {
        RedactingStream { redactor: self.clone(), held: Vec::new() }
    }

    /// In order, with secrets that overlap as one.
    fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for secret in self.0.iter() {
            found.extend(secret.find_iter(bytes).map(|at| at..at + secret.needle().len()));
        }
        found.sort_by_key(|place| place.start);
        found.dedup_by(|next, merged| {
            let overlaps = next.start < merged.end;
            merged.end = if overlaps { merged.end.max(next.end) } else { merged.end };
            overlaps
        });
        found
    }

    /// How much of `bytes` can be judged without seeing what follows.
    fn settled(&self, bytes: &[u8]) -> usize {
        let could_begin = |secret: &[u8]| {
            let from = bytes.len().saturating_sub(secret.len() - 1);
            let starts = memchr::memchr_iter(secret[0], &bytes[from..]).map(|at| from + at);
            starts.into_iter().find(|&at| secret.starts_with(&bytes[at..]))
        };
        let Some(cut) = self.0.iter().map(memmem::Finder::needle).filter_map(could_begin).min() else {
            return bytes.len();
        };
        self.find(bytes).into_iter().find(|secret| secret.contains(&cut)).map_or(cut, |secret| secret.start)
    }
}

/// Redacts bytes that come in pieces. It holds back only what may be the start of a secret, and
/// cuts only there, so pieces of UTF-8 stay UTF-8.
pub struct RedactingStream {
    redactor: Redactor,
    held: Vec<u8>,
}

impl RedactingStream {
    /// Gives what is now safe to pass on.
    pub fn push<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
        if self.held.is_empty() && self.redactor.settled(piece) == piece.len() {
            return self.redactor.bytes(piece);
        }
        self.held.extend(piece);
        let rest = self.held.split_off(self.redactor.settled(&self.held));
        self.redactor.bytes(&std::mem::replace(&mut self.held, rest)).into_owned().into()
    }

    /// Gives what was held back, once nothing more will come.
    pub fn finish(&mut self) -> Vec<u8> {
        self.redactor.bytes(&std::mem::take(&mut self.held)).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cleaned(secrets: &[&str], text: &str) -> String {
        let mut text = text.to_owned();
        Redactor::new(secrets.iter().map(|secret| secret.to_string())).clean(&mut text);
        text
    }

    #[test]
    fn overlapping_escaped_and_split_forms_are_found_and_short_values_are_left() {
        assert_eq!(cleaned(&["aaaa1111", "1111bbbb"], "<aaaa1111bbbb>"), "<[redacted]>");
        assert_eq!(cleaned(&["pass\"word\\1"], r#"{"p": "pass\"word\\1"}"#), r#"{"p": "[redacted]"}"#);
        let key = "-----BEGIN KEY-----\nQUJDREVGR0hJSktMTU5PUFFS\n-----END KEY-----";
        assert_eq!(cleaned(&[key], "2: QUJDREVGR0hJSktMTU5PUFFS\r\n"), "2: [redacted]\r\n");
        assert_eq!(cleaned(&["test", ""], "a test"), "a test");
    }

    #[test]
    fn json_stays_json_where_a_secret_is_a_number() {
        let redactor = Redactor::new(["12345678".to_owned()]);
        assert_eq!(
            redactor.json(r#"{"at":9912345678,"pin":["12345678"]}"#),
            r#"{"at":9912345678,"pin":["[redacted]"]}"#
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn however_text_is_split_the_stream_gives_what_the_whole_does(
            text in "(sk-é1234|sk-|é12|34abcd|34|5678| ){0,12}",
            size in 1..12_usize,
        ) {
            let secrets = ["sk-é1234", "sk-é12345678", "1234abcd"];
            let mut stream = Redactor::new(secrets.map(String::from)).stream();
            let mut streamed: Vec<u8> = text.as_bytes().chunks(size).flat_map(|piece| stream.push(piece).to_vec()).collect();
            streamed.extend(stream.finish());
            let streamed = String::from_utf8(streamed).unwrap();
            prop_assert!(secrets.iter().all(|secret| !streamed.contains(secret)));
            prop_assert_eq!(streamed, cleaned(&secrets, &text));
        }
    }
}
