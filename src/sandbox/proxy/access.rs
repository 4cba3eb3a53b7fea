//! What the proxy lets pass, and its record of what it did not.

use std::net::SocketAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tracing::debug;

use super::dial::{Route, UserProxy};
use super::error::ProxyError;
use super::target::Target;
use crate::protocol::{Blocked, DeniedHost, Hook};
use crate::sandbox::hosts::{Host, Hosts, is_restricted};

const MAX_DENIED_HOSTS: usize = 50;

pub struct AccessControl {
    /// None if every host is open.
    hosts: Option<Hosts>,
    filters: Vec<Arc<dyn Hook>>,
    denied: Mutex<Vec<DeniedHost>>,
}

impl AccessControl {
    pub fn new(hosts: Option<Hosts>, filters: Vec<Arc<dyn Hook>>) -> Self {
        Self { hosts, filters, denied: Mutex::default() }
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    /// Gives the route to a target that is allowed. `event` is for the filters, and `scheme` chooses among the user's
    /// proxies.
    pub async fn admit(&self, target: &Target, scheme: &str, event: &Value) -> Result<Route, ProxyError> {
        let route = self.find_route(target, scheme, event).await;
        let verdict = match &route {
            Ok(_) => "allowed a host",
            Err(ProxyError::Unlisted(_)) => "denied a host, since it or its address is not listed",
            Err(ProxyError::Filtered(_)) => "denied a host, since a filter blocked the request",
            Err(ProxyError::Unreachable(_) | ProxyError::Malformed(_)) => "could not resolve a host",
        };
        debug!(
            host = recorded(&target.spelling).map(tracing::field::display),
            port = target.port,
            "the proxy {verdict}"
        );
        route
    }

    /// Judges the host, then asks the filters, and only then looks a name up, since a DNS query can leak data too.
    async fn find_route(&self, target: &Target, scheme: &str, event: &Value) -> Result<Route, ProxyError> {
        if self.hosts.as_ref().is_some_and(|hosts| !hosts.allows(&target.host, target.port)) {
            return Err(self.deny(&target.spelling, target.port, "is not listed"));
        }
        self.ask_filters(event).await?;
        let known = target.host.known_addresses();
        let is_local = known.iter().copied().any(is_restricted);
        let proxy = if is_local { None } else { UserProxy::for_target(scheme, target) };
        match proxy {
            Some(proxy) if proxy.resolves_names() => Ok(Route::Proxied(proxy, target.authority())),
            Some(proxy) => Ok(Route::Proxied(proxy, self.resolve(target).await?[0].to_string())),
            None => Ok(Route::Direct(self.resolve(target).await?)),
        }
    }

    pub async fn ask_filters(&self, event: &Value) -> Result<(), ProxyError> {
        for filter in &self.filters {
            filter.guard_network(event).await.map_err(|Blocked(why)| ProxyError::Filtered(why))?;
        }
        Ok(())
    }

    /// The target's addresses that may be dialled: at least one.
    async fn resolve(&self, target: &Target) -> Result<Vec<SocketAddr>, ProxyError> {
        let known = target.host.known_addresses();
        let mut addresses: Vec<SocketAddr> = known.into_iter().map(|address| (address, target.port).into()).collect();
        if addresses.is_empty() {
            addresses.extend(tokio::net::lookup_host(target.authority()).await.map_err(ProxyError::unreachable)?);
        }
        let first = *addresses.first().ok_or_else(|| ProxyError::Unreachable("the name has no address".into()))?;
        addresses.retain(|address| self.hosts.as_ref().is_none_or(|hosts| hosts.may_dial(*address)));
        if addresses.is_empty() {
            let fault = format!("is where {} leads, and such an address must be listed itself", target.host);
            return Err(self.deny(&first.ip().to_string(), target.port, &fault));
        }
        Ok(addresses)
    }

    fn deny(&self, host: &str, port: u16, fault: &str) -> ProxyError {
        self.note_denied(host, Some(port));
        let entry = recorded(host).map(|host| host.with_port(Some(port))).unwrap_or_default();
        ProxyError::Unlisted(format!("vis's sandbox: {entry} {fault}; --allow-host {entry} would allow it"))
    }

    pub fn note_denied(&self, host: &str, port: Option<u16>) {
        let Some(host) = recorded(host) else { return };
        let port = port.filter(|port| *port != 0);
        let flag = format!("--allow-host {}", host.with_port(port));
        let mut denied = self.denied.lock();
        if denied.len() < MAX_DENIED_HOSTS && !denied.iter().any(|known| known.flag.eq_ignore_ascii_case(&flag)) {
            denied.push(DeniedHost { host: host.to_string(), port, flag });
        }
    }

    pub fn denied(&self) -> Vec<DeniedHost> {
        self.denied.lock().clone()
    }
}

/// A denied host as it is shown. A name keeps its letter case, or a secret in it would escape redaction.
fn recorded(spelling: &str) -> Option<Host> {
    let as_written = spelling.trim_end_matches('.');
    Some(match Host::parse(spelling)? {
        Host::Name(name) if name.eq_ignore_ascii_case(as_written) => Host::Name(as_written.to_owned()),
        // Connecting to the unspecified address reaches loopback.
        Host::Address(address) if address.is_unspecified() => Host::Name("localhost".into()),
        host => host,
    })
}
