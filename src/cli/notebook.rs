//! `vis notes`, `vis ideas` and `vis agents`

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::shared_args::ChannelArgs;
use super::{App, ExitCode, signals, stdin};
use crate::admin::extensions;
use crate::agent::Budget;
use crate::file::SAVE_AS_UTF8;
use crate::notebook::{IdeasCall, NotesCall};
use crate::protocol::{Error, Kind, Result};
use crate::render::{self, tell_warning};
use crate::session::Sessions;
use crate::settings::plain;
use crate::turn::{self, AgentsCall, TurnOptions, TurnOrigin, notebook};

#[derive(Debug, clap::Args)]
pub struct BranchArg {
    /// The notebook's branch [default: $AGENT_BRANCH_ID, else the workspace's own]
    #[arg(long, global = true, value_name = "ID")]
    pub branch: Option<String>,
}

/// Read and write a notebook of Markdown pages. For a text or for rows, `-` reads stdin
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  git log -3 --format='- %s' | vis notes append inbox -")]
pub struct NotesArgs {
    #[command(flatten)]
    branch: BranchArg,
    #[command(subcommand)]
    command: NotesCommand,
}

#[derive(Debug, clap::Subcommand)]
enum NotesCommand {
    #[command(flatten)]
    Call(NotesCall),
    /// Print the branch's folder
    #[command(after_help = "Example:\n  vis notes folder")]
    Folder,
}

/// Keep ideas, and link them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ideas ingest 'Cache the index #speed' inbox")]
pub struct IdeasArgs {
    #[command(flatten)]
    branch: BranchArg,
    #[command(subcommand)]
    call: IdeasCall,
}

/// Run sub-agents, and give them tools
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis agents parallel 'scout:find the parser' 'scout:find its tests'")]
pub struct AgentsArgs {
    #[command(flatten)]
    branch: BranchArg,
    #[command(flatten)]
    channel: ChannelArgs,
    /// Stop when the agents together have cost this many dollars
    #[arg(long, global = true, value_name = "USD", value_parser = super::values::dollars)]
    max_cost: Option<f64>,
    #[command(subcommand)]
    command: AgentsCommand,
}

#[derive(Debug, clap::Subcommand)]
enum AgentsCommand {
    #[command(flatten)]
    Call(AgentsCall),
    /// List the @tool files in a folder of the branch, and register them
    #[command(after_help = "Example:\n  vis agents discover-tools")]
    DiscoverTools {
        #[arg(long, default_value = "scripts", value_name = "FOLDER")]
        scripts_subdir: String,
    },
    /// Install Python packages for the branch's tools and handlers
    #[command(after_help = "Example:\n  vis agents add-requirements httpx")]
    AddRequirements {
        #[arg(required = true)]
        packages: Vec<String>,
    },
}

fn fill_from_stdin(text: &mut String) -> Result<()> {
    if text == "-" {
        let decoded = crate::file::decode_text(&stdin::read()?);
        *text = decoded.ok_or_else(|| {
            Error::new(Kind::InvalidInput, "stdin is not text")
                .with_hint(format!("`vis notes save-file` takes any data; {SAVE_AS_UTF8}"))
        })?;
    }
    Ok(())
}

fn print(app: &App, value: &Value) -> Result<()> {
    match render::value_text(value, app.printer.stdout.is_terminal()) {
        _ if app.printer.wants_json => app.printer.json(value),
        text if text.is_empty() => Ok(()),
        text => app.printer.stdout.line(&text),
    }
}

