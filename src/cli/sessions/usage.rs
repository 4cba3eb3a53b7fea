//! `vis sessions usage`

use crate::cli::{App, values};
use crate::protocol::Result;
use crate::render::{Cell, Tabular};
use crate::store::{UsageBy, UsageRow};

/// Sum up tokens and cost by day, model or workspace
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions usage --by model --since 30d")]
pub struct Args {
    /// What each row stands for
    #[arg(long, default_value = "day", ignore_case = true)]
    #[arg(value_parser = values::choice::<UsageBy>(&["day", "model", "workspace"]))]
    by: UsageBy,
    /// Only turns submitted since T: an age such as 7d, an ISO date, or epoch milliseconds
    #[arg(long, value_name = "T", value_parser = values::time)]
    since: Option<i64>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    app.printer.list(&app.sessions()?.usage(args.by, args.since)?)
}

impl Tabular for UsageRow {
    const COLUMNS: &'static [&'static str] = &["for", "turns", "input", "cached", "output", "cost", "unpriced"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Text(self.key.clone()),
            Cell::Count(self.turn_count.into()),
            Cell::Count(self.tokens.input),
            Cell::Count(self.tokens.cached),
            Cell::Count(self.tokens.output),
            Cell::or_unknown(self.cost_usd, Cell::Dollars),
            Cell::Count(self.unpriced_turn_count.into()),
        ]
    }
}
