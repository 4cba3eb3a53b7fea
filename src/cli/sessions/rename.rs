//! `vis sessions rename`

use crate::cli::{App, values};
use crate::protocol::Result;

/// Change a session's title, its name, or both
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis sessions rename 3f2a \"Flaky upload test\" --name upload")]
pub struct Args {
    /// An id, a prefix of one, or a name
    session: String,
    /// The new title
    #[arg(required_unless_present = "name", value_parser = values::not_blank)]
    title: Option<String>,
    /// The new name, which holds in the session's workspace
    #[arg(long, value_parser = values::not_blank)]
    name: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    app.printer.record(&app.session(&args.session)?.rename(args.title.as_deref(), args.name.as_deref())?)
}
