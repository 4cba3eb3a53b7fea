//! A model's `config.json`, and whether vis can run what it describes.

use std::f32::consts::TAU;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{Context, Error, Kind, Result};

#[derive(Debug, Deserialize)]
pub(super) struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    #[serde(default)]
    pub attention_bias: bool,
    #[serde(default)]
    pub mlp_bias: bool,
    pub bos_token_id: Option<u32>,
    /// One id or a list.
    #[serde(default)]
    eos_token_id: Value,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// The newer spelling of `rope_theta` and `rope_scaling` together.
    rope_parameters: Option<Rope>,
}

#[derive(Debug, Deserialize)]
struct Rope {
    rope_type: Option<String>,
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let json = read_json(&path)?;
        let unsupported = |what: String| {
            Error::new(Kind::InvalidInput, format!("{} describes {what}", path.display()))
                .with_hint("`-m local` runs unquantized llama models; serve any other with Ollama or llama-server")
        };
        if json["model_type"] != "llama" {
            return Err(unsupported(format!("a model of the architecture {}", json["model_type"])));
        }
        if !json["quantization_config"].is_null() {
            return Err(unsupported("a quantized model".into()));
        }
        if json["hidden_act"].as_str().is_some_and(|name| name != "silu") {
            return Err(unsupported(format!("the activation {}", json["hidden_act"])));
        }
        let config =
            Self::deserialize(json).or_kind(Kind::InvalidInput, || format!("cannot use {}", path.display()))?;
        if config.kv_heads() == 0
            || config.num_attention_heads == 0
            || !config.num_attention_heads.is_multiple_of(config.kv_heads())
            || config.head_size() == 0
            || !config.head_size().is_multiple_of(2)
        {
            return Err(unsupported("attention heads of an impossible number or size".into()));
        }
        match config.rope().map(Rope::kind) {
            None | Some("default" | "linear" | "llama3") => Ok(config),
            Some(other) => Err(unsupported(format!("the rope scaling `{other}`"))),
        }
    }

    pub fn kv_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    pub fn end_tokens(&self) -> Vec<u32> {
        let ids = self.eos_token_id.as_array().map_or(std::slice::from_ref(&self.eos_token_id), Vec::as_slice);
        ids.iter().filter_map(|id| u32::try_from(id.as_u64()?).ok()).collect()
    }

    /// How far each pair of a head's dimensions rotates from one position to the next, in radians.
    pub fn rope_frequencies(&self) -> Vec<f32> {
        let theta = self.rope_theta.or_else(|| self.rope()?.rope_theta).unwrap_or(10_000.0);
        let pairs = self.head_size() / 2;
        let plain = (0..pairs).map(|pair| theta.powf(-(pair as f32) / pairs as f32));
        plain.map(|frequency| self.rope().map_or(frequency, |rope| rope.scale(frequency))).collect()
    }

    fn rope(&self) -> Option<&Rope> {
        self.rope_scaling.as_ref().or(self.rope_parameters.as_ref())
    }
}

impl Rope {
    fn kind(&self) -> &str {
        self.rope_type.as_deref().or(self.r#type.as_deref()).unwrap_or("default")
    }

    fn scale(&self, frequency: f32) -> f32 {
        let slowed = frequency / self.factor.unwrap_or(1.0);
        match self.kind() {
            "linear" => slowed,
            "llama3" => {
                let (low, high) = (self.low_freq_factor.unwrap_or(1.0), self.high_freq_factor.unwrap_or(4.0));
                let turns = self.original_max_position_embeddings.unwrap_or(8192.0) * frequency / TAU;
                let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
                kept * frequency + (1.0 - kept) * slowed
            }
            _ => frequency,
        }
    }
}

pub(super) fn read_json(path: &Path) -> Result<Value> {
    let doing = || format!("cannot read {}", path.display());
    let text = crate::file::decode_text(&std::fs::read(path).or_kind(Kind::InvalidInput, doing)?);
    let text = text.ok_or("it is not text").or_kind(Kind::InvalidInput, doing)?;
    serde_json::from_str(&text).or_kind(Kind::InvalidInput, doing)
}
