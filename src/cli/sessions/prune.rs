//! `vis sessions prune`

use super::delete::confirm_and_delete;
use crate::cli::{App, values};
use crate::protocol::Result;
use crate::session::PendingDeletion;

/// Delete the sessions that have been idle since a time, and list them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions prune --older-than 90d --yes")]
pub struct Args {
    /// An age such as 90d, an ISO date, or epoch milliseconds
    #[arg(long, value_name = "T", value_parser = values::time)]
    older_than: i64,
    /// Only list them
    #[arg(long)]
    dry_run: bool,
    /// Do not ask; needed where there is no terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let chosen = PendingDeletion::of_idle(&app.sessions()?, args.older_than)?;
    if args.dry_run { app.printer.list(&chosen.sessions) } else { confirm_and_delete(app, chosen, args.yes) }
}
