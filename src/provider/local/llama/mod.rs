//! The llama architecture's forward pass on the CPU.

mod kernels;
mod memory;
mod projection;
mod simd;
#[cfg(test)]
mod tests;
mod weights;

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use self::kernels::{LINE, gate};
use self::memory::{Memory, Query};
use self::projection::{Input, Projection};
use self::simd::fastest;
use self::weights::Weights;
use super::config::Config;

/// So many tokens attend together, and share each load of a key or value.
const TOKENS_AT_ONCE: usize = 8;

/// A row of numbers for each token being read.
type Rows = Vec<Vec<f32>>;

pub(super) struct Llama {
    embedding: Projection,
    layers: Vec<Layer>,
    norm: Norm,
    /// None where the embedding serves as the head.
    head: Option<Projection>,
    frequencies: Vec<f32>,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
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
            norm: Norm::load(config, weights, "model.norm")?,
            frequencies: config.rope_frequencies(),
            seen: vec![],
        })
    }

    /// Forgets what `tokens` does not begin with, and says how many remain. The last of them never
    /// does: it must be fed to learn what follows.
    pub fn rewind(&mut self, tokens: &[u32]) -> usize {
        let shared = self.seen.iter().zip(tokens).take_while(|(seen, token)| seen == token).count();
        self.seen.truncate(shared.min(tokens.len().saturating_sub(1)));
        self.seen.len()
    }

    /// Reads further tokens, and scores each token of the vocabulary as the next.
    pub fn feed(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let embed =
            |&token| self.embedding.weights_of(token as usize).with_context(|| format!("it has no token {token}"));
        let mut state = tokens.iter().map(embed).collect::<Result<Rows>>()?;
        let span = Span::new(self.seen.len(), tokens.len(), &self.frequencies);
        for layer in &mut self.layers {
            let attended = layer.attention.forward(&state, &span);
            add(&mut state, &attended);
            let fed = layer.feed_forward(&state);
            add(&mut state, &fed);
        }
        self.seen.extend(tokens);
        let last = self.norm.apply(&state[tokens.len() - 1..]);
        Ok(self.head.as_ref().unwrap_or(&self.embedding).apply(&last).remove(0))
    }

    pub fn forget(&mut self) {
        self.seen.clear();
        self.layers.iter_mut().flat_map(|layer| &mut layer.attention.memories).for_each(|memory| memory.resize(0));
    }

    /// The keys and values of `tokens`, to be saved if they have been fed, and else to be filled in.
    pub fn memory_of(&mut self, tokens: &[u32]) -> Vec<&mut [u8]> {
        self.seen = tokens.to_vec();
        let memories = self.layers.iter_mut().flat_map(|layer| &mut layer.attention.memories);
        memories
            .flat_map(|memory| {
                memory.resize(tokens.len());
                memory.bytes()
            })
            .collect()
    }
}

fn add(state: &mut Rows, change: &Rows) {
    for (row, change) in state.iter_mut().zip(change) {
        row.iter_mut().zip(change).for_each(|(number, change)| *number += change);
    }
}

/// The positions of the tokens being read.
struct Span {
    start: usize,
    /// For each token, the sine and cosine by which each pair of a head's dimensions turns.
    turns: Vec<Vec<(f32, f32)>>,
}

impl Span {
    fn new(start: usize, len: usize, frequencies: &[f32]) -> Self {
        let turns = |position| frequencies.iter().map(|frequency| (position as f32 * frequency).sin_cos()).collect();
        Self { start, turns: (start..start + len).map(turns).collect() }
    }

    /// Turns each head by its position, and multiplies it by `factor`.
    fn rotate(&self, mut rows: Rows, factor: f32) -> Rows {
        for (row, turns) in rows.iter_mut().zip(&self.turns) {
            for head in row.chunks_mut(turns.len() * 2) {
                let (firsts, seconds) = head.split_at_mut(turns.len());
                for ((x, y), (sin, cos)) in firsts.iter_mut().zip(seconds).zip(turns) {
                    (*x, *y) = ((*x * cos - *y * sin) * factor, (*x * sin + *y * cos) * factor);
                }
            }
        }
        rows
    }
}

/// Scales a row by its root mean square.
struct Norm {
    weights: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self> {
        Ok(Self {
            weights: weights.vector(&format!("{name}.weight"), config.hidden_size)?,
            epsilon: config.rms_norm_eps,
        })
    }

