//! Makes a new session from the start of another. It is a copy, so either can be deleted alone.

use super::handle::SessionHandle;

use crate::protocol::{ATTEMPT_CHANNEL, Result, Session, new_id, now_ms};
use crate::store::{SessionKey, Store, StoredAttachment, StoredTurn, TurnKey};

#[derive(Debug, Clone, Default)]
pub struct Fork {
    /// The last turn to keep: its number from 1, its id or a prefix of that. By default all that have ended.
    pub turn: Option<String>,
    pub name: Option<String>,
    pub title: Option<String>,
}

/// Asks no extension. Commands go through `admin::extensions::fork_session`, which does.
pub fn fork(session: &SessionHandle, fork: &Fork) -> Result<SessionHandle> {
    let (store, parent) = (&session.store, session.key);

    let title = fork.title.as_ref().map(|title| session.vis.redactor().text(title).into_owned());
    store.write_durably(|| {
        let last = fork.turn.as_deref().map(|turn| session.ended_turn(turn)).transpose()?;
        let original = store.session(parent)?;
        // A fork of an attempt is an ordinary session.
        let channel = if original.channel == ATTEMPT_CHANNEL { "cli".into() } else { original.channel.clone() };
        let title = title.unwrap_or_else(|| original.title.clone());
        let key = copy(store, parent, last, Session { title, channel, ..original })?;
        if let Some(name) = &fork.name {
            store.name_session(key, &session.vis.workspace_name(), name)?;
        }
        Ok(SessionHandle { key, ..session.clone() })
    })
}

/// A session for one attempt at the running turn of `parent`. Call this in a write transaction.
pub fn fork_for_attempt(store: &Store, parent: SessionKey) -> Result<SessionKey> {
    copy(store, parent, None, Session { channel: ATTEMPT_CHANNEL.into(), ..store.session(parent)? })
}

/// `like` is the parent's record, with what is to differ.
fn copy(store: &Store, parent: SessionKey, last: Option<TurnKey>, like: Session) -> Result<SessionKey> {
    let (id, parent_id, now) = (new_id(), like.id.clone(), now_ms());
    let session =
        Session { id, name: None, parent_id: Some(parent_id.clone()), created_at: now, modified_at: now, ..like };
    let key = store.insert_session(&session)?;
    if let Some((prefix, version)) = store.prefix(parent)? {
        store.set_prefix(key, &prefix, version)?;
    }
    store.copy_session_settings(&parent_id, &session.id)?;
    copy_history(store, parent, last, key)?;
    Ok(key)
}

fn copy_history(store: &Store, parent: SessionKey, last: Option<TurnKey>, fork: SessionKey) -> Result<()> {
    // Files that no turn has taken go among the turns by their time, so that versions stay in order.
    let mut loose = store.attachments(parent)?.into_iter().filter(|file| file.turn.is_none()).peekable();
    let mut copy_loose_until = |time: i64| {
        std::iter::from_fn(|| loose.next_if(|file| file.attachment.created_at <= time)).try_for_each(|file| {
            let StoredAttachment { attachment, pending, .. } = file;
            store.insert_attachment(fork, None, &attachment)?;
            store.set_pending(fork, &attachment.id, pending)
        })
    };
    for key in store.all_turns(parent)? {
        let StoredTurn { turn, standing, .. } = store.stored_turn(key)?;
        let Some(ended) = turn.completed_at else { break };
        if let Some(standing) = standing.in_fork() {
            copy_loose_until(turn.created_at)?;
            let copy = store.append_finished_turn(fork, &StoredTurn { turn, standing, idempotency: None })?;
            if let Some(set) = store.turn_changes(key)? {
                store.add_changes(copy, &set)?;
            }
        }
        if last == Some(key) {
            return copy_loose_until(ended);
        }
    }
    copy_loose_until(i64::MAX)
}
