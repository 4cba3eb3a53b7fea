//! Greedy decoding of one reply: an allowed tool call, or an answer.

use std::path::Path;

use super::choices::{self, ReplyChoices};
use super::config::Config;
use super::grammar::Grammar;
use super::llama::Llama;
use super::prefix::PrefixCache;
use super::prompt::Prompt;
use super::source::weight_files;
use super::vocabulary::Vocabulary;
use crate::protocol::{Context, Error, Kind, Part, PartContent, Reply, Result, Stop, Usage};

/// The number of tokens that are read at once. It bounds memory use, and how long a cancellation takes.
const BATCH_SIZE: usize = 128;
/// A reply is looping once this many tokens at its end are one phrase, repeated four times or more.
const LOOP_LENGTH: usize = 96;

/// One reply to be made.
pub(super) struct ReplyJob {
    pub prompt: Prompt,
    pub choices: Option<ReplyChoices>,
    pub context_window: Option<u64>,
    pub max_output_tokens: u64,
}

/// Receives an answer's text as it is generated.
pub(super) trait TextSink {
    fn text(&self, delta: &str);
    /// Whether the receiver has gone, which cancels the reply.
    fn is_gone(&self) -> bool;
}

/// A model in memory, with the keys and values of the tokens that it read last.
pub(super) struct LoadedModel {
    llama: Llama,
    vocabulary: Vocabulary,
    window: usize,
    /// None after the first reply, when the padding of the KV cache may hold traces of a user's text.
    prefixes: Option<PrefixCache>,
}

impl LoadedModel {
    pub fn load(folder: &Path) -> Result<Self> {
        let files = weight_files(folder)?;
        let config = Config::read(folder)?;
        let doing = || format!("cannot load the weights in {}", folder.display());
        let (llama, vocabulary) = rayon::join(|| Llama::load(&config, &files), || Vocabulary::load(folder, &config));
        Ok(Self {
            llama: llama.or_kind(Kind::InvalidInput, doing)?,
            vocabulary: vocabulary?,
            window: config.max_position_embeddings,
            prefixes: PrefixCache::new(&config, &files),
        })
    }

    pub fn reply(&mut self, job: ReplyJob, sink: &dyn TextSink) -> Result<Reply> {
        let tokens = self.vocabulary.encode(&job.prompt.turns)?;
        let window = job.context_window.map_or(self.window, |set| self.window.min(set as usize));
        let prompt_length = tokens.len();
        if prompt_length >= window {
            let message = format!("the prompt has {prompt_length} tokens, and the local model's window is {window}");
            return Err(Error::new(Kind::ContextOverflow, message).with_hint("give it less, or use a larger model"));
        }
        let cached = match self.prefixes.take() {
            Some(prefixes) => self.read_fixed_part(&prefixes, &job.prompt, &tokens, sink)?,
            None => self.llama.rewind(&tokens),
        };
        let max_tokens = (window - prompt_length).min(job.max_output_tokens as usize);
        let mut decoder =
            ReplyDecoder { model: self, sink, tokens, prompt_length, max_tokens, generated: 0, parts: vec![] };
        let stop = match decoder.generate(job.choices) {
            Ok(()) => Stop::Finished,
            Err(error) if matches!(error.kind, Kind::ReplyTruncated | Kind::InvalidReply) => Stop::Unusable(error),
            Err(error) => return Err(error),
        };
        let usage = Usage {
            input: prompt_length as u64,
            cache_read: cached as u64,
            output: decoder.generated,
            ..Usage::default()
        };
        let parts = decoder.parts.into_iter().map(|content| Part { content, native: None }).collect();
        Ok(Reply { parts, stop, usage, cost_usd: Some(0.0), redacted_calls: Vec::new() })
    }

    /// Reads the beginning of `tokens` that is the same for every user. Says how much of it came from the cache.
    fn read_fixed_part(
        &mut self,
        cache: &PrefixCache,
        prompt: &Prompt,
        tokens: &[u32],
        sink: &dyn TextSink,
    ) -> Result<usize> {
        if prompt.fixed_turns == 0 {
            return Ok(0);
        }
        let alone = self.vocabulary.encode(&prompt.turns[..prompt.fixed_turns])?;
        let fixed = &tokens[..alone.iter().zip(tokens).take_while(|(one, other)| one == other).count()];
        if cache.load(fixed, self.llama.kv_cache_bytes(fixed)).is_ok() {
            return Ok(fixed.len());
        }
        self.llama.clear_kv_cache();
        self.scores(fixed, sink)?;
        // A cache that cannot be written costs only time.
        let _ = cache.save(fixed, self.llama.kv_cache_bytes(fixed));
        Ok(0)
    }

    /// Scores each token of the vocabulary as the one after `tokens`.
    fn scores(&mut self, tokens: &[u32], sink: &dyn TextSink) -> Result<Vec<f32>> {
        let known = self.llama.rewind(tokens);
        let mut scores = vec![];
        for batch in tokens[known..].chunks(BATCH_SIZE) {
            if sink.is_gone() {
                return Err(Error::new(Kind::Cancelled, "nobody waits for the reply"));
            }
            scores = self.llama.feed(batch).or_kind(Kind::InvalidInput, || "the local model failed".into())?;
        }
        Ok(scores)
    }
}

