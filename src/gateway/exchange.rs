//! A request and its reply, on any transport.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::protocol::{Error, Kind};

pub(super) const MAX_BODY_BYTES: usize = 48 << 20;

pub(super) struct Request {
    pub method: String,
    pub path: String,
    /// The query, and once the route is known, the parts of the path too.
    pub parts: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub(super) struct Reply {
    pub status: u16,
    pub media_type: String,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub status: u16,
    pub code: String,
    pub message: String,
}

pub(super) type Outcome = Result<Reply, Failure>;

impl Request {
    pub fn new(method: &str, path: &str, query: &str, body: Vec<u8>) -> Self {
        let parts = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Self { method: method.to_uppercase(), path: path.to_owned(), parts, body }
    }

    pub fn part(&self, name: &str) -> &str {
        self.given(name).unwrap_or_default()
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        self.parts.get(name).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Failure> {
        let refusal = |_| Failure::new(400, "invalid-window", format!("`{name}` must be a whole number, 0 or more"));
        self.given(name).map(|text| text.parse().map_err(refusal)).transpose()
    }

    /// No body is an empty object.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let body = self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.body);
        serde_json::from_slice(if body.trim_ascii().is_empty() { b"{}" } else { body })
            .map_err(|cause| Failure::new(400, "invalid-request", format!("the body does not fit: {cause}")))
    }
}

pub(super) fn json(status: u16, value: Value) -> Outcome {
    Ok(Reply { status, media_type: "application/json".into(), body: value.to_string().into_bytes() })
}

impl Failure {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }

    pub fn too_large() -> Self {
        Self::new(413, "input-too-large", format!("a body may have at most {} MiB", MAX_BODY_BYTES >> 20))
    }

    /// Gives an error that something was not found the code that the protocol has for that thing.
    pub fn missing(code: &'static str) -> impl Fn(Error) -> Self {
        move |error| if error.kind == Kind::NotFound { Self::new(404, code, error.message) } else { error.into() }
    }

    pub fn reply(self) -> Reply {
        let body = json!({"ok": false, "error": {"type": self.code, "message": self.message}});
        Reply { status: self.status, media_type: "application/json".into(), body: body.to_string().into_bytes() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            Kind::Usage | Kind::InvalidInput | Kind::Ambiguous | Kind::MissingCredentials => 400,
            Kind::Blocked => 403,
            Kind::NotFound => 404,
            Kind::Conflict => 409,
            Kind::InputTooLarge => 413,
            Kind::RateLimited => 429,
            _ => 500,
        };
        let message = error.in_full();
        Self::new(status, &json!(error.kind).as_str().unwrap_or_default().replace('_', "-"), message)
    }
}
