//! The client of our own hosts. Frames are JSON lines on a socket that the host has as descriptor 3,
//! so nothing that an extension prints or reads can touch them.
//!
//! Either side sends requests `{id, method, params}`, answered by `{id, result}` or
//! `{id, error: TEXT}`, and notifications, which have no `id`. A frame from the host that belongs
//! to one of our requests names it as `parent`. We begin with the request `hello {protocol}`, may
//! notify `cancel {id}`, and close the socket to make the host exit.

use std::collections::HashMap;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc;

use super::{Child, Frames};
use crate::ext::fault::{Fault, RequestError, Timeout};
use crate::ext::runtime;
use crate::process::Streams;

const PROTOCOL: u64 = 1;
/// A host that sends faster than its frames are handled is made to wait.
const QUEUED_FRAMES: usize = 256;
const FLOOD_BYTES: usize = 1 << 20;
const EXIT_GRACE: Duration = Duration::from_secs(1);

/// Answers what a host asks of vis.
#[async_trait]
pub trait Callbacks: Send + Sync {
    /// Several may be under way at once. No deadline runs meanwhile.
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String>;

    /// Comes in order, and before the reply that follows it.
    fn notice(&self, method: &str, params: Value);

    /// Whether the host is known to be at work, though it sends nothing. No deadline passes meanwhile.
    fn is_host_at_work(&self) -> bool {
        false
    }
}

#[derive(Deserialize)]
pub struct Frame {
    id: Option<u64>,
    parent: Option<u64>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
    error: Option<String>,
}

/// Dropping it ends the host.
pub struct Channel {
    child: Child,
    /// None closes the socket.
    outgoing: mpsc::UnboundedSender<Option<String>>,
    /// The requests under way, by id. None once the host's side has closed.
    waiting: Mutex<Option<HashMap<u64, mpsc::Sender<Frame>>>>,
    next_id: AtomicU64,
    /// How the host broke the protocol, if that is why its side was closed.
    violation: OnceLock<String>,
    unprompted: Arc<dyn Callbacks>,
}

impl Channel {
    /// `spawn` is given a program, its arguments and its streams, and so decides how the host is
    /// confined. `unprompted` gets the frames that belong to no request under way. Gives the reply to `hello` too.
    pub async fn start(
        command: Vec<String>,
        spawn: impl FnOnce(&Path, &[&str], Streams) -> io::Result<Child> + Send + 'static,
        unprompted: Arc<dyn Callbacks>,
        timeout: Timeout,
    ) -> Result<(Arc<Self>, Value), Fault> {
        let callbacks = Arc::clone(&unprompted);
        let opened = runtime::run(async move { Self::open(&command, spawn, callbacks) }).await;
        let channel = opened.map_err(|cause| Fault::Down(format!("could not be started: {cause}")))?;
        let hello = channel.request("hello", json!({"protocol": PROTOCOL}), Some(timeout), &*unprompted).await?;
        match &hello["protocol"] {
            version if *version == PROTOCOL => Ok((channel, hello)),
            other => Err(Fault::Down(format!("has a host that speaks protocol {other}, and not {PROTOCOL}"))),
        }
    }

