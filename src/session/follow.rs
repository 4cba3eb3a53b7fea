//! Follows turns that another process runs, by tailing their session's log.

use super::closing;
use super::deltas::ShownText;
use super::handle::SessionHandle;
use crate::app::block_on;
use crate::protocol::{Cancel, Error, Event, EventBody, Kind, Result, Turn};
use crate::store::{CommitListener, SessionKey, Store, TurnKey};

const EVENTS_PER_READ: u32 = 256;
/// What is read stays in memory for as long as its reader stalls.
const BYTES_PER_READ: usize = 128 << 10;

/// Is shown each event once it is stored. An error from it ends what is being observed.
pub type Observer<'a> = &'a mut (dyn FnMut(&Event) -> Result<()> + Send);

/// What to follow in a session.
#[derive(Debug, Clone, Default)]
pub struct Follow {
    /// By id or prefix. By default the running turn, or else the latest.
    pub turn: Option<String>,
    /// The first `seq` to show.
    pub from: Option<u64>,
}

/// The turn that [`turn`] would follow, as it stands.
pub fn peek(session: &SessionHandle, follow: &Follow) -> Result<Option<Turn>> {
    chosen_turn(session, follow)?.map(|key| session.store.turn_summary(key)).transpose()
}

/// Shows the events of one turn until it ends, and gives its record.
pub fn turn(session: &SessionHandle, follow: &Follow, observer: Observer) -> Result<Turn> {
    let key = chosen_turn(session, follow)?.ok_or_else(|| {
        Error::new(Kind::NotFound, "the session has no turn yet").with_hint("add --follow to wait for one")
    })?;
    let store = &session.store;
    let after = follow.from.map_or_else(|| store.seq_before(key), |from| Ok(from.saturating_sub(1)))?;
    tail(store, session.key, Some(key), after, observer)?;
    store.turn(key)
}

/// Shows the events of every turn, from the start of the chosen one. Returns only on a failure.
pub fn all_turns(session: &SessionHandle, follow: &Follow, observer: Observer) -> Result<()> {
    let after = match (follow.from, chosen_turn(session, follow)?) {
        (Some(from), _) => from.saturating_sub(1),
        (None, Some(key)) => session.store.seq_before(key)?,
        (None, None) => 0,
    };
    tail(&session.store, session.key, None, after, observer)
}

/// The events of every turn that follow the number `after`.
pub fn feed(session: &SessionHandle, after: u64) -> Result<Feed> {
    Feed::new(&session.store, session.key, None, after)
}

fn chosen_turn(SessionHandle { store, key, .. }: &SessionHandle, follow: &Follow) -> Result<Option<TurnKey>> {
    store.read(|| match (&follow.turn, store.unfinished_turns(*key)?.first()) {
        (Some(reference), _) => store.find_turn(*key, reference).map(Some),
        (None, Some(&running)) => Ok(Some(running)),
        (None, None) => Ok(store.transcript_turns(*key)?.pop()),
    })
}

/// A turn that was asked for again under its idempotency key.
pub struct Replay {
    store: Store,
    key: TurnKey,
}

impl Replay {
    pub fn new(store: Store, key: TurnKey) -> Self {
        Self { store, key }
    }

    pub fn record(&self) -> Result<Turn> {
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
    commits: CommitListener,
    shown: ShownText,
}

impl Feed {
    fn new(store: &Store, session: SessionKey, turn: Option<TurnKey>, after: u64) -> Result<Self> {
        Ok(Self {
            commits: store.listen_for_commits(session)?,
            store: store.clone(),
            session,
            turn,
            after,
            shown: ShownText::default(),
        })
    }

    /// Waits for the next events. There are none only once its turn, if it has one, has ended. Cancel-safe.
    pub async fn next(&mut self) -> Result<Vec<Event>> {
        let Self { store, session, turn, after, commits, shown } = self;
        loop {
            let (events, unfinished) = store.read(|| {
                let events = store.event_page(*session, *turn, *after, EVENTS_PER_READ, BYTES_PER_READ)?;
                Ok((shown.fill_gaps(store, *session, *after, events)?, store.unfinished_turns(*session)?))
            })?;
            *after = events.last().map_or(*after, |event| event.seq);
            if !events.is_empty() || turn.is_some_and(|key| !unfinished.contains(&key)) {
                return Ok(events);
            }
            // A process that dies commits nothing more, so its lock on the turn is watched too.
            match turn.or(unfinished.first().copied()) {
                None => commits.next_commit().await?,
                Some(key) => match store.turn_owner(key)? {
                    None => closing::recover(store, vec![key])?,
                    Some(owner) => tokio::select! {
                        committed = commits.next_commit() => committed?,
                        released = owner.released() => released?,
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
