//! A session with one server: requests with deadlines and cancellation, and clear words for its faults.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientConfig, ClientRequest, Implementation};
use rmcp::service::{ClientInitializeError, PeerRequestOptions, RunningService, serve_client};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::net::unix::pipe;
use tokio::sync::watch;

use super::config::{Server, Transport};
use super::stdio::{Stdio, StrayOutput};
use crate::ext::HostEnv;
use crate::ext::fault::{Fault, RequestError, Timeout};
use crate::ext::process::{Child, MAX_FRAME_BYTES};
use crate::process::Streams;
use crate::protocol::Cancel;
use crate::provider::http;
use crate::settings::keys;

const MAX_PAGES: usize = 200;
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// A server that printed garbage and then nothing has most likely given the garbage as its answer.
const TIMEOUT_AFTER_STRAY_OUTPUT: Duration = Duration::from_secs(5);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(300);

type Service = RunningService<RoleClient, ClientConfig>;

pub(super) struct Connection {
    /// The server's name, for the debug log.
    name: String,
    peer: Peer<RoleClient>,
    service: Mutex<Option<Service>>,
    child: Option<Child>,
    stray_output: Mutex<watch::Receiver<StrayOutput>>,
    timeout: Duration,
    has_hung: AtomicBool,
}

impl Connection {
    /// Call this on the runtime of the hosts.
    pub async fn open(name: String, server: Server, host_env: Arc<HostEnv>) -> Result<Self, Fault> {
        let (sender, mut stray_output) = watch::channel(StrayOutput::default());
        let limit = host_env.start_timeout().duration;
        let began = Instant::now();
        let client = ClientConfig::new(Default::default(), Implementation::new("vis", env!("CARGO_PKG_VERSION")));
        let unstarted = |cause: String| Fault::Down(format!("could not be started: {cause}"));
        let (child, greeted) = match &server.transport {
            Transport::Http { url, headers } => {
                let transport = over_http(url, headers).map_err(unstarted)?;
                tracing::debug!(host = name, origin = origin_of(url), "connecting to an MCP server");
                (None, tokio::time::timeout(limit, serve_client(client, transport)).await)
            }
            Transport::Stdio { program, arguments, variables, cwd } => {
                let mut all = host_env.variables();
                all.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
                let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
                let view = host_env.view.as_deref();
                let spawned = over_pipes(sender, |streams| {
                    Child::spawn(name.clone(), program, &arguments, all, cwd, view, streams)
                });
                let (child, transport) = spawned.map_err(|cause| unstarted(cause.to_string()))?;
                tracing::debug!(host = name, ?program, "started a host");
                (Some(child), tokio::time::timeout(limit, serve_client(client, transport)).await)
            }
        };
        log_request(&name, "initialize", began);
        // A banner before the greeting does no harm.
        let printed = stray_output.borrow_and_update().clone();
        let cause = match greeted {
            Ok(Ok(service)) => {
                let timeout = server.timeout.unwrap_or(host_env.call_timeout().duration);
                let peer = service.peer().clone();
                let service = Mutex::new(Some(service));
                return Ok(Self {
                    name,
                    peer,
                    service,
                    child,
                    stray_output: stray_output.into(),
                    timeout,
                    has_hung: false.into(),
                });
            }
            Ok(Err(error)) => greeting_fault(&error, child.as_ref()).await,
            Err(_) => Fault::late(host_env.start_timeout()).to_string(),
        };
        if let Some(child) = child {
            child.stop(Duration::ZERO).await;
        }
        Err(Fault::Down(match printed.complaint {
            Some(complaint) if printed.is_fatal => complaint,
            Some(complaint) => format!("{complaint}, and {cause}"),
            None => cause,
        }))
    }

    pub fn is_open(&self) -> bool {
        !self.peer.is_transport_closed() && !self.child.as_ref().is_some_and(Child::has_ended)
    }

    /// What the server said of itself in its greeting.
    pub fn greeting(&self) -> Value {
        json!(self.peer.peer_info())
    }

    pub fn take_complaint(&self) -> Option<String> {
        let mut stray_output = self.stray_output.lock();
        let latest = stray_output.borrow_and_update();
        latest.complaint.clone().filter(|_| latest.has_changed())
    }

    pub async fn request(&self, method: &str, params: Value, cancel: &Cancel) -> Result<Value, RequestError> {
        let began = Instant::now();
        let outcome = self.send_and_wait(method, params, cancel).await;
        log_request(&self.name, method, began);
        outcome
    }

    async fn send_and_wait(&self, method: &str, params: Value, cancel: &Cancel) -> Result<Value, RequestError> {
        let request: ClientRequest = serde_json::from_value(json!({"method": method, "params": params}))
            .map_err(|cause| RequestError::Refused(format!("the request cannot be sent: {cause}")))?;
        let mut stray_output = self.stray_output.lock().clone();
        stray_output.mark_unchanged();
        let options = PeerRequestOptions::with_timeout(self.timeout).reset_timeout_on_progress();
        let outcome = match self.peer.send_cancellable_request(request, options).await {
            Err(error) => Err(error),
            Ok(pending) => {
                let id = pending.id.clone();
                let given_up = tokio::select! {
                    biased;
                    outcome = pending.await_response() => Ok(outcome),
                    _ = cancel.cancelled() => Err(RequestError::cancelled()),
                    Some(complaint) = silence_after_stray_output(&mut stray_output) => {
                        Err(Fault::Late(complaint).into())
                    }
                };
                if given_up.is_err() {
                    self.cancel_request(json!(id)).await;
                }
                given_up?
            }
        };
        match outcome {
            Ok(result) => Ok(json!(result)),
            Err(error) => Err(self.failure(error, &stray_output).await),
        }
    }

