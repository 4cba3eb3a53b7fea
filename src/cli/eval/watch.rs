//! What an evaluation shows on stderr while it runs.

use std::collections::HashSet;

use indicatif::ProgressBar;
use parking_lot::Mutex;

use crate::cli::App;
use crate::cli::log_args::LogArgs;
use crate::eval::{Outcome, Plan, Run, Tally, TaskRecord, TaskStatus, Watcher};
use crate::protocol::{Error, Event, Result, Turn};
use crate::render::{self, Progress, words};
use crate::secret::Redactor;
use crate::session::follow::Observer;

/// Past this many different warnings, the records alone hold them.
const MAX_WARNINGS: usize = 100;

pub struct Watch<'a> {
    log: &'a LogArgs,
    redactor: Redactor,
    progress: Progress,
    bar: ProgressBar,
    runs_per_task: u64,
    /// Runs mostly share their warnings and errors, so each is told once.
    told: Mutex<HashSet<String>>,
    so_far: Mutex<Tally>,
}

impl<'a> Watch<'a> {
    pub fn new(app: &App, log: &'a LogArgs, plan: &Plan) -> Self {
        Self {
            log,
            redactor: app.vis.redactor(),
            progress: log.start_progress(),
            bar: log.progress_bar(Some(plan.count_steps())).with_message("checking the tasks"),
            runs_per_task: plan.runs_per_task() as u64,
            told: Mutex::default(),
            so_far: Mutex::default(),
        }
    }

    fn is_new(&self, text: &str) -> bool {
        let mut told = self.told.lock();
        told.len() < MAX_WARNINGS && told.insert(text.to_owned())
    }

    fn tell_error(&self, subject: &str, error: &Error) {
        let hint = error.hint.clone().filter(|hint| self.is_new(hint));
        let error = Error { message: format!("{subject} is not counted: {error}"), hint, ..*error };
        self.bar.suspend(|| render::tell_error(&self.redactor.error(error)));
    }

    fn shown(&self, label: &str) -> String {
        words::one_line(&self.redactor.text(label), 120)
    }
}

impl Watcher for Watch<'_> {
    fn task_checked(&self, task: &TaskRecord) {
        let named =
            if task.id == task.line.to_string() { String::new() } else { format!(" ({})", self.shown(&task.id)) };
        let subject = format!("line {}{named}", task.line);
        if let Some(error) = &task.error {
            self.tell_error(&subject, error);
        } else if task.status == TaskStatus::AlreadyPassing {
            self.bar.suspend(|| {
                render::tell_warning(&format!("{subject} is not counted: its check passes before any work"))
            });
        }
        if task.fingerprint.is_some() {
            self.bar.dec_length(if task.status == TaskStatus::Counted { 0 } else { self.runs_per_task });
            self.bar.inc(1);
        }
    }

    fn watch_turn(&self, label: &str, run: &mut dyn FnMut(Observer) -> Result<Turn>) -> Result<Turn> {
        let lines = self.progress.turn(Some(&self.shown(label)));
        let turn = run(&mut |event: &Event| {
            if !lines.show(event)
                && let Some(message) = event.body.warning().filter(|message| self.is_new(message))
            {
                self.bar.suspend(|| render::tell_warning(message));
            }
            Ok(())
        })?;
        lines.finish(&self.log.redacted(&turn, || self.redactor.clone()));
        Ok(turn)
    }

    fn run_ended(&self, label: &str, run: &Run) {
        let label = self.shown(label);
        let is_trouble = matches!(run.outcome, Outcome::Outage | Outcome::Fault);
        if let Some(error) = run.error.as_ref().filter(|error| is_trouble && self.is_new(&error.message)) {
            self.tell_error(&label, error);
        }
        if self.progress.is_on() {
            render::tell(&format!("[{label}] result: {}", run.outcome.as_str()));
        }
        let mut so_far = self.so_far.lock();
        *so_far = [*so_far, run.tally()].into_iter().sum();
        self.bar.set_message(format!("{} of {} passed", so_far.passed, words::counted(so_far.runs.into(), "run")));
        self.bar.inc(1);
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
