//! The Node process of one session.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::callbacks::{HostState, RequestCallbacks, UnpromptedCallbacks};
use super::members::PiMembers;
use super::model_server::ModelServer;
use super::toolchain;
use crate::ext::fault::{Fault, RequestError};
use crate::ext::process::Channel;
use crate::protocol::{Caller, Operation, Services};

pub(super) struct PiProcess {
    state: Arc<HostState>,
    pub session: OnceLock<String>,
    channel: Mutex<Option<Arc<Channel>>>,
    entering: tokio::sync::Mutex<()>,
    is_in_turn: AtomicBool,
    /// Whether it takes the place of a process that a reload has ended.
    pub follows_reload: AtomicBool,
    /// Whether a command has started a run and not ended yet.
    pub is_commanded: AtomicBool,
    /// What the host is told if it starts in the midst of a run.
    pub run: Mutex<Value>,
}

impl PiProcess {
    pub fn new(members: &Arc<PiMembers>) -> Arc<Self> {
        Arc::new(Self {
            state: Arc::new(HostState {
                members: members.clone(),
                latest_services: Mutex::default(),
                registered: Mutex::default(),
                model_server: Default::default(),
            }),
            session: OnceLock::new(),
            channel: Mutex::default(),
            entering: tokio::sync::Mutex::default(),
            follows_reload: AtomicBool::new(false),
            is_commanded: AtomicBool::new(false),
            is_in_turn: AtomicBool::new(false),
            run: Mutex::default(),
        })
    }

    /// None unless the process runs.
    pub fn channel(&self) -> Option<Arc<Channel>> {
        self.channel.lock().clone().filter(|channel| channel.is_open())
    }

    pub fn latest_services(&self) -> Option<Arc<dyn Services>> {
        self.state.latest_services.lock().clone()
    }

    /// See [`HostState::registered`].
    pub fn registered(&self) -> Value {
        self.state.registered.lock().clone()
    }

    /// Whether it runs, and its extensions may hold state of the session.
    pub fn has_session(&self) -> bool {
        self.channel().is_some() && self.latest_services().is_some()
    }

    pub fn end_loan(&self) {
        self.state.model_server.get().inspect(|server| server.end_loan());
    }

    pub fn is_idle(&self) -> bool {
        self.session.get().is_some() && !self.is_in_turn.load(Ordering::Relaxed)
    }

    pub fn set_in_turn(&self, is_in_turn: bool) {
        self.is_in_turn.store(is_in_turn, Ordering::Relaxed);
    }

    /// The channel, if the host has entered the turn of these services, even if it has died since.
    pub fn channel_in_turn(&self, services: &Arc<dyn Services>) -> Option<Arc<Channel>> {
        let has_entered = self.state.latest_services.lock().as_ref().is_some_and(|own| Arc::ptr_eq(own, services));
        self.channel.lock().clone().filter(|_| has_entered)
    }

    /// Starts the process and loads the extensions. Gives what they declare, too.
    pub async fn load(&self) -> Result<(Arc<Channel>, Value), Fault> {
        self.state.members.require_code_unchanged()?;
        *self.state.registered.lock() = Value::Null;
        let unprompted = Arc::new(UnpromptedCallbacks(Arc::downgrade(&self.state)));
        let (channel, package) = toolchain::start(&self.state.members.host_env, unprompted.clone()).await?;
        let timeout = Some(self.state.members.host_env.start_timeout());
        let described =
            channel.request("load", self.state.members.load_params(&package), timeout, &*unprompted).await?;
        *self.channel.lock() = Some(channel.clone());
        Ok((channel, described))
    }

    /// Starts the host if need be, and brings it up to date with the turn.
    pub async fn enter(&self, services: &Arc<dyn Services>) -> Result<Arc<Channel>, Fault> {
        let _alone = self.entering.lock().await;
        if let Some(channel) = self.channel_in_turn(services) {
            return Ok(channel);
        }
        let channel = match self.channel() {
            Some(channel) => channel,
            None => self.load().await?.0,
        };
        let situation = services.perform(Caller::Extension("pi"), Operation::Situation {}).await;
        let mut situation =
            situation.map_err(|error| Fault::Down(format!("cannot be told of the session: {error}")))?;
        for (key, value) in self.run.lock().as_object().into_iter().flatten() {
            situation[key] = value.clone();
        }
        if self.follows_reload.swap(false, Ordering::Relaxed) {
            situation["is_reload"] = true.into();
        }
        let server = self.state.model_server.get_or_try_init(ModelServer::start).await;
        let server = server.map_err(|cause| Fault::Down(format!("cannot be lent the model: {cause}")))?;
        situation["access"] = server.lend(services, situation["models"].clone());
        *self.state.latest_services.lock() = Some(services.clone());
        channel
            .request("enter", situation, Some(self.state.members.hook_timeout()), &RequestCallbacks::new(services))
            .await?;
        server.lend_tools();
        Ok(channel)
    }

    /// Ends the session for a reload, once any start that is under way has ended. A running turn does that itself.
    pub async fn hand_over(&self) -> Result<Value, RequestError> {
        if self.is_in_turn.load(Ordering::Relaxed) {
            return Ok(Value::Null);
        }
        let _alone = self.entering.lock().await;
        self.end_session("reload").await
    }

    /// Ends the session for the extensions, and then the process. Gives what they added as it ended.
    pub async fn end_session(&self, reason: &str) -> Result<Value, RequestError> {
        let Some(channel) = self.channel.lock().take().filter(|channel| channel.is_open()) else {
            return Ok(Value::Null);
        };
        let unprompted = UnpromptedCallbacks(Arc::downgrade(&self.state));
        let added = channel
            .request("shut_down", json!({"reason": reason}), Some(self.state.members.hook_timeout()), &unprompted)
            .await;
        self.end_loan();
        channel.close().await;
        added
    }
}
