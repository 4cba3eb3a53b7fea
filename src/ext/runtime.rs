//! The thread that hosts are served on. They outlive a turn, and so cannot use its runtime.

use std::sync::{LazyLock, mpsc};

use tokio::runtime::Handle;
use tokio::task::JoinHandle;

static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
    let runtime = crate::protocol::new_runtime().expect("the system has room for a runtime");
    let handle = runtime.handle().clone();
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    handle
});

pub fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    RUNTIME.spawn(work)
}

/// For work that opens what must last: pipes, sockets and tasks belong to the runtime that made them.
pub async fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    spawn(work).await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}

/// Blocks the calling thread, which must not be this runtime's own.
pub fn wait_for<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    spawn(async move { sender.send(work.await).ok() });
    receiver.recv().expect("the work does not panic")
}
