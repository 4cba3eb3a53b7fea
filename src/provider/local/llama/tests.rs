use std::collections::HashMap;

use candle_core::{D, DType, Device, Tensor};

use super::*;

/// No size is a whole number of lines or blocks.
const VOCABULARY: usize = 21;
const HIDDEN: usize = 72;
const WIDE: usize = 70;
const HEADS: usize = 6;
const KV_HEADS: usize = 2;
const HEAD_SIZE: usize = 18;
const LAYERS: usize = 2;

/// A model with seeded random weights.
struct Tiny {
    config: Config,
    weights: HashMap<String, Tensor>,
}

impl Tiny {
    fn new() -> Result<Self> {
        let config = serde_json::from_value(serde_json::json!({
            "vocab_size": VOCABULARY, "hidden_size": HIDDEN, "intermediate_size": WIDE, "num_hidden_layers": LAYERS,
            "num_attention_heads": HEADS, "num_key_value_heads": KV_HEADS, "head_dim": HEAD_SIZE, "rms_norm_eps": 1e-5,
            "max_position_embeddings": 1024, "attention_bias": true, "mlp_bias": true,
        }))?;
        let (mut random, mut weights) = (fastrand::Rng::with_seed(1), HashMap::new());
        let mut add = |name: String, shape: &[usize], size: f32| -> Result<()> {
            let numbers = (0..shape.iter().product()).map(|_: usize| (random.f32() * 2.0 - 1.0) * size).collect();
            weights.insert(name, Tensor::from_vec(numbers, shape, &Device::Cpu)?.to_dtype(DType::BF16)?);
            Ok(())
        };
        add("model.embed_tokens.weight".into(), &[VOCABULARY, HIDDEN], 1.0)?;
        add("lm_head.weight".into(), &[VOCABULARY, HIDDEN], 0.2)?;
        add("model.norm.weight".into(), &[HIDDEN], 2.0)?;
        for layer in (0..LAYERS).map(|index| format!("model.layers.{index}")) {
            for name in ["input_layernorm", "post_attention_layernorm"] {
                add(format!("{layer}.{name}.weight"), &[HIDDEN], 2.0)?;
            }
            let (all, shared) = (HEADS * HEAD_SIZE, KV_HEADS * HEAD_SIZE);
            let attention = [("q", HIDDEN, all), ("k", HIDDEN, shared), ("v", HIDDEN, shared), ("o", all, HIDDEN)];
            let mlp = [("gate", HIDDEN, WIDE), ("up", HIDDEN, WIDE), ("down", WIDE, HIDDEN)];
            for (part, projections) in [("self_attn", &attention[..]), ("mlp", &mlp)] {
                for &(name, from, to) in projections {
                    add(format!("{layer}.{part}.{name}_proj.weight"), &[to, from], 0.2)?;
                    add(format!("{layer}.{part}.{name}_proj.bias"), &[to], 0.5)?;
                }
            }
        }
        Ok(Self { config, weights })
    }

    fn load(&self) -> Result<Llama> {
        let file = tempfile::NamedTempFile::new()?;
        candle_core::safetensors::save(&self.weights, file.path())?;
        Llama::load(&self.config, &[file.path().into()])
    }

