//! The async runtime that a turn runs on.

use std::cell::RefCell;

use tokio::runtime::Runtime;

use crate::protocol::{Result, new_runtime};
use crate::provider;

thread_local! {
    static KEPT: RefCell<Option<Runtime>> = const { RefCell::new(None) };
}

/// Runs `work` on the thread's kept runtime or else a new one, and does not wait for what that leaves behind.
pub(super) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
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
pub(super) fn keeping_connections(work: impl FnOnce()) {
    KEPT.set(new_runtime().ok());
    provider::http::keep_clients(KEPT.with_borrow(Option::is_some));
    work();
    provider::http::keep_clients(false);
    KEPT.take().into_iter().for_each(Runtime::shutdown_background);
}
