//! `vis turn`

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::detach::{self, Forked};
use super::events::{Format, OutputArgs, TurnOutput};
use super::input::{Input, InputArgs};
use super::{App, ExitCode, forms, signals, values};
use crate::engine::{Deadline, Submission, Target, TurnRequest, Verify, read_schema, with_deadline};
use crate::protocol::{Error, Kind, Level, Reasoning, Result};
use crate::sandbox::Hosts;
use crate::settings::{LEVELS, REASONING_LEVELS, keys};

/// Run one turn: a model with tools, on this workspace
///
/// At a terminal the answer streams. A pipe gets the final answer alone. What is piped in is sent
/// with the prompt, as data.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  git diff | vis turn \"review this\" --json
  vis turn --name docs -f spec.pdf \"bring the README up to date with this\"
  vis turn -c --output jsonl \"now run the tests\"")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    session: SessionArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    result: ResultArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Session")]
struct SessionArgs {
    /// Continue this session: an id, a prefix of one, or a name
    #[arg(short, long, group = "target", value_parser = values::not_blank)]
    session: Option<String>,
    /// Continue the session of this name in this workspace, or start it
    #[arg(long, group = "target", value_parser = values::not_blank)]
    name: Option<String>,
    /// Continue the session that last ran in this workspace
    #[arg(short = 'c', long = "continue", group = "target")]
    latest: bool,
    /// Store nothing
    #[arg(long, group = "target", conflicts_with_all = ["detach", "idempotency_key"])]
    ephemeral: bool,
    /// The session's title [default: from its first request]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// What the session is for, kept with it
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Put the session in a group
    #[arg(long, value_name = "NAME", value_parser = values::not_blank)]
    group: Option<String>,
    /// What transcripts show in place of the prompt
    #[arg(long, value_name = "TEXT")]
    display_text: Option<String>,
    /// Print the record at once, and go on in the background
    #[arg(long)]
    detach: bool,
    /// Run this request at most once to completion, however often it is sent with KEY
    #[arg(long, value_name = "KEY", value_parser = values::not_blank)]
    idempotency_key: Option<String>,
    /// Your own label for the turn, kept in its record
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Model")]
struct ModelArgs {
    /// The model; `vis models` lists the known ones, and `local` needs no key
    #[arg(short, long, value_name = "PROVIDER/MODEL", value_parser = values::not_blank)]
    model: Option<String>,
    /// The model that takes over when the first one's retries are spent
    #[arg(long, value_name = "PROVIDER/MODEL", value_parser = values::not_blank)]
    fallback_model: Option<String>,
    /// How hard the model thinks
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Reasoning>(REASONING_LEVELS))]
    reasoning: Option<Reasoning>,
    /// Fields to merge into each request to the provider
    #[arg(long, value_name = "JSON", value_parser = values::json_object)]
    extra_body: Option<Map<String, Value>>,
    /// Replace vis's own system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system: Option<String>,
    /// Add to the end of the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    append_system: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Tools and limits")]
struct LimitArgs {
    /// What the tools may do: read, also write in the workspace, also use the network, or all [default: write]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    allow: Option<Level>,
    /// Let commands reach this host without opening the network; *.example.com names those below it. Repeats
    #[arg(long, value_name = "HOST[:PORT]", value_parser = values::hosts)]
    allow_host: Vec<Hosts>,
    /// Let no tool or command leave these paths changed, renamed or removed. Repeats
    #[arg(long, value_name = "GLOB", value_parser = values::glob)]
    protect: Vec<String>,
    /// The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none
    /// [default: the first four, give_up, and the extensions']
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// Tools to withhold from this turn
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    deny_tools: Vec<String>,
    #[command(flatten)]
    given: super::ext::Given,
    /// Take the prompt as plain text, even if it looks like a /command
    #[arg(long)]
    literal: bool,
    /// Be this sub-agent: take its prompt, tools, model and limits
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The notebook's branch [default: $AGENT_BRANCH_ID, else the workspace's own]
    #[arg(long, value_name = "ID")]
    branch: Option<String>,
    /// Set a flag of an extension. Repeats
    #[arg(long = "flag", value_name = "NAME[=VALUE]", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills
    #[arg(long)]
    hermetic: bool,
    /// Stop after this many model replies [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Stop after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    timeout: Option<Duration>,
    /// Stop once the turn has cost this many US dollars
    #[arg(long, value_name = "USD", value_parser = values::dollars)]
    max_cost: Option<f64>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Result")]
struct ResultArgs {
    /// Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does
    #[arg(long, value_name = "FILE", value_parser = values::not_blank)]
    schema: Option<String>,
    /// Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. Repeats
    #[arg(long, value_name = "COMMAND", value_parser = values::not_blank)]
    verify: Vec<String>,
    /// How often a failure of --verify goes back to the model
    #[arg(long, value_name = "N", default_value_t = 3)]
    verify_rounds: u32,
    /// Let the commands of --verify do more than the model's tools
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    verify_allow: Option<Level>,
    /// Verify before the turn too, and ask no model if that passes
    #[arg(long, requires = "verify")]
    verify_first: bool,
    /// Let the model change these tests or other files of the checks, which must otherwise also pass as they were. Repeats
    #[arg(long, value_name = "GLOB", requires = "verify", value_parser = values::glob)]
    verify_may_change: Vec<String>,
    /// Exit 6 if any row of `checks` has failed, an extension's too
    #[arg(long)]
    fail_on_check: bool,
    /// Exit 6 if the turn changes no file
    #[arg(long)]
    require_change: bool,
    /// Work in the session's own copy of the checkout; `vis sessions diff` and `apply` bring the changes out
    #[arg(long, conflicts_with = "ephemeral")]
    draft: bool,
    /// Run COMMAND once in a new draft, confined, before the model is asked
    #[arg(long, value_name = "COMMAND", value_parser = values::not_blank)]
    setup: Option<String>,
}

