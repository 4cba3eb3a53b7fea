//! What an adapter provides for each extension of its ecosystem.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

use super::process::{Limit, Unanswered};
use super::{Extension, ProviderDeclaration, Registration};
use crate::protocol::{Call, Cancel, Error, Hook, Level, Provider, Services, ToolOutput};
use crate::provider;
use crate::sandbox::{Environment, View};
use crate::settings::keys::{self, TypedKey};
use crate::settings::{Settings, TrustedFile};

/// Making one starts nothing. It starts when it is first asked, and again after it went down.
#[async_trait]
pub trait Host: Send + Sync {
    /// Differs wherever the registration may, other than by its own dependencies.
    fn identity(&self) -> String;

    /// Hosts that share a process have the same group, and are registered together.
    fn group(&self) -> String {
        self.identity()
    }

    fn is_running(&self) -> bool;

    /// The workspace's files that the host runs, apart from the extension itself, as they were when it was found.
    fn scripts(&self) -> &[TrustedFile] {
        &[]
    }

    async fn register(&self) -> Result<Registration, Fault>;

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

    /// The handlers for one turn. They reach the host through [`Extension::ask`].
    fn hook(self: Arc<Self>, _: &Arc<Extension>, _: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        None
    }

    /// What only some ecosystems have. Null from a host that has no such thing.
    async fn run_task(&self, _: &Registration, _: HostTask<'_>, _: &Arc<dyn Services>) -> Result<Value, Unanswered> {
        Ok(Value::Null)
    }

    /// Blocks while the host is asked for a key.
    fn open_provider(
        self: Arc<Self>,
        _: &Arc<Extension>,
        wanted: WantedModel<'_>,
        _: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(wanted.name, wanted.settings, wanted.options)
    }

    /// Something that went wrong since this was last asked, though requests were answered.
    fn take_complaint(&self) -> Option<String> {
        None
    }

    /// Returns once no process of it is left.
    async fn shut_down(&self);
}

#[derive(Debug, Clone, Copy)]
pub enum HostTask<'a> {
    /// Fetches what it would otherwise fetch on first need.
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
    /// By its place among the extension's.
    Shortcut(usize),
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
    /// It has the provider's table.
    pub options: &'a provider::Options,
}

/// A failure of a host itself. The text follows the extension's name, as in "exited with code 1".
#[derive(Debug, Clone)]
pub enum Fault {
    /// It is not asked again in this turn.
    Down(String),
    /// One request got no answer in time.
    Late(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Down(what) | Self::Late(what)) = self;
        f.write_str(what)
    }
}

impl Fault {
    pub(super) fn edited(path: &std::path::Path) -> Self {
        Self::Down(format!("was not started, since {} has changed during this turn", path.display()))
    }

    pub(super) fn late(limit: Duration, setting: &str) -> Self {
        Self::Late(format!("gave no answer for {} (the setting `{setting}`)", humantime::format_duration(limit)))
    }
}

/// What comes of a turn whose prompt is a slash command.
#[derive(Debug, Clone)]
pub enum CommandOutcome {
    /// The turn's answer, with no model, and its structured value.
    Answer(String, Option<Value>),
    /// What the model is sent in place of the prompt.
    Prompt(String),
    WrongUsage(String),
    Failed(String),
}

/// Where hosts run.
#[derive(Debug, Clone)]
pub struct HostEnv {
    pub home: PathBuf,
    /// The workspace, or the draft of it.
    pub root: PathBuf,
    /// The workspace itself.
    pub checkout: PathBuf,
    pub is_draft: bool,
    /// Of a draft that is mounted over the checkout.
    pub view: Option<Arc<View>>,
    /// In such a draft, the files and folders in which extensions are found.
    pub code: Vec<PathBuf>,
    pub settings: Settings,
}

impl HostEnv {
    /// vis's own, less the providers' keys.
    pub fn variables(&self) -> BTreeMap<OsString, OsString> {
        let keys = provider::key_variables(&self.settings);
        Environment::new(move || keys, Vec::new()).variables(Level::All)
    }

    /// The time that a setting gives a host, with the setting's name for the message when it runs out.
    pub(super) fn limit(&self, key: TypedKey<Duration>) -> Limit {
        Limit(self.settings.get(key).unwrap_or_default(), key.name)
    }

    pub(super) fn start_limit(&self) -> Limit {
        self.limit(keys::EXTENSIONS_START_TIMEOUT)
    }

    pub(super) fn call_limit(&self) -> Limit {
        self.limit(keys::EXTENSIONS_CALL_TIMEOUT)
    }
}
