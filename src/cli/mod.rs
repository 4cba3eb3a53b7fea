//! The command line. Each command parses its arguments, makes one call, and renders the value.

mod app;
mod attach;
mod attachments;
mod batch;
mod cancel;
mod chat;
mod completions;
mod detach;
mod doctor;
mod eval;
mod events;
mod ext;
mod forms;
mod input;
mod job_lines;
mod jq;
mod log;
mod log_args;
mod missing_turn;
mod models;
mod notebook;
mod printer;
mod queue;
mod report_file;
mod review;
mod schema;
mod serve;
mod sessions;
mod settings;
mod shared_args;
mod signals;
mod stdin;
mod trust;
mod turn;
mod values;
mod workspace;

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::app::App;
use self::printer::{ExitCode, Printer};
use crate::admin::SettingsEditor;
use crate::app::Vis;
use crate::process;
use crate::protocol::{Cancel, Context, Error, Kind, Result};
use crate::render::{self, Stdout};

/// A coding agent for scripts and CI
#[derive(Debug, Parser)]
#[command(name = "vis", version, max_term_width = 100, args_override_self = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
struct Globals {
    /// Work in DIR, as if vis had been started there
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = "Global options")]
    directory: Option<PathBuf>,
    /// Trust the project's settings and extensions for this run, and store nothing
    #[arg(long, global = true, help_heading = "Global options")]
    trust: bool,
    /// Print the result as one JSON value
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Filter the JSON result with a jq expression; strings are printed raw
    #[arg(long, global = true, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Global options")]
    jq: Option<String>,
}

const EXAMPLES: &str = "Examples:
  vis review --base origin/main
  vis turn -c \"now fix what you found\"
  vis sessions list";

