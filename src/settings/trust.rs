//! Trust in a project: a record, in vis's home, of the content of the files that can run code or
//! redirect a turn. It holds only while all that it covers is unchanged.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{file, home_files};
use crate::file::{read_head, real_path};
use crate::protocol::{Context, Error, Kind, Result, sha256_hex};

pub const FOLDER: &str = "trust";
pub(super) const SETTINGS: &str = ".vis/settings.toml";
const CODE_PARTS: [&str; 5] = [".vis/extensions", ".vis/agents", ".mcp.json", ".pi/extensions", ".claude/agents"];
/// The limits on each part in `CODE_PARTS`, since a link may lead anywhere.
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;

/// A workspace, as far as trust goes.
#[derive(Debug, Clone)]
pub struct Project {
    /// Canonical.
    pub root: PathBuf,
    pub home: PathBuf,
    /// By `--trust`.
    pub is_trusted_for_run: bool,
}

/// Whether one of a project's parts is trusted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TrustState {
    Trusted,
    Untrusted,
    /// It was trusted until this part changed.
    Changed(String),
}

/// A file that trust covers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TrustedFile {
    /// Relative to the workspace. One that ends in `/` stands for the names of the Python modules in that folder.
    pub path: String,
    pub sha256: String,
    /// Where it really is, if a link leads there.
    pub target: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct TrustRecord {
    workspace: String,
    /// The digest of each part that is trusted; null for one that was not there.
    parts: BTreeMap<String, Option<String>>,
    /// The digest of each file that the project's MCP servers run, and of the hooks in each of its settings files.
    #[serde(default)]
    scripts: BTreeMap<String, String>,
}

impl TrustRecord {
    fn trust_state(&self, part: &str, change: impl FnOnce() -> Option<String>) -> TrustState {
        if self.parts.contains_key(part) {
            change().map_or(TrustState::Trusted, TrustState::Changed)
        } else {
            TrustState::Untrusted
        }
    }
}

impl TrustState {
    /// The warning that `what` was ignored, for a part that is not trusted.
    pub fn ignored(&self, what: &str) -> String {
        let why = match self {
            Self::Changed(part) => format!("{part} has changed since the project was trusted"),
            _ => "the project is not trusted".into(),
        };
        format!("ignored {what}: {why}; read its files, then run `vis trust`, or pass --trust for one run")
    }
}

impl Project {
    /// Whether the project's `.vis` is vis's home, whose files are the user's own.
    pub(super) fn holds_home(&self) -> bool {
        real_path(&self.root.join(".vis")).is_ok_and(|own| real_path(&self.home).is_ok_and(|home| own == home))
    }

    pub fn settings_path(&self) -> PathBuf {
        self.root.join(SETTINGS)
    }

    /// Where a link in `path` leads, if it has one.
    pub(super) fn link_target(path: &Path) -> Option<PathBuf> {
        real_path(path).ok().filter(|real| real != path)
    }

    /// `settings` is the content of the settings file, so that the bytes that are judged are those that are parsed.
    pub(super) fn trust_state(&self, part: &str, settings: Option<&[u8]>) -> TrustState {
        let record = self.record().unwrap_or_default();
        record.trust_state(part, || self.change(&record, settings))
    }

    /// Each part that the project has, by its path in the workspace, and whether this run may use it.
    pub fn trust_states(&self) -> Vec<(&'static str, TrustState)> {
        let parts = [SETTINGS].into_iter().chain(CODE_PARTS).filter(|part| self.has(part));
        if self.is_trusted_for_run {
            return parts.map(|part| (part, TrustState::Trusted)).collect();
        }
        let (record, change) = (self.record().unwrap_or_default(), OnceCell::new());
        let find_change = || self.change(&record, file::read(&self.settings_path()).ok().flatten().as_deref());
        parts.map(|part| (part, record.trust_state(part, || change.get_or_init(find_change).clone()))).collect()
    }

    /// The first part that is no longer as it was trusted.
    fn change(&self, record: &TrustRecord, settings: Option<&[u8]>) -> Option<String> {
        let is_changed = |(part, digest): &(&String, &Option<String>)| match part.as_str() {
            SETTINGS => settings.map(sha256_hex) != **digest,
            _ => !self.has_digest(part, digest),
        };
        record.parts.iter().find(is_changed).map(|(part, _)| part.clone())
    }

    /// The path of a part, if the project has it. If it is not trusted, the warning that says so.
    pub fn trusted_part(&self, part: &str) -> Result<Option<PathBuf>, String> {
        if !self.has(part) {
            return Ok(None);
        }
        let by_record = || self.trust_state(part, file::read(&self.settings_path()).ok().flatten().as_deref());
        match if self.is_trusted_for_run { TrustState::Trusted } else { by_record() } {
            TrustState::Trusted => Ok(Some(self.root.join(part))),
            untrusted => Err(untrusted.ignored(part)),
        }
    }

    pub fn is_trusted(&self) -> bool {
        let settings = || file::read(&self.settings_path()).ok().flatten();
        self.is_trusted_for_run || matches!(self.trust_state(SETTINGS, settings().as_deref()), TrustState::Trusted)
    }

    pub(super) fn has(&self, part: &str) -> bool {
        self.root.join(part).symlink_metadata().is_ok() && !(part.starts_with(".vis/") && self.holds_home())
    }

