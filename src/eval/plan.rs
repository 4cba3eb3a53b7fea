//! What an evaluation is to run, worked out before any draft is made.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::baseline::Baseline;
use super::hidden::plain_path;
use super::record::{TaskRecord, TaskStatus};
use super::task::{self, Task};
use super::variant::{self, Variant};
use super::withheld::{committed_pages, installed_copies, withheld};
use crate::app::Vis;
use crate::batch::{BatchRun, Job, JobParser, Shard};
use crate::protocol::{Error, Kind, Level, Result, sha256_hex};
use crate::turn::{self, ChosenModel, TurnOptions, TurnOrigin};
use crate::workspace::DraftStart;
use crate::workspace::git::{Git, output_of};

pub struct Request<'a> {
    pub run: BatchRun,
    /// With none, the tasks run as they are.
    pub variants: Vec<Variant>,
    pub repeat: u32,
    /// Files that no model may read, such as that of the tasks.
    pub private_files: Vec<PathBuf>,
    pub baseline: Option<&'a Baseline>,
}

pub struct Plan {
    pub(super) names: Vec<String>,
    /// For each name, what stands for its model and options.
    pub(super) fingerprints: Vec<Option<String>>,
    pub(super) shard: Option<Shard>,
    pub(super) repeat: u32,
    /// Those of this shard.
    pub(super) tasks: Vec<PlannedTask>,
    /// The lines of this shard that are no valid task.
    pub(super) faults: Vec<TaskRecord>,
}

pub(super) struct PlannedTask {
    /// Without runs.
    pub record: TaskRecord,
    pub task: Task,
    pub origin: TurnOrigin,
    /// One for each variant.
    pub ways: Vec<Way>,
}

impl PlannedTask {
    /// The longest time limit of its turns, so that all rows are judged alike. None if one has no limit.
    pub fn timeout(&self, vis: &Vis) -> Option<Duration> {
        let limits = self.ways.iter().map(|way| turn::time_limit(vis, &way.options).ok()?);
        limits.collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}

pub(super) struct Way {
    pub options: TurnOptions,
    pub model: Option<ChosenModel>,
    /// Changes with anything that makes it another run.
    pub key: String,
}

impl Plan {
    /// `lines` has each line's number and text.
    pub fn new(vis: &Vis, request: Request, lines: impl Iterator<Item = (usize, Result<String>)>) -> Result<Self> {
        let Request { run, mut variants, repeat, mut private_files, baseline } = request;
        let git = repository(vis)?;
        let (run_id, origin, shard) = (run.id.clone(), run.origin.clone(), run.shard);
        let defaults = TurnOptions { draft: true, ..run.defaults };
        if variants.is_empty() {
            let name = turn::chosen_model(vis, &defaults).map_or("default".into(), |model| model.name);
            variants.push(Variant { name, options: TurnOptions::default() });
        }
        Variant::check_names(&variants)?;
        let fingerprints = variants.iter().map(|variant| variant.fingerprint(vis, &defaults)).collect();
        // Every shard reads every task, so that all withhold the same folders and give a key to the same provider.
        let mut parser = JobParser::new(BatchRun { defaults, shard: None, ..run })?.with_extra_fields(task::FIELDS);
        let jobs: Vec<_> = lines.filter_map(|(number, text)| parser.parse(number, text)).collect();
        if jobs.is_empty() {
            return Err(Error::new(Kind::InvalidInput, "there are no tasks")
                .with_hint("write one to a line, or make them with `vis eval from-git`"));
        }
        private_files.extend(jobs.iter().filter_map(|job| task::hidden_folder(&job.extra)));
        let hidden: BTreeSet<_> = jobs.iter().flat_map(|job| task::hidden_in_checkout(&job.extra)).collect();
        let starts = jobs.iter().filter_map(|job| task::start_of(&git, &job.extra)).collect();
        let mut withheld = withheld(&git, private_files);
        withheld.extend(hidden.iter().chain(&committed_pages(&git, starts)).map(|path| git.root().join(path)));
        let installed = installed_copies(vis.workspace());
        let starts_from_checkout = |job: &Job| job.extra.get("ref").is_none_or(|name| name == "");
        let checkout = jobs.iter().any(starts_from_checkout).then(|| tracked_state(&git, &withheld)).transpose()?;

        let names = variants.iter().map(|it| it.name.clone()).collect();
        let mut plan = Self { names, fingerprints, shard, repeat, tasks: vec![], faults: vec![] };
        for Job { line, id, turn, extra } in jobs {
            let record =
                TaskRecord { id, line, fingerprint: None, status: TaskStatus::Counted, error: None, runs: vec![] };
            let planned = turn.and_then(|turn| Task::new(&git, turn, &extra)).and_then(|task| {
                check_needs_none_of(&hidden, &task, vis)?;
                let record = TaskRecord { fingerprint: Some(task.fingerprint()), ..record.clone() };
                let start = task.commit.as_ref().or(checkout.as_ref());
                let way = |variant: &Variant| {
                    let options = variant.applied_to(&task.options)?;
                    options.check()?;
                    let model = turn::chosen_model(vis, &options);
                    let name = options.model.as_ref().or(model.as_ref().map(|model| &model.name));
                    let identity =
                        json!([run_id, record.fingerprint, start, variant.name, name, variant::identity(&options)?]);
                    Ok(Way { options, model, key: sha256_hex(identity.to_string().as_bytes())[..32].to_owned() })
                };
                let ways = variants.iter().map(way).collect::<Result<_>>()?;
                let later_code = if task.commit.is_some() { &installed[..] } else { &[] };
                let start = DraftStart { commit: task.commit.clone(), withheld: [&withheld[..], later_code].concat() };
                Ok(PlannedTask {
                    record,
                    task,
                    origin: TurnOrigin { draft_start: Some(start), ..origin.clone() },
                    ways,
                })
            });
            match planned {
                Ok(planned) => plan.tasks.push(planned),
                Err(error) => plan.faults.push(TaskRecord { status: TaskStatus::Fault, error: Some(error), ..record }),
            }
        }
        plan.check(baseline)?;
        let owner = turn::endpoint_owner(
            vis,
            &plan.models().filter(|it| !it.is_local()).map(|it| it.provider.as_str()).collect::<BTreeSet<_>>(),
        )?;
        plan.tasks.iter_mut().for_each(|task| task.origin.inherited.first_provider.clone_from(&owner));
        let is_ours = |record: &TaskRecord| shard.is_none_or(|shard| shard.holds(&record.id));
        plan.tasks.retain(|task| is_ours(&task.record));
        plan.faults.retain(is_ours);
        Ok(plan)
    }

