//! An open journal's file and its copies of files: creating them, reading them back and removing them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::backup::{self, Backup};
use super::location::{BACKUPS, JournalLocation};
use super::log::JournalLog;
use super::step::JournalStep;
use crate::file::{real_path, remove_all};
use crate::protocol::sha256_hex;
use crate::secret::Cipher;
use crate::workspace::Globs;
use crate::workspace::scan::{BytePath, FileState, ScanScope};

/// Paths in the home are relative to it, since it may be moved.
#[derive(Serialize, Deserialize)]
struct JournalHeader {
    root: BytePath,
    is_git: bool,
    outer_git_dir: Option<BytePath>,
    private: Vec<BytePath>,
    protected: Vec<String>,
    backup: BytePath,
    origin: Option<BytePath>,
}

pub(super) struct JournalStorage {
    /// None if the journal need not outlast the process.
    pub log: Option<JournalLog>,
    path: Option<PathBuf>,
    /// None in the supervisor, which has no key.
    pub backup: Option<Backup>,
    pub is_draft: bool,
    pub origin: Option<PathBuf>,
    _temporary: Option<tempfile::TempDir>,
}

impl JournalStorage {
    pub fn create(scope: &ScanScope, location: Option<&JournalLocation>) -> io::Result<Self> {
        let Some(location) = location else { return Ok(Self::temporary()) };
        let (home, path) = (real_path(&location.home)?, location.journal());
        let backup = open_backup(scope, location)?;
        let in_home = |path: &Path| BytePath::from(&path.strip_prefix(&home).unwrap_or(path));
        let header = JournalHeader {
            root: if location.origin.is_some() { in_home(&scope.root) } else { BytePath::from(&scope.root) },
            is_git: scope.is_git,
            outer_git_dir: scope.outer_git_dir.as_ref().map(BytePath::from),
            private: scope.private.iter().map(BytePath::from).collect(),
            protected: scope.protected.patterns().to_vec(),
            backup: in_home(&backup.folder),
            origin: location.origin.as_ref().map(BytePath::from),
        };
        let log = match JournalLog::create(&path, &header) {
            Ok(log) => log,
            Err(cause) => {
                backup.release(None::<std::iter::Empty<_>>);
                let _ = fs::remove_file(&path);
                return Err(error_at(cause, &path));
            }
        };
        Ok(Self::lasting(log, Some(path), Some(backup), location.origin.clone()))
    }

    fn lasting(log: JournalLog, path: Option<PathBuf>, backup: Option<Backup>, origin: Option<PathBuf>) -> Self {
        Self { log: Some(log), path, backup, is_draft: origin.is_some(), origin, _temporary: None }
    }

    fn temporary() -> Self {
        let folder = tempfile::Builder::new().prefix("vis-turn-").tempdir().ok();
        let backup =
            folder.as_ref().and_then(|folder| Backup::open(folder.path(), "turn", Cipher::random().ok()?).ok());
        Self { log: None, path: None, backup, is_draft: false, origin: None, _temporary: folder }
    }

    /// Without a location, the copies are out of reach.
    pub fn read(
        file: File,
        location: Option<&JournalLocation>,
    ) -> io::Result<Option<(ScanScope, Self, Vec<JournalStep>)>> {
        let Some((log, header, steps)) = JournalLog::read::<JournalHeader, JournalStep>(file)? else { return Ok(None) };
        let home = location.map(|location| real_path(&location.home)).transpose()?.unwrap_or_default();
        let scope = ScanScope {
            root: home.join(header.root.path()),
            is_git: header.is_git,
            outer_git_dir: header.outer_git_dir.map(|dir| dir.0.into()),
            private: header.private.into_iter().map(|path| path.0.into()).collect(),
            protected: Globs::new(&header.protected).unwrap_or_default(),
            is_sources_only: false,
        };
        let backup = location.and_then(|location| {
            Backup::open(&home.join(header.backup.path()), &location.turn, Cipher::existing(&home).ok()?).ok()
        });
        let origin = header.origin.map(|origin| origin.0.into());
        Ok(Some((scope, Self::lasting(log, location.map(JournalLocation::journal), backup, origin), steps)))
    }

    pub fn is_lasting(&self) -> bool {
        self.log.is_some()
    }

    pub fn append(&mut self, step: &JournalStep) -> io::Result<()> {
        let written = self.log.as_mut().map_or(Ok(()), |log| log.append(step));
        written.map_err(|cause| error_at(cause, self.path.as_deref().unwrap_or("the journal".as_ref())))
    }

    pub fn remove<'a>(&self, current: Option<impl Iterator<Item = &'a FileState>>) {
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
        match &self.backup {
            Some(backup) if self.is_draft => _ = remove_all(&backup.folder),
            Some(backup) if self.is_lasting() => backup.release(current),
            _ => {}
        }
    }
}

/// A draft's copies are few, and go with its journal.
fn open_backup(scope: &ScanScope, location: &JournalLocation) -> io::Result<Backup> {
    let JournalLocation { home, turn, origin } = location;
    let cipher = Cipher::of_home(home).map_err(|cause| error_at(cause, home))?;
    let of_checkout = [cipher.fingerprint.as_bytes(), scope.root.as_os_str().as_encoded_bytes()].concat();
    let name = if origin.is_some() { turn.clone() } else { sha256_hex(&of_checkout)[..32].to_owned() };
    let folder = home.join(BACKUPS).join(name);
    if !folder.exists() {
        backup::remove_unused(&home.join(BACKUPS), false);
    }
    Backup::open(&folder, turn, cipher).map_err(|cause| error_at(cause, &folder))
}

/// Puts `path` before the message of `cause`.
pub(super) fn error_at(cause: io::Error, path: &Path) -> io::Error {
    io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
}
