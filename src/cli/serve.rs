//! `vis serve`, `vis stdio` and `vis mcp`

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::shared_args::ChannelArgs;
use super::{App, signals};
use crate::gateway::{self, Gateway, http};
use crate::protocol::Result;
use crate::render;
use crate::settings::keys;
use crate::turn::TurnOrigin;

/// Serve sessions and turns over HTTP, on loopback
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis serve --port 0 --json")]
pub struct ServeArgs {
    /// 0 picks a free one
    #[arg(long, default_value_t = 9090)]
    port: u16,
    /// Let sessions work in this folder too, and below it. May be given more than once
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
fn origin(app: &App, channel: &str, is_attended: bool) -> TurnOrigin {
    TurnOrigin {
        is_attended,
        keeps_panels: is_attended,
        keeps_hosts: true,
        listener: Some(Arc::new(render::tell_notice)),
        ..app.origin.unattended(channel)
    }
}

pub fn serve(app: &App, args: ServeArgs) -> Result<()> {
    let gateway = Gateway::new(&app.vis, args.channel.into_options()?, origin(app, "http", true), &args.roots)?;
    let (listener, token) = (http::listen(args.port)?, http::token(&app.vis)?);
    let url = format!("http://127.0.0.1:{}", listener.local_addr().map_or(args.port, |address| address.port()));
    let client_timeout = app.vis.core_settings()?.get(keys::SERVE_PATIENCE).unwrap_or_default();
    signals::cancel_on_signals(app.cancel.clone())?;
    match app.printer.wants_json {
        true => app.printer.json_line(&json!({"url": url, "token": token}))?,
        false => app.printer.stdout.line(&url)?,
    }
    http::serve(gateway, listener, token, client_timeout, &app.cancel)
}

pub fn stdio(app: &App, args: StdioArgs) -> Result<()> {
    let vis = match std::env::var_os("VIS_DB_PATH").filter(|path| !path.is_empty()) {
        Some(path) => app.vis.clone().with_database(path.as_ref())?,
        None => app.vis.clone(),
    };
    let gateway = Gateway::new(&vis, args.channel.into_options()?, origin(app, "stdio", true), &[])?;
    gateway::serve_lines(gateway, std::io::stdin().lock(), |line| app.printer.stdout.line(line))
}

pub fn mcp(app: &App, args: McpArgs) -> Result<()> {
    let gateway = Gateway::new(&app.vis, args.channel.into_options()?, origin(app, "mcp", false), &[])?;
    signals::cancel_on_signals(app.cancel.clone())?;
    gateway::mcp::serve(gateway, &app.cancel)
}
