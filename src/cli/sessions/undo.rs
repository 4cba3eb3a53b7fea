//! `vis sessions undo`

use crate::cli::{App, signals, values};
use crate::engine::Undo;
use crate::protocol::Result;
use crate::render::{self, words};

/// Put back the files that a session's latest turn or `apply` changed, and list them
///
/// Uncommitted work comes back as it was. Nothing is undone if one of the files has changed since.
/// The index, branches and stash are left alone.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions undo 3f2a --all")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// Undo this turn: its number from 1, or its id
    #[arg(long, value_name = "ID|N", value_parser = values::not_blank)]
    turn: Option<String>,
    /// Undo the whole session
    #[arg(long, conflicts_with = "turn")]
    all: bool,
    /// Leave the files that have changed since, and undo the rest
    #[arg(long)]
    skip_conflicts: bool,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    // A signal must not stop it between two files.
    signals::cancel_on_signals(app.cancel.clone())?;
    let which = args.turn.map_or(if args.all { Undo::All } else { Undo::Latest }, Undo::Turn);
    let undone = app.engine.undo(&args.session, &which, args.skip_conflicts)?;
    for (path, reason) in &undone.skipped {
        render::tell_warning(&format!("left {} as it is: {reason}", path.display()));
    }
    if undone.remaining > 0 && matches!(which, Undo::Latest) {
        let earlier = words::counted(undone.remaining as u64, "earlier turn");
        render::tell(&format!("the changes of {earlier} still stand; undo again, or use --all"));
    }
    app.printer.list(&undone.files)
}
