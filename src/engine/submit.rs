//! Takes a request into the store: finds or makes its session, and starts or queues its turn.

use std::time::Instant;

use super::plan::Plan;
use super::runner::{Entry, Runner};
use super::settings::with_warnings;
use super::tools::Toolkit;
use super::watchdog::{OnTimeout, with_deadline};
use super::{Budget, Engine, Replay, Target, TurnRequest, closing, upload};
use crate::protocol::{Audience, Error, Kind, Result, Session, Status, Turn, new_id, now_ms, title_from};
use crate::store::{Idempotency, SessionKey, Standing, Store, StoredTurn, TurnKey};
use crate::workspace::Draft;

pub enum Submission {
    /// This process is to run the turn.
    New(Box<Runner>),
    /// The idempotency key belongs to a turn that is done, or that another process runs.
    Known(Box<Replay>),
}

/// What an idempotency key says of a request.
enum Precedent {
    None,
    /// Completed, or still under way.
    Stands(TurnKey),
    Failed(TurnKey),
}

impl Engine {
    /// For a process that has other turns to run. If this one's time runs out meanwhile, it ends as soon as it starts.
    pub fn submit(&self, request: TurnRequest) -> Result<Submission> {
        self.submit_in_time(request, &|_| {})
    }

    /// Checks all that can be checked before a turn exists, then stores the turn.
    pub fn submit_in_time(&self, mut request: TurnRequest, on_timeout: OnTimeout) -> Result<Submission> {
        request.began.get_or_insert_with(Instant::now);
        request.uploads.iter().try_for_each(upload::check_model_can_read)?;
        // Taken before redaction, so that it does not depend on which secrets are known.
        let idempotency = request.idempotency_key.clone().map(|key| Idempotency { key, request_hash: request.hash() });
        request.branch.as_deref().map(|given| self.branch(Some(given))).transpose()?;
        let request = match request.agent.clone() {
            Some(name) => {
                self.roster(request.branch.as_deref()).and_then(|roster| Ok(request.for_agent(roster.agent(&name)?)))?
            }
            None => request,
        };
        let store = self.store_for(&request.target)?;
        // A turn that stands is answered from the store, with no need of a key or a model.
        let retried_session = match self.precedent(&store, &request.target, idempotency.as_ref())? {
            Precedent::Stands(key) => return Ok(Submission::known(store, key)),
            Precedent::Failed(key) => Some(key.session()),
            Precedent::None => None,
        };
        request.budgets.iter().try_for_each(Budget::check)?;
        let session = self.target_session(&store, &request.target)?;
        let owner = retried_session.or(session);
        owner.map_or(Ok(()), |session| closing::recover(&store, store.unfinished_turns(session)?))?;
        let load = |declared| self.turn_settings(declared, &store, owner, &request);
        let settings = load(Vec::new())?;
        let model = session.map(|session| store.prefix(session)).transpose()?.flatten().map(|it| it.0.chosen_model);
        let mut session = owner;
        loop {
            let deadline = request.deadline(&settings);
            let site = with_deadline(deadline, on_timeout, || self.site(&store, session, &request, &settings))?;
            let new_draft = (session.is_none() && site.draft.is_some()).then(|| site.session_id.clone());
            let taken = site.clone();
            let plan = with_deadline(deadline, on_timeout, || {
                let tools = Toolkit::new(self, &request, &site, &settings, load)?;
                Plan::new(request.clone(), tools, model.clone(), site)
            });
            let plan = plan.map_err(|error| with_warnings(error, &settings));
            let entered = plan.and_then(|plan| self.enter(&store, plan, &idempotency));
            // The turns ahead in the queue need the draft first.
            if !matches!(&entered, Ok(Ok(Submission::New(runner))) if runner.has_started()) {
                taken.end();
            }
            if let Some(id) = new_draft.filter(|_| !matches!(entered, Ok(Ok(Submission::New(_))))) {
                let _ = Draft::remove(&self.home, &id);
            }
            match entered? {
                Ok(submission) => return Ok(submission),
                Err(other) => session = Some(other),
            }
        }
    }

    /// All is looked up again under the write lock, for callers that race. If the turn's session has
    /// become one that works in other files than the plan does, nothing is stored and that session is given.
    fn enter(
        &self,
        store: &Store,
        plan: Plan,
        idempotency: &Option<Idempotency>,
    ) -> Result<Result<Submission, SessionKey>> {
        store.write(|| {
            let (failed, session) = match self.precedent(store, &plan.request.target, idempotency.as_ref())? {
                Precedent::Stands(key) => return Ok(Ok(Submission::known(store.clone(), key))),
                Precedent::Failed(key) => (Some(key), Some(key.session())),
                Precedent::None => (None, self.target_session(store, &plan.request.target)?),
            };
            if let Some(session) = session
                && let id = store.session_id(session)?
                && id != plan.site.session_id
                && (plan.site.draft.is_some() || Draft::open(&self.home, &id)?.is_some())
            {
                return Ok(Err(session));
            }
            let session = session.map_or_else(|| store.insert_session(&self.new_session(&plan)), Ok)?;
            let turn_id = failed.map_or_else(|| Ok(new_id()), |failed| make_way(store, failed))?;
            let entry =
                Entry::new(store, &plan, self.insert_turn(store, &plan, session, turn_id, idempotency.clone())?)?;
            Ok(Ok(Submission::New(Box::new(Runner::new(store.clone(), plan, entry)))))
        })
    }

