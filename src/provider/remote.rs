//! A model behind an HTTP API: its settings, and a whole reply from it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use super::Options;
use super::endpoint::Endpoint;
use super::exchange::{Exchange, Outgoing};
use super::fault::Outage;
use super::pace::Pace;
use super::pricing::{self, Tier};
use super::retry::{Policy, Retries};
use super::table::Preset;
use super::think::ThinkTags;
use super::wire::{Decoded, Format, Report, has_media, restore_calls};
use crate::protocol::{Error, Kind, Message, Model, Progress, Provider, Reply, Request, Result, Stop, UserPart};
use crate::settings::{Settings, keys};

/// As good as for ever, and small enough to add to an instant.
const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// Twice what text usually has.
const IMPLAUSIBLE_BYTES_PER_TOKEN: u64 = 8;
/// A lower count is no model's window. The server may have left out the tokens that it had cached.
const MIN_WINDOW: u64 = 512;
/// After so many 500s for a request with files, the server is asked something plain.
const INTERNAL_ERRORS_BEFORE_PROBE: u32 = 3;
const LARGER_WINDOW: &str = "start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768";

pub struct Remote {
    model: Model,
    tiers: Vec<Tier>,
    format: Format,
    exchange: Exchange,
    policy: Policy,
    has_refused_schema: AtomicBool,
}

impl Remote {
    pub fn new(preset: &Preset, id: &str, settings: &Settings, options: &Options) -> Result<Self> {
        let own = Some(settings).filter(|_| !options.is_fallback);
        let base_url = own.and_then(|settings| settings.get(keys::BASE_URL));
        let api_key = own.and_then(|settings| settings.get(keys::API_KEY));
        let endpoint = Endpoint::new(preset, base_url, api_key)?;
        let entry = preset.entry(id);
        let mut model = preset.model(id);
        model.context_window = own.and_then(|settings| settings.get(keys::CONTEXT_WINDOW)).or(model.context_window);
        let asked_limit = settings.get(keys::MAX_OUTPUT_TOKENS);
        model.max_output_tokens = asked_limit.into_iter().chain(model.max_output_tokens).min();
        let format = Format {
            wire: preset.wire,
            dialect: preset.dialect.clone(),
            model: id.to_owned(),
            thinks: entry.thinks,
            reasoning: options
                .reasoning
                .map(|asked| std::cmp::max_by_key(asked, entry.least_reasoning.unwrap_or(asked), |level| *level as u8)),
            asked_output_limit: asked_limit.and(model.max_output_tokens),
            output_limit: model.max_output_tokens,
            extra_bodies: [preset.extra_body.clone(), options.extra_body.clone().unwrap_or_default()],
        };
        let exchange = Exchange::new(endpoint, idle_timeout(settings)?, preset)?;
        Ok(Self {
            model,
            tiers: entry.tiers.unwrap_or_default(),
            format,
            exchange,
            policy: Policy::new(settings, options.has_fallback),
            has_refused_schema: false.into(),
        })
    }

    async fn ask(&self, request: &Request<'_>, progress: Report<'_>) -> Result<Reply> {
        let sent = Outgoing::new(self.format.encode(request)?, request.wire_hook).await;
        let think_tags = ThinkTags::new(progress);
        let mut reply = self.ask_until_whole(request, &sent, &|progress| think_tags.pass_on(progress)).await?;
        think_tags.split(&mut reply.parts);
        restore_calls(&mut reply.parts, request.tools);
        if let Some(warning) = &reply.warning {
            progress(Progress::Warning(&self.exchange.endpoint.scrub(warning)));
        }
        let overflow = self.cut_prompt(request, &sent.body, &reply, progress);
        let stop = match overflow.or_else(|| self.silent_overflow(&reply)).map_or(reply.stop, Stop::Unusable) {
            Stop::Unusable(error) => Stop::Unusable(self.explain(error)),
            usable => usable,
        };
        let listed_cost =
            self.model.price.zip(reply.usage).map(|(price, usage)| pricing::cost(price, &self.tiers, usage));
        let cost_usd = reply.billed_usd.or(listed_cost);
        Ok(Reply {
            parts: reply.parts,
            stop,
            usage: reply.usage.unwrap_or_default(),
            cost_usd,
            redacted_calls: Vec::new(),
        })
    }

    async fn ask_until_whole(
        &self,
        request: &Request<'_>,
        sent: &Outgoing<'_>,
        progress: Report<'_>,
    ) -> Result<Decoded> {
        let mut retries = Retries::new(self.policy);
        let pace = Pace::of(self.exchange.endpoint.url.as_str(), &self.model.id);
        let (mut first_failure, mut internal_errors, mut is_up) = (None, 0, false);
        loop {
            let slot = pace.enter().await;
            let mut fault = match self.exchange.run(sent, self.format.wire.decoder(), progress).await {
                Ok(decoded) => {
                    slot.succeeded();
                    return Ok(decoded);
                }
                Err(fault) => fault,
            };
            *fault.error = self.explain(*fault.error);
            if fault.outage == Outage::Internal && has_media(request) {
                if is_up {
                    return Err(Error { kind: Kind::RequestRejected, retryable: false, hint: None, ..*fault.error });
                }
                internal_errors += 1;
                is_up = internal_errors == INTERNAL_ERRORS_BEFORE_PROBE && self.answers_plain_request(request).await;
            }
            let first_failure = *first_failure.get_or_insert_with(Instant::now);
            let is_outage = match fault.outage {
                Outage::No => false,
                Outage::Reported | Outage::Internal => true,
                Outage::Possible => pace.has_answered(),
            };
            let outage = is_outage.then(|| pace.note_outage().max(first_failure.elapsed()));
            let is_limited = fault.error.kind == Kind::RateLimited;
            // Such a try is not held against the request: the pace falls until it has no company.
            let is_excused = is_limited && slot.has_company();
            let counted = if is_excused { &mut Retries::new(self.policy) } else { &mut retries };
            let wait = counted.wait_after(&fault, outage)?;
            if is_outage {
                pace.pause(wait, first_failure);
            }
            if is_limited {
                slot.was_limited(wait)
            } else {
                drop(slot)
            }
            progress(Progress::Retry { cause: &fault.error, wait });
            tokio::time::sleep(wait).await;
        }
    }

