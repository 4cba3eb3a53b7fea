//! `vis sessions`

mod apply;
mod delete;
mod diff;
mod export;
mod filter;
mod fork;
mod import;
mod list;
mod pick;
mod prune;
mod read;
mod recover;
mod rename;
mod search;
mod turns;
mod undo;
mod usage;

pub use self::diff::DiffReport;
pub(super) use self::pick::session as pick_session;
use super::{App, ExitCode};
use crate::protocol::Result;

/// List, read and manage stored sessions
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Search(search::Args),
    Read(read::Args),
    Export(export::Args),
    Import(import::Args),
    Turns(turns::Args),
    Usage(usage::Args),
    Diff(diff::Args),
    Apply(apply::Args),
    Undo(undo::Args),
    Recover(recover::Args),
    Fork(fork::Args),
    Rename(rename::Args),
    Delete(delete::Args),
    Prune(prune::Args),
}

pub fn run(app: &App, command: Command) -> Result<ExitCode> {
    match command {
        Command::List(args) => list::run(app, &args)?,
        Command::Search(args) => search::run(app, &args)?,
        Command::Turns(args) => turns::run(app, &args)?,
        Command::Usage(args) => usage::run(app, &args)?,
        Command::Diff(args) => return diff::run(app, &args),
        Command::Apply(args) => apply::run(app, &args)?,
        Command::Undo(args) => undo::run(app, args)?,
        Command::Recover(args) => recover::run(app, &args)?,
        Command::Fork(args) => fork::run(app, args)?,
        Command::Rename(args) => rename::run(app, &args)?,
        Command::Delete(args) => delete::run(app, &args)?,
        Command::Prune(args) => prune::run(app, &args)?,
        Command::Read(args) => read::run(app, &args)?,
        Command::Export(args) => export::run(app, &args)?,
        Command::Import(args) => return import::run(app, args),
    }
    Ok(0)
}
