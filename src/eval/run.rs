//! Checks each task before any work, runs its turns, and judges them.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use super::plan::{Plan, PlannedTask};
use super::record::{Evaluation, Outcome, Run, TaskRecord, TaskStatus};
use super::time_limits::{first_check_limit, later_check_limit, outage_at_timeout};
use super::transcript::Judgement;
use crate::app::Vis;
use crate::batch::{self, Refusals};
use crate::protocol::{Cancel, EmptyFolder, Error, FileChange, Kind, Result, Status, Turn};
use crate::session::follow::Observer;
use crate::session::{Sessions, changes_to_redo};
use crate::turn::{self, CheckOutcome, FinalCheck, TurnInput, TurnOptions};
use crate::workspace::Draft;

/// Is told of an evaluation's progress, from any of its threads.
pub trait Watcher: Sync {
    fn task_checked(&self, task: &TaskRecord);
    /// Calls `run` with an observer of the turn's events.
    fn watch_turn(&self, label: &str, run: &mut dyn FnMut(Observer) -> Result<Turn>) -> Result<Turn>;
    fn run_ended(&self, label: &str, run: &Run);
}

pub struct Evaluator<'a> {
    vis: &'a Vis,
    plan: &'a Plan,
    cancel: &'a Cancel,
    watcher: &'a dyn Watcher,
    sessions: Sessions,
    refusals: Refusals,
}

/// One run that is to be made.
#[derive(Clone, Copy)]
struct Place {
    task: usize,
    variant: usize,
    repeat: u32,
}

/// What the store has of a run.
enum Earlier {
    Judged(Turn, Outcome),
    /// The evaluation ended between the turn and its final check.
    Unjudged(Turn),
    /// The idempotency key of its next try.
    None(String),
}

/// What the check before any work has shown of a task.
struct CheckedTask {
    record: TaskRecord,
    before: CheckOutcome,
}

impl<'a> Evaluator<'a> {
    pub fn new(vis: &'a Vis, plan: &'a Plan, cancel: &'a Cancel, watcher: &'a dyn Watcher) -> Result<Self> {
        Ok(Self { vis, plan, cancel, watcher, sessions: Sessions::open_or_create(vis)?, refusals: Refusals::default() })
    }

    /// `width` is how many checks or runs go on at once.
    pub fn run(self, width: usize) -> Result<Evaluation> {
        let plan = self.plan;
        Draft::remove_orphans(self.vis.home(), |id| !self.sessions.find(id).is_err_and(|it| it.kind == Kind::NotFound));
        plan.faults.iter().for_each(|task| self.watcher.task_checked(task));
        let checked = self.in_parallel(plan.tasks.len(), width, |task| self.check_task(task))?;
        let unchecked =
            |task: &PlannedTask| CheckedTask { record: task.record.clone(), before: CheckOutcome::default() };
        let checked: Vec<_> =
            checked.into_iter().zip(&plan.tasks).map(|(it, task)| it.unwrap_or(unchecked(task))).collect();

        let counted = (0..checked.len()).filter(|&task| checked[task].record.status == TaskStatus::Counted);
        let places: Vec<_> = counted.flat_map(|task| self.places(task)).collect();
        let runs = self.in_parallel(places.len(), width, |index| {
            let place = places[index];
            let run = self.make_run(place, &checked[place.task].before);
            self.watcher.run_ended(&self.label(place), &run);
            run
        })?;
        let mut tasks: Vec<_> = checked.into_iter().map(|task| task.record).collect();
        for (place, run) in places.into_iter().zip(runs) {
            // After a signal this starts nothing, and still finds what is finished.
            tasks[place.task].runs.push(run.unwrap_or_else(|| self.make_run(place, &CheckOutcome::default())));
        }
        tasks.extend(plan.faults.iter().cloned());
        tasks.sort_by_key(|task| task.line);
        let mut evaluation = Evaluation::new(plan.names.iter().cloned().zip(plan.fingerprints.clone()), tasks);
        evaluation.shard = plan.shard.map(|shard| [shard.number, shard.count]);
        evaluation.error = self.cancel.check().err().or_else(|| stop_of(&evaluation));
        Ok(evaluation)
    }

