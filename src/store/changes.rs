//! What each turn did to files.

use std::fs::File;
use std::io;

use super::columns::Json;
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{ChangeSet, ChangedBy, Context, KeptFile, Kind, Result, Version};

pub struct StoredChanges {
    id: i64,
    pub turn: TurnKey,
    /// Without the files' bytes.
    pub set: ChangeSet,
}

/// What becomes of the files that hold secrets when changes are read.
#[derive(Clone, Copy, PartialEq)]
pub enum SecretCopies {
    /// For what is printed or exported: they count as not kept.
    Withheld,
    /// For what is written back to a workspace.
    Decrypted,
}

impl Store {
    pub fn add_changes(&self, turn: TurnKey, set: &ChangeSet) -> Result<StoredChanges> {
        self.write(|| {
            self.keep_contents(turn.session(), set)?;
            let sql = "INSERT INTO change_sets (turn_key, data) VALUES (?, ?) RETURNING id";
            Ok(StoredChanges { id: self.value(sql, (turn, Json(set)))?.unwrap_or_default(), turn, set: set.clone() })
        })
    }

    /// A file may come without its content if the store has that already. Call this in a write transaction.
    pub fn keep_contents(&self, session: SessionKey, set: &ChangeSet) -> Result<()> {
        set.versions().try_for_each(|version| match version {
            Version::Kept(file) | Version::Encrypted(file) => {
                let is_new = self.value::<i64>("SELECT 1 FROM blobs WHERE sha256 = ?", [&file.sha256])?.is_none();
                let bytes = is_new.then(|| file.bytes()).transpose();
                let bytes = bytes.or_kind(Kind::Io, || "cannot keep a copy of a changed file".into())?;
                self.put_bytes(session, &file.sha256, bytes.as_deref())
            }
            Version::Large(file) => self.put_large_copy(session, file),
            Version::Absent | Version::NotKept => Ok(()),
        })
    }

    /// Keeps two runs of `apply` or `undo` from each missing what the other writes, until the result is dropped.
    pub fn lock_workspaces(&self) -> Result<Option<File>> {
        let Some(home) = self.home() else { return Ok(None) };
        let folder = File::open(home).or_kind(Kind::Store, || "cannot open vis's home".into())?;
        let _ = folder.lock();
        Ok(Some(folder))
    }

    /// Oldest first.
    pub fn session_changes(&self, session: SessionKey) -> Result<Vec<StoredChanges>> {
        self.changes_between(session.turn_range())
    }

    /// What the turn itself changed, if anything.
    pub fn turn_changes(&self, turn: TurnKey) -> Result<Option<ChangeSet>> {
        let mut sets = self.changes_between((turn, turn))?.into_iter().map(|stored| stored.set);
        Ok(sets.find(|set| set.by != ChangedBy::Apply))
    }

    fn changes_between(&self, turns: (TurnKey, TurnKey)) -> Result<Vec<StoredChanges>> {
        let sql = "SELECT id, turn_key, data FROM change_sets WHERE turn_key BETWEEN ? AND ? ORDER BY turn_key, id";
        self.rows(sql, turns, |row| {
            Ok(StoredChanges { id: row.get(0)?, turn: row.get(1)?, set: row.get::<_, Json<_>>(2)?.0 })
        })
    }

    /// The contents of `set` are in the store already.
    pub fn update_changes(&self, stored: &StoredChanges, set: &ChangeSet) -> Result<()> {
        self.execute("UPDATE change_sets SET data = ? WHERE id = ?", (Json(set), stored.id)).map(drop)
    }

    /// Fills in the files' bytes. One whose bytes the session lacks, as after an import, becomes one that was not kept.
    pub fn with_contents(&self, session: SessionKey, mut set: ChangeSet, secrets: SecretCopies) -> Result<ChangeSet> {
        if secrets == SecretCopies::Withheld {
            set = set.shareable();
        }
        for version in set.versions_mut() {
            let load = |file: &KeptFile| -> Result<_> {
                let (store, sha256) = (self.clone(), file.sha256.clone());
                let read = move || {
                    let bytes = store.value("SELECT data FROM blobs WHERE sha256 = ?", [&sha256]);
                    bytes.map_err(io::Error::other)?.ok_or_else(|| io::Error::other("its copy has been deleted"))
                };
                Ok(self.content_size(session, &file.sha256)?.map(|size| file.loaded_by(size, read)))
            };
            let file = match &*version {
                Version::Absent | Version::NotKept => continue,
                // Nobody has looked for secrets in it.
                Version::Large(_) if secrets == SecretCopies::Withheld => None,
                Version::Large(file) => {
                    *version = Version::Large(self.large_copy(file));
                    continue;
                }
                Version::Kept(file) => load(file)?,
                Version::Encrypted(_) if secrets == SecretCopies::Withheld => None,
                Version::Encrypted(file) => load(file)?.and_then(|file| self.decrypt(&file)),
            };
            *version = file.map_or(Version::NotKept, Version::Kept);
        }
        Ok(set)
    }
}