    fn apply(&self, rows: &[Vec<f32>]) -> Input {
        let normalize = |row: &Vec<f32>| {
            let mean_square = row.iter().map(|number| number * number).sum::<f32>() / row.len() as f32;
            let factor = (mean_square + self.epsilon).sqrt().recip();
            row.iter().zip(&self.weights).map(|(number, weight)| number * factor * weight).collect()
        };
        Input::new(&rows.par_iter().map(normalize).collect::<Rows>())
    }
}

struct Layer {
    attention: Attention,
    norm: Norm,
    gate: Projection,
    up: Projection,
    down: Projection,
}

impl Layer {
    fn load(config: &Config, weights: &Weights, layer: &str) -> Result<Self> {
        let (hidden, wide) = (config.hidden_size, config.intermediate_size);
        let linear =
            |from, to, name| Projection::load(weights, &format!("{layer}.mlp.{name}"), from, to, config.mlp_bias);
        Ok(Self {
            attention: Attention::load(config, weights, layer)?,
            norm: Norm::load(config, weights, &format!("{layer}.post_attention_layernorm"))?,
            gate: linear(hidden, wide, "gate_proj")?,
            up: linear(hidden, wide, "up_proj")?,
            down: linear(wide, hidden, "down_proj")?,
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
        self.down.apply(&Input::new(&values))
    }
}

struct Attention {
    norm: Norm,
    query: Projection,
    key: Projection,
    value: Projection,
    output: Projection,
    head_size: usize,
    /// One for each key-value head.
    memories: Vec<Memory>,
}

impl Attention {
    fn load(config: &Config, weights: &Weights, layer: &str) -> Result<Self> {
        let (hidden, head_size) = (config.hidden_size, config.head_size());
        let (all, shared) = (config.num_attention_heads * head_size, config.kv_heads() * head_size);
        let linear = |from, to, name| {
            Projection::load(weights, &format!("{layer}.self_attn.{name}"), from, to, config.attention_bias)
        };
        Ok(Self {
            norm: Norm::load(config, weights, &format!("{layer}.input_layernorm"))?,
            query: linear(hidden, all, "q_proj")?,
            key: linear(hidden, shared, "k_proj")?,
            value: linear(hidden, shared, "v_proj")?,
            output: linear(all, hidden, "o_proj")?,
            head_size,
            memories: vec![Memory::new(head_size); config.kv_heads()],
        })
    }

    fn forward(&mut self, state: &Rows, span: &Span) -> Rows {
        let (input, size) = (self.norm.apply(state), self.head_size);
        let (queries, (keys, values)) = rayon::join(
            || span.rotate(self.query.apply(&input), (size as f32).sqrt().recip()),
            || (span.rotate(self.key.apply(&input), 1.0), self.value.apply(&input)),
        );
        for (head, memory) in self.memories.iter_mut().enumerate() {
            memory.resize(span.start + state.len());
            for (position, (keys, values)) in (span.start..).zip(keys.iter().zip(&values)) {
                memory.set(position, &keys[head * size..][..size], &values[head * size..][..size]);
            }
        }
        let groups = queries.par_chunks(TOKENS_AT_ONCE).enumerate();
        let mixed: Vec<_> =
            groups.map(|(index, rows)| self.attend(rows, span.start + index * TOKENS_AT_ONCE)).collect();
        self.output.apply(&Input::new(&mixed.into_iter().flatten().collect::<Rows>()))
    }

    /// `rows` holds the queries of the tokens from the position `start` on.
    fn attend(&self, rows: &[Vec<f32>], start: usize) -> Rows {
        let width = rows[0].len() / self.memories.len();
        let attend = |(index, memory): (usize, &Memory)| {
            let queries = rows.iter().zip(start + 1..).flat_map(|(row, visible)| {
                row[index * width..][..width].chunks(self.head_size).map(move |vector| Query { vector, visible })
            });
            memory.attend(&queries.collect::<Vec<_>>()).concat()
        };
        let by_memory: Rows = self.memories.par_iter().enumerate().map(attend).collect();
        let row =
            |token: usize| by_memory.iter().map(|means| &means[token * width..][..width]).collect::<Vec<_>>().concat();
        (0..rows.len()).map(row).collect()
    }
}
