//! `vis settings`

mod edit;
mod list;
mod prompt;
mod scoped;

use self::scoped::Scoped;
pub use list::SettingRow;
pub(super) use scoped::{shown, warned};

use super::{App, values};
use crate::admin::SettingValue;
use crate::protocol::{Error, Kind, Result};
use crate::provider;
use crate::settings::{Scope, Setting, Settings};

/// Show and change settings
///
/// The first of these that has a value wins: a flag, the environment (foo.bar is VIS_FOO_BAR), the
/// session, its group, the project, the global file, the default.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the settings, with each value and where it comes from
    #[command(after_help = "Example:\n  vis settings list --jq '.[] | select(.scope != \"default\")'")]
    List(ScopeArgs),
    /// Print a setting's value; of a secret, only whether it is set
    #[command(after_help = "Example:\n  vis settings get model -s nightly")]
    Get {
        /// Such as model or retry.attempts
        key: String,
        #[command(flatten)]
        scope_args: ScopeArgs,
    },
    /// Store a value
    #[command(after_help = "Examples:
  vis settings set max_cost 0.50 --scope project
  vis settings set providers.acme.base_url https://llm.example.com/v1
  vis settings set providers.acme.api_key < key.txt")]
    Set {
        /// Such as model or retry.attempts
        key: String,
        /// Leave it out for a secret, which is read from a hidden prompt or stdin
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        // Taken here because the parser's own refusal would print them, and they may be a secret.
        #[arg(hide = true)]
        surplus: Vec<String>,
        #[command(flatten)]
        scope_args: ScopeArgs,
    },
    /// Remove a value, so that the scope inherits one again
    #[command(after_help = "Example:\n  vis settings unset model --group nightly")]
    Unset {
        /// Such as model or retry.attempts
        key: String,
        #[command(flatten)]
        scope_args: ScopeArgs,
    },
    /// Change settings in a menu
    #[command(after_help = "Example:\n  vis settings edit --scope project")]
    Edit(ScopeArgs),
}

#[derive(Debug, clap::Args)]
pub struct ScopeArgs {
    /// The scope to change [default: that of -s or --group, else global], or to read from, without those above it
    #[arg(long, ignore_case = true, value_parser = values::choice::<Scope>(&["global", "project", "group", "session"]))]
    scope: Option<Scope>,
    /// The session: an id, a prefix of one, or a name
    #[arg(short, long, value_parser = values::not_blank)]
    session: Option<String>,
    /// The group [default: the session's]
    #[arg(long, value_name = "NAME", value_parser = values::not_blank)]
    group: Option<String>,
    #[command(flatten)]
    given: crate::cli::shared_args::ExtensionArgs,
}

impl ScopeArgs {
    fn to_read<'a>(&self, app: &'a App) -> Result<Scoped<'a>> {
        self.or(Scope::Environment, app)
    }

    /// A setting that cannot be global, such as one of a project's extension, is the project's by default.
    fn to_change<'a>(&self, app: &'a App, setting: Option<&Setting>) -> Result<Scoped<'a>> {
        let is_global = setting.is_none_or(|setting| setting.declared.scopes.contains(&Scope::Global));
        match (&self.session, &self.group) {
            (Some(_), _) => self.or(Scope::Session, app),
            (_, Some(_)) => self.or(Scope::Group, app),
            _ => self.or(if is_global { Scope::Global } else { Scope::Project }, app),
        }
    }

    fn or<'a>(&self, default: Scope, app: &'a App) -> Result<Scoped<'a>> {
        let scope = self.scope.unwrap_or(default);
        let owners = app.settings.owners(self.session.as_deref(), self.group.as_deref())?;
        owners.check(scope).map(|()| Scoped { app, scope, owners })
    }
}

pub fn run(app: &App, command: Command) -> Result<()> {
    let (Command::List(scope_args)
    | Command::Edit(scope_args)
    | Command::Get { scope_args, .. }
    | Command::Set { scope_args, .. }
    | Command::Unset { scope_args, .. }) = &command;
    if !scope_args.given.extensions.is_empty() || matches!(command, Command::List(_) | Command::Edit(_)) {
        app.settings.load_extensions(&scope_args.given.extensions)?;
    }
    let setting = |key: &str| app.settings.setting(key);
    match command {
        Command::List(scope_args) => list::print(app, &warned(scope_args.to_read(app)?.settings()?)),
        Command::Get { key, scope_args } => {
            let value = value_of(&setting(&key)?, &warned(scope_args.to_read(app)?.settings()?));
            app.printer.value(&value, || shown(&value))
        }
        Command::Set { key, value, surplus, scope_args } => {
            let setting = setting(&key)?;
            let scoped = scope_args.to_change(app, Some(&setting))?;
            setting.check_scope(scoped.scope)?;
            let stored = scoped.set(&setting, &given_value(&setting, value, &surplus)?)?;
            if app.printer.wants_json { app.printer.json(&stored) } else { Ok(()) }
        }
        Command::Unset { key, scope_args } => {
            let scoped = scope_args.to_change(app, setting(&key).ok().as_ref())?;
            scoped.unset(&key)?;
            if !app.printer.wants_json {
                return Ok(());
            }
            app.printer.json(&match setting(&key) {
                Ok(setting) => value_of(&setting, &scoped.settings()?),
                Err(_) => SettingValue { key, value: Some(().into()), is_set: None, scope: Scope::Default },
            })
        }
        Command::Edit(scope_args) => edit::run(&scope_args.to_change(app, None)?),
    }
}

fn given_value(setting: &Setting, value: Option<String>, surplus: &[String]) -> Result<String> {
    let key = &setting.key;
    let refuse = |message: String, hint: String| Err(Error::new(Kind::Usage, message).with_hint(hint));
    match (value, setting.declared.is_secret) {
        (value, true) if surplus.is_empty() && value.as_deref().is_none_or(|value| value == "-") => prompt::secret(key),
        (_, true) => refuse(
            format!("`{key}` is a secret, and a command line is kept in the shell's history and shown to other users"),
            format!("nothing was stored; run `vis settings set {key}` and type it, or pipe it in"),
        ),
        (Some(value), false) if surplus.is_empty() => Ok(value),
        (Some(_), false) => refuse(format!("`{key}` takes one value"), "put quotes around a value with spaces".into()),
        (None, false) => {
            refuse(format!("`{key}` needs a value"), format!("it must be {}", setting.declared.value_type))
        }
    }
}

/// Falls back on what is built into a provider.
fn value_of(setting: &Setting, settings: &Settings) -> SettingValue {
    let mut effective = settings.effective(setting);
    effective.value = effective.value.or_else(|| provider::built_in_value(&setting.key));
    (&effective).into()
}
