//! What the scripted model is to say, and how its stream is to go wrong.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub(super) kind: Kind,
    pub(super) thinking: String,
    pub(super) text: String,
    /// Names, and arguments as JSON text.
    pub(super) calls: Vec<(String, String)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) usage: Option<(u64, u64)>,
    pub(super) cached: (u64, u64),
    pub(super) stop: Stop,
    pub(super) delivery: Delivery,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Kind {
    #[default]
    Model,
    Error(u16, String),
    Raw(u16, String),
    Events(Vec<String>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Stop {
    #[default]
    Finished,
    Truncated,
    Refused,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Delivery {
    #[default]
    Whole,
    Cut,
    EndingEarly,
    NeverClosing,
    Stalled,
    Pinging,
    Silent,
    HangingUp,
    Held(Gate),
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().saying(text)
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::calls([(name, arguments)])
    }

    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let calls = calls.into_iter().map(|(name, arguments)| (name.to_owned(), arguments.to_string()));
        Self { calls: calls.collect(), ..Self::default() }
    }

    pub fn raw_call(name: &str, arguments: &str) -> Self {
        Self { calls: vec![(name.to_owned(), arguments.to_owned())], ..Self::default() }
    }

    /// An error in the format's own shape.
    pub fn error(status: u16, message: &str) -> Self {
        Self { kind: Kind::Error(status, message.to_owned()), ..Self::default() }
    }

    /// Any body, with no content type unless a header gives one.
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self { kind: Kind::Raw(status, body.to_string()), ..Self::default() }
    }

    /// A stream with exactly this data. A JSON string stands for its text, as in `json!("[DONE]")`.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let data = events.into_iter().map(|event| event.as_str().map_or_else(|| event.to_string(), str::to_owned));
        Self { kind: Kind::Events(data.collect()), ..Self::default() }
    }

    /// Never sends so much as a status line.
    pub fn silence() -> Self {
        Self { delivery: Delivery::Silent, ..Self::default() }
    }

    /// Closes the connection in place of answering.
    pub fn hang_up() -> Self {
        Self { delivery: Delivery::HangingUp, ..Self::default() }
    }

    pub fn thinking(self, text: impl Into<String>) -> Self {
        Self { thinking: text.into(), ..self }
    }

    /// Text that comes before the calls.
    pub fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// The input includes what was cached. Without this a reply counts 10 and 5.
    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some((input, output)), ..self }
    }

    pub fn cached(self, read: u64, written: u64) -> Self {
        Self { cached: (read, written), ..self }
    }

    /// Stops for the length limit.
    pub fn truncated(self) -> Self {
        Self { stop: Stop::Truncated, ..self }
    }

    pub fn refused(self) -> Self {
        Self { stop: Stop::Refused, ..self }
    }

    /// Closes the connection after all the text and calls, before the finish marker.
    pub fn cut(self) -> Self {
        Self { delivery: Delivery::Cut, ..self }
    }

    /// Like `cut`, but the HTTP body ends properly.
    pub fn ending_early(self) -> Self {
        Self { delivery: Delivery::EndingEarly, ..self }
    }

    /// Sends everything but the end of the HTTP body.
    pub fn never_closing(self) -> Self {
        Self { delivery: Delivery::NeverClosing, ..self }
    }

    /// Streams the first word of the text, then goes silent.
    pub fn stalled(self) -> Self {
        Self { delivery: Delivery::Stalled, ..self }
    }

    /// Streams the first word of the text, then only keep-alives.
    pub fn pinging(self) -> Self {
        Self { delivery: Delivery::Pinging, ..self }
    }

    /// Streams the first word of the text, and the rest once the gate is open.
    pub fn held(self, gate: &Gate) -> Self {
        Self { delivery: Delivery::Held(gate.clone()), ..self }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Gate(Arc<OnceLock<()>>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        let _ = self.0.set(());
    }

    pub(super) fn wait(&self) {
        self.0.wait();
    }
}
