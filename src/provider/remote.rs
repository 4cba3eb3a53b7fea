//! A model behind an HTTP API: its settings, and a whole reply from it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;

use super::Options;
use super::endpoint::Endpoint;
use super::exchange::{Exchange, Outgoing};
use super::pace::Pace;
use super::pricing::{self, Tier};
use super::retry::{Policy, Retries};
use super::table::Preset;
use super::wire::{Decoded, Format, Report, has_media, restore_calls};
use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result, Stop};
use crate::settings::Settings;

/// As good as for ever, and small enough to add to an instant.
const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// Twice what text usually has.
const IMPLAUSIBLE_BYTES_PER_TOKEN: u64 = 8;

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
        let text = |key| own.and_then(|settings| settings.text(key));
        let endpoint = Endpoint::new(preset, text("base_url"), text("api_key"))?;
        let entry = preset.entry(id);
        let mut model = preset.model(id);
        model.context_window = own.and_then(|settings| settings.count("context_window")).or(model.context_window);
        let asked_limit = settings.count("max_output_tokens");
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
        let exchange = Exchange::new(endpoint, idle_timeout(settings)?)?;
        Ok(Self {
            model,
            tiers: entry.tiers,
            format,
            exchange,
            policy: Policy::new(settings),
            has_refused_schema: false.into(),
        })
    }

    async fn ask(&self, request: &Request<'_>, progress: Report<'_>) -> Result<Reply> {
        let sent = Outgoing::new(self.format.encode(request)?, request.tap).await;
        let mut reply = self.ask_until_whole(&sent, progress).await?;
        restore_calls(&mut reply.parts, request.tools);
        for warning in reply.warning.iter().chain(&self.cut_prompt_warning(request, sent.body.len(), &reply)) {
            progress(Progress::Warning(&self.exchange.endpoint.scrub(warning)));
        }
        let stop = match self.silent_overflow(&reply).map_or(reply.stop, Stop::Unusable) {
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

    async fn ask_until_whole(&self, sent: &Outgoing<'_>, progress: Report<'_>) -> Result<Decoded> {
        let mut retries = Retries::new(self.policy);
        let pace = Pace::of(self.exchange.endpoint.url.as_str(), &self.model.id);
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
            let is_limited = fault.error.kind == Kind::RateLimited;
            // Such a try is not held against the request: the pace falls until it has no company.
            let is_excused = is_limited && slot.has_company();
            let wait =
                if is_excused { Retries::new(self.policy).wait_after(&fault) } else { retries.wait_after(&fault) }?;
            if is_limited {
                slot.was_limited(wait)
            } else {
                drop(slot)
            }
            progress(Progress::Retry { cause: &fault.error, wait });
            tokio::time::sleep(wait).await;
        }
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

    fn cut_prompt_warning(&self, request: &Request<'_>, size: usize, reply: &Decoded) -> Option<String> {
        let read = reply.usage.filter(|_| self.format.dialect.may_cut_prompts)?.input;
        let is_too_few = read > 0 && read < size as u64 / IMPLAUSIBLE_BYTES_PER_TOKEN;
        (is_too_few && !has_media(request)).then(|| {
            let provider = &self.model.provider;
            format!("{provider} read only {read} tokens of {size} bytes, so it may have cut the prompt; raise its context length")
        })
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
    match settings.duration("request.idle_timeout").unwrap_or(MAX_IDLE_TIMEOUT) {
        Duration::ZERO => Err(Error::new(Kind::Usage, "`request.idle_timeout` is zero")
            .with_hint("it must be a duration such as 90s or 5m")),
        timeout => Ok(timeout.min(MAX_IDLE_TIMEOUT)),
    }
}
