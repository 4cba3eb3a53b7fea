//! Lays the scopes over each other, the weakest first.

use std::path::Path;

use serde_json::Value;

use super::file::{self, FileEntry};
use super::key::{as_in_variable, is_placeholder};
use super::registry::{Setting, shortened};
use super::trust::{self, Project, TrustState};
use super::{Key, Scope, Settings, home_files, plain, secrets, variable};
use crate::file::decode_exactly;
use crate::protocol::{Error, Kind, Result};

/// A file with more faults than this is no settings file, and naming them all would help nobody.
const MAX_NAMED_KEYS: usize = 10;

/// A settings file that is being read.
struct SettingsFile<'a> {
    path: &'a Path,
    scope: Scope,
    trust_state: TrustState,
    /// It may be any file of the user's, so the keys that are no settings are not quoted.
    is_linked: bool,
}

impl Settings {
    /// The global file, and the secrets.
    pub fn add_global(&mut self, home: &Path) -> Result<()> {
        let path = home.join(file::NAME);
        if let Some(bytes) = file::read(&path)? {
            let source =
                SettingsFile { path: &path, scope: Scope::Global, trust_state: TrustState::Trusted, is_linked: false };
            self.add_file(&bytes, &source)?;
        }
        self.takes_stored_secrets = true;
        let secrets = secrets::read(home)?;
        self.secrets.extend(secrets.values().cloned());
        let declared = |stored: &str| {
            let key = stored.split_once(secrets::VAULT_MARK).map_or(stored, |(key, _)| key);
            self.registry.find(&Key::parse(key)).filter(|it| secrets::name(&it.key, &it.declared.vault) == stored)
        };
        let own: Vec<_> = secrets
            .iter()
            .filter_map(|(key, secret)| Some((declared(key)?.key.to_string(), secret.clone().into())))
            .collect();
        self.add_stored(Scope::Global, own)
    }

    /// Learns the stored secrets, if they can be read, only so that they are redacted.
    pub fn know_stored_secrets(&mut self, home: &Path) {
        self.secrets.extend(secrets::read(home).unwrap_or_default().into_values());
    }

    pub fn add_project(&mut self, project: &Project) -> Result<()> {
        if !project.has(trust::SETTINGS) {
            return Ok(());
        }
        let path = project.settings_path();
        let read = || {
            let bytes = file::read(&path);
            let trust_state = match &bytes {
                _ if project.is_trusted_for_run => TrustState::Trusted,
                Ok(bytes) => project.trust_state(trust::SETTINGS, bytes.as_deref()),
                Err(_) => TrustState::Untrusted,
            };
            (bytes, trust_state)
        };
        let (bytes, trust_state) = match read() {
            trusted @ (_, TrustState::Trusted) => trusted,
            // A `settings set` may be between writing the file and writing the record.
            untrusted => home_files::lock_for_reading(&project.home).map_or(untrusted, |_lock| read()),
        };
        let is_linked = Project::link_target(&path).is_some();
        if is_linked && trust_state != TrustState::Trusted {
            self.warnings.push(trust_state.ignored(&format!("{}, which is a link", path.display())));
            return Ok(());
        }
        bytes?.map_or(Ok(()), |bytes| {
            self.add_file(&bytes, &SettingsFile { path: &path, scope: Scope::Project, trust_state, is_linked })
        })
    }

    /// Trusts the project as it is now, and takes in the settings that this lets through.
    pub fn trust(&mut self, project: &Project) -> Result<Vec<trust::TrustedFile>> {
        let _lock = home_files::lock(&project.home)?;
        let path = project.settings_path();
        let bytes = if project.has(trust::SETTINGS) { file::read(&path)? } else { None };
        if let Some(bytes) = &bytes {
            let is_linked = Project::link_target(&path).is_some();
            self.add_file(
                bytes,
                &SettingsFile { path: &path, scope: Scope::Project, trust_state: TrustState::Trusted, is_linked },
            )?;
        }
        project.grant(bytes.as_deref())
    }

    /// Values that vis itself has stored.
    pub fn add_stored(&mut self, scope: Scope, values: impl IntoIterator<Item = (String, Value)>) -> Result<()> {
        for (key, value) in values {
            let source = format!("`{key}` in the {} scope", scope.as_str());
            match self.registry.find(&Key::parse(&key)) {
                Some(setting) => self.put(setting.read(&value, &source)?, setting, scope),
                None => {
                    self.has_unknown_key = true;
                    self.warnings.push(format!("ignored {source}: there is no such setting"));
                }
            }
        }
        Ok(())
    }

