//! `vis sessions turns`

use super::filter::PageArgs;
use crate::cli::{App, printer, values};
use crate::protocol::{Context, Kind, Result, Status, Turn};
use crate::render;
use crate::session::{self, TurnChoice};

/// List turns across sessions, newest first
///
/// With SESSION, --since or --status every turn is listed, unless --limit is given. A fork's copies
/// of its parent's turns are left out, so that sums are right.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions turns --since 7d --status failed --jq 'map(.cost_usd) | add'")]
pub struct Args {
    /// Only this session's: an id, a prefix of one, or a name
    session: Option<String>,
    /// Only those submitted since T: an age such as 7d, an ISO date, or epoch milliseconds
    #[arg(long, value_name = "T", value_parser = values::time)]
    since: Option<i64>,
    /// Only those with this status
    #[arg(long, value_name = "S", ignore_case = true, value_parser = values::choice::<Status>(&STATUSES))]
    status: Option<Status>,
    #[command(flatten)]
    page: PageArgs,
}

const STATUSES: [&str; 6] = ["queued", "running", "completed", "failed", "cancelled", "interrupted"];

pub fn run(app: &App, args: &Args) -> Result<()> {
    let choice = TurnChoice { session: args.session.clone(), since: args.since, status: args.status };
    let mut paging = args.page.paging();
    if args.page.is_default_limit() && (choice.session.is_some() || choice.since.is_some() || choice.status.is_some()) {
        paging.limit = None;
    }
    let (printer, mut count, mut turns) = (&app.printer, 0, Vec::new());
    let needs_all = printer.has_filter() || printer.stdout.is_terminal();
    let go_on = session::each_turn(&app.sessions()?, &choice, &paging, |turn| {
        count += 1;
        match (needs_all, printer.wants_json) {
            (true, true) => turns.push(turn),
            (true, false) => turns.push(Turn { content: Vec::new(), answer: None, ..turn }),
            (false, false) => printer.stdout.text(&render::tab_separated(&[turn]))?,
            (false, true) => {
                let json = serde_json::to_string(&turn).or_kind(Kind::Io, || "cannot encode a turn".into())?;
                printer.stdout.text(&format!("{}{json}", if count == 1 { '[' } else { ',' }))?;
            }
        }
        Ok(())
    })?;
    if needs_all || count == 0 {
        printer.list(&turns)?;
    } else if printer.wants_json {
        printer.stdout.line("]")?;
    }
    if let Some(last) = go_on.filter(|_| args.page.is_default_limit()) {
        printer::tell_cut(count, &last);
    }
    Ok(())
}
