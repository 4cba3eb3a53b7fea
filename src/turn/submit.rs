//! Takes a turn into the store: resolves its config, builds its environment, and starts or queues it.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::attempt_plan::AttemptPlan;
use super::chosen_model::chosen_model;
use super::config::{SessionDefaults, TurnConfig};
use super::env::TurnEnv;
use super::extensions::ExtensionLoader;
use super::idempotency::{EarlierTurn, earlier_turn, target_session};
use super::input::{TurnInput, TurnOrigin};
use super::options::{Target, TurnOptions};
use super::runner::Runner;
use super::schema::read_schema;
use super::services::ServedSession;
use super::settings::turn_settings;
use super::subagents::Delegation;
use super::tools::TurnTools;
use super::watchdog::{OnTimeout, StartLimits, before_start};
use super::workspace::TurnWorkspace;
use super::{draft, queue};
use crate::agent::Budget;
use crate::app::{STACK_BYTES, Vis};
use crate::protocol::{Audience, Cancel, Context, Error, Kind, Result, Session, Turn, new_id, now_ms, title_from};
use crate::provider;
use crate::session::follow::{Observer, Replay};
use crate::session::{Sessions, closing, upload};
use crate::settings::{Declaration, Settings};
use crate::store::{Idempotency, SessionKey, Store, StoredTurn, TurnKey, TurnRole};
use crate::workspace::Draft;

pub enum Submission {
    /// This process is to run the turn.
    New(Box<Runner>),
    /// The idempotency key belongs to a turn that is done, or that another process runs.
    Known(Box<Replay>),
}

impl Submission {
    fn known(store: &Store, key: TurnKey) -> Self {
        Self::Known(Box::new(Replay::new(store.clone(), key)))
    }

    /// The turn's record as it stands.
    pub fn record(&self) -> Result<Turn> {
        match self {
            Self::New(runner) => runner.record(),
            Self::Known(replay) => replay.record(),
        }
    }
}

/// Runs a turn to its end and gives its record, or gives the turn that its idempotency key stands for.
///
/// `observer` is shown each event once it is stored. An `Err` means that no turn was stored. Any later failure is the
/// record's `error`. This blocks, so call it from a thread that drives no async runtime.
pub fn run(vis: &Vis, input: TurnInput, options: &TurnOptions, cancel: &Cancel, observer: Observer) -> Result<Turn> {
    match submit(vis, input, options, cancel, None)? {
        Submission::New(runner) => Ok(runner.run(&cancel.child(), observer)),
        Submission::Known(replay) => match replay.record()? {
            turn if turn.status.is_final() => Ok(turn),
            _ => replay.follow(&mut |_| Ok(())),
        },
    }
}

pub(super) fn run_unobserved(vis: &Vis, input: TurnInput, options: &TurnOptions, cancel: &Cancel) -> Result<Turn> {
    run(vis, input, options, cancel, &mut |_| Ok(()))
}

/// Runs a turn on a thread of its own, and gives its record as soon as it is stored.
pub fn start(vis: &Vis, input: TurnInput, options: TurnOptions) -> Result<Turn> {
    let permit = vis.background().permit()?;
    let vis = vis.clone();
    let (sender, stored) = mpsc::channel();
    let work = move || {
        let _permit = permit;
        let cancel = vis.background().cancellation();
        match submit(&vis, input, &options, &cancel, None) {
            Ok(submission) => {
                let _ = sender.send(submission.record());
                if let Submission::New(runner) = submission {
                    runner.run(&cancel, &mut |_| Ok(()));
                }
            }
            Err(error) => drop(sender.send(Err(error))),
        }
    };
    let doing = || "cannot start the turn".into();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).or_kind(Kind::Io, doing)?;
    stored.recv().or_kind(Kind::Io, doing)?
}

/// Runs sub-agents for a caller that is no turn.
pub fn delegation(vis: &Vis, options: &TurnOptions, origin: &TurnOrigin, cancel: Cancel) -> Delegation {
    Delegation::new(vis, options.for_child(), origin.unattended("subagent"), cancel, run_unobserved)
}

/// Checks all that can be checked before a turn exists, then stores the turn. Without `on_timeout`, a turn whose time
/// runs out meanwhile ends as soon as it starts, unless it is still waiting for its key.
pub fn submit(
    vis: &Vis,
    mut input: TurnInput,
    options: &TurnOptions,
    cancel: &Cancel,
    on_timeout: Option<OnTimeout>,
) -> Result<Submission> {
    input.began.get_or_insert_with(Instant::now);
    options.check()?;
    read_named_inputs(vis, &mut input, options)?;
    // The hash is taken before redaction, so that it does not depend on which secrets are known.
    let idempotency = options.idempotency_key.clone().map(|key| Idempotency { key, request_hash: input.hash(options) });
    let store = match options.target() {
        Target::Ephemeral => Store::in_memory()?,
        Target::New | Target::Named(_) => vis.store()?,
        Target::Existing(_) | Target::Latest => vis.existing_store()?,
    };
    let submitter = Submitter { vis, input, options, idempotency, store, cancel, on_timeout };
    loop {
        if let Insertion::Done(submission) = submitter.try_once()? {
            return Ok(submission);
        }
    }
}

