//! Lists turns across sessions.

use super::paging::Paging;
use super::sessions::Sessions;
use crate::protocol::{Kind, Result, Status, Turn};
use crate::store::{TurnFilter, TurnRole};

const KEYS_PER_READ: usize = 1000;

/// Which turns to list.
#[derive(Debug, Clone, Default)]
pub struct TurnChoice {
    /// By id, prefix or name.
    pub session: Option<String>,
    pub since: Option<i64>,
    pub status: Option<Status>,
}

/// Gives `take` each turn, newest first. If the limit cut the list, returns the `after` that goes
/// on. No snapshot is held while `take` runs, so a slow reader does not make the store's log grow.
pub fn each_turn(
    all: &Sessions,
    choice: &TurnChoice,
    paging: &Paging,
    mut take: impl FnMut(Turn) -> Result<()>,
) -> Result<Option<String>> {
    let store = &all.store;
    let session = choice.session.as_deref().map(|session| all.key_of(session)).transpose()?;
    let filter = TurnFilter { session, since: choice.since, status: choice.status };
    let mut after = paging.after.as_deref().map(|id| store.turn_cursor(id)).transpose()?;
    let (mut left, mut last) = (paging.limit.unwrap_or(usize::MAX), None);
    loop {
        let places = store.list_turns(&filter, after, left.saturating_add(1).min(KEYS_PER_READ))?;
        let Some(&end) = places.last() else { return Ok(None) };
        after = Some(end);
        for (time, key) in places {
            if left == 0 {
                return Ok(last);
            }
            let stored = match store.stored_turn(key) {
                Err(deleted) if deleted.kind == Kind::NotFound => continue,
                stored => stored?,
            };
            let id = &stored.turn.turn_id;
            last = Some(if stored.standing == TurnRole::Retried { format!("{id}@{time}") } else { id.clone() });
            left -= 1;
            take(stored.turn)?;
        }
    }
}
