//! The event sink of a running turn: it stores each event, and only then shows it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;

use crate::protocol::{
    Block, BlockId, Cancel, CancelReason, ChangeSet, Content, Error, Event, EventBody, EventSink, Kind, Media, Model,
    Prefix, Repairs, Result, Spending, Tokens, Turn, now_ms, prose_of_step,
};
use crate::session::closing;
use crate::session::follow::Observer;
use crate::store::{Store, TurnKey, TurnLock};

/// Deltas that come within this time share an event and a commit. To the eye it is still a stream.
const MERGE_TIME: Duration = Duration::from_millis(25);
/// The most warnings of extensions that a turn's record takes. The events hold the rest.
const MAX_WARNINGS: usize = 100;

pub(super) struct Recorder<'a> {
    state: Mutex<RecorderState<'a>>,
    inbox: Arc<Inbox>,
}

type Job = Box<dyn FnOnce(&mut RecorderState) + Send>;

/// How other threads reach a running turn. Jobs run on the turn's thread, in order, and before its next event.
#[derive(Default)]
pub(super) struct Inbox {
    jobs: Mutex<Vec<Job>>,
    /// From when the turn starts until it ends.
    is_open: AtomicBool,
    has_jobs: Notify,
    has_pending: Notify,
}

impl Inbox {
    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::SeqCst)
    }

    pub fn open(&self) {
        self.is_open.store(true, Ordering::SeqCst);
    }

    pub fn post(&self, job: impl FnOnce(&mut RecorderState) + Send + 'static) {
        self.jobs.lock().push(Box::new(job));
        self.has_jobs.notify_one();
    }
}

pub(super) struct RecorderState<'a> {
    pub store: Store,
    pub key: TurnKey,
    /// The record so far, without its content.
    pub turn: Turn,
    /// Images for the next request alone.
    pub shown: Vec<Media>,
    /// What the agent has spent, and what extensions have with the models that the turn lent them.
    own_spending: Spending,
    lent_spending: Option<(Tokens, Option<f64>)>,
    pending: Vec<EventBody>,
    is_turn_changed: bool,
    /// The number of the last event that was shown.
    pub last_seq: u64,
    observer: Option<Observer<'a>>,
    cancel: &'a Cancel,
}

impl<'a> Recorder<'a> {
    pub fn new(
        store: Store,
        key: TurnKey,
        turn: Turn,
        inbox: Arc<Inbox>,
        observer: Observer<'a>,
        cancel: &'a Cancel,
    ) -> Self {
        let observer = Some(observer);
        let state = RecorderState {
            store,
            key,
            turn,
            shown: Vec::new(),
            own_spending: Spending::default(),
            lent_spending: None,
            pending: Vec::new(),
            is_turn_changed: false,
            last_seq: 0,
            observer,
            cancel,
        };
        Self { state: Mutex::new(state), inbox }
    }

    pub fn state(&self) -> MutexGuard<'_, RecorderState<'a>> {
        let mut state = self.state.lock();
        let jobs = std::mem::take(&mut *self.inbox.jobs.lock());
        for job in jobs {
            job(&mut state);
            self.inbox.has_pending.notify_one();
        }
        state
    }

    /// Runs posted jobs and stores streamed events as they come. Returns only if that fails.
    pub async fn serve(&self) -> Error {
        let run_jobs = async {
            loop {
                self.inbox.has_jobs.notified().await;
                drop(self.state());
            }
        };
        tokio::select! {
            failure = self.keep_flushing() => failure,
            never = run_jobs => never,
        }
    }

    async fn keep_flushing(&self) -> Error {
        loop {
            self.inbox.has_pending.notified().await;
            tokio::time::sleep(MERGE_TIME).await;
            if let Err(error) = self.state().flush() {
                return error;
            }
        }
    }

