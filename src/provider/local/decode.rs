//! Greedy decoding of one reply: a call that the menu allows, or an answer.

use std::path::Path;

use super::config::Config;
use super::grammar::Grammar;
use super::llama::Llama;
use super::menu::{self, Menu};
use super::prefix::PrefixCache;
use super::prompt::Prompt;
use super::source::weight_files;
use super::vocabulary::Vocabulary;
use crate::protocol::{Context, Error, Kind, Part, PartContent, Reply, Result, Stop, Usage};

/// So many tokens are read at once. It bounds memory, and the wait for a stop.
const BATCH: usize = 128;
/// A reply is going in circles once so many tokens at its end are one phrase, four times or more.
const LOOP_LENGTH: usize = 96;

/// One reply to be made.
pub(super) struct Job {
    pub prompt: Prompt,
    pub menu: Option<Menu>,
    pub context_window: Option<u64>,
    pub max_output_tokens: u64,
}

/// Hears the answer as it grows.
pub(super) trait Listener {
    fn text(&self, delta: &str);
    fn is_gone(&self) -> bool;
}

/// A model in memory, with what it read last.
pub(super) struct Loaded {
    llama: Llama,
    vocabulary: Vocabulary,
    window: usize,
    /// Only until the first reply: after it, the spare room of the model's memory may hold traces of a user's text.
    prefixes: Option<PrefixCache>,
}

impl Loaded {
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

    pub fn reply(&mut self, job: Job, listener: &dyn Listener) -> Result<Reply> {
        let tokens = self.vocabulary.encode(&job.prompt.turns)?;
        let window = job.context_window.map_or(self.window, |set| self.window.min(set as usize));
        let input = tokens.len();
        if input >= window {
            let message = format!("the prompt has {input} tokens, and the local model's window is {window}");
            return Err(Error::new(Kind::ContextOverflow, message).with_hint("give it less, or use a larger model"));
        }
        let cached = match self.prefixes.take() {
            Some(prefixes) => self.read_fixed_part(&prefixes, &job.prompt, &tokens, listener)?,
            None => self.llama.rewind(&tokens),
        };
        let limit = (window - input).min(job.max_output_tokens as usize);
        let mut draft = Draft { model: self, listener, tokens, input, limit, generated: 0, parts: vec![] };
        let stop = match draft.write(job.menu) {
            Ok(()) => Stop::Finished,
            Err(error) if matches!(error.kind, Kind::ReplyTruncated | Kind::InvalidReply) => Stop::Unusable(error),
            Err(error) => return Err(error),
        };
        let usage =
            Usage { input: input as u64, cache_read: cached as u64, output: draft.generated, ..Usage::default() };
        let parts = draft.parts.into_iter().map(|content| Part { content, native: None }).collect();
        Ok(Reply { parts, stop, usage, cost_usd: Some(0.0), redacted_calls: Vec::new() })
    }

    /// Reads the beginning of `tokens` that is the same for every user. Says how much of it came from the cache.
    fn read_fixed_part(
        &mut self,
        cache: &PrefixCache,
        prompt: &Prompt,
        tokens: &[u32],
        listener: &dyn Listener,
    ) -> Result<usize> {
        if prompt.fixed == 0 {
            return Ok(0);
        }
        let alone = self.vocabulary.encode(&prompt.turns[..prompt.fixed])?;
        let fixed = &tokens[..alone.iter().zip(tokens).take_while(|(one, other)| one == other).count()];
        if cache.load(fixed, self.llama.memory_of(fixed)).is_ok() {
            return Ok(fixed.len());
        }
        self.llama.forget();
        self.scores(fixed, listener)?;
        // A cache that cannot be written costs only time.
        let _ = cache.save(fixed, self.llama.memory_of(fixed));
        Ok(0)
    }

    /// Scores each token of the vocabulary as the one after `tokens`.
    fn scores(&mut self, tokens: &[u32], listener: &dyn Listener) -> Result<Vec<f32>> {
        let known = self.llama.rewind(tokens);
        let mut scores = vec![];
        for batch in tokens[known..].chunks(BATCH) {
            if listener.is_gone() {
                return Err(Error::new(Kind::Cancelled, "nobody waits for the reply"));
            }
            scores = self.llama.feed(batch).or_kind(Kind::InvalidInput, || "the local model failed".into())?;
        }
        Ok(scores)
    }
}

/// A reply in the making.
struct Draft<'a> {
    model: &'a mut Loaded,
    listener: &'a dyn Listener,
    /// The prompt, which is the first `input`, and then the reply.
    tokens: Vec<u32>,
    input: usize,
    limit: usize,
    /// Includes the tokens of calls that were taken back.
    generated: u64,
    parts: Vec<PartContent>,
}

impl Draft<'_> {
    fn write(&mut self, menu: Option<Menu>) -> Result<()> {
        let Some(menu) = menu else { return self.answer() };
        match menu::parse_call(&self.follow(menu.grammar()?)?) {
            None => self.answer(),
            // It has nothing new to try, and its second choice of tool would be a wild one.
            Some(call) if menu.is_repeat(&call) => {
                self.tokens.truncate(self.input);
                self.write(Some(Menu::default()))
            }
            Some(call) => {
                self.parts.push(PartContent::ToolCall(call));
                Ok(())
            }
        }
    }

    fn follow(&mut self, mut grammar: Grammar) -> Result<String> {
        let mut text = vec![];
        while !grammar.is_complete() {
            let token = self.next(|_, spelling| grammar.allows(spelling))?;
            let spelling = &self.model.vocabulary.spellings[token as usize];
            grammar.advance(spelling);
            text.extend(spelling);
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn answer(&mut self) -> Result<()> {
        let ends = self.model.vocabulary.ends.clone();
        let (mut text, mut pending) = (String::new(), vec![]);
        let outcome = loop {
            let is_allowed =
                |token, spelling: &[u8]| if ends.contains(&token) { !text.is_empty() } else { !spelling.is_empty() };
            match self.next(is_allowed) {
                Ok(token) if !ends.contains(&token) => pending.extend(&self.model.vocabulary.spellings[token as usize]),
                last => break last.map(drop),
            }
            let whole = take_characters(&mut pending);
            let delta = if text.is_empty() { whole.trim_start() } else { &whole };
            if !delta.is_empty() {
                self.listener.text(delta);
                text.push_str(delta);
            }
        };
        self.parts.extend((!text.is_empty()).then_some(PartContent::Text(text)));
        outcome
    }

    /// Appends the likeliest of the allowed tokens.
    fn next(&mut self, mut is_allowed: impl FnMut(u32, &[u8]) -> bool) -> Result<u32> {
        let reply = &self.tokens[self.input..];
        if reply.len() >= self.limit {
            return Err(Error::new(
                Kind::ReplyTruncated,
                format!("the reply reached its limit of {} tokens", self.limit),
            )
            .with_hint("raise VIS_MAX_OUTPUT_TOKENS, or use a larger model"));
        }
        if is_looping(reply) {
            return Err(Error::new(Kind::InvalidReply, "the local model kept repeating itself")
                .with_hint("word the request differently, or use a larger model"));
        }
        let mut best = (None, f32::NEG_INFINITY);
        let scores = self.model.scores(&self.tokens, self.listener)?;
        for (token, (score, spelling)) in (0..).zip(scores.into_iter().zip(&self.model.vocabulary.spellings)) {
            if score > best.1 && is_allowed(token, spelling) {
                best = (Some(token), score);
            }
        }
        let token =
            best.0.ok_or_else(|| Error::new(Kind::InvalidReply, "the local model has no token to go on with"))?;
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