#[derive(Debug, Subcommand)]
enum Command {
    Turn(Box<turn::Args>),
    Review(Box<review::Args>),
    Batch(Box<batch::Args>),
    Eval(Box<eval::Args>),
    Attach(attach::Args),
    #[command(subcommand)]
    Attachments(attachments::Command),
    Cancel(cancel::Args),
    #[command(subcommand)]
    Queue(queue::Command),
    #[command(subcommand)]
    Sessions(sessions::Command),
    #[command(subcommand)]
    Workspace(workspace::Command),
    #[command(subcommand)]
    Settings(settings::Command),
    Trust(trust::Args),
    #[command(subcommand)]
    Ext(ext::Command),
    Notes(notebook::NotesArgs),
    Ideas(notebook::IdeasArgs),
    Agents(notebook::AgentsArgs),
    Chat(chat::Args),
    Serve(serve::ServeArgs),
    Stdio(serve::StdioArgs),
    Mcp(serve::McpArgs),
    Doctor(doctor::Args),
    Models(models::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Cli {
    /// Describing every command to the parser takes a twentieth of a plain turn. Mistakes and help need them all.
    fn parse_plain_turn() -> Option<Self> {
        std::env::args_os().nth(1).filter(|command| command == "turn")?;
        let turn = turn::Args::augment_args(clap::Command::new("turn"));
        let parser = Globals::augment_args(clap::Command::new("vis")).args_override_self(true).subcommand(turn);
        Self::from_arg_matches_mut(&mut parser.try_get_matches().ok()?).ok()
    }
}

/// vis starts its own executable again as the supervisor of a turn's commands. A program that runs turns calls this
/// first in its `main`: in such a process it does that work and exits, and in any other it returns at once.
pub fn run_helper_if_asked() {
    let mut arguments = std::env::args_os().skip(1);
    let first = arguments.next().unwrap_or_default();
    if first == process::SUPERVISOR_COMMAND {
        process::supervise(crate::workspace::close_abandoned);
        std::process::exit(0);
    }
    #[cfg(target_os = "macos")]
    if first == crate::sandbox::PROBE_COMMAND {
        let written = std::io::Write::write_all(&mut std::io::stdout(), crate::sandbox::run_probe().as_bytes());
        std::process::exit(written.is_err().into());
    }
    if first == process::JAIL_COMMAND {
        let code = process::run_jailed(arguments).inspect_err(|failure| render::tell(&failure.to_string()));
        std::process::exit(code.unwrap_or(127).into());
    }
}

/// Runs the `vis` command of this process, and gives its exit code.
pub fn main() -> u8 {
    run_helper_if_asked();
    signals::exit_on_signals();
    let cancel = Cancel::default();
    let stdout = Stdout::new(cancel.clone());
    let Cli { command, globals } = match Cli::parse_plain_turn().map_or_else(Cli::try_parse, Ok) {
        Ok(cli) => cli,
        Err(error) => return usage_exit(&error, stdout),
    };
    let wants_json = globals.json || globals.jq.is_some() || command.output().is_some_and(events::Format::is_json);
    let mut printer = Printer::new(stdout, wants_json);
    let opened = printer.set_filter(globals.jq.as_deref()).and_then(|()| Vis::new(&enter(globals.directory)?));
    let vis = match opened.map(|vis| vis.trusting(globals.trust)).and_then(|vis| log::start(&vis).map(|()| vis)) {
        Ok(vis) => vis,
        Err(error) => return printer.fail(&error),
    };
    let origin = forms::terminal_origin(&vis);
    let app = App { settings: SettingsEditor::new(&vis, &origin), vis, origin, printer, cancel };
    let code = command.run(&app).unwrap_or_else(|error| app.printer.fail(&app.vis.redactor().error(error)));
    forms::restore_terminal();
    app.vis.shut_down();
    code
}

impl Command {
    fn output(&self) -> Option<events::Format> {
        match self {
            Self::Turn(args) => args.output.output,
            Self::Attach(args) => args.output.output,
            _ => None,
        }
    }

    fn run(self, app: &App) -> Result<ExitCode> {
        match self {
            Self::Turn(args) => return turn::run(app, *args),
            Self::Review(args) => return review::run(app, *args),
            Self::Batch(args) => return batch::run(app, *args),
            Self::Eval(args) => return eval::run(app, *args),
            Self::Attach(args) => return attach::run(app, args),
            Self::Attachments(command) => attachments::run(app, command)?,
            Self::Cancel(args) => cancel::run(app, &args)?,
            Self::Queue(command) => queue::run(app, command)?,
            Self::Sessions(command) => return sessions::run(app, command),
            Self::Workspace(command) => workspace::run(app, &command)?,
            Self::Settings(command) => settings::run(app, command)?,
            Self::Trust(args) => trust::run(app, &args)?,
            Self::Ext(command) => return ext::run(app, command),
            Self::Notes(args) => return notebook::notes(app, args),
            Self::Ideas(args) => notebook::ideas(app, args)?,
            Self::Agents(args) => return notebook::agents(app, args),
            Self::Chat(args) => chat::run(app, args)?,
            Self::Serve(args) => serve::serve(app, args)?,
            Self::Stdio(args) => serve::stdio(app, args)?,
            Self::Mcp(args) => serve::mcp(app, args)?,
            Self::Doctor(args) => return doctor::run(app, &args),
            Self::Models(args) => return models::run(app, &args),
            Self::Schema(args) => schema::run(app, &args)?,
            Self::Completions(args) => completions::run(app, &args, Cli::command())?,
        }
        Ok(0)
    }
}

fn enter(directory: Option<PathBuf>) -> Result<PathBuf> {
    let entered = directory.map_or(Ok(()), |directory| {
        std::env::set_current_dir(&directory).or_kind(Kind::Usage, || format!("cannot work in {}", directory.display()))
    });
    let current =
        entered.and_then(|()| std::env::current_dir().or_kind(Kind::Usage, || "the working folder is gone".into()));
    current.map_err(|error| error.with_hint("give -C a folder that exists"))
}

/// A script that asked for JSON gets it even when its command line could not be parsed.
fn usage_exit(error: &clap::Error, stdout: Stdout) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let words: Vec<_> =
        arguments.iter().take_while(|word| *word != "--").flat_map(|word| word.splitn(2, '=')).collect();
    let wants_json = words.iter().any(|word| matches!(*word, "--json" | "--jq"))
        || words.windows(2).any(|pair| matches!(pair, ["--output", "json" | "jsonl"]));
    if !error.use_stderr() {
        let _ = error.print();
        return 0;
    }
    // The parser quotes a wrong argument, which may be a stranger's text or hold a secret.
    let redactor = Vis::new(".".as_ref()).map(|vis| vis.redactor()).unwrap_or_default();
    let parser = Command::augment_subcommands(clap::Command::new("vis"));
    let commands = parser.get_subcommands().flat_map(|command| command.get_all_aliases().chain([command.get_name()]));
    let commands: Vec<_> = commands.chain(["help"]).collect();
    if let Some(pointer) = missing_turn::pointer_to_turn(arguments.get(1..).unwrap_or_default(), &commands) {
        return Printer::new(stdout, wants_json).fail(&redactor.error(pointer));
    }
    let text = redactor.text(&error.render().to_string()).into_owned();
    let is_harmless = |argument: &String| render::escape_controls(argument) == *argument && !redactor.is_in(argument);
    if arguments.iter().all(is_harmless) && render::for_job_log(&text) == text {
        let _ = error.print();
    } else {
        render::tell(text.trim_end());
    }
    if wants_json {
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Printer::new(stdout, true).print_error(&Error::new(Kind::Usage, message).with_hint("see `vis --help`"));
    }
    error.exit_code() as u8
}