    /// The same pass in candle's tensors, with nothing quantised or kept.
    fn plain_scores(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let get = |name: &str| self.weights[name].to_dtype(DType::F32);
        let linear = |rows: &Tensor, name: String| {
            rows.matmul(&get(&format!("{name}_proj.weight"))?.t()?)?.broadcast_add(&get(&format!("{name}_proj.bias"))?)
        };
        let norm = |rows: &Tensor, name: String| {
            rows.broadcast_div(&(rows.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)?.broadcast_mul(&get(&name)?)
        };
        let (cpu, count) = (&Device::Cpu, tokens.len());
        let frequencies = Tensor::new(self.config.rope_frequencies().repeat(2), cpu)?;
        let angles = Tensor::arange(0.0, count as f32, cpu)?.unsqueeze(1)?.broadcast_mul(&frequencies)?;
        let rotate = |head: Tensor| {
            let halves = head.chunk(2, 1)?;
            (head * angles.cos()?)? + (Tensor::cat(&[&halves[1].neg()?, &halves[0]], 1)? * angles.sin()?)?
        };
        let mut state = get("model.embed_tokens.weight")?.embedding(&Tensor::new(tokens, cpu)?)?;
        for layer in (0..LAYERS).map(|index| format!("model.layers.{index}")) {
            let input = norm(&state, format!("{layer}.input_layernorm.weight"))?;
            let head = |name, index| {
                linear(&input, format!("{layer}.self_attn.{name}"))?.narrow(1, index * HEAD_SIZE, HEAD_SIZE)
            };
            let mut means = vec![];
            for (own, shared) in (0..HEADS).map(|own| (own, own / (HEADS / KV_HEADS))) {
                let scores = rotate(head("q", own)?)?.matmul(&rotate(head("k", shared)?)?.t()?)?;
                let shares = ((scores / (HEAD_SIZE as f64).sqrt())?.exp()? * Tensor::tril2(count, DType::F32, cpu)?)?;
                means.push(shares.broadcast_div(&shares.sum_keepdim(D::Minus1)?)?.matmul(&head("v", shared)?)?);
            }
            state = (state + linear(&Tensor::cat(&means, 1)?, format!("{layer}.self_attn.o"))?)?;
            let input = norm(&state, format!("{layer}.post_attention_layernorm.weight"))?;
            let gated =
                (linear(&input, format!("{layer}.mlp.gate"))?.silu()? * linear(&input, format!("{layer}.mlp.up"))?)?;
            state = (state + linear(&gated, format!("{layer}.mlp.down"))?)?;
        }
        let scores = norm(&state, "model.norm.weight".into())?.matmul(&get("lm_head.weight")?.t()?)?;
        Ok(scores.get(count - 1)?.to_vec1()?)
    }
}

fn tokens() -> Vec<u32> {
    (0..75).map(|index| index * index % VOCABULARY as u32).collect()
}

#[test]
fn scores_are_close_to_those_of_a_plain_pass() -> Result<()> {
    let tiny = Tiny::new()?;
    for count in [1, 2, 17, 75] {
        let tokens = &tokens()[..count];
        let (scores, plain) = (tiny.load()?.feed(tokens)?, tiny.plain_scores(tokens)?);
        assert_eq!(scores.len(), plain.len());
        assert!(scores.iter().zip(&plain).all(|(a, b)| (a - b).abs() < 0.08), "{scores:?} {plain:?}");
    }
    Ok(())
}

#[test]
fn rewinding_and_batches_change_no_score() -> Result<()> {
    let (tiny, tokens) = (Tiny::new()?, tokens());
    let mut stepwise = tiny.load()?;
    stepwise.feed(&[&tokens[..20], &[10; 30]].concat())?;
    assert_eq!(stepwise.rewind(&tokens), 20);
    let scores = tokens[20..].chunks(9).try_fold(vec![], |_, batch| stepwise.feed(batch))?;
    assert_eq!(scores, tiny.load()?.feed(&tokens)?);
    Ok(())
}

#[test]
fn a_copied_kv_cache_changes_no_score() -> Result<()> {
    let (tiny, tokens) = (Tiny::new()?, tokens());
    let (mut original, mut copy, (start, rest)) = (tiny.load()?, tiny.load()?, tokens.split_at(37));
    original.feed(start)?;
    copy.kv_cache_bytes(start)
        .into_iter()
        .zip(original.kv_cache_bytes(start))
        .for_each(|(to, from)| to.copy_from_slice(from));
    assert_eq!(copy.feed(rest)?, tiny.load()?.feed(&tokens)?);
    Ok(())
}

#[test]
fn a_token_that_the_weights_lack_is_an_error() -> Result<()> {
    let error = Tiny::new()?.load()?.feed(&[VOCABULARY as u32]).unwrap_err();
    assert_eq!(error.to_string(), "it has no token 21");
    Ok(())
}
