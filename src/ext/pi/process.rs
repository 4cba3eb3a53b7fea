//! The Node process of one session, and what it asks of vis.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extension_set::PiExtensionSet;
use super::{messages, toolchain};
use crate::ext::process::{Callbacks, Channel, Limit, Unanswered};
use crate::ext::{Fault, HostEnv};
use crate::protocol::{
    Arguments, Call, Caller, Error, EventBody, Kind, Operation, Piece, Presentation, Progress, Section, Services,
};
use crate::settings::keys;

pub(super) struct PiProcess {
    pub session: OnceLock<String>,
    channel: Mutex<Option<Arc<Channel>>>,
    entering: tokio::sync::Mutex<()>,
    audience: Arc<Audience>,
    is_in_turn: AtomicBool,
    /// What the host is told if it starts in the midst of a run.
    pub run: Mutex<Value>,
}

/// The turn that the host last entered.
#[derive(Default)]
struct Audience(Mutex<Option<Arc<dyn Services>>>);

/// One request to the host.
#[derive(Clone, Copy)]
pub(super) struct Serving<'a> {
    pub services: &'a Arc<dyn Services>,
    pub call: Option<&'a Call<'a>>,
    pub progress: Option<&'a (dyn for<'p> Fn(Progress<'p>) + Sync)>,
}

impl<'a> Serving<'a> {
    pub fn new(services: &'a Arc<dyn Services>) -> Self {
        Self { services, call: None, progress: None }
    }
}

pub(super) fn hook_limit(host_env: &HostEnv) -> Limit {
    host_env.limit(keys::PI_HOOK_TIMEOUT)
}

impl PiProcess {
    pub fn new() -> Arc<Self> {
        let (session, channel, entering, audience, is_in_turn, run) = Default::default();
        Arc::new(Self { session, channel, entering, audience, is_in_turn, run })
    }

    pub fn channel(&self) -> Option<Arc<Channel>> {
        self.channel.lock().clone().filter(|channel| channel.is_open())
    }

    pub fn audience(&self) -> Option<Arc<dyn Services>> {
        self.audience.0.lock().clone()
    }

    pub fn is_idle(&self) -> bool {
        self.session.get().is_some() && !self.is_in_turn.load(Ordering::Relaxed)
    }

    pub fn set_in_turn(&self, is_in_turn: bool) {
        self.is_in_turn.store(is_in_turn, Ordering::Relaxed);
    }

    /// The channel, if the host has entered the turn of these services, even if it has died since.
    pub fn serving(&self, services: &Arc<dyn Services>) -> Option<Arc<Channel>> {
        let has_entered = self.audience.0.lock().as_ref().is_some_and(|own| Arc::ptr_eq(own, services));
        self.channel.lock().clone().filter(|_| has_entered)
    }

    /// Gives what the extensions declare, too.
    pub async fn load(&self, extension_set: &PiExtensionSet) -> Result<(Arc<Channel>, Value), Fault> {
        // Another session's process may be running, so the core cannot tell that this is a late start.
        if let Some(path) = extension_set.dependencies.get().and_then(|all| all.changed_file()) {
            return Err(Fault::edited(path));
        }
        extension_set.require_code_unchanged()?;
        let unprompted = Arc::new(Unprompted(Arc::downgrade(&self.audience)));
        let (channel, package) = toolchain::start(&extension_set.host_env, unprompted.clone()).await?;
        let limit = Some(extension_set.host_env.start_limit());
        let described = channel.request("load", extension_set.load_params(&package), limit, &*unprompted).await?;
        *self.channel.lock() = Some(channel.clone());
        Ok((channel, described))
    }

    /// Starts the host if need be, and brings it up to date with the turn.
    pub async fn enter(
        &self,
        extension_set: &PiExtensionSet,
        services: &Arc<dyn Services>,
    ) -> Result<Arc<Channel>, Fault> {
        let _alone = self.entering.lock().await;
        if let Some(channel) = self.serving(services) {
            return Ok(channel);
        }
        let channel = match self.channel() {
            Some(channel) => channel,
            None => self.load(extension_set).await?.0,
        };
        let situation = services.perform(Caller::Extension("pi"), Operation::Situation {}).await;
        let mut situation =
            situation.map_err(|error| Fault::Down(format!("cannot be told of the session: {error}")))?;
        for (key, value) in self.run.lock().as_object().into_iter().flatten() {
            situation[key] = value.clone();
        }
        *self.audience.0.lock() = Some(services.clone());
        channel.request("enter", situation, Some(hook_limit(&extension_set.host_env)), &Serving::new(services)).await?;
        Ok(channel)
    }

    /// Ends the session for the extensions, and then the process. Gives what they added at that.
    pub async fn retire(&self, host_env: &HostEnv, reason: &str) -> Result<Value, Unanswered> {
        let Some(channel) = self.channel.lock().take().filter(|channel| channel.is_open()) else {
            return Ok(Value::Null);
        };
        let unprompted = Unprompted(Arc::downgrade(&self.audience));
        let added =
            channel.request("shut_down", json!({"reason": reason}), Some(hook_limit(host_env)), &unprompted).await;
        channel.close().await;
        added
    }
}

/// For timers and watchers.
struct Unprompted(Weak<Audience>);

impl Unprompted {
    fn services(&self) -> Option<Arc<dyn Services>> {
        self.0.upgrade()?.0.lock().clone()
    }
}

#[async_trait]
impl Callbacks for Unprompted {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        Serving::new(&self.services().ok_or("no session has started")?).answer(method, params).await
    }

    fn notice(&self, method: &str, params: Value) {
        self.services().inspect(|services| Serving::new(services).notice(method, params));
    }
}

#[async_trait]
impl Callbacks for Serving<'_> {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        if method == "call_tool" {
            let arguments =
                Arguments { args: Vec::new(), kwargs: params["input"].as_object().cloned().unwrap_or_default() };
            let (name, call) = (params["name"].as_str().unwrap_or_default(), self.call.ok_or("the call has ended")?);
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
        event.into_iter().for_each(|event| self.services.report(event));
    }
}
