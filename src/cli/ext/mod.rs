//! `vis ext`

mod call;
mod catalog;
mod install;
mod list;
mod login;

use super::{App, ExitCode};
use crate::protocol::Result;
pub(super) use call::CallResult;

/// Describe, call, check and install extensions
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Example:\n  vis ext catalog --format md > docs/tools.md")]
pub enum Command {
    Catalog(catalog::Args),
    List(list::ListArgs),
    Call(call::Args),
    Check(list::CheckArgs),
    Reload(list::ReloadArgs),
    Login(login::LoginArgs),
    Logout(login::LogoutArgs),
    New(install::NewArgs),
    Install(install::InstallArgs),
    Remove(install::RemoveArgs),
}

pub fn run(app: &App, command: Command) -> Result<ExitCode> {
    match command {
        Command::Catalog(args) => catalog::run(app, &args)?,
        Command::List(args) => list::list(app, &args)?,
        Command::Call(args) => return call::run(app, &args),
        Command::Check(args) => return list::check(app, &args),
        Command::Reload(args) => list::reload(app, &args)?,
        Command::Login(args) => login::login(app, &args)?,
        Command::Logout(args) => login::logout(app, &args)?,
        Command::New(args) => install::new(app, &args)?,
        Command::Install(args) => install::install(app, &args)?,
        Command::Remove(args) => install::remove(app, &args)?,
    }
    Ok(0)
}
