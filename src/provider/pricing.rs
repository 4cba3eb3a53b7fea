//! What a reply costs, by the model table's prices.

use serde::Deserialize;

use crate::protocol::{Price, Usage};

/// A price as the table writes it. Cached tokens cost as much as others unless it says otherwise.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `input` and `output`")]
pub struct Rates {
    input: Option<Amount>,
    cache_read: Option<Amount>,
    cache_write: Option<Amount>,
    output: Option<Amount>,
}

/// A surcharge on the whole of a request whose input is longer than `above` tokens.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `above`, `input_factor` and `output_factor`")]
pub struct Tier {
    above: u64,
    input_factor: Amount,
    output_factor: Amount,
}

impl Tier {
    /// The count of tokens above which it holds, and the price there.
    pub fn applied_to(&self, price: Price) -> (u64, Price) {
        let [input, cache_read, cache_write] =
            [price.input, price.cache_read, price.cache_write].map(|rate| rate * self.input_factor.0);
        (self.above, Price { input, cache_read, cache_write, output: price.output * self.output_factor.0 })
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Amount(f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if number >= 0.0 { Ok(Self(number)) } else { Err("it cannot be negative") }
    }
}

impl Rates {
    pub fn or(self, other: Self) -> Self {
        Self {
            input: self.input.or(other.input),
            cache_read: self.cache_read.or(other.cache_read),
            cache_write: self.cache_write.or(other.cache_write),
            output: self.output.or(other.output),
        }
    }

    /// Unknown until both `input` and `output` are there, since `settings set` gives one at a time.
    pub fn price(self) -> Option<Price> {
        let input = self.input?;
        Some(Price {
            input: input.0,
            cache_read: self.cache_read.unwrap_or(input).0,
            cache_write: self.cache_write.unwrap_or(input).0,
            output: self.output?.0,
        })
    }
}

/// In US dollars.
pub fn cost(price: Price, tiers: &[Tier], usage: Usage) -> f64 {
    let tier = tiers.iter().filter(|tier| usage.input > tier.above).max_by_key(|tier| tier.above);
    let (input_factor, output_factor) = tier.map_or((1.0, 1.0), |tier| (tier.input_factor.0, tier.output_factor.0));
    let uncached = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
    let input = uncached as f64 * price.input
        + usage.cache_read as f64 * price.cache_read
        + usage.cache_write as f64 * price.cache_write;
    (input * input_factor + usage.output as f64 * price.output * output_factor) / 1e6
}
