//! Reads and changes settings, the extensions' own among them.

use std::path::PathBuf;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::app::{SettingsOwners, Vis};
use crate::ext::{Extension, ExtensionSearch, Extensions, Freshness, HostTask};
use crate::protocol::{EventBody, Result};
use crate::provider;
use crate::session::Sessions;
use crate::settings::{Change, Declaration, Effective, Scope, Setting, Settings};
use crate::turn::{self, TurnOrigin};

/// A setting's value, and where that comes from.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SettingValue {
    pub key: String,
    /// Null if it has none. A secret has `is_set` in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_set: Option<bool>,
    pub scope: Scope,
}

impl From<&Effective> for SettingValue {
    fn from(Effective { setting, value, scope }: &Effective) -> Self {
        let is_secret = setting.declared.is_secret;
        Self {
            key: setting.key.to_string(),
            value: (!is_secret).then(|| value.clone().unwrap_or_default()),
            is_set: is_secret.then_some(value.is_some()),
            scope: *scope,
        }
    }
}

/// Loads the extensions only once it meets a key that vis does not know.
pub struct SettingsEditor {
    pub(super) vis: Vis,
    pub(super) origin: TurnOrigin,
    extensions: OnceLock<Extensions>,
}

impl SettingsEditor {
    pub fn new(vis: &Vis, origin: &TurnOrigin) -> Self {
        Self { vis: vis.clone(), origin: origin.clone(), extensions: OnceLock::new() }
    }

    /// The settings of a turn in a new session.
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(Scope::Environment, &SettingsOwners::default())
    }

    pub fn owners(&self, session: Option<&str>, group: Option<&str>) -> Result<SettingsOwners> {
        let Some(reference) = session else { return SettingsOwners::new(None, group) };
        let key = Sessions::open(&self.vis)?.find(reference)?.key();
        SettingsOwners::new(Some((&self.vis.existing_store()?, key)), group)
    }

    /// The settings as `scope` has or inherits them: the scopes above it are left out.
    pub fn settings_in(&self, scope: Scope, owners: &SettingsOwners) -> Result<Settings> {
        let load = || self.vis.settings(self.declarations(), scope, owners);
        let settings = load()?;
        if !settings.has_unknown_key() || self.extensions.get().is_some() {
            return Ok(settings);
        }
        self.load_extensions(&[])?;
        load()
    }

    /// From now on, the extensions' settings are known too. MCP servers have none, and are left out.
    pub fn load_extensions(&self, given: &[PathBuf]) -> Result<&Extensions> {
        if let Some(known) = self.extensions.get() {
            return Ok(known);
        }
        // A wrong value must not stand in the way of mending it.
        let (project, settings) = (self.vis.project(), self.vis.core_settings().unwrap_or_default());
        let search = ExtensionSearch { skips_servers: true, ..ExtensionSearch::new(given, &project, &settings) };
        let extensions = Extensions::load(self.vis.hosts(), &search, Freshness::Cached)?;
        extensions.require(&[])?;
        Ok(self.extensions.get_or_init(|| extensions))
    }

    fn declarations(&self) -> Vec<Declaration> {
        self.extensions.get().map(|extensions| extensions.declarations(self.vis.workspace().root())).unwrap_or_default()
    }

    pub(super) fn run_task(&self, settings: &Settings, owner: &Extension, task: HostTask) -> Result<Value> {
        turn::run_host_task(&self.vis, &self.origin, settings, owner, task)
    }

    /// The setting that a typed key names.
    pub fn setting(&self, key: &str) -> Result<Setting> {
        let find = || Settings::declaring(self.declarations()).setting(key);
        find().or_else(|_| self.load_extensions(&[]).and_then(|_| find()))
    }

    /// Reads no other value, so that it can mend a wrong one.
    pub fn set(&self, setting: &Setting, text: &str, scope: Scope, owners: &SettingsOwners) -> Result<Effective> {
        setting.check_scope(scope)?;
        let mut alone = Settings::declaring(self.declarations());
        let change = alone.setting_to(setting, text)?;
        alone.add_stored(scope, change.value.clone().map(|value| (change.key.to_string(), value)))?;
        provider::check_tables(&alone)?;
        self.change(&change, scope, owners)?;
        Ok(alone.effective(setting))
    }

    /// Says whether the scope had a value.
    pub fn unset(&self, key: &str, scope: Scope, owners: &SettingsOwners) -> Result<bool> {
        let _ = self.setting(key);
        let declared = Settings::declaring(self.declarations());
        let was_set = self.change(&declared.unsetting(key), scope, owners)?;
        if !was_set {
            declared.setting(key)?.check_scope(scope)?;
        }
        Ok(was_set)
    }

    /// An extension is told if the change alters the value of one of its settings. The change stays even if it fails at that.
    fn change(&self, change: &Change, scope: Scope, owners: &SettingsOwners) -> Result<bool> {
        let key = change.key.to_string();
        let Some(owner) = self.extensions.get().and_then(|extensions| extensions.owner_of_setting(&key)) else {
            return self.store_change(change, scope, owners);
        };
        let value_in =
            |settings: &Settings| Some(settings.effective(&settings.setting(&key).ok()?).value.unwrap_or_default());
        let old = self.settings_in(Scope::Environment, owners).ok().as_ref().and_then(value_in);
        let is_changed = self.store_change(change, scope, owners)?;
        if let Ok(settings) = self.settings_in(Scope::Environment, owners)
            && let Some((old, new)) = old.zip(value_in(&settings)).filter(|(old, new)| old != new)
        {
            let task = HostTask::SettingChanged { key: &key, old: &old, new: &new, scope: scope.as_str() };
            if let Err(error) = self.run_task(&settings, owner, task) {
                self.origin.tell(&EventBody::notice("warning", &error.message));
            }
        }
        Ok(is_changed)
    }

    fn store_change(&self, change: &Change, scope: Scope, owners: &SettingsOwners) -> Result<bool> {
        owners.check(scope)?;
        match owners.of(scope) {
            Some(owner) => self.vis.store()?.change_setting(owner, &change.key.to_string(), change.value.as_ref()),
            None if scope == Scope::Project => change.make_in(&self.vis.project()),
            None => change.make_global(self.vis.home()),
        }
    }
}