/// Reads the files, the schema and the agent that the options name.
fn read_named_inputs(vis: &Vis, input: &mut TurnInput, options: &TurnOptions) -> Result<()> {
    for path in &options.file {
        input.uploads.push(upload::from_file(path)?);
    }
    input.uploads.iter().try_for_each(upload::check_model_can_read)?;
    if let Some(schema) = &options.schema {
        input.schema = Some(read_schema(schema)?);
    }
    if let Some(branch) = &options.branch {
        vis.branch(Some(branch))?;
    }
    if let Some(name) = &options.agent {
        input.agent = Some(vis.agents(options.branch.as_deref())?.agent(name)?.clone());
    }
    Ok(())
}

struct Submitter<'a> {
    vis: &'a Vis,
    input: TurnInput,
    options: &'a TurnOptions,
    idempotency: Option<Idempotency>,
    store: Store,
    cancel: &'a Cancel,
    on_timeout: Option<OnTimeout<'a>>,
}

enum Insertion {
    Done(Submission),
    /// Another caller has changed which session the turn goes to since its environment was built. Nothing was stored.
    Retry,
}

impl Submitter<'_> {
    fn try_once(&self) -> Result<Insertion> {
        let Self { vis, input, options, store, .. } = self;
        // A valid earlier turn is answered from the store, with no need of a key or a model.
        let retried_in = match self.earlier_turn()? {
            EarlierTurn::Valid(key) => return Ok(Insertion::Done(Submission::known(store, key))),
            EarlierTurn::Failed(key) => Some(key.session()),
            EarlierTurn::None => None,
        };
        input.origin.budgets.iter().try_for_each(Budget::check)?;
        let named = target_session(vis, store, options.target())?;
        let session = retried_in.or(named);
        let session_id = session.map_or_else(|| Ok(new_id()), |key| store.session_id(key))?;
        let mut defaults = SessionDefaults::default();
        if let Some(key) = session {
            if input.attempt.is_none() && store.is_attempt(key)? {
                return Err(Error::new(
                    Kind::Usage,
                    format!("session {session_id} is an attempt at another session's turn"),
                )
                .with_hint(format!("go on from it in a copy, which `vis sessions fork {session_id}` makes")));
            }
            closing::recover(store, store.unfinished_turns(key)?)?;
            let prefix = store.prefix(key)?.map(|(prefix, _)| prefix);
            defaults.has_draft = prefix.as_ref().is_some_and(|prefix| prefix.is_draft)
                || Draft::open(vis.home(), &session_id)?.is_some();
            // A failed turn that names no session is tried again with today's default model.
            defaults.model = prefix.filter(|_| named.is_some()).map(|prefix| prefix.chosen_model);
        }

        let settings = match &input.origin.inherited.extensions {
            Some((_, of_parent)) => of_parent.clone(),
            None => self.load_settings(session, Vec::new())?,
        };
        let explained = |error| with_warnings(error, &settings);
        let config = Arc::new(TurnConfig::resolve(vis, input, options, defaults, &settings).map_err(explained)?);
        let workspace = self.in_time(&config, || draft::open_workspace(vis, &config, store, session, &session_id))?;
        let env = self.in_time(&config, || self.build_env(&config, &workspace, session, &session_id, &settings));
        let insertion = env.map_err(explained).and_then(|env| store.write(|| self.insert(env, session, &session_id)));

        let runner = if let Ok(Insertion::Done(Submission::New(runner))) = &insertion { Some(runner) } else { None };
        // The turns ahead in the queue need the draft first.
        if !runner.is_some_and(|runner| runner.has_started()) {
            workspace.release();
        }
        if runner.is_none() && session.is_none() && workspace.draft.is_some() {
            let _ = Draft::remove(vis.home(), &session_id);
        }
        insertion
    }

    fn earlier_turn(&self) -> Result<EarlierTurn> {
        earlier_turn(self.vis, &self.store, self.options.target(), self.idempotency.as_ref())
    }

    fn in_time<T>(&self, config: &TurnConfig, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.on_timeout {
            Some(on_timeout) => before_start(config.limits.deadline, on_timeout, work),
            None => work(),
        }
    }

    fn load_settings(&self, session: Option<SessionKey>, declared: Vec<Declaration>) -> Result<Settings> {
        let settings = turn_settings(self.vis, self.options, session.map(|key| (&self.store, key)), declared)?;
        Ok(settings.withholding(self.input.origin.withheld_variables))
    }

    fn build_env(
        &self,
        config: &Arc<TurnConfig>,
        workspace: &TurnWorkspace,
        session: Option<SessionKey>,
        session_id: &str,
        settings: &Settings,
    ) -> Result<TurnEnv> {
        let Self { vis, input, options, store, .. } = self;
        let loader = ExtensionLoader::new(vis, config, workspace);
        let loaded = match &input.origin.inherited.extensions {
            Some(of_parent) => loader.inherit(of_parent),
            None => loader.load(settings.clone(), |declared| self.load_settings(session, declared))?,
        };
        let served = ServedSession { id: session_id.into(), sessions: Sessions::in_store(vis, store.clone()) };
        let tools = TurnTools::new(vis, config.clone(), workspace.clone(), loaded, Some(served), run_unobserved)?;
        // `on_timeout` watches over all of this work, where there is one.
        let deadline = config.limits.deadline.filter(|_| self.on_timeout.is_none());
        let limits = StartLimits { cancel: self.cancel, deadline };
        let mut env = TurnEnv::new(input, &[&options.title, &options.goal, &options.display_text], tools, limits)?;
        env.attempts = AttemptPlan::new(input, options, &env.tools, env.model(), run_unobserved)?;
        Ok(env)
    }

    /// Looks the session and the key up again, under the write lock, for callers that race.
    fn insert(&self, env: TurnEnv, expected: Option<SessionKey>, session_id: &str) -> Result<Insertion> {
        let store = &self.store;
        let (failed, session) = match self.earlier_turn()? {
            EarlierTurn::Valid(key) => return Ok(Insertion::Done(Submission::known(store, key))),
            EarlierTurn::Failed(key) => (Some(key), Some(key.session())),
            // `-c` keeps the session that it found first, or busy neighbours could keep it from ever starting.
            EarlierTurn::None if self.options.latest => (None, expected),
            EarlierTurn::None => (None, target_session(self.vis, store, self.options.target())?),
        };
        let session = match session {
            None if expected.is_none() => store.insert_session(&self.new_session(&env, session_id))?,
            Some(key) if store.session_id(key).is_ok_and(|id| id == session_id) => key,
            _ => return Ok(Insertion::Retry),
        };
        let turn_id = match failed {
            // A turn that is tried again keeps its id, and takes a new place at the end of its session.
            Some(failed) => {
                store.set_aside(failed, TurnRole::Retried)?;
                store.turn_summary(failed)?.turn_id
            }
            None => new_id(),
        };
        let held = queue::start_or_queue(store, &env, self.insert_turn(&env, session, turn_id)?)?;
        Ok(Insertion::Done(Submission::New(Box::new(Runner::new(store.clone(), env, held)))))
    }

    fn new_session(&self, env: &TurnEnv, id: &str) -> Session {
        let display_text = env.redacted(&self.options.display_text);
        let filenames = env.uploads.iter().map(|upload| upload.original.filename.as_str());
        let mut titles = display_text.as_deref().into_iter().chain([&*env.prompt]).chain(filenames).map(title_from);
        let now = now_ms();
        Session {
            id: id.into(),
            name: self.options.name.clone(),
            channel: self.input.origin.channel.clone(),
            parent_id: self.input.origin.inherited.parent_session_id.clone(),
            title: titles.find(|title| !title.is_empty()).unwrap_or_default(),
            workspace: self.vis.workspace_name(),
            created_at: now,
            modified_at: now,
            ..Session::default()
        }
    }

    fn insert_turn(&self, env: &TurnEnv, session: SessionKey, turn_id: String) -> Result<TurnKey> {
        let Self { vis, input, options, store, .. } = self;
        let (title, goal) = (env.redacted(&options.title), env.redacted(&options.goal));
        store.describe_session(session, title.as_deref(), goal.as_deref(), options.group.as_deref())?;
        let now = now_ms();
        // `-c` must not land in the session of a sub-agent or an attempt.
        match input.origin.inherited.depth {
            0 if input.attempt.is_none() => store.mark_session_run(session, &vis.workspace_name(), now)?,
            _ => store.touch_session(session, now)?,
        }
        let model = env.providers.main.model();
        let turn = Turn {
            turn_id,
            request: env.prompt.clone(),
            display_text: env.redacted(&options.display_text),
            client_id: options.client_id.clone(),
            provider: model.provider.clone(),
            model: model.id.clone(),
            created_at: now,
            ..Turn::default()
        };
        let stored = StoredTurn { turn, idempotency: self.idempotency.clone(), standing: TurnRole::Own };
        let key = store.insert_turn(session, &stored)?;
        for upload in &env.uploads {
            store.add_attachment(session, Some(key), upload, Audience::Both)?;
        }
        Ok(key)
    }
}

/// The window of the model that a new session would ask, where that is known without loading extensions.
pub fn context_window(vis: &Vis, options: &TurnOptions) -> Option<u64> {
    let settings = turn_settings(vis, options, None, Vec::new()).ok()?;
    let name = chosen_model(vis, options)?.name;
    provider::open(&name, &settings, &provider::Options::default()).ok()?.model().context_window
}

/// A turn that cannot start has no record to warn in, yet a setting that was ignored is often the cause.
fn with_warnings(error: Error, settings: &Settings) -> Error {
    let lines: Vec<_> = error.hint.iter().chain(settings.warnings()).map(String::as_str).collect();
    Error { hint: (!lines.is_empty()).then(|| lines.join("\n")), ..error }
}
