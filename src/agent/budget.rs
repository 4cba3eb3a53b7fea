//! A limit on cost that several turns share.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result};

#[derive(Debug, Clone)]
pub struct Budget {
    pub(super) limit_usd: f64,
    spent_usd: Arc<Mutex<f64>>,
    /// Whose it is, and the way on once it is spent.
    words: (&'static str, &'static str),
    /// A batch's running out says nothing of how much one of its turns has left.
    pub is_of_family: bool,
}

impl Budget {
    pub fn new(limit_usd: f64) -> Self {
        Self {
            limit_usd,
            spent_usd: Arc::default(),
            words: ("the batch", "run it again with the same --run-id to do what is left"),
            is_of_family: false,
        }
    }

    /// For a turn and its sub-agents.
    pub fn of_family(limit_usd: f64) -> Self {
        Self { words: ("the work with its sub-agents", "raise --max-cost"), is_of_family: true, ..Self::new(limit_usd) }
    }

    pub(super) fn left_usd(&self) -> f64 {
        self.limit_usd - *self.spent_usd.lock()
    }

    /// Fails once no more may be asked of a model.
    pub fn check(&self) -> Result<()> {
        let (limit, spent) = (self.limit_usd, *self.spent_usd.lock());
        if spent < limit {
            return Ok(());
        }
        Err(Error::new(
            Kind::MaxCost,
            format!("{} reached its limit of ${limit}, having cost ${spent:.4}", self.words.0),
        )
        .with_hint(self.words.1))
    }

    pub fn charging(&self, provider: Box<dyn Provider>) -> Box<dyn Provider> {
        Box::new(Charging { provider, budget: self.clone() })
    }
}

struct Charging {
    provider: Box<dyn Provider>,
    budget: Budget,
}

#[async_trait]
impl Provider for Charging {
    fn model(&self) -> &Model {
        self.provider.model()
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        self.budget.check()?;
        let reply = self.provider.reply(request, progress).await?;
        *self.budget.spent_usd.lock() += reply.cost_usd.unwrap_or(0.0);
        Ok(reply)
    }
}
