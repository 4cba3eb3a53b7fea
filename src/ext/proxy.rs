//! The one way to the network for the commands of a turn that has filters: HTTP, HTTP tunnels and SOCKS5.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HOST, HeaderMap, PROXY_AUTHORIZATION};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Map, Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::runtime;
use crate::protocol::{Blocked, Hook};

/// Dropping it closes the port.
pub struct Proxy {
    pub port: u16,
    task: JoinHandle<io::Result<()>>,
}

#[derive(Clone)]
struct Filters(Arc<[Arc<dyn Hook>]>);

type Refusal = (StatusCode, String);
type Answer = Response<Either<Incoming, Full<Bytes>>>;

impl Proxy {
    pub fn start(hooks: Vec<Arc<dyn Hook>>) -> io::Result<Self> {
        let (listener, filters) = (std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Filters(hooks.into()));
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let task = runtime::spawn(async move {
            let (listener, mut clients) = (TcpListener::from_std(listener)?, JoinSet::new());
            loop {
                clients.spawn(filters.clone().serve(listener.accept().await?.0));
                while clients.try_join_next().is_some() {}
            }
        });
        Ok(Self { port, task })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Filters {
    async fn ask(&self, event: &Value) -> Result<(), Refusal> {
        for hook in self.0.iter() {
            hook.guard_network(event).await.map_err(|Blocked(why)| (StatusCode::FORBIDDEN, why))?;
        }
        Ok(())
    }

    async fn serve(self, client: TcpStream) -> io::Result<()> {
        let mut first = [0];
        if client.peek(&mut first).await? == 1 && first == [5] {
            return self.serve_socks(client).await;
        }
        let answer = |request| async {
            Ok::<_, Infallible>(self.forward(request).await.unwrap_or_else(|(status, why)| plain(status, why + "\n")))
        };
        let connection = hyper::server::conn::http1::Builder::new();
        let connection = connection.serve_connection(TokioIo::new(client), hyper::service::service_fn(answer));
        connection.with_upgrades().await.map_err(io::Error::other)
    }

    async fn forward(&self, mut request: Request<Incoming>) -> Result<Answer, Refusal> {
        let (uri, is_tunnel) = (request.uri().clone(), request.method() == Method::CONNECT);
        let authority = uri.authority().filter(|_| is_tunnel || uri.scheme_str() == Some("http"));
        let authority = authority.ok_or((StatusCode::BAD_REQUEST, "give an http:// URL, or use CONNECT".into()))?;
        let (host, port) = (host_name(authority.host()), authority.port_u16().unwrap_or(80));
        let path = uri.path_and_query().map(|path| path.as_str()).filter(|_| !is_tunnel);
        // The server must be asked for the host that the filters are asked about.
        let host_header = authority.as_str().rsplit('@').next().unwrap_or_default();
        request.headers_mut().insert(HOST, host_header.parse().map_err(failed)?);
        let (method, headers) = (request.method().as_str(), listed(request.headers()));
        let mut event = json!({"phase": "http-request", "method": method, "host": host, "port": port, "path": path, "headers": headers});
        self.ask(&event).await?;
        let mut server = TcpStream::connect((host, port)).await.map_err(failed)?;
        if is_tunnel {
            tokio::spawn(async move {
                let mut client = TokioIo::new(hyper::upgrade::on(request).await.map_err(io::Error::other)?);
                copy_bidirectional(&mut client, &mut server).await
            });
            return Ok(plain(StatusCode::OK, String::new()));
        }
        *request.uri_mut() = path.unwrap_or("/").parse().map_err(failed)?;
        for name in [CONNECTION.as_str(), PROXY_AUTHORIZATION.as_str(), "proxy-connection"] {
            request.headers_mut().remove(name);
        }
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(server)).await.map_err(failed)?;
        tokio::spawn(connection);
        let response = sender.send_request(request).await.map_err(failed)?;
        (event["phase"], event["status"]) = ("http-response".into(), response.status().as_u16().into());
        event["headers"] = listed(response.headers()).into();
        self.ask(&event).await.map(|()| response.map(Either::Left))
    }

    async fn serve_socks(&self, mut client: TcpStream) -> io::Result<()> {
        async fn take(client: &mut TcpStream, count: u8) -> io::Result<Vec<u8>> {
            let mut bytes = vec![0; count.into()];
            client.read_exact(&mut bytes).await.map(|_| bytes)
        }
        let methods = take(&mut client, 2).await?[1];
        take(&mut client, methods).await?;
        client.write_all(&[5, 0]).await?;
        let [_, command, _, form] = client.read_u32().await?.to_be_bytes();
        let host = match form {
            1 => IpAddr::from(client.read_u32().await?.to_be_bytes()).to_string(),
            4 => IpAddr::from(client.read_u128().await?.to_be_bytes()).to_string(),
            _ => {
                let length = client.read_u8().await?;
                host_name(&String::from_utf8_lossy(&take(&mut client, length).await?))
            }
        };
        let port = client.read_u16().await?;
        let reply = |code| [5, code, 0, 1, 0, 0, 0, 0, 0, 0];
        if command != 1 || self.ask(&json!({"phase": "socks", "host": host, "port": port})).await.is_err() {
            return client.write_all(&reply(2)).await;
        }
        let Ok(mut server) = TcpStream::connect((host, port)).await else { return client.write_all(&reply(5)).await };
        client.write_all(&reply(0)).await?;
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    }
}

/// In the one spelling that a filter has to know.
fn host_name(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

fn listed(headers: &HeaderMap) -> Map<String, Value> {
    let values =
        |name| headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes())).collect::<Vec<_>>();
    headers.keys().map(|name| (name.to_string(), values(name).join(", ").into())).collect()
}

fn failed(cause: impl ToString) -> Refusal {
    (StatusCode::BAD_GATEWAY, cause.to_string())
}

fn plain(status: StatusCode, text: String) -> Answer {
    let mut response = Response::new(Either::Right(Full::from(text)));
    *response.status_mut() = status;
    response
}
