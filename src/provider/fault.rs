//! What a provider's failure means: its kind, whether to try again, and when.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::http;
use crate::protocol::{Error, Kind};

const QUOTA_SIGNS: &[&str] = &[
    "insufficient_quota",
    "spend_limit_reached",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "credit_balance_exhausted",
    "billing_not_active",
    "billing_error",
    "usage limit reached",
    "credit balance is too low",
    "specified api usage limits",
    "specified workspace api usage limits",
];
const KEY_SIGNS: &[&str] =
    &["authentication_error", "permission_error", "invalid_api_key", "api_key_invalid", "api key not valid"];
const RATE_SIGNS: &[&str] = &["rate_limit", "rate limit", "too many requests", "tokens per minute"];
const OVERFLOW_SIGNS: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "request_too_large",
    "document_text_limit_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "prompt too long",
    "maximum context length",
    "exceeds the available context size",
    "reduce the length of the messages",
    "input is too long",
    "exceeded model token limit",
    "context_window_exceeded",
    "context window exceeds limit",
    "maximum prompt length",
    "greater than the context length",
    "is longer than the model's context length",
];
const REFUSAL_SIGNS: &[&str] = &["content_filter", "policy_violation", "bio_policy", "cyber_policy"];
/// Groq answers 400 when the model writes a call that it cannot read, though the request was sound.
const BOTCHED_REPLY_SIGNS: &[&str] = &["tool_use_failed", "output_parse_failed"];
/// llama-server answers 500 when a chat template or the model refuses a request.
const REFUSED_HISTORY_SIGNS: &[&str] = &["roles must alternate", "jinja exception", "input is not supported"];
/// An error inside a stream has no status. Without one of these it may be the reply's own fault, and come every time.
const OUTAGE_SIGNS: &[&str] = &["overload", "server_error", "api_error", "unavailable", "capacity", "timeout"];
/// What comes before a wait that an error's text names.
const WAIT_PHRASES: &[&str] = &["again in ", "again after ", "retry in ", "retry after ", "wait ", "resets in "];
/// `image_` and `_image` cover the many codes for an unusable image.
const BAD_REQUEST_SIGNS: &[&str] =
    &["invalid_request", "invalid_prompt", "not_found", "image_", "_image", "data_residency_mismatch"];

/// A failed try.
#[derive(Debug, PartialEq)]
pub struct Fault {
    /// Its `retryable` decides whether the request is sent again.
    pub error: Box<Error>,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
    pub outage: Outage,
}

/// Whether a fault is one that goes away with time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outage {
    No,
    /// The server says that it is overloaded, limited or broken.
    Reported,
    /// A plain 500, which some servers also give for a file that they cannot read.
    Internal,
    /// No response came. That is an outage of a server that has answered before, and else a wrong URL.
    Possible,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error: Box::new(error), wait: None, outage: Outage::No }
    }
}

impl Fault {
    pub fn of_response(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let error_body = ErrorBody::of_body(body);
        let wait = (header("retry-after-ms").and_then(|ms| seconds(ms).map(|wait| wait / 1000)))
            .or_else(|| header("retry-after").and_then(retry_after))
            .or(error_body.wait);
        let code = status.as_u16();
        // OpenRouter answers 402 while credit is tied up in other requests, and then says when to come back.
        let kind = if code == 402 && wait.is_some() { Kind::RateLimited } else { error_body.kind(Some(code)) };
        let outage = error_body.outage(kind, Some(code));
        let said = [format!("HTTP {code}"), error_body.message];
        let mut error = Error::from_provider(kind, said.join(": ").trim_end_matches([':', ' ']).to_owned());
        error.retryable = match header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            // A request that is larger than a whole minute's quota will never pass.
            _ => error.retryable && code != 413,
        };
        let error = match code {
            300..400 => error.with_hint("a key never follows a redirect; set the base URL to the final address"),
            404 | 405 => error.with_hint("check the model's id and the base URL, which often ends in /v1"),
            407 => error.with_hint("put the proxy's user and password in its URL"),
            _ => error,
        };
        Self { wait, outage, ..error.into() }
    }

    /// An error that was sent inside a 200.
    pub fn of_event(event: &Value) -> Self {
        let error_body = ErrorBody::of_json(event);
        let kind = error_body.kind(error_body.status);
        let outage = error_body.outage(kind, error_body.status);
        Self { wait: error_body.wait, outage, ..Error::from_provider(kind, error_body.message).into() }
    }

    /// A key command or a token service failed, so the request was not sent.
    pub fn of_token_source(error: Error) -> Self {
        Self { outage: if error.retryable { Outage::Possible } else { Outage::No }, ..error.into() }
    }

    /// A 200 whose body is no event stream.
    pub fn of_other_body(body: &[u8]) -> Self {
        match serde_json::from_slice::<Value>(body) {
            Ok(json) if !json.get(0).unwrap_or(&json)["error"].is_null() => Self::of_event(&json),
            _ => Error::new(Kind::InvalidReply, format!("the reply is no event stream: {}", title_or_text(body)))
                .with_hint("check the base URL, and that the server can stream")
                .into(),
        }
    }
}