    /// None for each index that a signal has kept from its work.
    fn in_parallel<T: Send + Sync>(
        &self,
        count: usize,
        width: usize,
        work: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
        batch::run_jobs(0..count, width, self.cancel, |index| _ = results[index].set(work(index)))?;
        Ok(results.into_iter().map(OnceLock::into_inner).collect())
    }

    /// The variants take turns, so that an evaluation that ends early has treated them alike.
    fn places(&self, task: usize) -> impl Iterator<Item = Place> + use<> {
        let variants = self.plan.names.len();
        (1..=self.plan.repeat).flat_map(move |repeat| (0..variants).map(move |variant| Place { task, variant, repeat }))
    }

    fn label(&self, Place { task, variant, repeat }: Place) -> String {
        let number = if self.plan.repeat > 1 { format!(" #{repeat}") } else { String::new() };
        format!("{} {}{number}", self.plan.tasks[task].record.id, self.plan.names[variant])
    }

    fn check_task(&self, index: usize) -> CheckedTask {
        let task = &self.plan.tasks[index];
        let mut checked = CheckedTask { record: task.record.clone(), before: CheckOutcome::default() };
        if !self.places(index).all(|place| matches!(self.earlier(place), Ok(Earlier::Judged(..)))) {
            let record = &mut checked.record;
            let outcome = self.final_check(task, Vec::new(), Vec::new(), first_check_limit(task.timeout(self.vis)));
            match outcome.and_then(|it| it.if_it_ran(|program| task.task.may_ask_for(program))) {
                Ok(outcome) if outcome.failure.is_none() => record.status = TaskStatus::AlreadyPassing,
                Ok(outcome) => checked.before = outcome,
                Err(_) if self.cancel.reason().is_some() => {}
                Err(error) => (record.status, record.error) = (TaskStatus::Fault, Some(error)),
            }
        }
        self.watcher.task_checked(&checked.record);
        checked
    }

    fn final_check(
        &self,
        planned: &PlannedTask,
        changes: Vec<FileChange>,
        folders: Vec<EmptyFolder>,
        time_limit: Duration,
    ) -> Result<CheckOutcome> {
        let PlannedTask { task, origin, .. } = planned;
        FinalCheck { options: &task.options, origin, hidden: &task.hidden.files, time_limit }.run(
            self.vis,
            changes,
            folders,
            self.cancel,
        )
    }

    /// A try that was cut short has left changes in its session, so each try has a key and a session of its own.
    fn earlier(&self, Place { task, variant, repeat }: Place) -> Result<Earlier> {
        let mut number = 0;
        loop {
            number += 1;
            let key = format!("eval:{}:{repeat}:{number}", self.plan.tasks[task].ways[variant].key);
            let turn = self.sessions.turn_with_idempotency_key(&key)?;
            let Some(turn) = turn.filter(|turn| turn.status.is_final()) else { return Ok(Earlier::None(key)) };
            let judgement = Judgement::load(&self.sessions.find(&turn.session_id)?)?;
            if judgement.is_none() {
                // A process that was killed may have left it.
                let _ = Draft::remove(self.vis.home(), &turn.session_id);
            }
            match judgement {
                Some(judgement) if judgement.outcome.is_counted() => {
                    return Ok(Earlier::Judged(turn, judgement.outcome));
                }
                None if uncounted(&turn).is_none() && self.outage(&turn).is_none() => {
                    return Ok(Earlier::Unjudged(turn));
                }
                _ => {}
            }
        }
    }

    fn outage(&self, turn: &Turn) -> Option<Error> {
        outage_at_timeout(turn, &self.sessions.attempts_of(turn).unwrap_or_default())
    }

