//! Runs a turn's checks with no turn, on given changes, in a new draft.
//!
//! Only those changes reach the draft, so nothing that a model did to ignored files, to git or to processes can sway
//! the verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::checks::last_lines;
use super::config::TurnConfig;
use super::extensions::ExtensionLoader;
use super::input::TurnOrigin;
use super::options::TurnOptions;
use super::settings::turn_settings;
use super::submit::run_unobserved;
use super::tools::TurnTools;
use super::{draft, setup};
use crate::app::{Vis, block_on};
use crate::check::{CheckGuard, EarlierChanges, is_known_runner, missing_program, reports_failed_tests};
use crate::protocol::{
    Cancel, CancelReason, EmptyFolder, Error, FileChange, Kind, Level, Result, Verdict, Version, new_id,
};
use crate::store::Store;
use crate::tool::Verifier;
use crate::workspace::{Draft, FilePlan, IfChanged};

pub struct FinalCheck<'a> {
    /// Has the checks, the setup and what they may reach.
    pub options: &'a TurnOptions,
    pub origin: &'a TurnOrigin,
    /// These take the place of whatever the start or the changes have at their paths.
    pub hidden: &'a [(PathBuf, Version)],
    /// For the commands together, without the setup. Beyond it they fail.
    pub time_limit: Duration,
}

#[derive(Default)]
pub struct CheckOutcome {
    /// The command that failed, and the end of its output. None if all have passed.
    pub failure: Option<String>,
    /// Whether the sandbox stopped the command.
    is_denied: bool,
    /// Whether it was ended at the time limit.
    is_overdue: bool,
    /// The program that it could not start, unless that is a file of the project.
    missing: Option<String>,
    /// How long the commands ran.
    pub took: Duration,
    /// The changed files that make up the check, and so were put back.
    pub restored: Vec<String>,
    /// The hidden files of which the start has a version.
    pub replaced: Vec<PathBuf>,
    /// The other hidden files, and those of their folders that the start lacks.
    pub added: BTreeSet<PathBuf>,
}

impl CheckOutcome {
    /// Fails if the check says nothing of the code. That is so only where no model has had a hand in it.
    /// `is_to_be_made` tells whether a missing program may be the work that is asked for.
    pub fn if_it_ran(self, is_to_be_made: impl Fn(&str) -> bool) -> Result<Self> {
        let lacks_runner = self.missing.as_deref().is_some_and(|it| is_known_runner(it) || !is_to_be_made(it));
        match &self.failure {
            Some(failure) if self.is_overdue => Err(Error::new(Kind::Timeout, failure.clone())
                .with_hint("raise --timeout; if it is meant to hang, put `timeout 60` before the command")),
            Some(failure) if self.is_denied || lacks_runner => {
                Err(Error::new(Kind::Io, format!("the check cannot run:{}", last_lines(failure)))
                    .with_hint("install what it needs in the checkout or with `setup`; `allow_host` lets it download"))
            }
            _ => Ok(self),
        }
    }
}

