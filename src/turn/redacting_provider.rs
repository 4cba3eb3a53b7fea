//! A provider whose replies and errors hold no known secret.

use std::collections::BTreeMap;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;

use crate::protocol::{Model, PartContent, Progress, Provider, RedactedCall, Reply, Request, Result, Stop, ToolCall};
use crate::secret::{RedactingStream, Redactor};

pub struct RedactingProvider {
    pub provider: Box<dyn Provider>,
    pub redactor: Redactor,
}

type Report<'a> = &'a (dyn for<'p> Fn(Progress<'p>) + Sync);

/// For each part that streams, and whether it is reasoning.
type Streams = BTreeMap<(usize, bool), RedactingStream>;

#[async_trait]
impl Provider for RedactingProvider {
    fn model(&self) -> &Model {
        self.provider.model()
    }

    async fn reply(&self, request: &Request<'_>, report: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        let streams = Mutex::new(Streams::new());
        let pass_on = |progress: Progress<'_>| {
            self.pass_on(progress, &mut streams.lock(), report);
        };
        let reply = self.provider.reply(request, &pass_on).await.map_err(|error| self.redactor.error(error))?;
        flush(&mut streams.into_inner(), report);
        Ok(self.clean_reply(reply))
    }
}

impl RedactingProvider {
    fn pass_on(&self, progress: Progress<'_>, streams: &mut Streams, report: Report) {
        match progress {
            Progress::Text { part, delta } | Progress::Reasoning { part, delta } => {
                let part = (part, matches!(progress, Progress::Reasoning { .. }));
                // The start of a part is the end of those before it.
                if !streams.contains_key(&part) {
                    flush(streams, report);
                }
                let stream = streams.entry(part).or_insert_with(|| self.redactor.stream());
                report_delta(part, &stream.push(delta.as_bytes()), report);
            }
            Progress::Retry { cause, wait } => {
                streams.clear();
                report(Progress::Retry { cause: &self.redactor.error(cause.clone()), wait });
            }
            Progress::Discard => {
                streams.clear();
                report(progress);
            }
            Progress::Held => report(progress),
            Progress::Warning(warning) => report(Progress::Warning(&self.redactor.text(warning))),
        }
    }

    fn clean_reply(&self, mut reply: Reply) -> Reply {
        let mut held_secret = false;
        for part in &mut reply.parts {
            held_secret |= match &mut part.content {
                PartContent::Text(text) | PartContent::Reasoning(text) => self.redactor.clean(text),
                PartContent::ToolCall(call) => self.clean_call(call, &mut reply.redacted_calls),
            };
        }
        if held_secret {
            // What the provider signed is no longer what we have, and may repeat the secret.
            reply.parts.iter_mut().for_each(|part| part.native = None);
        }
        if let Stop::Unusable(error) = &mut reply.stop {
            *error = self.redactor.error(error.clone());
        }
        reply
    }

    /// Says whether the call held a secret. It is judged once parsed, since JSON can spell a text in many ways.
    fn clean_call(&self, call: &mut ToolCall, redacted_calls: &mut Vec<RedactedCall>) -> bool {
        let Ok(written) = serde_json::from_str::<Value>(&call.arguments) else {
            return self.redactor.clean(&mut call.arguments);
        };
        let redacted = self.redactor.value(written.clone());
        if redacted == written {
            return false;
        }
        call.arguments = redacted.to_string();
        redacted_calls.push(RedactedCall { id: call.id.clone(), redacted, written });
        true
    }
}

fn flush(streams: &mut Streams, report: Report) {
    streams.iter_mut().for_each(|(&part, stream)| report_delta(part, &stream.finish(), report));
}

fn report_delta((part, is_reasoning): (usize, bool), clean: &[u8], report: Report) {
    let delta = &String::from_utf8_lossy(clean);
    if !delta.is_empty() {
        report(if is_reasoning { Progress::Reasoning { part, delta } } else { Progress::Text { part, delta } });
    }
}
