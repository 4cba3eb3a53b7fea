//! `vis queue`

use super::{App, values};
use crate::protocol::Result;
use crate::session::queue;

/// List, edit or remove the turns that wait for a busy session
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the waiting turns, the next to run first
    #[command(after_help = "Example:\n  vis queue list nightly --jq '.[].turn_id'")]
    List {
        /// An id, a prefix of one, or a name
        session: String,
    },
    /// Replace the prompt of a waiting turn
    #[command(after_help = "Example:\n  vis queue edit nightly 3f2a \"run only the unit tests\"")]
    Edit {
        /// An id, a prefix of one, or a name
        session: String,
        /// The turn's id, or a prefix of that
        turn: String,
        /// The new prompt
        #[arg(value_parser = values::not_blank)]
        text: String,
    },
    /// Take a turn out of the queue; the process that sent it exits with 130
    #[command(after_help = "Example:\n  vis queue remove nightly 3f2a")]
    Remove {
        /// An id, a prefix of one, or a name
        session: String,
        /// The turn's id, or a prefix of that
        turn: String,
    },
}

pub fn run(app: &App, command: Command) -> Result<()> {
    match command {
        Command::List { session } => app.printer.list(&queue::list(&app.session(&session)?)?),
        Command::Edit { session, turn, text } => {
            app.printer.record(&queue::edit(&app.session(&session)?, &turn, &text)?)
        }
        Command::Remove { session, turn } => app.printer.record(&queue::remove(&app.session(&session)?, &turn)?),
    }
}
