//! The stored secrets: one owner-only file in vis's home.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Key, file, home_files};
use crate::protocol::{Error, Kind, Result};

pub const FILE: &str = "secrets.json";
pub const MAX_SECRET_BYTES: usize = 16 << 10;

pub(super) const VAULT_MARK: &str = " @";

/// What a secret is stored under.
pub(super) fn name(key: &Key, vault: &Option<String>) -> String {
    vault.as_ref().map_or_else(|| key.to_string(), |vault| format!("{key}{VAULT_MARK}{vault}"))
}

/// The stored secrets, by name.
pub(super) fn read(home: &Path) -> Result<BTreeMap<String, String>> {
    let path = home.join(FILE);
    let Some(bytes) = file::read(&path)? else { return Ok(BTreeMap::new()) };
    // The parser's own message may quote a secret.
    serde_json::from_slice(&bytes).map_err(|error| {
        Error::new(Kind::Usage, format!("{}:{} is damaged", path.display(), error.line()))
            .with_hint("remove the file, and store each secret again with `vis settings set KEY`")
    })
}

/// Stores or removes a secret, and says whether that changed anything. The caller holds the lock.
pub(super) fn change(home: &Path, name: &str, value: Option<&str>) -> Result<bool> {
    let mut secrets = read(home)?;
    let old = match value {
        Some(value) => secrets.insert(name.to_owned(), value.to_owned()),
        None => secrets.remove(name),
    };
    if old.as_deref() == value {
        return Ok(false);
    }
    write(home, &secrets).map(|()| true)
}

/// The secrets that belong together under `vault`, by their names in it.
pub fn read_vault(home: &Path, vault: &str) -> Result<BTreeMap<String, String>> {
    let ending = format!("{VAULT_MARK}{vault}");
    let own = |(name, secret): (String, String)| Some((name.strip_suffix(&ending)?.to_owned(), secret));
    Ok(read(home)?.into_iter().filter_map(own).collect())
}

/// Replaces all the secrets of `vault` at once.
pub fn write_vault(home: &Path, vault: &str, entries: BTreeMap<&str, String>) -> Result<()> {
    let _lock = home_files::lock(home)?;
    let (ending, mut secrets) = (format!("{VAULT_MARK}{vault}"), read(home)?);
    secrets.retain(|name, _| !name.ends_with(&ending));
    secrets.extend(entries.into_iter().map(|(name, secret)| (format!("{name}{ending}"), secret)));
    write(home, &secrets)
}

fn write(home: &Path, secrets: &BTreeMap<String, String>) -> Result<()> {
    if serde_json::to_vec_pretty(secrets).is_ok_and(|json| json.len() > file::MAX_BYTES) {
        let message = format!("the secrets would pass their limit of {} KiB", file::MAX_BYTES >> 10);
        return Err(Error::new(Kind::InputTooLarge, message).with_hint("remove one with `vis settings unset KEY`"));
    }
    home_files::write_private(&home.join(FILE), secrets)
}