/// Generates one reply, token by token.
struct ReplyDecoder<'a> {
    model: &'a mut LoadedModel,
    sink: &'a dyn TextSink,
    /// The `prompt_length` tokens of the prompt, and then those of the reply.
    tokens: Vec<u32>,
    prompt_length: usize,
    max_tokens: usize,
    /// The number of tokens generated, with those of a repeated call that was discarded.
    generated: u64,
    parts: Vec<PartContent>,
}

impl ReplyDecoder<'_> {
    fn generate(&mut self, choices: Option<ReplyChoices>) -> Result<()> {
        let Some(choices) = choices else { return self.answer() };
        let text = self.generate_match(choices.grammar()?)?;
        match choices::parse_call(&text) {
            None => self.answer(),
            // The model has nothing new to try, and its second choice of tool would be arbitrary, so it must answer.
            Some(call) if choices.is_repeat(&call) => {
                self.tokens.truncate(self.prompt_length);
                self.generate(Some(ReplyChoices::default()))
            }
            Some(call) => {
                self.parts.push(PartContent::ToolCall(call));
                Ok(())
            }
        }
    }

    /// Generates a text that `grammar` matches.
    fn generate_match(&mut self, mut grammar: Grammar) -> Result<String> {
        let mut text = vec![];
        while !grammar.is_complete() {
            let token = self.next_token(|_, bytes| grammar.allows(bytes))?;
            let bytes = &self.model.vocabulary.token_bytes[token as usize];
            grammar.advance(bytes);
            text.extend(bytes);
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn answer(&mut self) -> Result<()> {
        let end_tokens = self.model.vocabulary.end_tokens.clone();
        let mut text = String::new();
        let mut pending = vec![];
        let outcome = loop {
            let is_allowed =
                |token, bytes: &[u8]| if end_tokens.contains(&token) { !text.is_empty() } else { !bytes.is_empty() };
            match self.next_token(is_allowed) {
                Ok(token) if end_tokens.contains(&token) => break Ok(()),
                Ok(token) => pending.extend(&self.model.vocabulary.token_bytes[token as usize]),
                Err(error) => break Err(error),
            }
            let whole = take_characters(&mut pending);
            let delta = if text.is_empty() { whole.trim_start() } else { &whole };
            if !delta.is_empty() {
                self.sink.text(delta);
                text.push_str(delta);
            }
        };
        if !text.is_empty() {
            self.parts.push(PartContent::Text(text));
        }
        outcome
    }

    /// Appends the likeliest of the allowed tokens.
    fn next_token(&mut self, mut is_allowed: impl FnMut(u32, &[u8]) -> bool) -> Result<u32> {
        let reply = &self.tokens[self.prompt_length..];
        if reply.len() >= self.max_tokens {
            return Err(Error::new(
                Kind::ReplyTruncated,
                format!("the reply reached its limit of {} tokens", self.max_tokens),
            )
            .with_hint("raise VIS_MAX_OUTPUT_TOKENS, or use a larger model"));
        }
        if is_looping(reply) {
            return Err(Error::new(Kind::InvalidReply, "the local model kept repeating itself")
                .with_hint("word the request differently, or use a larger model"));
        }
        let mut best_token = None;
        let mut best_score = f32::NEG_INFINITY;
        let scores = self.model.scores(&self.tokens, self.sink)?;
        for (token, (score, bytes)) in (0..).zip(scores.into_iter().zip(&self.model.vocabulary.token_bytes)) {
            if score > best_score && is_allowed(token, bytes) {
                best_token = Some(token);
                best_score = score;
            }
        }
        let token =
            best_token.ok_or_else(|| Error::new(Kind::InvalidReply, "the local model has no token to go on with"))?;
        self.tokens.push(token);
        self.generated += 1;
        Ok(token)
    }
}

fn is_looping(reply: &[u32]) -> bool {
    let is_periodic = |tail: &[u32; LOOP_LENGTH], period| tail[period..] == tail[..LOOP_LENGTH - period];
    reply.last_chunk().is_some_and(|tail| (1..=LOOP_LENGTH / 4).any(|period| is_periodic(tail, period)))
}

/// Takes all of `bytes` but a character at the end that is not yet whole.
fn take_characters(bytes: &mut Vec<u8>) -> String {
    let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let may_grow = std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    let rest = bytes.split_off(bytes.len() - if may_grow { tail.len() } else { 0 });
    String::from_utf8_lossy(&std::mem::replace(bytes, rest)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_across_tokens_comes_out_whole() {
        let mut pending = vec![];
        let mut push = |bytes: &[u8]| {
            pending.extend(bytes);
            take_characters(&mut pending)
        };
        assert_eq!([push(b"a\xE2"), push(b"\x82"), push(b"\xACb\xFF")], ["a", "", "€b\u{FFFD}"]);
    }
}
