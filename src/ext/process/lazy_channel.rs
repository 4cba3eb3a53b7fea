//! The channel to a host that starts when it is first needed, and again after it went down.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Channel;
use crate::ext::Fault;

#[derive(Default)]
pub struct LazyChannel {
    channel: Mutex<Option<Arc<Channel>>>,
    starting: tokio::sync::Mutex<()>,
}

impl LazyChannel {
    /// None unless the host runs.
    pub fn running(&self) -> Option<Arc<Channel>> {
        self.channel.lock().clone().filter(|channel| channel.is_open())
    }

    pub async fn get_or_start(
        &self,
        start: impl Future<Output = Result<Arc<Channel>, Fault>>,
    ) -> Result<Arc<Channel>, Fault> {
        let _alone = self.starting.lock().await;
        if let Some(channel) = self.running() {
            return Ok(channel);
        }
        let started = start.await?;
        Ok(self.channel.lock().insert(started).clone())
    }

    pub fn keep(&self, channel: Arc<Channel>) {
        *self.channel.lock() = Some(channel);
    }

    pub async fn shut_down(&self) {
        let channel = self.channel.lock().take();
        if let Some(channel) = channel {
            channel.close().await;
        }
    }
}
