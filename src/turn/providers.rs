//! Opens a turn's model and its fallback, each behind the turn's redactor and budgets.

use std::sync::Arc;

use super::chosen_model::provider_of;
use super::command::NoModel;
use super::redacting_provider::RedactingProvider;
use super::tools::TurnTools;
use super::watchdog::StartLimits;
use crate::ext::{KeyCommands, WantedModel};
use crate::protocol::{Error, Kind, Provider, Result};
use crate::provider::{self, Options};

pub(super) struct Providers {
    pub main: Box<dyn Provider>,
    pub fallback: Option<Box<dyn Provider>>,
    /// The turn's own model, where that of an agent or a command has taken its place. The session stays with it.
    pub replaced: Option<String>,
    pub warning: Option<String>,
}

impl Providers {
    /// A turn that `is_command` may need no model, so a missing key fails it only once the model is asked.
    /// `preferred` is used if it can be, and the turn's own model otherwise.
    pub fn open(tools: &TurnTools, is_command: bool, preferred: Option<&str>, limits: StartLimits) -> Result<Self> {
        let config = &tools.config.model;
        let key_commands = KeyCommands::new(tools.vis.project(), &tools.settings, &tools.config.access.writable);
        let options = Options {
            has_fallback: config.fallback.is_some(),
            reasoning: config.reasoning,
            extra_body: config.extra_body.clone(),
            is_fallback: false,
            declared: tools.extensions.all.provider_tables(),
            redactor: tools.context.redactor.clone(),
            key_commands: Some(Arc::new(key_commands)),
        };
        let name = config.name.clone().map_or_else(|| provider::default_model(&tools.settings), Ok);
        let inherited = tools.config.origin.inherited.first_provider.as_deref();
        let open_main = |name: String| {
            let is_fallback = inherited.is_some_and(|first| provider_of(&name, &tools.settings) != first);
            open(&name, tools, &Options { is_fallback, ..options.clone() })
        };
        let mut main = match name.and_then(open_main) {
            Err(error) if is_command && error.kind == Kind::MissingCredentials => Box::new(NoModel::new(error)),
            opened => opened?,
        };
        let own = main.model().clone();
        let first = inherited.unwrap_or(&own.provider);
        let (mut replaced, mut warning) = (None, None);
        if let Some(preferred) = preferred {
            let name = provider::resolve_alias(preferred, &own, &tools.settings);
            match open_beside(&name, Some(first), tools, &options) {
                Ok(opened) => (main, replaced) = (opened, Some(own.name()).filter(|_| !own.id.is_empty())),
                Err(error) => {
                    warning = Some(format!("using {} in place of `{preferred}`: {}", own.name(), error.message))
                }
            }
        }
        let options = Options { has_fallback: false, ..options };
        let open_other = |name: &String| open_beside(name, Some(first), tools, &options);
        let fallback = config.fallback.as_ref().map(open_other).transpose()?;
        // A missing key or price must not come to light only once the first model has been paid.
        let later: Vec<_> = config.escalation.iter().map(open_other).collect::<Result<_>>()?;
        if !tools.config.budgets.is_empty() {
            later.iter().try_for_each(|provider| check_priced(&**provider))?;
        }
        // A key is redacted only once it is known, so the other models' are fetched although they may never be sent.
        for fetch in [&main].into_iter().chain(&fallback).chain(&later).filter_map(|provider| provider.prefetch_key()) {
            limits.wait_for(fetch)?;
        }
        let fallback = fallback.map(|provider| wrap(provider, tools)).transpose()?;
        Ok(Self { main: wrap(main, tools)?, fallback, replaced, warning })
    }
}

fn open(name: &str, tools: &TurnTools, options: &Options) -> Result<Box<dyn Provider>> {
    let settings = &tools.settings;
    match tools.extensions.all.provider_of(name) {
        Some((owner, provider)) => {
            owner.open_provider(WantedModel { name, provider, settings, options }, &tools.shared_services())
        }
        None => provider::open(name, settings, options),
    }
}

fn wrap(provider: Box<dyn Provider>, tools: &TurnTools) -> Result<Box<dyn Provider>> {
    let mut wrapped: Box<dyn Provider> =
        Box::new(RedactingProvider { provider, redactor: tools.context.redactor.clone() });
    for budget in &tools.config.budgets {
        check_priced(&*wrapped)?;
        wrapped = budget.charging(wrapped);
    }
    Ok(wrapped)
}

/// The URL, key and extra body that were given for the provider `first` must not reach another.
fn open_beside(name: &str, first: Option<&str>, tools: &TurnTools, options: &Options) -> Result<Box<dyn Provider>> {
    if first.is_none_or(|first| provider_of(name, &tools.settings) == first) {
        return open(name, tools, options);
    }
    open(name, tools, &Options { is_fallback: true, extra_body: None, ..options.clone() })
}

fn check_priced(provider: &dyn Provider) -> Result<()> {
    let model = provider.model();
    if model.price.is_some() {
        return Ok(());
    }
    Err(Error::new(Kind::Usage, format!("a limit on cost cannot be kept: the price of {} is unknown", model.name()))
        .with_hint(format!(
            "give its prices under [providers.{}.models.\"{}\"] in settings.toml, or use --max-steps",
            model.provider, model.id
        )))
}
