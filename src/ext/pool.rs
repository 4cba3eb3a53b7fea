//! The extension hosts of a process. Its turns share them, and they end with it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::cache::CacheFile;
use super::{Fault, Host, HostEnv, Registration, runtime};
use crate::protocol::now_ms;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    /// Every host is asked.
    Fresh,
}

/// A registration, and the host that serves it.
#[derive(Clone)]
pub(super) struct Registered {
    pub registration: Arc<Registration>,
    pub host: Arc<dyn Host>,
    /// Where the registration came from, for the debug log: `pool`, `cache` or `host`.
    pub from: &'static str,
}

#[derive(Default)]
pub struct HostPool {
    groups: Mutex<BTreeMap<String, Arc<HostGroup>>>,
    /// The latest reload generation that a turn has seen, or 0.
    generation: AtomicU64,
}

/// The hosts of one [`Host::group`].
#[derive(Default)]
struct HostGroup {
    /// Held for writing while hosts are asked: turns that begin together start one host between them, and a slow host
    /// holds up only the turns that need it.
    asking: tokio::sync::RwLock<()>,
    /// By identity. A host that is replaced here ends once the last turn lets go of it.
    registered: Mutex<BTreeMap<String, Registered>>,
    /// When and how each host last failed to register, by identity.
    failures: Mutex<BTreeMap<String, (Instant, Fault)>>,
}

/// A host whose registration is wanted.
struct WantedHost {
    /// In the caller's list.
    index: usize,
    identity: String,
    host: Arc<dyn Host>,
    cache_file: CacheFile,
}

impl HostPool {
    /// Each host's registration: from this process, from the cache, or else from the hosts, side by side.
    pub(super) fn register(
        &self,
        hosts: Vec<Arc<dyn Host>>,
        host_env: &HostEnv,
        freshness: Freshness,
    ) -> Vec<Result<Registered, Fault>> {
        let wanted_at = Instant::now();
        let mut by_group = BTreeMap::<String, Vec<WantedHost>>::new();
        for (index, host) in hosts.into_iter().enumerate() {
            let identity = host.identity();
            let cache_file = CacheFile::new(&host_env.home, &identity);
            by_group.entry(host.group()).or_default().push(WantedHost { index, identity, host, cache_file });
        }

        let mut outcomes = BTreeMap::new();
        let mut to_ask = Vec::new();
        for (name, wanted) in by_group {
            // A draft's hosts run in it, and so serve one turn alone.
            let group =
                if host_env.is_draft { Arc::default() } else { self.groups.lock().entry(name).or_default().clone() };
            let known = match freshness {
                Freshness::Cached => group.recall_all(&wanted),
                Freshness::Fresh => None,
            };
            match known {
                Some(known) => outcomes.extend(wanted.iter().map(|it| it.index).zip(known.into_iter().map(Ok))),
                None => to_ask.push(async move { group.register(wanted, freshness, wanted_at).await }),
            }
        }
        if !to_ask.is_empty() {
            outcomes.extend(runtime::wait_for(join_all(to_ask)).into_iter().flatten());
        }
        outcomes.into_values().collect()
    }

    /// True for the first caller to see a generation after another.
    pub fn is_newer_generation(&self, generation: u64) -> bool {
        (1..generation).contains(&self.generation.fetch_max(generation, Ordering::SeqCst))
    }

    /// Ends every host, and returns once they have ended. A host that is still starting is left to its supervisor.
    pub fn shut_down(&self) {
        let groups = std::mem::take(&mut *self.groups.lock());
        let mut running = Vec::new();
        for group in groups.into_values() {
            let registered = std::mem::take(&mut *group.registered.lock());
            running.extend(registered.into_values().map(|it| it.host).filter(|host| host.is_running()));
        }
        if !running.is_empty() {
            runtime::wait_for(async move { drop(join_all(running.iter().map(|host| host.shut_down())).await) });
        }
    }
}

impl HostGroup {
    /// None if a host must be asked, or is being asked now. Nothing is pooled then: hosts that share a process must
    /// enter the pool together, or those of two turns could be mixed.
    fn recall_all(&self, wanted: &[WantedHost]) -> Option<Vec<Registered>> {
        let _not_asking = self.asking.try_read().ok()?;
        let mut pooled = self.registered.lock();
        let known: Vec<_> = wanted.iter().map(|it| it.recall(&pooled)).collect::<Option<_>>()?;
        pooled.extend(wanted.iter().map(|it| it.identity.clone()).zip(known.iter().cloned()));
        Some(known)
    }

    /// Asks the hosts that are not known. Gives each outcome with its host's index.
    async fn register(
        &self,
        wanted: Vec<WantedHost>,
        freshness: Freshness,
        wanted_at: Instant,
    ) -> Vec<(usize, Result<Registered, Fault>)> {
        let _asking = self.asking.write().await;
        let began = now_ms();
        let outcomes = join_all(wanted.iter().map(|it| self.recall_or_ask(it, freshness, wanted_at, began))).await;
        for (wanted, outcome) in wanted.iter().zip(&outcomes) {
            if let Ok(registered) = outcome {
                self.registered.lock().insert(wanted.identity.clone(), registered.clone());
            }
        }
        wanted.iter().map(|it| it.index).zip(outcomes).collect()
    }

    /// `began` is a time, in ms, before any host of the group read its files.
    async fn recall_or_ask(
        &self,
        wanted: &WantedHost,
        freshness: Freshness,
        wanted_at: Instant,
        began: i64,
    ) -> Result<Registered, Fault> {
        if freshness == Freshness::Cached {
            if let Some(known) = wanted.recall(&self.registered.lock()) {
                return Ok(known);
            }
            // Turns that waited for a host share its failure, or each would wait out its time limit in turn.
            if let Some((failed_at, fault)) = self.failures.lock().get(&wanted.identity)
                && *failed_at > wanted_at
            {
                return Err(fault.clone());
            }
        }
        match wanted.host.register().await {
            Ok(registration) => {
                if registration.dependencies.predate(began) {
                    wanted.cache_file.write(&registration);
                } else {
                    wanted.cache_file.clear();
                }
                self.failures.lock().remove(&wanted.identity);
                Ok(Registered { registration: Arc::new(registration), host: wanted.host.clone(), from: "host" })
            }
            Err(fault) => {
                wanted.host.shut_down().await;
                wanted.cache_file.clear();
                self.failures.lock().insert(wanted.identity.clone(), (Instant::now(), fault.clone()));
                Err(fault)
            }
        }
    }
}

impl WantedHost {
    /// The registration from this process, or else from the cache.
    fn recall(&self, pooled: &BTreeMap<String, Registered>) -> Option<Registered> {
        if let Some(known) = pooled.get(&self.identity)
            && known.registration.dependencies.are_unchanged()
            && known.host.scripts() == self.host.scripts()
        {
            return Some(Registered { from: "pool", ..known.clone() });
        }
        Some(Registered { registration: Arc::new(self.cache_file.read()?), host: self.host.clone(), from: "cache" })
    }
}
