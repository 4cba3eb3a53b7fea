//! Runs a turn's checks, and runs them again as they were if the model has changed them.

use std::path::{Path, PathBuf};

use super::env::TurnEnv;
use super::recorder::Recorder;
use crate::agent::Agent;
use crate::check::{CheckChanges, CheckGuard, EarlierChanges, reports_failed_tests};
use crate::protocol::{
    Cancel, ChangedBy, Content, Context, Error, EventSink, FileChange, Kind, Result, Status, Turn, Verdict,
    escape_input_end, is_shortening_note,
};
use crate::store::{SecretCopies, Store, TurnKey};
use crate::tool::{Verification, Verifier};

const MAX_NAMED_FILES: usize = 20;
const SHOWN_LINES: usize = 12;

pub(super) struct Checks<'a, 'r> {
    env: &'a TurnEnv,
    verifier: &'a Verifier,
    recorder: &'a Recorder<'r>,
    cancel: &'a Cancel,
    guard: CheckGuard,
}

/// Why the checks have not passed.
pub(super) struct Failures {
    runs: Vec<Run>,
    /// The files that were put back, if the checks failed only with those as they were.
    changed: Vec<PathBuf>,
}

struct Run {
    command: String,
    result: Verification,
}

impl<'a, 'r> Checks<'a, 'r> {
    /// None without `--verify`. Call before any tool runs.
    pub fn new(env: &'a TurnEnv, recorder: &'a Recorder<'r>, cancel: &'a Cancel) -> Result<Option<Self>> {
        let Some(verifier) = &env.verifier else { return Ok(None) };
        let earlier = {
            let state = recorder.state();
            unproven_changes(&state.store, state.key, env)?
        };
        let (context, commands) = (env.tools.context.clone(), &env.config().checks.commands);
        let guard = CheckGuard::new(context, commands, env.config().checks.may_change.clone(), earlier);
        Ok(Some(Self { env, verifier, recorder, cancel, guard }))
    }

    /// None if all have passed. Nothing is left running, which could change the files that they passed.
    pub async fn run(&mut self, agent: &mut Agent<'_>) -> Result<Option<Failures>> {
        self.verifier.prepare();
        if let Some(draft) = &self.env.tools.workspace.draft {
            draft.outdate_users_builds()?;
        }
        let changes = self.guard.changes();
        self.verifier.outdate_builds(self.cancel).await?;
        let mut runs = Vec::new();
        for command in &self.env.config().checks.commands {
            let run = self.run_command(command).await?;
            self.record(agent, &run)?;
            runs.extend((run.result.verdict == Verdict::Failed).then_some(run));
        }
        self.guard.accept_rewrites(&changes);
        let mut changed = Vec::new();
        if runs.is_empty() {
            Failures { runs, changed } = self.run_as_they_were(&changes).await?;
            runs.iter().try_for_each(|run| self.record(agent, run))?;
        }
        self.verifier.end_commands();
        Ok((!runs.is_empty()).then_some(Failures { runs, changed }))
    }

    /// For a turn that has failed: an installed runner is not left as the model changed it.
    pub fn restore_installed(&mut self) {
        self.verifier.end_commands();
        let installed = self.guard.installed_changes();
        if installed.is_empty() {
            return;
        }
        let names = listed(&installed.iter().map(|change| change.path.clone()).collect::<Vec<_>>());
        match self.guard.swap(&installed) {
            Ok(swap) => {
                swap.keep();
                self.recorder.warn(&format!("put back what the model changed in the check's programs: {names}"));
            }
            Err(cause) => {
                self.recorder.warn(&format!("the check's programs are still as the model changed them: {cause}"))
            }
        }
    }

    async fn run_as_they_were(&self, changes: &CheckChanges) -> Result<Failures> {
        let mut put_back = [&changes.changed[..], &changes.new_scripts].concat();
        let all = [&put_back[..], &changes.new_tests].concat();
        let mut runs = self.run_with_originals(&put_back).await?;
        let has_failed_tests = runs.iter().any(|run| reports_failed_tests(&run.result.output));
        if !runs.is_empty() && !has_failed_tests && !changes.new_scripts.is_empty() {
            // The check needs the new tests: it names them, has no others, or counts their coverage.
            put_back.clone_from(&changes.changed);
            runs = self.run_with_originals(&put_back).await?;
        }
        // It may be the other new tests that failed, for want of a new fixture.
        if !runs.is_empty() && !changes.new_tests.is_empty() && self.run_with_originals(&all).await?.is_empty() {
            runs.clear();
        }
        Ok(Failures { runs, changed: put_back.into_iter().map(|change| change.path).collect() })
    }

