//! Bounds on a turn's steps and cost. The bound on time is the engine's, since it covers the queue.

use crate::protocol::{Error, Kind, Result, Spending};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub max_steps: u64,
    pub max_cost_usd: Option<f64>,
}

impl Limits {
    /// Fails if another request would be past a limit.
    pub(super) fn check(&self, spending: Spending) -> Result<()> {
        let reached = |kind, what: String, flag| {
            Err(Error::new(kind, format!("the turn reached its limit of {what}"))
                .with_hint(format!("go on with `vis turn -c`, or raise {flag}")))
        };
        if u64::from(spending.steps) >= self.max_steps {
            let plural = if self.max_steps == 1 { "" } else { "s" };
            return reached(Kind::MaxSteps, format!("{} step{plural}", self.max_steps), "--max-steps");
        }
        match (self.max_cost_usd, spending.cost_usd.unwrap_or(0.0)) {
            (Some(limit), cost) if cost >= limit => {
                reached(Kind::MaxCost, format!("${limit}, having cost ${cost:.4}"), "--max-cost")
            }
            _ => Ok(()),
        }
    }
}
