//! A model behind an HTTP API: its settings, and a whole reply from it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio::time::Instant;
use tracing::debug;

use super::Options;
use super::auth::Token;
use super::endpoint::{Endpoint, MAX_TIMEOUT};
use super::exchange::{Exchange, OutgoingRequest};
use super::fault::{Fault, Outage};
use super::pricing::{self, Tier};
use super::retry::{Retries, RetryPolicy};
use super::table::Preset;
use super::think::ThinkTags;
use super::throttle::Throttle;
use super::wire::{Decoded, Format, OnProgress, has_media, restore_calls};
use crate::protocol::{Error, Kind, Message, Model, Progress, Provider, Reply, Request, Result, Stop, UserPart};
use crate::settings::{Settings, keys};

/// Twice what text usually has.
const IMPLAUSIBLE_BYTES_PER_TOKEN: u64 = 8;
/// A lower count is no model's window. The server may have left out the tokens that it had cached.
const MIN_WINDOW: u64 = 512;
const LARGER_WINDOW_HINT: &str = "start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768";

pub struct Remote {
    model: Model,
    tiers: Vec<Tier>,
    format: Format,
    exchange: Exchange,
    policy: RetryPolicy,
    has_refused_schema: AtomicBool,
}

impl Remote {
    pub fn new(preset: &Preset, id: &str, settings: &Settings, options: &Options) -> Result<Self> {
        let endpoint = Endpoint::new(preset, id, settings, options)?;
        let entry = preset.entry(id);
        let mut model = preset.model_from(id, &entry);
        model.context_window =
            settings.get(keys::CONTEXT_WINDOW).filter(|_| !options.is_fallback).or(model.context_window);
        let asked_limit = settings.get(keys::MAX_OUTPUT_TOKENS).into_iter().chain(options.max_output_tokens).min();
        model.max_output_tokens = asked_limit.into_iter().chain(model.max_output_tokens).min();
        let format = Format {
            wire: endpoint.wire,
            dialect: preset.dialect.clone(),
            model: id.to_owned(),
            thinks: entry.thinks.unwrap_or_default(),
            reasoning: options
                .reasoning
                .map(|asked| std::cmp::max_by_key(asked, entry.min_reasoning.unwrap_or(asked), |level| *level as u8)),
            asked_output_limit: asked_limit.and(model.max_output_tokens),
            output_limit: model.max_output_tokens,
            extra_bodies: [endpoint.extra_body.clone(), options.extra_body.clone().unwrap_or_default()],
        };
        let exchange = Exchange::new(endpoint, idle_timeout(settings)?, preset)?;
        Ok(Self {
            model,
            tiers: entry.tiers.unwrap_or_default(),
            format,
            exchange,
            policy: RetryPolicy::new(settings, options.has_fallback),
            has_refused_schema: false.into(),
        })
    }

    async fn ask(&self, request: &Request<'_>, progress: OnProgress<'_>) -> Result<Reply> {
        let sent = OutgoingRequest::new(self.format.encode(request)?, request.wire_hook).await;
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
        sent: &OutgoingRequest<'_>,
        progress: OnProgress<'_>,
    ) -> Result<Decoded> {
        let mut retries = Retries::new(self.policy);
        let throttle = Throttle::of(self.exchange.endpoint.url.as_str(), &self.model.id);
        let mut attempt = 0_u64;
        let mut may_renew = true;
        loop {
            attempt += 1;
            let permit = throttle.acquire_or_tell(|| progress(Progress::Held)).await;
            let mut fault = match self.try_with_token(sent, &mut may_renew, progress).await {
                Ok(decoded) => {
                    permit.succeeded();
                    return Ok(decoded);
                }
                Err(fault) => fault,
            };
            *fault.error = self.explain(*fault.error);
            if fault.outage == Outage::Internal
                && has_media(request)
                && retries.are_files_at_fault(self.answers_plain_request(request)).await
            {
                return Err(Error { kind: Kind::RequestRejected, retryable: false, hint: None, ..*fault.error });
            }
            let first_failure = retries.first_failure();
            let is_outage = match fault.outage {
                Outage::No => false,
                Outage::Reported | Outage::Internal => true,
                Outage::Possible => throttle.has_answered(),
            };
            let outage = is_outage.then(|| throttle.note_outage().max(first_failure.elapsed()));
            let is_limited = fault.error.kind == Kind::RateLimited;
            // A rate limit uses up a retry only when no other request is in flight.
            let wait = if is_limited && permit.is_concurrent() {
                Retries::new(self.policy).wait_after(&fault, outage)?
            } else {
                retries.wait_after(&fault, outage)?
            };
            if is_outage {
                throttle.pause(wait, first_failure);
            }
            if is_limited {
                permit.was_limited(wait)
            } else {
                drop(permit)
            }
            debug!(cause = ?fault.error.kind, is_outage, attempt, wait_ms = wait.as_millis(), "retrying a request");
            progress(Progress::Retry { cause: &fault.error, wait });
            tokio::time::sleep(wait).await;
        }
    }