impl Args {
    pub(super) fn into_request(self, input: Input) -> Result<TurnRequest> {
        let ResultArgs {
            schema,
            verify,
            verify_rounds,
            verify_allow,
            verify_first,
            verify_may_change,
            fail_on_check,
            require_change,
            draft,
            setup,
        } = self.result;
        Ok(TurnRequest {
            schema: schema.as_deref().map(read_schema).transpose()?,
            verify: Verify {
                commands: verify,
                rounds: verify_rounds,
                allow: verify_allow,
                is_first: verify_first,
                may_change: verify_may_change,
            },
            fails_on_check: fail_on_check,
            requires_change: require_change,
            is_draft: draft,
            setup,
            ..request(input, self.session, self.model, self.limits)
        })
    }
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    let (format, is_detached) = (args.output.format(&app.printer)?, args.session.detach);
    let began = Instant::now();
    // Settings that cannot be read are reported when the turn is submitted.
    let setting = || app.engine.settings().ok().filter(|_| !args.limits.hermetic)?.get(keys::TIMEOUT);
    let limit = args.limits.timeout.or_else(|| args.input.may_wait().then(setting)?);
    let deadline = limit.map(|limit| Deadline { began, limit });
    let input = with_deadline(deadline, &|error| exit_with(app, &error), || args.input.gather())?;
    let request = TurnRequest { began: Some(began), ..args.into_request(input)? };
    if is_detached {
        return run_detached(app, request, format);
    }
    let console = forms::console();
    let (is_attended, request) = (console.is_attended, TurnRequest { console, ..request });
    let mut output = TurnOutput::new(&app.printer, format, false, None).typed(request.schema.is_some());
    let turn = match submit(app, request)? {
        Submission::Known(replay) => {
            with_deadline(deadline, &|error| exit_with(app, &error), || replay.follow(&mut |event| output.show(event)))?
        }
        Submission::New(runner) => {
            signals::cancel_on_signals(app.cancel.clone())?;
            runner.run(&app.cancel, &mut |event| {
                output.show(event)?;
                is_attended.then(|| forms::answer_in_background(&event.body));
                Ok(())
            })
        }
    };
    Ok(output.finish(&turn))
}

/// This process holds no turn, and supervisors end what vis has started, so this is as safe as a signal.
fn exit_with(app: &App, error: &Error) {
    signal_hook::low_level::exit(app.printer.fail(error).into());
}

fn run_detached(app: &App, request: TurnRequest, format: Format) -> Result<ExitCode> {
    let caller = match detach::fork()? {
        Forked::Parent(code) => return Ok(code),
        Forked::Child(caller) => caller,
    };
    let submission = app.engine.submit_in_time(request, &|error| exit_with(app, &error))?;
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
fn submit(app: &App, request: TurnRequest) -> Result<Submission> {
    let can_ask = cfg!(feature = "local") && std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let submit = |request| app.engine.submit_in_time(request, &|error| exit_with(app, &error));
    if !can_ask || request.model.is_some() || crate::settings::variable("CI").is_some() {
        return submit(request);
    }
    match submit(request.clone()) {
        Err(error) if error.kind == Kind::MissingCredentials && wants_local_model(&error.message) => {
            submit(TurnRequest { model: Some("local".into()), began: None, ..request })
        }
        outcome => outcome,
    }
}

fn wants_local_model(problem: &str) -> bool {
    let choices = ["Stop, and show me how to set up a model", "Try the built-in model (small; downloads 270 MB once)"];
    let choice = dialoguer::Select::new().with_prompt(problem).items(choices).default(0).interact_opt();
    matches!(choice, Ok(Some(1)))
}

fn request(input: Input, session: SessionArgs, model: ModelArgs, limits: LimitArgs) -> TurnRequest {
    let names =
        |names: Vec<String>| names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect();
    TurnRequest {
        target: match (session.session, session.name) {
            (Some(reference), _) => Target::Existing(reference),
            (_, Some(name)) => Target::Named(name),
            _ if session.latest => Target::Latest,
            _ if session.ephemeral => Target::Ephemeral,
            _ => Target::New,
        },
        channel: "cli".into(),
        prompt: input.prompt,
        uploads: input.uploads,
        warnings: input.warnings,
        display_text: session.display_text,
        title: session.title,
        goal: session.goal,
        group: session.group,
        client_id: session.client_id,
        idempotency_key: session.idempotency_key,
        model: model.model,
        fallback_model: model.fallback_model,
        reasoning: model.reasoning,
        extra_body: model.extra_body,
        system: model.system,
        append_system: model.append_system,
        allow: limits.allow,
        hosts: limits.allow_host.into_iter().collect(),
        protect: limits.protect,
        tools: limits.tools.map(names),
        denied_tools: names(limits.deny_tools),
        extensions: limits.given.extensions,
        flags: limits.flags,
        branch: limits.branch,
        agent: limits.agent,
        is_literal: limits.literal,
        is_hermetic: limits.hermetic,
        max_steps: limits.max_steps,
        timeout: limits.timeout,
        max_cost_usd: limits.max_cost,
        ..TurnRequest::default()
    }
}
