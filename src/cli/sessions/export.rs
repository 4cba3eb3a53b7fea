//! `vis sessions export`

use crate::cli::App;
use crate::protocol::Result;
use crate::render;

/// Write sessions to stdout, whole and with their files
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions export --all > sessions.jsonl
  vis sessions export 3f2a | ssh build-host vis sessions import -")]
pub struct Args {
    /// Ids, prefixes of ids, or names
    #[arg(value_name = "SESSION", required_unless_present = "all")]
    sessions: Vec<String>,
    /// Every session, oldest first
    #[arg(long, conflicts_with = "sessions")]
    all: bool,
    /// How to write them
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Jsonl)]
    format: Format,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    /// JSON lines that `sessions import` reads back without loss
    Jsonl,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let sessions = (!args.all).then_some(args.sessions.as_slice());
    match args.format {
        Format::Jsonl => json_lines(app, sessions),
    }
}

fn json_lines(app: &App, sessions: Option<&[String]>) -> Result<()> {
    let unfinished = app.engine.export_sessions(sessions, &mut |line| app.printer.json_line(line))?;
    if unfinished > 0 {
        render::tell_warning(&format!(
            "turns that have not ended were exported as interrupted ({unfinished}); importing a later export completes them"
        ));
    }
    Ok(())
}
