//! The settings as a turn or a command sees them, and changes to them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Engine, Listener, Target, TurnRequest};
use crate::ext::{Extensions, Freshness, HostTask, Search};
use crate::protocol::{Error, EventBody, Kind, Result};
use crate::provider;
use crate::settings::{Change, Declaration, Effective, Project, Scope, Setting, Settings, TrustedFile};
use crate::store::{SessionKey, SettingsOwner, Store};

/// The session and the group whose values count.
#[derive(Debug, Clone, Default)]
pub struct Owners {
    session_id: Option<String>,
    group: Option<String>,
}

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

/// What is trusted in a workspace.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TrustReport {
    pub workspace: String,
    pub is_trusted: bool,
    pub files: Vec<TrustedFile>,
    /// What the project's settings file sets.
    pub settings: Vec<SettingValue>,
    pub warnings: Vec<String>,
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

impl Owners {
    /// A group that is named beats the session's own.
    fn new(store: &Store, session: Option<SessionKey>, group: Option<&str>) -> Result<Self> {
        let (session_id, own_group) = session.map(|key| store.session_and_group(key)).transpose()?.flatten().unzip();
        Ok(Self { session_id, group: group.map(str::to_owned).or(own_group.flatten()) })
    }

    fn of(&self, scope: Scope) -> Option<SettingsOwner<'_>> {
        match scope {
            Scope::Group => self.group.as_deref().map(SettingsOwner::Group),
            Scope::Session => self.session_id.as_deref().map(SettingsOwner::Session),
            _ => None,
        }
    }

    /// Refuses the scope of a session or a group where there is none.
    pub fn check(&self, scope: Scope) -> Result<()> {
        let hint = match scope {
            Scope::Group if self.group.is_none() => "name one with --group, or with -s a session that is in one",
            Scope::Session if self.session_id.is_none() => "name one with -s",
            _ => return Ok(()),
        };
        Err(Error::new(Kind::Usage, format!("--scope {0} needs a {0}", scope.as_str())).with_hint(hint))
    }
}

impl Engine {
    /// Trusts the project for as long as this engine lives, and stores nothing.
    pub fn trusting(self, is_trusted: bool) -> Self {
        Self { is_trusted, ..self }
    }

