//! The threads that the local model's slow work runs on.

use tokio::sync::oneshot;

use crate::protocol::{Context, Kind, Result};
use crate::settings::variable;

const MAX_THREADS: usize = 8;

/// The threads among which the forward pass is divided.
pub(super) fn inference_pool() -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count()).build();
    pool.or_kind(Kind::Io, || "cannot start the local model's threads".into())
}

/// One thread for each physical core that the process may use: a second would only compete with the first.
fn thread_count() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let default = || num_cpus::get_physical().clamp(1, allowed);
    variable("RAYON_NUM_THREADS").and_then(|count| count.parse().ok()).unwrap_or_else(default)
}

/// Runs `work` on a thread that, unlike tokio's blocking ones, never holds up the exit of the process.
pub(super) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    let thread = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    thread.or_kind(Kind::Io, || "cannot start a thread for the local model".into())?;
    outcome.await.or_kind(Kind::Io, || "the local model's thread died".into())
}
