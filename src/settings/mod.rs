//! Settings: their declarations, their scopes, secrets, and trust in a project.

mod change;
mod declaration;
mod document;
mod file;
mod home;
mod home_files;
mod key;
pub mod keys;
mod load;
mod registry;
mod secrets;
mod statements;
mod trust;
mod value;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

pub use change::Change;
pub use declaration::{Declaration, LEVELS, REASONING_LEVELS, Scope};
pub use home::{cache_dir, home_dir, variable};
pub(crate) use home_files::{create_private_folder, lock as lock_home, write_private};
pub use key::{Key, as_in_variable};
pub use registry::{Setting, is_secret_header};
pub use secrets::{FILE as SECRETS_FILE, MAX_SECRET_BYTES};
pub(crate) use secrets::{read_vault, write_vault};
pub use trust::{FOLDER as TRUST_FOLDER, Project, TrustState, TrustedFile};
pub use value::{Type, parse_duration, plain};

use self::keys::{FromSetting, TypedKey};
use self::registry::Registry;
use crate::protocol::Result;

/// The effective settings. Every value was checked against its declaration on the way in. Cheap to clone.
#[derive(Clone)]
pub struct Settings {
    registry: Registry,
    /// The settings with a fixed key as they are declared, and then the others as they were found.
    entries: Arc<Vec<Arc<Effective>>>,
    index_by_key: Arc<BTreeMap<Key, usize>>,
    providers: Value,
    /// The values of secret settings, even those that a higher scope has replaced.
    secrets: Vec<String>,
    warnings: Vec<String>,
    has_unknown_key: bool,
    takes_stored_secrets: bool,
    /// Variables that hold secrets of vis's own, although no setting names them.
    withheld_variables: &'static [&'static str],
}

/// A setting, its value, and where that comes from.
#[derive(Clone)]
pub struct Effective {
    pub setting: Setting,
    pub value: Option<Value>,
    pub scope: Scope,
}

/// The defaults alone.
impl Default for Settings {
    fn default() -> Self {
        static DEFAULTS: LazyLock<Settings> = LazyLock::new(|| Settings::defaults_of(Registry::core()));
        DEFAULTS.clone()
    }
}

impl Effective {
    fn by_default(setting: Setting) -> Self {
        Self { value: setting.declared.default.clone(), scope: Scope::Default, setting }
    }
}

/// Shows no value, since one may be a secret.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

impl Settings {
    /// The defaults of the core's settings, and of `more`.
    pub fn declaring(more: Vec<Declaration>) -> Self {
        let core = Self::default();
        if more.is_empty() { core } else { Self::defaults_of(core.registry.with(more)) }
    }

    fn defaults_of(registry: Registry) -> Self {
        let entries: Vec<_> = registry.fixed().map(Effective::by_default).map(Arc::new).collect();
        let index_by_key =
            entries.iter().enumerate().map(|(index, entry)| (entry.setting.key.clone(), index)).collect();
        Self {
            registry,
            entries: Arc::new(entries),
            index_by_key: Arc::new(index_by_key),
            withheld_variables: &[],
            providers: Value::Null,
            secrets: Vec::new(),
            warnings: Vec::new(),
            has_unknown_key: false,
            takes_stored_secrets: false,
        }
    }

    /// None if the setting has neither a value nor a default.
    pub fn get<'a, T: FromSetting<'a>>(&'a self, key: TypedKey<T>) -> Option<T> {
        T::from_setting(self.declared(key.name)?.value.as_ref()?)
    }

    /// False under `--hermetic`.
    pub fn takes_stored_secrets(&self) -> bool {
        self.takes_stored_secrets
    }

    /// The `[mcp.NAME]` settings.
    pub fn mcp_servers(&self) -> impl Iterator<Item = &Effective> {
        self.entries().filter(|entry| entry.setting.key.parts()[0] == "mcp")
    }

    /// Each provider that has a key command, with the command and the scope that sets it.
    pub fn key_commands(&self) -> impl Iterator<Item = (&str, &str, Scope)> {
        self.entries().filter_map(|entry| match entry.setting.key.parts() {
            [table, name, field] if table == "providers" && field == "key_command" => {
                Some((name.as_str(), entry.value.as_ref()?.as_str()?, entry.scope))
            }
            _ => None,
        })
    }

    /// Whether the value was given for this run or this session, and so beats what the session last used.
    pub fn overrides_session<T>(&self, key: TypedKey<T>) -> bool {
        self.declared(key.name).is_some_and(|entry| entry.scope >= Scope::Session)
    }

