//! One step: getting a usable reply from the model, and recording it.

use super::Agent;
use super::stream::StreamedReply;
use super::window::Window;
use crate::protocol::{Block, Error, Kind, Message, Progress, Reply, Request, Result, Stop, UserPart};

impl Agent<'_> {
    /// Gives the reply's blocks, which are stored by then. Its tool calls have yet to run.
    pub(super) async fn ask(&mut self) -> Result<(Vec<Block>, Stop)> {
        self.setup.shown_once.extend(self.setup.sink.take_shown());
        let mut has_overflowed = false;
        loop {
            let error = match self.fit_and_ask(has_overflowed).await {
                Ok(step) => return Ok(step),
                Err(error) => error,
            };
            if error.kind != Kind::ContextOverflow {
                self.fall_back(error)?;
            } else if self.window.learn_from_overflow(&self.setup.conversation, has_overflowed) {
                has_overflowed = true;
            } else if self.spending.steps == 0 {
                return Err(too_large(&error.message));
            } else {
                return Err(error);
            }
        }
    }

    async fn fit_and_ask(&mut self, must_compact: bool) -> Result<(Vec<Block>, Stop)> {
        if let Some(excess) = self.window.request_excess(&self.setup.conversation) {
            return Err(too_large(&excess));
        }
        if must_compact || self.window.is_nearly_full(&self.setup.conversation) {
            self.compact().await?;
        }
        let stream = StreamedReply::new(self.setup.sink, self.next_block, self.spending.steps + 1);
        let outcome = self.send_conversation(&stream).await;
        let reply = match outcome {
            Ok(reply) => reply,
            // What a cancelled turn had streamed is kept. What a failed request had is not to be trusted.
            Err(error) if self.setup.cancel.reason().is_some() => return Err(error),
            Err(error) => {
                self.next_block = stream.discard();
                return Err(error);
            }
        };
        self.record(reply, stream)
    }

    async fn send_conversation(&self, stream: &StreamedReply<'_>) -> Result<Reply> {
        let (prefix, mut messages) = (&self.setup.prefix, self.setup.conversation.messages());
        let with_images;
        if !self.setup.shown_once.is_empty() {
            let images = self.setup.shown_once.iter().cloned().map(UserPart::Media).collect();
            with_images = [messages, &[Message::User(images)]].concat();
            messages = &with_images;
        }
        let request = Request {
            system: &prefix.system,
            tools: &prefix.tools,
            messages,
            cache_key: self.setup.cache_key,
            output_schema: self.setup.output_schema,
            tap: None,
        };
        let advance = |progress: Progress<'_>| stream.advance(progress);
        let Some(follower) = &self.setup.follower else { return self.send(&request, &advance).await };
        tokio::select! {
            biased;
            reason = self.setup.cancel.cancelled() => Err(reason.into()),
            reply = follower.ask(self.setup.provider, &request, &advance) => reply,
        }
    }

    pub(super) async fn send(&self, request: &Request<'_>, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Result<Reply> {
        tokio::select! {
            biased;
            reason = self.setup.cancel.cancelled() => Err(reason.into()),
            reply = self.setup.provider.reply(request, progress) => reply,
        }
    }

    fn record(&mut self, mut reply: Reply, stream: StreamedReply<'_>) -> Result<(Vec<Block>, Stop)> {
        self.pay_for(&reply);
        if let Stop::Unusable(error) = reply.stop {
            if error.kind == Kind::ContextOverflow || error.retryable {
                self.next_block = stream.discard();
            } else {
                self.spending.steps += 1;
            }
            self.emit(Vec::new())?;
            return Err(error);
        }
        self.spending.steps += 1;
        self.window.learn_from_usage(&self.setup.conversation, reply.usage);
        if !std::mem::take(&mut self.setup.shown_once).is_empty() {
            // This reasoning is signed against images that no later request holds.
            reply.parts.iter_mut().for_each(|part| part.native = None);
        }
        let (blocks, events, next_block) = stream.complete(reply.parts, self.setup.prefix_version);
        self.next_block = next_block;
        self.redacted_calls = reply.redacted_calls;
        self.emit(events)?;
        Ok((blocks, reply.stop))
    }

    pub(super) fn pay_for(&mut self, reply: &Reply) {
        self.spending.tokens += reply.usage.into();
        self.is_cost_unknown |= reply.cost_usd.is_none();
        let known = reply.cost_usd.filter(|_| !self.is_cost_unknown);
        self.spending.cost_usd = known.map(|cost| cost + self.spending.cost_usd.unwrap_or(0.0));
    }

    /// Hands over to the fallback model after an outage. Any other failure is returned.
    fn fall_back(&mut self, error: Error) -> Result<()> {
        let is_outage = error.retryable && error.kind != Kind::Store || error.kind == Kind::QuotaExhausted;
        let Some(fallback) = self.setup.fallback.take_if(|_| is_outage) else { return Err(error) };
        let (from, to) = (self.setup.provider.model().name(), fallback.model().name());
        self.setup.sink.warn(&format!("{to} took over from {from}, which failed: {error}"));
        self.setup.prefix_version = self.setup.sink.switch_model(fallback.model())?;
        self.setup.provider = fallback;
        self.setup.conversation.forget_reasoning();
        self.window = Window::new(fallback.model().context_window, &self.setup.prefix);
        Ok(())
    }
}

fn too_large(detail: &str) -> Error {
    Error::new(Kind::InputTooLarge, format!("the input is too large for the model: {detail}")).with_hint(
        "send less, name the file in the prompt so that the model reads it in parts, or pick a model with a larger window",
    )
}
