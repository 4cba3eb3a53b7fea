//! Follows turns that another process runs, by tailing their session's log.

use super::deltas::ShownText;
use super::{Engine, Observer, block_on, closing};
use crate::protocol::{Cancel, Error, Event, EventBody, Kind, Result, Turn};
use crate::store::{CommitListener, SessionKey, Store, TurnKey};

const EVENTS_PER_READ: u32 = 256;

/// What to follow in a session.
#[derive(Debug, Clone, Default)]
pub struct Follow {
    /// By id or prefix. By default the running turn, or else the latest.
    pub turn: Option<String>,
    /// The first `seq` to show.
    pub from: Option<u64>,
}

impl Engine {
    /// The turn that [`Self::follow_turn`] would follow, as it stands.
    pub fn followed_turn(&self, session: &str, follow: &Follow) -> Result<Option<Turn>> {
        let (store, session) = self.find_session(session)?;
        chosen_turn(store, session, follow.turn.as_deref())?.map(|key| store.turn_summary(key)).transpose()
    }

    pub fn feed(&self, session: &str, after: u64) -> Result<Feed> {
        self.find_session(session).and_then(|(store, session)| Feed::new(store, session, None, after))
    }

    /// Shows the events of one turn until it ends, and gives its record.
    pub fn follow_turn(&self, session: &str, follow: &Follow, observer: Observer) -> Result<Turn> {
        let (store, session) = self.find_session(session)?;
        let key = chosen_turn(store, session, follow.turn.as_deref())?.ok_or_else(|| {
            Error::new(Kind::NotFound, "the session has no turn yet").with_hint("add --follow to wait for one")
        })?;
        let after = follow.from.map_or_else(|| store.seq_before(key), |from| Ok(from.saturating_sub(1)))?;
        tail(store, session, Some(key), after, observer)?;
        store.turn(key)
    }

    /// Shows the events of every turn, from the start of the chosen one. Returns only on a failure.
    pub fn follow_session(&self, session: &str, follow: &Follow, observer: Observer) -> Result<()> {
        let (store, session) = self.find_session(session)?;
        let after = match (follow.from, chosen_turn(store, session, follow.turn.as_deref())?) {
            (Some(from), _) => from.saturating_sub(1),
            (None, Some(key)) => store.seq_before(key)?,
            (None, None) => 0,
        };
        tail(store, session, None, after, observer)
    }
}

fn chosen_turn(store: &Store, session: SessionKey, reference: Option<&str>) -> Result<Option<TurnKey>> {
    store.read(|| match (reference, store.unfinished_turns(session)?.first()) {
        (Some(reference), _) => store.find_turn(session, reference).map(Some),
        (None, Some(&running)) => Ok(Some(running)),
        (None, None) => Ok(store.transcript_turns(session)?.pop()),
    })
}

/// A turn that was asked for again under its idempotency key.
pub struct Replay {
    store: Store,
    key: TurnKey,
}

impl Replay {
    pub(super) fn new(store: Store, key: TurnKey) -> Self {
        Self { store, key }
    }

    pub(super) fn record(&self) -> Result<Turn> {
        Ok(Turn { replayed: true, ..self.store.turn(self.key)? })
    }

    /// Shows the turn's events until it ends, and gives its record.
    pub fn follow(&self, observer: Observer) -> Result<Turn> {
        let Self { store, key } = self;
        tail(store, key.session(), Some(*key), store.seq_before(*key)?, &mut |event| match event.body.final_turn() {
            Some(turn) => {
                let body = EventBody::ended(Turn { replayed: true, ..turn.clone() });
                observer(&Event { body, ..event.clone() })
            }
            None => observer(event),
        })?;
        self.record()
    }
}

/// Shows the events that follow `after`: those of `turn` until it ends, or with None all, for ever.
fn tail(store: &Store, session: SessionKey, turn: Option<TurnKey>, after: u64, observer: Observer) -> Result<()> {
    let mut feed = Feed::new(store, session, turn, after)?;
    block_on(async {
        loop {
            match feed.next().await? {
                events if events.is_empty() => return Ok(()),
                events => events.iter().try_for_each(&mut *observer)?,
            }
        }
    })
}

/// A reader's place in a session's log.
pub struct Feed {
    store: Store,
    session: SessionKey,
    turn: Option<TurnKey>,
    after: u64,
    bell: CommitListener,
    shown: ShownText,
}

impl Feed {
    fn new(store: &Store, session: SessionKey, turn: Option<TurnKey>, after: u64) -> Result<Self> {
        Ok(Self {
            bell: store.listen_for_commits(session)?,
            store: store.clone(),
            session,
            turn,
            after,
            shown: ShownText::default(),
        })
    }

    /// Waits for the next events. There are none only once its turn, if it has one, has ended. Cancel-safe.
    pub async fn next(&mut self) -> Result<Vec<Event>> {
        let Self { store, session, turn, after, bell, shown } = self;
        loop {
            let (events, unfinished) = store.read(|| {
                let events = store.events_after(*session, *turn, *after, EVENTS_PER_READ)?;
                Ok((shown.fill_gaps(store, *session, *after, events)?, store.unfinished_turns(*session)?))
            })?;
            *after = events.last().map_or(*after, |event| event.seq);
            if !events.is_empty() || turn.is_some_and(|key| !unfinished.contains(&key)) {
                return Ok(events);
            }
            // A process that dies rings no bell, so its claim is watched too.
            match turn.or(unfinished.first().copied()) {
                None => bell.next_commit().await?,
                Some(key) => match store.turn_owner(key)? {
                    None => closing::recover(store, vec![key])?,
                    Some(turn_owner) => tokio::select! {
                        next_commit = bell.next_commit() => next_commit?,
                        released = turn_owner.released() => released?,
                    },
                },
            }
        }
    }

    /// Blocks until `cancel` has fired and all that was stored by then is shown.
    pub fn follow(mut self, cancel: &Cancel, mut show: impl FnMut(&Event)) -> Result<()> {
        block_on(async {
            loop {
                tokio::select! {
                    biased;
                    events = self.next() => events?.iter().for_each(&mut show),
                    _ = cancel.cancelled() => break,
                }
            }
            self.store
                .events_after(self.session, self.turn, self.after, u32::MAX)
                .map(|rest| rest.iter().for_each(show))
        })
    }
}
