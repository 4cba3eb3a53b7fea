//! The threads that run a batch's jobs.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Builder;

use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};

use crate::app::{STACK_BYTES, allow_descriptors, block_on, reusing_connections};
use crate::protocol::{Cancel, Context, Kind, Result};

const DESCRIPTORS_PER_WORKER: u64 = 32;
/// For the store, the streams, and extensions' hosts.
const SHARED_DESCRIPTORS: u64 = 64;

/// How many of `wanted` turns can run at once within the limit on open files, which this raises if it may.
pub fn affordable_width(wanted: usize) -> usize {
    allow_descriptors(256 + wanted as u64 * DESCRIPTORS_PER_WORKER);
    let spare = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).saturating_sub(SHARED_DESCRIPTORS);
    (spare / DESCRIPTORS_PER_WORKER).clamp(1, wanted as u64) as usize
}

/// Does `work` for each job, `width` at a time, until the jobs run out or `cancel` fires. Jobs
/// are read only a little ahead, on a thread that is not waited for, since it may be stuck on stdin.
pub fn run_jobs<J: Send + 'static>(
    jobs: impl Iterator<Item = J> + Send + 'static,
    width: usize,
    cancel: &Cancel,
    work: impl Fn(J) + Sync,
) -> Result<()> {
    let doing = || format!("cannot start {width} workers");
    let (sender, receiver) = sync_channel(width.min(16));
    let (waker, waited_for) = (sender.clone(), cancel.clone());
    let wake = move || block_on(async { Ok(waited_for.cancelled().await) }).map(|_| waker.send(None).is_ok());
    Builder::new().spawn(wake).or_kind(Kind::Io, doing)?;
    let feed = move || jobs.map(Some).chain([None]).all(|job| sender.send(job).is_ok());
    Builder::new().stack_size(STACK_BYTES).spawn(feed).or_kind(Kind::Io, doing)?;

    let queue = Mutex::new(Some(receiver));
    let worker = || reusing_connections(|| std::iter::from_fn(|| next_job(&queue, cancel)).for_each(&work));
    std::thread::scope(|scope| {
        let started = (0..width).map(|_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker));
        // Where the system grants fewer threads, those do all the work.
        started.reduce(Result::or).map_or(Ok(()), |any| any.map(drop)).or_kind(Kind::Io, doing)
    })
}

/// A None in the queue ends it for every worker.
fn next_job<J>(queue: &Mutex<Option<Receiver<Option<J>>>>, cancel: &Cancel) -> Option<J> {
    let mut queue = queue.lock();
    let job = queue.as_ref()?.recv().ok().flatten().filter(|_| cancel.reason().is_none());
    queue.take_if(|_| job.is_none());
    job
}
