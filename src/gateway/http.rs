//! The router over HTTP on loopback, and its stream of events.

use std::cell::Cell;
use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use http_body_util::{BodyExt, Limited, StreamBody};
use hyper::body::{Body, Frame, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HOST, HeaderMap, ORIGIN};
use hyper_util::rt::TokioIo;
use tokio::time::{Instant, timeout};

use super::Gateway;
use super::events::{self, Encoder};
use super::exchange::{Failure, MAX_BODY_BYTES, Reply, Request};
use crate::protocol::{Cancel, Context, Kind, Result, new_runtime, sha256_hex};

const MAX_CONNECTIONS: usize = 2048;
const MAX_SESSIONS_PER_STREAM: usize = 256;
const HEARTBEAT: Duration = Duration::from_secs(15);

type Chunks = LocalBoxStream<'static, Bytes>;
type Response = hyper::Response<StreamBody<LocalBoxStream<'static, Result<Frame<Bytes>, Infallible>>>>;

pub struct Server {
    pub gateway: Arc<Gateway>,
    pub token: String,
    /// How long a client may take to send a request, or to read a piece of a reply.
    pub patience: Duration,
}

/// When a connection is given up; None while it is we who are busy.
type Deadline = Rc<Cell<Option<Instant>>>;

pub fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .or_kind(Kind::Io, || format!("cannot listen on port {port}"))
        .map_err(|error| error.with_hint("pass another --port; 0 picks a free one"))
}

impl Server {
    /// Until `cancel` fires. The streams then get a moment to tell how the turns ended.
    pub fn run(self, listener: TcpListener, cancel: &Cancel) -> Result<()> {
        let runtime = new_runtime()?;
        let served = tokio::task::LocalSet::new().block_on(&runtime, async {
            let (server, listener) = (Rc::new(self), tokio::net::TcpListener::from_std(listener)?);
            while cancel.reason().is_none() {
                tokio::select! {
                    _ = cancel.cancelled() => {}
                    accepted = listener.accept() => match accepted {
                        Ok((socket, _)) if Rc::strong_count(&server) <= MAX_CONNECTIONS => drop(tokio::task::spawn_local(server.clone().attend(socket))),
                        // Out of descriptors, most likely, which passes.
                        _ => tokio::time::sleep(Duration::from_millis(10)).await,
                    }
                }
            }
            drop(listener);
            tokio::task::spawn_blocking(crate::engine::stop_background_turns).await?;
            tokio::time::sleep(Duration::from_millis(50)).await;
            std::io::Result::Ok(())
        });
        runtime.shutdown_background();
        served.or_kind(Kind::Io, || "cannot serve".into())
    }

    async fn attend(self: Rc<Self>, socket: tokio::net::TcpStream) {
        let _ = socket.set_nodelay(true);
        let (server, deadline) = (&*self, Rc::new(Cell::new(Some(Instant::now() + self.patience))));
        let service = hyper::service::service_fn(|request| async {
            Ok::<_, Infallible>(server.respond(request, &deadline).await)
        });
        let overdue = async {
            while deadline.get().is_none_or(|end| Instant::now() < end) {
                tokio::time::sleep_until(deadline.get().unwrap_or(Instant::now() + self.patience)).await;
            }
        };
        tokio::select! {
            _ = hyper::server::conn::http1::Builder::new().max_buf_size(64 << 10).serve_connection(TokioIo::new(socket), service) => {}
            () = overdue => {}
        }
    }

