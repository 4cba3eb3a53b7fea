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

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::atomic::AtomicBool;

    use async_trait::async_trait;
    use serde_json::Value;

    use super::*;
    use crate::ext::CommandOutcome;
    use crate::ext::fault_reporter::HostStatus;
    use crate::protocol::{Call, Cancel, Services, ToolOutput};

    const GROUP: &str = "shared";

    struct FakeHost {
        identity: &'static str,
        is_running: AtomicBool,
    }

    impl HostStatus for FakeHost {
        fn is_running(&self) -> bool {
            self.is_running.load(Ordering::SeqCst)
        }
    }

    #[async_trait]
    impl Host for FakeHost {
        fn identity(&self) -> String {
            self.identity.into()
        }

        fn group(&self) -> String {
            GROUP.into()
        }

        async fn register(&self) -> Result<Registration, Fault> {
            self.is_running.store(true, Ordering::SeqCst);
            Ok(Registration::default())
        }

        async fn call_tool(
            &self,
            _: &Registration,
            _: &str,
            _: Value,
            _: &Call<'_>,
            _: &Arc<dyn Services>,
        ) -> Result<ToolOutput, Fault> {
            unreachable!()
        }

        async fn run_command(
            &self,
            _: &Registration,
            _: &str,
            _: &str,
            _: &Cancel,
            _: &Arc<dyn Services>,
        ) -> Result<CommandOutcome, Fault> {
            unreachable!()
        }

        async fn shut_down(&self) {
            self.is_running.store(false, Ordering::SeqCst);
        }
    }

    fn wanted(home: &Path, identity: &'static str) -> WantedHost {
        let host = Arc::new(FakeHost { identity, is_running: false.into() });
        WantedHost { index: 0, identity: identity.into(), host, cache_file: CacheFile::new(home, identity) }
    }

    #[test]
    fn a_running_host_is_shut_down_while_its_group_is_being_asked() {
        let home = tempfile::tempdir().unwrap();
        let pool = HostPool::default();
        let group = pool.groups.lock().entry(GROUP.into()).or_default().clone();
        let first = wanted(home.path(), "first");
        let host = first.host.clone();
        let asked = group.clone();
        runtime::wait_for(async move { asked.register(vec![first], Freshness::Fresh, Instant::now()).await });
        assert!(host.is_running());

        let _asking = group.asking.try_write().unwrap();
        pool.shut_down();
        assert!(!host.is_running());
    }

    #[test]
    fn a_group_that_is_only_partly_cached_pools_none_of_its_hosts() {
        let home = tempfile::tempdir().unwrap();
        let group = HostGroup::default();
        let both = [wanted(home.path(), "first"), wanted(home.path(), "second")];
        both[0].cache_file.write(&Registration::default());
        assert!(group.recall_all(&both).is_none());
        assert!(group.registered.lock().is_empty());

        both[1].cache_file.write(&Registration::default());
        let origins = || group.recall_all(&both).unwrap().iter().map(|it| it.from).collect::<Vec<_>>();
        assert_eq!(origins(), ["cache"; 2]);
        assert_eq!(origins(), ["pool"; 2]);
    }
}
