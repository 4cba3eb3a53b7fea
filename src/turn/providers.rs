//! A turn's model and its fallback.

use std::sync::Arc;

use super::chosen_model::provider_of;
use super::command::NoModel;
use super::model_opener::check_priced;
use super::tools::TurnTools;
use super::watchdog::StartLimits;
use crate::protocol::{Kind, Provider, Result};
use crate::provider::{self, Options};

pub(super) struct Providers {
    pub main: Arc<dyn Provider>,
    pub fallback: Option<Arc<dyn Provider>>,
    /// The turn's own model, where that of an agent or a command has taken its place. The session stays with it.
    pub replaced: Option<String>,
    pub warning: Option<String>,
}

impl Providers {
    /// A turn that `is_command` may need no model, so a missing key fails it only once the model is asked.
    /// `preferred` is used if it can be, and the turn's own model otherwise.
    pub fn open(tools: &TurnTools, is_command: bool, preferred: Option<&str>, limits: StartLimits) -> Result<Self> {
        let (config, opener) = (&tools.config.model, tools.model_opener(&tools.extensions));
        let options = opener.options();
        let name = config.name.clone().map_or_else(|| provider::default_model(&tools.settings), Ok);
        let inherited = tools.config.origin.inherited.first_provider.as_deref();
        let open_main = |name: String| {
            let is_fallback = inherited.is_some_and(|first| provider_of(&name, &tools.settings) != first);
            opener.open(&name, &Options { is_fallback, ..options.clone() })
        };
        let mut main = match name.and_then(open_main) {
            Err(error) if is_command && error.kind == Kind::MissingCredentials => Box::new(NoModel::new(error)),
            opened => opened?,
        };
        let own = main.model().clone();
        tools.services.own_provider.get_or_init(|| own.provider.clone());
        let (mut replaced, mut warning) = (None, None);
        if let Some(preferred) = preferred {
            let name = provider::resolve_alias(preferred, &own, &tools.settings);
            match opener.open(&name, &opener.options_beside(&name, &own.provider, &options)) {
                Ok(opened) => (main, replaced) = (opened, Some(own.name()).filter(|_| !own.id.is_empty())),
                Err(error) => {
                    warning = Some(format!("using {} in place of `{preferred}`: {}", own.name(), error.message))
                }
            }
        }
        let options = Options { has_fallback: false, ..options };
        let open_other = |name: &String| opener.open(name, &opener.options_beside(name, &own.provider, &options));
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
        let wrap = |provider| opener.wrap(provider).map(Arc::<dyn Provider>::from);
        Ok(Self { main: wrap(main)?, fallback: fallback.map(wrap).transpose()?, replaced, warning })
    }
}
