//! `vis sessions list`

use super::filter::{FilterArgs, PageArgs};
use crate::cli::App;
use crate::protocol::Result;

/// List sessions, the most recently active first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions list --here --since 7d --jq '.[].title'")]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let page = app.sessions()?.list(&args.filter.filter(app), &args.page.paging())?;
    app.printer.page(&page, args.page.is_default_limit(), |session| &session.id)
}