    pub fn add_environment(&mut self) -> Result<()> {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(|name| name.starts_with("VIS_")) {
            let setting =
                self.entries().map(|entry| &entry.setting).find(|setting| setting.key.has_variable(&name)).cloned();
            if let Some((setting, text)) = setting.or_else(|| self.named_by(&name)).zip(variable(&name)) {
                self.put(setting.parse(&text, &name)?, setting, Scope::Environment);
            }
        }
        Ok(())
    }

    /// The setting of a variable such as `VIS_PROVIDERS_ACME_BASE_URL`. A key with two placeholders has no variable, since
    /// nothing would show where the first name ends.
    fn named_by(&self, variable: &str) -> Option<Setting> {
        self.registry.patterns().find_map(|pattern| {
            let (start, end) = pattern.split_once(".NAME.").filter(|(_, end)| !end.split('.').any(is_placeholder))?;
            let name = variable.strip_prefix(&format!("VIS_{}_", as_in_variable(start)))?;
            let name = name.strip_suffix(&format!("_{}", as_in_variable(end))).filter(|name| !name.is_empty())?;
            let mut known = self.entries.iter().filter_map(|entry| entry.setting.key.0.get(1));
            let name = known.find(|known| as_in_variable(known) == name).map_or(name, String::as_str);
            self.registry.find(&Key(vec![start.to_owned(), name.to_owned()]).filling(pattern))
        })
    }

    fn add_file(&mut self, bytes: &[u8], source: &SettingsFile) -> Result<()> {
        let path = source.path.display();
        let entries = file::entries(&file::decode(bytes, source.path)?, source.path, &self.registry)?;
        let (known, unknown): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.setting.is_some());
        self.warn_of_unknown(&unknown, source);
        let (mut lines, mut ignored) = (std::collections::BTreeMap::new(), Vec::new());
        for FileEntry { setting, value, line, .. } in known {
            let Some(setting) = setting else { continue };
            let place = format!("`{}` at {path}:{line}", setting.key);
            if let Some(first) = lines.insert(setting.key.clone(), line) {
                return Err(Error::new(Kind::Usage, format!("{place} is already set on line {first}"))
                    .with_hint("remove one of them; letter case does not count"));
            }
            if source.trust_state != TrustState::Trusted && !self.tightens(&setting, &value, &place)? {
                ignored.push(format!("`{}`", shortened(&setting.key.to_string())));
                continue;
            }
            let is_allowed = setting.declared.scopes.contains(&source.scope);
            if setting.declared.is_secret {
                let (verb, key) = (if is_allowed { "found" } else { "ignored" }, &setting.key);
                self.warnings.push(format!("{verb} the secret {place}: store it with `vis settings set {key}`"));
            } else if !is_allowed {
                self.warnings.push(format!("ignored {place}: it cannot be set in this scope"));
            }
            if is_allowed {
                if setting.declared.is_secret && !plain(&value).is_ascii() && decode_exactly(bytes).is_none() {
                    return Err(Error::new(Kind::Usage, format!("the secret {place} is not UTF-8"))
                        .with_hint("save the file as UTF-8; vis does not guess at the encoding of a secret"));
                }
                self.put(setting.read(&value, &place)?, setting, source.scope);
            }
        }
        if !ignored.is_empty() {
            self.warnings.push(source.trust_state.ignored(&format!("{} in {path}", some_of(&ignored))));
        }
        Ok(())
    }

    fn tightens(&self, setting: &Setting, given: &Value, place: &str) -> Result<bool> {
        if !setting.declared.is_safe {
            return Ok(false);
        }
        let value = setting.read(given, place)?;
        let beneath = self.entry(&setting.key).and_then(|entry| entry.value.as_ref());
        Ok(beneath.is_none_or(|beneath| setting.declared.value_type.is_at_most(&value, beneath)))
    }

    fn warn_of_unknown(&mut self, unknown: &[FileEntry], source: &SettingsFile) {
        let path = source.path.display();
        self.has_unknown_key |= !unknown.is_empty();
        for FileEntry { written, line, .. } in unknown.iter().take(MAX_NAMED_KEYS) {
            self.warnings.push(if source.is_linked {
                format!("ignored {path}:{line}: there is no such setting")
            } else {
                let (key, suggestion) = (shortened(&written.to_string()), self.registry.suggestion(written));
                format!("ignored `{key}` at {path}:{line}: there is no such setting; {suggestion}")
            });
        }
        if unknown.len() > MAX_NAMED_KEYS {
            self.warnings.push(format!("ignored {} more unknown keys in {path}", unknown.len() - MAX_NAMED_KEYS));
        }
    }
}

fn some_of(names: &[String]) -> String {
    match names.split_at(names.len().min(MAX_NAMED_KEYS)) {
        (named, []) => named.join(", "),
        (named, others) => format!("{} and {} more", named.join(", "), others.len()),
    }
}