    /// Tells a server that is down from one that fails on this request's files.
    async fn answers_plain_request(&self, request: &Request<'_>) -> bool {
        let messages = &[Message::User(vec![UserPart::Text("Reply with OK.".into())])];
        let plain = Request { system: "", tools: &[], messages, output_schema: None, wire_hook: None, ..*request };
        let Ok(body) = self.format.encode(&plain) else { return false };
        self.exchange.run(&Outgoing::new(body, None).await, self.format.wire.decoder(), &|_| {}).await.is_ok()
    }

    /// Names the provider, cleans what the server said, and says where the key came from.
    fn explain(&self, error: Error) -> Error {
        let endpoint = &self.exchange.endpoint;
        let message = endpoint.scrub(&format!("{}: {}", self.model.provider, error.message));
        let error = Error { message, ..error };
        match (error.kind, &endpoint.key_source) {
            (Kind::RejectedCredentials, Some(source)) => error.with_hint(format!("check the key in {source}")),
            (Kind::RejectedCredentials, None) => error.with_hint("no key was sent; set VIS_API_KEY"),
            _ => error,
        }
    }

    /// Some servers tell of an overflow only through their counts.
    fn silent_overflow(&self, reply: &Decoded) -> Option<Error> {
        let usage = reply.usage.unwrap_or_default();
        let is_truncated = matches!(&reply.stop, Stop::Unusable(error) if error.kind == Kind::ReplyTruncated);
        let message = match self.model.context_window {
            Some(window) if usage.input > window => {
                format!("the request took {} tokens, and the model's window holds {window}", usage.input)
            }
            _ if is_truncated && usage.output == 0 && reply.parts.is_empty() => {
                "the request left no room for a reply".to_owned()
            }
            _ => return None,
        };
        Some(super::fault::with_hint(Kind::ContextOverflow, message))
    }

    /// Ollama cuts a prompt to its window in silence, and the reply is then to something else than was asked.
    fn cut_prompt(&self, request: &Request<'_>, body: &[u8], reply: &Decoded, progress: Report<'_>) -> Option<Error> {
        let read = reply.usage.filter(|_| self.format.dialect.may_cut_prompts)?.input;
        // A long run of one character, as in a padded table, takes very few tokens.
        let size: usize = body.chunk_by(|one, next| one == next).map(|run| run.len().min(2)).sum();
        if read == 0 || read >= size as u64 / IMPLAUSIBLE_BYTES_PER_TOKEN || has_media(request) {
            return None;
        }
        let finding = format!("read only {read} tokens of a longer prompt; {LARGER_WINDOW}");
        progress(Progress::Warning(&format!("{} {finding}", self.model.provider)));
        (read >= MIN_WINDOW).then(|| Error::new(Kind::ContextOverflow, format!("it {finding}")))
    }
}

#[async_trait]
impl Provider for Remote {
    fn model(&self) -> &Model {
        &self.model
    }

    /// Servers differ in which schemas they take, and the caller validates the reply anyway. So a
    /// request that fails with its schema is sent again without.
    async fn reply(&self, request: &Request<'_>, progress: Report<'_>) -> Result<Reply> {
        if self.has_refused_schema.load(Ordering::Relaxed) || !self.format.sends_schema(request) {
            return self.ask(&Request { output_schema: None, ..*request }, progress).await;
        }
        let (cause, paid) = match self.ask(request, progress).await {
            Err(error) if error.kind == Kind::RequestRejected => (error, None),
            Ok(Reply { stop: Stop::Unusable(error), usage, cost_usd, .. }) if error.kind == Kind::InvalidReply => {
                (error, Some((usage, cost_usd)))
            }
            outcome => return outcome,
        };
        self.has_refused_schema.store(true, Ordering::Relaxed);
        let message = format!("{cause} (the schema now goes in the prompt alone)");
        progress(Progress::Retry { cause: &Error { message, ..cause }, wait: Duration::ZERO });
        let mut reply = self.ask(&Request { output_schema: None, ..*request }, progress).await?;
        if let Some((usage, cost_usd)) = paid {
            // The input count stays that of one request, since the window is judged by it.
            reply.usage.output += usage.output;
            reply.cost_usd = reply.cost_usd.zip(cost_usd).map(|(second, first)| first + second);
        }
        Ok(reply)
    }
}

fn idle_timeout(settings: &Settings) -> Result<Duration> {
    match settings.get(keys::REQUEST_IDLE_TIMEOUT).unwrap_or(MAX_IDLE_TIMEOUT) {
        Duration::ZERO => Err(Error::new(Kind::Usage, "`request.idle_timeout` is zero")
            .with_hint("it must be a duration such as 90s or 5m")),
        timeout => Ok(timeout.min(MAX_IDLE_TIMEOUT)),
    }
}
