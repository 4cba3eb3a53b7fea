//! The Node process of one session.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::callbacks::{LatestServices, RequestCallbacks, UnpromptedCallbacks};
use super::members::PiMembers;
use super::toolchain;
use crate::ext::fault::{Fault, RequestError};
use crate::ext::process::Channel;
use crate::protocol::{Caller, Operation, Services};

pub(super) struct PiProcess {
    members: Arc<PiMembers>,
    pub session: OnceLock<String>,
    channel: Mutex<Option<Arc<Channel>>>,
    entering: tokio::sync::Mutex<()>,
    latest_services: Arc<LatestServices>,
    is_in_turn: AtomicBool,
    /// What the host is told if it starts in the midst of a run.
    pub run: Mutex<Value>,
}

impl PiProcess {
    pub fn new(members: &Arc<PiMembers>) -> Arc<Self> {
        Arc::new(Self {
            members: members.clone(),
            session: OnceLock::new(),
            channel: Mutex::default(),
            entering: tokio::sync::Mutex::default(),
            latest_services: Arc::default(),
            is_in_turn: AtomicBool::new(false),
            run: Mutex::default(),
        })
    }

    /// None unless the process runs.
    pub fn channel(&self) -> Option<Arc<Channel>> {
        self.channel.lock().clone().filter(|channel| channel.is_open())
    }

    pub fn latest_services(&self) -> Option<Arc<dyn Services>> {
        self.latest_services.lock().clone()
    }

    pub fn is_idle(&self) -> bool {
        self.session.get().is_some() && !self.is_in_turn.load(Ordering::Relaxed)
    }

    pub fn set_in_turn(&self, is_in_turn: bool) {
        self.is_in_turn.store(is_in_turn, Ordering::Relaxed);
    }

    /// The channel, if the host has entered the turn of these services, even if it has died since.
    pub fn channel_in_turn(&self, services: &Arc<dyn Services>) -> Option<Arc<Channel>> {
        let has_entered = self.latest_services.lock().as_ref().is_some_and(|own| Arc::ptr_eq(own, services));
        self.channel.lock().clone().filter(|_| has_entered)
    }

    /// Starts the process and loads the extensions. Gives what they declare, too.
    pub async fn load(&self) -> Result<(Arc<Channel>, Value), Fault> {
        self.members.require_code_unchanged()?;
        let unprompted = Arc::new(UnpromptedCallbacks(Arc::downgrade(&self.latest_services)));
        let (channel, package) = toolchain::start(&self.members.host_env, unprompted.clone()).await?;
        let timeout = Some(self.members.host_env.start_timeout());
        let described = channel.request("load", self.members.load_params(&package), timeout, &*unprompted).await?;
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
        *self.latest_services.lock() = Some(services.clone());
        channel
            .request("enter", situation, Some(self.members.hook_timeout()), &RequestCallbacks::new(services))
            .await?;
        Ok(channel)
    }

    /// Ends the session for the extensions, and then the process. Gives what they added as it ended.
    pub async fn end_session(&self, reason: &str) -> Result<Value, RequestError> {
        let Some(channel) = self.channel.lock().take().filter(|channel| channel.is_open()) else {
            return Ok(Value::Null);
        };
        let unprompted = UnpromptedCallbacks(Arc::downgrade(&self.latest_services));
        let added = channel
            .request("shut_down", json!({"reason": reason}), Some(self.members.hook_timeout()), &unprompted)
            .await;
        channel.close().await;
        added
    }
}
