//! `vis turn`

use std::io::IsTerminal;
use std::time::Instant;

use super::detach::{self, Forked};
use super::events::{Format, OutputArgs, TurnOutput};
use super::input::InputArgs;
use super::log_args::{LogArgs, Summary};
use super::{App, ExitCode, forms, signals};
use crate::agent::Deadline;
use crate::protocol::{Error, Kind, Result};
use crate::render;
use crate::turn::{self, OnTimeout, Submission, TurnInput, TurnOptions};

/// Run one turn: a model with tools, on this workspace
///
/// At a terminal the answer streams. A pipe gets the final answer alone. What is piped in is sent
/// with the prompt, as data.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  git diff | vis turn -f - \"explain this\" --json
  vis turn --name docs -f spec.pdf \"bring the README up to date with this\"
  vis turn -c --output jsonl \"now run the tests\"")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Continue this session: an id, a prefix of one, or a name
    #[arg(short, long, help_heading = "Session")]
    session: Option<String>,
    /// Continue the session of this name in this workspace, or start it
    #[arg(long, help_heading = "Session")]
    name: Option<String>,
    /// Continue the session that last ran in this workspace
    #[arg(short = 'c', long = "continue", help_heading = "Session")]
    latest: bool,
    #[command(flatten)]
    options: TurnOptions,
    /// Print the record at once, and go on in the background
    #[arg(long, conflicts_with_all = ["ephemeral", "summary"], help_heading = "Session")]
    detach: bool,
    /// Run this request at most once to completion, however often it is sent with KEY
    #[arg(long, value_name = "KEY", help_heading = "Session")]
    idempotency_key: Option<String>,
    /// Your own label for the turn, kept in its record
    #[arg(long, value_name = "ID", help_heading = "Session")]
    client_id: Option<String>,
    /// Stop once the turn has cost this many US dollars
    #[arg(long, value_name = "USD", value_parser = turn::dollars, help_heading = "Tools and limits")]
    max_cost: Option<f64>,
    #[command(flatten)]
    log: LogArgs,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    let began = Instant::now();
    let summary = args.log.open_summary()?;
    let fail = |error: Error| summary.fail_unstarted(app, "turn", error);
    // This process holds no turn then, and supervisors end what vis has started, so this is as safe as a signal.
    let exit = |error: Error| signal_hook::low_level::exit(fail(error).into());
    Ok(run_turn(app, args, began, &summary, &exit).unwrap_or_else(fail))
}

fn run_turn(app: &App, args: Args, began: Instant, summary: &Summary, exit: OnTimeout) -> Result<ExitCode> {
    let format = args.output.format(&app.printer)?;
    let Args { session, name, latest, idempotency_key, client_id, max_cost, .. } = args;
    let mut options = TurnOptions { session, name, latest, idempotency_key, client_id, max_cost, ..args.options };
    options.check()?;
    let is_typed = options.schema.is_some();

    // Files may be pipes, so they are read here, once, and within the time limit.
    let files = std::mem::take(&mut options.file);
    let deadline = || Ok::<_, Error>(turn::time_limit(&app.vis, &options)?.map(|limit| Deadline { began, limit }));
    let input_deadline = if args.input.may_wait(&files) { deadline()? } else { None };
    let input = turn::before_start(input_deadline, exit, || args.input.gather(&files))?;
    let schema = options.schema.as_deref().map(turn::read_schema).transpose()?;
    let input = TurnInput { schema, began: Some(began), origin: app.origin.clone(), ..input };
    let options = TurnOptions { schema: None, ..options.clone() };
    if args.detach {
        return run_detached(app, TurnInput { origin: app.origin.unattended("cli"), ..input }, &options, format, exit);
    }

    let mut output = TurnOutput::new(&app.printer, format, false, None).typed(is_typed).logged(&args.log);
    let turn = match submit(app, input, &options, exit)? {
        Submission::Known(replay) => {
            let follow = || replay.follow(&mut |event| output.show(event));
            turn::with_deadline(deadline()?, exit, follow)?
        }
        Submission::New(runner) => {
            signals::cancel_on_signals(app.cancel.clone())?;
            runner.run(&app.cancel, &mut |event| {
                output.show(event)?;
                if app.origin.is_attended {
                    forms::answer_in_background(app.vis.views(), &event.body);
                }
                Ok(())
            })
        }
    };
    let logged = args.log.redacted(&turn, || app.vis.redactor());
    output.end_progress(&logged);
    Ok(summary.append(output.finish(&turn), || render::turn_summary(&logged)))
}

fn run_detached(
    app: &App,
    input: TurnInput,
    options: &TurnOptions,
    format: Format,
    exit: OnTimeout,
) -> Result<ExitCode> {
    let caller = match detach::fork()? {
        Forked::Parent(code) => return Ok(code),
        Forked::Child(caller) => caller,
    };
    let submission = turn::submit(&app.vis, input, options, &app.cancel, Some(exit))?;
    signals::cancel_on_signals(app.cancel.clone())?;
    let record = submission.record()?;
    // The turn is stored, so it runs even if its record cannot be printed.
    let printed =
        if format.is_json() { app.printer.json(&record) } else { app.printer.stdout.line(&record.session_id) };
    caller.release(printed.map_or_else(|error| app.printer.fail(&error), |()| 0));
    if let Submission::New(runner) = submission {
        runner.run(&app.cancel, &mut |_| Ok(()));
    }
    Ok(0)
}

/// With no model and no key, a person is offered the local model. A script never is: a job that
/// lost its secret must fail.
fn submit(app: &App, input: TurnInput, options: &TurnOptions, exit: OnTimeout) -> Result<Submission> {
    let can_ask = cfg!(feature = "local") && std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let submit = |input, options| turn::submit(&app.vis, input, options, &app.cancel, Some(exit));
    if !can_ask || options.model.is_some() || crate::settings::variable("CI").is_some() {
        return submit(input, options);
    }
    match submit(input.clone(), options) {
        Err(error) if error.kind == Kind::MissingCredentials && wants_local_model(&error.message) => {
            let options = TurnOptions { model: Some("local".into()), ..options.clone() };
            submit(TurnInput { began: None, ..input }, &options)
        }
        outcome => outcome,
    }
}

fn wants_local_model(problem: &str) -> bool {
    let choices = ["Stop, and show me how to set up a model", "Try the built-in model (small; downloads 270 MB once)"];
    let choice = dialoguer::Select::new().with_prompt(problem).items(choices).default(0).interact_opt();
    matches!(choice, Ok(Some(1)))
}