    fn check(&self, baseline: Option<&Baseline>) -> Result<()> {
        if let ([], Some(TaskRecord { line, error: Some(error), .. })) = (&self.tasks[..], self.faults.first()) {
            let message = format!("no line is a valid task; line {line}: {error}");
            return Err(Error { hint: error.hint.clone(), ..Error::new(Kind::InvalidInput, message) });
        }
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let tasks: Vec<_> = self.tasks.iter().map(|task| task.record.clone()).collect();
        baseline.map_or(Ok(()), |baseline| baseline.check_fits(&names, &tasks))
    }

    fn ways(&self) -> impl Iterator<Item = &Way> {
        self.tasks.iter().flat_map(|task| &task.ways)
    }

    fn models(&self) -> impl Iterator<Item = &ChosenModel> {
        self.ways().filter_map(|way| way.model.as_ref())
    }

    pub fn has_local_model(&self) -> bool {
        self.models().any(ChosenModel::is_local)
    }

    pub fn has_unconfined_runs(&self) -> bool {
        self.models().any(|model| model.level == Level::All)
    }

    /// The checks before any work, and the runs.
    pub fn count_steps(&self) -> usize {
        self.tasks.len() * (1 + self.runs_per_task())
    }

    pub fn runs_per_task(&self) -> usize {
        self.names.len() * self.repeat as usize
    }
}

/// `hidden` has what any task hides of the checkout. A check that needs such a file of another task could never pass.
fn check_needs_none_of(hidden: &BTreeSet<PathBuf>, task: &Task, vis: &Vis) -> Result<()> {
    let workspace = vis.workspace();
    let here = workspace.cwd().strip_prefix(workspace.root()).unwrap_or(Path::new(""));
    let words = task.options.verify.iter().flat_map(|command| command.split([' ', '\n', '"', '\'', ';', ':', '=']));
    // A bare word, as in `make test`, need not be a path.
    let paths = words.filter(|word| word.contains(['/', '.'])).filter_map(|word| plain_path(word).ok());
    let is_of_another = |path: &PathBuf| {
        path.ancestors().any(|part| hidden.contains(part))
            && workspace.root().join(path).exists()
            && !task.hidden.files.iter().any(|(own, _)| own.starts_with(path))
    };
    paths.map(|path| here.join(path)).find(is_of_another).map_or(Ok(()), |path| {
        Err(Error::new(Kind::InvalidInput, format!("its check needs {}, which another task hides", path.display()))
            .with_hint("list it in this task's `hidden` too, or give the other task a `hidden_dir`"))
    })
}

pub(super) fn repository(vis: &Vis) -> Result<Git> {
    let root = vis.workspace().root();
    if vis.workspace().is_git() {
        return Ok(Git::new(root));
    }
    Err(Error::new(Kind::Usage, format!("an evaluation needs a git repository, and {} is in none", root.display()))
        .with_hint("run it in the project that the tasks are about, or run `git init` there"))
}

/// A hash of the tracked files as they are. Untracked ones are left out, since logs and reports are among them.
fn tracked_state(git: &Git, withheld: &[PathBuf]) -> Result<String> {
    let inside = withheld.iter().filter_map(|path| path.strip_prefix(git.root()).ok());
    let excluded: Vec<OsString> =
        inside.map(|path| [":(exclude,literal)".as_ref(), path.as_os_str()].into_iter().collect()).collect();
    let run = |arguments: &[&str]| output_of(git.command(arguments).args(["--", "."]).args(&excluded));
    Ok(sha256_hex(&[run(&["ls-files", "--stage", "-z"])?, run(&["diff-files", "--patch", "--full-index"])?].concat()))
}
