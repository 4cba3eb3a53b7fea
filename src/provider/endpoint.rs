//! Where a provider's requests go, and the key and headers that they carry.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::auth::{self, Credential, OAUTH_BETA, Token, TokenCache};
use super::http;
use super::options::Options;
use super::table::Preset;
use super::wire::Wire;
use crate::protocol::{Error, Kind, Result};
use crate::secret::{Redactor, Secret};
use crate::settings::{Settings, keys, variable};

const ANTHROPIC_VERSION: &str = "2026-10-21";
/// A shorter value is a placeholder, and hiding it would only garble messages.
const MIN_SECRET_BYTES: usize = 8;
const MAX_MESSAGE_CHARS: usize = 700;
/// As good as for ever, and small enough to add to an instant.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

pub struct Endpoint {
    pub url: Url,
    pub wire: Wire,
    /// To be merged into each request's body.
    pub extra_body: Map<String, Value>,
    /// The variable, setting or exchange that the key comes from, if there is a key.
    pub key_source: Option<String>,
    /// With the key, unless there is a `credential`.
    headers: HeaderMap,
    credential: Option<Credential>,
    key_header: Option<String>,
    secrets: Vec<String>,
    redactor: Redactor,
}

impl Endpoint {
    pub fn new(preset: &Preset, id: &str, settings: &Settings, options: &Options) -> Result<Self> {
        // The settings for the URL and the key are meant for the main model only.
        let own = |key| settings.get(key).filter(|_| !options.is_fallback);
        let (base_url, api_key, wire) = (own(keys::BASE_URL), own(keys::API_KEY), preset.wire(id));
        let source = if variable("VIS_API_KEY").is_some() { "VIS_API_KEY" } else { "the stored `api_key`" };
        let key = api_key.map(|key: &str| (source.to_owned(), key.to_owned())).or_else(|| preset.key(wire));
        if key.is_none() && base_url.is_none() && preset.needs_key() && !auth::is_offered(preset, wire) {
            return Err(Error::new(Kind::MissingCredentials, format!("no key is set for {}", preset.name))
                .with_hint(auth::missing_key_hint(preset, wire)));
        }
        let base = base_of(preset, wire, base_url)?;
        let model_path = preset.cloud.map(|cloud| cloud.model_path(wire, id)).transpose()?.flatten();
        let url = request_url(&base, wire, model_path.as_deref()).ok_or_else(|| {
            Error::new(Kind::Usage, format!("the base URL of {} is no http:// or https:// URL", preset.name))
                .with_hint("write it in full, such as VIS_BASE_URL=http://127.0.0.1:8080/v1")
        })?;
        let secrets = url.query_pairs().map(|(_, value)| value.into_owned()).chain(url.password().map(str::to_owned));
        let mut endpoint = Self {
            secrets: secrets.collect(),
            url,
            wire,
            extra_body: Map::new(),
            key_source: None,
            headers: HeaderMap::new(),
            credential: None,
            key_header: preset.key_header.clone(),
            redactor: options.redactor.clone(),
        };
        endpoint.add_version(model_path.is_some());
        endpoint.extra_body.extend(preset.extra_body.clone());
        endpoint.add_headers(preset)?;
        if let Some((source, key)) = key {
            endpoint.add_key(preset, source, key)?;
        } else {
            let time_limit = settings.get(keys::REQUEST_KEY_TIMEOUT).unwrap_or_default().min(MAX_TIMEOUT);
            endpoint.credential = Credential::find(preset, wire, &endpoint.url, time_limit, options)?;
            endpoint.key_source = endpoint.credential.as_ref().map(|credential| credential.source(preset));
        }
        Ok(endpoint)
    }

