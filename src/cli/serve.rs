//! `vis serve`, `vis stdio` and `vis mcp`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::ext::Given;
use super::{App, forms, signals, values};
use crate::engine::{Console, TurnRequest};
use crate::gateway::{self, Gateway, http};
use crate::protocol::{Level, Result};
use crate::sandbox::Hosts;
use crate::settings::{LEVELS, keys};

/// What the turns of a lasting channel start from.
#[derive(Debug, clap::Args)]
pub struct ChannelArgs {
    /// The model of new sessions
    #[arg(short, long, global = true, value_name = "PROVIDER/ID")]
    model: Option<String>,
    /// The most that any turn's tools may do [default: write]
    #[arg(long, global = true, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    allow: Option<Level>,
    /// Let turns' commands reach this host without opening the network. Repeats
    #[arg(long, global = true, value_name = "HOST[:PORT]", value_parser = values::hosts)]
    allow_host: Vec<Hosts>,
    /// Let no turn leave these paths changed, renamed or removed. Repeats
    #[arg(long, global = true, value_name = "GLOB", value_parser = values::glob)]
    protect: Vec<String>,
    #[command(flatten)]
    given: Given,
    /// Set a flag of an extension. Repeats
    #[arg(long = "flag", value_name = "NAME[=VALUE]", allow_hyphen_values = true)]
    flags: Vec<String>,
}

impl ChannelArgs {
    pub fn into_request(self, channel: &str, console: Console) -> TurnRequest {
        let Self { model, allow, allow_host, protect, given: Given { extensions }, flags } = self;
        let console = Console { keeps_hosts: true, ..console };
        TurnRequest {
            model,
            allow,
            hosts: allow_host.into_iter().collect(),
            protect,
            extensions,
            flags,
            channel: channel.into(),
            console,
            ..TurnRequest::default()
        }
    }
}

/// Serve sessions and turns over HTTP, on loopback
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis serve --port 0 --json")]
pub struct ServeArgs {
    /// 0 picks a free one
    #[arg(long, default_value_t = 9090)]
    port: u16,
    /// Let sessions work in this folder too, and below it. Repeats
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    #[command(flatten)]
    channel: ChannelArgs,
}

/// Serve the same routes as JSON lines on stdin and stdout
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  echo '{\"method\": \"GET\", \"route\": \"/v1/sessions\"}' | vis stdio")]
pub struct StdioArgs {
    #[command(flatten)]
    channel: ChannelArgs,
}

/// Serve sessions, turns and extensions' tools to another agent, as an MCP server on stdio
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  codex mcp add vis -- vis mcp --allow read")]
pub struct McpArgs {
    #[command(flatten)]
    channel: ChannelArgs,
}

/// Forms go to the client, and never to the server's own terminal.
fn console(is_attended: bool) -> Console {
    let listener = Some(crate::engine::Listener(Arc::new(crate::render::tell_notice)));
    Console { is_attended, keeps_panels: is_attended, listener, ..forms::console() }
}

pub fn serve(app: &App, args: ServeArgs) -> Result<()> {
    let gateway =
        Gateway::new(app.engine.sharing_store(None)?, args.channel.into_request("http", console(true)), &args.roots)?;
    let (listener, token) = (http::listen(args.port)?, app.engine.gateway_token()?);
    let url = format!("http://127.0.0.1:{}", listener.local_addr().map_or(args.port, |address| address.port()));
    let patience = app.engine.settings()?.get(keys::SERVE_PATIENCE).unwrap_or(Duration::from_secs(60));
    signals::cancel_on_signals(app.cancel.clone())?;
    match app.printer.wants_json {
        true => app.printer.json_line(&json!({"url": url, "token": token}))?,
        false => app.printer.stdout.line(&url)?,
    }
    http::Server { gateway: Arc::new(gateway), token, patience }.run(listener, &app.cancel)
}

pub fn stdio(app: &App, args: StdioArgs) -> Result<()> {
    let database = std::env::var_os("VIS_DB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let gateway = Gateway::new(
        app.engine.sharing_store(database.as_deref())?,
        args.channel.into_request("stdio", console(true)),
        &[],
    )?;
    gateway::serve_lines(&gateway, std::io::stdin().lock(), |line| app.printer.stdout.line(line))
}

pub fn mcp(app: &App, args: McpArgs) -> Result<()> {
    let gateway = Gateway::new(app.engine.sharing_store(None)?, args.channel.into_request("mcp", console(false)), &[])?;
    signals::cancel_on_signals(app.cancel.clone())?;
    gateway::mcp::serve(gateway, &app.cancel)
}
