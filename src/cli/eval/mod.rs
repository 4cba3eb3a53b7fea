//! `vis eval`

mod compared;
mod from_git;
mod order;
mod report;
mod watch;

use std::path::PathBuf;

use self::compared::Compared;
use self::order::OnlyGlobalsBeforeCommand;
use self::report::{Report, ReportArgs};
use self::watch::Watch;
use super::log_args::LogArgs;
use super::{App, ExitCode, job_lines, signals, values};
use crate::agent::Budget;
use crate::batch::{self, BatchRun, Shard};
use crate::eval::{self, Evaluation, Evaluator, Plan, Request};
use crate::protocol::{Error, Kind, Result, new_id};
use crate::render;
use crate::turn::TurnOrigin;

const DEFAULT_WIDTH: usize = 4;

/// Measure how often models, prompts or tools solve checked tasks in this repository
///
/// A line of TASKS is a job of `vis batch` with its `verify`, and optionally a `ref` to start from, a
/// `setup`, and `hidden` files that arrive only for the final check. Every run gets its own draft.
#[derive(Debug, clap::Args)]
#[command(
    subcommand_negates_reqs = true,
    after_help = "Examples:
  vis eval from-git > ../tasks.jsonl
  vis eval ../tasks.jsonl -m openai -m anthropic --repeat 3 --html report.html
  vis eval ../tasks.jsonl -m openai --variant 'hard=--reasoning high' --baseline last.json"
)]
pub struct Args {
    // First, since the fields after it take their values away.
    #[command(flatten)]
    _order: OnlyGlobalsBeforeCommand,
    #[command(subcommand)]
    command: Option<Command>,
    /// The tasks; `-` reads stdin
    #[arg(value_name = "TASKS", required = true)]
    tasks_file: Option<PathBuf>,
    /// How often each model or variant runs each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// How many run at once [default: 4, or 1 with the local model]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run only part I of N, counting from 1. A task's id decides its part
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Do only the runs that earlier evaluations with this id have left [default: a new one]
    #[arg(long, value_name = "ID", value_parser = values::not_blank)]
    run_id: Option<String>,
    /// Stop once all the runs together have cost this many US dollars
    #[arg(long, value_name = "USD", value_parser = values::dollars)]
    max_cost: Option<f64>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    compared: Compared,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    FromGit(from_git::Args),
    Merge(MergeArgs),
}

/// Combine the results of shards, and report them as one evaluation
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis eval merge shard-*.json --baseline last.json --html report.html")]
struct MergeArgs {
    /// What `vis eval --json` has printed
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    log: LogArgs,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    match &args.command {
        Some(Command::FromGit(args)) => from_git::run(app, args),
        Some(Command::Merge(MergeArgs { files, report, log })) => Report::open(app, report, log)?
            .of(|_| eval::merge(files.iter().map(|path| Evaluation::read(path)).collect::<Result<_>>()?)),
        None => Report::open(app, &args.report, &args.log)?.of(|report| evaluate(app, &args, report)),
    }
}

fn evaluate(app: &App, args: &Args, report: &mut Report) -> Result<Evaluation> {
    let Compared { variants, defaults } = &args.compared;
    if defaults.ephemeral {
        return Err(Error::new(Kind::Usage, "each run needs a draft, which --ephemeral rules out")
            .with_hint("leave it out; a VIS_HOME of its own keeps an evaluation apart from your sessions"));
    }
    let id = args.run_id.clone().unwrap_or_else(new_id);
    let origin = TurnOrigin {
        budgets: args.max_cost.map(Budget::for_batch).into_iter().collect(),
        ..app.origin.unattended("eval")
    };
    let (lines, _) = job_lines::open(args.tasks_file.as_deref())?;
    // Either stream may be a file.
    let streams = ["/dev/stdin", "/dev/stdout"].map(PathBuf::from);
    let request = Request {
        run: BatchRun { id: id.clone(), defaults: defaults.clone(), origin, shard: args.shard },
        variants: variants.clone(),
        repeat: args.repeat,
        private_files: args.tasks_file.iter().chain(args.report.files()).cloned().chain(streams).collect(),
        baseline: report.baseline(),
    };
    let plan = Plan::new(&app.vis, request, lines.map(|line| (line.number, line.text)))?;
    report.open_page()?;
    if args.run_id.is_none() {
        render::tell(&format!("this run is new; to go on with it later, pass --run-id {id}"));
    }
    if plan.has_unconfined_runs() {
        render::tell_warning("at --allow all, a model can read the tasks, the hidden files and other clones");
    }
    signals::cancel_on_signals(app.cancel.clone())?;
    // Runs of the local model share the processors, so side by side they would only make each other's times wrong.
    let width = args.jobs.map_or(if plan.has_local_model() { 1 } else { DEFAULT_WIDTH }, usize::from);
    let watch = Watch::new(app, &args.log, &plan);
    Evaluator::new(&app.vis, &plan, &app.cancel, &watch)?.run(batch::affordable_width(width))
}
