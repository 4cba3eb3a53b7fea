//! `vis sessions search`

use super::filter::{FilterArgs, PageArgs};
use crate::cli::App;
use crate::protocol::Result;
use crate::render::{self, Cell, Tabular};
use crate::session::{self, SearchMatch};
use crate::store::Query;

/// Find sessions by the words in their titles, requests, replies, thinking and tool calls
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions search src/main.rs panic
  vis sessions search '\"connection reset\"' --here --jq '.[].id'
  vis sessions search -- --force")]
pub struct Args {
    /// Words that must all be there; double quotes make a phrase
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let query = Query::parse(&args.query.join(" "))?;
    let sessions = app.sessions()?;
    let mut page = session::search(&sessions, &query, &args.filter.filter(app), &args.page.paging())?;
    if !session::finds_parts_of_names(&sessions)? {
        render::tell_warning(
            "the search index is of an earlier vis and could not be built anew, so it may miss parts of names in camel \
             case; `vis doctor` shows whether the store is full or damaged",
        );
    }
    if app.printer.stdout.is_terminal() && !app.printer.wants_json {
        // The table cuts a snippet's end, which must not take the match with it.
        page.rows.iter_mut().for_each(|row| row.snippet = query.snippet_with_lead(&row.snippet, 10));
    }
    app.printer.page(&page, args.page.is_default_limit(), |found| &found.session.id)
}

impl Tabular for SearchMatch {
    const COLUMNS: &'static [&'static str] = &["id", "created", "in", "title", "snippet"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Id(self.session.id.clone()),
            Cell::Time(self.session.created_at),
            Cell::Word(["title", "request", "reply", "thinking", "tool"][usize::from(self.rank)].into()),
            Cell::Text(self.session.title.clone()),
            Cell::Text(self.snippet.clone()),
        ]
    }
}
