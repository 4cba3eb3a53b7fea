//! `vis sessions delete`, and the confirmation that `prune` shares.

use std::io::IsTerminal;

use crate::cli::App;
use crate::protocol::{CancelReason, Context, Error, Kind, Result};
use crate::render::{self, words};
use crate::session::PendingDeletion;

const MAX_SHOWN: usize = 10;

/// Delete sessions for good, and list them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions delete 3f2a nightly --yes")]
pub struct Args {
    /// An id, a prefix of one, or a name
    #[arg(required = true, value_name = "SESSION")]
    sessions: Vec<String>,
    /// Do not ask; needed where there is no terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    confirm_and_delete(app, PendingDeletion::of(&app.sessions()?, &args.sessions)?, args.yes)
}

pub fn confirm_and_delete(app: &App, chosen: PendingDeletion, is_confirmed: bool) -> Result<()> {
    if !is_confirmed {
        confirm(&chosen)?;
    }
    let deleted = chosen.delete()?;
    for session in &deleted.spared {
        render::tell_warning(&format!("session {} was kept: it has come back into use", session.id));
    }
    if !deleted.is_log_empty {
        render::tell_warning(
            "another process is reading the store, so deleted text stays in vis.db-wal and vis.db for now; \
             `vis sessions prune --older-than 0 --yes` clears it, and deletes nothing",
        );
    }
    if !deleted.is_index_complete {
        render::tell_warning(
            "the disk has no room for the search index, so `sessions search` fails for now; \
             the next delete or prune that has room builds it",
        );
    }
    if app.printer.stdout.is_terminal() && !app.printer.wants_json {
        return app
            .printer
            .stdout
            .line(&format!("deleted {}", words::counted(deleted.sessions.len() as u64, "session")));
    }
    app.printer.list(&deleted.sessions)
}

/// A script without `--yes` fails even when there is nothing to delete, not on the first day that there is.
fn confirm(chosen: &PendingDeletion) -> Result<()> {
    let (sessions, count) = (&chosen.sessions, words::counted(chosen.sessions.len() as u64, "session"));
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return Err(
            Error::new(Kind::Usage, format!("there is no terminal to confirm deleting {count}")).with_hint("add --yes")
        );
    }
    if sessions.is_empty() {
        return Ok(());
    }
    let (shown, others) = sessions.split_at(sessions.len().min(MAX_SHOWN));
    render::tell(render::table(shown).trim_end());
    if !others.is_empty() {
        render::tell(&format!("and {} more", words::count(others.len() as u64)));
    }
    // A whole line is read, so that Ctrl-C leaves the terminal as it was.
    let question = dialoguer::Input::<String>::new().with_prompt(format!("Delete {count} for good? [y/N]"));
    let answer = question.allow_empty(true).report(false).interact().or_kind(Kind::Io, || "cannot ask".into())?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error { message: "nothing was deleted".into(), hint: None, ..CancelReason::Interrupt.into() }),
    }
}
