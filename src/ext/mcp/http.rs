//! The streamable HTTP transport, with a token on each request, and clear words for what a server denies.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT, HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse,
    StreamableHttpResponseLimits,
};
use rmcp::transport::{AuthError, DynamicTransportError, StreamableHttpClientTransport};

use super::config::Remote;
use super::oauth::Account;
use crate::ext::process::MAX_FRAME_BYTES;
use crate::provider::{self, http::confined_client};

const SSE_PROBE_TIMEOUT: Duration = Duration::from_secs(5);

type Headers = HashMap<HeaderName, HeaderValue>;
type HttpError = StreamableHttpError<reqwest::Error>;

pub(super) fn transport(
    remote: &Remote,
    account: Option<Arc<Account>>,
) -> Result<StreamableHttpClientTransport<BearerClient>, String> {
    let config = StreamableHttpClientTransportConfig::with_uri(remote.url.as_str())
        .custom_headers(headers_of(remote)?)
        .max_sse_event_size(MAX_FRAME_BYTES)
        .max_json_response_size(MAX_FRAME_BYTES);
    let http = confined_client(&remote.url).map_err(|error| error.message)?;
    Ok(StreamableHttpClientTransport::with_client(BearerClient { http, account }, config))
}

fn headers_of(remote: &Remote) -> Result<Headers, String> {
    let header = |(name, value): (&String, &String)| {
        let pair = HeaderName::try_from(name.trim()).ok().zip(HeaderValue::try_from(value.trim()).ok());
        pair.ok_or_else(|| format!("its header {name:?} holds a character that no header may"))
    };
    remote.headers.iter().map(header).collect()
}

/// A server of the old SSE transport answers a GET with the event `endpoint`.
pub(super) async fn speaks_sse(remote: &Remote, account: Option<&Arc<Account>>) -> bool {
    let probe = async {
        let mut request = confined_client(&remote.url).ok()?.get(remote.url.clone());
        if let Some(token) = account.and_then(|account| account.known_token()) {
            request = request.bearer_auth(token);
        }
        let request = request.headers(headers_of(remote).ok()?.into_iter().collect());
        let mut response = request.header(ACCEPT, "text/event-stream").send().await.ok()?;
        loop {
            let chunk = response.chunk().await.ok()??;
            if let Some(event) = String::from_utf8_lossy(&chunk).lines().find_map(|line| line.strip_prefix("event:")) {
                return Some(event.trim() == "endpoint");
            }
        }
    };
    tokio::time::timeout(SSE_PROBE_TIMEOUT, probe).await == Ok(Some(true))
}

/// A request failed for want of a token that the server takes.
pub(super) struct Denial {
    pub words: String,
    /// The server may well take the token for other requests.
    pub is_of_one_request: bool,
}

pub(super) fn denial(error: &DynamicTransportError, account: Option<&Account>) -> Option<Denial> {
    let error = error.error.downcast_ref::<HttpError>()?;
    let words = match (error, account) {
        (HttpError::InsufficientScope(lack), Some(account)) => account.advice_on_scope(lack.get_required_scope()),
        (HttpError::InsufficientScope(_), None) => "finds the credentials in its `headers` insufficient".into(),
        (HttpError::Auth(AuthError::AuthorizationRequired), Some(account)) => account.advice(),
        (HttpError::Auth(AuthError::TokenRefreshFailed(cause)), _) => format!("could not be given a token: {cause}"),
        (_, Some(account)) if is_unauthorized(error) => account.advice(),
        (_, None) if is_unauthorized(error) => "wants other credentials; give them in its `headers`".into(),
        _ => return None,
    };
    Some(Denial { words, is_of_one_request: matches!(error, HttpError::InsufficientScope(_)) })
}

/// rmcp gives a 401 a variant of its own only if it has a challenge.
fn is_unauthorized(error: &HttpError) -> bool {
    match error {
        HttpError::AuthRequired(_) => true,
        HttpError::UnexpectedServerResponse(words) => words.starts_with("HTTP 401"),
        _ => false,
    }
}

pub(super) fn is_unanswered(error: &DynamicTransportError) -> bool {
    matches!(error.error.downcast_ref(), Some(HttpError::Client(_)))
}

/// Only the innermost cause: the errors around it quote the URL, which may hold a key.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |cause| cause.source()).last().unwrap_or(error);
    // rmcp's error does not give reqwest's as its source.
    let cause = match innermost.downcast_ref() {
        Some(HttpError::Client(failure)) => provider::http::root_cause(failure),
        _ => innermost.to_string(),
    };
    format!("{:.300}", cause.split(" for url (").next().unwrap_or_default())
}

/// rmcp's `AuthClient` would renew a token that another process has just renewed, which may void that one's token. Nor
/// does it renew the token of client credentials.
#[derive(Clone)]
pub(super) struct BearerClient {
    http: reqwest::Client,
    account: Option<Arc<Account>>,
}

impl BearerClient {
    async fn with_token<T, F>(&self, send: impl Fn(Option<String>) -> F) -> Result<T, HttpError>
    where
        F: Future<Output = Result<T, HttpError>>,
    {
        let Some(account) = &self.account else { return send(None).await };
        let token = account.token(None).await?;
        let outcome = match send(token.clone()).await {
            Err(error) if token.is_some() && is_unauthorized(&error) => send(account.token(token).await?).await,
            outcome => outcome,
        };
        if let Err(HttpError::InsufficientScope(lack)) = &outcome
            && let Some(scope) = lack.get_required_scope()
        {
            account.note_wanted_scope(scope).await;
        }
        outcome
    }
}

impl StreamableHttpClient for BearerClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        self.post_message_with_response_limits(uri, message, session, None, headers, Default::default()).await
    }

    async fn post_message_with_response_limits(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
        limits: StreamableHttpResponseLimits,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        self.with_token(|token| {
            let (uri, message, session, headers) = (uri.clone(), message.clone(), session.clone(), headers.clone());
            self.http.post_message_with_response_limits(uri, message, session, token, headers, limits)
        })
        .await
    }

    /// The process may end before a renewed token is stored, so none is renewed for this.
    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        let token = self.account.as_ref().and_then(|account| account.known_token());
        self.http.delete_session(uri, session, token, headers).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, HttpError> {
        self.get_stream_with_max_sse_event_size(uri, session, last_event, None, headers, MAX_FRAME_BYTES).await
    }

    async fn get_stream_with_max_sse_event_size(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
        max_bytes: usize,
    ) -> Result<BoxedSseResponse, HttpError> {
        self.with_token(|token| {
            let (uri, session, last_event, headers) =
                (uri.clone(), session.clone(), last_event.clone(), headers.clone());
            self.http.get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, max_bytes)
        })
        .await
    }
}
