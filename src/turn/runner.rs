//! Runs a stored turn: waits for its place in the queue, runs the agent, and ends the turn.

use std::time::Duration;

use super::active_tools::ActiveTools;
use super::env::TurnEnv;
use super::harness::TurnHarness;
use super::prefix::TurnPrefix;
use super::queue::{self, HeldTurn};
use super::recorder::Recorder;
use super::{attachments, attempts, briefing, command, draft, history, network, seen, setup, watchdog};
use crate::agent::{self, Agent};
use crate::app::block_on;
use crate::protocol::{Cancel, Content, Error, EventSink, Kind, Level, Result, Status, Turn};
use crate::session::follow::Observer;
use crate::session::{journal, redaction};
use crate::store::{Store, TurnLock};

/// What extensions get to wind up a turn that was cancelled.
const END_HOOK_TIMEOUT: Duration = Duration::from_secs(1);

/// A turn that this process is to run.
pub struct Runner {
    store: Store,
    env: TurnEnv,
    held: HeldTurn,
}

impl Runner {
    pub(super) fn new(store: Store, env: TurnEnv, held: HeldTurn) -> Self {
        Self { store, env, held }
    }

    pub(super) fn has_started(&self) -> bool {
        self.held.prefix.is_some()
    }

    pub(super) fn record(&self) -> Result<Turn> {
        self.store.turn(self.held.key)
    }

    /// Whatever goes wrong from here on is told in the record.
    pub fn run(self, cancel: &Cancel, observer: Observer) -> Turn {
        let Self { store, env, held: HeldTurn { key, lock, turn, events, prefix } } = self;
        tracing::debug!(session = turn.session_id, turn = turn.turn_id, is_queued = prefix.is_none(), "turn stored");
        let checkout = env.tools.workspace.draft.as_ref().map(|active| active.draft.origin.as_path());
        if let Some(location) = journal::location(&store, key, checkout) {
            env.tools.context.keep_journal_at(location);
        }
        let recorder = Recorder::new(store.clone(), key, turn, env.tools.services.inbox(), observer, cancel);
        let work = || {
            recorder.state().show(&events);
            block_on(async {
                let prefix = match prefix {
                    Some(prefix) => prefix,
                    None => queue::wait_and_start(&recorder, &env, cancel).await?,
                };
                tokio::select! {
                    biased;
                    outcome = run_started(&recorder, &env, prefix, cancel) => outcome,
                    failure = recorder.serve() => Err(failure),
                }
            })
        };
        let deadline = env.config().limits.deadline;
        let outcome = watchdog::watching(lock.stop_requests(), deadline, |reason| cancel.cancel(reason), work);
        let turn = finish(&recorder, &env, outcome, lock, cancel);
        let error = turn.error.as_ref().map(|error| tracing::field::debug(error.kind));
        tracing::debug!(turn = turn.turn_id, status = turn.status.as_str(), error, "turn ended");
        turn
    }
}

async fn run_started(recorder: &Recorder<'_>, env: &TurnEnv, prefix: TurnPrefix, cancel: &Cancel) -> Result<()> {
    for warning in env.warnings.iter().chain(&prefix.warnings) {
        recorder.warn(warning);
    }
    env.tools.services.inbox().open();
    let store = recorder.state().store.clone();
    let session = recorder.state().key.session();
    draft::acquire(&env.tools.workspace, &store, session)?;
    if let Some(plan) = &env.attempts {
        return attempts::run(recorder, env, plan, cancel).await;
    }
    env.tools.context.set_seen_lookup(Box::new(move |is_same_file, text| {
        seen::has_seen(&store, session, is_same_file, text).unwrap_or(false)
    }));
    setup::run(&env.tools, cancel).await?;

    let mut tools = ActiveTools::new(env, recorder, cancel, prefix);
    let outcome = run_agent(recorder, env, &mut tools, cancel).await;
    let overdue = || async {
        cancel.cancelled().await;
        tokio::time::sleep(END_HOOK_TIMEOUT).await;
    };
    tokio::select! {
        biased;
        () = tools.end() => {}
        () = overdue() => {}
    }
    if let Some(hook) = tools.step_hook() {
        let status = match (&outcome, cancel.reason()) {
            (Ok(()), _) => Status::Completed,
            (_, Some(_)) => Status::Cancelled,
            _ => Status::Failed,
        };
        tokio::select! {
            added = hook.end(status, env.config().origin.keeps_hosts) => recorder.state().add_blocks(tools.redacted(added)?)?,
            () = overdue() => {}
        }
    }
    outcome
}

