//! `vis sessions diff`

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{App, ExitCode, values};
use crate::engine::ChangedFile;
use crate::protocol::{Error, Kind, Result};
use crate::render;

/// Print what a session changed, as a patch that `git apply` takes
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions diff fix > fix.patch")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// Only this turn: its number from 1, or its id
    #[arg(long, value_name = "ID|N", value_parser = values::not_blank)]
    turn: Option<String>,
}

/// What a session changed.
#[derive(Serialize, JsonSchema)]
pub struct DiffReport {
    /// The root of the session's draft; null if it has none.
    draft: Option<String>,
    files: Vec<ChangedFile>,
    /// Files that the patch lacks, since no copy of them was kept.
    left_out: Vec<String>,
    patch: String,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let diff = app.engine.diff(&args.session, args.turn.as_deref())?;
    let (stdout, left_out) = (&app.printer.stdout, diff.left_out());
    if app.printer.wants_json {
        let draft = diff.draft.as_ref().map(|root| root.to_string_lossy().into_owned());
        let (files, left_out, patch) = (diff.files(), left_out.clone(), diff.patch_as_text()?);
        app.printer.json(&DiffReport { draft, files, left_out, patch })?;
    } else if stdout.is_terminal() {
        stdout.text(&String::from_utf8_lossy(&diff.patch()?))?;
    } else {
        stdout.bytes(&diff.patch()?)?;
    }
    if left_out.is_empty() {
        return Ok(0);
    }
    let error = Error::new(Kind::Conflict, format!("the patch lacks {}: no copy was kept", left_out.join(", ")))
        .with_hint(
            "it holds every other file; one over 32 MiB or with a known secret is not kept, so copy those by hand",
        );
    render::tell_error(&error);
    Ok(error.kind.exit_code())
}