    /// Every page of a list, whose items are under `key`.
    pub async fn list(&self, method: &str, key: &str, cancel: &Cancel) -> Result<Vec<Value>, RequestError> {
        let (mut items, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let mut page = self.request(method, params, cancel).await?;
            let Some(Value::Array(listed)) = page.get_mut(key) else {
                return Err(Fault::Down(format!("gave an answer to {method} that has no `{key}`")).into());
            };
            items.append(listed);
            match page["nextCursor"].as_str() {
                None | Some("") => return Ok(items),
                Some(cursor) => params = json!({"cursor": cursor}),
            }
        }
        Err(Fault::Down(format!("gave more than {MAX_PAGES} pages for {method}")).into())
    }

    async fn cancel_request(&self, id: Value) {
        self.has_hung.store(true, Ordering::Relaxed);
        if let Ok(params) = serde_json::from_value(json!({"requestId": id, "reason": "cancelled"})) {
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.peer.notify_cancelled(params)).await;
        }
    }

    async fn failure(&self, error: ServiceError, stray_output: &watch::Receiver<StrayOutput>) -> RequestError {
        let printed = stray_output.borrow().clone();
        RequestError::Fault(match (error, &self.child, printed.complaint.filter(|_| printed.is_fatal)) {
            (ServiceError::McpError(refusal), ..) => return RequestError::Refused(refusal.message.into()),
            (ServiceError::Timeout { timeout }, ..) => {
                self.has_hung.store(true, Ordering::Relaxed);
                Fault::late(Timeout { duration: timeout, setting: keys::EXTENSIONS_CALL_TIMEOUT.name })
            }
            (ServiceError::TransportClosed | ServiceError::TransportSend(_), Some(child), violation) => {
                let words = child.wait_for_exit().await;
                Fault::Down(violation.unwrap_or(words))
            }
            (error, ..) => Fault::Down(format!("failed: {}", root_cause(&error))),
        })
    }

    /// Ends the server's input, as the protocol asks, and then the server.
    pub async fn close(&self) {
        let service = self.service.lock().take();
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(CLOSE_TIMEOUT).await;
        }
        if let Some(child) = &self.child {
            child.stop(if self.has_hung.load(Ordering::Relaxed) { CLOSE_TIMEOUT } else { EXIT_GRACE }).await;
        }
    }
}

fn log_request(host: &str, method: &str, began: Instant) {
    tracing::debug!(host, method, ms = began.elapsed().as_millis(), "a request to a host ended");
}

/// The scheme, host and port. Any other part of a URL may hold a key.
fn origin_of(url: &str) -> Option<String> {
    Some(reqwest::Url::parse(url).ok()?.origin().ascii_serialization())
}

/// Resolves once stray output has been followed by silence.
async fn silence_after_stray_output(stray_output: &mut watch::Receiver<StrayOutput>) -> Option<String> {
    stray_output.changed().await.ok()?;
    while let Ok(changed) = tokio::time::timeout(TIMEOUT_AFTER_STRAY_OUTPUT, stray_output.changed()).await {
        changed.ok()?;
    }
    Some(format!("{}, and gave no answer", stray_output.borrow().complaint.as_ref()?))
}

fn over_pipes(
    stray_output: watch::Sender<StrayOutput>,
    spawn: impl FnOnce(Streams) -> io::Result<Child>,
) -> io::Result<(Child, Stdio)> {
    let (their_input, input) = io::pipe()?;
    let (output, their_output) = io::pipe()?;
    let child = spawn(Streams { input: Some(their_input.into()), output: Some(their_output.into()) })?;
    let (input, output) = (pipe::Sender::from_owned_fd(input.into())?, pipe::Receiver::from_owned_fd(output.into())?);
    Ok((child, Stdio::new(input, output, stray_output)))
}

fn over_http(
    url: &str,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let header = |(name, value): (&String, &String)| {
        let pair = HeaderName::try_from(name.trim()).ok().zip(HeaderValue::try_from(value.trim()).ok());
        pair.ok_or_else(|| format!("its header {name:?} holds a character that no header may"))
    };
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(headers.iter().map(header).collect::<Result<HashMap<_, _>, _>>()?)
        .max_sse_event_size(MAX_FRAME_BYTES)
        .max_json_response_size(MAX_FRAME_BYTES);
    let url = reqwest::Url::parse(url).map_err(|cause| cause.to_string())?;
    let client = http::confined_client(&url).map_err(|error| error.message)?;
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

async fn greeting_fault(error: &ClientInitializeError, child: Option<&Child>) -> String {
    use ClientInitializeError::{ConnectionClosed, TransportError};
    match (error, child) {
        (ConnectionClosed(_) | TransportError { .. }, Some(child)) => child.wait_for_exit().await,
        _ if error.is_authorization_required() => "wants credentials; give them in its `headers`".into(),
        (TransportError { error, .. }, None) => format!("could not be reached: {}", root_cause(error)),
        _ => format!("gave no valid greeting: {}", root_cause(error)),
    }
}

/// Only the innermost cause: the errors around it quote the URL, which may hold a key.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |cause| cause.source()).last().unwrap_or(error).to_string();
    format!("{:.300}", cause.split(" for url (").next().unwrap_or_default())
}
