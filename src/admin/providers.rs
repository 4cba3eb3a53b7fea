//! The models that can be named, and the accounts behind extensions' providers.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::settings::SettingsEditor;
use crate::app::Vis;
use crate::ext::{HostTask, KeyCommands};
use crate::protocol::{Error, EventBody, Kind, Result, now_ms};
use crate::provider::{self, ModelRow, Options};
use crate::settings::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProviderTask {
    Login,
    Logout,
    Status,
}

/// Whether a provider can be used.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProviderStatus {
    pub provider: String,
    pub is_authenticated: bool,
    /// Why not, or what the provider said to a login.
    pub message: Option<String>,
    /// All that an extension's provider tells of itself.
    pub details: Value,
}

/// For opening a provider outside a turn.
pub(super) fn options(vis: &Vis, settings: &Settings) -> Options {
    Options { key_commands: Some(Arc::new(KeyCommands::new(vis.project(), settings, &[]))), ..Options::default() }
}

/// The built-in providers, and those that the extensions declare.
pub struct Providers<'a>(pub &'a SettingsEditor);

impl Providers<'_> {
    pub fn models(&self, settings: &Settings) -> Result<Vec<ModelRow>> {
        provider::models(&self.0.load_extensions(&[])?.provider_tables(), settings)
    }

    /// Does the task, and gives the status after it.
    pub fn status(&self, name: &str, task: ProviderTask) -> Result<ProviderStatus> {
        let mut status =
            ProviderStatus { provider: name.into(), is_authenticated: true, message: None, details: Value::Null };
        if self.0.load_extensions(&[])?.provider_of(name).is_none() {
            let settings = self.0.settings()?;
            let open = |id| provider::open(&format!("{name}/{id}"), &settings, &options(&self.0.vis, &settings));
            // A cloud may have a key for Claude alone, and then what Claude lacks is the fault.
            let errors = open("any").err().and_then(|of_any| Some([of_any, open("claude").err()?]));
            let error = errors.into_iter().flatten().min_by_key(|error| error.kind == Kind::MissingCredentials);
            return match (error, task) {
                (Some(error), _) if error.kind != Kind::MissingCredentials => Err(error),
                (missing_key, ProviderTask::Status) => Ok(ProviderStatus {
                    is_authenticated: missing_key.is_none(),
                    message: missing_key.map(|it| it.message),
                    ..status
                }),
                _ => Err(Error::new(Kind::Usage, format!("{name} takes a key, and has no login"))
                    .with_hint(format!("use `vis settings set providers.{name}.api_key`, or `unset`"))),
            };
        }
        let mut has_failed = false;
        if task != ProviderTask::Status {
            let said = self.log_in_or_out(name, task)?;
            has_failed = said == false;
            status.message = said.as_str().map(str::to_owned);
        }
        status.details = self.ask_provider(name, "status_fn")?.unwrap_or_default();
        if let Some(is_authenticated) = status.details["is_authenticated"].as_bool() {
            status.is_authenticated = is_authenticated;
            status.message = status.message.or(status.details["error"].as_str().map(str::to_owned));
        } else {
            let credentials = [self.ask_provider(name, "get_token_fn")?, self.ask_provider(name, "detect_fn")?];
            status.is_authenticated = credentials == [None, None] || credentials.iter().flatten().any(Value::is_object);
        }
        status.is_authenticated &= !has_failed;
        Ok(status)
    }

    fn log_in_or_out(&self, name: &str, task: ProviderTask) -> Result<Value> {
        let (function, what) = if task == ProviderTask::Login { ("auth_fn", "login") } else { ("logout_fn", "logout") };
        let prompt = if task == ProviderTask::Login { self.ask_provider(name, "auth_prompt_fn")? } else { None };
        let lines = prompt.iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        for line in lines.filter_map(Value::as_str) {
            self.0.origin.tell(&EventBody::notice("info", line));
        }
        let said = self.ask_provider(name, function)?.or(prompt.map(|_| Value::Null));
        said.ok_or_else(|| {
            Error::new(Kind::Usage, format!("{name} has no {what}")).with_hint("see its extension's docs")
        })
    }

    /// In the form of the Vis SDK's `provider.json`.
    pub fn limits(&self, name: &str) -> Result<Value> {
        if self.0.load_extensions(&[])?.provider_of(name).is_none() {
            self.status(name, ProviderTask::Status)?;
        }
        Ok(limits_report(name, self.ask_provider(name, "limits_fn")?.unwrap_or_default()))
    }

    /// As [`Self::limits`], for a provider that is known to exist. A failure is told in the report.
    pub fn limits_or_error(&self, name: &str) -> Value {
        let failed = |error: Error| json!({"status": "error", "error": {"type": error.kind, "message": error.message}});
        limits_report(name, self.ask_provider(name, "limits_fn").map_or_else(failed, Option::unwrap_or_default))
    }

    /// Whether an extension declares the provider, and it has a login.
    pub fn has_login(&self, name: &str) -> Result<bool> {
        let declared = self.0.load_extensions(&[])?.provider_of(name);
        Ok(declared.is_some_and(|(_, provider)| provider.functions.iter().any(|own| own == "auth_fn")))
    }

    /// None if the provider has no such function.
    fn ask_provider(&self, name: &str, function: &str) -> Result<Option<Value>> {
        let Some((owner, provider)) = self.0.load_extensions(&[])?.provider_of(name) else { return Ok(None) };
        if !provider.functions.iter().any(|own| own == function) {
            return Ok(None);
        }
        self.0.run_task(&self.0.settings()?, owner, HostTask::Provider { name: &provider.name, function }).map(Some)
    }
}

fn limits_report(name: &str, said: Value) -> Value {
    let mut report = json!({"provider_id": name, "status": "unsupported", "fetched_at_ms": now_ms(), "static": {}, "dynamic": {"limits": []}});
    for (key, value) in said.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    report
}
