//! `vis sessions diff`

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{App, ExitCode, values};
use crate::protocol::{Context, Error, Kind, Result};
use crate::render::{self, Cell, Stdout, Tabular};
use crate::session::{self, ChangedFile, Diff, FileStat};

const BUFFER_BYTES: usize = 64 << 10;

/// Print what a session changed, as a patch that `git apply` takes
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis sessions diff fix > fix.patch
  vis sessions diff --stat")]
pub struct Args {
    /// An id, a prefix of one, or a name [default: the latest session of this workspace]
    session: Option<String>,
    /// Only this turn: its number from 1, or its id
    #[arg(long, value_name = "ID|N", value_parser = values::not_blank)]
    turn: Option<String>,
    /// List the files with their added and removed lines, in place of the patch
    #[arg(long)]
    stat: bool,
}

/// What a session changed.
#[derive(Serialize, JsonSchema)]
pub struct DiffReport {
    /// The root of the session's draft; null if it has none.
    draft: Option<String>,
    files: Vec<ChangedFile>,
    /// Files that the patch lacks, since no copy of them was kept.
    left_out: Vec<String>,
    // `print_json` relies on this being the last field.
    patch: String,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let session = app.sessions()?.find_or_latest(args.session.as_deref())?;
    let diff = session::diff(&session, args.turn.as_deref())?;
    if args.stat {
        return app.printer.list(&diff.stat()?).map(|()| 0);
    }
    let (stdout, left_out) = (&app.printer.stdout, diff.left_out());
    if app.printer.wants_json {
        print_json(app, &diff)?;
    } else if stdout.is_terminal() {
        write_buffered(&diff, false, |part| stdout.text(&String::from_utf8_lossy(part)))?;
    } else {
        write_buffered(&diff, false, |part| stdout.bytes(part))?;
    }
    if left_out.is_empty() {
        return Ok(0);
    }
    let error = Error::new(Kind::Conflict, format!("the patch lacks {}", left_out.join(", "))).with_hint(
        "it holds every other file; one over 32 MiB or with a known secret is left out, so copy those by hand, \
             or use `vis sessions apply` for a draft",
    );
    render::tell_error(&error);
    Ok(error.kind.exit_code())
}

/// The patch is held in memory only for a filter that may read it, and for a terminal's indented JSON.
fn print_json(app: &App, diff: &Diff) -> Result<()> {
    let draft = diff.draft.as_ref().map(|root| root.to_string_lossy().into_owned());
    let mut report = DiffReport { draft, files: diff.files(), left_out: diff.left_out(), patch: String::new() };
    let stdout = &app.printer.stdout;
    match app.printer.filter() {
        None if !stdout.is_terminal() => stream_json(stdout, &report, diff),
        Some(filter) if !filter.may_read("patch") => app.printer.json(&report),
        Some(filter) if filter.is_field("patch") => {
            write_buffered(diff, true, |part| stdout.verbatim(&String::from_utf8_lossy(part)))?;
            stdout.text("\n")
        }
        _ => {
            diff.write_patch(true, &mut |piece| {
                report.patch.push_str(&String::from_utf8_lossy(piece));
                Ok(())
            })?;
            app.printer.json(&report)
        }
    }
}

/// Prints `report`, whose patch is empty, with the patch of `diff` between those two quotes.
fn stream_json(stdout: &Stdout, report: &DiffReport, diff: &Diff) -> Result<()> {
    let doing = || "cannot encode the result".into();
    let json = serde_json::to_string(report).or_kind(Kind::Io, doing)?;
    let (start, end) = json.split_at(json.len() - "\"}".len());
    stdout.text(start)?;
    let written = write_buffered(diff, true, |part| {
        let quoted = serde_json::to_string(&String::from_utf8_lossy(part)).or_kind(Kind::Io, doing)?;
        stdout.text(&quoted[1..quoted.len() - 1])
    });
    // After a failure the record stays open, so that no parser takes a part of the patch for all of it.
    stdout.line(if written.is_ok() { end } else { "" }).and(written)
}

/// Gives `print` the patch in large parts, none of which ends inside a line.
fn write_buffered(diff: &Diff, as_utf8: bool, print: impl Fn(&[u8]) -> Result<()>) -> Result<()> {
    let mut buffer = Vec::new();
    diff.write_patch(as_utf8, &mut |piece| {
        // The hunk of a binary file is one piece of many lines.
        for line in piece.split_inclusive(|&byte| byte == b'\n') {
            buffer.extend(line);
            if buffer.len() >= BUFFER_BYTES && line.ends_with(b"\n") {
                print(&buffer)?;
                buffer.clear();
            }
        }
        Ok(())
    })?;
    print(&buffer)
}

impl Tabular for FileStat {
    const COLUMNS: &'static [&'static str] = &["status", "added", "removed", "path", "old_path"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Word(self.status.into()),
            Cell::or_unknown(self.added, Cell::Count),
            Cell::or_unknown(self.removed, Cell::Count),
            Cell::Text(self.path.clone()),
            Cell::or_unknown(self.old_path.clone(), Cell::Text),
        ]
    }
}
