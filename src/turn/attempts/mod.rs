//! `--attempts` and `--escalate`: a turn that has other turns do its work, and takes the result of the first that passes.
//!
//! Each attempt is an ordinary turn in a fork of the session, with a draft of its own.

mod account;
mod record;
mod round;
mod winner;

use self::round::{Ending, Round};
use super::attempt_plan::AttemptPlan;
use super::env::TurnEnv;
use super::recorder::Recorder;
use crate::agent::Budget;
use crate::protocol::{Cancel, Error, Kind, Result};
use crate::session::attempts::remove_draft;

pub(super) async fn run(recorder: &Recorder<'_>, env: &TurnEnv, plan: &AttemptPlan, cancel: &Cancel) -> Result<()> {
    let mut failed = Vec::new();
    let mut models = plan.models.iter().peekable();
    while let Some(model) = models.next() {
        let (input, options) = plan.attempt(recorder, &env.tools, model.as_deref(), account::of(&failed))?;
        let title = {
            let state = recorder.state();
            state.store.session(state.key.session())?.title
        };
        let mut endings = Round::start(recorder, env, plan, &input, &options, cancel)?.finish().await;
        let winner = endings.extract_if(.., |ending| ending.error().is_none()).next();
        for ending in &endings {
            remove_draft(env.tools.vis.home(), &ending.session_id);
        }
        if let Some(Ending { result: Ok(turn), key, .. }) = winner {
            return winner::adopt(recorder, &env.tools, key, &title, turn);
        }

        // A limit that was reached explains the end of the turn, and a failure of the work says more than an outage.
        endings.sort_by_key(|ending| ending.error().map(|error| (!is_limit(error), !is_escalated(error))));
        let spent = || env.config().budgets.iter().try_for_each(Budget::check).err();
        let stop = match (cancel.check(), endings[0].error()) {
            (Err(cancelled), _) => Some(cancelled),
            (_, Some(error)) if is_escalated(error) && models.peek().is_some() => spent(),
            // An attempt knows only its own part of the cost.
            (_, Some(error)) if error.kind == Kind::MaxCost => spent().or(Some(error.clone())),
            (_, error) => error.cloned(),
        };
        if let Some(error) = stop {
            return Err(record::adopt_failure(recorder, &endings[0], error));
        }
        failed.extend(endings.into_iter().filter_map(|ending| ending.result.ok()));
    }
    unreachable!("the last model's failure ends the turn")
}

/// Whether another model may do better. An outage or a wrong key is no verdict on the model.
fn is_escalated(error: &Error) -> bool {
    use Kind::{ContextOverflow, InvalidReply, MaxSteps, Refusal, ReplyTruncated, Stuck};
    error.kind.exit_code() == 6
        || matches!(error.kind, Stuck | MaxSteps | InvalidReply | ReplyTruncated | Refusal | ContextOverflow)
}

/// The limits that all attempts share.
fn is_limit(error: &Error) -> bool {
    matches!(error.kind, Kind::MaxCost | Kind::Timeout)
}