    async fn respond(&self, request: hyper::Request<Incoming>, deadline: &Deadline) -> Response {
        deadline.set(None);
        let (head, mut chunks) = self.answer(request).await.unwrap_or_else(|failure| whole(failure.reply()));
        let (deadline, patience) = (deadline.clone(), self.patience);
        // A piece is asked for only once the last has gone out, so the clock runs just while the client does not read.
        let paced = stream::poll_fn(move |context| {
            let next = chunks.poll_next_unpin(context);
            deadline.set(next.is_ready().then(|| Instant::now() + patience));
            next
        });
        let head = head.header("x-content-type-options", "nosniff").header("cache-control", "no-store");
        let body = |chunks: Chunks| StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk))).boxed_local());
        head.body(body(paced.boxed_local())).unwrap_or_else(|_| Response::new(body(stream::empty().boxed_local())))
    }

    async fn answer(
        &self,
        request: hyper::Request<Incoming>,
    ) -> Result<(hyper::http::response::Builder, Chunks), Failure> {
        let (head, body) = request.into_parts();
        self.admit(&head.headers)?;
        if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
            return Err(Failure::too_large());
        }
        let body = timeout(self.patience, Limited::new(body, MAX_BODY_BYTES).collect()).await;
        let body = body
            .map_err(|_| Failure::new(408, "timeout", "the body came too slowly"))?
            .map_err(|_| Failure::too_large())?;
        let request = Request::new(
            head.method.as_str(),
            head.uri.path(),
            head.uri.query().unwrap_or_default(),
            body.to_bytes().into(),
        );
        if (&*request.method, &*request.path) == ("GET", "/v1/events") {
            let resumed = head.headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
            return Ok((
                hyper::Response::builder().header(CONTENT_TYPE, "text/event-stream"),
                self.subscribe(request.part("sids"), resumed)?,
            ));
        }
        let gateway = self.gateway.clone();
        let answered = tokio::task::spawn_blocking(move || gateway.answer(request)).await;
        answered.map_err(|cause| Failure::new(500, "internal", cause.to_string()))?.map(whole)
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

    /// Each subscriber reads the store at its own pace, so none holds up a turn or another.
    fn subscribe(&self, sids: &str, resumed: Option<u64>) -> Result<Chunks, Failure> {
        let refusal = || {
            Failure::new(
                400,
                "invalid-request",
                format!("`sids` is SID:CURSOR, at most {MAX_SESSIONS_PER_STREAM} times"),
            )
        };
        let wanted: Vec<_> = sids.split(',').collect();
        let of_session = |wanted_one: &&str| {
            let (engine, (reference, cursor)) = (self.gateway.engine.clone(), wanted_one.split_once(':').unzip());
            let id = engine.session(reference.unwrap_or(wanted_one)).map_err(Failure::missing("session-not-found"))?.id;
            let cursor = cursor.map(str::parse).transpose().map_err(|_| refusal())?;
            let cursor = resumed.filter(|_| wanted.len() == 1).or(cursor).map_or_else(|| engine.last_seq(&id), Ok)?;
            let ready = Bytes::from(events::frame(events::ready(&engine, &id, cursor)?));
            let later = stream::unfold(
                (engine.feed(&id, cursor)?, Encoder::new(cursor), engine),
                async |(mut feed, mut encoder, engine)| {
                    let frames = match timeout(HEARTBEAT, feed.next()).await {
                        Ok(events) => events
                            .ok()?
                            .iter()
                            .flat_map(|event| encoder.encode(&engine, event))
                            .map(events::frame)
                            .collect(),
                        Err(_) => ": alive\n\n".to_owned(),
                    };
                    Some((Bytes::from(frames), (feed, encoder, engine)))
                },
            );
            Ok::<_, Failure>(stream::iter([ready]).chain(later).boxed_local())
        };
        if sids.is_empty() || wanted.len() > MAX_SESSIONS_PER_STREAM {
            return Err(refusal());
        }
        Ok(stream::select_all(wanted.iter().map(of_session).collect::<Result<Vec<_>, _>>()?).boxed_local())
    }
}

fn whole(reply: Reply) -> (hyper::http::response::Builder, Chunks) {
    let head = hyper::Response::builder()
        .status(reply.status)
        .header(CONTENT_TYPE, reply.media_type)
        .header(CONTENT_LENGTH, reply.body.len());
    (head, stream::iter([Bytes::from(reply.body)]).boxed_local())
}
