//! Collects the activity of one of the model's calls, and of the calls that it makes, while they run.

use std::time::Instant;

use parking_lot::Mutex;

use super::activity::Counts;
use super::{Activity, ActivityState, BlockId, EventBody, Presentation, Receipt};

const MAX_ROWS: usize = 64;

#[derive(Debug)]
pub struct ActivityLog {
    block: BlockId,
    step: u32,
    state: Mutex<LogState>,
}

#[derive(Debug, Default)]
struct LogState {
    /// The model's own call comes first.
    calls: Vec<LoggedCall>,
    counts: Counts,
    last_sequence: u32,
    is_published: bool,
}

#[derive(Debug)]
struct LoggedCall {
    receipt: Receipt,
    started_at: Instant,
    /// False until the call ends or presents something, unless it shows from its start.
    is_shown: bool,
}

impl ActivityLog {
    pub fn new(block: BlockId, step: u32) -> Self {
        Self { block, step, state: Mutex::default() }
    }

    pub fn begin(&self, receipt: Receipt, shows_start: bool) {
        let mut log = self.state.lock();
        log.last_sequence += 1;
        log.counts.running += 1;
        let receipt = Receipt { sequence: log.last_sequence, ..receipt };
        log.calls.push(LoggedCall { receipt, started_at: Instant::now(), is_shown: shows_start });
    }

    /// Replaces what the call showed before, and gives the event that says so.
    pub fn publish(&self, id: &str, presentation: Presentation) -> Option<EventBody> {
        self.present(id, presentation);
        self.state.lock().is_published = true;
        self.event()
    }

    pub fn present(&self, id: &str, mut presentation: Presentation) {
        presentation.tidy();
        if let Some(call) = self.state.lock().call_mut(id) {
            call.receipt.presentation = Some(presentation);
            call.is_shown = true;
        }
    }

    pub fn end(&self, id: &str, state: ActivityState) {
        let mut log = self.state.lock();
        let Some(call) = log.call_mut(id) else { return };
        call.receipt.state = state;
        call.receipt.duration_ms = Some(call.started_at.elapsed().as_millis() as u64);
        call.is_shown = true;
        log.counts.running -= 1;
        match state {
            ActivityState::Succeeded => log.counts.succeeded += 1,
            ActivityState::Cancelled => log.counts.cancelled += 1,
            ActivityState::Failed | ActivityState::Running => log.counts.failed += 1,
        }
        if log.calls.len() > MAX_ROWS {
            log.drop_oldest_call();
        }
    }

    /// None unless a tool has published something.
    pub fn event(&self) -> Option<EventBody> {
        if !self.state.lock().is_published {
            return None;
        }
        Some(EventBody::BlockActivity {
            block_id: self.block,
            iteration: self.step,
            form_index: self.block.0,
            activity: Box::new(self.activity()?),
        })
    }

    /// None if no tool ran.
    pub fn activity(&self) -> Option<Activity> {
        let log = self.state.lock();
        let rows = log.calls.iter().filter(|call| call.is_shown).map(|call| call.receipt.clone()).collect();
        let mut activity = Activity { state: log.calls.first()?.receipt.state, counts: log.counts, rows };
        activity.fit();
        Some(activity)
    }
}

impl LogState {
    fn call_mut(&mut self, id: &str) -> Option<&mut LoggedCall> {
        self.calls.iter_mut().rfind(|call| call.receipt.id == id)
    }

    /// Spares the model's own call, those that still run, and each tool's latest verdict.
    fn drop_oldest_call(&mut self) {
        let has_verdict = |call: &LoggedCall| call.receipt.presentation.as_ref().is_some_and(|it| it.verdict.is_some());
        let can_drop = |&index: &usize| {
            let (call, later) = (&self.calls[index], &self.calls[index + 1..]);
            let is_overruled =
                || later.iter().any(|it| it.receipt.operation == call.receipt.operation && has_verdict(it));
            call.receipt.state != ActivityState::Running && (!has_verdict(call) || is_overruled())
        };
        if let Some(index) = (1..self.calls.len()).find(can_drop) {
            self.calls.remove(index);
        }
    }
}
