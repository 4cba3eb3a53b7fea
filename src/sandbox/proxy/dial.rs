//! The proxy's own connections: straight to an address, or through the proxy that the user's environment names.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http_body_util::Empty;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tower_service::Service;

use super::error::ProxyError;
use super::target::Target;
use crate::net::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// The head start of each address over the next (RFC 8305), so that one that never answers holds nobody up.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);
const SOCKS_PORT: u16 = 1080;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// The way to a target that was admitted.
pub enum Route {
    Direct(Vec<SocketAddr>),
    /// With the `HOST:PORT` to ask that proxy for.
    Proxied(UserProxy, String),
}

impl Route {
    /// A stream of bytes to the target.
    pub async fn open(&self) -> Result<Box<dyn Stream>, ProxyError> {
        match self {
            Self::Direct(addresses) => Ok(Box::new(connect(addresses).await.map_err(ProxyError::unreachable)?)),
            Self::Proxied(proxy, authority) if proxy.is_http() => proxy.http_tunnel(authority).await,
            Self::Proxied(proxy, authority) => proxy.socks_tunnel(authority).await,
        }
    }
}

/// Connects to the first of `addresses` that answers.
pub async fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut attempts = FuturesUnordered::new();
    let mut waiting = addresses.iter().copied();
    let mut failure = io::ErrorKind::AddrNotAvailable.into();
    loop {
        attempts
            .extend(waiting.next().map(|address| tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(address))));
        match tokio::time::timeout(ATTEMPT_DELAY, attempts.next()).await {
            Ok(Some(attempt)) => match attempt.unwrap_or_else(|elapsed| Err(elapsed.into())) {
                Ok(stream) => return stream.set_nodelay(true).map(|()| stream),
                Err(error) => failure = error,
            },
            Ok(None) => return Err(failure),
            Err(_still_connecting) => {}
        }
    }
}

/// A proxy from `HTTP_PROXY`, `HTTPS_PROXY` or `ALL_PROXY`, read as for vis's own requests.
pub struct UserProxy(Intercept);

impl UserProxy {
    pub fn for_target(scheme: &str, target: &Target) -> Option<Self> {
        static MATCHER: LazyLock<Matcher> = LazyLock::new(Matcher::from_env);
        MATCHER.intercept(&format!("{scheme}://{}", target.authority()).parse().ok()?).map(Self)
    }

    pub fn is_http(&self) -> bool {
        matches!(self.scheme(), "http" | "https")
    }

    pub fn resolves_names(&self) -> bool {
        !matches!(self.scheme(), "socks4" | "socks5")
    }

    pub fn authorization(&self) -> Option<HeaderValue> {
        self.0.basic_auth().cloned()
    }

    /// A connection to an HTTP proxy itself.
    pub async fn open(&self) -> Result<Box<dyn Stream>, ProxyError> {
        let stream = connector().call(self.0.uri().clone()).await.map_err(ProxyError::unreachable)?.into_inner();
        if self.scheme() == "http" {
            return Ok(Box::new(stream));
        }
        let mut config = tls::config().map_err(ProxyError::unreachable)?;
        config.alpn_protocols.clear();
        let name =
            ServerName::try_from(self.host().trim_matches(['[', ']']).to_owned()).map_err(ProxyError::unreachable)?;
        let stream = tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, stream).await;
        Ok(Box::new(stream.map_err(ProxyError::unreachable)?))
    }

    /// hyper-util's `Tunnel` would lose a server's first bytes if they came with the proxy's answer.
    async fn http_tunnel(&self, authority: &str) -> Result<Box<dyn Stream>, ProxyError> {
        let mut request = Request::connect(authority).header(HOST, authority);
        if let Some(authorization) = self.authorization() {
            request = request.header(PROXY_AUTHORIZATION, authorization);
        }
        let request = request.body(Empty::<Bytes>::new()).map_err(ProxyError::unreachable)?;
        let handshake = hyper::client::conn::http1::handshake(TokioIo::new(self.open().await?));
        let (mut sender, connection) = handshake.await.map_err(ProxyError::unreachable)?;
        tokio::spawn(connection.with_upgrades());
        let response = sender.send_request(request).await.map_err(ProxyError::unreachable)?;
        if !response.status().is_success() {
            return Err(ProxyError::Unreachable(format!(
                "the proxy at {} answered {}",
                self.host(),
                response.status()
            )));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(ProxyError::unreachable)?)))
    }

    async fn socks_tunnel(&self, authority: &str) -> Result<Box<dyn Stream>, ProxyError> {
        let target: Uri = authority.parse().map_err(ProxyError::unreachable)?;
        let proxy = format!("{}:{}", self.host(), self.0.uri().port_u16().unwrap_or(SOCKS_PORT));
        let proxy: Uri = format!("http://{proxy}").parse().map_err(ProxyError::unreachable)?;
        let stream = if self.scheme().starts_with("socks4") {
            SocksV4::new(proxy, connector()).call(target).await
        } else {
            let mut socks = SocksV5::new(proxy, connector());
            if let Some((user, password)) = self.0.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            socks.call(target).await
        };
        Ok(Box::new(stream.map_err(ProxyError::unreachable)?.into_inner()))
    }

    fn scheme(&self) -> &str {
        self.0.uri().scheme_str().unwrap_or_default()
    }

    fn host(&self) -> &str {
        self.0.uri().host().unwrap_or_default()
    }
}

fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector
}
