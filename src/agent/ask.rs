//! One step: getting a usable reply from the model, and recording it.

use std::time::Instant;

use super::limits::ReplyCost;
use super::repair::repaired_messages;
use super::repeated_reads::WithoutRepeatedReads;
use super::retries::Retries;
use super::stream::{StreamedReply, report_retry_or_warning};
use super::{Agent, flaw, last_reply};
use crate::protocol::{Block, Error, Kind, Progress, Provider, Reply, Request, Result, Schema, Stop};

pub(super) enum ReplyOutcome {
    /// The blocks are stored. Their tool calls have yet to run.
    Whole {
        blocks: Vec<Block>,
        stop: Stop,
        /// Whether this is the last reply before a limit, and says that the task is done.
        says_finished: bool,
    },
    /// The limit on the reply's length fell inside a tool call. Nothing of the reply is kept.
    CutInCall,
}

impl Agent<'_> {
    pub(super) async fn ask(&mut self) -> Result<ReplyOutcome> {
        self.setup.shown_once.extend(self.setup.sink.take_shown());
        let mut has_overflowed = false;
        let mut must_compact = false;
        loop {
            let error = match self.fit_and_ask(std::mem::take(&mut must_compact)).await {
                Ok(asked) => return Ok(asked),
                Err(error) => error,
            };
            match error.kind {
                Kind::RequestRejected => must_compact = self.try_next_form(error)?.is_compacted,
                Kind::ContextOverflow if self.window.learn_from_overflow(&self.setup.conversation, has_overflowed) => {
                    has_overflowed = true;
                    must_compact = true;
                }
                Kind::ContextOverflow if self.spending.steps == 0 => return Err(too_large(&error.message)),
                _ => self.fall_back(error)?,
            }
        }
    }

    async fn fit_and_ask(&mut self, must_compact: bool) -> Result<ReplyOutcome> {
        if let Some(excess) = self.window.request_excess(&self.setup.conversation) {
            return Err(too_large(&excess));
        }
        if must_compact || self.window.is_nearly_full(&self.setup.conversation) {
            self.compact().await?;
        }
        let stream = StreamedReply::new(self.setup.sink, self.next_block, self.spending.steps + 1);
        let began = Instant::now();
        let reply = match self.send_conversation(&stream).await {
            Ok(reply) => reply,
            // A cancelled turn keeps the text that it streamed. A failed request's text is discarded.
            Err(error) if self.setup.cancel.reason().is_some() => return Err(error),
            Err(error) => {
                self.next_block = stream.discard();
                return Err(error);
            }
        };
        self.latest_reply = ReplyCost { time: began.elapsed(), usd: reply.cost_usd.unwrap_or(0.0) };
        self.record(reply, stream)
    }

    async fn send_conversation(&self, stream: &StreamedReply<'_>) -> Result<Reply> {
        let (prefix, is_last) = (&self.setup.prefix, self.near_limit.is_some());
        let request = Request {
            system: &prefix.system,
            tools: &prefix.tools,
            messages: &repaired_messages(&self.setup.conversation, &self.setup.shown_once, prefix.repairs),
            cache_key: self.setup.cache_key,
            // A provider that enforces the schema would make unfinished work look like an answer.
            output_schema: self.setup.schema.filter(|_| !is_last).map(Schema::as_value),
            wire_hook: None,
        };
        // A last reply is shown only once it is whole, since it may lose its last line.
        let advance = |progress: Progress<'_>| {
            if is_last { report_retry_or_warning(self.setup.sink, progress) } else { stream.advance(progress) }
        };
        let Some(step_hook) = &self.setup.step_hook else { return self.send(&request, &advance).await };
        let provider = WithoutRepeatedReads(&*self.setup.provider);
        let retries = Retries::default();
        self.wait_for(step_hook.ask(&provider, &request, &retries.noting(&advance)), &retries).await
    }

    pub(super) async fn send(&self, request: &Request<'_>, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Result<Reply> {
        let (provider, retries) = (WithoutRepeatedReads(&*self.setup.provider), Retries::default());
        self.wait_for(provider.reply(request, &retries.noting(progress)), &retries).await
    }

    async fn wait_for(&self, reply: impl Future<Output = Result<Reply>>, retries: &Retries) -> Result<Reply> {
        tokio::select! {
            biased;
            reason = self.setup.cancel.cancelled() => {
                retries.warn_at_timeout(reason, self.setup.sink);
                Err(reason.into())
            }
            reply = reply => reply,
        }
    }

    fn record(&mut self, mut reply: Reply, stream: StreamedReply<'_>) -> Result<ReplyOutcome> {
        self.add_spending(&reply);
        self.keep_accepted_form()?;
        if let Stop::Unusable(error) = reply.stop {
            let is_cut_call =
                error.kind == Kind::ReplyTruncated && flaw::is_cut_in_call(&reply.parts, &self.setup.prefix.tools);
            let is_no_step = error.kind == Kind::ContextOverflow || error.retryable;
            if is_no_step || is_cut_call {
                self.next_block = stream.discard();
            }
            if error.kind == Kind::ContextOverflow {
                self.window.note_filled(reply.usage);
            }
            if !is_no_step {
                self.spending.steps += 1;
            }
            self.emit(Vec::new())?;
            return if is_cut_call { Ok(ReplyOutcome::CutInCall) } else { Err(error) };
        }
        self.spending.steps += 1;
        self.window.learn_from_usage(&self.setup.conversation, reply.usage);
        // No later request holds the images that were shown once, so reasoning signed against them cannot be resent.
        if !std::mem::take(&mut self.setup.shown_once).is_empty() || self.setup.prefix.repairs.drops_reasoning {
            for part in &mut reply.parts {
                part.native = None;
            }
        }
        let says_finished =
            self.near_limit.is_some() && last_reply::says_finished(&mut reply.parts, self.setup.schema.is_some());
        let (blocks, events, next_block) = stream.complete(reply.parts, self.setup.prefix_version);
        self.next_block = next_block;
        self.redacted_calls = reply.redacted_calls;
        self.emit(events)?;
        Ok(ReplyOutcome::Whole { blocks, stop: reply.stop, says_finished })
    }

    pub(super) fn add_spending(&mut self, reply: &Reply) {
        self.spending.tokens += reply.usage.into();
        self.is_cost_unknown |= reply.cost_usd.is_none();
        self.spending.cost_usd = match reply.cost_usd {
            Some(cost) if !self.is_cost_unknown => Some(cost + self.spending.cost_usd.unwrap_or(0.0)),
            _ => None,
        };
    }

    /// Hands over to the fallback model after an outage. Any other failure is returned.
    fn fall_back(&mut self, error: Error) -> Result<()> {
        let is_outage = error.retryable && error.kind != Kind::Store || error.kind == Kind::QuotaExhausted;
        let Some(fallback) = self.setup.fallback.take_if(|_| is_outage) else { return Err(error) };
        let (from, to) = (self.setup.provider.model().name(), fallback.model().name());
        tracing::debug!(%from, %to, cause = ?error.kind, "falling back to another model");
        self.setup.sink.warn(&format!("{to} took over from {from}, which failed: {error}"));
        self.switch_provider(fallback)?;
        self.repair_search.take().map_or(Ok(()), |search| self.emit(search.compactions))
    }
}

fn too_large(detail: &str) -> Error {
    Error::new(Kind::InputTooLarge, format!("the input is too large for the model: {detail}")).with_hint(
        "send less, name the file in the prompt so that the model reads it in parts, or pick a model with a larger window",
    )
}
