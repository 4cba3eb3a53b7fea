//! HTTP clients that honour the environment's proxies and certificates.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Url, redirect};

use crate::net::tls;
use crate::protocol::{Context, Kind, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REDIRECTS: usize = 10;

thread_local! {
    /// The clients by origin. None unless the thread keeps its clients.
    static KEPT: RefCell<Option<HashMap<String, Client>>> = const { RefCell::new(None) };
}

/// Only a thread that keeps one runtime may keep its clients, since that runtime drives their connections.
pub(crate) fn keep_clients(are_kept: bool) {
    KEPT.set(are_kept.then(HashMap::new));
}

/// A [`confined_client`], and whether it may have a connection already.
pub(super) fn provider_client(url: &Url) -> Result<(Client, bool)> {
    KEPT.with_borrow_mut(|kept| {
        let Some(kept) = kept else { return Ok((confined_client(url)?, false)) };
        let origin = url.origin().ascii_serialization();
        match kept.get(&origin) {
            Some(client) => Ok((client.clone(), true)),
            None => Ok((kept.entry(origin).or_insert(confined_client(url)?).clone(), false)),
        }
    })
}

/// A client for public files at `url`. It follows redirects to other hosts.
pub(crate) fn client(url: &Url) -> Result<Client> {
    build(url, redirect::Policy::limited(MAX_REDIRECTS))
}

/// A client for requests that carry keys or prompts: they never leave the origin of `url`.
pub(crate) fn confined_client(url: &Url) -> Result<Client> {
    let origin = url.origin();
    let policy = redirect::Policy::custom(move |attempt| {
        // The other redirects turn a POST into a GET.
        let keeps_body = matches!(attempt.status().as_u16(), 307 | 308);
        if keeps_body && attempt.url().origin() == origin && attempt.previous().len() < MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    build(url, policy)
}

fn build(url: &Url, redirects: redirect::Policy) -> Result<Client> {
    let doing = || "cannot set up HTTP".to_owned();
    let builder = ClientBuilder::new()
        .tls_backend_preconfigured(tls::config().or_kind(Kind::Io, doing)?)
        .user_agent(concat!("vis/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .referer(false)
        // A bare container has no /etc/hosts.
        .resolve_to_addrs("localhost", &[(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()])
        .tcp_nodelay(true)
        .connect_timeout(CONNECT_TIMEOUT);
    let builder = if is_loopback(url) { builder.no_proxy() } else { builder };
    builder.build().or_kind(Kind::Io, doing)
}

/// The URL without the parts that may hold a secret.
pub(super) fn public_url(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

/// What is at the bottom of a failed request. reqwest's own words above it may quote the URL, which may hold a key.
pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}
