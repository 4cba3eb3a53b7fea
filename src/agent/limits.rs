//! Bounds on a turn's steps, time and cost, and whether only one more reply fits in them.

use std::time::{Duration, Instant};

use super::Budget;
use crate::protocol::{CancelReason, Error, Kind, Result, Spending};

/// A tenth of the time is kept for the last reply, within these bounds.
const MIN_RESERVE: Duration = Duration::from_secs(1);
const MAX_RESERVE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Limits {
    pub max_steps: u64,
    pub max_cost_usd: Option<f64>,
    /// The budgets that the turn shares with its sub-agents or its parents.
    pub budgets: Vec<Budget>,
    pub deadline: Option<Deadline>,
}

/// The loop uses the deadline only to leave time for a last reply. Its caller cancels the turn when the time is up.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub began: Instant,
    pub limit: Duration,
}

/// What one reply took.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ReplyCost {
    pub time: Duration,
    pub usd: f64,
}

impl Deadline {
    pub fn left(self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    /// The time until tools must stop, so that the model can still give its last reply.
    pub(super) fn left_for_work(self, latest: ReplyCost) -> Duration {
        let reserve = (self.limit / 10).clamp(MIN_RESERVE, MAX_RESERVE).max(latest.time * 2);
        self.left().saturating_sub(reserve.min(self.limit / 3))
    }
}

impl Limits {
    /// Fails if another request would be past a limit.
    pub(super) fn check(&self, spending: Spending) -> Result<()> {
        if u64::from(spending.steps) >= self.max_steps {
            return Err(self.steps_error());
        }
        match (self.max_cost_usd, spending.cost_usd.unwrap_or(0.0)) {
            (Some(limit), cost) if cost >= limit => Err(error(
                Kind::MaxCost,
                &format!("reached its limit of ${limit}, having cost ${cost:.4}"),
                "--max-cost",
            )),
            _ => Ok(()),
        }
    }

    /// The limit that leaves no room for two more replies like the latest, as the error to end the turn with.
    pub(super) fn near(&self, spending: Spending, latest: ReplyCost) -> Option<Error> {
        // A limit of two steps is meant for one call and the answer.
        if u64::from(spending.steps) + 1 >= self.max_steps && self.max_steps > 2 {
            return Some(self.steps_error());
        }
        if let Some(deadline) = self.deadline.filter(|deadline| deadline.left_for_work(latest).is_zero()) {
            return Some(CancelReason::Timeout(deadline.limit).into());
        }
        let budget = self.budgets.iter().find(|budget| budget.left_usd() < 2.0 * latest.usd)?;
        Some(error(Kind::MaxCost, &format!("had no room for more in its limit of ${}", budget.limit_usd), "--max-cost"))
    }

    fn steps_error(&self) -> Error {
        let plural = if self.max_steps == 1 { "" } else { "s" };
        error(Kind::MaxSteps, &format!("reached its limit of {} step{plural}", self.max_steps), "--max-steps")
    }
}

fn error(kind: Kind, what: &str, flag: &str) -> Error {
    Error::new(kind, format!("the turn {what}")).with_hint(format!("go on with `vis turn -c`, or raise {flag}"))
}
