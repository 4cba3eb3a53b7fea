//! The routes of tools that run in the client.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::{Failure, Outcome, json};
use super::request::{Request, WithBody};
use super::state::Gateway;
use crate::app::{ClientExtension, ClientMessage};
use crate::ext::python::contract;
use crate::protocol::{Presentation, ToolOutput};

const MAX_TOOLS: usize = 256;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ClientExtensions {
    extensions: Vec<ClientExtension>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct CallResult {
    /// `success`, or anything else for a failure.
    status: String,
    result: Value,
    error: Option<CallError>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct CallError {
    r#type: String,
    message: String,
}

pub(super) fn register(gateway: &Gateway, request: WithBody<ClientExtensions>) -> Outcome {
    let id = gateway.session(&request)?.id()?;
    let extensions = request.body.0.extensions;
    if extensions.iter().map(|extension| extension.symbols.len()).sum::<usize>() > MAX_TOOLS {
        return Err(Failure::new(413, "input-too-large", format!("a client may offer at most {MAX_TOOLS} tools")));
    }
    gateway.vis.client_tools().register(id, extensions);
    json(200, json!({}))
}

pub(super) fn withdraw(gateway: &Gateway, request: Request) -> Outcome {
    gateway.vis.client_tools().withdraw(&gateway.session(&request)?.id()?);
    json(200, json!({}))
}

pub(super) fn pending(gateway: &Gateway, request: Request) -> Outcome {
    json(200, json!({"calls": gateway.vis.client_tools().poll(&gateway.session(&request)?.id()?)}))
}

pub(super) fn finish(gateway: &Gateway, request: WithBody<CallResult>) -> Outcome {
    let CallResult { status, result, error } = &request.body.0;
    let output = match error {
        _ if status == "success" => contract::output(result.clone()),
        Some(error) => ToolOutput::error(format!("{}: {}", error.r#type, error.message)),
        None => ToolOutput::error("The application gave no result."),
    };
    deliver(gateway, &request, ClientMessage::Output(Box::new(output)))
}

pub(super) fn present(gateway: &Gateway, request: WithBody<Presentation>) -> Outcome {
    deliver(gateway, &request, ClientMessage::Presentation(Box::new(request.body.0.clone())))
}

fn deliver<T>(gateway: &Gateway, request: &WithBody<T>, message: ClientMessage) -> Outcome {
    if !gateway.vis.client_tools().deliver(&gateway.session(request)?.id()?, request.path("id"), message) {
        return Err(Failure::new(410, "client_call_gone", "the call has ended"));
    }
    json(200, json!({}))
}
