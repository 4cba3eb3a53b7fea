//! The tokens and the cost of a trajectory.

use std::ops::AddAssign;

use serde_json::{Value, json};

use crate::protocol::{Tokens, Turn};
use crate::store::{StoredTurn, TurnRole};

/// What a fork inherited was paid for by its parent.
pub(super) fn is_paid_for(stored: &StoredTurn) -> bool {
    matches!(stored.standing, TurnRole::Own | TurnRole::Retried)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Usage {
    tokens: Tokens,
    /// None if any part of it is unknown, since a part of a sum would pass for the whole.
    cost_usd: Option<f64>,
}

impl Usage {
    pub const NONE: Self =
        Self { tokens: Tokens { input: 0, cached: 0, output: 0, reasoning: 0 }, cost_usd: Some(0.0) };

    pub fn paid_for(stored: &StoredTurn) -> Self {
        let Turn { tokens, cost_usd, iteration_count, .. } = stored.turn;
        let has_asked = iteration_count > 0 || tokens != Tokens::default();
        if has_asked && is_paid_for(stored) { Self { tokens, cost_usd } } else { Self::NONE }
    }

    pub fn metrics(self) -> Value {
        let Tokens { input, cached, output, .. } = self.tokens;
        json!({"prompt_tokens": input, "cached_tokens": cached, "completion_tokens": output, "cost_usd": self.cost_usd})
    }

    pub fn final_metrics(self, steps: usize) -> Value {
        json!({
            "total_prompt_tokens": self.tokens.input,
            "total_cached_tokens": self.tokens.cached,
            "total_completion_tokens": self.tokens.output,
            "total_cost_usd": self.cost_usd,
            "total_steps": steps,
        })
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.cost_usd = self.cost_usd.zip(other.cost_usd).map(|(own, other)| own + other);
    }
}
