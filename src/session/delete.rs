//! Deletes sessions, with their drafts and their copies of files.

use super::journal;
use super::sessions::Sessions;
use crate::protocol::{Error, Kind, Result, Session};
use crate::store::{SessionKey, Store};
use crate::workspace::Draft;

/// Sessions that were chosen for deletion, which a person may yet be asked about.
pub struct PendingDeletion {
    all: Sessions,
    keys: Vec<SessionKey>,
    pub sessions: Vec<Session>,
    /// A session that has been active since this time is spared.
    idle_since: i64,
}

pub struct Deleted {
    pub sessions: Vec<Session>,
    /// The sessions that came back into use after they were chosen.
    pub spared: Vec<Session>,
    /// False if another process's reading kept deleted text in the store's log.
    pub is_log_empty: bool,
    /// False if the disk had no room for the search index.
    pub is_index_complete: bool,
}

impl PendingDeletion {
    /// The sessions of their attempts go with them. Fails if any of the sessions is not found or has a live turn.
    pub fn of(all: &Sessions, references: &[String]) -> Result<Self> {
        let store = &all.store;
        store.read(|| {
            let mut keys = references.iter().map(|reference| all.key_of(reference)).collect::<Result<Vec<_>>>()?;
            for key in keys.clone() {
                keys.extend(store.attempt_sessions(key)?);
            }
            keys.sort();
            keys.dedup();
            for &key in &keys {
                if let Some(owner) = kept_owner(store, key, &keys)? {
                    let (id, owner) = (store.session_id(key)?, store.session_id(owner)?);
                    return Err(Error::new(
                        Kind::Usage,
                        format!("session {id} is an attempt, and a part of session {owner}"),
                    )
                    .with_hint("nothing was deleted; delete that session, and its attempts go with it"));
                }
                if store.has_live_turn(key)? {
                    return Err(Error::new(Kind::Usage, format!("session {} has a live turn", store.session_id(key)?))
                        .with_hint("nothing was deleted; wait for it, or stop it with `vis cancel SESSION`"));
                }
            }
            Self::new(all, keys, i64::MAX)
        })
    }

    /// The sessions that were last active before the time, and have no live turn.
    pub fn of_idle(all: &Sessions, before: i64) -> Result<Self> {
        all.store.read(|| {
            let (idle, mut keys) = (all.store.idle_sessions(before)?, Vec::new());
            for &key in &idle {
                keys.extend(kept_owner(&all.store, key, &idle)?.is_none().then_some(key));
            }
            Self::new(all, keys, before)
        })
    }

    fn new(all: &Sessions, keys: Vec<SessionKey>, idle_since: i64) -> Result<Self> {
        let sessions = keys.iter().map(|&key| all.store.session(key)).collect::<Result<_>>()?;
        Ok(Self { all: all.clone(), keys, sessions, idle_since })
    }

    pub fn delete(self) -> Result<Deleted> {
        let (store, home) = (&self.all.store, self.all.vis.home());
        // On a full disk this frees room for the deletion itself.
        let _ = journal::remove_unused(store);
        let outcome = store.delete_sessions(&self.keys, self.idle_since)?;
        let mut deleted = Deleted {
            sessions: Vec::new(),
            spared: Vec::new(),
            is_log_empty: outcome.is_log_empty,
            is_index_complete: outcome.is_index_complete,
        };
        for (key, session) in self.keys.iter().zip(self.sessions) {
            let list = if outcome.spared.contains(key) { &mut deleted.spared } else { &mut deleted.sessions };
            list.push(session);
        }
        Draft::remove_orphans(home, |id| !matches!(store.session_with_id(id), Ok(None)));
        // Every draft is tried, and the first failure is reported.
        deleted.sessions.iter().map(|session| Draft::remove(home, &session.id)).fold(Ok(()), Result::and)?;
        journal::remove_unused(store)?;
        Ok(deleted)
    }
}

/// The session that `key` is an attempt for, unless that is among the sorted `chosen`. Its record and its cost rest on it.
fn kept_owner(store: &Store, key: SessionKey, chosen: &[SessionKey]) -> Result<Option<SessionKey>> {
    let parent_id = if store.is_attempt(key)? { store.session(key)?.parent_id } else { None };
    let owner = parent_id.map(|id| store.session_with_id(&id)).transpose()?.flatten();
    Ok(owner.filter(|owner| chosen.binary_search(owner).is_err()))
}
