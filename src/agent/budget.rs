//! A limit on cost that several turns share.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result};

#[derive(Debug, Clone)]
pub struct Budget {
    pub(super) limit_usd: f64,
    spent_usd: Arc<Mutex<f64>>,
    /// True for the budget of a turn and its sub-agents. False for a batch's, which says nothing of what one turn has left.
    pub is_for_turn_tree: bool,
}

impl Budget {
    /// For a batch.
    pub fn for_batch(limit_usd: f64) -> Self {
        Self { limit_usd, spent_usd: Arc::default(), is_for_turn_tree: false }
    }

    /// For a turn and its sub-agents.
    pub fn for_turn_tree(limit_usd: f64) -> Self {
        Self { is_for_turn_tree: true, ..Self::for_batch(limit_usd) }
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
        let (owner, hint) = if self.is_for_turn_tree {
            ("the work with its sub-agents and attempts", "raise --max-cost")
        } else {
            ("the batch", "run it again with the same --run-id to do what is left")
        };
        let message = format!("{owner} reached its limit of ${limit}, having cost ${spent:.4}");
        Err(Error::new(Kind::MaxCost, message).with_hint(hint))
    }

    /// Wraps `provider`, so that each reply is checked against this budget and charged to it.
    pub fn charging(&self, provider: Box<dyn Provider>) -> Box<dyn Provider> {
        Box::new(BudgetedProvider { provider, budget: self.clone() })
    }
}

struct BudgetedProvider {
    provider: Box<dyn Provider>,
    budget: Budget,
}

#[async_trait]
impl Provider for BudgetedProvider {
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