pub fn notes(app: &App, NotesArgs { branch: BranchArg { branch }, command }: NotesArgs) -> Result<ExitCode> {
    let NotesCommand::Call(mut call) = command else {
        notebook::notes(&app.vis, branch.as_deref(), NotesCall::Read { page: "home".into() })?;
        return print(app, &app.vis.branch(branch.as_deref())?.folder.to_string_lossy().into()).map(|()| 0);
    };
    match &mut call {
        NotesCall::Write { content: text, .. } | NotesCall::Append { text, .. } => fill_from_stdin(text)?,
        NotesCall::Create { source: Some(text), .. } | NotesCall::Insert { rows: Value::String(text), .. } => {
            fill_from_stdin(text)?
        }
        NotesCall::SaveFile { data, base64: is_base64 @ false, .. } if data == "-" => {
            *data = BASE64_STANDARD.encode(stdin::read()?);
            *is_base64 = true;
        }
        NotesCall::SaveFile { data, .. } => fill_from_stdin(data)?,
        _ => {}
    }
    let is_run = matches!(call, NotesCall::Run { .. });
    let result = notebook::notes(&app.vis, branch.as_deref(), call)?;
    if is_run && !app.printer.wants_json {
        plain(&result["stderr"]).lines().for_each(render::tell);
        print(app, &result["stdout"])?;
    } else {
        print(app, &result)?;
    }
    Ok((result["ok"] == false).into())
}

pub fn ideas(app: &App, IdeasArgs { branch, mut call }: IdeasArgs) -> Result<()> {
    match &mut call {
        IdeasCall::Create(idea) => fill_from_stdin(&mut idea.content)?,
        IdeasCall::Ingest { text, .. } | IdeasCall::ParseTags { text } => fill_from_stdin(text)?,
        _ => {}
    }
    match notebook::ideas(&app.vis, branch.branch.as_deref(), call)? {
        Value::Null => Err(Error::new(Kind::NotFound, "there is no such idea").with_hint("`vis ideas find` gives ids")),
        made if made["id"].is_string() && !app.printer.wants_json => print(app, &made["id"]),
        other => print(app, &other),
    }
}

pub fn agents(
    app: &App,
    AgentsArgs { branch: BranchArg { branch }, channel, max_cost, command }: AgentsArgs,
) -> Result<ExitCode> {
    let result = match command {
        AgentsCommand::DiscoverTools { scripts_subdir } => {
            let found = extensions::discover_tools(&app.vis, branch.as_deref(), &scripts_subdir, true)?;
            found.warnings.iter().for_each(|warning| tell_warning(warning));
            found.tools.into()
        }
        AgentsCommand::AddRequirements { packages } => {
            extensions::add_requirements(&app.vis, branch.as_deref(), &packages)?
        }
        AgentsCommand::Call(AgentsCall::List {}) => serde_json::json!(app.vis.agents(branch.as_deref())?),
        AgentsCommand::Call(mut call) => {
            if let AgentsCall::Run { task: text, .. } | AgentsCall::RunChain { input: text, .. } = &mut call {
                fill_from_stdin(text)?;
            }
            let options = TurnOptions { branch, ..channel.into_options()? };
            let budgets = max_cost.map(Budget::for_turn_tree).into_iter().collect();
            let origin = TurnOrigin { budgets, ..app.origin.clone() };
            signals::cancel_on_signals(app.cancel.clone())?;
            // A store that cannot be used fails the command, and not each of its agents.
            Sessions::open_or_create(&app.vis)?;
            turn::delegation(&app.vis, &options, &origin, app.cancel.clone()).call(call)?
        }
    };
    let list = |key: &str| result[key].as_array().into_iter().flatten();
    list("warnings")
        .chain(list("results").chain([&result, &result["synthesis"]]).map(|it| &it["error"]))
        .filter_map(Value::as_str)
        .for_each(tell_warning);
    print(app, &if app.printer.wants_json { result.clone() } else { readable(&result) })?;
    Ok(app.cancel.check().map_or_else(|stop| stop.kind.exit_code(), |()| (result["ok"] == false).into()))
}

fn readable(result: &Value) -> Value {
    let list = |key: &str| result[key].as_array().into_iter().flatten();
    if result["agents"].is_array() {
        let row = |it: &Value| serde_json::json!({"name": it["name"], "kind": it["kind"].as_str().unwrap_or("chain"), "description": it["description"]});
        return list("agents").chain(list("chains")).map(row).collect();
    }
    let all = result.get("results").map(|_| {
        list("results")
            .map(|it| format!("## {}\n{}\n", plain(&it["agent"]), plain(&it["response"])))
            .collect::<Vec<_>>()
            .join("\n")
            .into()
    });
    result
        .get("final")
        .or(result.get("response"))
        .or(result.get("installed"))
        .cloned()
        .or(all)
        .unwrap_or(result.clone())
}
