//! Makes a new session from the start of another. It is a copy, so either can be deleted alone.

use super::Engine;
use crate::ext::{Extensions, Freshness, HostTask, Search};
use crate::protocol::{Error, Kind, Result, Session, new_id, now_ms};
use crate::store::{SessionKey, Store, StoredAttachment, StoredTurn, TurnKey};

#[derive(Debug, Clone, Default)]
pub struct Fork {
    /// The last turn to keep: its number from 1, its id or a prefix of that. By default all that have ended.
    pub turn: Option<String>,
    pub name: Option<String>,
    pub title: Option<String>,
}

impl Engine {
    pub fn fork_session(&self, reference: &str, fork: &Fork) -> Result<Session> {
        let (store, parent) = self.find_session(reference)?;
        self.ask_leave_to_fork()?;
        let title = fork.title.as_ref().map(|title| self.redactor().text(title).into_owned());
        store.write_durably(|| {
            let last = fork.turn.as_deref().map(|turn| ended_turn(store, parent, turn)).transpose()?;
            let (original, now) = (store.session(parent)?, now_ms());
            let key = store.insert_session(&Session {
                id: new_id(),
                name: None,
                title: title.unwrap_or(original.title),
                parent_id: Some(original.id),
                created_at: now,
                modified_at: now,
                ..original
            })?;
            if let Some(name) = &fork.name {
                store.name_session(key, &self.workspace_name(), name)?;
            }
            if let Some((prefix, version)) = store.prefix(parent)? {
                store.set_prefix(key, &prefix, version)?;
            }
            store.copy_session_settings(&store.session_id(parent)?, &store.session_id(key)?)?;
            copy_history(store, parent, last, key)?;
            store.session(key)
        })
    }

    fn ask_leave_to_fork(&self) -> Result<()> {
        let (project, Ok(settings)) = (self.project(), self.settings_declaring(Vec::new())) else { return Ok(()) };
        let search = Search { skips_servers: true, ..Search::new(&[], &project, &settings) };
        let extensions = Extensions::load(&crate::engine::HOSTS, &search, Freshness::Cached)?;
        let verdict =
            extensions.first_of_pi().map(|owner| self.run_task(owner, HostTask::BeforeFork, &settings)).transpose()?;
        if verdict.is_some_and(|verdict| verdict["cancel"] == true) {
            return Err(Error::new(Kind::Blocked, "an extension cancelled the fork")
                .with_hint("`vis ext catalog session_before_fork` shows which ones may"));
        }
        Ok(())
    }
}

/// Eight characters of an id may all be digits, so only a shorter number counts turns.
pub(super) fn ended_turn(store: &Store, session: SessionKey, reference: &str) -> Result<TurnKey> {
    let key = match reference.parse::<usize>().ok().filter(|_| reference.len() < 8) {
        None => store.find_turn(session, reference)?,
        Some(number) => {
            let turns = store.transcript_turns(session)?;
            number.checked_sub(1).and_then(|place| turns.get(place)).copied().ok_or_else(|| {
                Error::new(Kind::NotFound, format!("the session has no turn {number}"))
                    .with_hint(format!("turns count from 1, and it has {}", turns.len()))
            })?
        }
    };
    if store.unfinished_turns(session)?.first().is_some_and(|&running| running <= key) {
        return Err(Error::new(Kind::Usage, format!("the session has not got to the end of turn {reference}"))
            .with_hint("name an earlier turn, or wait with `vis attach SESSION`"));
    }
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
            store.turn_changes(key)?.iter().try_for_each(|set| store.add_changes(copy, set).map(drop))?;
        }
        if last == Some(key) {
            return copy_loose_until(ended);
        }
    }
    copy_loose_until(i64::MAX)
}
