//! `vis completions`

use clap_complete::Shell;

use super::App;
use crate::protocol::Result;

/// Print a script that completes vis's commands in your shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(vis completions bash)")]
pub struct Args {
    /// The shell
    shell: Shell,
}

/// `command` is the whole command line of vis.
pub fn run(app: &App, args: &Args, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "vis", &mut script);
    let script = String::from_utf8_lossy(&script);
    app.printer.value(&script, || script.to_string())
}
