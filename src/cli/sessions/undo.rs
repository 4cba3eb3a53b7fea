//! `vis sessions undo`

use crate::cli::{App, signals, values};
use crate::protocol::Result;
use crate::render::{self, words};
use crate::session::{self, OnConflict, Undo};

const MAX_NAMED: usize = 50;

/// Put back the files that a session's latest turn or `apply` changed, and list them
///
/// Uncommitted work comes back as it was. Nothing is undone if one of the files has changed since.
/// Branches, stashes and objects that the turn removed come back too. `apply` redoes what was undone.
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
    /// Undo the files that have changed since too; `apply` or `recover` brings back what this replaces
    #[arg(long, conflicts_with = "skip_conflicts")]
    force: bool,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    // A signal must not stop it between two files.
    signals::cancel_on_signals(app.cancel.clone())?;
    let which = args.turn.map_or(if args.all { Undo::All } else { Undo::Latest }, Undo::Turn);
    let on_conflict = match (args.force, args.skip_conflicts) {
        (true, _) => OnConflict::Force,
        (_, true) => OnConflict::Skip,
        _ => OnConflict::Refuse,
    };
    let undone = session::undo(&app.session(&args.session)?, &which, on_conflict)?;
    for (path, reason) in undone.skipped.iter().take(MAX_NAMED) {
        render::tell_warning(&format!("left {} as it is: {reason}", path.display()));
    }
    if undone.skipped.len() > MAX_NAMED {
        render::tell_warning(&format!("left {} more as they are", undone.skipped.len() - MAX_NAMED));
    }
    if let Some(turn) = undone.turn_id.filter(|_| !undone.skipped.is_empty() && !args.force) {
        render::tell(&format!("`--turn {turn} --force` undoes those too, where a copy was kept"));
    }
    undone.restored.iter().for_each(|restored| render::tell(restored));
    if undone.remaining > 0 && matches!(which, Undo::Latest) {
        let earlier = words::counted(undone.remaining as u64, "earlier turn");
        render::tell(&format!("the changes of {earlier} still stand; undo again, or use --all"));
    }
    app.printer.list(&undone.files)
}
