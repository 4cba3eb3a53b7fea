//! `vis eval from-git`

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::batch;
use crate::cli::log_args::progress_bar;
use crate::cli::{App, ExitCode, signals, values};
use crate::eval::{Examined, History, Skip};
use crate::protocol::{Error, Kind, Level, Result};
use crate::render::{self, words};
use crate::settings::LEVELS;
use crate::turn::TurnOptions;

/// Older commits mostly need older dependencies, so once this many in a row do not work, the rest will not either.
const MAX_BROKEN_IN_A_ROW: usize = 25;
const SHOWN_LINES: usize = 6;

/// Print tasks made from commits that changed both code and tests, whose tests fail before and pass after
///
/// Each commit's tests run in a draft, confined, with the checkout's virtual environment or node_modules. No model is
/// asked. A task's prompt is its commit's message.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis eval from-git > ../tasks.jsonl
  vis eval from-git v1.0..main --verify 'make check' --limit 10")]
pub struct Args {
    /// A commit, whose history is read from the newest, or a range
    #[arg(value_name = "REVISIONS", default_value = "HEAD")]
    revisions: String,
    /// Stop at this many tasks
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// The command that runs the tests [default: found from each commit's files]. May be given more than once
    #[arg(long, value_name = "COMMAND")]
    verify: Vec<String>,
    /// Run COMMAND in each draft before the tests
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// What the setup and the tests may do, here and in the tasks [default: write]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    allow: Option<Level>,
    /// Let them reach this host. May be given more than once
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
    /// The time limit of each task's turn, which also bounds the tests, such as 90s or 30m
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,
    /// How many commits are tried at once
    #[arg(short, long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
}

/// Takes the commits in their order, whichever is ready first.
#[derive(Default)]
struct Findings {
    waiting: BTreeMap<usize, Examined>,
    taken: usize,
    tasks: u32,
    skipped: BTreeMap<Skip, u64>,
    broken_in_a_row: usize,
    unprinted: Option<Error>,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let (verify, setup, allow_host) = (args.verify.clone(), args.setup.clone(), args.allow_host.clone());
    let options = TurnOptions {
        verify,
        setup,
        allow: args.allow,
        allow_host,
        timeout: args.timeout.clone(),
        ..TurnOptions::default()
    };
    let history = History::open(&app.vis, options, app.origin.unattended("eval"))?;
    let commits = history.commits(&args.revisions)?;
    signals::cancel_on_signals(app.cancel.clone())?;
    let (total, bar, findings) = (commits.len(), progress_bar(Some(commits.len())), Mutex::new(Findings::default()));
    batch::run_jobs(
        commits.into_iter().enumerate(),
        batch::affordable_width(args.jobs.into()),
        &app.cancel,
        |(place, commit)| {
            if findings.lock().is_done(args.limit) {
                return;
            }
            let examined = history.examine(&commit, &app.cancel);
            let findings = &mut *findings.lock();
            findings.waiting.insert(place, examined);
            while !findings.is_done(args.limit)
                && app.cancel.reason().is_none()
                && let Some(next) = findings.waiting.remove(&findings.taken)
            {
                bar.suspend(|| findings.take(app, next));
                bar.set_message(words::counted(findings.tasks.into(), "task"));
                bar.inc(1);
            }
        },
    )?;
    bar.finish_and_clear();
    let findings = findings.into_inner();
    findings.unprinted.clone().map_or(Ok(()), Err)?;
    findings.tell(total);
    app.cancel.check()?;
    if findings.tasks > 0 {
        return Ok(0);
    }
    // With --json, stdout would get an error where the tasks are expected.
    let error = Error::new(Kind::NotFound, format!("no commit of `{}` gives a task", args.revisions)).with_hint(
        "--verify names the test command, and --setup installs what it needs; a shallow clone lacks the history",
    );
    render::tell_error(&error);
    Ok(error.kind.exit_code())
}

impl Findings {
    fn is_done(&self, limit: u32) -> bool {
        self.tasks == limit || self.broken_in_a_row == MAX_BROKEN_IN_A_ROW || self.unprinted.is_some()
    }

    fn take(&mut self, app: &App, Examined { id, subject, task }: Examined) {
        self.taken += 1;
        let (skip, output) = match task {
            Ok(task) => {
                (self.tasks, self.broken_in_a_row) = (self.tasks + 1, 0);
                self.unprinted = app.printer.json_line(&task).err();
                return;
            }
            Err(skipped) => skipped,
        };
        *self.skipped.entry(skip).or_default() += 1;
        match skip {
            // Most commits are of these kinds, so they are only counted.
            Skip::NoParent | Skip::NoTests | Skip::NoCode => return,
            Skip::FailsAfter | Skip::CannotRun => self.broken_in_a_row += 1,
            Skip::PassesBefore => self.broken_in_a_row = 0,
            Skip::TooLarge | Skip::NoCommand => {}
        }
        let lines: Vec<_> =
            output.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
        let shown: String = last.map(|line| format!("\n  {}", words::one_line(line, 200))).collect();
        render::tell(&format!("skipped {id} ({}): {}{shown}", words::one_line(&subject, 60), skip.reason()));
    }

    fn tell(&self, total: usize) {
        let (tasks, commits) = (words::counted(self.tasks.into(), "task"), words::counted(self.taken as u64, "commit"));
        let skipped =
            self.skipped.iter().map(|(skip, count)| format!("\n  {} skipped: {}", words::count(*count), skip.reason()));
        render::tell(&format!("{tasks} from {commits}{}", skipped.collect::<String>()));
        let older = words::counted((total - self.taken) as u64, "older commit");
        if self.broken_in_a_row == MAX_BROKEN_IN_A_ROW {
            render::tell(&format!(
                "the tests of {MAX_BROKEN_IN_A_ROW} commits in a row did not work, which leaves {older} untried"
            ));
        } else if self.taken < total {
            render::tell(&format!("that leaves {older} untried; --limit sets how many tasks are made"));
        }
    }
}
