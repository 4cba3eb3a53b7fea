//! `vis sessions fork`

use crate::admin::extensions;
use crate::cli::{App, values};
use crate::protocol::Result;
use crate::session::Fork;

/// Copy a session, up to any turn, into a new one; prints the new id
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  vis turn -s \"$(vis sessions fork 3f2a --turn 2)\" \"try it with a queue instead\""
)]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// The last turn to keep: its number from 1, or its id [default: the latest that has ended]
    #[arg(long, value_name = "ID|N", value_parser = values::not_blank)]
    turn: Option<String>,
    /// A name for the fork in this workspace
    #[arg(long, value_parser = values::not_blank)]
    name: Option<String>,
    /// A title for the fork [default: the parent's]
    #[arg(long, value_name = "TEXT", value_parser = values::not_blank)]
    title: Option<String>,
}

pub fn run(app: &App, Args { session, turn, name, title }: Args) -> Result<()> {
    let fork = extensions::fork_session(&app.vis, &app.origin, &app.session(&session)?, &Fork { turn, name, title })?
        .record()?;
    app.printer.value(&fork, || fork.id.clone())
}
