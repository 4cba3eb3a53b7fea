//! Stores a value in the global or the project file, or takes one out.

use std::fs::File;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::registry::{Registry, Setting};
use super::trust::{self, Project, TrustState};
use super::{Key, Settings, document, file, home_files, secrets};
use crate::file::{Replacement, TextFile, write_atomically};
use crate::protocol::{Context, Error, Kind, Result};

/// A value that was checked against its declaration, or the removal of one.
pub struct Change {
    pub key: Key,
    pub value: Option<Value>,
    /// None for a setting that is no secret.
    secret_name: Option<String>,
    registry: Registry,
}

impl Settings {
    pub fn setting_to(&self, setting: &Setting, text: &str) -> Result<Change> {
        let value = setting.parse(text, &format!("the value of `{}`", setting.key))?;
        if let [_, _, table, name] = setting.key.parts()
            && table.starts_with("header")
        {
            reqwest::header::HeaderName::try_from(name)
                .map_err(|_| Error::new(Kind::Usage, format!("`{name}` cannot be the name of an HTTP header")))?;
        }
        Ok(Change { value: Some(value), ..self.unsetting(&setting.key.to_string()) })
    }

    /// Takes a key that is no setting too, so that a mistake in a file can be removed.
    pub fn unsetting(&self, key: &str) -> Change {
        let setting = self.setting(key).ok();
        let secret = setting.as_ref().filter(|setting| setting.declared.is_secret);
        let secret_name = secret.map(|secret| secrets::name(&secret.key, &secret.declared.vault));
        let key = setting.map_or_else(|| Key::parse(key), |setting| setting.key);
        Change { key, value: None, secret_name, registry: self.registry.clone() }
    }
}

impl Change {
    /// Says whether anything changed.
    pub fn make_global(&self, home: &Path) -> Result<bool> {
        let _lock = home_files::lock(home)?;
        let path = home.join(file::NAME);
        // A secret that someone wrote into the settings file moves out of it.
        let new =
            self.applied(file::read(&path)?, &path, self.value.as_ref().filter(|_| self.secret_name.is_none()))?;
        let secret = self.value.as_ref().and_then(Value::as_str);
        let is_secret_changed = match &self.secret_name {
            Some(name) => secrets::change(home, name, secret)?,
            None => false,
        };
        if let Some(bytes) = &new {
            write(&path, bytes)?;
        }
        Ok(is_secret_changed || new.is_some())
    }

    /// Says whether anything changed. A file that was trusted stays so, and a new one is trusted.
    pub fn make_in(&self, project: &Project) -> Result<bool> {
        let (path, folder) = (project.settings_path(), project.root.join(".vis"));
        if project.holds_home() {
            return Err(Error::new(Kind::Usage, format!("{} is vis's home, not a project's folder", folder.display()))
                .with_hint("use --scope global, or give -C the project"));
        }
        let _lock = home_files::lock(&project.home)?;
        let target = Project::link_target(&path);
        if self.value.is_some() && target.is_none() {
            std::fs::create_dir_all(&folder).or_kind(Kind::Io, || format!("cannot make {}", folder.display()))?;
        }
        // Locking the folder orders writers with other homes too, where the file system allows it.
        let _folder_lock = folder.is_dir().then(|| File::open(&folder).ok().filter(|folder| folder.lock().is_ok()));
        let old = file::read(&path)?;
        let is_trusted = old.is_some() && project.trust_state(trust::SETTINGS, old.as_deref()) == TrustState::Trusted;
        if let Some(target) = target.filter(|_| !is_trusted && !project.is_trusted_for_run) {
            return Err(Error::new(Kind::Usage, format!("{} is a link to {}", path.display(), target.display()))
                .with_hint("remove the link; or, if that file is the project's settings, run `vis trust` first"));
        }
        let is_own = is_trusted || old.is_none();
        let Some(new) = self.applied(old, &path, self.value.as_ref())? else { return Ok(false) };
        write(&path, &new)?;
        if is_own {
            project.grant_settings(&new)?;
        }
        Ok(true)
    }

    /// The file with `value` under the key, in its own encoding and line ends. None if it needs no change.
    fn applied(&self, old: Option<Vec<u8>>, path: &Path, value: Option<&Value>) -> Result<Option<Vec<u8>>> {
        let old = old.unwrap_or_default();
        let text = file::decode(&old, path)?;
        let new = self.edited(&text, path, value)?;
        if new == text {
            return Ok(None);
        }
        let old = TextFile::new(old).ok_or_else(|| file::not_text(path))?;
        let new = old.replace(&[Replacement { range: 0..old.text().len(), text: &new }]);
        let bytes = new.or_kind(Kind::Usage, || format!("cannot change {}", path.display()))?.bytes().to_vec();
        if bytes.len() > file::MAX_BYTES {
            let message = format!("{} would pass its limit of {} KiB", path.display(), file::MAX_BYTES >> 10);
            return Err(Error::new(Kind::InputTooLarge, message).with_hint("give a shorter value"));
        }
        Ok(Some(bytes))
    }

    fn edited(&self, text: &str, path: &Path, value: Option<&Value>) -> Result<String> {
        let entries = file::entries(text, path, &self.registry)?;
        let is_meant =
            |entry: &&file::FileEntry| entry.setting.as_ref().map_or(&entry.written, |found| &found.key) == &self.key;
        let mut spellings = entries.iter().filter(is_meant).map(|entry| &entry.written);
        let kept = value.map(|_| spellings.next().cloned().unwrap_or_else(|| self.spelled_like(&entries)));
        let mut new = spellings.try_fold(text.to_owned(), |text, key| document::remove(&text, key));
        if let Some((key, value)) = kept.zip(value) {
            let toml = value.serialize(toml_edit::ser::ValueSerializer::new());
            let toml = toml.or_kind(Kind::Usage, || format!("TOML cannot hold this value of `{}`", self.key))?;
            new = new.and_then(|text| document::set(&text, &key, toml));
        }
        new.filter(|new| file::parse(new, path).is_ok()).ok_or_else(|| {
            Error::new(Kind::Usage, format!("`{}` does not fit into {}", self.key, path.display()))
                .with_hint("a part of the key is a value there, not a table; remove that with `vis settings unset`")
        })
    }

    /// The key, with its tables in the letter case that the file already has them in.
    fn spelled_like(&self, entries: &[file::FileEntry]) -> Key {
        let shared = entries.iter().filter_map(|entry| {
            let parts = entry.setting.as_ref()?.key.0.iter().zip(&self.key.0);
            Some(&entry.written.0[..parts.take_while(|(theirs, ours)| theirs == ours).count()])
        });
        let shared = shared.max_by_key(|parts| parts.len()).unwrap_or_default();
        Key([shared, &self.key.0[shared.len()..]].concat())
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes).or_kind(Kind::Io, || format!("cannot write {}", path.display()))
}
