//! Tools that run in a gateway's client, which polls for their calls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::ext::python::contract::Symbol;
use crate::ext::{Tag, ToolDeclaration};
use crate::protocol::{Call, Presentation, Tool, ToolOutput, ToolSpec, new_id};

const MAX_CALLS_PER_POLL: usize = 64;
/// As long as the protocol's lease. Once a client has taken a call, it may run for as long as it likes.
const PICKUP_TIMEOUT: Duration = Duration::from_secs(120);

/// By session.
#[derive(Default)]
pub struct ClientTools(Mutex<BTreeMap<String, Client>>);

#[derive(Deserialize, JsonSchema)]
pub struct ClientExtension {
    /// For the system prompt.
    prompt: Option<String>,
    /// The tools, as the SDK describes them.
    #[schemars(with = "Vec<Value>")]
    pub symbols: Vec<Symbol>,
}

struct Client {
    extensions: Vec<ClientExtension>,
    waiting_calls: Vec<(Value, UnboundedSender<ClientMessage>)>,
    polled_at: Option<Instant>,
}

/// What a client says of a call that it runs.
pub enum ClientMessage {
    Presentation(Box<Presentation>),
    Output(Box<ToolOutput>),
}

/// What a session's client offers to a turn.
#[derive(Default)]
pub struct OfferedTools {
    pub tools: Vec<(ToolDeclaration, Arc<dyn Tool>)>,
    /// For the system prompt.
    pub instructions: Vec<String>,
}

impl ClientTools {
    pub fn register(&self, session_id: String, extensions: Vec<ClientExtension>) {
        self.0.lock().insert(session_id, Client { extensions, waiting_calls: Vec::new(), polled_at: None });
    }

    pub fn withdraw(&self, session_id: &str) {
        self.0.lock().remove(session_id);
    }

    pub fn offered_in(self: &Arc<Self>, session_id: &str) -> OfferedTools {
        let mut offered = OfferedTools::default();
        for extension in self.0.lock().get(session_id).into_iter().flat_map(|client| &client.extensions) {
            offered.instructions.extend(extension.prompt.clone());
            for symbol in &extension.symbols {
                let tool = ClientTool { clients: self.clone(), session_id: session_id.into(), symbol: symbol.clone() };
                offered.tools.push((symbol.declaration(), Arc::new(tool)));
            }
        }
        offered
    }

    /// The calls that wait for the session's client.
    pub fn poll(&self, session_id: &str) -> Vec<Value> {
        let mut clients = self.0.lock();
        let Some(client) = clients.get_mut(session_id) else { return Vec::new() };
        client.polled_at = Some(Instant::now());
        client.waiting_calls.retain(|(_, caller)| !caller.is_closed());
        client.waiting_calls.iter().take(MAX_CALLS_PER_POLL).map(|(call, _)| call.clone()).collect()
    }

    /// False if the call has ended.
    pub fn deliver(&self, session_id: &str, call_id: &str, message: ClientMessage) -> bool {
        let mut clients = self.0.lock();
        let Some(Client { waiting_calls, .. }) = clients.get_mut(session_id) else { return false };
        let Some(index) = waiting_calls.iter().position(|(call, _)| call["id"] == call_id) else { return false };
        let is_last = matches!(message, ClientMessage::Output(_));
        let is_delivered = waiting_calls[index].1.send(message).is_ok();
        if is_last {
            waiting_calls.remove(index);
        }
        is_delivered
    }
}

struct ClientTool {
    clients: Arc<ClientTools>,
    session_id: String,
    symbol: Symbol,
}

impl ClientTool {
    fn was_polled_since(&self, time: Instant) -> bool {
        self.clients.0.lock().get(&self.session_id).is_some_and(|client| client.polled_at > Some(time))
    }
}

#[async_trait]
impl Tool for ClientTool {
    fn spec(&self) -> ToolSpec {
        self.symbol.declaration().spec()
    }

    fn is_read_only(&self) -> bool {
        self.symbol.declaration().tag == Tag::Observation
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        let began = Instant::now();
        let (args, kwargs) = self.symbol.positions().split(input);
        let request = json!({"id": new_id(), "name": self.spec().name, "args": args, "kwargs": kwargs});
        let (sender, mut messages) = unbounded_channel();
        match self.clients.0.lock().get_mut(&self.session_id) {
            Some(client) => client.waiting_calls.push((request, sender)),
            None => drop(sender),
        }
        loop {
            let message = tokio::select! {
                _ = call.cancel.cancelled() => return ToolOutput::error("The call was cancelled."),
                message = tokio::time::timeout(PICKUP_TIMEOUT, messages.recv()) => message,
            };
            match message {
                Ok(Some(ClientMessage::Output(output))) => return *output,
                Ok(Some(ClientMessage::Presentation(presentation))) => {
                    if let Some(log) = call.activity {
                        log.present(call.id, *presentation);
                    }
                }
                Err(_) if self.was_polled_since(began) => {}
                _ => return ToolOutput::error("The application that runs this tool has gone."),
            }
        }
    }
}
