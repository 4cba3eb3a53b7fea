//! The llama architecture's forward pass on the CPU, with its cache of keys and values.

use std::path::PathBuf;

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Embedding, RmsNorm, VarBuilder};

use super::config::Config;
use super::matmul::{Projection, product};

const CPU: &Device = &Device::Cpu;
/// The cache grows by this many positions at a time.
const CACHE_STEP: usize = 512;

pub(super) struct Llama {
    embedding: Embedding,
    layers: Vec<Layer>,
    norm: RmsNorm,
    head: Projection,
    frequencies: Tensor,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
}

impl Llama {
    pub fn load(config: &Config, files: &[PathBuf]) -> Result<Self> {
        // SAFETY: the mapping lasts only while the weights are copied out, and vis never rewrites a model's file in place.
        Self::new(config, &unsafe { VarBuilder::from_mmaped_safetensors(files, DType::F32, CPU)? })
    }

    fn new(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (vocabulary, hidden) = (config.vocab_size, config.hidden_size);
        let embedding = candle_nn::embedding(vocabulary, hidden, weights.pp("model.embed_tokens"))?;
        let head = if config.tie_word_embeddings {
            Projection { weight: embedding.embeddings().clone(), bias: None }
        } else {
            Projection::load(hidden, vocabulary, false, weights.pp("lm_head"))?
        };
        let layer = |index| Layer::load(config, &weights.pp(format!("model.layers.{index}")));
        Ok(Self {
            embedding,
            head,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: candle_nn::rms_norm(hidden, config.rms_norm_eps, weights.pp("model.norm"))?,
            frequencies: Tensor::new(config.rope_frequencies(), CPU)?.unsqueeze(0)?,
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
        let span = Span::new(self.seen.len(), tokens.len(), &self.frequencies)?;
        let mut state = self.embedding.forward(&Tensor::new(tokens, CPU)?)?;
        for layer in &mut self.layers {
            state = (layer.attention.forward(&state, &span)? + state)?;
            state = (layer.feed_forward(&state)? + state)?;
        }
        self.seen.extend(tokens);
        state.narrow(0, tokens.len() - 1, 1)?.apply(&self.norm)?.apply(&self.head)?.squeeze(0)?.to_vec1()
    }
}

/// The positions of the tokens being read.
struct Span {
    start: usize,
    len: usize,
    cos: Tensor,
    sin: Tensor,
    /// Hides from each token those after it.
    mask: Tensor,
}

impl Span {
    fn new(start: usize, len: usize, frequencies: &Tensor) -> Result<Self> {
        let end = start + len;
        let angles = Tensor::arange(start as f32, end as f32, CPU)?.unsqueeze(1)?.broadcast_mul(frequencies)?;
        let row = |own| (0..end).map(move |other| if other > own { f32::NEG_INFINITY } else { 0.0 });
        let mask = Tensor::from_vec((start..end).flat_map(row).collect(), (len, end), CPU)?;
        Ok(Self { start, len, cos: angles.cos()?, sin: angles.sin()?, mask })
    }

    fn rotate(&self, heads: &Tensor) -> Result<Tensor> {
        candle_nn::rotary_emb::rope(&heads.unsqueeze(0)?, &self.cos, &self.sin)?.squeeze(0)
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
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (hidden, wide) = (config.hidden_size, config.intermediate_size);
        let linear = |from, to, name| Projection::load(from, to, config.mlp_bias, weights.pp("mlp").pp(name));
        Ok(Self {
            attention: Attention::load(config, weights)?,
            norm: candle_nn::rms_norm(hidden, config.rms_norm_eps, weights.pp("post_attention_layernorm"))?,
            gate: linear(hidden, wide, "gate_proj")?,
            up: linear(hidden, wide, "up_proj")?,
            down: linear(wide, hidden, "down_proj")?,
        })
    }

    fn feed_forward(&self, state: &Tensor) -> Result<Tensor> {
        let state = state.apply(&self.norm)?;
        (state.apply(&self.gate)?.silu()? * state.apply(&self.up)?)?.apply(&self.down)
    }
}

struct Attention {
    norm: RmsNorm,
    query: Projection,
    key: Projection,
    value: Projection,
    output: Projection,
    /// Both are (key-value head, position, dimension), with room to spare.
    keys: Tensor,
    values: Tensor,
}

impl Attention {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (hidden, size) = (config.hidden_size, config.head_size());
        let (all, shared) = (config.num_attention_heads * size, config.kv_heads() * size);
        let linear =
            |from, to, name| Projection::load(from, to, config.attention_bias, weights.pp("self_attn").pp(name));
        let cache = || Tensor::zeros((config.kv_heads(), CACHE_STEP, size), DType::F32, CPU);
        Ok(Self {
            norm: candle_nn::rms_norm(hidden, config.rms_norm_eps, weights.pp("input_layernorm"))?,
            query: linear(hidden, all, "q_proj")?,
            key: linear(hidden, shared, "k_proj")?,
            value: linear(hidden, shared, "v_proj")?,
            output: linear(all, hidden, "o_proj")?,
            keys: cache()?,
            values: cache()?,
        })
    }

    fn forward(&mut self, state: &Tensor, span: &Span) -> Result<Tensor> {
        let (kv_heads, _, size) = self.keys.dims3()?;
        let state = state.apply(&self.norm)?;
        let heads =
            |linear: &Projection| state.apply(linear)?.reshape((span.len, (), size))?.transpose(0, 1)?.contiguous();
        let keys = remember(&mut self.keys, &span.rotate(&heads(&self.key)?)?, span)?;
        let values = remember(&mut self.values, &heads(&self.value)?, span)?;
        // Query heads that share keys are stacked as rows, so the cache is never copied.
        let queries = (span.rotate(&heads(&self.query)?)? / (size as f64).sqrt())?.reshape((kv_heads, (), size))?;
        let scores = product(&queries, &keys.t()?)?;
        let masked = scores.reshape(((), span.len, span.start + span.len))?.broadcast_add(&span.mask)?;
        let mixed = product(&candle_nn::ops::softmax_last_dim(&masked)?.reshape(scores.shape())?, &values)?;
        mixed.reshape(((), span.len, size))?.transpose(0, 1)?.reshape((span.len, ()))?.apply(&self.output)
    }
}

/// Writes `new` into `cache` at `span`, and returns the cache up to there.
fn remember(cache: &mut Tensor, new: &Tensor, span: &Span) -> Result<Tensor> {
    let (room, end) = (cache.dim(1)?, span.start + span.len);
    if end > room {
        *cache = cache.pad_with_zeros(1, 0, end.next_multiple_of(CACHE_STEP) - room)?;
    }
    cache.slice_set(new, 1, span.start)?;
    cache.narrow(1, 0, end)
}

#[cfg(test)]
mod tests {
    use candle_nn::Init;
    use candle_nn::var_builder::SimpleBackend;