    /// One try, and a second with a new token if the first token is refused and the request `may_renew` it.
    async fn try_with_token(
        &self,
        sent: &OutgoingRequest<'_>,
        may_renew: &mut bool,
        progress: OnProgress<'_>,
    ) -> Result<Decoded, Fault> {
        let endpoint = &self.exchange.endpoint;
        loop {
            let token = endpoint.token().await.map_err(Fault::of_token_source)?;
            match (self.try_once(sent, token.as_deref(), progress).await, token) {
                (Err(fault), Some(token)) if fault.error.kind == Kind::RejectedCredentials && *may_renew => {
                    *may_renew = false;
                    endpoint.discard(&token).await;
                    // A refusal may come inside a stream, after some of the reply.
                    progress(Progress::Discard);
                }
                (outcome, _) => return outcome,
            }
        }
    }

    /// The log gets the kind of a failure and never its message, which may quote the response.
    async fn try_once(
        &self,
        sent: &OutgoingRequest<'_>,
        token: Option<&Token>,
        progress: OnProgress<'_>,
    ) -> Result<Decoded, Fault> {
        debug!(
            model = %self.model.name(),
            wire = ?self.format.wire,
            url = %self.exchange.endpoint.public_url(),
            bytes = sent.body.len(),
            "sending a request"
        );
        let began = Instant::now();
        let outcome = self.exchange.run(sent, token, self.format.wire.decoder(), progress).await;
        match &outcome {
            Ok(reply) => debug!(
                ms = began.elapsed().as_millis(),
                stop = %stop_name(&reply.stop),
                input_tokens = reply.usage.map(|usage| usage.input),
                cached_tokens = reply.usage.map(|usage| usage.cache_read),
                output_tokens = reply.usage.map(|usage| usage.output),
                "a reply ended"
            ),
            Err(fault) => debug!(ms = began.elapsed().as_millis(), cause = ?fault.error.kind, "a request failed"),
        }
        outcome
    }

    /// Tells a server that is down from one that fails on this request's files.
    async fn answers_plain_request(&self, request: &Request<'_>) -> bool {
        let messages = &[Message::User(vec![UserPart::Text("Reply with OK.".into())])];
        let plain = Request { system: "", tools: &[], messages, output_schema: None, wire_hook: None, ..*request };
        let Ok(body) = self.format.encode(&plain) else { return false };
        self.try_with_token(&OutgoingRequest::new(body, None).await, &mut false, &|_| {}).await.is_ok()
    }

    /// Names the provider, cleans what the server said, and says where the key came from.
    fn explain(&self, error: Error) -> Error {
        let endpoint = &self.exchange.endpoint;
        let message = endpoint.scrub(&format!("{}: {}", self.model.provider, error.message));
        let error = Error { message, ..error };
        match (error.kind, &endpoint.key_source) {
            _ if error.hint.is_some() => error,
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
        Some(Error::from_provider(Kind::ContextOverflow, message))
    }

    /// Ollama cuts a prompt to its window in silence, and the reply is then to something else than was asked.
    fn cut_prompt(
        &self,
        request: &Request<'_>,
        body: &[u8],
        reply: &Decoded,
        progress: OnProgress<'_>,
    ) -> Option<Error> {
        let read = reply.usage.filter(|_| self.format.dialect.may_cut_prompts)?.input;
        // A long run of one character, as in a padded table, takes very few tokens.
        let size: usize = body.chunk_by(|one, next| one == next).map(|run| run.len().min(2)).sum();
        if read == 0 || read >= size as u64 / IMPLAUSIBLE_BYTES_PER_TOKEN || has_media(request) {
            return None;
        }
        let finding = format!("read only {read} tokens of a longer prompt; {LARGER_WINDOW_HINT}");
        progress(Progress::Warning(&format!("{} {finding}", self.model.provider)));
        (read >= MIN_WINDOW).then(|| Error::new(Kind::ContextOverflow, format!("it {finding}")))
    }
}

#[async_trait]
impl Provider for Remote {
    fn model(&self) -> &Model {
        &self.model
    }

