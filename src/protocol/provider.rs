//! The agent loop's view of a model.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{Error, Message, Model, Part, Result, ToolSpec, Usage};

#[async_trait]
pub trait Provider: Send + Sync {
    fn model(&self) -> &Model;

    /// The work of getting a key that exists already but that vis does not have yet, so that the turn's redactor knows
    /// it before any input is stored. A failure is left for the first reply to report.
    fn prefetch_key(&self) -> Option<BoxFuture<'_, ()>> {
        None
    }

    /// Streams one whole reply, retrying where that is right. Dropping the future stops the work.
    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply>;
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// The same for all requests of a session, so that they meet the same prompt cache.
    pub cache_key: &'a str,
    /// The JSON Schema of the final reply. A provider enforces as much of it as it can, which may be none.
    pub output_schema: Option<&'a Value>,
    pub wire_hook: Option<&'a dyn WireHook>,
}

/// Sees a request on the wire.
#[async_trait]
pub trait WireHook: Sync {
    /// May change the body. Gives headers to add.
    async fn edit(&self, body: &mut Vec<u8>) -> Vec<(String, String)>;

    fn note_response(&self, status: u16, headers: Value);

    fn note_event(&self, data: &[u8]);
}

/// `part` is the index that the streamed part has in [`Reply::parts`].
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    Text {
        part: usize,
        delta: &'a str,
    },
    Reasoning {
        part: usize,
        delta: &'a str,
    },
    /// All that was streamed so far is void, and the request is sent again after `wait`.
    Retry {
        cause: &'a Error,
        wait: Duration,
    },
    /// The request waits, since another one to the model has met an outage or a rate limit.
    Held,
    /// All that was streamed so far is void: the reply's parts are others.
    Discard,
    /// Something that the user should know, which does not stop the reply.
    Warning(&'a str),
}

/// A reply that reached its finish marker.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub parts: Vec<Part>,
    pub stop: Stop,
    pub usage: Usage,
    /// None when the price is unknown.
    pub cost_usd: Option<f64>,
    /// The calls among `parts` that held a secret.
    pub redacted_calls: Vec<RedactedCall>,
}

/// A call is run as the model wrote it, and stored and shown without its secrets.
#[derive(Debug, Clone, PartialEq)]
pub struct RedactedCall {
    pub id: String,
    pub redacted: Value,
    pub written: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Stop {
    /// The reply is whole. The loop goes on if it holds tool calls.
    Finished,
    /// The model wants this reply sent back, and will then go on.
    Paused,
    /// The reply must not be used: it is cut by the length limit, a refusal, or the like.
    Unusable(Error),
}
