//! `vis sessions read`

use super::filter::DEFAULT_LIMIT;
use super::pick;
use crate::cli::App;
use crate::protocol::Result;
use crate::render;
use crate::session::{self, SessionReport, TranscriptWindow};

const DEFAULT_BYTES: usize = 1 << 20;
const DEFAULT_FAILURES: usize = 100;

/// Print a session: a window on its turns, what failed in it, and what it used
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions read 3f2a --jq '.transcript.turns[].answer'
  vis sessions read nightly --limit 0 --jq .diagnosis")]
pub struct Args {
    /// An id, a prefix of one, or a name; at a terminal, leave it out to pick from a list
    session: Option<String>,
    /// At most this many turns [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Begin at this turn, counting the oldest as 0 [default: the newest turns]
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
    /// At most this many bytes of turns as JSON, but always one turn [default: 1048576]
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// Every turn and every failure
    #[arg(long, conflicts_with_all = ["limit", "max_bytes"])]
    all: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let session = args.session.clone().map_or_else(|| pick::session(app), Ok)?;
    let bound = |given: Option<usize>, default| (!args.all).then(|| given.unwrap_or(default));
    let window = TranscriptWindow {
        limit: bound(args.limit, DEFAULT_LIMIT),
        offset: args.offset,
        max_bytes: bound(args.max_bytes, DEFAULT_BYTES),
        max_failures: bound(None, DEFAULT_FAILURES),
    };
    let report = session::report(&app.session(&session)?, window)?;
    if app.printer.wants_json {
        app.printer.json(&report)?;
    } else {
        app.printer.stdout.styled(&render::session_text(&report))?;
    }
    tell_cuts(args, &report, app.printer.wants_json);
    Ok(())
}

/// Says what was left out by a bound that the user did not set.
fn tell_cuts(args: &Args, report: &SessionReport, lists_failures: bool) {
    let transcript = &report.transcript;
    let (served, total, offset) = (transcript.turns.len(), transcript.total, transcript.offset);
    let is_by_default = if transcript.is_capped { args.max_bytes.is_none() } else { args.limit.is_none() };
    if is_by_default && served < total - args.offset.map_or(0, |_| offset) {
        let why = if transcript.is_capped { ", as many as fit 1 MiB" } else { "" };
        let next = match args.offset {
            Some(_) => format!("go on with --offset {}", offset + served),
            None => "begin at the oldest with --offset 0".into(),
        };
        render::tell(&format!("showing {served} of {total} turns from offset {offset}{why}; {next}, or use --all"));
    }
    let (listed, failures) = (report.failures.len(), report.diagnosis.failure_count);
    if lists_failures && listed < failures {
        render::tell(&format!("listing the newest {listed} of {failures} failures; --all lists every one"));
    }
}
