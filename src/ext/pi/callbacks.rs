//! Answers what a Node process asks of vis.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::members::PiMembers;
use super::messages;
use super::model_server::ModelServer;
use crate::ext::process::Callbacks;
use crate::protocol::{
    Arguments, Call, Caller, Error, EventBody, Kind, ModelChoice, Operation, Piece, Presentation, Progress, Section,
    Services,
};

/// What a process shares with the callbacks that belong to none of its requests.
pub(super) struct HostState {
    pub members: Arc<PiMembers>,
    /// Those of the turn that the process last entered.
    pub latest_services: Mutex<Option<Arc<dyn Services>>>,
    /// Its commands and shortcuts, and `has_guard`, as the host last told them. Null before its session starts.
    pub registered: Mutex<Value>,
    pub model_server: OnceCell<ModelServer>,
}

/// For what the host asks during one request of ours.
#[derive(Clone, Copy)]
pub(super) struct RequestCallbacks<'a> {
    pub services: &'a Arc<dyn Services>,
    pub call: Option<&'a Call<'a>>,
    pub progress: Option<&'a (dyn for<'p> Fn(Progress<'p>) + Sync)>,
}

impl<'a> RequestCallbacks<'a> {
    pub fn new(services: &'a Arc<dyn Services>) -> Self {
        Self { services, call: None, progress: None }
    }
}

/// For what an extension's timers and watchers ask outside any request.
pub(super) struct UnpromptedCallbacks(pub Weak<HostState>);

impl UnpromptedCallbacks {
    fn services(&self) -> Option<Arc<dyn Services>> {
        self.0.upgrade()?.latest_services.lock().clone()
    }
}

#[async_trait]
impl Callbacks for UnpromptedCallbacks {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        let (Some(state), Some(services)) = (self.0.upgrade(), self.services()) else {
            return Err("no session has started".into());
        };
        match method {
            "check_code" => state.members.require_code_unchanged().map_err(|fault| format!("an extension {fault}"))?,
            "check_model" => {
                let choice = ModelChoice::deserialize(params).map_err(|cause| cause.to_string())?;
                state.model_server.get().ok_or("no turn is running")?.check(choice).await.map_err(|it| it.message)?;
            }
            _ => return RequestCallbacks::new(&services).answer(method, params).await,
        }
        Ok(Value::Null)
    }

    fn notice(&self, method: &str, params: Value) {
        if let Some(state) = self.0.upgrade().filter(|_| method == "registered") {
            *state.registered.lock() = params;
        } else if let Some(services) = self.services() {
            RequestCallbacks::new(&services).notice(method, params);
        }
    }

    /// A handler or a command may wait for a child, which has work of its own between its requests.
    fn is_host_at_work(&self) -> bool {
        self.0.upgrade().is_some_and(|state| {
            let patience = state.members.host_env.call_timeout().duration;
            state.model_server.get().is_some_and(|server| server.was_used_within(patience))
        })
    }
}

#[async_trait]
impl Callbacks for RequestCallbacks<'_> {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        if method == "call_tool" {
            let arguments =
                Arguments { args: Vec::new(), kwargs: params["input"].as_object().cloned().unwrap_or_default() };
            let name = params["name"].as_str().unwrap_or_default();
            let call = self.call.ok_or("the call has ended")?;
            return Ok(messages::result(&self.services.call_tool(name, arguments, call).await));
        }
        let operation =
            Operation::deserialize(json!({"method": method, "params": params})).map_err(|it| it.to_string())?;
        self.services.perform(Caller::Extension("pi"), operation).await.map_err(|error| error.message)
    }

    fn notice(&self, method: &str, params: Value) {
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        let event = match method {
            "notify" => Some(EventBody::notice(if text("level") == "info" { "info" } else { "warning" }, text("text"))),
            "failure" => {
                let error =
                    Error::new(Kind::Extension, format!("the extension `{}` {}", text("extension"), text("what")));
                Some(EventBody::ExtensionError { extension: text("extension").into(), error })
            }
            "update" => self.call.and_then(|call| {
                let content = vec![Piece::Text { text: text("text").into() }];
                let main = Section { headline: "Working".into(), content, ..Section::default() };
                call.activity?.publish(call.id, Presentation { main, ..Presentation::default() })
            }),
            "streamed" => {
                let (part, delta) = (params["part"].as_u64().unwrap_or(0) as usize, text("text"));
                match (text("type"), self.progress) {
                    ("text_delta", Some(report)) => report(Progress::Text { part, delta }),
                    ("thinking_delta", Some(report)) => report(Progress::Reasoning { part, delta }),
                    _ => {}
                }
                None
            }
            _ => None,
        };
        if let Some(event) = event {
            self.services.report(event);
        }
    }
}
