//! Acts on turns that other processes hold: lists, edits and removes waiting ones, and cancels any.

use std::time::Duration;

use super::closing;
use super::handle::SessionHandle;
use crate::app::block_on;
use crate::protocol::{Error, EventBody, Kind, Result, Status, Turn, now_ms};
use crate::store::{SessionKey, Store, TurnKey, TurnRole};

/// A process that was asked to stop takes a moment; one that takes this long is stuck or suspended.
const STOP_TIMEOUT: Duration = Duration::from_secs(10);

pub fn list(session: &SessionHandle) -> Result<Vec<Turn>> {
    Ok(session.unfinished_turns_as_stored()?.into_iter().filter(|turn| turn.status == Status::Queued).collect())
}

pub fn edit(handle: &SessionHandle, turn: &str, request: &str) -> Result<Turn> {
    let (store, session) = (&handle.store, handle.key);
    let request = &*handle.vis.redactor().text(request);
    store.write(|| {
        let (key, turn) = find_queued(store, session, turn)?;
        store.set_request(key, request)?;
        let event = EventBody::TurnQueueUpdated { request: request.to_owned(), client_id: turn.client_id.clone() };
        store.append_events(key, turn.ids(), vec![event])?;
        store.turn(key)
    })
}

pub fn remove(handle: &SessionHandle, turn: &str) -> Result<Turn> {
    let (store, session) = (&handle.store, handle.key);
    let key = store.write(|| {
        let (key, turn) = find_queued(store, session, turn)?;
        store.set_aside(key, TurnRole::Removed)?;
        store.append_events(
            key,
            turn.ids(),
            vec![EventBody::TurnQueueDeleted { client_id: turn.client_id.clone() }],
        )?;
        let error = Error::new(Kind::Cancelled, "the turn was removed from the queue");
        closing::close(store, key, turn, Some(error), now_ms())?;
        Ok(key)
    })?;
    if let Some(owner) = store.turn_owner(key)? {
        owner.request_stop();
    }
    store.turn(key)
}

/// Does not wait for the turn to end.
pub fn request_stop(handle: &SessionHandle, turn: &str) -> Result<()> {
    let (store, session) = (&handle.store, handle.key);
    if let Some(owner) = store.turn_owner(store.find_turn(session, turn)?)? {
        owner.request_stop();
    }
    Ok(())
}

/// Stops the running turn, or the given one, and waits until it has ended.
pub fn cancel(handle: &SessionHandle, turn: Option<&str>) -> Result<Turn> {
    let (store, session) = (&handle.store, handle.key);
    let key = match turn {
        Some(reference) => store.find_turn(session, reference)?,
        None => store.unfinished_turns(session)?.first().copied().ok_or_else(|| {
            Error::new(Kind::NotFound, "no turn of this session is running")
                .with_hint("`vis attach SESSION` shows how the latest one ended")
        })?,
    };
    if let Some(owner) = store.turn_owner(key)? {
        owner.request_stop();
        block_on(async {
            tokio::time::timeout(STOP_TIMEOUT, owner.released()).await.unwrap_or_else(|_| {
                Err(Error::new(Kind::Io, "the turn's process was asked to stop, and has not yet")
                    .with_hint("it may be suspended; the turn ends as soon as it runs again"))
            })
        })?;
    }
    closing::recover(store, vec![key])?;
    store.turn(key)
}

fn find_queued(store: &Store, session: SessionKey, reference: &str) -> Result<(TurnKey, Turn)> {
    let key = store.find_turn(session, reference)?;
    let turn = store.turn_summary(key)?;
    if turn.status != Status::Queued {
        let message = format!("turn {} is not in the queue: it is {}", turn.turn_id, turn.status.as_str());
        return Err(Error::new(Kind::NotFound, message).with_hint(
            "`vis queue list SESSION` shows the waiting turns, and `vis cancel SESSION` stops the running one",
        ));
    }
    Ok((key, turn))
}
