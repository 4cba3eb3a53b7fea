//! A stored turn's place in its session's queue, and its start.

use super::attachments;
use super::env::TurnEnv;
use super::prefix::TurnPrefix;
use super::recorder::{Recorder, RecorderState};
use crate::protocol::{Cancel, CancelReason, Event, EventBody, Preparation, Result, Status, Turn, now_ms};
use crate::session::closing;
use crate::store::{Store, TurnKey, TurnLock};

/// A turn that this process has stored and holds the lock of.
pub(super) struct HeldTurn {
    pub key: TurnKey,
    pub lock: TurnLock,
    pub turn: Turn,
    /// Stored, and not yet shown.
    pub events: Vec<Event>,
    /// None while the turn is queued.
    pub prefix: Option<TurnPrefix>,
}

/// Starts the turn that was just inserted if its session is free, and else queues it. Call this in that transaction.
pub(super) fn start_or_queue(store: &Store, env: &TurnEnv, key: TurnKey) -> Result<HeldTurn> {
    let lock = store.lock_turn(key)?;
    let mut ahead = turns_ahead(store, key)?;
    if !ahead.is_empty() {
        closing::recover(store, ahead)?;
        ahead = turns_ahead(store, key)?;
    }
    let mut turn = store.turn(key)?;
    if ahead.is_empty() {
        let (events, prefix) = start(store, env, key, &mut turn)?;
        return Ok(HeldTurn { key, lock, turn, events, prefix: Some(prefix) });
    }
    let queued = EventBody::TurnQueued {
        request: turn.request.clone(),
        client_id: turn.client_id.clone(),
        position: ahead.len() as u32,
    };
    let events = store.append_events(key, turn.ids(), vec![queued])?;
    Ok(HeldTurn { key, lock, turn, events, prefix: None })
}

/// Each queued turn watches only the turn just before it, so one turn's end wakes one process.
pub(super) async fn wait_and_start(recorder: &Recorder<'_>, env: &TurnEnv, cancel: &Cancel) -> Result<TurnPrefix> {
    loop {
        cancel.check()?;
        let previous = {
            let state = &mut *recorder.state();
            let Some(&previous) = turns_ahead(&state.store, state.key)?.last() else { return leave_queue(state, env) };
            closing::recover(&state.store, vec![previous])?;
            state.store.turn_owner(previous)?
        };
        if let Some(previous) = previous {
            tokio::select! {
                released = previous.released() => released?,
                _ = cancel.cancelled() => {}
            }
        }
    }
}

fn leave_queue(state: &mut RecorderState, env: &TurnEnv) -> Result<TurnPrefix> {
    let (store, key, last_shown) = (&state.store, state.key, state.last_seq);
    let (turn, events, prefix) = store.write(|| {
        // While the turn waited, it may have been edited or removed.
        let mut turn = store.turn(key)?;
        if turn.status != Status::Queued {
            return Err(CancelReason::Interrupt.into());
        }
        let (_, prefix) = start(store, env, key, &mut turn)?;
        Ok((turn, store.events_after(key.session(), Some(key), last_shown, u32::MAX)?, prefix))
    })?;
    state.turn = turn;
    state.show(&events);
    Ok(prefix)
}

fn turns_ahead(store: &Store, key: TurnKey) -> Result<Vec<TurnKey>> {
    Ok(store.unfinished_turns(key.session())?.into_iter().take_while(|&other| other < key).collect())
}

/// Marks the turn as running, under the prefix that it will use. Call this in a write transaction.
fn start(store: &Store, env: &TurnEnv, key: TurnKey, turn: &mut Turn) -> Result<(Vec<Event>, TurnPrefix)> {
    let (model, earlier) = (env.providers.main.model(), store.prefix(key.session())?);
    let mut built = TurnPrefix::build(env, &env.tools.extensions, model.name(), earlier, &Preparation::default());
    if !env.is_command && built.earlier.as_ref().is_none_or(|(stored, _)| *stored != built.prefix) {
        store.set_prefix(key.session(), &built.prefix, built.version)?;
    }
    built.warnings.extend(attachments::bind_pending(store, key, turn, model, &built.prefix)?);
    let now = now_ms();
    turn.status = Status::Running;
    turn.started_at = Some(now);
    store.update_turn(key, turn)?;
    store.index_turn(key)?;
    Ok((store.append_events_at(now, key, turn.ids(), vec![EventBody::started(turn)])?, built))
}