    fn open(
        command: &[String],
        spawn: impl FnOnce(&Path, &[&str], Streams) -> io::Result<Child>,
        unprompted: Arc<dyn Callbacks>,
    ) -> io::Result<Arc<Self>> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let (reader, writer) = tokio::net::UnixStream::from_std(ours)?.into_split();
        let shell = ["-c", "exec \"$@\" 3<&0 </dev/null", "vis-host"];
        let arguments: Vec<_> = shell.into_iter().chain(command.iter().map(String::as_str)).collect();
        let child = spawn(Path::new("/bin/sh"), &arguments, Streams { input: Some(theirs.into()), output: None })?;
        tracing::debug!(host = child.name, program = command.first(), "started a host");
        let (outgoing, lines) = mpsc::unbounded_channel();
        let waiting = Mutex::new(Some(HashMap::new()));
        let channel = Arc::new(Self {
            child,
            outgoing,
            waiting,
            next_id: AtomicU64::new(1),
            violation: OnceLock::new(),
            unprompted: unprompted.clone(),
        });
        runtime::spawn(write_lines(writer, lines));
        runtime::spawn(route_frames(reader, Arc::downgrade(&channel), unprompted));
        Ok(channel)
    }

    pub fn is_open(&self) -> bool {
        self.waiting().is_some() && !self.child.has_ended()
    }

    /// Says so if the host has flooded its stdout since this was last asked.
    pub fn take_complaint(&self) -> Option<String> {
        let printed = self.child.take_printed();
        (printed > FLOOD_BYTES).then(|| format!("flooded its stdout with {} MiB, which nobody reads", printed >> 20))
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(&json!({"method": method, "params": params}));
    }

    /// Dropping the future tells the host to cancel the request.
    pub async fn request(
        &self,
        method: &str,
        params: Value,
        timeout: Option<Timeout>,
        callbacks: &dyn Callbacks,
    ) -> Result<Value, RequestError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, mut frames) = mpsc::channel(QUEUED_FRAMES);
        match self.waiting().as_mut() {
            Some(waiting) => drop(waiting.insert(id, sender)),
            // The host has gone. With no sender, `frames` ends at once.
            None => drop(sender),
        }
        let _open = OpenRequest { channel: self, id, method, began: Instant::now() };
        self.send(&json!({"id": id, "method": method, "params": params}));
        let mut answering = FuturesUnordered::new();
        loop {
            let silence = timeout.filter(|_| answering.is_empty());
            let frame = tokio::select! {
                biased;
                Some(()) = answering.next() => continue,
                frame = frames.recv() => frame,
                Some(expired) = async { tokio::time::sleep(silence?.duration).await; silence } => {
                    if self.unprompted.is_host_at_work() {
                        continue;
                    }
                    return Err(Fault::late(expired).into());
                }
            };
            match frame {
                None => return Err(self.exit_fault().await.into()),
                Some(Frame { method: None, error, result, .. }) => {
                    return error.map_or(Ok(result), |why| Err(RequestError::Refused(why)));
                }
                Some(Frame { id: None, method: Some(method), params, .. }) => callbacks.notice(&method, params),
                Some(frame) => answering.push(self.answer(frame, callbacks)),
            }
        }
    }

    /// Returns once nothing of the host is left.
    pub async fn close(&self) {
        let _ = self.outgoing.send(None);
        self.child.stop(EXIT_GRACE).await;
    }

    /// For a host that is stuck.
    pub async fn kill(&self) {
        self.child.stop(Duration::ZERO).await;
    }

    async fn exit_fault(&self) -> Fault {
        let ending = self.child.wait_for_exit().await;
        Fault::Down(self.violation.get().cloned().unwrap_or(ending))
    }

    async fn answer(&self, frame: Frame, callbacks: &dyn Callbacks) {
        self.send(&match callbacks.answer(&frame.method.unwrap_or_default(), frame.params).await {
            Ok(result) => json!({"id": frame.id, "result": result}),
            Err(error) => json!({"id": frame.id, "error": error}),
        });
    }

    fn send(&self, frame: &Value) {
        let _ = self.outgoing.send(Some(format!("{frame}\n")));
    }

    fn waiting(&self) -> MutexGuard<'_, Option<HashMap<u64, mpsc::Sender<Frame>>>> {
        self.waiting.lock()
    }

    /// Gives the frame back unless a request takes it.
    async fn deliver(&self, frame: Frame) -> Option<Frame> {
        let request = self.waiting().as_mut().and_then(|waiting| match frame.method {
            None => waiting.remove(&frame.id?),
            Some(_) => waiting.get(&frame.parent?).cloned(),
        });
        match request {
            Some(request) => request.send(frame).await.err().map(|unsent| unsent.0),
            None => Some(frame),
        }
    }
}

/// Logs a request as it ends, and cancels it if it ends without its reply.
struct OpenRequest<'a> {
    channel: &'a Channel,
    id: u64,
    method: &'a str,
    began: Instant,
}

impl Drop for OpenRequest<'_> {
    fn drop(&mut self) {
        let Self { channel, id, method, began } = *self;
        let is_cancelled = channel.waiting().as_mut().and_then(|waiting| waiting.remove(&id)).is_some();
        if is_cancelled {
            channel.notify("cancel", json!({"id": id}));
        }
        let host = &channel.child.name;
        tracing::debug!(host, method, ms = began.elapsed().as_millis(), is_cancelled, "a request to a host ended");
    }
}

async fn write_lines(mut socket: OwnedWriteHalf, mut lines: mpsc::UnboundedReceiver<Option<String>>) {
    while let Some(Some(line)) = lines.recv().await {
        if socket.write_all(line.as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn route_frames(socket: OwnedReadHalf, channel: Weak<Channel>, unprompted: Arc<dyn Callbacks>) {
    let mut frames = Frames::new(socket);
    let unreadable = |cause| format!("sent a frame that cannot be read: {cause}");
    loop {
        let line = frames.next().await;
        let Some(channel) = channel.upgrade() else { return };
        match line.and_then(|line| line.map(|it| serde_json::from_slice(&it).map_err(unreadable)).transpose()) {
            Ok(Some(frame)) => match channel.deliver(frame).await {
                Some(Frame { id: None, method: Some(method), params, .. }) => unprompted.notice(&method, params),
                Some(frame @ Frame { method: Some(_), .. }) => {
                    let callbacks = Arc::clone(&unprompted);
                    runtime::spawn(async move { channel.answer(frame, &*callbacks).await });
                }
                _ => {}
            },
            ended => {
                if let Err(violation) = ended {
                    let _ = channel.violation.set(violation);
                }
                *channel.waiting() = None;
                channel.child.wait_for_exit().await;
                return;
            }
        }
    }
}
