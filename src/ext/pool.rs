//! The hosts of this process. Its turns share them, and they end with it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};

use super::cache::Slot;
use super::{Fault, Freshness, Host, Registration, Surroundings, runtime};
use crate::protocol::now_ms;

pub(super) type Registered = (Arc<Registration>, Arc<dyn Host>);

/// By identity. A host that is replaced here ends once the last turn lets go of it.
static POOL: Mutex<BTreeMap<String, Registered>> = Mutex::new(BTreeMap::new());

fn pool() -> MutexGuard<'static, BTreeMap<String, Registered>> {
    POOL.lock()
}

/// Each host's registration: from this process, from the cache, or else from the hosts, side by side.
pub(super) fn register(
    hosts: Vec<Arc<dyn Host>>,
    surroundings: &Surroundings,
    freshness: Freshness,
) -> Vec<Result<Registered, Fault>> {
    // Held throughout, so that turns which begin together start one host between them.
    let mut shared = pool();
    // A draft's hosts run in it, and so serve one turn alone.
    let pool = if surroundings.is_draft { &mut BTreeMap::new() } else { &mut *shared };
    let identities: Vec<_> = hosts.iter().map(|host| host.identity()).collect();
    let slot = |identity: &str| Slot::new(&surroundings.home, identity);
    let recall = |(identity, host): (&String, &Arc<dyn Host>)| {
        let held = pool.get(identity).filter(|(registration, _)| registration.dependencies.hold()).cloned();
        let held = held.filter(|(_, pooled)| pooled.scripts() == host.scripts());
        held.or_else(|| Some((Arc::new(slot(identity).read()?), host.clone())))
    };
    let known: Vec<_> =
        identities.iter().zip(&hosts).map(|pair| (freshness == Freshness::Cached).then(|| recall(pair))?).collect();
    let unknown: Vec<_> = hosts.into_iter().zip(&known).filter(|(_, known)| known.is_none()).map(|it| it.0).collect();

    let began = now_ms();
    let asked = (!unknown.is_empty()).then(|| runtime::wait_for(join_all(unknown.into_iter().map(ask))));
    let mut asked = asked.unwrap_or_default().into_iter();
    let mut settle = |identity: &str| {
        let outcome = asked.next().expect("each unknown host was asked");
        match &outcome {
            Ok((registration, _)) if registration.dependencies.predate(began) => slot(identity).write(registration),
            _ => slot(identity).clear(),
        }
        outcome
    };
    let outcomes = identities.into_iter().zip(known).map(|(identity, known)| {
        let outcome = known.map_or_else(|| settle(&identity), Ok);
        outcome.inspect(|registered| drop(pool.insert(identity, registered.clone())))
    });
    outcomes.collect()
}

async fn ask(host: Arc<dyn Host>) -> Result<Registered, Fault> {
    let registration = host.register().await;
    if registration.is_err() {
        host.shut_down().await;
    }
    Ok((Arc::new(registration?), host))
}

/// Ends every host, and returns once they have ended. A second call finds nothing to do.
pub fn shut_down() {
    let hosts = std::mem::take(&mut *pool()).into_values().map(|(_, host)| host);
    let running: Vec<_> = hosts.filter(|host| host.is_running()).collect();
    if !running.is_empty() {
        runtime::wait_for(async move { drop(join_all(running.iter().map(|host| host.shut_down())).await) });
    }
}

/// True for the first caller in this process to see a generation after another.
pub fn is_newer_generation(generation: u64) -> bool {
    static SEEN: AtomicU64 = AtomicU64::new(0);
    (1..generation).contains(&SEEN.fetch_max(generation, Ordering::SeqCst))
}
