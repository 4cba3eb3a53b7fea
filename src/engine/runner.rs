//! Runs a submitted turn: waits for its place in the queue, runs the agent, and ends the turn.

use std::time::Duration;

use futures_util::FutureExt;

use super::outfit::Outfit;
use super::plan::Plan;
use super::prefix::Assembly;
use super::recorder::{Recorder, State};
use super::rounds::Rounds;
use super::{
    Observer, attachments, block_on, briefing, closing, command, history, journal, network, redaction, seen, setup,
    watchdog,
};
use crate::agent::{self, Agent};
use crate::protocol::{
    Cancel, CancelReason, Content, Error, Event, EventBody, EventSink, Kind, Level, Result, Status, Turn, now_ms,
};
use crate::store::{Store, TurnKey, TurnLock};
use crate::tool::Verifier;

/// What extensions get to wind up a turn that was cancelled.
const PARTING_TIME: Duration = Duration::from_secs(1);

/// A turn that this process holds.
pub struct Runner {
    store: Store,
    plan: Plan,
    entry: Entry,
}

/// A turn as it stands once it is stored.
pub(super) struct Entry {
    key: TurnKey,
    claim: TurnLock,
    turn: Turn,
    events: Vec<Event>,
    /// None while the turn is queued.
    assembly: Option<Assembly>,
}

impl Entry {
    /// Starts the turn that was just inserted if its session is free, and else queues it.
    pub fn new(store: &Store, plan: &Plan, key: TurnKey) -> Result<Self> {
        let claim = store.lock_turn(key)?;
        closing::recover(store, turns_ahead(store, key)?)?;
        let mut turn = store.turn(key)?;
        let (events, assembly) = match turns_ahead(store, key)?.len() as u32 {
            0 => start(store, plan, key, &mut turn).map(|(events, assembly)| (events, Some(assembly)))?,
            position => {
                let (request, client_id) = (turn.request.clone(), turn.client_id.clone());
                (
                    store.append_events(
                        key,
                        turn.ids(),
                        vec![EventBody::TurnQueued { request, client_id, position }],
                    )?,
                    None,
                )
            }
        };
        Ok(Self { key, claim, turn, events, assembly })
    }
}

impl Runner {
    pub(super) fn new(store: Store, plan: Plan, entry: Entry) -> Self {
        Self { store, plan, entry }
    }

    pub(super) fn has_started(&self) -> bool {
        self.entry.assembly.is_some()
    }

    pub(super) fn record(&self) -> Result<Turn> {
        self.store.turn(self.entry.key)
    }

    /// Whatever goes wrong from here on is told in the record.
    pub fn run(self, cancel: &Cancel, observer: Observer) -> Turn {
        let Self { store, plan, entry: Entry { key, claim, turn, events, assembly } } = self;
        let origin = plan.site.draft.as_ref().map(|active| active.draft.origin.as_path());
        journal::location(&store, key, origin).into_iter().for_each(|it| plan.tools.context.keep_journal_at(it));
        let recorder = Recorder::new(store.clone(), key, turn, observer, cancel);
        let outcome = watchdog::watching(
            claim.stop_requests(),
            plan.limits.deadline,
            |reason| cancel.cancel(reason),
            || {
                recorder.state().show(&events);
                block_on(async {
                    let assembly = match assembly {
                        Some(assembly) => assembly,
                        None => wait_and_start(&recorder, &plan, cancel).await?,
                    };
                    tokio::select! {
                        biased;
                        outcome = run_started(&recorder, &plan, assembly, cancel) => outcome,
                        failure = recorder.serve() => Err(failure),
                    }
                })
            },
        );
        plan.tools.services.close_views();
        plan.verifier.iter().for_each(Verifier::end_commands);
        let mut changes = plan.tools.context.finish();
        let noted = plan.site.draft.as_ref().map_or(Ok(()), |draft| draft.note_written(&changes.written));
        let outcome = changes.failure.take().or(noted.err()).filter(|_| cancel.reason().is_none()).map_or(outcome, Err);
        let outcome = outcome.and_then(|()| require_change(&plan, &changes.files));
        let dropped = attachments::dropped_warning(&recorder.state().turn, &plan.request, outcome.as_ref().err());
        dropped.iter().for_each(|warning| recorder.warn(warning));
        changes.warnings.iter().for_each(|warning| recorder.warn(warning));
        recorder.state().turn.files_changed = std::mem::take(&mut changes.files);
        let denied_hosts = plan.tools.proxies.denied(&plan.tools.context.redactor);
        if let Some(warning) = network::denial_warning(&denied_hosts) {
            recorder.warn(&warning);
        }
        recorder.state().turn.denied_hosts = denied_hosts;
        if let Some(set) = &mut changes.set {
            redaction::encrypt_copies(&plan.tools.context.redactor, &store, set);
        }
        plan.site.end();
        let turn = recorder.finish(outcome.err(), changes.set.take().filter(|_| !store.is_in_memory()), claim);
        // If the store could not end the turn, the next command recovers it from the journal.
        if store.unfinished_turns(key.session()).is_ok_and(|turns| !turns.contains(&key)) {
            changes.remove_journal();
        }
        turn
    }
}

fn require_change(plan: &Plan, files_changed: &[String]) -> Result<()> {
    if !plan.request.requires_change || !files_changed.is_empty() {
        return Ok(());
    }
    let hint = match plan.tools.level() {
        Level::Read => "its tools could only read; pass `--allow write` or --draft",
        _ => "the record's `answer` has what the model said; without --require-change this is no failure",
    };
    Err(Error::new(Kind::NoChange, "the turn changed no file").with_hint(hint))
}

