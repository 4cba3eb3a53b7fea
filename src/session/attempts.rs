//! The sessions of a turn's attempts: what they have used, and their drafts.

use std::path::Path;

use crate::protocol::{Result, Tokens, Turn};
use crate::store::{SessionKey, Store};
use crate::workspace::Draft;

/// Those that are in the store.
pub(super) fn sessions_of(store: &Store, turn: &Turn) -> Result<Vec<SessionKey>> {
    turn.attempts.iter().filter_map(|attempt| store.session_with_id(&attempt.session_id).transpose()).collect()
}

/// The turns of those that have begun.
pub fn turns_of(store: &Store, turn: &Turn) -> Result<Vec<Turn>> {
    let own = sessions_of(store, turn)?.into_iter().filter_map(|session| store.last_own_turn(session).transpose());
    own.map(|key| store.turn(key?)).collect()
}

/// Brings the record's `attempts` up to date, and makes its tokens and cost their sum.
pub fn add_up(store: &Store, turn: &mut Turn) -> Result<()> {
    let (mut tokens, mut is_unpriced) = (Tokens::default(), false);
    for attempt in &mut turn.attempts {
        let Some(session) = store.session_with_id(&attempt.session_id)? else { continue };
        let Some(own) = store.last_own_turn(session)? else { continue };
        let own = store.turn_summary(own)?;
        (attempt.model, attempt.status, attempt.cost_usd) = (own.model_name(), own.status, own.cost_usd);
        tokens += own.tokens;
        is_unpriced |= own.cost_usd.is_none() && own.iteration_count > 0;
    }
    turn.tokens = tokens;
    let costs = turn.attempts.iter().filter_map(|attempt| attempt.cost_usd);
    turn.cost_usd = costs.reduce(|sum, cost| sum + cost).filter(|_| !is_unpriced);
    Ok(())
}

/// The attempt's changes stay in the store. A draft that cannot be removed now goes with its session.
pub fn remove_draft(home: &Path, session_id: &str) {
    if let Err(error) = Draft::remove(home, session_id) {
        tracing::debug!(%error, "cannot remove an attempt's draft");
    }
}
