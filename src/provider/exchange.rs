//! One try at a request: sends it, and reads the stream up to its finish marker.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Response};
use tokio::time::{Instant, timeout};

use super::auth::Token;
use super::body::{Body, BodyRead};
use super::endpoint::Endpoint;
use super::fault::{self, Fault};
use super::retry::duration_text;
use super::table::Preset;
use super::wire::{Decoded, Decoder, Flow, OnProgress};
use super::{http, sse};
use crate::protocol::{Error, Kind, Result, WireHook};

const MAX_ERROR_BYTES: usize = 64 * 1024;
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(2);
/// Several times what 128,000 tokens take in the wordiest format.
const MAX_STREAM_MIB: usize = 128;
/// How long the token counts may lag behind a reply that is whole.
const USAGE_GRACE: Duration = Duration::from_secs(2);
/// A server that sends only keep-alives gets this many idle timeouts.
const KEEP_ALIVE_TIMEOUTS: u32 = 2;
/// Where providers put the id that their support asks for.
const REQUEST_ID_HEADERS: [&str; 4] = ["x-request-id", "request-id", "apim-request-id", "x-amzn-requestid"];

pub struct Exchange {
    pub endpoint: Endpoint,
    client: Client,
    idle_timeout: Duration,
    has_connected: AtomicBool,
    provider: String,
    omits_finish_reason: bool,
}

/// A request's body and extra headers, after any wire hook has edited them.
pub struct OutgoingRequest<'a> {
    pub body: Bytes,
    headers: HeaderMap,
    wire_hook: Option<&'a dyn WireHook>,
}

impl<'a> OutgoingRequest<'a> {
    pub async fn new(mut body: Vec<u8>, wire_hook: Option<&'a dyn WireHook>) -> Self {
        let added = match wire_hook {
            Some(wire_hook) => wire_hook.edit(&mut body).await,
            None => Vec::new(),
        };
        let headers = added.into_iter().filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
        Self { body: body.into(), headers: headers.collect(), wire_hook }
    }
}

impl Exchange {
    pub fn new(endpoint: Endpoint, idle_timeout: Duration, preset: &Preset) -> Result<Self> {
        let (client, has_connected) = http::provider_client(&endpoint.url)?;
        Ok(Self {
            client,
            endpoint,
            idle_timeout,
            has_connected: has_connected.into(),
            provider: preset.name.clone(),
            omits_finish_reason: preset.dialect.omits_finish_reason,
        })
    }

    pub async fn run(
        &self,
        sent: &OutgoingRequest<'_>,
        token: Option<&Token>,
        decoder: Box<dyn Decoder>,
        on_progress: OnProgress<'_>,
    ) -> Result<Decoded, Fault> {
        let began = Instant::now();
        let headers = self.endpoint.headers(token, &sent.headers, &sent.body)?;
        let response = timeout(self.idle_timeout, self.send(&headers, &sent.body))
            .await
            .map_err(|_| self.silence())?
            .map_err(|error| fault::unreachable(&self.endpoint.public_url(), &error))?;
        tracing::debug!(
            status = response.status().as_u16(),
            ms = began.elapsed().as_millis(),
            request_id = request_id(response.headers()),
            "a response began"
        );
        if let Some(wire_hook) = sent.wire_hook {
            let headers =
                response.headers().iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()));
            wire_hook.note_response(response.status().as_u16(), headers.collect());
        }
        if response.status().is_success() {
            return self.read_stream(response, decoder, sent.wire_hook, on_progress).await;
        }
        let (status, headers) = (response.status(), response.headers().clone());
        let deadline = Instant::now() + ERROR_BODY_TIMEOUT.min(self.idle_timeout);
        let body = Body::new(response).head(MAX_ERROR_BYTES, deadline).await;
        Err(Fault::of_response(status, &headers, &body))
    }

    async fn send(&self, headers: &HeaderMap, body: &Bytes) -> reqwest::Result<Response> {
        let post = || self.client.post(self.endpoint.url.clone()).headers(headers.clone()).body(body.clone());
        let may_reuse = self.has_connected.swap(false, Ordering::Relaxed);
        let response = match post().send().await {
            // A kept connection that the server has closed meanwhile is no fault, and costs no retry.
            Err(error) if may_reuse && !error.is_connect() => post().send().await,
            outcome => outcome,
        };
        if response.is_ok() {
            self.has_connected.store(true, Ordering::Relaxed);
        }
        response
    }

    async fn read_stream(
        &self,
        response: Response,
        decoder: Box<dyn Decoder>,
        wire_hook: Option<&dyn WireHook>,
        on_progress: OnProgress<'_>,
    ) -> Result<Decoded, Fault> {
        let mut reader = ReplyReader::new(&response, decoder, wire_hook);
        let mut body = Body::new(response);
        let mut progressed_at = Instant::now();
        let mut deadline = progressed_at + self.idle_timeout;
        let ending = loop {
            let bytes = match body.next(deadline).await {
                BodyRead::Bytes(bytes) => bytes,
                BodyRead::End => break cut("the body ended"),
                BodyRead::Broken(error) => break cut(&http::root_cause(&error)),
                BodyRead::Silence => break self.silence(),
            };
            let now = Instant::now();
            match reader.feed(&bytes, on_progress)? {
                Flow::Finished => {
                    body.release().await;
                    if self.omits_finish_reason {
                        reader.decoder.assume_whole();
                    }
                    return reader.decoder.finish().ok_or_else(|| self.no_finish_reason().into());
                }
                Flow::Progress => progressed_at = now,
                Flow::KeepAlive => {}
            }
            let progress_timeout =
                if reader.decoder.is_whole() { USAGE_GRACE } else { self.idle_timeout * KEEP_ALIVE_TIMEOUTS };
            deadline = (now + self.idle_timeout).min(progressed_at + progress_timeout);
        };
        reader.end(ending, on_progress)
    }

    fn no_finish_reason(&self) -> Error {
        let setting = format!("providers.{}.dialect.omits_finish_reason", toml_edit::Key::new(&self.provider));
        cut("it has no finish reason").with_hint(format!("if this server never sends one, set `{setting}` to true"))
    }

    fn silence(&self) -> Error {
        Error::new(Kind::ProviderTimeout, format!("the server was silent for {}", duration_text(self.idle_timeout)))
            .with_hint("try again, or raise VIS_REQUEST_IDLE_TIMEOUT")
    }
}