async fn run_agent<'a, 'r>(
    recorder: &'a Recorder<'r>,
    env: &'a TurnEnv,
    tools: &mut ActiveTools<'a, 'r>,
    cancel: &'a Cancel,
) -> Result<()> {
    let opening = tools.begin().await?;
    if !command::run(recorder, &env.tools, cancel).await? {
        return Ok(());
    }
    let Some(additions) = tools.prepare().await? else { return Ok(()) };
    let TurnPrefix { prefix, version, dispatcher, changed_terms, .. } = &tools.prefix;
    let (store, key, session_id) = {
        let state = recorder.state();
        (state.store.clone(), state.key, state.turn.session_id.clone())
    };
    let conversation = history::conversation(&store, key, *version)?;
    // Whether a stored redaction mark stood for a secret is not recorded, so any that the model is sent may have.
    // Only a mark in the prompt as the user gave it is known to be plain text.
    for text in conversation.texts().chain([&*prefix.system]).filter(|text| *text != env.prompt) {
        env.redactor().marks().note_earlier(text);
    }
    let mut agent = Agent::new(agent::AgentSetup {
        provider: env.providers.main.clone(),
        fallback: env.providers.fallback.clone(),
        tools: dispatcher.clone(),
        step_hook: tools.step_hook(),
        prefix: prefix.clone(),
        prefix_version: *version,
        conversation,
        shown_once: attachments::take_shown(&store, key)?,
        cache_key: &session_id,
        schema: env.schema.as_ref(),
        limits: &env.config().limits,
        sink: recorder,
        cancel,
    });
    let changed_terms = changed_terms.clone();
    // These may replace the history, so they come before vis's own instructions.
    tools.add(&mut agent, additions)?;
    if let Some(terms) = &changed_terms {
        agent.add(Content::Instruction { text: briefing::changed_terms(terms), is_preface: true })?;
    }
    if let Some(account) = env.config().attempt.as_ref().and_then(|attempt| attempt.account.clone()) {
        // Where it follows the request, a small model answers the account instead.
        agent.add(Content::Instruction { text: account, is_preface: true })?;
    }
    tools.add(&mut agent, opening)?;
    TurnHarness::new(tools, env, recorder, cancel)?.run(&mut agent).await
}

/// Ends what the turn started, sums up what it changed, and stores its record.
fn finish(recorder: &Recorder, env: &TurnEnv, mut outcome: Result<()>, lock: TurnLock, cancel: &Cancel) -> Turn {
    let tools = &env.tools;
    tools.services.close_views();
    if let Some(verifier) = &env.verifier {
        verifier.end_commands();
    }
    let mut changes = tools.context.finish();
    let noted = tools.workspace.draft.as_ref().map_or(Ok(()), |draft| draft.note_written(&changes.written));
    if let Some(failure) = changes.failure.take().or(noted.err())
        && cancel.reason().is_none()
    {
        outcome = Err(failure);
    }
    // The journal of a draft does not see the ignored files that a winning attempt has edited.
    changes.files.extend(std::mem::take(&mut recorder.state().turn.files_changed));
    changes.files.sort();
    changes.files.dedup();
    let claim_win = || env.config().attempt.as_ref().map_or(Ok(()), |attempt| attempt.claim_win());
    let error = outcome.and_then(|()| require_change(env, &changes.files)).and_then(|()| claim_win()).err();

    let denied_hosts = tools.proxies.denied(env.redactor());
    let dropped = attachments::dropped_warning(&recorder.state().turn, &env.uploads, error.as_ref());
    for warning in dropped.iter().chain(&changes.warnings).chain(&network::denial_warning(&denied_hosts)) {
        recorder.warn(warning);
    }
    let (store, key) = {
        let mut state = recorder.state();
        state.turn.files_changed = std::mem::take(&mut changes.files);
        state.turn.denied_hosts.extend(denied_hosts);
        (state.store.clone(), state.key)
    };
    let mut set = changes.set.take().filter(|_| !store.is_in_memory());
    if let Some(set) = &mut set {
        redaction::encrypt_copies(env.redactor(), &store, set);
    }
    tools.workspace.release();
    let turn = recorder.finish(error, set, lock);
    // If the store could not end the turn, the next command recovers it from the journal.
    if store.unfinished_turns(key.session()).is_ok_and(|turns| !turns.contains(&key)) {
        changes.remove_journal();
    }
    turn
}

fn require_change(env: &TurnEnv, files_changed: &[String]) -> Result<()> {
    if !env.config().checks.requires_change || !files_changed.is_empty() {
        return Ok(());
    }
    let hint = match env.tools.level() {
        Level::Read => "its tools could only read; pass `--allow write` or --draft",
        _ => "the record's `answer` has what the model said; without --require-change this is no failure",
    };
    Err(Error::new(Kind::NoChange, "the turn changed no file").with_hint(hint))
}
