//! `vis sessions recover`

use std::path::PathBuf;

use crate::cli::App;
use crate::protocol::Result;
use crate::session;

/// Write every version of a file that `undo` or `--protect` replaced into a folder, and list them
///
/// The oldest version of PATH goes to FOLDER/1/PATH, the next to FOLDER/2/PATH. Nothing is overwritten.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions recover fix ../recovered")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// It is made if it does not exist
    folder: PathBuf,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    app.printer.list(&session::recover_replaced(&app.session(&args.session)?, &args.folder)?)
}