    /// A service that has the model in its path takes the version of Messages in the body, and no model there.
    fn add_version(&mut self, is_model_in_path: bool) {
        if is_model_in_path {
            self.extra_body.insert("model".into(), Value::Null);
            self.extra_body.insert("anthropic_version".into(), ANTHROPIC_VERSION.into());
        } else if self.wire == Wire::Messages {
            self.headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
    }

    fn add_headers(&mut self, preset: &Preset) -> Result<()> {
        self.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        for (name, value) in &preset.headers {
            set_header(&mut self.headers, name, value, &format!("`providers.{}.headers`", preset.name))?;
        }
        for (name, source) in &preset.header_variables {
            if let Some(value) = variable(source) {
                set_header(&mut self.headers, name, &value, source)?;
                self.secrets.push(value);
            }
        }
        let of_claude = preset.cloud.filter(|_| self.wire == Wire::Messages).map(|_| "ANTHROPIC_CUSTOM_HEADERS");
        if let Some(source) = preset.headers_variable.as_deref().or(of_claude) {
            for header in header_lines(&variable(source).unwrap_or_default()) {
                let (name, value) = header.ok_or_else(|| {
                    Error::new(Kind::Usage, format!("{source} has a line without a colon"))
                        .with_hint("write each header as `Name: value`, on a line of its own")
                })?;
                set_header(&mut self.headers, name, value, source)?;
                self.secrets.push(value.to_owned());
            }
        }
        Ok(())
    }

    fn add_key(&mut self, preset: &Preset, source: String, key: String) -> Result<()> {
        let of_cloud = preset.cloud.map(|cloud| cloud.key_headers(self.wire)).unwrap_or_default();
        let own = self.key_header.as_deref();
        set_key(&mut self.headers, if own.is_some() { own.as_slice() } else { of_cloud }, &key, &source)?;
        self.redactor.learn(Secret::own(&key));
        self.key_source = Some(source);
        self.secrets.push(key);
        Ok(())
    }

    /// The keys of a key command. Unlike an exchange's new token, such a key may be in a turn's input.
    pub fn command_tokens(&self) -> Option<&TokenCache> {
        if let Some(Credential::Command(tokens)) = &self.credential { Some(tokens) } else { None }
    }

    /// The token for one try, if the key is one that is fetched.
    pub async fn token(&self) -> Result<Option<Arc<Token>>> {
        match self.credential.as_ref().and_then(Credential::tokens) {
            Some(tokens) => tokens.get().await.map(Some),
            None => Ok(None),
        }
    }

    /// Makes the next try fetch another token.
    pub async fn discard(&self, refused: &Arc<Token>) {
        if let Some(tokens) = self.credential.as_ref().and_then(Credential::tokens) {
            tokens.discard(refused).await;
        }
    }

    /// All headers of one try. `added` are those of a wire hook.
    pub fn headers(&self, token: Option<&Token>, added: &HeaderMap, body: &[u8]) -> Result<HeaderMap> {
        let (mut headers, source) = (self.headers.clone(), self.key_source.as_deref().unwrap_or_default());
        let is_federated = matches!(self.credential, Some(Credential::Federated(_)));
        if let Some(token) = token {
            let key_header = self.key_header.as_deref().filter(|_| !is_federated);
            set_key(&mut headers, key_header.as_slice(), &token.value, source)?;
        }
        headers.extend(added.clone());
        if is_federated && self.wire == Wire::Messages {
            let others = headers.get("anthropic-beta").and_then(|betas| betas.to_str().ok());
            let betas = others.into_iter().chain([OAUTH_BETA]).collect::<Vec<_>>().join(",");
            set_header(&mut headers, "anthropic-beta", &betas, source)?;
        }
        if let Some(Credential::Signed(signer)) = &self.credential {
            signer.sign(&self.url, &mut headers, body)?;
        }
        Ok(headers)
    }

    pub fn public_url(&self) -> String {
        http::public_url(&self.url)
    }

    /// Makes text that quotes the server fit to print and store: no secret, no control character, one short line.
    pub fn scrub(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        let text = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"));
        // The cut below could leave a part of a fetched token, which no later redaction would find.
        let text = self.redactor.text(&text);
        let words = text.split(|c: char| c.is_control() || c == ' ').filter(|word| !word.is_empty());
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_MESSAGE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

/// `given` is the `base_url` setting, where it applies.
fn base_of(preset: &Preset, wire: Wire, given: Option<&str>) -> Result<String> {
    let base = given.map(str::to_owned).or_else(|| preset.base_url_from_env()).or_else(|| preset.base_url.clone());
    match (base, preset.cloud) {
        (Some(base), _) => Ok(base),
        (None, Some(cloud)) => cloud.base_url(wire),
        (None, None) => Err(Error::new(Kind::Usage, format!("{} has no base URL", preset.name))
            .with_hint("set VIS_BASE_URL to the server's, such as http://127.0.0.1:8080/v1")),
    }
}

/// Puts the bare key into each of `names`, or with none into `Authorization: Bearer`.
fn set_key(headers: &mut HeaderMap, names: &[&str], key: &str, source: &str) -> Result<()> {
    if names.is_empty() {
        return set_header(headers, "authorization", &format!("Bearer {key}"), source);
    }
    names.iter().try_for_each(|name| set_header(headers, name, key, source))
}

fn set_header(headers: &mut HeaderMap, name: &str, value: &str, source: &str) -> Result<()> {
    let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
        return Err(Error::new(Kind::Usage, format!("{source} cannot be sent as the HTTP header `{name}`"))
            .with_hint("look for a line break in the value, or a space in the header's name"));
    };
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(())
}

/// The name and value on each line of `text` that is not blank; None for a line without a colon.
pub fn header_lines(text: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split_once(':').map(|(name, value)| (name.trim(), value.trim())))
}

/// Takes the base with or without its last slash, the format's own path and, for Messages, `/v1`.
/// A `model_path` takes the place of the format's.
fn request_url(base: &str, wire: Wire, model_path: Option<&str>) -> Option<Url> {
    let mut url = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    let path = path.strip_suffix(wire.path()).unwrap_or(path);
    let path =
        if wire == Wire::Messages && model_path.is_none() { path.strip_suffix("/v1").unwrap_or(path) } else { path };
    url.set_path(&format!("{path}{}", model_path.unwrap_or(wire.path())));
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
            assert_eq!(request_url(base, wire, None).unwrap().as_str(), expected);
        }
        assert_eq!(request_url("localhost:8080/v1", Wire::Chat, None), None);
    }
}
