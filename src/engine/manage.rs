//! Renames and deletes sessions.

use std::path::Path;

use super::Engine;
use crate::protocol::{Error, Kind, Result, Session};
use crate::store::{SessionKey, Store};
use crate::workspace::Draft;

/// Sessions that were chosen for deletion, which a person may yet be asked about.
pub struct Doomed<'a> {
    store: &'a Store,
    home: &'a Path,
    keys: Vec<SessionKey>,
    pub sessions: Vec<Session>,
    /// One that has been active since this time is no longer meant.
    before: i64,
}

pub struct Deleted {
    pub sessions: Vec<Session>,
    /// Those that came back into use after they were chosen.
    pub spared: Vec<Session>,
    /// False if another process's reading kept deleted text in the store's log.
    pub is_log_empty: bool,
    /// False if the disk had no room for the search index.
    pub is_index_complete: bool,
}

impl Engine {
    /// Changes what is given. The session keeps its place in lists.
    pub fn rename_session(&self, reference: &str, title: Option<&str>, name: Option<&str>) -> Result<Session> {
        let (store, key) = self.find_session(reference)?;
        let title = title.map(|title| self.redactor().text(title));
        store.write_durably(|| {
            store.describe_session(key, title.as_deref(), None, None)?;
            if let Some(name) = name {
                store.name_session(key, &store.session(key)?.workspace, name)?;
            }
            store.session(key)
        })
    }

    /// Fails if any of them is not found or has a live turn.
    pub fn choose_sessions(&self, references: &[String]) -> Result<Doomed<'_>> {
        let (store, workspace) = (self.store()?, self.workspace_name());
        store.read(|| {
            let keys = references.iter().map(|reference| store.find_session(&workspace, reference));
            let mut keys = keys.collect::<Result<Vec<_>>>()?;
            keys.sort();
            keys.dedup();
            for &key in &keys {
                if store.has_live_turn(key)? {
                    return Err(Error::new(Kind::Usage, format!("session {} has a live turn", store.session_id(key)?))
                        .with_hint("nothing was deleted; wait for it, or stop it with `vis cancel SESSION`"));
                }
            }
            Doomed::new(store, &self.home, keys, i64::MAX)
        })
    }

    /// Those that were last active before the time, and have no live turn.
    pub fn choose_idle_sessions(&self, before: i64) -> Result<Doomed<'_>> {
        let store = self.store()?;
        store.read(|| Doomed::new(store, &self.home, store.idle_sessions(before)?, before))
    }
}

impl<'a> Doomed<'a> {
    fn new(store: &'a Store, home: &'a Path, keys: Vec<SessionKey>, before: i64) -> Result<Self> {
        let sessions = keys.iter().map(|&key| store.session(key)).collect::<Result<_>>()?;
        Ok(Self { store, home, keys, sessions, before })
    }

    pub fn delete(self) -> Result<Deleted> {
        // This needs no room, and gives some.
        let _ = super::journal::remove_unused(self.store);
        let outcome = self.store.delete_sessions(&self.keys, self.before)?;
        let mut deleted = Deleted {
            sessions: Vec::new(),
            spared: Vec::new(),
            is_log_empty: outcome.is_log_empty,
            is_index_complete: outcome.is_index_complete,
        };
        for (key, session) in self.keys.iter().zip(self.sessions) {
            if outcome.spared.contains(key) { &mut deleted.spared } else { &mut deleted.sessions }.push(session);
        }
        Draft::remove_orphans(self.home, |id| !matches!(self.store.session_with_id(id), Ok(None)));
        deleted.sessions.iter().map(|session| Draft::remove(self.home, &session.id)).fold(Ok(()), Result::and)?;
        super::journal::remove_unused(self.store)?;
        Ok(deleted)
    }
}
