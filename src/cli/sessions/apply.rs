//! `vis sessions apply`

use crate::cli::{App, signals};
use crate::protocol::Result;
use crate::session;

/// Bring a session's changes into your files, all or none, and list them
///
/// A file that you have changed too is merged, unless both changed the same lines. The index,
/// branches and stash are left alone.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis turn --draft --name fix \"fix the build\" && vis sessions apply fix")]
pub struct Args {
    /// An id, a prefix of one, or a name [default: the latest session of this workspace]
    session: Option<String>,
    /// Into this workspace, not the one that the session began in
    #[arg(long)]
    here: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    // A signal must not stop it between two files.
    signals::cancel_on_signals(app.cancel.clone())?;
    let session = app.sessions()?.find_or_latest(args.session.as_deref())?;
    app.printer.list(&session::apply(&session, args.here)?)
}
