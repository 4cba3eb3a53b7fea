//! The llama architecture's forward pass on the CPU.

mod kernels;
mod kv_cache;
mod projection;
mod simd;
#[cfg(test)]
mod tests;
mod weights;

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use self::kernels::{LINE, gate};
use self::kv_cache::{KvCache, Query};
use self::projection::{Projection, QuantizedRows};
use self::simd::fastest;
use self::weights::Weights;
use super::config::Config;

/// The number of tokens that attend together, and so share each load of a key or value.
const ATTENTION_GROUP_SIZE: usize = 8;

/// A row of numbers for each token being read.
type Rows = Vec<Vec<f32>>;

pub(super) struct Llama {
    embedding: Projection,
    layers: Vec<Layer>,
    norm: RmsNorm,
    /// The output layer, or None where the embedding serves as that too.
    head: Option<Projection>,
    frequencies: Vec<f32>,
    /// The tokens whose keys and values the layers hold.
    cached_tokens: Vec<u32>,
}

impl Llama {
    pub fn load(config: &Config, files: &[PathBuf]) -> Result<Self> {
        let weights = &Weights::open(files)?;
        let table = |name| Projection::load(weights, name, config.hidden_size, config.vocab_size, false);
        let layer = |index| Layer::load(config, weights, &format!("model.layers.{index}"));
        Ok(Self {
            embedding: table("model.embed_tokens")?,
            head: (!config.tie_word_embeddings).then(|| table("lm_head")).transpose()?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: RmsNorm::load(config, weights, "model.norm")?,
            frequencies: config.rope_frequencies(),
            cached_tokens: vec![],
        })
    }

    /// Keeps the cached tokens that `tokens` begins with, drops the rest, and returns how many it kept. The last of
    /// `tokens` is never kept, since only feeding it gives the scores of what follows.
    pub fn rewind(&mut self, tokens: &[u32]) -> usize {
        let common = self.cached_tokens.iter().zip(tokens).take_while(|(cached, token)| cached == token).count();
        self.cached_tokens.truncate(common.min(tokens.len().saturating_sub(1)));
        self.cached_tokens.len()
    }

    /// Reads further tokens, and scores each token of the vocabulary as the next.
    pub fn feed(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let embed =
            |&token| self.embedding.weights_of(token as usize).with_context(|| format!("it has no token {token}"));
        let mut state = tokens.iter().map(embed).collect::<Result<Rows>>()?;
        let positions = Positions::new(self.cached_tokens.len(), tokens.len(), &self.frequencies);
        for layer in &mut self.layers {
            let attended = layer.attention.forward(&state, &positions);
            add(&mut state, &attended);
            let fed = layer.feed_forward(&state);
            add(&mut state, &fed);
        }
        self.cached_tokens.extend(tokens);
        let last = self.norm.apply(&state[tokens.len() - 1..]);
        Ok(self.head.as_ref().unwrap_or(&self.embedding).apply(&last).remove(0))
    }

    pub fn clear_kv_cache(&mut self) {
        self.cached_tokens.clear();
        for cache in self.layers.iter_mut().flat_map(|layer| &mut layer.attention.kv_caches) {
            cache.resize(0);
        }
    }

    /// The keys and values of `tokens`, to be saved if they have been fed, and else to be filled in.
    pub fn kv_cache_bytes(&mut self, tokens: &[u32]) -> Vec<&mut [u8]> {
        self.cached_tokens = tokens.to_vec();
        let mut buffers = vec![];
        for cache in self.layers.iter_mut().flat_map(|layer| &mut layer.attention.kv_caches) {
            cache.resize(tokens.len());
            buffers.extend(cache.bytes());
        }
        buffers
    }
}

fn add(state: &mut Rows, change: &Rows) {
    for (row, change) in state.iter_mut().zip(change) {
        row.iter_mut().zip(change).for_each(|(number, change)| *number += change);
    }
}

/// The positions of the tokens being read.
struct Positions {
    start: usize,
    /// For each token, the sine and cosine by which each pair of a head's dimensions rotates.
    rotations: Vec<Vec<(f32, f32)>>,
}

impl Positions {
    fn new(start: usize, len: usize, frequencies: &[f32]) -> Self {
        let rotations =
            |position| frequencies.iter().map(|frequency| (position as f32 * frequency).sin_cos()).collect();
        Self { start, rotations: (start..start + len).map(rotations).collect() }
    }

    /// Rotates each head by its position, and multiplies it by `factor`.
    fn rotate(&self, mut rows: Rows, factor: f32) -> Rows {
        for (row, rotations) in rows.iter_mut().zip(&self.rotations) {
            for head in row.chunks_mut(rotations.len() * 2) {
                let (firsts, seconds) = head.split_at_mut(rotations.len());
                for ((x, y), (sin, cos)) in firsts.iter_mut().zip(seconds).zip(rotations) {
                    (*x, *y) = ((*x * cos - *y * sin) * factor, (*x * sin + *y * cos) * factor);
                }
            }
        }
        rows
    }
}

/// Scales a row by its root mean square.
struct RmsNorm {
    weights: Vec<f32>,
    epsilon: f32,
}