fn request_id(headers: &HeaderMap) -> Option<&str> {
    REQUEST_ID_HEADERS.iter().find_map(|name| headers.get(*name)?.to_str().ok())
}

fn cut(how: &str) -> Error {
    Error::new(Kind::StreamCut, format!("the reply was cut off before its finish marker: {how}")).with_hint("try again")
}

/// Turns a body's bytes into a reply, and notices a body that is not an event stream.
struct ReplyReader<'a> {
    wire_hook: Option<&'a dyn WireHook>,
    parser: sse::Parser,
    decoder: Box<dyn Decoder>,
    is_labelled_stream: bool,
    /// The start of the body, kept until it has proved to hold events.
    head: Option<Vec<u8>>,
    size: usize,
}

impl<'a> ReplyReader<'a> {
    fn new(response: &Response, decoder: Box<dyn Decoder>, wire_hook: Option<&'a dyn WireHook>) -> Self {
        let label = response.headers().get(CONTENT_TYPE).and_then(|label| label.to_str().ok());
        let is_labelled_stream = label.is_some_and(|label| label.to_ascii_lowercase().contains("event-stream"));
        Self { wire_hook, parser: sse::Parser::default(), decoder, is_labelled_stream, head: Some(Vec::new()), size: 0 }
    }

    fn feed(&mut self, bytes: &[u8], on_progress: OnProgress<'_>) -> Result<Flow, Fault> {
        self.size += bytes.len();
        if self.size > MAX_STREAM_MIB << 20 {
            return Err(Error::new(Kind::InvalidReply, format!("the reply is larger than {MAX_STREAM_MIB} MiB")).into());
        }
        let mut flow = Flow::KeepAlive;
        self.parser.feed(bytes, |data| {
            self.head = None;
            if let Some(wire_hook) = self.wire_hook {
                wire_hook.note_event(data);
            }
            if flow != Flow::Finished {
                flow = flow.max(self.decoder.event(data, on_progress)?);
            }
            Ok(())
        })?;
        self.decoder.flush(on_progress);
        if let Some(head) = self.head.as_mut().filter(|head| head.len() < MAX_ERROR_BYTES) {
            head.extend_from_slice(bytes);
            if head.len() >= MAX_ERROR_BYTES {
                self.check_is_stream()?;
            }
        }
        Ok(flow)
    }

    /// No more bytes will come. `ending` is the error, unless the reply is whole after all.
    fn end(mut self, ending: Error, on_progress: OnProgress<'_>) -> Result<Decoded, Fault> {
        // The last event may lack its blank line. If that event is incomplete, report the cut and not the bad JSON.
        match self.feed(b"\n\n", on_progress) {
            Err(fault) if fault.error.kind != Kind::InvalidReply => return Err(fault),
            _ => self.check_is_stream()?,
        }
        self.decoder.finish().ok_or_else(|| ending.into())
    }

    fn check_is_stream(&self) -> Result<(), Fault> {
        let head = self.head.as_deref().unwrap_or_default().trim_ascii();
        let is_other = match head.first() {
            None | Some(b':') => false,
            Some(b'<' | b'{' | b'[') => true,
            Some(_) => !self.is_labelled_stream && !head.starts_with(b"event:") && !head.starts_with(b"data:"),
        };
        if is_other { Err(Fault::of_other_body(head)) } else { Ok(()) }
    }
}
