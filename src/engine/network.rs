//! Which hosts a turn's commands may reach, and what the model and the user are told of that.

use std::sync::Arc;

use super::TurnRequest;
use crate::protocol::{DeniedHost, Hook, Level, Result};
use crate::sandbox::{Hosts, Proxy};
use crate::secret::Redactor;
use crate::settings::{Settings, keys};

/// The rest are only in the record's `denied_hosts`.
const MAX_FLAGS_IN_WARNING: usize = 10;

impl TurnRequest {
    /// The request's hosts and the setting's, less those beyond its ceiling.
    pub fn listed_hosts(&self, settings: &Settings) -> Result<Hosts> {
        let hosts: Hosts = [Hosts::parse(settings.get(keys::SANDBOX_HOSTS).unwrap_or_default())?, self.hosts.clone()]
            .into_iter()
            .collect();
        Ok(match &self.host_ceiling {
            Some(ceiling) => hosts.within(ceiling),
            None => hosts,
        })
    }
}

/// A turn has two, since its checks may run at a wider level than its tools.
#[derive(Clone)]
pub(super) struct Proxies {
    to_listed_hosts: Arc<Proxy>,
    to_any_host: Arc<Proxy>,
}

impl Proxies {
    pub fn new(hosts: &Hosts, hooks: &[Arc<dyn Hook>]) -> Self {
        let filters: Vec<_> = hooks.iter().filter(|hook| hook.guards_network()).cloned().collect();
        Self {
            to_listed_hosts: Arc::new(Proxy::new(Some(hosts.clone()), filters.clone())),
            to_any_host: Arc::new(Proxy::new(None, filters)),
        }
    }

    /// The proxy of a sandbox at `level`.
    pub fn at(&self, level: Level) -> Arc<Proxy> {
        if level < Level::Network { self.to_listed_hosts.clone() } else { self.to_any_host.clone() }
    }

    /// Commands chose these names, so they may hold secrets.
    pub fn denied(&self, redactor: &Redactor) -> Vec<DeniedHost> {
        let mut denied = self.to_listed_hosts.denied();
        for entry in &mut denied {
            redactor.clean(&mut entry.host);
            redactor.clean(&mut entry.flag);
        }
        denied
    }
}

/// For the system prompt.
pub(super) fn instruction(hosts: &Hosts, level: Level) -> Option<String> {
    (level < Level::Network && !hosts.is_empty()).then(|| {
        format!(
            "Commands can reach these hosts and no others: {hosts}. Listed loopback addresses are reached directly, \
             and the rest through the proxy that $https_proxy names."
        )
    })
}

/// Warns of a flag that limits nothing. Hosts under a ceiling were not given for this turn.
pub(super) fn unused_flag_warning(request: &TurnRequest, level: Level) -> Option<String> {
    (level >= Level::Network && !request.hosts.is_empty() && request.host_ceiling.is_none()).then(|| {
        "--allow-host limits nothing at --allow network or all, where every host is open: use --allow write".to_owned()
    })
}

pub(super) fn denial_warning(denied: &[DeniedHost]) -> Option<String> {
    let flags: Vec<_> = denied.iter().take(MAX_FLAGS_IN_WARNING).map(|entry| entry.flag.as_str()).collect();
    let others = match denied.len() - flags.len() {
        0 => String::new(),
        count => format!(", and {count} more in the record's `denied_hosts`"),
    };
    (!flags.is_empty()).then(|| {
        format!(
            "commands were denied hosts, which these flags would allow: {}{others}; `--allow network` allows all",
            flags.join(" ")
        )
    })
}
