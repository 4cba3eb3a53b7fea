//! Ends a turn in the store, whether its own process does that or one that found it dead.

use super::attempts;
use crate::protocol::{
    Block, Content, Error, Event, EventBody, Kind, Result, Status, ToolOutput, ToolStatus, Turn, prose_of_step,
};
use crate::store::{Store, TurnKey};

const UNANSWERED: &str =
    "The turn was interrupted before this call gave a result. It may have run wholly, in part or not at all.";

/// Completes `turn` and logs its last events. Call this in a write transaction.
pub fn close(store: &Store, key: TurnKey, mut turn: Turn, error: Option<Error>, at: i64) -> Result<Vec<Event>> {
    let left_open = if error.is_some() { store.open_blocks(key)? } else { Vec::new() };
    let mut events = store.append_events(key, turn.ids(), left_open.into_iter().map(cut_short).collect())?;
    let stored = store.turn(key)?;
    turn.content = stored.content;
    turn.attachments = stored.attachments;
    let answer_step = match &error {
        None => Some(turn.iteration_count).filter(|&step| step > 0).or(turn.last_prose_step()),
        // An earlier remark would read as if it were the model's last word.
        Some(error) if error.kind == Kind::GaveUp => {
            turn.last_prose_step().filter(|&step| step == turn.iteration_count)
        }
        Some(error) if error.kind.keeps_answer() => turn.last_prose_step(),
        Some(_) => None,
    };
    turn.answer = answer_step.map(|step| prose_of_step(&turn.content, step));
    turn.end(error, at);
    store.update_turn(key, &turn)?;
    store.index_turn(key)?;
    store.touch_session(key.session(), at)?;
    let (session_id, turn_id) = (turn.session_id.clone(), turn.turn_id.clone());
    events.extend(store.append_events(key, (&session_id, &turn_id), vec![EventBody::ended(turn)])?);
    Ok(events)
}

/// Every call needs a result, or providers refuse the session from then on.
fn cut_short(mut block: Block) -> EventBody {
    match &mut block.content {
        Content::Tool(call) => call.finish(ToolStatus::Cancelled, ToolOutput::error(UNANSWERED)),
        _ => block.is_partial = true,
    }
    EventBody::BlockCompleted { block }
}

/// Marks as interrupted those of the turns whose process died.
pub fn recover(store: &Store, unfinished: Vec<TurnKey>) -> Result<()> {
    for key in unfinished {
        if store.turn_owner(key)?.is_some() {
            continue;
        }
        let changes = super::journal::recover(store, key)?;
        recover_attempts(store, key)?;
        store.write_durably(|| {
            // It may have ended, or been recovered, since we looked.
            if !store.unfinished_turns(key.session())?.contains(&key) {
                return Ok(());
            }
            let mut turn = store.turn_summary(key)?;
            if !turn.attempts.is_empty() {
                attempts::add_up(store, &mut turn)?;
                for unstarted in turn.attempts.iter_mut().filter(|attempt| !attempt.status.is_final()) {
                    unstarted.status = Status::Interrupted;
                }
            }
            turn.files_changed = changes.files.clone();
            turn.warnings.extend(changes.warnings.clone());
            if let Some(set) = &changes.set {
                store.add_changes(key, set)?;
            }
            let at = store.last_event_time(key)?.unwrap_or(turn.created_at);
            let error = Error::new(Kind::Interrupted, "the process that held the turn died")
                .with_hint(format!("go on with `vis turn -s {}`", turn.session_id));
            store.remove_lock(key);
            close(store, key, turn, Some(error), at).map(drop)
        })?;
        // Inside a wider transaction the set may yet be rolled back, so the journal is left for `prune`.
        if !store.is_in_transaction() {
            changes.remove_journal();
        }
    }
    Ok(())
}

/// The attempts died with the turn. Their journals are read before their drafts go, and a winner keeps its draft.
fn recover_attempts(store: &Store, key: TurnKey) -> Result<()> {
    let turn = match store.turn_summary(key) {
        Ok(turn) if !turn.status.is_final() => turn,
        Err(error) if error.kind != Kind::NotFound => return Err(error),
        _ => return Ok(()),
    };
    for session in attempts::sessions_of(store, &turn)? {
        recover(store, store.unfinished_turns(session)?)?;
        let own = store.last_own_turn(session)?.map(|own| store.turn_summary(own)).transpose()?;
        if let Some(home) = store.home().filter(|_| own.is_none_or(|own| own.status != Status::Completed)) {
            attempts::remove_draft(home, &store.session_id(session)?);
        }
    }
    Ok(())
}
