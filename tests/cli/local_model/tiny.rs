//! A llama model of a few kilobytes, with random layers and habits that a test can count on.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

pub type Files = BTreeMap<String, Vec<u8>>;

const HIDDEN: usize = 8;
const SPECIAL: [&str; 3] = ["<unk>", "<|im_start|>", "<|im_end|>"];
pub const END: &str = "<|im_end|>";
pub const DONE: &str = "Ġdone";

/// It calls `read` when it may, and otherwise answers "done" and then `after_done`.
pub fn model(after_done: &str) -> Files {
    let mut files = description();
    files.insert("model.safetensors".into(), safetensors(&weights(after_done)));
    files
}

pub fn sharded_model() -> Files {
    let (mut files, mut index) = (description(), Map::new());
    for (number, shard) in weights(END).chunks(7).enumerate() {
        let file = format!("model-{number}.safetensors");
        index.extend(shard.iter().map(|weight| (weight.name.clone(), json!(file))));
        files.insert(file, safetensors(shard));
    }
    files.insert("model.safetensors.index.json".into(), json!({"weight_map": index}).to_string().into());
    files
}

fn vocabulary() -> Vec<String> {
    let words = SPECIAL.into_iter().chain(["read", "Answer:", DONE, "Ġ"]).map(String::from);
    words.chain(('!'..='~').map(String::from)).collect()
}

fn description() -> Files {
    let config = json!({
        "model_type": "llama", "vocab_size": vocabulary().len(), "hidden_size": HIDDEN, "intermediate_size": HIDDEN,
        "num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 4096, "rms_norm_eps": 1e-5,
    });
    let special = |(id, content)| {
        json!({"id": id, "content": content, "special": true,
               "single_word": false, "lstrip": false, "rstrip": false, "normalized": false})
    };
    let ids: Value = vocabulary().into_iter().zip(0..).collect();
    let tokenizer = json!({
        "added_tokens": SPECIAL.into_iter().enumerate().map(special).collect::<Value>(),
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": "<unk>"},
    });
    [("config.json", config), ("tokenizer.json", tokenizer)]
        .map(|(name, json)| (name.into(), json.to_string().into()))
        .into()
}

struct Weight {
    name: String,
    shape: Vec<usize>,
    values: Vec<f32>,
}

fn weights(after_done: &str) -> Vec<Weight> {
    let words = vocabulary();
    let table = |name: &str, cell: &dyn Fn(&str, usize) -> f32| Weight {
        name: format!("{name}.weight"),
        shape: vec![words.len(), HIDDEN],
        values: words.iter().flat_map(|word| (0..HIDDEN).map(move |column| cell(word, column))).collect(),
    };
    // The last token picks a column, and each column ranks the tokens that may follow.
    let column_of = |word: &str| ["Answer:", DONE].iter().position(|known| *known == word).map_or(0, |at| at + 1);
    let rankings: [&[&str]; 3] = [&["\"", "}", "Answer:", "read"], &[DONE], &[after_done]];
    let rank = |word: &str, column: usize| rankings.get(column)?.iter().position(|liked| *liked == word);
    let mut all = vec![
        table("model.embed_tokens", &|word, column| f32::from(column == column_of(word))),
        table("lm_head", &|word, column| rank(word, column).map_or(0.0, |rank| rank as f32 + 1.0)),
    ];
    for norm in ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"] {
        all.push(Weight { name: format!("model.{norm}.weight"), shape: vec![HIDDEN], values: vec![1.0; HIDDEN] });
    }
    let mut random = fastrand::Rng::with_seed(7);
    for name in ["self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"] {
        let values = (0..HIDDEN * HIDDEN).map(|_| (random.f32() - 0.5) / 10.0).collect();
        all.push(Weight { name: format!("model.layers.0.{name}_proj.weight"), shape: vec![HIDDEN; 2], values });
    }
    all
}

fn safetensors(weights: &[Weight]) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), vec![]);
    for Weight { name, shape, values } in weights {
        let start = data.len();
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        header.insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}));
    }
    let header = Value::from(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