impl RmsNorm {
    fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self> {
        Ok(Self {
            weights: weights.vector(&format!("{name}.weight"), config.hidden_size)?,
            epsilon: config.rms_norm_eps,
        })
    }

    fn apply(&self, rows: &[Vec<f32>]) -> QuantizedRows {
        let normalize = |row: &Vec<f32>| {
            let mean_square = row.iter().map(|number| number * number).sum::<f32>() / row.len() as f32;
            let factor = (mean_square + self.epsilon).sqrt().recip();
            row.iter().zip(&self.weights).map(|(number, weight)| number * factor * weight).collect()
        };
        QuantizedRows::new(&rows.par_iter().map(normalize).collect::<Rows>())
    }
}

struct Layer {
    attention: Attention,
    norm: RmsNorm,
    gate: Projection,
    up: Projection,
    down: Projection,
}

impl Layer {
    fn load(config: &Config, weights: &Weights, layer: &str) -> Result<Self> {
        let (hidden, intermediate) = (config.hidden_size, config.intermediate_size);
        let linear =
            |from, to, name| Projection::load(weights, &format!("{layer}.mlp.{name}"), from, to, config.mlp_bias);
        Ok(Self {
            attention: Attention::load(config, weights, layer)?,
            norm: RmsNorm::load(config, weights, &format!("{layer}.post_attention_layernorm"))?,
            gate: linear(hidden, intermediate, "gate_proj")?,
            up: linear(hidden, intermediate, "up_proj")?,
            down: linear(intermediate, hidden, "down_proj")?,
        })
    }

    fn feed_forward(&self, state: &Rows) -> Rows {
        let input = self.norm.apply(state);
        let (mut values, mut gates) = rayon::join(|| self.up.apply(&input), || self.gate.apply(&input));
        values.par_iter_mut().zip(&mut gates).for_each(|(values, gates)| {
            let whole = values.len().next_multiple_of(LINE);
            values.resize(whole, 0.0);
            gates.resize(whole, 0.0);
            fastest!(gate(values, gates));
        });
        self.down.apply(&QuantizedRows::new(&values))
    }
}

struct Attention {
    norm: RmsNorm,
    query: Projection,
    key: Projection,
    value: Projection,
    output: Projection,
    head_size: usize,
    /// One for each key-value head.
    kv_caches: Vec<KvCache>,
}

impl Attention {
    fn load(config: &Config, weights: &Weights, layer: &str) -> Result<Self> {
        let (hidden, head_size) = (config.hidden_size, config.head_size());
        // A product that overflows then fails the check of the weights' shape.
        let query_size = config.num_attention_heads.saturating_mul(head_size);
        let kv_size = config.kv_heads().saturating_mul(head_size);
        let linear = |from, to, name| {
            Projection::load(weights, &format!("{layer}.self_attn.{name}"), from, to, config.attention_bias)
        };
        Ok(Self {
            norm: RmsNorm::load(config, weights, &format!("{layer}.input_layernorm"))?,
            query: linear(hidden, query_size, "q_proj")?,
            key: linear(hidden, kv_size, "k_proj")?,
            value: linear(hidden, kv_size, "v_proj")?,
            output: linear(query_size, hidden, "o_proj")?,
            head_size,
            kv_caches: vec![KvCache::new(head_size); config.kv_heads()],
        })
    }

    fn forward(&mut self, state: &Rows, positions: &Positions) -> Rows {
        let input = self.norm.apply(state);
        let size = self.head_size;
        let (queries, (keys, values)) = rayon::join(
            || positions.rotate(self.query.apply(&input), (size as f32).sqrt().recip()),
            || (positions.rotate(self.key.apply(&input), 1.0), self.value.apply(&input)),
        );
        for (head, cache) in self.kv_caches.iter_mut().enumerate() {
            cache.resize(positions.start + state.len());
            for (position, (keys, values)) in (positions.start..).zip(keys.iter().zip(&values)) {
                cache.set(position, &keys[head * size..][..size], &values[head * size..][..size]);
            }
        }
        let groups = queries.par_chunks(ATTENTION_GROUP_SIZE).enumerate();
        let mixed: Vec<_> =
            groups.map(|(index, rows)| self.attend(rows, positions.start + index * ATTENTION_GROUP_SIZE)).collect();
        self.output.apply(&QuantizedRows::new(&mixed.into_iter().flatten().collect::<Rows>()))
    }

    /// `rows` holds the queries of the tokens from the position `start` on.
    fn attend(&self, rows: &[Vec<f32>], start: usize) -> Rows {
        let width = rows[0].len() / self.kv_caches.len();
        let attend = |(index, cache): (usize, &KvCache)| {
            let queries = rows.iter().zip(start + 1..).flat_map(|(row, visible)| {
                row[index * width..][..width].chunks(self.head_size).map(move |vector| Query { vector, visible })
            });
            cache.attend(&queries.collect::<Vec<_>>()).concat()
        };
        let by_kv_head: Rows = self.kv_caches.par_iter().enumerate().map(attend).collect();
        let row =
            |token: usize| by_kv_head.iter().map(|means| &means[token * width..][..width]).collect::<Vec<_>>().concat();
        (0..rows.len()).map(row).collect()
    }
}