    /// Trusts all that the project has now. The caller holds the lock.
    pub(super) fn grant(&self, settings: Option<&[u8]>) -> Result<Vec<TrustedFile>> {
        let mut files: Vec<_> = settings.iter().map(|bytes| self.describe(&self.settings_path(), bytes)).collect();
        let mut parts = BTreeMap::from([(SETTINGS.to_owned(), settings.map(sha256_hex))]);
        for part in CODE_PARTS {
            let found = self.files(part)?;
            parts.insert(part.to_owned(), digest(&found));
            files.extend(found);
        }
        self.save(parts, BTreeMap::new())?;
        Ok(files)
    }

    /// Adds the files that its MCP servers run to the trust that the project has just been given.
    pub fn grant_scripts(&self, scripts: &[TrustedFile]) -> Result<()> {
        let _lock = home_files::lock(&self.home)?;
        let digests = scripts.iter().map(|file| (file.path.clone(), file.sha256.clone())).collect();
        self.save(self.record().unwrap_or_default().parts, digests)
    }

    /// Whether a server may run these files. The record does not say which server ran a removed file, so
    /// a removed file stops every server.
    pub fn trust_state_of_scripts(&self, scripts: &[TrustedFile]) -> TrustState {
        if self.is_trusted_for_run || scripts.is_empty() {
            return TrustState::Trusted;
        }
        let trusted = self.record().unwrap_or_default().scripts;
        let changed = scripts.iter().rfind(|file| trusted.get(&file.path) != Some(&file.sha256)).map(|file| &file.path);
        let removed = || trusted.keys().find(|path| !self.root.join(path).exists());
        changed.or_else(removed).cloned().map_or(TrustState::Trusted, TrustState::Changed)
    }

    /// Trusts settings that the user has just written. Code stays trusted only if it all was, and
    /// code that is there untrusted is left out of the record. The caller holds the lock.
    pub(super) fn grant_settings(&self, settings: &[u8]) -> Result<()> {
        let TrustRecord { mut parts, scripts, .. } = self.record().unwrap_or_default();
        parts.remove(SETTINGS);
        if !parts.iter().all(|(part, digest)| self.has_digest(part, digest)) {
            parts.clear();
        }
        parts.extend(CODE_PARTS.into_iter().filter(|part| !self.has(part)).map(|part| (part.to_owned(), None)));
        parts.insert(SETTINGS.to_owned(), Some(sha256_hex(settings)));
        self.save(parts, scripts)
    }

    pub fn revoke(&self) -> Result<()> {
        let path = self.record_path();
        if path.symlink_metadata().is_err() {
            return Ok(());
        }
        let _lock = home_files::lock(&self.home)?;
        let removed = std::fs::remove_file(&path);
        let removed = removed.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) });
        removed.or_kind(Kind::Io, || format!("cannot remove {}", path.display()))
    }

    fn has_digest(&self, part: &str, expected: &Option<String>) -> bool {
        self.files(part).is_ok_and(|files| digest(&files) == *expected)
    }

    /// The files of one part, through links, in a fixed order.
    fn files(&self, part: &str) -> Result<Vec<TrustedFile>> {
        let refusal = |why: String| {
            Error::new(Kind::InvalidInput, format!("cannot trust {part}: {why}"))
                .with_hint("move that elsewhere, or pass --trust on each run")
        };
        let (mut files, mut room) = (Vec::new(), MAX_BYTES);
        if !self.has(part) {
            return Ok(files);
        }
        for (count, entry) in WalkDir::new(self.root.join(part)).follow_links(true).into_iter().enumerate() {
            let path = match entry {
                _ if count == MAX_ENTRIES => return Err(refusal(format!("it has more than {MAX_ENTRIES} entries"))),
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                // A link to nothing runs nothing, and changes the digest once its target exists.
                Err(error) if error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::NotFound) => continue,
                Err(error) => return Err(refusal(error.to_string())),
            };
            match read_head(&path, room) {
                _ if path.strip_prefix(&self.root).is_ok_and(|name| name.to_str().is_none()) => {
                    return Err(refusal(format!("{path:?} has a name that is not UTF-8")));
                }
                Ok((bytes, true)) => {
                    room -= bytes.len();
                    files.push(self.describe(&path, &bytes));
                }
                Ok(_) => return Err(refusal(format!("it is larger than {} MiB", MAX_BYTES >> 20))),
                Err(error) => return Err(refusal(format!("{}: {error}", path.display()))),
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    fn describe(&self, path: &Path, bytes: &[u8]) -> TrustedFile {
        TrustedFile {
            path: path.strip_prefix(&self.root).unwrap_or(path).display().to_string(),
            sha256: sha256_hex(bytes),
            target: Self::link_target(path).map(|target| target.display().to_string()),
        }
    }

    fn record_path(&self) -> PathBuf {
        self.home.join(FOLDER).join(sha256_hex(self.root.as_os_str().as_encoded_bytes()) + ".json")
    }

    /// A record that cannot be read trusts nothing.
    fn record(&self) -> Option<TrustRecord> {
        serde_json::from_slice(&file::read(&self.record_path()).ok()??).ok()
    }

    fn save(&self, parts: BTreeMap<String, Option<String>>, scripts: BTreeMap<String, String>) -> Result<()> {
        let workspace = self.root.display().to_string();
        home_files::write_private(&self.record_path(), &TrustRecord { workspace, parts, scripts })
    }
}

fn digest(files: &[TrustedFile]) -> Option<String> {
    let listing: String = files.iter().map(|file| format!("{}\0{}\0", file.path, file.sha256)).collect();
    (!files.is_empty()).then(|| sha256_hex(listing.as_bytes()))
}
