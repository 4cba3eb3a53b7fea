//! The extension hosts of a process. Its turns share them, and they end with it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::cache::Slot;
use super::{Fault, Host, HostEnv, Registration, runtime};
use crate::protocol::now_ms;

pub(super) type Registered = (Arc<Registration>, Arc<dyn Host>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    /// Every host is asked.
    Fresh,
}

#[derive(Default)]
pub struct HostPool {
    /// Each group has its own lock: turns that begin together start one host between them, and a slow host holds up
    /// only the turns that need it.
    groups: Mutex<BTreeMap<String, Arc<tokio::sync::Mutex<Group>>>>,
    /// The latest reload generation that a turn has seen, or 0.
    generation: AtomicU64,
}

/// The hosts of one [`Host::group`], by identity.
#[derive(Default)]
struct Group {
    /// A host that is replaced here ends once the last turn lets go of it.
    registered: BTreeMap<String, Registered>,
    failures: BTreeMap<String, (Instant, Fault)>,
}

/// A host that is wanted, and its index in the caller's list.
struct Member {
    index: usize,
    identity: String,
    host: Arc<dyn Host>,
    slot: Slot,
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
        let mut by_group = BTreeMap::<String, Vec<Member>>::new();
        for (index, host) in hosts.into_iter().enumerate() {
            let identity = host.identity();
            let slot = Slot::new(&host_env.home, &identity);
            by_group.entry(host.group()).or_default().push(Member { index, identity, host, slot });
        }

        let mut outcomes = BTreeMap::new();
        let mut to_ask = Vec::new();
        for (name, members) in by_group {
            // A draft's hosts run in it, and so serve one turn alone.
            let group =
                if host_env.is_draft { Arc::default() } else { self.groups.lock().entry(name).or_default().clone() };
            let unlocked = group.try_lock().ok().filter(|_| freshness == Freshness::Cached);
            match unlocked.and_then(|mut group| group.recall_all(&members)) {
                Some(known) => outcomes.extend(members.iter().map(|it| it.index).zip(known.into_iter().map(Ok))),
                None => to_ask.push((group.clone(), members)),
            }
        }
        if !to_ask.is_empty() {
            let asking = to_ask.into_iter().map(move |(group, members)| async move {
                group.lock().await.register(members, freshness, wanted_at).await
            });
            outcomes.extend(runtime::wait_for(join_all(asking)).into_iter().flatten());
        }
        outcomes.into_values().collect()
    }

    /// True for the first caller to see a generation after another.
    pub fn is_newer_generation(&self, generation: u64) -> bool {
        (1..generation).contains(&self.generation.fetch_max(generation, Ordering::SeqCst))
    }

    /// Ends every host, and returns once they have ended. A host that is still starting is left to its supervisor.
    pub fn shut_down(&self) {
        let mut running = Vec::new();
        for group in std::mem::take(&mut *self.groups.lock()).into_values() {
            if let Ok(mut group) = group.try_lock() {
                let hosts = std::mem::take(&mut group.registered).into_values().map(|(_, host)| host);
                running.extend(hosts.filter(|host| host.is_running()));
            }
        }
        if !running.is_empty() {
            runtime::wait_for(async move { drop(join_all(running.iter().map(|host| host.shut_down())).await) });
        }
    }
}

impl Group {
    /// From this process, or else from the cache.
    fn recall(&mut self, Member { identity, host, slot, .. }: &Member) -> Option<Registered> {
        let is_current = |(registration, pooled): &&Registered| {
            registration.dependencies.hold() && pooled.scripts() == host.scripts()
        };
        if let Some(pooled) = self.registered.get(identity).filter(is_current) {
            return Some(pooled.clone());
        }
        let cached = (Arc::new(slot.read()?), host.clone());
        self.registered.insert(identity.clone(), cached.clone());
        Some(cached)
    }

    fn recall_all(&mut self, members: &[Member]) -> Option<Vec<Registered>> {
        members.iter().map(|member| self.recall(member)).collect()
    }

    async fn register(
        &mut self,
        members: Vec<Member>,
        freshness: Freshness,
        wanted_at: Instant,
    ) -> Vec<(usize, Result<Registered, Fault>)> {
        let mut outcomes = Vec::new();
        let mut unknown = Vec::new();
        for member in members {
            // Turns that waited for a host share its failure, or each would wait out its time limit in turn.
            let failure = self.failures.get(&member.identity).filter(|(at, _)| *at > wanted_at).cloned();
            let known = match freshness {
                Freshness::Cached => self.recall(&member).map(Ok).or(failure.map(|(_, fault)| Err(fault))),
                Freshness::Fresh => None,
            };
            match known {
                Some(outcome) => outcomes.push((member.index, outcome)),
                None => unknown.push(member),
            }
        }

        let began = now_ms();
        let answers = join_all(unknown.iter().map(|member| ask(member.host.clone()))).await;
        for (Member { index, identity, slot, .. }, answer) in unknown.into_iter().zip(answers) {
            match &answer {
                Ok((registration, _)) if registration.dependencies.predate(began) => slot.write(registration),
                _ => slot.clear(),
            }
            match &answer {
                Ok(registered) => drop(self.registered.insert(identity, registered.clone())),
                Err(fault) => drop(self.failures.insert(identity, (Instant::now(), fault.clone()))),
            }
            outcomes.push((index, answer));
        }
        outcomes
    }
}

async fn ask(host: Arc<dyn Host>) -> Result<Registered, Fault> {
    let registration = host.register().await;
    if registration.is_err() {
        host.shut_down().await;
    }
    Ok((Arc::new(registration?), host))
}
