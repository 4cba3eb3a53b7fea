//! `vis ext list` and `vis ext check`

use crate::admin::extensions::{self, ExtensionRow, Inventory};
use crate::cli::shared_args::ExtensionArgs;
use crate::cli::{App, ExitCode};
use crate::ext::{Freshness, Origin};
use crate::protocol::Result;
use crate::render::{Cell, Tabular, tell_error, tell_warning};

/// List the extensions, in the order in which they win a clash
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext list --jq '.[] | select(.error) | .name'")]
pub struct ListArgs {
    #[command(flatten)]
    given: ExtensionArgs,
    /// Ask every host anew
    #[arg(long)]
    refresh: bool,
}

/// Start every extension, and fail if one does not load
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext check --trust")]
pub struct CheckArgs {
    #[command(flatten)]
    given: ExtensionArgs,
}

/// Load every extension anew, and have running turns and servers do so at their next step
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext reload")]
pub struct ReloadArgs {
    #[command(flatten)]
    given: ExtensionArgs,
}

pub fn reload(app: &App, args: &ReloadArgs) -> Result<()> {
    let (found, generation) = extensions::reload(&app.vis, &args.given.extensions)?;
    found.extensions.notes.iter().for_each(|note| tell_warning(note));
    let reloaded = serde_json::json!({"generation": generation, "extensions": found.rows()});
    app.printer.value(&reloaded, || format!("The extensions are at generation {generation}."))
}

pub fn list(app: &App, args: &ListArgs) -> Result<()> {
    let found = print(app, &args.given, if args.refresh { Freshness::Fresh } else { Freshness::Cached })?;
    found.extensions.failures.iter().for_each(|failure| tell_warning(&failure.to_string()));
    Ok(())
}

pub fn check(app: &App, args: &CheckArgs) -> Result<ExitCode> {
    let outcome = print(app, &args.given, Freshness::Fresh)?.require_all();
    Ok(outcome.inspect_err(tell_error).map_or_else(|error| error.kind.exit_code(), |()| 0))
}

fn print(app: &App, given: &ExtensionArgs, freshness: Freshness) -> Result<Inventory> {
    let found = Inventory::load(&app.vis, &given.extensions, Origin::User, freshness)?;
    found.extensions.notes.iter().for_each(|note| tell_warning(note));
    app.printer.list(&found.rows()).map(|()| found)
}

impl Tabular for ExtensionRow {
    const COLUMNS: &'static [&'static str] = &["name", "ecosystem", "origin", "status", "tools", "path"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Word(self.source.name.clone()),
            Cell::Word(self.source.ecosystem.as_str().into()),
            Cell::Word(self.source.origin.as_str().into()),
            Cell::Word(if self.error.is_some() { "failed" } else { "ok" }.into()),
            Cell::Count(self.tools as u64),
            Cell::or_unknown(self.source.path.as_ref().map(|path| path.display().to_string()), Cell::Text),
        ]
    }
}