    /// Those of a turn in a new session.
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(Scope::Environment, &Owners::default())
    }

    pub fn owners(&self, session: Option<&str>, group: Option<&str>) -> Result<Owners> {
        let Some(reference) = session else {
            return Ok(Owners { session_id: None, group: group.map(str::to_owned) });
        };
        let (store, session) = self.find_session(reference)?;
        Owners::new(store, Some(session), group)
    }

    /// The settings as `scope` has or inherits them: those above it are left out.
    /// Extensions are asked for theirs only if a key is found that vis does not know.
    pub fn settings_in(&self, scope: Scope, owners: &Owners) -> Result<Settings> {
        let load = || self.load_settings(self.declarations(), scope, owners, |owner| self.store()?.settings(owner));
        match load()? {
            settings if settings.has_unknown_key() && self.declaring.get().is_none() => {
                self.learn_settings(&[]).and_then(|_| load())
            }
            settings => Ok(settings),
        }
    }

    /// Those of a new session, with no extension asked.
    pub(super) fn settings_declaring(&self, declared: Vec<Declaration>) -> Result<Settings> {
        self.load_settings(declared, Scope::Environment, &Owners::default(), |_| Ok(Vec::new()))
    }

    /// From now on, the extensions' settings are known too. Gives those extensions, without MCP servers.
    pub fn learn_settings(&self, given: &[PathBuf]) -> Result<&Extensions> {
        if let Some(known) = self.declaring.get() {
            return Ok(known);
        }
        // A wrong value must not stand in the way of mending it.
        let (project, settings) = (self.project(), self.settings_declaring(Vec::new()).unwrap_or_default());
        let search = Search { skips_servers: true, ..Search::new(given, &project, &settings) };
        let extensions = Extensions::load(&crate::engine::HOSTS, &search, Freshness::Cached)?;
        extensions.require(&[]).map(|()| self.declaring.get_or_init(|| extensions))
    }

    fn declarations(&self) -> Vec<Declaration> {
        self.declaring.get().map(|extensions| extensions.declarations(self.workspace.root())).unwrap_or_default()
    }

    /// The setting that a typed key names.
    pub fn setting(&self, key: &str) -> Result<Setting> {
        let find = || Settings::declaring(self.declarations()).setting(key);
        find().or_else(|_| self.learn_settings(&[]).and_then(|_| find()))
    }

    pub(super) fn turn_settings(
        &self,
        declared: Vec<Declaration>,
        store: &Store,
        session: Option<SessionKey>,
        request: &TurnRequest,
    ) -> Result<Settings> {
        if request.is_hermetic {
            let mut settings = Settings::declaring(declared);
            settings.know_stored_secrets(&self.home);
            return settings.add_environment().map(|()| settings);
        }
        let owners = Owners::new(store, session, request.group.as_deref())?;
        self.load_settings(declared, Scope::Environment, &owners, |owner| match request.target {
            Target::Ephemeral => Store::open_existing(&self.home)?.settings(owner),
            _ => store.settings(owner),
        })
    }

    fn load_settings(
        &self,
        declared: Vec<Declaration>,
        top: Scope,
        owners: &Owners,
        stored: impl Fn(SettingsOwner) -> Result<Vec<(String, Value)>>,
    ) -> Result<Settings> {
        let mut settings = Settings::declaring(declared);
        settings.add_global(&self.home)?;
        if top >= Scope::Project {
            settings.add_project(&self.project())?;
        }
        for scope in [Scope::Group, Scope::Session] {
            if let Some(owner) = owners.of(scope).filter(|_| top >= scope) {
                settings.add_stored(scope, stored(owner)?)?;
            }
        }
        if top == Scope::Environment {
            settings.add_environment()?;
        }
        Ok(settings)
    }

    /// Reads no other value, so that it can mend a wrong one.
    pub fn set(&self, setting: &Setting, text: &str, scope: Scope, owners: &Owners) -> Result<Effective> {
        setting.check_scope(scope)?;
        let mut alone = Settings::declaring(self.declarations());
        let change = alone.setting_to(setting, text)?;
        alone.add_stored(scope, change.value.clone().map(|value| (change.key.to_string(), value)))?;
        provider::check_tables(&alone)?;
        self.make(&change, scope, owners)?;
        Ok(alone.effective(setting))
    }

    /// Says whether the scope had a value.
    pub fn unset(&self, key: &str, scope: Scope, owners: &Owners) -> Result<bool> {
        let _ = self.setting(key);
        let declared = Settings::declaring(self.declarations());
        let was_set = self.make(&declared.unsetting(key), scope, owners)?;
        if !was_set {
            declared.setting(key)?.check_scope(scope)?;
        }
        Ok(was_set)
    }

    /// An extension is told if the change alters the value of one of its settings, which stays if it raises.
    fn make(&self, change: &Change, scope: Scope, owners: &Owners) -> Result<bool> {
        let key = change.key.to_string();
        let Some(owner) = self.declaring.get().and_then(|extensions| extensions.owner_of_setting(&key)) else {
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
            if let Err(error) = self.run_task(owner, task, &settings) {
                self.console
                    .listener
                    .iter()
                    .for_each(|Listener(listen)| listen(&EventBody::notice("warning", &error.message)));
            }
        }
        Ok(is_changed)
    }

    fn store_change(&self, change: &Change, scope: Scope, owners: &Owners) -> Result<bool> {
        owners.check(scope)?;
        match owners.of(scope) {
            Some(owner) => {
                Store::open(&self.home)?.change_setting(owner, &change.key.to_string(), change.value.as_ref())
            }
            None if scope == Scope::Project => change.make_in(&self.project()),
            None => change.make_global(&self.home),
        }
    }

    /// Trusts the project's files as they are now.
    pub fn trust(&self) -> Result<TrustReport> {
        let mut settings = Settings::default();
        let mut files = settings.trust(&self.project())?;
        if settings.has_unknown_key() {
            self.learn_settings(&[])?;
            settings = Settings::declaring(self.declarations());
            files = settings.trust(&self.project())?;
        }
        let servers = Search::server_scripts(&self.project(), &settings)?;
        let mut scripts: Vec<_> = servers.into_iter().flat_map(|(_, scripts)| scripts).collect();
        scripts.sort_by(|one, other| one.path.cmp(&other.path));
        scripts.dedup();
        self.project().grant_scripts(&scripts)?;
        scripts.retain(|script| files.iter().all(|file| file.path != script.path));
        files.extend(scripts);
        let set = settings.all().iter().filter(|entry| entry.scope == Scope::Project).map(Into::into).collect();
        let warnings = settings.warnings().to_vec();
        Ok(TrustReport { workspace: self.workspace_name(), is_trusted: true, files, settings: set, warnings })
    }

    pub fn revoke_trust(&self) -> Result<TrustReport> {
        self.project().revoke()?;
        let workspace = self.workspace_name();
        Ok(TrustReport { workspace, is_trusted: false, files: vec![], settings: vec![], warnings: vec![] })
    }

    pub(super) fn project(&self) -> Project {
        Project { root: self.workspace.root().to_owned(), home: self.home.clone(), is_trusted_for_run: self.is_trusted }
    }
}

/// A turn that cannot start has no record to warn in, yet what was ignored is often the cause.
pub(super) fn with_warnings(error: Error, settings: &Settings) -> Error {
    let lines: Vec<_> = error.hint.iter().chain(settings.warnings()).map(String::as_str).collect();
    Error { hint: (!lines.is_empty()).then(|| lines.join("\n")), ..error }
}
