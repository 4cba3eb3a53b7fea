//! Many turns at once in one process. Each has a thread, and all share one connection to the store.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Builder;

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::runtime::{block_on, keeping_connections};
use super::{Engine, Observer, Submission, Target, TurnRequest};
use crate::protocol::{Cancel, Context, Kind, Result, Turn};
use crate::store::Store;

/// What the main thread has, which a single turn runs on.
pub(super) const STACK_BYTES: usize = 8 << 20;
const DESCRIPTORS_PER_WORKER: u64 = 32;
/// For the store, the streams, and extensions' hosts.
const SHARED_DESCRIPTORS: u64 = 64;

/// The connection that turns are stored through. Outside a batch, each has its own.
#[derive(Default)]
pub(super) struct TurnStore {
    is_shared: bool,
    open: Option<Store>,
}

impl Engine {
    pub(super) fn storing_turns_in(self, store: Store) -> Self {
        Self { turn_store: Mutex::new(TurnStore { is_shared: true, open: Some(store) }), ..self }
    }

    pub(super) fn store_for(&self, target: &Target) -> Result<Store> {
        let mut shared = self.turn_store.lock();
        match (target, &shared.open) {
            (Target::Ephemeral, _) => Store::in_memory(),
            (_, Some(store)) => Ok(store.clone()),
            _ if shared.is_shared => Ok(shared.open.insert(Store::open(&self.home)?).clone()),
            (Target::New | Target::Named(_), None) => Store::open(&self.home),
            (Target::Existing(_) | Target::Latest, None) => Store::open_existing(&self.home),
        }
    }

    /// How many of `wanted` turns can run at once within the limit on open files, which this raises if it may.
    pub fn affordable_width(wanted: usize) -> usize {
        allow_descriptors(256 + wanted as u64 * DESCRIPTORS_PER_WORKER);
        let spare = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).saturating_sub(SHARED_DESCRIPTORS);
        (spare / DESCRIPTORS_PER_WORKER).clamp(1, wanted as u64) as usize
    }

    /// Does `work` for each job, `width` at a time, until the jobs run out or `cancel` fires. Jobs
    /// are read only a little ahead, on a thread that is not waited for, since it may be stuck on stdin.
    pub fn work_through<J: Send + 'static>(
        &self,
        jobs: impl Iterator<Item = J> + Send + 'static,
        width: usize,
        cancel: &Cancel,
        work: impl Fn(J) + Sync,
    ) -> Result<()> {
        self.turn_store.lock().is_shared = true;
        let doing = || format!("cannot start {width} workers");
        let (sender, receiver) = sync_channel(width.min(16));
        let (waker, waited_for) = (sender.clone(), cancel.clone());
        let wake = move || block_on(async { Ok(waited_for.cancelled().await) }).map(|_| waker.send(None).is_ok());
        Builder::new().spawn(wake).or_kind(Kind::Io, doing)?;
        let feed = move || jobs.map(Some).chain([None]).all(|job| sender.send(job).is_ok());
        Builder::new().stack_size(STACK_BYTES).spawn(feed).or_kind(Kind::Io, doing)?;

        let queue = Mutex::new(Some(receiver));
        let worker = || keeping_connections(|| std::iter::from_fn(|| next_job(&queue, cancel)).for_each(&work));
        std::thread::scope(|scope| {
            let started = (0..width).map(|_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker));
            // Where the system grants fewer threads, those do all the work.
            started.reduce(Result::or).map_or(Ok(()), |any| any.map(drop)).or_kind(Kind::Io, doing)
        })
    }

    /// Runs a request to its end, or gives the turn that its idempotency key stands for.
    pub fn run_job(&self, request: TurnRequest, cancel: &Cancel, observer: Observer) -> Result<Turn> {
        match self.submit(request)? {
            Submission::New(runner) => Ok(runner.run(&cancel.child(), observer)),
            Submission::Known(replay) => match replay.record()? {
                turn if turn.status.is_final() => Ok(turn),
                _ => replay.follow(&mut |_| Ok(())),
            },
        }
    }
}

/// A None in the queue ends it for every worker.
fn next_job<J>(queue: &Mutex<Option<Receiver<Option<J>>>>, cancel: &Cancel) -> Option<J> {
    let mut queue = queue.lock();
    let job = queue.as_ref()?.recv().ok().flatten().filter(|_| cancel.reason().is_none());
    queue.take_if(|_| job.is_none());
    job
}

/// The usual limit of 1,024 is reached by about a hundred workers.
pub(super) fn allow_descriptors(wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum });
    }
}
