//! All the sessions of a store.

use super::handle::{SessionHandle, SessionState};
use super::paging::{Page, Paging};
use super::{attempts, closing};
use crate::app::Vis;
use crate::protocol::{Error, Kind, Result, Session, Turn, new_id, now_ms};
use crate::store::{SessionFilter, SessionKey, Store, UsageBy, UsageRow};

#[derive(Clone)]
pub struct Sessions {
    pub(super) vis: Vis,
    pub(super) store: Store,
}

impl Sessions {
    /// For reading, and for changing what is there. Turns whose process died are first marked as interrupted.
    pub fn open(vis: &Vis) -> Result<Self> {
        let store = vis.existing_store()?;
        match closing::recover(&store, store.all_unfinished_turns()?) {
            // A store that cannot be written, as on a full disk, must still be read and pruned.
            Err(error) if matches!(error.kind, Kind::Store | Kind::Io) => {}
            recovered => recovered?,
        }
        Ok(Self::in_store(vis, store))
    }

    /// For adding sessions: makes the store if there is none.
    pub fn open_or_create(vis: &Vis) -> Result<Self> {
        let store = vis.store()?;
        closing::recover(&store, store.all_unfinished_turns()?)?;
        Ok(Self::in_store(vis, store))
    }

    /// Recovers nothing. The store may be an ephemeral turn's.
    pub fn in_store(vis: &Vis, store: Store) -> Self {
        Self { vis: vis.clone(), store }
    }

    pub fn is_in_memory(&self) -> bool {
        self.store.is_in_memory()
    }

    /// By id, prefix or name.
    pub fn find(&self, reference: &str) -> Result<SessionHandle> {
        Ok(self.handle(self.key_of(reference)?))
    }

    /// With no reference, the session that `vis turn -c` would continue.
    pub fn find_or_latest(&self, reference: Option<&str>) -> Result<SessionHandle> {
        if let Some(reference) = reference {
            return self.find(reference);
        }
        let workspace = self.vis.workspace_name();
        let latest = self.store.latest_session_run_in(&workspace)?.ok_or_else(|| {
            Error::new(Kind::NotFound, format!("no session has run in {workspace}"))
                .with_hint("name one; `vis sessions list` shows them")
        })?;
        Ok(self.handle(latest))
    }

    pub(super) fn key_of(&self, reference: &str) -> Result<SessionKey> {
        self.store.find_session(&self.vis.workspace_name(), reference)
    }

    fn handle(&self, key: SessionKey) -> SessionHandle {
        SessionHandle { vis: self.vis.clone(), store: self.store.clone(), key }
    }

    pub fn list(&self, filter: &SessionFilter, paging: &Paging) -> Result<Page<Session>> {
        let store = &self.store;
        let after = paging.after.as_deref().map(|id| self.key_of(id)).transpose()?;
        store.read(|| paging.fetch(|limit| store.list_sessions(filter, after, limit), |key| store.session(key)))
    }

    pub fn count(&self, filter: &SessionFilter) -> Result<usize> {
        self.store.count_sessions(filter)
    }

    pub fn usage(&self, by: UsageBy, since: Option<i64>) -> Result<Vec<UsageRow>> {
        self.store.usage(by, since)
    }

    /// Adds a session that has no turn yet. If one in the workspace has its name already, that one is given.
    pub fn add(&self, wanted: Session, state: &SessionState) -> Result<SessionHandle> {
        let (store, workspace, now) = (&self.store, self.vis.workspace_name(), now_ms());
        let title = self.vis.redactor().text(&wanted.title).into_owned();
        let key = store.write(|| {
            if let Some(name) = &wanted.name
                && let Some(known) = store.session_named(&workspace, name)?
            {
                return Ok(known);
            }
            let session = Session { id: new_id(), title, workspace, created_at: now, modified_at: now, ..wanted };
            store.put_session_state(&session.id, &serde_json::json!(state))?;
            store.insert_session(&session)
        })?;
        Ok(self.handle(key))
    }

    /// The turns of those attempts that have begun, and are in the store.
    pub fn attempts_of(&self, turn: &Turn) -> Result<Vec<Turn>> {
        attempts::turns_of(&self.store, turn)
    }

    pub fn turn_with_idempotency_key(&self, key: &str) -> Result<Option<Turn>> {
        self.store.turn_with_idempotency_key(key)?.map(|turn| self.store.turn_summary(turn)).transpose()
    }
}