    fn prefetch_key(&self) -> Option<BoxFuture<'_, ()>> {
        Some(Box::pin(self.exchange.endpoint.command_tokens()?.prefetch()))
    }

    /// Servers differ in which schemas they take, and the caller validates the reply anyway. So a
    /// request that fails with its schema is sent again without.
    async fn reply(&self, request: &Request<'_>, progress: OnProgress<'_>) -> Result<Reply> {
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
        debug!(cause = ?cause.kind, "retrying a request without its schema");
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

fn stop_name(stop: &Stop) -> String {
    match stop {
        Stop::Finished => "Finished".into(),
        Stop::Paused => "Paused".into(),
        Stop::Unusable(error) => format!("{:?}", error.kind),
    }
}

fn idle_timeout(settings: &Settings) -> Result<Duration> {
    match settings.get(keys::REQUEST_IDLE_TIMEOUT).unwrap_or(MAX_TIMEOUT) {
        Duration::ZERO => Err(Error::new(Kind::Usage, "`request.idle_timeout` is zero")
            .with_hint("it must be a duration such as 90s or 5m")),
        timeout => Ok(timeout.min(MAX_TIMEOUT)),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek, Write};
    use std::net::TcpListener;

    use serde_json::json;

    use super::*;
    use crate::provider::table::ModelTable;

    /// Answers one request with each response, and gives the server's address.
    fn serve(responses: [(&'static str, String); 2]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            for (head, body) in responses {
                let mut stream = listener.accept().unwrap().0;
                let _ = stream.read(&mut [0; 4096]).unwrap();
                write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}").unwrap();
                stream.shutdown(std::net::Shutdown::Write).unwrap();
                let _ = stream.read_to_end(&mut Vec::new());
            }
        });
        address
    }

    #[test]
    fn the_debug_log_tells_of_each_try_and_quotes_nothing_private() {
        let event = json!({
            "choices": [{"delta": {"content": "private answer"}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 2},
        });
        let address = serve([
            ("503 Busy\r\nretry-after-ms: 1", "private complaint".into()),
            ("200 OK\r\nx-request-id: req_1", format!("data: {event}\n\ndata: [DONE]\n\n")),
        ]);
        let base_url = format!("http://private-user:private-password@{address}/v1?token=private-token");
        let declared = json!({"mock": {"base_url": base_url, "api_key": "private-key"}});
        let settings = Settings::default();
        let table = ModelTable::with_declared(declared.as_object().unwrap(), &settings).unwrap();
        let remote = Remote::new(table.preset("mock").unwrap(), "m", &settings, &Options::default()).unwrap();
        let request = Request {
            system: "private prompt",
            tools: &[],
            messages: &[],
            cache_key: "k",
            output_schema: None,
            wire_hook: None,
        };

        let mut file = tempfile::tempfile().unwrap();
        let subscriber =
            tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(file.try_clone().unwrap());
        let runtime = crate::protocol::new_runtime().unwrap();
        tracing::subscriber::with_default(subscriber.finish(), || runtime.block_on(remote.reply(&request, &|_| {})))
            .unwrap();

        file.rewind().unwrap();
        let log = std::io::read_to_string(file).unwrap();
        let log = log.lines().filter(|line| line.contains(" vis::")).collect::<Vec<_>>().join("\n");
        for expected in [
            &format!("model=mock/m wire=Chat url=http://{address}/v1/chat/completions bytes="),
            "status=503",
            "cause=ProviderUnavailable is_outage=true attempt=1 wait_ms=1",
            "request_id=\"req_1\"",
            "stop=Finished input_tokens=7 cached_tokens=0 output_tokens=2",
        ] {
            assert!(log.contains(expected), "{expected} is not in:\n{log}");
        }
        assert!(!log.contains("private"), "{log}");
    }
}
