//! Serves a turn's models and tools on loopback to a host and its children, which get a token and no provider's key.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, stream};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use super::messages;
use super::model_request::{ModelRequest, error_event, reply_events};
use crate::ext::runtime;
use crate::protocol::{
    Call, Cancel, CancelReason, Context, Error, Kind, ModelChoice, Provider, Result, Services, ToolOutput, new_id,
    sha256_hex,
};

const MAX_BODY_BYTES: usize = 64 << 20;
/// A reply is sent once it is whole, and clients give up on a connection that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

type LatestLoan = Mutex<Option<Arc<Loan>>>;

/// Has one address for as long as its host runs, and a new token for each turn.
pub(super) struct ModelServer {
    url: String,
    loan: Arc<LatestLoan>,
    accepting: JoinHandle<()>,
}

/// What one turn lends.
struct Loan {
    token: String,
    services: Arc<dyn Services>,
    /// Pairs of a model and whether it reasons.
    models: Value,
    opened: Mutex<Vec<(ModelChoice, Arc<dyn Provider>)>>,
    /// Each request under way holds a clone.
    in_use: Arc<()>,
    last_reply: Mutex<Option<Instant>>,
    /// The turn's. Tools may wait for a host, and so must not run on the thread that serves the hosts.
    runtime: Handle,
    /// The host's guards judge each call, and cannot be asked while its session starts.
    has_tools: AtomicBool,
    ended: Cancel,
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel(CancelReason::Interrupt);
    }
}

impl ModelServer {
    pub async fn start() -> io::Result<Self> {
        let listener = runtime::run(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).await?;
        let (url, loan) = (format!("http://{}", listener.local_addr()?), Arc::<LatestLoan>::default());
        Ok(Self { url, accepting: runtime::spawn(accept(listener, Arc::downgrade(&loan))), loan })
    }

    /// Ends the loan before. Gives the URL and the token.
    pub fn lend(&self, services: &Arc<dyn Services>, models: Value) -> Value {
        self.end_loan();
        let token = new_id();
        services.learn_secrets(std::slice::from_ref(&token));
        let access = json!({"url": self.url, "token": token});
        *self.loan.lock() = Some(Arc::new(Loan {
            token,
            services: services.clone(),
            models,
            opened: Mutex::default(),
            in_use: Arc::default(),
            last_reply: Mutex::default(),
            runtime: Handle::current(),
            has_tools: AtomicBool::new(false),
            ended: Cancel::default(),
        }));
        access
    }

    pub fn lend_tools(&self) {
        self.loan.lock().as_ref().inspect(|loan| loan.has_tools.store(true, Ordering::Relaxed));
    }

    /// The token is void from here on, and the requests under way end.
    pub fn end_loan(&self) {
        let loan = self.loan.lock().take();
        loan.inspect(|loan| loan.ended.cancel(CancelReason::Interrupt));
    }

    pub fn was_used_within(&self, time: Duration) -> bool {
        self.loan.lock().as_ref().is_some_and(|loan| {
            Arc::strong_count(&loan.in_use) > 1 || loan.last_reply.lock().is_some_and(|at| at.elapsed() < time)
        })
    }

    /// Fails as a request to the model would.
    pub async fn check(&self, choice: ModelChoice) -> Result<()> {
        let loan = self.loan.lock().clone();
        loan.ok_or_else(|| Error::new(Kind::Usage, "no turn is running"))?.open(choice).await.map(drop)
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.end_loan();
        self.accepting.abort();
    }
}

