//! Which session a turn goes to, and what its idempotency key says of it.

use super::options::Target;
use crate::app::Vis;
use crate::protocol::{Error, Kind, Result, Status};
use crate::session::closing;
use crate::store::{Idempotency, SessionKey, Store, StoredTurn, TurnKey};

/// The turn that was submitted under the same idempotency key before.
pub(super) enum EarlierTurn {
    None,
    /// Completed, or still under way. Its record is the answer.
    Valid(TurnKey),
    /// It is tried again, in its own session.
    Failed(TurnKey),
}

/// None for a session that is yet to be made.
pub(super) fn target_session(vis: &Vis, store: &Store, target: Target) -> Result<Option<SessionKey>> {
    let workspace = vis.workspace_name();
    match target {
        Target::New | Target::Ephemeral => Ok(None),
        Target::Existing(reference) => store.find_session(&workspace, reference).map(Some),
        Target::Named(name) => store.session_named(&workspace, name),
        Target::Latest => store.latest_session_run_in(&workspace)?.map(Some).ok_or_else(|| {
            Error::new(Kind::NotFound, format!("no session has run in {workspace}"))
                .with_hint("leave out -c to start one, or name one with -s")
        }),
    }
}

/// Fails if the key was used for another request.
pub(super) fn earlier_turn(
    vis: &Vis,
    store: &Store,
    target: Target,
    given: Option<&Idempotency>,
) -> Result<EarlierTurn> {
    let Some(Idempotency { key: name, request_hash }) = given else { return Ok(EarlierTurn::None) };
    // Most keys are new, and finding that needs no lock.
    if store.turn_with_idempotency_key(name)?.is_none() {
        return Ok(EarlierTurn::None);
    }
    store.write(|| {
        let Some(key) = store.turn_with_idempotency_key(name)? else { return Ok(EarlierTurn::None) };
        closing::recover(store, store.unfinished_turns(key.session())?)?;
        let StoredTurn { turn, idempotency, .. } = store.stored_turn(key)?;
        let is_same_session = match target {
            Target::Existing(_) | Target::Named(_) => target_session(vis, store, target)? == Some(key.session()),
            Target::New | Target::Ephemeral | Target::Latest => true,
        };
        if !is_same_session || idempotency.is_none_or(|known| known.request_hash != *request_hash) {
            let message = format!("the idempotency key `{name}` was used for another request");
            return Err(Error::new(Kind::Usage, message)
                .with_hint(format!("use a new key; `vis sessions read {}` shows that request", turn.session_id)));
        }
        Ok(match turn.status {
            Status::Queued | Status::Running | Status::Completed => EarlierTurn::Valid(key),
            Status::Failed | Status::Interrupted | Status::Cancelled => EarlierTurn::Failed(key),
        })
    })
}
