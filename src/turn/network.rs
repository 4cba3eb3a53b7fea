//! The proxies of a turn's commands, and what the user is told of the hosts that they denied.

use std::sync::Arc;

use crate::protocol::{DeniedHost, Hook, Level};
use crate::sandbox::{Hosts, Proxy};
use crate::secret::Redactor;

/// The rest are only in the record's `denied_hosts`.
const MAX_FLAGS_IN_WARNING: usize = 10;

/// A turn has two, since its checks may run at a wider level than its tools.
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