async fn accept(listener: TcpListener, loan: Weak<LatestLoan>) {
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of descriptors, most likely, which passes.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let _ = socket.set_nodelay(true);
        let loan = loan.clone();
        let service = hyper::service::service_fn(move |request| {
            let loan = loan.upgrade().and_then(|latest| latest.lock().clone());
            answer(loan, request).map(Ok::<_, Infallible>)
        });
        runtime::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

/// `GET /models`, `POST /tools` and `POST /PROVIDER/messages`.
async fn answer(loan: Option<Arc<Loan>>, request: Request<Incoming>) -> Response {
    let (head, body) = request.into_parts();
    let given = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    // Comparing digests takes a time that says nothing of the token.
    let digest = sha256_hex(given.unwrap_or_default().as_bytes());
    let Some(loan) = loan.filter(|loan| sha256_hex(loan.token.as_bytes()) == digest) else {
        return refusal(StatusCode::UNAUTHORIZED, "vis serves models and tools only while the token's turn runs");
    };
    if head.uri.path() == "/models" {
        return loan.models.to_string().into_response();
    }
    let Ok(body) = axum::body::to_bytes(Body::new(body), MAX_BODY_BYTES).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large");
    };
    if head.uri.path() == "/tools" {
        let output = loan.call_tool(&body).await.unwrap_or_else(|error| ToolOutput::error(error.message));
        return messages::result(&output).to_string().into_response();
    }
    let Some(provider) = head.uri.path().trim_start_matches('/').strip_suffix("/messages").map(str::to_owned) else {
        return refusal(StatusCode::NOT_FOUND, "vis serves its models in the format pi-messages only");
    };
    let asking = async move {
        let events = loan.ask(&provider, &body).await.unwrap_or_else(|error| vec![error_event(&error)]);
        events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>()
    };
    // A client that hangs up drops this, and with it the request to the provider.
    let pieces = stream::unfold(Some(asking.boxed()), |asking| async move {
        let mut asking = asking?;
        let (piece, asking) = match tokio::time::timeout(KEEP_ALIVE, &mut asking).await {
            Ok(events) => (events, None),
            Err(_) => (":\n\n".to_owned(), Some(asking)),
        };
        Some((Ok::<_, Infallible>(piece), asking))
    });
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(pieces)).into_response()
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, json!({"error": {"message": message}}).to_string()).into_response()
}

impl Loan {
    async fn ask(&self, provider: &str, body: &[u8]) -> Result<Vec<Value>> {
        let _in_use = self.in_use.clone();
        let body: Value =
            serde_json::from_slice(body).or_kind(Kind::InvalidInput, || "cannot read the request".into())?;
        let session_id = self.services.host_context().session_id.unwrap_or_default();
        let asked = ModelRequest::read(provider, &self.services.redact(body), &session_id)?;
        let provider = self.open(asked.choice.clone()).await?;
        let request = asked.request();
        let reply = tokio::select! {
            reply = provider.reply(&request, &|_| {}) => reply,
            _ = self.ended.cancelled() => Err(Error::new(Kind::Usage, "the turn has ended")),
        };
        *self.last_reply.lock() = Some(Instant::now());
        Ok(reply_events(&reply?, provider.model().price))
    }

    /// A client that hangs up drops this, which cancels the call.
    async fn call_tool(&self, body: &[u8]) -> Result<ToolOutput> {
        if !self.has_tools.load(Ordering::Relaxed) {
            return Err(Error::new(Kind::Usage, "vis runs no tool until the handlers of `session_start` have ended"));
        }
        let _in_use = self.in_use.clone();
        let (name, input): (String, Value) =
            serde_json::from_slice(body).or_kind(Kind::InvalidInput, || "cannot read the call".into())?;
        let (services, cancel) = (self.services.clone(), Cancel::default());
        let _cancelling = CancelOnDrop(cancel.clone());
        let calling = async move { services.call_lent_tool(&name, input, &Call::new(&new_id(), &cancel)).await };
        let output = tokio::select! {
            output = self.runtime.spawn(calling) => output.ok(),
            _ = self.ended.cancelled() => None,
        };
        *self.last_reply.lock() = Some(Instant::now());
        output.ok_or_else(|| Error::new(Kind::Usage, "the turn has ended"))
    }

    async fn open(&self, choice: ModelChoice) -> Result<Arc<dyn Provider>> {
        let known = self.opened.lock().iter().find(|(it, _)| *it == choice).map(|(_, provider)| provider.clone());
        if let Some(provider) = known {
            return Ok(provider);
        }
        let (services, wanted) = (self.services.clone(), choice.clone());
        let opened = tokio::task::spawn_blocking(move || services.lend_model(&wanted)).await;
        let provider = Arc::<dyn Provider>::from(opened.or_kind(Kind::Io, || "cannot open the model".into())??);
        self.opened.lock().push((choice, provider.clone()));
        Ok(provider)
    }
}
