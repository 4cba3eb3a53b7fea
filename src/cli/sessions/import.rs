//! `vis sessions import`

use std::io::IsTerminal;
use std::path::PathBuf;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::{App, ExitCode, stdin};
use crate::protocol::{Error, Kind, Result};
use crate::render::{self, Cell, Tabular};
use crate::session;
use crate::transcript::{ImportInput, ImportObserver, ImportSummary, Program};

/// Add sessions from an export of vis, or from the transcripts of Claude Code, Codex and pi
///
/// The format is told by the content. A second run adds only what is new.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions import --from claude --from codex
  vis sessions import artifacts/ --jq .turns_added")]
pub struct Args {
    /// Files or folders; - is stdin, which is also read when nothing is named
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read from where this program keeps its sessions (repeats)
    #[arg(long, value_name = "PROGRAM", value_enum, ignore_case = true, value_delimiter = ',')]
    from: Vec<Program>,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    let inputs = inputs(args)?;
    let progress = Progress(ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()));
    let summary = session::import(&app.vis, inputs, &progress);
    progress.0.finish_and_clear();
    let summary = summary?;
    app.printer.record(&summary)?;
    Ok(summary.error.inspect(render::tell_error).map_or(0, |error| error.kind.exit_code()))
}

fn inputs(Args { mut paths, from }: Args) -> Result<Vec<ImportInput>> {
    if paths.is_empty() && from.is_empty() {
        if std::io::stdin().is_terminal() {
            return Err(Error::new(Kind::Usage, "nothing to import")
                .with_hint("name files or folders, pipe a transcript in, or use --from claude|codex|pi"));
        }
        paths.push("-".into());
    }
    for program in from {
        paths.extend(program.folders()?);
    }
    let input = |path: PathBuf| match path.to_str() {
        Some("-") => ImportInput::Stdin(Box::new(stdin::Blocking)),
        _ => ImportInput::Path(path),
    };
    Ok(paths.into_iter().map(input).collect())
}

/// Draws nothing unless stderr is a terminal.
struct Progress(ProgressBar);

impl ImportObserver for Progress {
    fn will_read(&self, bytes: Option<u64>) {
        let template = match bytes {
            Some(_) => "importing {wide_bar} {bytes}/{total_bytes} {msg}",
            None => "importing {spinner} {bytes} {msg}",
        };
        self.0.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        self.0.set_length(bytes.unwrap_or(u64::MAX));
    }

    fn has_read(&self, bytes: u64) {
        self.0.inc(bytes);
    }

    fn has_stored(&self, so_far: &ImportSummary) {
        self.0.set_message(format!("{} new turns", HumanCount(so_far.turns_added)));
    }

    fn warn(&self, warning: &str) {
        self.0.suspend(|| render::tell_warning(warning));
    }
}

impl Tabular for ImportSummary {
    const COLUMNS: &'static [&'static str] =
        &["files", "new sessions", "new turns", "updated turns", "known turns", "damaged lines"];

    fn cells(&self) -> Vec<Cell> {
        let Self { files, sessions_added, turns_added, turns_updated, turns_unchanged, damaged_lines, .. } = *self;
        [files, sessions_added, turns_added, turns_updated, turns_unchanged, damaged_lines].map(Cell::Count).into()
    }
}
