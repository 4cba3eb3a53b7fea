//! What an adapter provides for each extension of its ecosystem.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::fault::{Fault, RequestError};
use super::fault_reporter::{FaultReporter, HostStatus};
use super::{ProviderDeclaration, Registration, Source};
use crate::protocol::{Call, Cancel, Error, Hook, Provider, Services, ToolOutput};
use crate::provider;
use crate::settings::{Settings, TrustedFile};

/// An extension that was found, and is yet to be loaded.
pub(super) struct Candidate {
    pub source: Source,
    /// Its host, or why it can have none.
    pub host: Result<Arc<dyn Host>, String>,
}

/// Making a host starts nothing. Its process starts when it is first asked, and again after it went down.
#[async_trait]
pub trait Host: HostStatus {
    /// The key in the pool and the cache: all that the registration depends on besides its `dependencies`.
    fn identity(&self) -> String;

    /// Hosts that share a process have the same group, and are registered together.
    fn group(&self) -> String {
        self.identity()
    }

    /// The workspace's files that the host runs, apart from the extension itself, as they were when it was found.
    fn scripts(&self) -> &[TrustedFile] {
        &[]
    }

    async fn register(&self) -> Result<Registration, Fault>;

    /// Asked before each step of a turn. What the host offers now, if its tools are no longer those of `known`.
    async fn changed_registration(&self, _known: &Registration, _: &Arc<dyn Services>) -> Option<Registration> {
        None
    }

    /// `input` fits the tool's schema. The tool's own failure is an output, and no fault.
    async fn call_tool(
        &self,
        registration: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault>;

    async fn run_command(
        &self,
        registration: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault>;

    /// The handlers for one turn. They reach the host through [`FaultReporter::ask`].
    fn hook(self: Arc<Self>, _: &Arc<FaultReporter>, _: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        None
    }

    /// Null from a host whose ecosystem has no such task.
    async fn run_task(&self, _: &Registration, _: HostTask<'_>, _: &Arc<dyn Services>) -> Result<Value, RequestError> {
        Ok(Value::Null)
    }

    /// Blocks while the host is asked for a key.
    fn open_provider(
        self: Arc<Self>,
        _: &Arc<FaultReporter>,
        wanted: WantedModel<'_>,
        _: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(wanted.name, wanted.settings, wanted.options)
    }

    /// Returns once no process of the host is left.
    async fn shut_down(&self);
}

/// A request that only some ecosystems know.
#[derive(Debug, Clone, Copy)]
pub enum HostTask<'a> {
    /// Fetches what the host would otherwise fetch on first need.
    Prefetch,
    SettingChanged {
        key: &'a str,
        old: &'a Value,
        new: &'a Value,
        scope: &'a str,
    },
    /// `function` is one of the provider's.
    Provider {
        name: &'a str,
        function: &'a str,
    },
    /// Runs the extension's shortcut with this index.
    Shortcut(usize),
    /// Runs the shortcut for this key, as pi names it.
    Key(&'a str),
    /// The commands and shortcuts of a host that runs, as a registration.
    Registered,
    /// Ends the session in a host that a reload has replaced.
    HandOver,
    /// Tells the host that replaces it why it starts.
    TakeOver,
    /// A key as the terminal sent it. `data` in the reply takes its place, and null there swallows it.
    TerminalInput(&'a str),
    /// Starts a host that has something to do between turns.
    Wake,
    /// `cancel` in the reply forbids the fork.
    BeforeFork,
}

#[derive(Clone, Copy)]
pub struct WantedModel<'a> {
    /// As `-m` takes it.
    pub name: &'a str,
    pub provider: &'a ProviderDeclaration,
    pub settings: &'a Settings,
    /// Its `declared` has the provider's table.
    pub options: &'a provider::Options,
}

/// What comes of a turn whose prompt is a slash command.
#[derive(Debug, Clone)]
pub enum CommandOutcome {
    /// The turn's answer, with no model, and its structured value.
    Answer(String, Option<Value>),
    /// What the model is sent in place of the prompt.
    Prompt(String),
    /// No extension has registered the command after all, so the prompt is plain text.
    Unknown,
    WrongUsage(String),
    Failed(String),
}