    fn make_run(&self, place: Place, before: &CheckOutcome) -> Run {
        let unstarted = Run {
            name: self.plan.names[place.variant].clone(),
            repeat: place.repeat,
            outcome: Outcome::Left,
            session_id: None,
            model: None,
            steps: 0,
            cost_usd: None,
            duration_ms: 0,
            error: None,
            replayed: false,
        };
        let task = &self.plan.tasks[place.task];
        let ended = self.earlier(place).and_then(|earlier| match earlier {
            Earlier::Judged(turn, outcome) => Ok((Ok(outcome), turn, true)),
            Earlier::Unjudged(turn) => Ok((self.judge(task, before, &turn, None), turn, true)),
            Earlier::None(key) => {
                let (turn, outcome) = self.run_turn(place, key, before)?;
                Ok((self.judge(task, before, &turn, outcome), turn, false))
            }
        });
        let (judged, turn, replayed) = match ended {
            Ok(ended) => ended,
            Err(error) => return Run { outcome: outcome_of_error(&error), error: Some(error), ..unstarted },
        };
        let (outcome, error) = match judged {
            Ok(Outcome::Outage) => (Outcome::Outage, self.outage(&turn).or(turn.error.clone())),
            Ok(outcome) => (outcome, turn.error.clone()),
            Err(error) => (outcome_of_error(&error), Some(error)),
        };
        let (steps, cost_usd) = self.spending(&turn).unwrap_or((turn.iteration_count, None));
        let (model, duration_ms) = (Some(turn.model_name()), turn.duration_ms.unwrap_or(0));
        Run {
            outcome,
            session_id: Some(turn.session_id),
            model,
            steps,
            cost_usd,
            duration_ms,
            error,
            replayed,
            ..unstarted
        }
    }

    /// Gives the turn, and its outcome if it is not to be counted.
    fn run_turn(&self, place: Place, key: String, before: &CheckOutcome) -> Result<(Turn, Option<Outcome>)> {
        let planned = &self.plan.tasks[place.task];
        let options =
            TurnOptions { idempotency_key: Some(key), ..options_for(planned, place.variant, before, self.vis) };
        self.cancel.check()?;
        self.refusals.stop_of(&options.model).map_or(Ok(()), Err)?;
        let turn = self.watcher.watch_turn(&self.label(place), &mut |observer| {
            let input = TurnInput { origin: planned.origin.clone(), ..planned.task.input.clone() };
            turn::run(self.vis, input, &options, self.cancel, observer)
        });
        self.refusals.note(options.model, batch::error_of(&turn));
        let turn = turn?;
        let _ = Draft::remove(self.vis.home(), &turn.session_id);
        let outcome = match turn.error.as_ref().map(|error| error.kind) {
            Some(Kind::Timeout) if self.outage(&turn).is_some() => Some(Outcome::Outage),
            Some(Kind::MaxCost) if planned.origin.budgets.iter().any(|budget| budget.check().is_err()) => {
                Some(Outcome::Left)
            }
            _ => uncounted(&turn),
        };
        Ok((turn, outcome))
    }

    /// After an `Err` the turn stays unjudged, and a later evaluation repeats only its final check.
    fn judge(
        &self,
        task: &PlannedTask,
        before: &CheckOutcome,
        turn: &Turn,
        uncounted: Option<Outcome>,
    ) -> Result<Outcome> {
        let session = self.sessions.find(&turn.session_id)?;
        let outcome = uncounted.unwrap_or(Outcome::Failed);
        let mut judgement = Judgement { outcome, attempt: None, failure: None, restored: Vec::new() };
        // Attempts are held to the turn's own check, which the hidden files may overrule.
        if !task.task.hidden.files.is_empty() && turn.attempts.iter().all(|it| it.status != Status::Completed) {
            judgement.attempt = turn.attempts.last().map(|attempt| attempt.session_id.clone());
        }
        let worker = self.sessions.find(judgement.attempt.as_ref().unwrap_or(&turn.session_id))?;
        let (changes, folders) = if uncounted.is_some() { Default::default() } else { changes_to_redo(&worker)? };
        // With no changes the check is known to fail.
        if !changes.is_empty() || !folders.is_empty() {
            self.cancel.check()?;
            let time_limit = later_check_limit(task.timeout(self.vis), before.took);
            let CheckOutcome { failure, restored, .. } = self.final_check(task, changes, folders, time_limit)?;
            let outcome = if failure.is_none() { Outcome::Passed } else { Outcome::Failed };
            judgement = Judgement { outcome, failure, restored, ..judgement };
        }
        judgement.save(&session).map(|()| judgement.outcome)
    }

