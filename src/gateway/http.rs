//! The router over HTTP on loopback: who is let in, and how long a client may stall.

use std::cell::Cell;
use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, Request};
use axum::response::IntoResponse;
use axum::routing::get;
use futures_util::stream::{self, StreamExt};
use http_body_util::StreamBody;
use hyper::body::{Frame, Incoming};
use hyper_util::rt::TokioIo;
use tokio::time::{Instant, timeout};
use tower_service::Service;

use super::reply::{Failure, MAX_BODY_BYTES, Outcome};
use super::request::read_query;
use super::state::Gateway;
use super::{events, routes};
use crate::app::Vis;
use crate::protocol::{Cancel, Context, Kind, Result, new_id, new_runtime, sha256_hex};
use crate::settings;

const MAX_CONNECTIONS: usize = 2048;
const TOKEN_FILE: &str = "gateway.json";

struct Server {
    router: Router,
    token: String,
    /// How long a client may take to send a request, or to read a piece of a reply.
    client_timeout: Duration,
}

/// When a connection is given up. None while it is the server that is busy.
type Deadline = Rc<Cell<Option<Instant>>>;

pub fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .or_kind(Kind::Io, || format!("cannot listen on port {port}"))
        .map_err(|error| error.with_hint("pass another --port; 0 picks a free one"))
}

/// The token is made once, so that clients keep working when the server starts again.
pub fn token(vis: &Vis) -> Result<String> {
    let path = vis.home().join(TOKEN_FILE);
    let _lock = settings::lock_home(vis.home())?;
    let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    let token = stored.and_then(|it| Some(it["token"].as_str()?.to_owned())).filter(|token| !token.is_empty());
    let token = token.unwrap_or_else(|| sha256_hex((new_id() + &new_id()).as_bytes()));
    settings::write_private(&path, &serde_json::json!({"token": token}))?;
    Ok(token)
}

/// Until `cancel` fires. The streams then get a moment to tell how the turns ended.
pub fn serve(
    gateway: Gateway,
    listener: TcpListener,
    token: String,
    client_timeout: Duration,
    cancel: &Cancel,
) -> Result<()> {
    let background = gateway.vis.background().clone();
    let gateway = Arc::new(gateway);
    let api = routes::router(gateway.clone());
    let subscription = get(subscribe).fallback_service(api.clone());
    let router = Router::new().route("/v1/events", subscription).fallback_service(api).with_state(gateway);
    let server = Rc::new(Server { router, token, client_timeout });

    let runtime = new_runtime()?;
    let served = tokio::task::LocalSet::new().block_on(&runtime, async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let accepted = tokio::select! {
                _ = cancel.cancelled() => break,
                accepted = listener.accept() => accepted,
            };
            match accepted {
                Ok((socket, _)) if Rc::strong_count(&server) <= MAX_CONNECTIONS => {
                    tokio::task::spawn_local(server.clone().serve_connection(socket));
                }
                // Out of descriptors, most likely, which passes.
                _ => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
        drop(listener);
        tokio::task::spawn_blocking(move || background.stop()).await?;
        tokio::time::sleep(Duration::from_millis(50)).await;
        std::io::Result::Ok(())
    });
    runtime.shutdown_background();
    served.or_kind(Kind::Io, || "cannot serve".into())
}

async fn subscribe(State(gateway): State<Arc<Gateway>>, request: Request<Body>) -> Outcome {
    let resumed = request.headers().get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    events::subscribe(&gateway, &read_query(request.uri().query().unwrap_or_default())?, resumed)
}

impl Server {
    /// `axum::serve` has no way to drop a client that stalls, so hyper is driven here.
    async fn serve_connection(self: Rc<Self>, socket: tokio::net::TcpStream) {
        let _ = socket.set_nodelay(true);
        let (server, limit) = (&*self, self.client_timeout);
        let deadline: Deadline = Rc::new(Cell::new(Some(Instant::now() + limit)));
        let service = hyper::service::service_fn(|request| async {
            deadline.set(None);
            let mut response = server.answer(request).await.into_response();
            response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
            Ok::<_, Infallible>(response.map(|body| timed(body, deadline.clone(), limit)))
        });
        let overdue = async {
            while deadline.get().is_none_or(|end| Instant::now() < end) {
                tokio::time::sleep_until(deadline.get().unwrap_or(Instant::now() + limit)).await;
            }
        };
        let mut http = hyper::server::conn::http1::Builder::new();
        tokio::select! {
            _ = http.max_buf_size(64 << 10).serve_connection(TokioIo::new(socket), service) => {}
            () = overdue => {}
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> Outcome {
        let (head, body) = request.into_parts();
        self.admit(&head.headers)?;
        if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
            return Err(Failure::too_large());
        }
        let body = timeout(self.client_timeout, axum::body::to_bytes(Body::new(body), MAX_BODY_BYTES))
            .await
            .map_err(|_| Failure::new(408, "timeout", "the body came too slowly"))?
            .map_err(|_| Failure::too_large())?;
        Ok(self.router.clone().call(Request::from_parts(head, Body::from(body))).await.into_response())
    }

    /// A web page can reach loopback, by a name of its own that leads there or from its own origin.
    fn admit(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase());
        let host = text(HOST).unwrap_or_default();
        let name =
            host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |(name, _)| name);
        if !["127.0.0.1", "localhost", "[::1]"].contains(&name)
            || text(ORIGIN).is_some_and(|origin| origin != format!("http://{host}"))
        {
            return Err(Failure::new(403, "forbidden", "vis answers no foreign Host or Origin"));
        }
        // Comparing digests takes a time that says nothing of the token.
        let given = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if given.is_none_or(|(scheme, token)| {
            !scheme.eq_ignore_ascii_case("bearer") || sha256_hex(token.as_bytes()) != sha256_hex(self.token.as_bytes())
        }) {
            return Err(Failure::new(
                401,
                "unauthorized",
                "send `Authorization: Bearer TOKEN`, with the token in gateway.json in vis's home",
            ));
        }
        Ok(())
    }
}

/// hyper asks for a piece only once the last has gone out, so the deadline runs just while the client does not read.
fn timed(body: Body, deadline: Deadline, limit: Duration) -> impl HttpBody<Data = bytes::Bytes, Error = axum::Error> {
    let mut pieces = body.into_data_stream();
    StreamBody::new(stream::poll_fn(move |context| {
        let next = pieces.poll_next_unpin(context);
        deadline.set(next.is_ready().then(|| Instant::now() + limit));
        next.map_ok(Frame::data)
    }))
}