    fn target_session(&self, store: &Store, target: &Target) -> Result<Option<SessionKey>> {
        let workspace = self.workspace_name();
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

    fn precedent(&self, store: &Store, target: &Target, given: Option<&Idempotency>) -> Result<Precedent> {
        let Some(Idempotency { key: name, request_hash }) = given else { return Ok(Precedent::None) };
        // Most keys are new, and finding that needs no lock.
        if store.turn_with_idempotency_key(name)?.is_none() {
            return Ok(Precedent::None);
        }
        store.write(|| {
            let Some(key) = store.turn_with_idempotency_key(name)? else { return Ok(Precedent::None) };
            closing::recover(store, store.unfinished_turns(key.session())?)?;
            let StoredTurn { turn, idempotency, .. } = store.stored_turn(key)?;
            let is_same_session = match target {
                Target::Existing(_) | Target::Named(_) => self.target_session(store, target)? == Some(key.session()),
                Target::New | Target::Ephemeral | Target::Latest => true,
            };
            if !is_same_session || idempotency.is_none_or(|known| known.request_hash != *request_hash) {
                let message = format!("the idempotency key `{name}` was used for another request");
                return Err(Error::new(Kind::Usage, message)
                    .with_hint(format!("use a new key; `vis sessions read {}` shows that request", turn.session_id)));
            }
            Ok(match turn.status {
                Status::Queued | Status::Running | Status::Completed => Precedent::Stands(key),
                Status::Failed | Status::Interrupted | Status::Cancelled => Precedent::Failed(key),
            })
        })
    }

    fn new_session(&self, Plan { request, site, .. }: &Plan) -> Session {
        let filenames = request.uploads.iter().map(|upload| upload.original.filename.as_str());
        let mut titles =
            request.display_text.as_deref().into_iter().chain([&*request.prompt]).chain(filenames).map(title_from);
        let now = now_ms();
        Session {
            id: site.session_id.clone(),
            name: if let Target::Named(name) = &request.target { Some(name.clone()) } else { None },
            channel: request.channel.clone(),
            parent_id: request.lineage.parent_id.clone(),
            title: titles.find(|title| !title.is_empty()).unwrap_or_default(),
            workspace: self.workspace_name(),
            created_at: now,
            modified_at: now,
            ..Session::default()
        }
    }

    fn insert_turn(
        &self,
        store: &Store,
        plan: &Plan,
        session: SessionKey,
        turn_id: String,
        idempotency: Option<Idempotency>,
    ) -> Result<TurnKey> {
        let (request, model, now) = (&plan.request, plan.provider.model(), now_ms());
        store.describe_session(session, request.title.as_deref(), request.goal.as_deref(), request.group.as_deref())?;
        // `-c` must not land in a sub-agent's session.
        match request.lineage.depth {
            0 => store.mark_session_run(session, &self.workspace_name(), now)?,
            _ => store.touch_session(session, now)?,
        }
        let turn = Turn {
            turn_id,
            request: request.prompt.clone(),
            display_text: request.display_text.clone(),
            client_id: request.client_id.clone(),
            provider: model.provider.clone(),
            model: model.id.clone(),
            created_at: now,
            ..Turn::default()
        };
        let key = store.insert_turn(session, &StoredTurn { turn, idempotency, standing: Standing::Own })?;
        for upload in &request.uploads {
            store.add_attachment(session, Some(key), upload, Audience::Both)?;
        }
        Ok(key)
    }
}

/// A turn that is tried again keeps its id, which this gives, and takes a new place at the end of its session.
fn make_way(store: &Store, failed: TurnKey) -> Result<String> {
    store.set_aside(failed, Standing::Retried)?;
    Ok(store.turn_summary(failed)?.turn_id)
}

impl Submission {
    fn known(store: Store, key: TurnKey) -> Self {
        Self::Known(Box::new(Replay::new(store, key)))
    }

    /// The turn's record as it stands.
    pub fn record(&self) -> Result<Turn> {
        match self {
            Self::New(runner) => runner.record(),
            Self::Known(replay) => replay.record(),
        }
    }
}
