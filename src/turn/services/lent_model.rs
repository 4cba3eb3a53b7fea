//! A model that an extension asks by itself, at its turn's cost.

use std::sync::Arc;

use async_trait::async_trait;

use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result};
use crate::turn::recorder::Inbox;

pub(super) struct LentModel {
    pub provider: Box<dyn Provider>,
    pub inbox: Arc<Inbox>,
}

#[async_trait]
impl Provider for LentModel {
    fn model(&self) -> &Model {
        self.provider.model()
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        if !self.inbox.is_open() {
            return Err(Error::new(Kind::Usage, "a model answers an extension only while a turn runs"));
        }
        let reply = self.provider.reply(request, progress).await?;
        let (usage, cost_usd) = (reply.usage, reply.cost_usd);
        self.inbox.post(move |state| state.add_lent_spending(usage.into(), cost_usd));
        Ok(reply)
    }
}
