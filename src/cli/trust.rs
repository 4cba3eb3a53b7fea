//! `vis trust`

use super::App;
use super::settings::shown;
use crate::admin::{self, TrustReport};
use crate::protocol::Result;
use crate::render;

/// Trust this project's settings, extensions and MCP servers, as they are now
///
/// Until then, only settings that lower `allow` or a limit apply. Any change to .vis/settings.toml,
/// .vis/extensions/, .vis/agents/, .mcp.json or .pi/extensions/ needs trust again. So does a change to
/// a script of the workspace that an MCP server runs.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis trust
  vis --trust turn \"run the tests\"    # for one run, as in CI")]
pub struct Args {
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let report = if args.revoke { admin::revoke_trust(&app.vis)? } else { admin::trust(&app.settings)? };
    report.warnings.iter().for_each(|warning| render::tell_warning(warning));
    app.printer.value(&report, || text(&report))
}

fn text(report: &TrustReport) -> String {
    let workspace = &report.workspace;
    if !report.is_trusted {
        return format!("{workspace} is not trusted");
    }
    if report.files.is_empty() {
        return format!("{workspace} has no file that needs trust");
    }
    let files = report.files.iter().map(|file| match &file.target {
        Some(target) => format!("{} -> {target}", file.path),
        None if file.path.ends_with('/') => format!("{} (the names of its Python modules)", file.path),
        None => file.path.clone(),
    });
    let mut lines: Vec<_> = files.collect();
    // The settings file comes first, and its values go under it.
    lines.splice(1..1, report.settings.iter().map(|setting| format!("  {} = {}", setting.key, shown(setting))));
    let lines: String = lines.iter().map(|line| format!("\n  {}", line.replace('\n', "\\n"))).collect();
    format!("trusted in {workspace}:{lines}")
}