    /// Ends the turn and gives its record. If the store fails at that, the record says so.
    pub fn finish(&self, error: Option<Error>, changes: Option<ChangeSet>, lock: TurnLock) -> Turn {
        self.inbox.is_open.store(false, Ordering::SeqCst);
        let state = &mut *self.state();
        let (store, key, pending) = (&state.store, state.key, std::mem::take(&mut state.pending));
        let closed = store.write_durably(|| {
            // A turn that was taken out of the queue was closed by whoever did that.
            if !store.unfinished_turns(key.session())?.contains(&key) {
                return store.events_after(key.session(), Some(key), state.last_seq, u32::MAX);
            }
            if let Some(set) = &changes {
                store.add_changes(key, set)?;
            }
            let mut events = store.append_events(key, state.turn.ids(), pending)?;
            events.extend(closing::close(store, key, state.turn.clone(), error.clone(), now_ms())?);
            Ok(events)
        });
        // The next turn need not wait for a slow reader of this one.
        drop(lock);
        let events = closed.unwrap_or_else(|failure| vec![state.unstored_ending(failure, error.is_none())]);
        state.show(&events);
        events.last().and_then(|event| event.body.final_turn()).unwrap_or(&state.turn).clone()
    }
}

impl RecorderState<'_> {
    /// An event from an extension. Its warnings and its host's fault are the turn's warnings too.
    pub fn add_reported(&mut self, event: EventBody) {
        let warnings = &mut self.turn.warnings;
        if let Some(new) =
            event.warning().filter(|new| warnings.len() < MAX_WARNINGS && warnings.iter().all(|old| old != new))
        {
            warnings.push(new.to_owned());
            self.is_turn_changed = true;
        }
        if let EventBody::BlockActivity { block_id: newer, .. } = &event {
            self.pending.retain(|it| !matches!(it, EventBody::BlockActivity { block_id, .. } if block_id == newer));
        }
        self.pending.push(event);
    }

    /// A cost of None is unknown.
    pub fn add_lent_spending(&mut self, tokens: Tokens, cost_usd: Option<f64>) {
        let (all_tokens, all_cost) = self.lent_spending.get_or_insert((Tokens::default(), Some(0.0)));
        *all_tokens += tokens;
        *all_cost = all_cost.zip(cost_usd).map(|(before, more)| before + more);
        self.sum_spending();
    }

    fn sum_spending(&mut self) {
        let Spending { steps, mut tokens, mut cost_usd } = self.own_spending;
        if let Some((lent_tokens, lent_cost)) = self.lent_spending {
            let has_asked = steps > 0 || tokens != Tokens::default();
            cost_usd = cost_usd.or((!has_asked).then_some(0.0)).zip(lent_cost).map(|(own, lent)| own + lent);
            tokens += lent_tokens;
        }
        let turn = &mut self.turn;
        self.is_turn_changed |= (turn.iteration_count, turn.tokens, turn.cost_usd) != (steps, tokens, cost_usd);
        (turn.iteration_count, turn.tokens, turn.cost_usd) = (steps, tokens, cost_usd);
    }

    /// Has `turn` stored with the next events.
    pub fn mark_changed(&mut self) {
        self.is_turn_changed = true;
    }

    pub fn prompt(&self) -> String {
        self.turn.expanded_request.as_ref().unwrap_or(&self.turn.request).clone()
    }

    /// Adds blocks after all the others, once the agent has stopped.
    pub fn add_blocks(&mut self, contents: Vec<Content>) -> Result<()> {
        if contents.is_empty() {
            return Ok(());
        }
        self.flush()?;
        let first = self.store.blocks(self.key)?.last().map_or(1, |last| last.id.0 + 1);
        let blocks =
            (first..).zip(contents).map(|(id, content)| Block::new(BlockId(id), self.turn.iteration_count, content));
        self.pending.extend(blocks.map(|block| EventBody::BlockCompleted { block }));
        self.flush()
    }

    /// Stores what the model is sent in place of the request.
    pub fn expand_request(&mut self, text: String) -> Result<()> {
        self.turn.expanded_request = Some(text);
        self.is_turn_changed = true;
        self.flush()
    }

    /// Gives the new version.
    fn change_prefix(&self, change: impl Fn(Prefix) -> Prefix) -> Result<u32> {
        let Self { store, key, turn, .. } = self;
        store.write(|| {
            let (prefix, version) = store.prefix(key.session())?.unwrap_or_default();
            store.set_prefix(key.session(), &change(prefix), version + 1)?;
            store.update_turn(*key, turn)?;
            Ok(version + 1)
        })
    }

    fn flush(&mut self) -> Result<()> {
        if self.pending.is_empty() && !self.is_turn_changed {
            return Ok(());
        }
        let bodies = std::mem::take(&mut self.pending);
        let events = self.store.write(|| {
            if self.is_turn_changed {
                self.store.update_turn(self.key, &self.turn)?;
            }
            self.store.append_events(self.key, self.turn.ids(), bodies)
        })?;
        self.is_turn_changed = false;
        self.show(&events);
        Ok(())
    }

    /// Once nobody reads the output, the turn is cancelled, and recorded all the same.
    pub fn show(&mut self, events: &[Event]) {
        self.last_seq = events.last().map_or(self.last_seq, |event| event.seq);
        if self.observer.as_mut().is_some_and(|observer| events.iter().try_for_each(observer).is_err()) {
            self.observer = None;
            self.cancel.cancel(CancelReason::OutputClosed);
        }
    }

    /// The caller still gets a last event, and the answer if there was one.
    fn unstored_ending(&self, failure: Error, has_answer: bool) -> Event {
        let mut turn = Turn { content: self.store.blocks(self.key).unwrap_or_default(), ..self.turn.clone() };
        turn.answer = has_answer.then(|| prose_of_step(&turn.content, turn.iteration_count));
        turn.end(Some(Error { kind: Kind::Store, ..failure }), now_ms());
        let (session_id, turn_id) = (turn.session_id.clone(), turn.turn_id.clone());
        Event { seq: self.last_seq + 1, ts: now_ms(), session_id, turn_id, body: EventBody::ended(turn) }
    }
}

