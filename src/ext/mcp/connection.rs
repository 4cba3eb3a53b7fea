//! A session with one server: requests with deadlines and cancellation, and clear words for its faults.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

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
use super::stdio::{Noise, Stdio};
use crate::ext::process::{Child, MAX_FRAME_BYTES, Unanswered};
use crate::ext::{Fault, HostEnv};
use crate::process::Streams;
use crate::protocol::Cancel;
use crate::provider::http;
use crate::settings::keys;

const MAX_PAGES: usize = 200;
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// A server that printed garbage and then nothing has most likely given the garbage as its answer.
const PATIENCE_AFTER_NOISE: Duration = Duration::from_secs(5);
const GOODBYE_TIME: Duration = Duration::from_millis(300);

type Service = RunningService<RoleClient, ClientConfig>;

pub(super) struct Connection {
    peer: Peer<RoleClient>,
    service: Mutex<Option<Service>>,
    child: Option<Child>,
    noise: Mutex<watch::Receiver<Noise>>,
    timeout: Duration,
    has_hung: AtomicBool,
}

impl Connection {
    /// Call this on the runtime of the hosts.
    pub async fn open(server: Server, host_env: Arc<HostEnv>) -> Result<Self, Fault> {
        let ((sender, mut noise), limit) = (watch::channel(Noise::default()), host_env.start_limit().0);
        let client = ClientConfig::new(Default::default(), Implementation::new("vis", env!("CARGO_PKG_VERSION")));
        let unstarted = |cause: String| Fault::Down(format!("could not be started: {cause}"));
        let (child, greeted) = match &server.transport {
            Transport::Http { url, headers } => {
                let transport = over_http(url, headers).map_err(unstarted)?;
                (None, tokio::time::timeout(limit, serve_client(client, transport)).await)
            }
            Transport::Stdio { program, arguments, variables, cwd } => {
                let mut all = host_env.variables();
                all.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
                let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
                let view = host_env.view.as_deref();
                let spawned = over_pipes(sender, |streams| Child::spawn(program, &arguments, all, cwd, view, streams));
                let (child, transport) = spawned.map_err(|cause| unstarted(cause.to_string()))?;
                (Some(child), tokio::time::timeout(limit, serve_client(client, transport)).await)
            }
        };
        // A banner before the greeting does no harm.
        let printed = noise.borrow_and_update().clone();
        let cause = match greeted {
            Ok(Ok(service)) => {
                let timeout = server.timeout.unwrap_or(host_env.call_limit().0);
                let (peer, service) = (service.peer().clone(), Mutex::new(Some(service)));
                return Ok(Self { peer, service, child, noise: noise.into(), timeout, has_hung: false.into() });
            }
            Ok(Err(error)) => greeting_fault(&error, child.as_ref()).await,
            Err(_) => Fault::late(limit, keys::EXTENSIONS_START_TIMEOUT.name).to_string(),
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
        let mut noise = self.noise.lock();
        let latest = noise.borrow_and_update();
        latest.complaint.clone().filter(|_| latest.has_changed())
    }

    pub async fn request(&self, method: &str, params: Value, cancel: &Cancel) -> Result<Value, Unanswered> {
        let request: ClientRequest = serde_json::from_value(json!({"method": method, "params": params}))
            .map_err(|cause| Unanswered::Refused(format!("the request cannot be sent: {cause}")))?;
        let mut noise = self.noise.lock().clone();
        noise.mark_unchanged();
        let options = PeerRequestOptions::with_timeout(self.timeout).reset_timeout_on_progress();
        let outcome = match self.peer.send_cancellable_request(request, options).await {
            Err(error) => Err(error),
            Ok(pending) => {
                let id = pending.id.clone();
                let given_up = tokio::select! {
                    biased;
                    outcome = pending.await_response() => Ok(outcome),
                    _ = cancel.cancelled() => Err(Unanswered::cancelled()),
                    Some(complaint) = unanswered_noise(&mut noise) => Err(Fault::Late(complaint).into()),
                };
                if given_up.is_err() {
                    self.withdraw(json!(id)).await;
                }
                given_up?
            }
        };
        match outcome {
            Ok(result) => Ok(json!(result)),
            Err(error) => Err(self.failure(error, &noise).await),
        }
    }

    /// Every page of a list, whose items are under `key`.
    pub async fn list(&self, method: &str, key: &str, cancel: &Cancel) -> Result<Vec<Value>, Unanswered> {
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

    async fn withdraw(&self, id: Value) {
        self.has_hung.store(true, Ordering::Relaxed);
        if let Ok(params) = serde_json::from_value(json!({"requestId": id, "reason": "cancelled"})) {
            let _ = tokio::time::timeout(GOODBYE_TIME, self.peer.notify_cancelled(params)).await;
        }
    }

    async fn failure(&self, error: ServiceError, noise: &watch::Receiver<Noise>) -> Unanswered {
        let printed = noise.borrow().clone();
        Unanswered::Fault(match (error, &self.child, printed.complaint.filter(|_| printed.is_fatal)) {
            (ServiceError::McpError(refusal), ..) => return Unanswered::Refused(refusal.message.into()),
            (ServiceError::Timeout { timeout }, ..) => {
                self.has_hung.store(true, Ordering::Relaxed);
                Fault::late(timeout, keys::EXTENSIONS_CALL_TIMEOUT.name)
            }
            (ServiceError::TransportClosed | ServiceError::TransportSend(_), Some(child), breach) => {
                let words = child.last_words().await;
                Fault::Down(breach.unwrap_or(words))
            }
            (error, ..) => Fault::Down(format!("failed: {}", root_cause(&error))),
        })
    }

    /// Ends the server's input, as the protocol asks, and then the server.
    pub async fn close(&self) {
        let service = self.service.lock().take();
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(GOODBYE_TIME).await;
        }
        if let Some(child) = &self.child {
            child.stop(if self.has_hung.load(Ordering::Relaxed) { GOODBYE_TIME } else { EXIT_GRACE }).await;
        }
    }
}

/// Resolves once noise has been followed by silence.
async fn unanswered_noise(noise: &mut watch::Receiver<Noise>) -> Option<String> {
    noise.changed().await.ok()?;
    while let Ok(changed) = tokio::time::timeout(PATIENCE_AFTER_NOISE, noise.changed()).await {
        changed.ok()?;
    }
    Some(format!("{}, and gave no answer", noise.borrow().complaint.as_ref()?))
}

fn over_pipes(
    noise: watch::Sender<Noise>,
    spawn: impl FnOnce(Streams) -> io::Result<Child>,
) -> io::Result<(Child, Stdio)> {
    let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
    let child = spawn(Streams { input: Some(their_input.into()), output: Some(their_output.into()) })?;
    let (input, output) = (pipe::Sender::from_owned_fd(input.into())?, pipe::Receiver::from_owned_fd(output.into())?);
    Ok((child, Stdio::new(input, output, noise)))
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
        (ConnectionClosed(_) | TransportError { .. }, Some(child)) => child.last_words().await,
        _ if error.is_authorization_required() => "wants credentials; give them in its `headers`".into(),
        (TransportError { error, .. }, None) => format!("could not be reached: {}", root_cause(error)),
        _ => format!("gave no valid greeting: {}", root_cause(error)),
    }
}

/// The words above it quote the URL, which may hold a key.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |cause| cause.source()).last().unwrap_or(error).to_string();
    format!("{:.300}", cause.split(" for url (").next().unwrap_or_default())
}
