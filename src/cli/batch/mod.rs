//! `vis batch`

mod files;
mod report;

use std::path::PathBuf;
use std::sync::OnceLock;

use parking_lot::Mutex;

use self::files::ReportFiles;
pub use self::report::JobFailure;
use self::report::Report;
use super::log_args::LogArgs;
use super::{App, ExitCode, job_lines, signals, values};
use crate::agent::Budget;
use crate::batch::{self, BatchRun, Job, JobParser, Refusals, Shard, error_of};
use crate::protocol::{CancelReason, Error, Event, Kind, Result, new_id};
use crate::render;
use crate::turn::{self, TurnOptions, TurnOrigin};

/// Run a turn for each line of a file, and print each record as its turn ends
///
/// A line is a prompt, or a JSON object with `id`, `prompt`, data as `input`, and any flag of
/// `vis turn`. Flags given here are the defaults of every job. Jobs may only read, unless they run in
/// drafts or have --allow.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis batch issues.jsonl -j 16 --schema label.json --run-id \"$CI_PIPELINE_ID\"
  ls src/*.rs | sed 's/^/find the bugs in /' | vis batch --jq .answer")]
pub struct Args {
    /// The jobs [default: stdin]
    #[arg(value_name = "FILE")]
    jobs_file: Option<PathBuf>,
    /// How many run at once
    #[arg(short, long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// Run only part I of N, counting from 1. A job's id decides its part
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Do only what earlier runs with this id have left, and print their records again [default: a new one]
    #[arg(long, value_name = "ID", conflicts_with = "ephemeral", value_parser = values::not_blank)]
    run_id: Option<String>,
    /// Stop once all the jobs together have cost this many US dollars
    #[arg(long, value_name = "USD", value_parser = values::dollars)]
    max_cost: Option<f64>,
    /// Write a JUnit XML report to FILE, with a test case for each job
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    defaults: TurnOptions,
    #[command(flatten)]
    log: LogArgs,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    let files = ReportFiles::open(&args.log, args.junit.as_deref(), args.jobs_file.as_deref())?;
    Ok(run_batch(app, args, &files).unwrap_or_else(|error| {
        let error = app.vis.redactor().error(error);
        files.write_unstarted(app.printer.fail(&error), &error)
    }))
}

fn run_batch(app: &App, args: Args, files: &ReportFiles) -> Result<ExitCode> {
    let (budget, is_stored) = (args.max_cost.map(Budget::for_batch), !args.defaults.ephemeral);
    let id = args.run_id.clone().unwrap_or_else(new_id);
    let budgets = budget.iter().cloned().collect();
    let origin = TurnOrigin { only_reads_by_default: true, budgets, ..app.origin.unattended("batch") };
    let mut parser = JobParser::new(BatchRun { id: id.clone(), defaults: args.defaults, origin, shard: args.shard })?;
    let (lines, count) = job_lines::open(args.jobs_file.as_deref())?;
    if args.run_id.is_none() && is_stored {
        render::tell(&format!("this run is new; to go on with it later, pass --run-id {id}"));
    }
    let (progress, redactor) = (args.log.start_progress(), app.vis.redactor());
    let bar = args.log.progress_bar(count);
    let report = Mutex::new(Report::new(&app.printer, bar.clone(), files.are_wanted()));
    let report = || report.lock();
    let jobs = lines.filter_map(move |line| {
        let job = parser.parse(line.number, line.text);
        bar.dec_length(job.is_none().into());
        job
    });

    signals::cancel_on_signals(app.cancel.clone())?;
    let unprinted = OnceLock::new();
    let spent = || budget.as_ref().and_then(|budget| budget.check().err());
    let width = batch::affordable_width(args.jobs.into());
    if width < args.jobs.into() {
        report()
            .warn(&format!("the limit on open files lets only {width} of the jobs run at once; `ulimit -n` raises it"));
    }
    let refusals = Refusals::default();
    batch::run_jobs(jobs, width, &app.cancel, |Job { line, id, turn, .. }| {
        let id = redactor.text(&id);
        let lines = progress.turn(Some(&id));
        let mut tell_notice = |event: &Event| {
            if !lines.show(event)
                && let Some(message) = event.body.warning()
            {
                report().warn(message);
            }
            Ok(())
        };
        let model = turn.as_ref().ok().map(|(_, options)| options.model.clone());
        let refusal = model.as_ref().and_then(|model| refusals.stop_of(model));
        let is_withheld = refusal.is_some();
        let outcome = refusal
            .map_or(turn, Err)
            .and_then(|(input, options)| turn::run(&app.vis, input, &options, &app.cancel, &mut tell_notice))
            .map_err(|error| redactor.error(error));
        if let Ok(turn) = &outcome {
            lines.finish(&args.log.redacted(turn, || redactor.clone()));
        }
        if let Some(model) = model {
            refusals.note(model, error_of(&outcome));
        }
        let stopped_by = app.cancel.check().err().or_else(spent).map(|error| error.kind);
        let is_left = is_withheld || stopped_by.is_some() && stopped_by == error_of(&outcome).map(|error| error.kind);
        if let Err(error) = report().job(line, &id, &outcome, is_left) {
            let _ = unprinted.set(error);
            app.cancel.cancel(CancelReason::OutputClosed);
        }
    })?;

    let stop = unprinted.into_inner().or(app.cancel.check().err());
    let report = report();
    report.finish(args.log.quiet || stop.as_ref().is_some_and(|error| error.kind == Kind::OutputClosed));
    if report.is_empty() && stop.is_none() {
        let source =
            args.jobs_file.filter(|path| path != "-").map_or("stdin".into(), |path| path.display().to_string());
        let part = if args.shard.is_some() { " for this shard" } else { "" };
        render::tell_warning(&format!("{source} has no jobs{part}, so nothing was run"));
    }
    let spent = spent().filter(|_| report.counts.left > 0);
    stop.iter().chain(&spent).filter(|error| error.kind != Kind::OutputClosed).for_each(render::tell_error);
    let refusal = refusals.worst_stop();
    if refusal.is_some() && report.counts.left > 0 {
        render::tell(&format!(
            "jobs were not sent, since the key or the credit was refused; --run-id {id} does what is left"
        ));
    }
    let code = |error: &Error| error.kind.exit_code();
    let failed = (report.counts.failed > 0).then_some(1);
    let code = stop.as_ref().or(refusal.as_ref()).map(code).or(failed).or(spent.as_ref().map(code)).unwrap_or(0);
    Ok(files.write(code, &report, stop.or(spent).as_ref()))
}