impl EventSink for Recorder<'_> {
    fn stream(&self, event: EventBody) {
        let pending = &mut self.state().pending;
        match (pending.last_mut(), event) {
            (
                Some(EventBody::BlockDelta { block_id: last, text: merged }),
                EventBody::BlockDelta { block_id, text },
            ) if *last == block_id => {
                merged.push_str(&text);
            }
            (_, event) => {
                pending.push(event);
                self.inbox.has_pending.notify_one();
            }
        }
    }

    fn emit(&self, events: Vec<EventBody>, spending: Spending) -> Result<()> {
        let state = &mut *self.state();
        state.own_spending = spending;
        state.sum_spending();
        let turn = &mut state.turn;
        for event in &events {
            let EventBody::BlockCompleted { block } = event else { continue };
            for (name, verdict) in block.content.verdicts() {
                turn.set_check(name, verdict);
                state.is_turn_changed = true;
            }
        }
        state.pending.extend(events);
        state.flush()
    }

    fn warn(&self, message: &str) {
        let mut state = self.state();
        if !state.turn.warnings.iter().any(|warning| warning == message) {
            state.turn.warnings.push(message.to_owned());
            state.is_turn_changed = true;
            drop(state);
            self.stream(EventBody::notice("warning", message));
        }
    }

    fn take_shown(&self) -> Vec<Media> {
        std::mem::take(&mut self.state().shown)
    }

    fn switch_model(&self, model: &Model) -> Result<u32> {
        let state = &mut *self.state();
        state.turn.provider = model.provider.clone();
        state.turn.model = model.id.clone();
        state.change_prefix(|prefix| Prefix { model: model.name(), repairs: Repairs::default(), ..prefix })
    }

    fn keep_repairs(&self, repairs: Repairs) -> Result<u32> {
        self.state().change_prefix(|prefix| Prefix { repairs, ..prefix })
    }
}
