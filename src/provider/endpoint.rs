//! Where a provider's requests go, and the key and headers that they carry.

use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use super::table::Preset;
use super::wire::Wire;
use crate::protocol::{Error, Kind, Result};
use crate::settings::variable;

const ANTHROPIC_VERSION: &str = "2026-10-21";
/// A shorter value is a placeholder, and hiding it would only garble messages.
const MIN_SECRET_BYTES: usize = 8;
const MAX_MESSAGE_CHARS: usize = 700;

pub struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
    /// The variable or setting that the key came from, if there is a key.
    pub key_source: Option<String>,
    secrets: Vec<String>,
}

impl Endpoint {
    /// `base_url` and `api_key` are the settings of those names, where they apply.
    pub fn new(preset: &Preset, base_url: Option<&str>, api_key: Option<&str>) -> Result<Self> {
        let source = if variable("VIS_API_KEY").is_some() { "VIS_API_KEY" } else { "the stored `api_key`" };
        let key = api_key.map(|key| (source.to_owned(), key.to_owned())).or_else(|| preset.key());
        if key.is_none() && base_url.is_none() && preset.needs_key() {
            return Err(Error::new(Kind::MissingCredentials, format!("no key is set for {}", preset.name)).with_hint(
                format!(
                    "set {}, or run `vis settings set {}`",
                    preset.key_variables.join(" or "),
                    preset.key_setting()
                ),
            ));
        }
        let base =
            base_url.map(str::to_owned).or_else(|| preset.base_url_from_env()).or_else(|| preset.base_url.clone());
        let base = base.ok_or_else(|| {
            Error::new(Kind::Usage, format!("{} has no base URL", preset.name))
                .with_hint("set VIS_BASE_URL to the server's, such as http://127.0.0.1:8080/v1")
        })?;
        let url = request_url(&base, preset.wire).ok_or_else(|| {
            Error::new(Kind::Usage, format!("the base URL of {} is no http:// or https:// URL", preset.name))
                .with_hint("write it in full, such as VIS_BASE_URL=http://127.0.0.1:8080/v1")
        })?;
        let secrets = url.query_pairs().map(|(_, value)| value.into_owned()).chain(url.password().map(str::to_owned));
        let mut endpoint = Self { secrets: secrets.collect(), url, headers: HeaderMap::new(), key_source: None };
        endpoint.add_headers(preset)?;
        if let Some((source, key)) = key {
            endpoint.add_key(preset, &source, key)?;
        }
        Ok(endpoint)
    }

    fn add_headers(&mut self, preset: &Preset) -> Result<()> {
        self.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if preset.wire == Wire::Messages {
            self.headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        for (name, value) in &preset.headers {
            self.set_header(name, value, &format!("`providers.{}.headers`", preset.name))?;
        }
        for (name, source) in &preset.header_variables {
            if let Some(value) = variable(source) {
                self.set_header(name, &value, source)?;
                self.secrets.push(value);
            }
        }
        if let Some(source) = &preset.headers_variable {
            for header in header_lines(&variable(source).unwrap_or_default()) {
                let (name, value) = header.ok_or_else(|| {
                    Error::new(Kind::Usage, format!("{source} has a line without a colon"))
                        .with_hint("write each header as `Name: value`, on a line of its own")
                })?;
                self.set_header(name, value, source)?;
                self.secrets.push(value.to_owned());
            }
        }
        Ok(())
    }

    fn add_key(&mut self, preset: &Preset, source: &str, key: String) -> Result<()> {
        match &preset.key_header {
            Some(name) => self.set_header(name, &key, source)?,
            None => self.set_header("authorization", &format!("Bearer {key}"), source)?,
        }
        self.key_source = Some(source.to_owned());
        self.secrets.push(key);
        Ok(())
    }

    fn set_header(&mut self, name: &str, value: &str, source: &str) -> Result<()> {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(Error::new(Kind::Usage, format!("{source} cannot be sent as the HTTP header `{name}`"))
                .with_hint("look for a line break in the value, or a space in the header's name"));
        };
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }

    /// The URL without the parts that may hold a secret.
    pub fn public_url(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Makes text that quotes the server fit to print and store: no secret, no control character, one short line.
    pub fn scrub(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        let text = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"));
        let words = text.split(|c: char| c.is_control() || c == ' ').filter(|word| !word.is_empty());
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_MESSAGE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

/// The name and value on each line of `text` that is not blank; None for a line without a colon.
pub fn header_lines(text: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split_once(':').map(|(name, value)| (name.trim(), value.trim())))
}

/// Takes the base with or without its last slash, the format's own path and, for Messages, `/v1`.
fn request_url(base: &str, wire: Wire) -> Option<Url> {
    let mut url = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    let path = path.strip_suffix(wire.path()).unwrap_or(path);
    let path = if wire == Wire::Messages { path.strip_suffix("/v1").unwrap_or(path) } else { path };
    url.set_path(&format!("{path}{}", wire.path()));
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base_urls_are_taken_as_people_write_them() {
        for (base, wire, expected) in [
            ("http://h/v1/", Wire::Chat, "http://h/v1/chat/completions"),
            ("http://h/v1/chat/completions", Wire::Chat, "http://h/v1/chat/completions"),
            ("https://h/openai?api-version=1", Wire::Responses, "https://h/openai/responses?api-version=1"),
            ("http://h", Wire::Messages, "http://h/v1/messages"),
            ("http://h/proxy/v1", Wire::Messages, "http://h/proxy/v1/messages"),
        ] {
            assert_eq!(request_url(base, wire).unwrap().as_str(), expected);
        }
        assert_eq!(request_url("localhost:8080/v1", Wire::Chat), None);
    }
}
