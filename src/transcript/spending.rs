//! What a session has used, in all and by model.

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::{Content, Tokens, Turn};

/// What a session paid for: earlier attempts count, and turns that a fork inherited do not.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SessionUsage {
    pub totals: UsageTotals,
    /// Those of the transcript first, in the order of first use.
    pub by_model: Vec<ModelUsage>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelUsage {
    /// As `provider/id`.
    pub model: String,
    #[serde(flatten)]
    pub totals: UsageTotals,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct UsageTotals {
    pub turns: u64,
    /// Model replies.
    pub iterations: u64,
    pub tool_calls: u64,
    pub tokens: Tokens,
    /// Summed over the turns whose cost is known; null if none is.
    pub cost_usd: Option<f64>,
    pub duration_ms: i64,
}

impl SessionUsage {
    /// A turn that has `attempts` counts for their models.
    pub fn add(&mut self, turn: &Turn, attempts: &[Turn]) {
        for part in if attempts.is_empty() { std::slice::from_ref(turn) } else { attempts } {
            let model = part.model_name();
            let at = self.by_model.iter().position(|usage| usage.model == model).unwrap_or_else(|| {
                self.by_model.push(ModelUsage { model, totals: UsageTotals::default() });
                self.by_model.len() - 1
            });
            self.by_model[at].totals.add(part);
        }
        self.totals.add(turn);
    }
}

impl UsageTotals {
    fn add(&mut self, turn: &Turn) {
        self.turns += 1;
        self.iterations += u64::from(turn.iteration_count);
        self.tool_calls += turn.content.iter().filter(|block| matches!(block.content, Content::Tool(_))).count() as u64;
        self.tokens += turn.tokens;
        self.cost_usd = self.cost_usd.into_iter().chain(turn.cost_usd).reduce(|sum, cost| sum + cost);
        self.duration_ms = self.duration_ms.saturating_add(turn.duration_ms.unwrap_or(0));
    }
}
