//! Runs a turn's checks with no turn, on given changes, in a new draft.
//!
//! Only those changes reach the draft, so nothing that a model did to ignored files, to git or to processes can sway
//! the verdict.

use std::path::PathBuf;
use std::sync::Arc;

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
use crate::check::{CheckGuard, EarlierChanges, reports_failed_tests, reports_missing_runner};
use crate::protocol::{Cancel, Error, FileChange, Kind, Level, Result, Verdict, Version, new_id};
use crate::store::Store;
use crate::tool::Verifier;
use crate::workspace::{Draft, FilePlan, IfChanged};

pub struct FinalCheck<'a> {
    /// Has the checks, the setup and what they may reach.
    pub options: &'a TurnOptions,
    pub origin: &'a TurnOrigin,
    /// These take the place of whatever the start or the changes have at their paths.
    pub hidden: &'a [(PathBuf, Version)],
}

#[derive(Default)]
pub struct CheckOutcome {
    /// The command that failed, and the end of its output. None if all have passed.
    pub failure: Option<String>,
    /// Whether the sandbox stopped the command, or its runner is not installed.
    could_not_run: bool,
    /// The changed files that make up the check, and so were put back.
    pub restored: Vec<String>,
    /// The hidden files of which the start has a version.
    pub replaced: Vec<PathBuf>,
}

impl CheckOutcome {
    /// Fails if the check says nothing of the code. That is so only where no model has had a hand in it.
    pub fn if_it_ran(self) -> Result<Self> {
        match self.failure.as_deref().filter(|_| self.could_not_run) {
            None => Ok(self),
            Some(failure) => Err(Error::new(Kind::Io, format!("the check cannot run:{}", last_lines(failure)))
                .with_hint("install what it needs in the checkout or with `setup`; `allow_host` lets it download")),
        }
    }
}

impl FinalCheck<'_> {
    /// An `Err` says nothing of the changes: the draft could not be made or set up, or the check was cancelled.
    pub fn run(&self, vis: &Vis, changes: Vec<FileChange>, cancel: &Cancel) -> Result<CheckOutcome> {
        let draft_id = new_id();
        let outcome = self.tools(vis, &draft_id).and_then(|tools| {
            let outcome = block_on(self.check(&tools, changes, cancel));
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

    async fn check(&self, tools: &TurnTools, mut changes: Vec<FileChange>, cancel: &Cancel) -> Result<CheckOutcome> {
        let checks = &tools.config.checks;
        let verifier = Verifier::new(tools.context.clone(), checks.wider_level.map(|level| tools.sandbox_at(level)))?;
        setup::run(tools, cancel).await.map_err(|error| Error { hint: None, ..error })?;
        let root = tools.workspace.on_disk().root().to_owned();
        let paths = || self.hidden.iter().map(|(path, _)| path);
        let replaced = paths().filter(|path| root.join(path).symlink_metadata().is_ok()).cloned().collect();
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
        FilePlan::plan(&root, changes, IfChanged::Force).execute()?;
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
                return Ok(CheckOutcome { failure, restored, replaced, could_not_run: false });
            }
        };
        changed.keep();
        let mut outcome = run_commands(tools, &verifier, cancel).await?;
        // As in a turn, the check may need the new tests: it names them, or has no others.
        let needs_new_tests = outcome.failure.as_deref().is_some_and(|output| !reports_failed_tests(output));
        if needs_new_tests && self.hidden.is_empty() && !found.new_scripts.is_empty() {
            drop(new_scripts);
            outcome = run_commands(tools, &verifier, cancel).await?;
        } else {
            new_scripts.keep();
        }
        Ok(CheckOutcome { restored, replaced, ..outcome })
    }
}

async fn run_commands(tools: &TurnTools, verifier: &Verifier, cancel: &Cancel) -> Result<CheckOutcome> {
    let (redactor, mut outcome) = (&tools.context.redactor, CheckOutcome::default());
    for command in &tools.config.checks.commands {
        redactor.search();
        let result = verifier.run(command, cancel).await.inspect_err(|_| verifier.end_commands())?;
        if result.verdict == Verdict::Failed {
            outcome.could_not_run = result.is_denied || reports_missing_runner(&result.output);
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
