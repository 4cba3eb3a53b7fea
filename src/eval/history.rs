//! Makes tasks from commits that changed both code and tests, whose tests fail before and pass after.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::plan::repository;
use super::test_command::Project;
use super::time_limits::{first_check_limit, later_check_limit};
use super::withheld::{installed_copies, withheld};
use crate::app::Vis;
use crate::check::is_test_or_its_configuration;
use crate::protocol::{Cancel, Error, FileChange, Kind, Level, Result, Version};
use crate::turn::{FinalCheck, TurnOptions, TurnOrigin, time_limit};
use crate::workspace::DraftStart;
use crate::workspace::git::{Git, fields};

/// A larger commit is an import or a reformatting, and no task.
const MAX_FILES: usize = 300;
const DOCUMENT_ENDINGS: [&str; 3] = ["md", "rst", "adoc"];

pub struct History<'a> {
    vis: &'a Vis,
    git: Git,
    /// Has the checks, if they were given, the setup, and what those may reach. Each task gets them.
    options: TurnOptions,
    origin: TurnOrigin,
    withheld: Vec<PathBuf>,
}

pub struct Examined {
    pub id: String,
    pub subject: String,
    pub task: Made,
}

/// Why a commit gives no task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    NoParent,
    NoTests,
    NoCode,
    TooLarge,
    NoCommand,
    PassesBefore,
    FailsAfter,
    CannotRun,
}

impl Skip {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoParent => "no parent in this clone",
            Self::NoTests => "no test added or changed",
            Self::NoCode => "no code changed",
            Self::TooLarge => "too many files changed",
            Self::NoCommand => "no test command found",
            Self::PassesBefore => "the tests pass without the change",
            Self::FailsAfter => "the tests fail with the change",
            Self::CannotRun => "the tests cannot be run",
        }
    }
}

/// The task as a line has it. Or why there is none, with the output that shows it.
type Made = Result<Map<String, Value>, (Skip, Option<String>)>;

impl<'a> History<'a> {
    pub fn open(vis: &'a Vis, options: TurnOptions, origin: TurnOrigin) -> Result<Self> {
        options.check_values()?;
        let git = repository(vis)?;
        Ok(Self {
            vis,
            withheld: [withheld(&git, Vec::new()), installed_copies(vis.workspace())].concat(),
            git,
            options,
            origin,
        })
    }

    /// The commits of `revisions` that touch the working folder, newest first and without merges.
    pub fn commits(&self, revisions: &str) -> Result<Vec<String>> {
        let here = Git::new(self.vis.workspace().cwd());
        let listed = here.run(&["rev-list", "--no-merges", "--full-history", "--end-of-options", revisions, "--", "."]);
        let listed = listed.map_err(|error| {
            Error::new(Kind::NotFound, format!("cannot list the commits of `{revisions}`: {error}"))
                .with_hint("name a commit or a range, such as `main` or `v1.0..v2.0`")
        })?;
        Ok(String::from_utf8_lossy(&listed).lines().map(str::to_owned).collect())
    }

    pub fn examine(&self, commit: &str, cancel: &Cancel) -> Examined {
        let message =
            self.git.run(&["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B", commit, "--"]);
        let message = self.vis.redactor().text(&String::from_utf8_lossy(&message.unwrap_or_default())).into_owned();
        let task =
            self.task(commit, &message, cancel).unwrap_or_else(|error| Err((Skip::CannotRun, Some(error.in_full()))));
        Examined { id: id_of(commit), subject: message.lines().next().unwrap_or_default().to_owned(), task }
    }