/// A request that got no response.
pub fn unreachable(url: &str, error: &reqwest::Error) -> Fault {
    let failure = Error::new(Kind::ProviderUnavailable, format!("cannot reach {url}: {}", http::root_cause(error)));
    let failure = if is_tls(error) {
        Error { retryable: false, ..failure }
            .with_hint("check that the server speaks https; for a private authority, set SSL_CERT_FILE")
    } else {
        failure.with_hint("check the base URL, that the server runs, and any proxy variables")
    };
    Fault { outage: Outage::Possible, ..failure.into() }
}

fn is_tls(error: &(dyn std::error::Error + 'static)) -> bool {
    // An I/O error's `source` skips the error that it wraps.
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
    error.is::<rustls::Error>() || wrapped.is_some_and(|inner| is_tls(inner)) || error.source().is_some_and(is_tls)
}

/// What an error body says, in any provider's shape.
#[derive(Default)]
struct ErrorBody {
    message: String,
    /// The codes and the message, in lower case.
    signs: String,
    status: Option<u16>,
    wait: Option<Duration>,
}

impl ErrorBody {
    fn of_body(body: &[u8]) -> Self {
        serde_json::from_slice(body).map(|json| Self::of_json(&json)).unwrap_or_else(|_| {
            let message = title_or_text(body);
            Self { signs: message.to_lowercase(), wait: wait_in_words(&message), message, ..Self::default() }
        })
    }

    fn of_json(json: &Value) -> Self {
        let outer = json.get(0).unwrap_or(json);
        let error = outer.get("error").filter(|error| !error.is_null()).unwrap_or(outer);
        let said = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        let mut message = said.map_or_else(|| error.to_string(), str::to_owned);
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {upstream}");
        }
        let details = || error["details"].as_array().into_iter().flatten();
        let codes = [&error["type"], &error["code"], &error["details"]["error_code"], &error["metadata"]["error_type"]];
        let codes = codes.into_iter().chain(details().map(|detail| &detail["reason"])).filter_map(Value::as_str);
        Self {
            signs: codes.chain([message.as_str()]).collect::<Vec<_>>().join(" ").to_lowercase(),
            status: error["code"]
                .as_u64()
                .and_then(|code| code.try_into().ok())
                .filter(|code| (400..600).contains(code)),
            wait: details()
                .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
                .or_else(|| wait_in_words(&message)),
            message,
        }
    }

    fn shows(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.signs.contains(sign))
    }

    fn outage(&self, kind: Kind, status: Option<u16>) -> Outage {
        if (kind, status) == (Kind::ProviderUnavailable, Some(500)) {
            return Outage::Internal;
        }
        let is_reported = match (kind, status) {
            (Kind::RateLimited, _) => true,
            (Kind::ProviderUnavailable, Some(status)) => !matches!(status, 400 | 501 | 505),
            (Kind::ProviderUnavailable, None) => self.shows(OUTAGE_SIGNS),
            _ => false,
        };
        if is_reported { Outage::Reported } else { Outage::No }
    }

    fn kind(&self, status: Option<u16>) -> Kind {
        let shows = |signs| self.shows(signs);
        let overflows = shows(OVERFLOW_SIGNS) || (shows(&["input token count"]) && shows(&["exceeds the maximum"]));
        match status {
            Some(400) | None if shows(BOTCHED_REPLY_SIGNS) => Kind::ProviderUnavailable,
            _ if shows(QUOTA_SIGNS) => Kind::QuotaExhausted,
            Some(403) if shows(REFUSAL_SIGNS) => Kind::Refusal,
            Some(401 | 403) => Kind::RejectedCredentials,
            Some(402) => Kind::QuotaExhausted,
            Some(429) => Kind::RateLimited,
            Some(400) | None if shows(KEY_SIGNS) => Kind::RejectedCredentials,
            Some(413 | 500..) | None if shows(RATE_SIGNS) => Kind::RateLimited,
            Some(413) => Kind::ContextOverflow,
            _ if overflows && !shows(RATE_SIGNS) => Kind::ContextOverflow,
            Some(400) | None if shows(REFUSAL_SIGNS) => Kind::Refusal,
            None if shows(BAD_REQUEST_SIGNS) => Kind::RequestRejected,
            Some(500) if shows(REFUSED_HISTORY_SIGNS) => Kind::RequestRejected,
            Some(408 | 409 | 500..) | None => Kind::ProviderUnavailable,
            Some(_) => Kind::RequestRejected,
        }
    }
}

/// A page's title, or else the text.
fn title_or_text(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let title = text.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    title.map_or_else(|| text.trim().to_owned(), |(title, _)| format!("a web page titled \"{}\"", title.trim()))
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// As in "try again in 1m2.5s" or "retry after 20 seconds". An error inside a stream has no headers to say it.
fn wait_in_words(message: &str) -> Option<Duration> {
    let message = message.to_lowercase();
    WAIT_PHRASES.iter().find_map(|phrase| {
        let mut words = message.split_once(phrase)?.1.split_whitespace();
        let mut word = || words.next().unwrap_or_default().trim_end_matches(|c: char| !c.is_alphanumeric());
        let (first, second) = (word(), word());
        humantime::parse_duration(first).or_else(|_| humantime::parse_duration(&format!("{first}{second}"))).ok()
    })
}

fn retry_after(text: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until))
}
