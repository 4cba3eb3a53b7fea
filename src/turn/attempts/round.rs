//! The attempts of one model, side by side, each on a thread of its own.

use std::thread::JoinHandle;

use tokio::sync::mpsc;

use crate::app::STACK_BYTES;
use crate::protocol::{
    AttemptRecord, Cancel, CancelReason, Context, Error, EventBody, EventSink, Kind, Result, Status, Turn,
};
use crate::session::attempts::add_up;
use crate::session::fork_for_attempt;
use crate::store::SessionKey;
use crate::turn::attempt_plan::AttemptPlan;
use crate::turn::env::TurnEnv;
use crate::turn::recorder::Recorder;
use crate::turn::{TurnInput, TurnOptions};

pub(super) struct Ending {
    /// The attempt's place in the record's list.
    index: usize,
    pub key: SessionKey,
    pub session_id: String,
    /// An `Err` if the attempt could not start.
    pub result: Result<Turn>,
}

impl Ending {
    pub fn error(&self) -> Option<&Error> {
        self.result.as_ref().map_or_else(Some, |turn| turn.error.as_ref())
    }
}

pub(super) struct Round<'a, 'r> {
    recorder: &'a Recorder<'r>,
    cancel: Cancel,
    threads: Vec<JoinHandle<()>>,
    endings: mpsc::UnboundedReceiver<Ending>,
}

impl<'a, 'r> Round<'a, 'r> {
    pub fn start(
        recorder: &'a Recorder<'r>,
        env: &TurnEnv,
        plan: &AttemptPlan,
        input: &TurnInput,
        options: &TurnOptions,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (sender, endings) = mpsc::unbounded_channel();
        let mut round = Self { recorder, cancel: cancel.child(), threads: Vec::new(), endings };
        let model = options.model.as_deref().unwrap_or_default();
        for (index, key, session_id) in add_sessions(recorder, model, plan.count)? {
            recorder.stream(EventBody::notice("attempt", format!("attempt {} began: {model}", index + 1)));
            let options = TurnOptions { session: Some(session_id.clone()), ..options.clone() };
            let (vis, input, run_turn) = (env.tools.vis.clone(), input.clone(), plan.run_turn);
            let (cancel, sender) = (round.cancel.clone(), sender.clone());
            let work = move || {
                let result = run_turn(&vis, input, &options, &cancel);
                let _ = sender.send(Ending { index, key, session_id, result });
            };
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
            round.threads.push(thread.or_kind(Kind::Io, || "cannot start an attempt".into())?);
        }
        Ok(round)
    }

    /// Cancels the others once one has passed, and gives them all in the order that they ended.
    pub async fn finish(mut self) -> Vec<Ending> {
        let mut endings = Vec::new();
        while let Some(ending) = self.endings.recv().await {
            if ending.error().is_none() {
                self.cancel.cancel(CancelReason::Interrupt);
            }
            self.report(&ending);
            endings.push(ending);
        }
        for thread in self.threads.drain(..) {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        endings
    }

    fn report(&self, ending: &Ending) {
        let outcome = match ending.error() {
            None => "passed".into(),
            Some(error) if error.kind == Kind::Cancelled => "was cancelled".into(),
            Some(error) => {
                format!("failed: {}", error.message.lines().next().unwrap_or_default().trim_end_matches(':'))
            }
        };
        self.recorder.stream(EventBody::notice("attempt", format!("attempt {} {outcome}", ending.index + 1)));
        let state = &mut *self.recorder.state();
        if ending.result.is_err() {
            state.turn.attempts[ending.index].status = Status::Failed;
        }
        // A store that cannot be read fails the turn when it next writes.
        let _ = add_up(&state.store, &mut state.turn);
        state.mark_changed();
    }
}

/// No attempt outlives the turn, even if that ends on a failure of the store.
impl Drop for Round<'_, '_> {
    fn drop(&mut self) {
        self.cancel.cancel(CancelReason::Interrupt);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// The sessions and the record's list of them are stored together, so that recovery finds every attempt.
fn add_sessions(recorder: &Recorder, model: &str, count: u32) -> Result<Vec<(usize, SessionKey, String)>> {
    let state = &mut *recorder.state();
    let (store, key) = (&state.store, state.key);
    let (turn, added) = store.write(|| {
        let (mut turn, mut added) = (state.turn.clone(), Vec::new());
        for _ in 0..count {
            let session = fork_for_attempt(store, key.session())?;
            let session_id = store.session_id(session)?;
            added.push((turn.attempts.len(), session, session_id.clone()));
            let model = model.to_owned();
            turn.attempts.push(AttemptRecord { model, status: Status::Running, cost_usd: None, session_id });
        }
        store.update_turn(key, &turn)?;
        Ok((turn, added))
    })?;
    state.turn = turn;
    Ok(added)
}
