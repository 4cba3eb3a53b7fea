//! What a turn runs on: its async runtime, its stack and its file descriptors.

use std::cell::RefCell;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::runtime::Runtime;

use crate::protocol::{Result, new_runtime};
use crate::provider;

/// For a thread that runs a turn: as much as the main thread has.
pub const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static KEPT: RefCell<Option<Runtime>> = const { RefCell::new(None) };
}

/// Runs `work` on the thread's kept runtime or else a new one, and does not wait for what that leaves behind.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    KEPT.with_borrow(|kept| match kept {
        Some(runtime) => runtime.block_on(work),
        None => {
            let runtime = new_runtime()?;
            let outcome = runtime.block_on(work);
            runtime.shutdown_background();
            outcome
        }
    })
}

/// The turns that `work` submits and runs on this thread share a runtime, and so their connections to a provider.
pub fn reusing_connections(work: impl FnOnce()) {
    KEPT.set(new_runtime().ok());
    provider::http::keep_clients(KEPT.with_borrow(Option::is_some));
    work();
    provider::http::keep_clients(false);
    if let Some(runtime) = KEPT.take() {
        runtime.shutdown_background();
    }
}

/// Raises the limit on open files as far towards `wanted` as it may. The usual 1,024 is reached by about a hundred turns.
pub fn allow_descriptors(wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum });
    }
}
