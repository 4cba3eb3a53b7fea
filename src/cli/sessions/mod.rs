//! `vis sessions`

mod filter;
mod list;
mod read;

use super::{App, ExitCode};
use crate::protocol::Result;

/// List, read and manage stored sessions
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Read(read::Args),
}

pub fn run(app: &App, command: Command) -> Result<ExitCode> {
    match command {
        Command::List(args) => list::run(app, &args)?,
        Command::Read(args) => read::run(app, &args)?,
    }
    Ok(0)
}
