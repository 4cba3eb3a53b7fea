//! `vis sessions read`

use super::filter::DEFAULT_LIMIT;
use crate::cli::App;
use crate::engine::TranscriptWindow;
use crate::protocol::Result;
use crate::render;

/// Print a session: its newest turns, or a window of them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions read 3f2a --jq '.transcript.turns[].answer'")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// At most this many turns [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Begin at this turn, counting the oldest as 0
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
    /// Every turn
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let limit = (!args.all).then(|| args.limit.unwrap_or(DEFAULT_LIMIT));
    let report = app.engine.read_session(&args.session, TranscriptWindow { limit, offset: args.offset })?;
    if app.printer.wants_json {
        return app.printer.json(&report);
    }
    app.printer.stdout.bytes(render::session_text(&report).as_bytes())
}
