//! `vis ext new`, `vis ext install` and `vis ext remove`

use crate::admin::extensions;
use crate::cli::App;
use crate::ext::{Installed, Origin};
use crate::protocol::Result;
use crate::render::tell;

/// Install an extension from a file, a folder or a git URL
///
/// It is started once, and kept only if it loads. Extensions run unconfined: install what you trust.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis ext install ./servers.json
  vis ext install --scope project https://example.com/team/tools.git#v2")]
pub struct InstallArgs {
    /// A git URL may end in #BRANCH, #TAG or #COMMIT
    source: String,
    #[command(flatten)]
    place: ScopeArg,
}

/// Remove an extension that `vis ext install` installed
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext remove tools")]
pub struct RemoveArgs {
    name: String,
    #[command(flatten)]
    place: ScopeArg,
}

/// Write a working Python extension to start from, and print its path
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext new release --scope project")]
pub struct NewArgs {
    name: String,
    #[command(flatten)]
    place: ScopeArg,
}

#[derive(Debug, clap::Args)]
pub(super) struct ScopeArg {
    /// Whose extension it is
    #[arg(long, ignore_case = true, default_value = "global")]
    scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Scope {
    /// Yours, in vis's home
    Global,
    /// The project's, in .vis/extensions
    Project,
}

impl ScopeArg {
    pub fn origin(&self) -> Origin {
        if self.scope == Scope::Project { Origin::Project } else { Origin::User }
    }
}

pub fn install(app: &App, args: &InstallArgs) -> Result<()> {
    print(app, &extensions::install(&app.vis, &args.source, args.place.origin())?, &args.place)
}

pub fn new(app: &App, args: &NewArgs) -> Result<()> {
    print(app, &extensions::scaffold(&app.vis, &args.name, args.place.origin())?, &args.place)
}

pub fn remove(app: &App, args: &RemoveArgs) -> Result<()> {
    print(app, &extensions::remove(&app.vis, &args.name, args.place.origin())?, &args.place)
}

fn print(app: &App, installed: &Installed, place: &ScopeArg) -> Result<()> {
    if place.scope == Scope::Project {
        tell("the project's extensions have changed: run `vis trust` to use them");
    }
    app.printer.value(installed, || installed.path.clone().unwrap_or_default().display().to_string())
}
