//! `vis cancel`

use super::App;
use crate::protocol::Result;
use crate::session::queue;

/// Stop a session's running turn, and print its record once it has ended
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis cancel nightly")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// Stop this turn, running or queued, by its id or a prefix of that
    #[arg(long, value_name = "ID")]
    turn: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    app.printer.record(&queue::cancel(&app.session(&args.session)?, args.turn.as_deref())?)
}
