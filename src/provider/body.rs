//! A response body, read ahead by a task of its own.
//!
//! Servers send one HTTP chunk for each token. Between two tasks a chunk passes without a system
//! call, and the reader then takes many at once.

use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};

const READ_AHEAD_CHUNKS: usize = 256;
/// How long the end of a body is awaited in the background, so that its connection can serve again.
const LINGER: Duration = Duration::from_secs(2);

pub enum BodyRead {
    Bytes(Vec<u8>),
    End,
    Broken(reqwest::Error),
    Silence,
}

/// Dropping it closes the connection, unless the body was read to its end.
pub struct Body {
    chunks: mpsc::Receiver<Bytes>,
    task: JoinHandle<reqwest::Result<()>>,
}

impl Body {
    pub fn new(mut response: Response) -> Self {
        let (sender, chunks) = mpsc::channel(READ_AHEAD_CHUNKS);
        let task = tokio::spawn(async move {
            while let Some(chunk) = response.chunk().await?
                && sender.send(chunk).await.is_ok()
            {}
            Ok(())
        });
        Self { chunks, task }
    }

    /// All the bytes that have come. Do not call it again after `End` or `Broken`.
    pub async fn next(&mut self, deadline: Instant) -> BodyRead {
        let mut chunks = Vec::new();
        match timeout_at(deadline, self.chunks.recv_many(&mut chunks, READ_AHEAD_CHUNKS)).await {
            Ok(0) => (&mut self.task).await.ok().and_then(Result::err).map_or(BodyRead::End, BodyRead::Broken),
            Ok(_) => BodyRead::Bytes(chunks.concat()),
            Err(_) => BodyRead::Silence,
        }
    }

    /// As much of the body as comes by the deadline, up to about `limit` bytes.
    pub async fn head(mut self, limit: usize, deadline: Instant) -> Vec<u8> {
        let mut head = Vec::new();
        while head.len() < limit
            && let BodyRead::Bytes(bytes) = self.next(deadline).await
        {
            head.extend_from_slice(&bytes);
        }
        head
    }

    /// Lets the connection return to the pool, without waiting for the server.
    pub async fn release(mut self) {
        if !self.task.is_finished() {
            tokio::spawn(timeout(LINGER, async move { while self.chunks.recv().await.is_some() {} }));
        }
        tokio::task::yield_now().await;
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.task.abort();
    }
}
