//! A model's tokens: chat turns in, bytes out.

use std::collections::HashMap;
use std::path::Path;

use tokenizers::Tokenizer;

use super::config::Config;
use super::prompt::{ChatTurn, Role};
use crate::protocol::{Context, Kind, Result};

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    /// The bytes that each token stands for. A special token has none.
    pub token_bytes: Vec<Vec<u8>>,
    /// The tokens that end a reply.
    pub end_tokens: Vec<u32>,
    format: ChatFormat,
}

/// How turns are marked, told by the special tokens that the model has.
enum ChatFormat {
    ChatMl { start: u32, end: u32 },
    Llama3 { begin: Option<u32>, start: u32, body: u32, end: u32 },
    Zephyr { begin: Option<u32>, end: Option<u32> },
}

impl Vocabulary {
    pub fn load(folder: &Path, config: &Config) -> Result<Self> {
        let path = folder.join("tokenizer.json");
        let doing = || format!("cannot read {}", path.display());
        let mut tokenizer = Tokenizer::from_file(&path).or_kind(Kind::InvalidInput, doing)?;
        tokenizer.with_padding(None).with_truncation(None).or_kind(Kind::InvalidInput, doing)?;
        // Text that spells a special token stays text, so a file cannot forge a turn.
        tokenizer.set_encode_special_tokens(true);

        let begin = config.bos_token_id;
        let mut end_tokens = config.end_tokens();
        let marks = ["<|im_start|>", "<|im_end|>", "<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"];
        let format = match marks.map(|mark| tokenizer.token_to_id(mark)) {
            [Some(start), Some(end), ..] => ChatFormat::ChatMl { start, end },
            [.., Some(start), Some(body), Some(end)] => ChatFormat::Llama3 { begin, start, body, end },
            _ => ChatFormat::Zephyr { begin, end: end_tokens.first().copied() },
        };
        end_tokens.extend(format.end());
        Ok(Self { token_bytes: token_bytes(&tokenizer, config.vocab_size), tokenizer, end_tokens, format })
    }

    /// The turns, and then the opening of the assistant's next.
    pub fn encode(&self, turns: &[ChatTurn]) -> Result<Vec<u32>> {
        let mut tokens = match self.format {
            ChatFormat::ChatMl { .. } => vec![],
            ChatFormat::Llama3 { begin, .. } | ChatFormat::Zephyr { begin, .. } => Vec::from_iter(begin),
        };
        for turn in turns {
            self.open_turn(&mut tokens, turn.role, &turn.text)?;
            tokens.extend(self.format.end());
            if !matches!(self.format, ChatFormat::Llama3 { .. }) {
                self.push_text(&mut tokens, "\n")?;
            }
        }
        self.open_turn(&mut tokens, Role::Assistant, "")?;
        Ok(tokens)
    }

    fn open_turn(&self, tokens: &mut Vec<u32>, role: Role, text: &str) -> Result<()> {
        let role = role.name();
        match self.format {
            ChatFormat::ChatMl { start, .. } => {
                tokens.push(start);
                self.push_text(tokens, &format!("{role}\n{text}"))
            }
            ChatFormat::Llama3 { start, body, .. } => {
                tokens.push(start);
                self.push_text(tokens, role)?;
                tokens.push(body);
                self.push_text(tokens, &format!("\n\n{text}"))
            }
            ChatFormat::Zephyr { .. } => self.push_text(tokens, &format!("<|{role}|>\n{text}")),
        }
    }

    fn push_text(&self, tokens: &mut Vec<u32>, text: &str) -> Result<()> {
        let doing = || "the local model's tokenizer failed".to_owned();
        tokens.extend(self.tokenizer.encode_fast(text, false).or_kind(Kind::InvalidInput, doing)?.get_ids());
        Ok(())
    }
}

impl ChatFormat {
    fn end(&self) -> Option<u32> {
        match *self {
            Self::ChatMl { end, .. } | Self::Llama3 { end, .. } => Some(end),
            Self::Zephyr { end, .. } => end,
        }
    }
}

/// The tokenizer's own decoder gives only whole characters, and a token may hold part of one.
fn token_bytes(tokenizer: &Tokenizer, count: usize) -> Vec<Vec<u8>> {
    let added = tokenizer.get_added_tokens_decoder();
    let is_byte_level = tokenizer.token_to_id("Ġ").is_some() && tokenizer.token_to_id("<0x0A>").is_none();
    let alphabet = byte_alphabet();
    let bytes_of = |id| match (added.get(&id), tokenizer.id_to_token(id)) {
        (Some(added), _) if !added.special => added.content.clone().into_bytes(),
        (None, Some(token)) if is_byte_level => token.chars().filter_map(|sign| alphabet.get(&sign).copied()).collect(),
        (None, Some(token)) => sentence_piece_bytes(&token),
        _ => vec![],
    };
    (0..count as u32).map(bytes_of).collect()
}

/// Byte-level BPE writes a visible byte as itself, and the others as the characters from U+0100 on.
fn byte_alphabet() -> HashMap<char, u8> {
    let (visible, hidden): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..));
    visible.into_iter().map(|byte| (char::from(byte), byte)).chain(('\u{100}'..).zip(hidden)).collect()
}

fn sentence_piece_bytes(token: &str) -> Vec<u8> {
    let byte = token.strip_prefix("<0x").and_then(|rest| u8::from_str_radix(rest.strip_suffix('>')?, 16).ok());
    byte.map_or_else(|| token.replace('▁', " ").into_bytes(), |byte| vec![byte])
}
