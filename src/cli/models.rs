//! `vis models`

use super::settings::warned;
use super::shared_args::ExtensionArgs;
use super::{App, ExitCode};
use crate::admin::{ProviderTask, Providers};
use crate::protocol::{Error, Kind, Result};
use crate::provider::ModelRow;
use crate::render::{self, Cell, Tabular};

/// List the known models, with their limits and prices
///
/// Prices are US dollars per million tokens. -m also takes models that are not listed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis models --jq '.[] | select(.is_ready) | .name'")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    given: ExtensionArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Log in to an extension's provider
    #[command(after_help = "Example:\n  vis models login acme")]
    Login(Named),
    /// Log out of an extension's provider
    #[command(after_help = "Example:\n  vis models logout acme")]
    Logout(Named),
    /// Say whether a provider has its key, and exit 4 if not
    #[command(after_help = "Example:\n  vis models status anthropic")]
    Status(Named),
    /// Print the quotas that an extension's provider reports
    #[command(after_help = "Example:\n  vis models limits acme --jq .dynamic.limits")]
    Limits(Named),
}

#[derive(Debug, clap::Args)]
struct Named {
    provider: String,
    #[command(flatten)]
    given: ExtensionArgs,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let providers = Providers(&app.settings);
    let (named, task) = match &args.command {
        Some(Command::Login(named)) => (named, Some(ProviderTask::Login)),
        Some(Command::Logout(named)) => (named, Some(ProviderTask::Logout)),
        Some(Command::Status(named)) => (named, Some(ProviderTask::Status)),
        Some(Command::Limits(named)) => (named, None),
        None => {
            app.settings.load_extensions(&args.given.extensions)?;
            return app.printer.list(&providers.models(&warned(app.settings.settings()?))?).map(|()| 0);
        }
    };
    app.settings.load_extensions(&[&args.given.extensions[..], &named.given.extensions].concat())?;
    let Some(task) = task else {
        let report = providers.limits(&named.provider)?;
        return app.printer.value(&report, || format!("{report:#}")).map(|()| 0);
    };
    let status = providers.status(&named.provider, task)?;
    let words = if status.is_authenticated { "ready" } else { "not logged in" };
    app.printer.value(&status, || format!("{}: {words}", status.provider))?;
    if status.is_authenticated || task == ProviderTask::Logout {
        if let Some(message) = &status.message {
            render::tell(message);
        }
        return Ok(0);
    }
    let error =
        Error::new(Kind::MissingCredentials, status.message.unwrap_or(format!("{} has no key", status.provider)));
    render::tell_error(&error);
    Ok(error.kind.exit_code())
}

impl Tabular for ModelRow {
    const COLUMNS: &'static [&'static str] = &["model", "window", "input", "output", "status"];

    fn cells(&self) -> Vec<Cell> {
        let status = match &self.key_variable {
            Some(variable) if !self.is_ready => format!("needs {variable}"),
            _ if self.is_default => "default".into(),
            _ => "ready".into(),
        };
        vec![
            Cell::Word(self.name.clone()),
            Cell::or_unknown(self.model.context_window, Cell::Count),
            Cell::or_unknown(self.model.price.map(|price| price.input), Cell::Dollars),
            Cell::or_unknown(self.model.price.map(|price| price.output), Cell::Dollars),
            Cell::Text(status),
        ]
    }
}