    /// The steps and the cost of a turn with its attempts and sub-agents.
    fn spending(&self, turn: &Turn) -> Result<(u32, Option<f64>)> {
        let delegated = self.sessions.find(&turn.session_id)?.subagent_turns()?;
        let attempts = self.sessions.attempts_of(turn)?;
        // A turn has the cost of all its attempts, but the steps of one.
        let own = if attempts.is_empty() { std::slice::from_ref(turn) } else { &attempts[..] };
        let paid = delegated.iter().filter(|turn| turn.iteration_count > 0).chain([turn]);
        Ok((delegated.iter().chain(own).map(|turn| turn.iteration_count).sum(), paid.map(|turn| turn.cost_usd).sum()))
    }
}

/// The turn's own check runs without the hidden files, and must not lead the model away from passing with them.
fn options_for(planned: &PlannedTask, variant: usize, before: &CheckOutcome, vis: &Vis) -> TurnOptions {
    let (mut options, hidden) = (planned.ways[variant].options.clone(), &planned.task.hidden.files);
    options.verify_first &= hidden.is_empty();
    let (root, cwd) = (vis.workspace().root(), vis.workspace().cwd());
    let from_cwd =
        before.replaced.iter().filter_map(|path| Some(root.join(path).strip_prefix(cwd).ok()?.to_str()?.to_owned()));
    options.verify_may_change.extend(from_cwd.map(|path| globset::escape(&path)));
    if before.added.iter().any(|path| options.verify.iter().any(|command| names(command, path))) {
        options.verify_rounds.get_or_insert(0);
    }
    options
}

/// Whether `command` has the last part of `path`, with its ending as for a file, or without it as for a module.
fn names(command: &str, path: &Path) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
    let stands_alone = |name: &str| {
        let mut places = command.match_indices(name).map(|(at, _)| (&command[..at], &command[at + name.len()..]));
        places.any(|(before, after)| !before.ends_with(is_in_name) && !after.starts_with(is_in_name))
    };
    path.file_stem().and_then(|stem| stem.to_str()).is_some_and(stands_alone)
}

/// The outcome of a turn whose end says nothing of the model. None for one that the final check decides.
fn uncounted(turn: &Turn) -> Option<Outcome> {
    let error = turn.error.as_ref()?;
    match (error.kind, outcome_of_error(error)) {
        (Kind::MaxCost, _) => None,
        (_, outcome @ (Outcome::Outage | Outcome::Left)) => Some(outcome),
        (Kind::Store, _) => Some(Outcome::Fault),
        // Once the model has acted, it may have caused these itself.
        (Kind::Io | Kind::Usage | Kind::Extension | Kind::RequestRejected | Kind::NotFound, _) => {
            (turn.iteration_count == 0).then_some(Outcome::Fault)
        }
        _ => None,
    }
}

/// For an error that has kept a run from being judged.
fn outcome_of_error(error: &Error) -> Outcome {
    match error.kind {
        Kind::MissingCredentials
        | Kind::RejectedCredentials
        | Kind::ProviderUnavailable
        | Kind::ProviderTimeout
        | Kind::StreamCut
        | Kind::RateLimited
        | Kind::QuotaExhausted => Outcome::Outage,
        Kind::Cancelled | Kind::Terminated | Kind::OutputClosed | Kind::Interrupted | Kind::MaxCost => Outcome::Left,
        _ => Outcome::Fault,
    }
}

/// A missing or refused key, or else the limit on cost, if one has kept runs from being counted.
fn stop_of(evaluation: &Evaluation) -> Option<Error> {
    let errors = || evaluation.runs().filter(|run| !run.outcome.is_counted()).filter_map(|run| run.error.as_ref());
    let of_key = errors().find(|error| matches!(error.kind, Kind::MissingCredentials | Kind::RejectedCredentials));
    of_key.or_else(|| errors().find(|error| error.kind == Kind::MaxCost)).cloned()
}