    /// Gives the runs that failed.
    async fn run_with_originals(&self, changes: &[FileChange]) -> Result<Vec<Run>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let (context, commands) = (&self.env.tools.context, &self.env.config().checks.commands);
        self.verifier.prepare();
        let begun = context.before_command(self.cancel).await;
        self.cancel.check()?;
        let changing = begun.or_kind(Kind::Io, || "cannot verify".into())?;
        let mut swap = match self.guard.swap_for_run(changes) {
            Ok(swap) => swap,
            Err(cause) => {
                let result = Verification::failed(format!("It cannot be run as it was: {cause}"));
                return Ok(vec![Run { command: context.redactor.text(&commands[0]).into_owned(), result }]);
            }
        };
        let failed = self.failed_runs().await;
        if failed.is_err() {
            self.verifier.end_commands();
        }
        swap.put_back().or_kind(Kind::Io, || "cannot put the model's version of a check back".into())?;
        changing.end();
        failed
    }

    async fn failed_runs(&self) -> Result<Vec<Run>> {
        let mut failed = Vec::new();
        for command in &self.env.config().checks.commands {
            let run = self.run_command(command).await?;
            failed.extend((run.result.verdict == Verdict::Failed).then_some(run));
        }
        Ok(failed)
    }

    async fn run_command(&self, command: &str) -> Result<Run> {
        let redactor = self.env.redactor();
        redactor.search();
        let mut result = self.verifier.run(command, self.cancel).await?;
        redactor.search();
        redactor.clean(&mut result.output);
        Ok(Run { command: redactor.text(command).into_owned(), result })
    }

    fn record(&self, agent: &mut Agent<'_>, Run { command, result }: &Run) -> Result<()> {
        if let Some(denial) = &result.denial {
            self.recorder.warn(denial);
        }
        agent.add(Content::Check { name: command.clone(), verdict: result.verdict, output: result.output.clone() })
    }
}

impl Failures {
    /// Whether the sandbox stopped a check, which no change of the model's would mend.
    pub fn is_denied(&self) -> bool {
        self.changed.is_empty() && self.runs.iter().any(|run| run.result.is_denied)
    }

    /// For the model. `demand` follows an ordinary failure.
    pub fn report(&self, demand: &str) -> String {
        let told = self.runs.iter().map(|Run { command, result }| {
            let output = escape_input_end(&format!("{}\n", result.output));
            format!("The check `{command}` failed. Its output:\n<input>\n{output}</input>\n")
        });
        let told: String = told.collect();
        if self.changed.is_empty() {
            return told + demand;
        }
        format!(
            "You changed files that make up the check: {}. It must also pass with those as they were, so it was run \
             that way.\n{told}Fix the code so that the original check passes. If the task cannot be done without \
             changing the check, say so.",
            listed(&self.changed)
        )
    }

    /// `rounds` is how often a failure has gone back to the model.
    pub fn into_error(self, rounds: u32) -> Error {
        let after =
            if rounds == 0 || self.is_denied() { String::new() } else { format!(" after {} tries", rounds + 1) };
        let told = self
            .runs
            .iter()
            .map(|Run { command, result }| format!("`{command}` fails{after}:{}", last_lines(&result.output)));
        let told = told.collect::<Vec<_>>().join("\n");
        if self.changed.is_empty() {
            let runs = self.runs.iter().filter(|run| run.result.is_denied).chain(&self.runs);
            let hint = runs.filter_map(|run| run.result.denial.clone()).next();
            return Error::new(Kind::CheckFailed, told)
                .with_hint(hint.unwrap_or("go on with `vis turn -c --verify …`, or raise --verify-rounds".into()));
        }
        let flags = self.changed.iter().take(3).map(|path| {
            format!("--verify-may-change {}", shell_words::quote(&globset::escape(&path.to_string_lossy())))
        });
        let flags = flags.collect::<Vec<_>>().join(" ") + if self.changed.len() > 3 { " …" } else { "" };
        let names = listed(&self.changed);
        Error::new(Kind::CheckChanged, format!("the model changed the check: {names}\nwith those as they were, {told}"))
            .with_hint(format!(
                "if the task is to change them, pass `{flags}`; `vis sessions undo SESSION` takes the turn back"
            ))
    }
}

/// The end of a command's output, as indented lines for an error message.
pub(super) fn last_lines(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty() && !is_shortening_note(line)).collect();
    let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    last.iter().map(|line| format!("\n  {}", &line[..line.floor_char_boundary(200)])).collect()
}

pub(super) fn listed(paths: &[impl AsRef<Path>]) -> String {
    let names: Vec<_> = paths.iter().take(MAX_NAMED_FILES).map(|path| path.as_ref().to_string_lossy()).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        others => format!("{} and {others} more", names.join(", ")),
    }
}

/// What the session has changed since it last passed these checks: in its draft, or in turns that did not complete.
/// What a completed turn did to the user's own files is the user's to accept.
fn unproven_changes(store: &Store, key: TurnKey, env: &TurnEnv) -> Result<EarlierChanges> {
    let has_passed = |turn: &Turn| {
        env.config().checks.commands.iter().all(|command| {
            let name = env.redactor().text(command);
            turn.checks.iter().any(|check| check.name == name && check.verdict == Verdict::Passed)
        })
    };
    let is_drafted = |by| by == ChangedBy::DraftTurn && env.tools.workspace.draft.is_some();
    let mut stored = store.session_changes(key.session())?;
    stored.retain(|it| (it.set.by == ChangedBy::Turn || is_drafted(it.set.by)) && !it.set.is_undone);
    let mut unproven = EarlierChanges::default();
    for earlier in store.all_turns(key.session())?.into_iter().rev().filter(|&earlier| earlier < key) {
        let turn = store.turn_summary(earlier)?;
        let is_completed = turn.status == Status::Completed;
        if is_completed && has_passed(&turn) {
            break;
        }
        for it in stored.iter().rev().filter(|it| it.turn == earlier && (is_drafted(it.set.by) || !is_completed)) {
            let set = store.with_contents(key.session(), it.set.clone(), SecretCopies::Decrypted)?;
            let changes = [set.files, set.ignored].concat();
            unproven.completed.extend(changes.iter().filter(|_| is_completed).map(|change| change.path.clone()));
            unproven.changes.splice(..0, changes);
        }
    }
    Ok(unproven)
}