fn turns_ahead(store: &Store, key: TurnKey) -> Result<Vec<TurnKey>> {
    Ok(store.unfinished_turns(key.session())?.into_iter().take_while(|&other| other < key).collect())
}

/// Marks the turn as running, under the prefix that it will use. Call this in a write transaction.
fn start(store: &Store, plan: &Plan, key: TurnKey, turn: &mut Turn) -> Result<(Vec<Event>, Assembly)> {
    let mut assembly =
        plan.assemble_with(&plan.tools, plan.provider.model().name(), store.prefix(key.session())?, None);
    if !plan.is_command && assembly.earlier.as_ref().is_none_or(|(prefix, _)| *prefix != assembly.prefix) {
        store.set_prefix(key.session(), &assembly.prefix, assembly.version)?;
    }
    assembly.warnings.extend(attachments::bind_pending(store, key, turn, plan.provider.model(), &assembly.prefix)?);
    let now = now_ms();
    (turn.status, turn.started_at) = (Status::Running, Some(now));
    store.update_turn(key, turn)?;
    store.index_turn(key)?;
    Ok((store.append_events_at(now, key, turn.ids(), vec![EventBody::started(turn)])?, assembly))
}

/// Each waiter watches only the turn just before it, so one turn's end wakes one process.
async fn wait_and_start(recorder: &Recorder<'_>, plan: &Plan, cancel: &Cancel) -> Result<Assembly> {
    loop {
        cancel.check()?;
        let previous = {
            let state = &mut *recorder.state();
            let Some(&previous) = turns_ahead(&state.store, state.key)?.last() else { return leave_queue(state, plan) };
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

fn leave_queue(state: &mut State, plan: &Plan) -> Result<Assembly> {
    let (store, key, seen) = (&state.store, state.key, state.last_seq);
    let (turn, events, assembly) = store.write(|| {
        // While the turn waited, it may have been edited or removed.
        let mut turn = store.turn(key)?;
        if turn.status != Status::Queued {
            return Err(CancelReason::Interrupt.into());
        }
        let (_, assembly) = start(store, plan, key, &mut turn)?;
        Ok((turn, store.events_after(key.session(), Some(key), seen, u32::MAX)?, assembly))
    })?;
    state.turn = turn;
    state.show(&events);
    Ok(assembly)
}

async fn run_started(recorder: &Recorder<'_>, plan: &Plan, assembly: Assembly, cancel: &Cancel) -> Result<()> {
    plan.request.warnings.iter().chain(&assembly.warnings).for_each(|warning| recorder.warn(warning));
    {
        let State { turn, store, key, .. } = &*recorder.state();
        plan.tools.services.serve_turn(turn.session_id.clone(), store.clone(), recorder.inbox());
        plan.site.begin(store, key.session())?;
        let (store, session) = (store.clone(), key.session());
        plan.tools.context.remember_with(Box::new(move |is_same_file, text| {
            seen::has_seen(&store, session, is_same_file, text).unwrap_or(false)
        }));
    }
    setup::run(plan, cancel).await?;
    let mut outfit = Outfit::new(plan, recorder, cancel, assembly);
    let outcome = run_agent(recorder, plan, &mut outfit, cancel).await;
    if let Some(step_hook) = outfit.step_hook() {
        let status = match (&outcome, cancel.reason()) {
            (Ok(()), _) => Status::Completed,
            (_, Some(_)) => Status::Cancelled,
            _ => Status::Failed,
        };
        let ending = step_hook.end(status, plan.request.console.keeps_hosts);
        let patience = async { tokio::time::sleep(cancel.cancelled().map(|_| PARTING_TIME).await).await };
        tokio::select! {
            added = ending => recorder.state().add_blocks(outfit.cleaned(added)?)?,
            () = patience => {}
        }
    }
    outcome
}

async fn run_agent<'a, 'r>(
    recorder: &'a Recorder<'r>,
    plan: &'a Plan,
    outfit: &mut Outfit<'a, 'r>,
    cancel: &'a Cancel,
) -> Result<()> {
    if !command::run(recorder, plan, cancel).await? {
        return Ok(());
    }
    let Some(additions) = outfit.prepare().await? else { return Ok(()) };
    let assembly = &outfit.assembly;
    let (key, conversation, session_id) = {
        let state = recorder.state();
        (state.key, history::conversation(&state.store, state.key, assembly.version)?, state.turn.session_id.clone())
    };
    redaction::note_earlier_marks(plan, &assembly.prefix.system, &conversation);
    let shown_once = attachments::take_shown(&recorder.state().store, key)?;
    let setup = agent::Setup {
        provider: &*plan.provider,
        fallback: plan.fallback.as_deref(),
        tools: assembly.tools.clone(),
        step_hook: outfit.step_hook(),
        prefix: assembly.prefix.clone(),
        prefix_version: assembly.version,
        conversation,
        shown_once,
        cache_key: &session_id,
        schema: plan.request.schema.as_ref(),
        limits: &plan.limits,
        sink: recorder,
        cancel,
    };
    let mut agent = Agent::new(setup);
    if let Some(terms) = &assembly.changed_terms {
        agent.add(Content::Instruction { text: briefing::changed_terms(terms), is_preface: true })?;
    }
    outfit.add(&mut agent, additions)?;
    Rounds::new(outfit, plan, recorder, cancel)?.run(&mut agent).await
}
