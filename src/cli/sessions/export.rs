//! `vis sessions export`

use crate::cli::App;
use crate::protocol::{Error, Kind, Result};
use crate::render;
use crate::session::{self, Images};

/// Write sessions to stdout, whole and with their files
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions export --all > sessions.jsonl
  vis sessions export nightly --format html > report.html
  vis sessions export 3f2a | ssh build-host vis sessions import -")]
pub struct Args {
    /// Ids, prefixes of ids, or names
    #[arg(value_name = "SESSION", required_unless_present = "all")]
    sessions: Vec<String>,
    /// Every session, oldest first
    #[arg(long, conflicts_with = "sessions")]
    all: bool,
    /// How to write them
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Jsonl)]
    format: Format,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    /// JSON lines that `sessions import` reads back without loss
    Jsonl,
    /// Markdown, to read or to post
    #[value(alias = "markdown")]
    Md,
    /// One page that holds its images, runs no script and loads nothing
    Html,
    /// One session and its sub-agents as a trajectory in Harbor's format, ATIF
    Atif,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let sessions = (!args.all).then_some(args.sessions.as_slice());
    match args.format {
        Format::Jsonl => json_lines(app, sessions),
        Format::Atif => atif(app, sessions),
        Format::Md | Format::Html if app.printer.wants_json => {
            Err(Error::new(Kind::Usage, "a page is not JSON").with_hint("leave out either --json or --format"))
        }
        Format::Md => markdown(app, sessions),
        Format::Html => html(app, sessions),
    }
}

fn json_lines(app: &App, sessions: Option<&[String]>) -> Result<()> {
    let unfinished = session::export(&app.sessions()?, sessions, &mut |line| app.printer.json_line(line))?;
    if unfinished > 0 {
        render::tell_warning(&format!(
            "turns that have not ended were exported as interrupted ({unfinished}); importing a later export completes them"
        ));
    }
    Ok(())
}

fn atif(app: &App, sessions: Option<&[String]>) -> Result<()> {
    let Some([session]) = sessions else {
        return Err(Error::new(Kind::Usage, "an ATIF file holds one session")
            .with_hint("name one, and export each of the others to a file of its own"));
    };
    app.printer.json_line(&session::trajectory(&app.sessions()?, session)?)
}

fn markdown(app: &App, sessions: Option<&[String]>) -> Result<()> {
    let (all, redactor) = (app.sessions()?, app.vis.redactor());
    session::sessions_to_show(&all, sessions, &redactor)?.iter().try_for_each(|session| {
        app.printer.stdout.verbatim(&render::session_markdown(&session::document(
            &all.find(&session.id)?,
            Images::Named,
            &redactor,
        )?))
    })
}

fn html(app: &App, sessions: Option<&[String]>) -> Result<()> {
    let (all, redactor) = (app.sessions()?, app.vis.redactor());
    let (stdout, sessions) = (&app.printer.stdout, session::sessions_to_show(&all, sessions, &redactor)?);
    let print = |html: &str| stdout.verbatim(&render::defuse_html(html));
    print(&render::page_start(&sessions))?;
    for (number, session) in (1..).zip(&sessions) {
        print(&render::page_session(number, &session::document(&all.find(&session.id)?, Images::Loaded, &redactor)?))?;
    }
    print(render::PAGE_END)
}
