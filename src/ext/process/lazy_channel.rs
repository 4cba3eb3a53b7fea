//! A host that starts when it is first needed, and again after it went down.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::Channel;
use crate::ext::Fault;

#[derive(Default)]
pub struct Resident {
    channel: Mutex<Option<Arc<Channel>>>,
    starting: tokio::sync::Mutex<()>,
}

impl Resident {
    /// None unless it runs.
    pub fn open(&self) -> Option<Arc<Channel>> {
        self.held().clone().filter(|channel| channel.is_open())
    }

    pub async fn get_or(
        &self,
        start: impl Future<Output = Result<Arc<Channel>, Fault>>,
    ) -> Result<Arc<Channel>, Fault> {
        let _alone = self.starting.lock().await;
        if let Some(channel) = self.open() {
            return Ok(channel);
        }
        let started = start.await?;
        Ok(self.held().insert(started).clone())
    }

    pub fn keep(&self, channel: Arc<Channel>) {
        *self.held() = Some(channel);
    }

    pub async fn shut_down(&self) {
        let channel = self.held().take();
        if let Some(channel) = channel {
            channel.close().await;
        }
    }

    fn held(&self) -> MutexGuard<'_, Option<Arc<Channel>>> {
        self.channel.lock()
    }
}
