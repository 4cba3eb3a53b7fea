//! Opens models for a turn, each behind the turn's redactor and budgets.

use std::sync::Arc;

use serde_json::json;

use super::chosen_model::provider_of;
use super::config::TurnConfig;
use super::redacting_provider::RedactingProvider;
use crate::app::Vis;
use crate::ext::{Extensions, KeyCommands, WantedModel};
use crate::protocol::{Error, Kind, ModelChoice, Provider, Result, Services};
use crate::provider::{self, Options};
use crate::secret::Redactor;
use crate::settings::Settings;

pub(super) struct ModelOpener<'a> {
    pub vis: &'a Vis,
    pub config: &'a TurnConfig,
    pub settings: &'a Settings,
    pub redactor: &'a Redactor,
    pub extensions: &'a Extensions,
    pub services: Arc<dyn Services>,
}

impl ModelOpener<'_> {
    /// Those of the turn's own model.
    pub fn options(&self) -> Options {
        let model = &self.config.model;
        let key_commands = KeyCommands::new(self.vis.project(), self.settings, &self.config.access.writable);
        Options {
            has_fallback: model.fallback.is_some(),
            reasoning: model.reasoning,
            max_output_tokens: None,
            extra_body: model.extra_body.clone(),
            is_fallback: false,
            declared: self.extensions.provider_tables(),
            redactor: self.redactor.clone(),
            key_commands: Some(Arc::new(key_commands)),
        }
    }

    pub fn open(&self, name: &str, options: &Options) -> Result<Box<dyn Provider>> {
        let settings = self.settings;
        match self.extensions.provider_of(name) {
            Some((owner, provider)) => {
                owner.open_provider(WantedModel { name, provider, settings, options }, &self.services)
            }
            None => provider::open(name, settings, options),
        }
    }

    /// The options for a model beside the turn's own, whose provider is `own`. The URL, key and extra body that were
    /// given for one provider must not reach another.
    pub fn options_beside(&self, name: &str, own: &str, options: &Options) -> Options {
        let options = options.clone();
        let first = self.config.origin.inherited.first_provider.as_deref().unwrap_or(own);
        if provider_of(name, self.settings) == first {
            return options;
        }
        Options { is_fallback: true, extra_body: None, ..options }
    }

    /// `own` is the provider of the turn's own model, if it has one.
    pub fn open_chosen(&self, choice: &ModelChoice, own: Option<&String>) -> Result<Box<dyn Provider>> {
        let options = Options { has_fallback: false, ..self.options() };
        let mut options = self.options_beside(&choice.name, own.map_or("", String::as_str), &options);
        (options.reasoning, options.max_output_tokens) = (choice.reasoning, choice.max_output_tokens);
        if let Some(temperature) = choice.temperature {
            options.extra_body.get_or_insert_default().insert("temperature".into(), json!(temperature));
        }
        self.open(&choice.name, &options).and_then(|it| self.wrap(it)).map_err(|error| self.redactor.error(error))
    }

    pub fn wrap(&self, provider: Box<dyn Provider>) -> Result<Box<dyn Provider>> {
        let mut wrapped: Box<dyn Provider> = Box::new(RedactingProvider { provider, redactor: self.redactor.clone() });
        for budget in &self.config.budgets {
            check_priced(&*wrapped)?;
            wrapped = budget.charging(wrapped);
        }
        Ok(wrapped)
    }
}

pub(super) fn check_priced(provider: &dyn Provider) -> Result<()> {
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