    /// The `[providers.NAME]` tables, for the provider module to interpret; null if there are none.
    pub fn providers(&self) -> &Value {
        &self.providers
    }

    /// Every value that must not be shown, sent to a model or stored.
    pub fn secret_values(&self) -> Vec<String> {
        let in_variables = self.secret_variables().into_iter().filter_map(|name| variable(&name));
        let mut secrets: Vec<_> = self.secrets.iter().cloned().chain(in_variables).collect();
        // The credential in `Bearer KEY` is as secret without its scheme.
        let bare: Vec<_> = secrets.iter().filter_map(|secret| without_scheme(secret)).map(str::to_owned).collect();
        secrets.extend(bare);
        secrets.sort_unstable();
        secrets.dedup();
        secrets
    }

    /// The variables that stand for a secret setting, or that hold a provider's secret header.
    pub fn secret_variables(&self) -> Vec<String> {
        let name = |Effective { setting, value, .. }: &Effective| match setting.key.parts() {
            [_, _, table, header] if table == "header_variables" => {
                let name = value.as_ref()?.as_str()?;
                (is_secret_header(header) || is_secret_header(name)).then(|| name.to_owned())
            }
            _ => setting.declared.is_secret.then(|| setting.key.variable()),
        };
        self.entries().filter_map(name).chain(self.withheld_variables.iter().map(|&name| name.into())).collect()
    }

    /// Adds to [`Self::secret_variables`].
    pub fn withholding(self, withheld_variables: &'static [&'static str]) -> Self {
        Self { withheld_variables, ..self }
    }

    /// What was ignored on the way, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether a scope holds a key that is not declared, and so may be an extension's.
    pub fn has_unknown_key(&self) -> bool {
        self.has_unknown_key
    }

    /// Whether vis has a setting, a table or a variable of this name.
    pub fn is_reserved(name: &str) -> bool {
        let is_taken = |key: &str| key.replace('.', "_") == name || key.split('.').next() == Some(name);
        ["home", "cache_dir", "db_path", "log"].contains(&name) || Self::default().registry.patterns().any(is_taken)
    }

    /// The setting that a typed key names.
    pub fn setting(&self, key: &str) -> Result<Setting> {
        self.registry.resolve(key)
    }

    pub fn effective(&self, setting: &Setting) -> Effective {
        self.entry(&setting.key).cloned().unwrap_or_else(|| Effective::by_default(setting.clone()))
    }

    /// Each setting with a fixed key, and then each other one that has a value.
    pub fn all(&self) -> Vec<Effective> {
        let mut all: Vec<_> = self.entries().cloned().collect();
        all[self.registry.fixed().count()..].sort_by(|one, other| one.setting.key.cmp(&other.setting.key));
        all
    }

    fn entries(&self) -> impl Iterator<Item = &Effective> {
        self.entries.iter().map(Arc::as_ref)
    }

    fn declared(&self, key: &str) -> Option<&Effective> {
        self.entries().find(|entry| entry.setting.declared.key == key)
    }

    fn entry(&self, key: &Key) -> Option<&Effective> {
        self.index_by_key.get(key).map(|&index| &*self.entries[index])
    }

    fn put(&mut self, mut value: Value, setting: Setting, scope: Scope) {
        if setting.declared.value_type == Type::Globs
            && let Some(Value::Array(beneath)) = self.entry(&setting.key).and_then(|entry| entry.value.as_ref())
            && let Value::Array(globs) = &mut value
        {
            globs.retain(|glob| !beneath.contains(glob));
            globs.splice(..0, beneath.iter().cloned());
        }
        if setting.declared.is_secret {
            self.secrets.push(plain(&value));
        }
        if let Some((_, path)) = setting.key.parts().split_first().filter(|(first, _)| *first == "providers") {
            *path.iter().fold(&mut self.providers, |table, part| &mut table[part]) = value.clone();
        }
        let entry = Arc::new(Effective { setting, value: Some(value), scope });
        let entries = Arc::make_mut(&mut self.entries);
        if let Some(&index) = self.index_by_key.get(&entry.setting.key) {
            entries[index] = entry;
        } else {
            Arc::make_mut(&mut self.index_by_key).insert(entry.setting.key.clone(), entries.len());
            entries.push(entry);
        }
    }
}

fn without_scheme(secret: &str) -> Option<&str> {
    let (scheme, credential) = secret.split_once(' ')?;
    ["bearer", "basic", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then(|| credential.trim())
}
