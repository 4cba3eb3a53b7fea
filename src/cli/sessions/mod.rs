//! `vis sessions`

mod export;
mod filter;
mod import;
mod list;
mod read;

use super::{App, ExitCode};
use crate::protocol::Result;

/// List, read and manage stored sessions
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Read(read::Args),
    Export(export::Args),
    Import(import::Args),
}

pub fn run(app: &App, command: Command) -> Result<ExitCode> {
    match command {
        Command::List(args) => list::run(app, &args)?,
        Command::Read(args) => read::run(app, &args)?,
        Command::Export(args) => export::run(app, &args)?,
        Command::Import(args) => return import::run(app, args),
    }
    Ok(0)
}