impl FinalCheck<'_> {
    /// An `Err` says nothing of the changes: the draft could not be made or set up, or the check was cancelled.
    pub fn run(
        &self,
        vis: &Vis,
        changes: Vec<FileChange>,
        folders: Vec<EmptyFolder>,
        cancel: &Cancel,
    ) -> Result<CheckOutcome> {
        let draft_id = new_id();
        let outcome = self.tools(vis, &draft_id).and_then(|tools| {
            let outcome = block_on(self.check(&tools, changes, folders, cancel));
            tools.services.close_views();
            tools.context.finish().remove_journal();
            tools.workspace.release();
            outcome.map_err(|error| tools.context.redactor.error(error))
        });
        let _ = Draft::remove(vis.home(), &draft_id);
        outcome
    }

    fn tools(&self, vis: &Vis, draft_id: &str) -> Result<TurnTools> {
        let allow = self.options.allow.map(|level| level.max(Level::Write));
        let options = TurnOptions { draft: true, allow, protect: Vec::new(), ..self.options.clone() };
        let load = |declared| turn_settings(vis, &options, None, declared);
        let settings = load(Vec::new())?;
        let config = Arc::new(TurnConfig::without_turn(vis, &options, self.origin, &settings)?);
        let workspace = draft::open_workspace(vis, &config, &Store::in_memory()?, None, draft_id)?;
        let loaded = ExtensionLoader::new(vis, &config, &workspace).load(settings, load)?;
        TurnTools::new(vis, config, workspace, loaded, None, run_unobserved)
    }

    async fn check(
        &self,
        tools: &TurnTools,
        mut changes: Vec<FileChange>,
        mut folders: Vec<EmptyFolder>,
        cancel: &Cancel,
    ) -> Result<CheckOutcome> {
        let checks = &tools.config.checks;
        let verifier = Verifier::new(tools.context.clone(), checks.wider_level.map(|level| tools.sandbox_at(level)))?;
        setup::run(tools, cancel).await.map_err(|error| Error { hint: None, ..error })?;
        let root = tools.workspace.on_disk().root().to_owned();
        let paths = || self.hidden.iter().map(|(path, _)| path);
        let replaced = paths().filter(|path| root.join(path).symlink_metadata().is_ok()).cloned().collect();
        let is_lacking = |path: &&Path| match root.join(path).read_dir() {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => root.join(path).symlink_metadata().is_err(),
        };
        let written = self.hidden.iter().filter(|(_, version)| *version != Version::Absent);
        let added = written.flat_map(|(path, _)| path.ancestors()).filter(is_lacking).map(Path::to_owned).collect();
        let write = |(path, after): &(PathBuf, Version)| FileChange {
            path: path.clone(),
            before: Version::NotKept,
            after: after.clone(),
        };
        let hidden = FilePlan::plan(&root, self.hidden.iter().map(write).collect(), IfChanged::Force);
        if let Some((path, why)) = hidden.conflicts.first() {
            return Err(Error::new(Kind::Conflict, format!("cannot write the hidden file {}: {why}", path.display())));
        }
        hidden.execute()?;

        let mut guard = CheckGuard::new(
            tools.context.clone(),
            &checks.commands,
            checks.may_change.clone(),
            EarlierChanges::default(),
        );
        changes.retain(|change| !paths().any(|path| path.starts_with(&change.path) || change.path.starts_with(path)));
        for change in &changes {
            guard.keep_original(&change.path);
        }
        folders.retain(|folder| !paths().any(|path| Path::new(&folder.path).starts_with(path)));
        FilePlan::plan(&root, changes, IfChanged::Force).with_empty_folders(folders).execute()?;
        let found = guard.changes();
        let restored = found
            .changed
            .iter()
            .chain(&found.new_scripts)
            .map(|change| tools.context.redactor.text(&change.path.to_string_lossy()).into_owned())
            .collect();
        let swapped = guard.swap(&found.changed).and_then(|changed| Ok((changed, guard.swap(&found.new_scripts)?)));
        let (changed, new_scripts) = match swapped {
            Ok(swaps) => swaps,
            Err(cause) => {
                let failure = Some(format!("the check cannot be put back as it was: {cause}"));
                return Ok(CheckOutcome { failure, restored, replaced, added, ..CheckOutcome::default() });
            }
        };
        changed.keep();
        let mut outcome = self.run_in_time(tools, &verifier, cancel).await?;
        // As in a turn, the check may need the new tests: it names them, or has no others.
        let needs_new_tests = outcome.failure.as_deref().is_some_and(|output| !reports_failed_tests(output));
        if needs_new_tests && !outcome.is_overdue && self.hidden.is_empty() && !found.new_scripts.is_empty() {
            drop(new_scripts);
            outcome = self.run_in_time(tools, &verifier, cancel).await?;
        } else {
            new_scripts.keep();
        }
        Ok(CheckOutcome { restored, replaced, added, ..outcome })
    }

    async fn run_in_time(&self, tools: &TurnTools, verifier: &Verifier, cancel: &Cancel) -> Result<CheckOutcome> {
        let (began, limited) = (Instant::now(), cancel.child());
        let mut running = std::pin::pin!(run_commands(tools, verifier, &limited));
        if let Ok(outcome) = tokio::time::timeout(self.time_limit, &mut running).await {
            return Ok(CheckOutcome { took: began.elapsed(), ..outcome? });
        }
        limited.cancel(CancelReason::Timeout(self.time_limit));
        let _ = running.await;
        cancel.check()?;
        let failure = Some(format!("the check did not end within {}", humantime::format_duration(self.time_limit)));
        Ok(CheckOutcome { failure, is_overdue: true, took: self.time_limit, ..CheckOutcome::default() })
    }
}

async fn run_commands(tools: &TurnTools, verifier: &Verifier, cancel: &Cancel) -> Result<CheckOutcome> {
    let (redactor, mut outcome) = (&tools.context.redactor, CheckOutcome::default());
    for command in &tools.config.checks.commands {
        redactor.search();
        let result = verifier.run(command, cancel).await.inspect_err(|_| verifier.end_commands())?;
        if result.verdict == Verdict::Failed {
            outcome.is_denied = result.is_denied;
            let on_disk = tools.workspace.on_disk();
            let roots = [on_disk.root(), tools.workspace.visible.root()];
            outcome.missing = missing_program(&result.output, &roots).map(str::to_owned);
            let denial = result.denial.map(|denial| format!("\n{denial}")).unwrap_or_default();
            redactor.search();
            outcome.failure =
                Some(redactor.text(&format!("`{command}` fails:\n{}{denial}", result.output)).into_owned());
            break;
        }
    }
    verifier.end_commands();
    Ok(outcome)
}
