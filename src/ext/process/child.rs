//! A process that serves vis for a while, under a supervisor that ends it and all that it starts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{Notify, watch};

use crate::ext::runtime;
use crate::process::{Exit, Launch, Running, Streams, Supervisor};
use crate::sandbox::View;

const LOG_BYTES: usize = 4096;
const LOG_LINES: usize = 6;
/// A process closes its streams a moment before it is seen to have ended.
const EXIT_LAG: Duration = Duration::from_millis(500);

/// Dropping it ends the process.
pub struct Child {
    /// What the debug log calls it.
    pub name: String,
    /// How it ended, once it has.
    ending: watch::Receiver<Option<String>>,
    stop: Arc<Notify>,
    printed: Arc<AtomicUsize>,
}

impl Child {
    /// Runs `program`, an absolute path, unconfined. Call this on [`runtime`].
    pub fn spawn(
        name: String,
        program: &Path,
        arguments: &[&str],
        variables: BTreeMap<OsString, OsString>,
        cwd: &Path,
        view: Option<&View>,
        streams: Streams,
    ) -> io::Result<Self> {
        let mut supervisor = Supervisor::start()?;
        if let Some(view) = view {
            supervisor.join(view)?;
        }
        let running = supervisor.spawn(&Launch::new(program, arguments, variables, cwd), streams)?;
        Ok(Self::watch(name, running, supervisor))
    }

    /// `owner` is dropped once the process has ended, and may block.
    pub(crate) fn watch(name: String, mut running: Running, owner: impl Send + 'static) -> Self {
        let (ended, ending) = watch::channel(None);
        let stop = Arc::new(Notify::new());
        let printed = Arc::<AtomicUsize>::default();
        let child = Self { name: name.clone(), ending, stop: stop.clone(), printed: printed.clone() };
        runtime::spawn(async move {
            let mut log = Vec::new();
            let mut keep_tail = |bytes: &[u8]| {
                printed.fetch_add(bytes.len(), Ordering::Relaxed);
                log.extend_from_slice(&bytes[bytes.len().saturating_sub(LOG_BYTES)..]);
                log.drain(..log.len().saturating_sub(LOG_BYTES));
            };
            let exit = tokio::select! {
                exit = running.wait(&mut keep_tail) => Some(exit),
                () = stop.notified() => None,
            };
            if exit.is_none() {
                running.kill(&mut keep_tail).await;
            }
            let _ = tokio::task::spawn_blocking(move || drop(owner)).await;
            let how = match exit {
                Some(Exit::Code(code)) => format!("exited with code {code}"),
                Some(Exit::Signal(signal)) => format!("was killed by signal {signal}"),
                None => "was stopped".into(),
            };
            tracing::debug!(host = name, how, "a host ended");
            ended.send_replace(Some(with_last_lines(how, &log)));
        });
        child
    }

    /// How many bytes it has printed since this was last asked.
    pub fn take_printed(&self) -> usize {
        self.printed.swap(0, Ordering::Relaxed)
    }

    pub fn has_ended(&self) -> bool {
        self.ending.borrow().is_some()
    }

    /// Waits until nothing of it is left, and says how it ended, as in "exited with code 1".
    async fn ended(&self) -> String {
        let mut ending = self.ending.clone();
        let words = ending.wait_for(Option::is_some).await.ok().and_then(|words| words.clone());
        words.unwrap_or_else(|| "has ended".into())
    }

    /// Gives it `grace` to exit by itself, and then ends it. Says how it ended.
    pub async fn stop(&self, grace: Duration) -> String {
        if tokio::time::timeout(grace, self.ended()).await.is_err() {
            self.stop.notify_one();
        }
        self.ended().await
    }

    /// Says how a process ended whose stream has closed, and ends it if it lingers.
    pub async fn wait_for_exit(&self) -> String {
        self.stop(EXIT_LAG).await
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop.notify_one();
    }
}

/// For `Channel::start`: spawns one of our hosts unconfined, with these variables. It starts in `/`, since a version
/// manager's shim obeys files in the working folder. The host enters that folder itself.
pub fn unconfined(
    name: String,
    variables: BTreeMap<OsString, OsString>,
    view: Option<Arc<View>>,
) -> impl FnOnce(&Path, &[&str], Streams) -> io::Result<Child> + Send + 'static {
    move |program, arguments, streams| {
        Child::spawn(name, program, arguments, variables, "/".as_ref(), view.as_deref(), streams)
    }
}

fn with_last_lines(how: String, log: &[u8]) -> String {
    match last_lines(log) {
        last if last.is_empty() => how,
        last => format!("{how}; it last printed: {last}"),
    }
}

pub fn last_lines(log: &[u8]) -> String {
    let log = String::from_utf8_lossy(&log[log.len().saturating_sub(LOG_BYTES)..]);
    let lines: Vec<_> = log.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].join("\n")
}
