//! `vis attach`

use std::path::PathBuf;

use super::attachments::{self, AddOptions};
use super::events::{Format, OutputArgs, TurnOutput};
use super::{App, ExitCode};
use crate::protocol::Result;
use crate::session::follow::{self, Follow};

/// Follow a turn that another process runs, and exit as it does
///
/// The running turn is replayed from its start, then streamed. With nothing running, the latest
/// turn is printed. Ctrl-C leaves the turn running.
///
/// With files, this is short for `vis attachments add`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis attach \"$(vis turn --detach 'run the tests')\"
  vis attach nightly --follow --output jsonl
  vis attach nightly screenshot.png")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// Files to add to the session; `-` is stdin
    #[arg(id = "files", value_name = "FILE", conflicts_with_all = ["turn", "from", "follow", "output"])]
    files: Vec<PathBuf>,
    #[command(flatten)]
    add: AddOptions,
    /// Follow this turn, by its id or a prefix of that
    #[arg(long, value_name = "ID")]
    turn: Option<String>,
    /// Begin with the event of this number
    #[arg(long, value_name = "SEQ")]
    from: Option<u64>,
    /// Stay on the session, and report what is queued, edited, removed and run
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    if !args.files.is_empty() {
        return attachments::add(app, &args.session, &args.files, args.add).map(|()| 0);
    }
    let follow = Follow { turn: args.turn, from: args.from };
    let session = app.session(&args.session)?;
    let started_at = follow::peek(&session, &follow)?.filter(|turn| !turn.status.is_final());
    let format = match args.output.format(&app.printer)? {
        // A session has no last record to print, so its JSON is its events.
        Format::Json if args.follow => Format::Jsonl,
        format => format,
    };
    let mut output = TurnOutput::new(&app.printer, format, args.follow, started_at.and_then(|turn| turn.started_at));
    if args.follow {
        return follow::all_turns(&session, &follow, &mut |event| output.show(event)).map(|()| 0);
    }
    let turn = follow::turn(&session, &follow, &mut |event| output.show(event))?;
    Ok(output.finish(&turn))
}
