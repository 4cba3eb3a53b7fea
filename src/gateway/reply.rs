//! What a route answers, and how it fails.

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::protocol::{Error, Kind};

pub(super) const MAX_BODY_BYTES: usize = 48 << 20;

#[derive(Debug)]
pub(super) struct Failure {
    pub status: u16,
    pub code: String,
    pub message: String,
}

pub(super) type Outcome = Result<Response, Failure>;

pub(super) fn json(status: u16, value: Value) -> Outcome {
    Ok(reply(status, "application/json", value.to_string().into_bytes()))
}

/// A media type that cannot be a header is sent as plain bytes.
pub(super) fn reply(status: u16, media_type: &str, body: Vec<u8>) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let media_type = HeaderValue::from_str(media_type).unwrap_or(HeaderValue::from_static("application/octet-stream"));
    (status, [(CONTENT_TYPE, media_type), (CONTENT_LENGTH, body.len().into())], Body::from(body)).into_response()
}

impl Failure {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalid-request", message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(501, "not-supported", message)
    }

    pub fn too_large() -> Self {
        Self::new(413, "input-too-large", format!("a body may have at most {} MiB", MAX_BODY_BYTES >> 20))
    }

    /// Gives an error that something was not found the code that the protocol has for that thing.
    pub fn missing(code: &'static str) -> impl Fn(Error) -> Self {
        move |error| if error.kind == Kind::NotFound { Self::new(404, code, error.message) } else { error.into() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let body = json!({"ok": false, "error": {"type": self.code, "message": self.message}});
        reply(self.status, "application/json", body.to_string().into_bytes())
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