    fn task(&self, commit: &str, message: &str, cancel: &Cancel) -> Result<Made> {
        let skip = |why| Ok(Err((why, None)));
        let Some(parent) = self.git.commit(&format!("{commit}^"))? else { return skip(Skip::NoParent) };
        let compare = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules", "--name-only"];
        let changed = self.paths(&[&compare[..], &[&parent, commit]].concat())?;
        let (tests, others): (Vec<_>, Vec<_>) =
            changed.into_iter().partition(|path| is_test_or_its_configuration(path));
        let is_document =
            |path: &PathBuf| path.extension().is_some_and(|ending| DOCUMENT_ENDINGS.iter().any(|it| ending == *it));
        if tests.is_empty() {
            return skip(Skip::NoTests);
        } else if others.iter().all(is_document) {
            return skip(Skip::NoCode);
        } else if tests.len() + others.len() > MAX_FILES {
            return skip(Skip::TooLarge);
        }
        let version = |path: &PathBuf| Ok((path.clone(), self.git.version(commit, path)?));
        let hidden = tests.iter().map(version).collect::<Result<Vec<_>>>()?;
        if hidden.iter().all(|(_, version)| *version == Version::Absent) {
            return skip(Skip::NoTests);
        }
        let change = |(path, after)| FileChange { path, before: Version::NotKept, after };
        let changes = others.iter().map(|path| version(path).map(change)).collect::<Result<Vec<_>>>()?;
        let start = DraftStart { commit: Some(parent.clone()), withheld: self.withheld.clone() };
        let origin = TurnOrigin { draft_start: Some(start), ..self.origin.clone() };

        let mut skipped = (Skip::NoCommand, None);
        for verify in self.checks(commit, &hidden)? {
            let options = TurnOptions { verify, ..self.options.clone() };
            // Whatever the settings allow the user's own code, an old commit's is confined unless a flag says otherwise.
            let confined = TurnOptions { allow: options.allow.or(Some(Level::Write)), ..options.clone() };
            let run = |changes, time_limit| {
                FinalCheck { options: &confined, origin: &origin, hidden: &hidden, time_limit }.run(
                    self.vis,
                    changes,
                    Vec::new(),
                    cancel,
                )
            };
            let timeout = time_limit(self.vis, &options)?;
            let after = run(changes.clone(), first_check_limit(timeout))?.if_it_ran(|_| false);
            skipped = match after.map(|after| (after.failure, after.took)) {
                Err(error) => (Skip::CannotRun, Some(error.in_full())),
                Ok((Some(failure), _)) => (Skip::FailsAfter, Some(failure)),
                Ok((None, took)) => {
                    // The check has just passed, so a program that it now lacks comes with the change.
                    let before = run(Vec::new(), later_check_limit(timeout, took))?.if_it_ran(|_| true)?;
                    return match before.failure {
                        None => skip(Skip::PassesBefore),
                        Some(_) => Ok(Ok(line(commit, &parent, message, &options, &tests)?)),
                    };
                }
            };
        }
        Ok(Err(skipped))
    }

    /// The checks to try, in order.
    fn checks(&self, commit: &str, hidden: &[(PathBuf, Version)]) -> Result<Vec<Vec<String>>> {
        if !self.options.verify.is_empty() {
            return Ok(vec![self.options.verify.clone()]);
        }
        let (root, files) = (self.git.root(), self.paths(&["ls-tree", "-rz", "--name-only", commit])?);
        let here = self.vis.workspace().cwd().strip_prefix(root).unwrap_or(Path::new(""));
        let kept = hidden.iter().filter(|(path, version)| *version != Version::Absent && path.starts_with(here));
        let tests: Vec<_> = kept.map(|(path, _)| path.clone()).collect();
        Ok(Project { root, here, files: &files, tests: &tests }
            .test_commands()
            .into_iter()
            .map(|it| vec![it])
            .collect())
    }

    /// A task is JSON, so a name that is not UTF-8 is left out.
    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(fields(&self.git.run(arguments)?).filter_map(|path| str::from_utf8(path).ok()).map(PathBuf::from).collect())
    }
}

fn line(
    commit: &str,
    parent: &str,
    message: &str,
    options: &TurnOptions,
    tests: &[PathBuf],
) -> Result<Map<String, Value>> {
    let mut task = Map::from_iter([("id".into(), id_of(commit).into()), ("prompt".into(), prompt(message).into())]);
    task.insert("ref".into(), parent.into());
    task.extend(options.given_fields()?);
    task.extend([("hidden".into(), json!(tests)), ("hidden_ref".into(), commit.into())]);
    Ok(task)
}

fn id_of(commit: &str) -> String {
    format!("{commit:.12}")
}

fn prompt(message: &str) -> String {
    let is_trailer =
        |line: &&str| line.split_once(": ").is_some_and(|(key, _)| key.ends_with("-by") || key == "Change-Id");
    let lines: Vec<_> = message.lines().filter(|line| !is_trailer(line)).collect();
    format!(
        "Make the change that this commit message describes. Tests that you cannot see will check it.\n\n{}",
        lines.join("\n").trim()
    )
}
