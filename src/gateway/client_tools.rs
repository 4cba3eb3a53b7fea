//! Tools that run in the client, which polls for their calls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::Gateway;
use super::exchange::{Failure, Outcome, Request, json};
use crate::engine::{Guest, Guests};
use crate::ext::Tag;
use crate::ext::python::contract::{self, Symbol};
use crate::protocol::{Call, Presentation, Tool, ToolOutput, ToolSpec, new_id};

const MAX_TOOLS: usize = 256;
const MAX_CALLS_PER_POLL: usize = 64;
/// As long as the protocol's lease. Once a client has taken a call, it may run for as long as it likes.
const PICKUP_TIME: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
struct Mounted {
    extensions: Vec<ClientExtension>,
}

#[derive(Deserialize)]
struct ClientExtension {
    prompt: Option<String>,
    symbols: Vec<Symbol>,
}

struct Desk {
    extensions: Vec<ClientExtension>,
    waiting: Vec<(Value, UnboundedSender<Word>)>,
    polled_at: Option<Instant>,
}

enum Word {
    Presentation(Box<Presentation>),
    Output(Box<ToolOutput>),
}

/// By session.
static DESKS: Mutex<BTreeMap<String, Desk>> = Mutex::new(BTreeMap::new());

fn desks() -> MutexGuard<'static, BTreeMap<String, Desk>> {
    DESKS.lock()
}

pub(super) fn of(session_id: &str) -> Guests {
    let desks = desks();
    let extensions = || desks.get(session_id).into_iter().flat_map(|desk| &desk.extensions);
    let guest = |symbol: &Symbol| Guest {
        declared: symbol.declaration(),
        tool: Arc::new(ClientTool { session_id: session_id.into(), symbol: symbol.clone() }),
    };
    Guests {
        tools: extensions().flat_map(|it| &it.symbols).map(guest).collect(),
        advice: extensions().filter_map(|it| it.prompt.clone()).collect(),
    }
}

struct ClientTool {
    session_id: String,
    symbol: Symbol,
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
        let ((args, kwargs), (sender, mut words), began) =
            (self.symbol.positions().split(input), unbounded_channel(), Instant::now());
        let asked = json!({"id": new_id(), "name": self.spec().name, "args": args, "kwargs": kwargs});
        match desks().get_mut(&self.session_id) {
            Some(desk) => desk.waiting.push((asked, sender)),
            None => drop(sender),
        }
        let is_taken = || desks().get(&self.session_id).and_then(|desk| desk.polled_at).is_some_and(|at| at > began);
        loop {
            tokio::select! {
                _ = call.cancel.cancelled() => return ToolOutput::error("The call was cancelled."),
                word = tokio::time::timeout(PICKUP_TIME, words.recv()) => match word {
                    Ok(Some(Word::Output(output))) => return *output,
                    Ok(Some(Word::Presentation(it))) => call.activity.into_iter().for_each(|log| log.present(call.id, (*it).clone())),
                    Err(_) if is_taken() => {}
                    _ => return ToolOutput::error("The application that runs this tool has gone."),
                },
            }
        }
    }
}

pub(super) fn mount(gateway: &Gateway, request: &Request) -> Outcome {
    let (id, Mounted { extensions }) = (gateway.session(request)?.id, request.json()?);
    if extensions.iter().map(|it| it.symbols.len()).sum::<usize>() > MAX_TOOLS {
        return Err(Failure::new(413, "input-too-large", format!("a client may offer at most {MAX_TOOLS} tools")));
    }
    desks().insert(id, Desk { extensions, waiting: Vec::new(), polled_at: None });
    json(200, json!({}))
}

pub(super) fn unmount(gateway: &Gateway, request: &Request) -> Outcome {
    let id = gateway.session(request)?.id;
    desks().remove(&id);
    json(200, json!({}))
}

pub(super) fn pending(gateway: &Gateway, request: &Request) -> Outcome {
    let id = gateway.session(request)?.id;
    let calls = desks().get_mut(&id).map(|desk| {
        desk.polled_at = Some(Instant::now());
        desk.waiting.retain(|(_, caller)| !caller.is_closed());
        desk.waiting.iter().take(MAX_CALLS_PER_POLL).map(|(call, _)| call.clone()).collect::<Vec<_>>()
    });
    json(200, json!({"calls": calls.unwrap_or_default()}))
}

fn tell(gateway: &Gateway, request: &Request, word: Word) -> Outcome {
    let (id, is_last) = (gateway.session(request)?.id, matches!(word, Word::Output(_)));
    let told = desks().get_mut(&id).and_then(|desk| {
        let place = desk.waiting.iter().position(|(call, _)| call["id"] == request.part("id"))?;
        desk.waiting[place].1.send(word).ok().map(|()| is_last.then(|| desk.waiting.remove(place)))
    });
    told.map_or_else(|| Err(Failure::new(410, "client_call_gone", "the call has ended")), |_| json(200, json!({})))
}

pub(super) fn finish(gateway: &Gateway, request: &Request) -> Outcome {
    let body: Value = request.json()?;
    let text = |key| body["error"][key].as_str().unwrap_or_default();
    let output = match body["status"] == "success" {
        true => contract::output(body["result"].clone()),
        false => ToolOutput::error(format!("{}: {}", text("type"), text("message"))),
    };
    tell(gateway, request, Word::Output(Box::new(output)))
}

pub(super) fn present(gateway: &Gateway, request: &Request) -> Outcome {
    tell(gateway, request, Word::Presentation(request.json()?))
}