    use super::*;

    struct Seeded;

    impl SimpleBackend for Seeded {
        fn get(&self, shape: candle_core::Shape, name: &str, _: Init, _: DType, _: &Device) -> Result<Tensor> {
            let mut random = fastrand::Rng::with_seed(name.bytes().map(u64::from).sum());
            Tensor::from_vec((0..shape.elem_count()).map(|_| random.f32() * 2.0 - 1.0).collect(), shape, CPU)
        }

        fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
            candle_core::bail!("{name} has no shape")
        }

        fn contains_tensor(&self, _: &str) -> bool {
            true
        }
    }

    fn tiny() -> Result<Llama> {
        let config = serde_json::json!({
            "vocab_size": 11, "hidden_size": 16, "intermediate_size": 8, "num_hidden_layers": 2, "rms_norm_eps": 1e-5,
            "num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 1024,
        });
        Llama::new(
            &serde_json::from_value(config).unwrap(),
            &VarBuilder::from_backend(Box::new(Seeded), DType::F32, CPU.clone()),
        )
    }

    #[test]
    fn a_rewound_and_grown_cache_scores_as_one_fresh_pass_does() -> Result<()> {
        let tokens: Vec<u32> = (0..CACHE_STEP as u32 + 9).map(|index| index * index % 11).collect();
        let mut stepwise = tiny()?;
        stepwise.feed(&[&tokens[..40], &[10; 30]].concat())?;
        assert_eq!(stepwise.rewind(&tokens), 40);
        let scores = tokens[40..].chunks(60).try_fold(vec![], |_, batch| stepwise.feed(batch))?;
        let fresh = tiny()?.feed(&tokens)?;
        assert!(scores.iter().zip(&fresh).all(|(a, b)| (a - b).abs() < 1e-3), "{scores:?} {fresh:?}");
        Ok(())
    }
}
