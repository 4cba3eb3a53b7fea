//! The proxy's HTTP side: requests for `http://` URLs, and CONNECT.

use std::convert::Infallible;
use std::io;

use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HOST, HeaderMap, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Method, Request, Response, StatusCode, Version};
use hyper_util::rt::TokioIo;
use serde_json::{Map, Value, json};
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;

use super::access::AccessControl;
use super::dial::Route;
use super::error::ProxyError;
use super::target::Target;

/// The headers that concern one connection only. hyper sees to `Transfer-Encoding`.
const HOP_BY_HOP: [&str; 6] = ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];

type ProxyResponse = Response<Either<Incoming, Full<Bytes>>>;

pub async fn serve(access: &AccessControl, client: TcpStream) -> io::Result<()> {
    let service = hyper::service::service_fn(|request| async {
        Ok::<_, Infallible>(answer(access, request).await.unwrap_or_else(refusal))
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.half_close(true).preserve_header_case(true).title_case_headers(true).auto_date_header(false);
    builder.serve_connection(TokioIo::new(client), service).with_upgrades().await.map_err(io::Error::other)
}

async fn answer(access: &AccessControl, mut request: Request<Incoming>) -> Result<ProxyResponse, ProxyError> {
    let uri = request.uri().clone();
    let is_tunnel = request.method() == Method::CONNECT;
    let authority = uri.authority().filter(|_| is_tunnel || uri.scheme_str() == Some("http"));
    let authority = authority.ok_or(ProxyError::Malformed("give an http:// URL, or use CONNECT"))?;
    let target = Target::parse(authority.host(), authority.port_u16().unwrap_or(80));
    let target = target.ok_or(ProxyError::Malformed("the host or the port is not valid"))?;
    // The server must be asked for the host that was judged.
    let host = target.host.with_port(authority.port_u16());
    request.headers_mut().insert(HOST, host.parse().map_err(ProxyError::unreachable)?);
    let path = uri.path_and_query().map(|path| path.as_str()).filter(|_| !is_tunnel);
    let mut event = json!({
        "phase": "http-request",
        "method": request.method().as_str(),
        "host": target.host.to_string(),
        "port": target.port,
        "path": path,
        "headers": listed(request.headers()),
    });
    let route = access.admit(&target, if is_tunnel { "https" } else { "http" }, &event).await?;
    if is_tunnel {
        return tunnel(request, &route).await;
    }
    let mut response = forward(request, &route, &host).await?;
    event["phase"] = "http-response".into();
    event["status"] = response.status().as_u16().into();
    event["headers"] = listed(response.headers()).into();
    access.ask_filters(&event).await?;
    // The client's connection stays open, whatever the server does with its own.
    remove_hop_by_hop(response.headers_mut());
    *response.version_mut() = Version::HTTP_11;
    Ok(response.map(Either::Left))
}

async fn tunnel(request: Request<Incoming>, route: &Route) -> Result<ProxyResponse, ProxyError> {
    let mut server = route.open().await?;
    tokio::spawn(async move {
        let mut client = TokioIo::new(hyper::upgrade::on(request).await.map_err(io::Error::other)?);
        copy_bidirectional(&mut client, &mut server).await
    });
    Ok(Response::new(Either::Right(Full::default())))
}

async fn forward(mut request: Request<Incoming>, route: &Route, host: &str) -> Result<Response<Incoming>, ProxyError> {
    remove_hop_by_hop(request.headers_mut());
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let path = format!("{}{query}", request.uri().path());
    let (server, uri) = match route {
        // Many proxies allow CONNECT to port 443 alone, so they get the request itself.
        Route::Proxied(proxy, _) if proxy.is_http() => {
            request.headers_mut().extend(proxy.authorization().map(|value| (PROXY_AUTHORIZATION, value)));
            (proxy.open().await?, format!("http://{host}{path}"))
        }
        _ => (route.open().await?, path),
    };
    *request.uri_mut() = uri.parse().map_err(ProxyError::unreachable)?;
    let mut builder = hyper::client::conn::http1::Builder::new();
    let handshake = builder.preserve_header_case(true).title_case_headers(true).handshake(TokioIo::new(server));
    let (mut sender, connection) = handshake.await.map_err(ProxyError::unreachable)?;
    tokio::spawn(connection);
    sender.send_request(request).await.map_err(ProxyError::unreachable)
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let named = headers.get_all(CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let named: Vec<_> = named.flat_map(|names| names.split(',')).map(|name| name.trim().to_ascii_lowercase()).collect();
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP).filter(|name| *name != HOST) {
        headers.remove(name);
    }
}

fn listed(headers: &HeaderMap) -> Map<String, Value> {
    let values =
        |name| headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes())).collect::<Vec<_>>();
    headers.keys().map(|name| (name.to_string(), values(name).join(", ").into())).collect()
}

fn refusal(failure: ProxyError) -> ProxyResponse {
    let (status, text) = match failure {
        ProxyError::Malformed(text) => (StatusCode::BAD_REQUEST, text.to_owned()),
        ProxyError::Unlisted(text) | ProxyError::Filtered(text) => (StatusCode::FORBIDDEN, text),
        ProxyError::Unreachable(text) => (StatusCode::BAD_GATEWAY, text),
    };
    let mut response = Response::new(Either::Right(Full::from(format!("{text}\n"))));
    *response.status_mut() = status;
    // Few clients show the body of a refused CONNECT.
    if let Ok(text) = HeaderValue::from_str(&text) {
        response.headers_mut().insert("x-proxy-error", text);
    }
    response
}
