//! A request with its options resolved against the session and the settings.

use serde_json::json;

use super::command::{self, NoModel};
use super::draft::Site;
use super::prefix::{Assembler, Assembly};
use super::redaction::{self, RedactingProvider};
use super::tools::Toolkit;
use super::{Budget, TurnRequest};
use crate::agent::Limits;
use crate::ext::WantedModel;
use crate::protocol::{Error, Kind, Prefix, Preparation, Provider, Result};
use crate::provider::{self, Options};
use crate::settings::keys;
use crate::tool::Verifier;

pub(super) struct Plan {
    pub request: TurnRequest,
    pub provider: Box<dyn Provider>,
    pub fallback: Option<Box<dyn Provider>>,
    pub limits: Limits,
    pub tools: Toolkit,
    /// Whether the prompt is a slash command, which may need no model.
    pub is_command: bool,
    /// None without `--verify`.
    pub verifier: Option<Verifier>,
    pub site: Site,
}

impl Plan {
    pub fn new(mut request: TurnRequest, tools: Toolkit, session_model: Option<String>, site: Site) -> Result<Self> {
        let settings = &tools.settings;
        let redactor = tools.context.redactor.clone();
        let is_command = !request.is_literal
            && (tools.extensions.command_in(&request.prompt).is_some() || request.prompt.trim() == command::RELOAD);
        request.warnings.extend(tools.warnings().iter().map(|warning| redactor.text(warning).into()));
        redaction::clean_request(&redactor, &mut request);
        let setting = |key| settings.get::<&str>(key).map(str::to_owned);
        let for_this_run =
            request.model.clone().or_else(|| setting(keys::MODEL).filter(|_| settings.overrides_session(keys::MODEL)));
        let model = for_this_run.or(session_model).or_else(|| setting(keys::MODEL));
        let model = model.map_or_else(|| provider::default_model(settings), Ok);
        let fallback = request.fallback_model.clone().or_else(|| setting(keys::FALLBACK_MODEL));
        let options = Options {
            has_fallback: fallback.is_some(),
            reasoning: request.reasoning.or_else(|| settings.get(keys::REASONING)),
            extra_body: request.extra_body.clone(),
            is_fallback: false,
            declared: tools.extensions.provider_tables(),
        };
        let provider = match model.and_then(|model| open(&model, &tools, &options)) {
            Err(lack) if is_command && lack.kind == Kind::MissingCredentials => Box::new(NoModel::new(lack)),
            opened => opened?,
        };
        let model = Some(provider.model()).filter(|model| !model.id.is_empty());
        tools
            .services
            .note_situation(json!({"model": model, "reasoning": options.reasoning, "is_literal": request.is_literal}));
        let options = Options { has_fallback: false, ..options };
        let fallback = fallback.map(|name| open_fallback(&name, &*provider, &tools, options)).transpose()?;
        let max_cost_usd = request.max_cost_usd.or(settings.get(keys::MAX_COST));
        request.budgets.extend(max_cost_usd.map(Budget::of_family));
        let limits = Limits {
            max_steps: request.max_steps.or(settings.get(keys::MAX_STEPS)).unwrap_or(u64::MAX),
            max_cost_usd,
            budgets: request.budgets.iter().filter(|budget| budget.is_of_family).cloned().collect(),
            deadline: request.deadline(settings),
        };
        tools.services.bequeath(|child| {
            (child.model, child.budgets) =
                (Some(provider.model()).filter(|it| !it.id.is_empty()).map(|it| it.name()), request.budgets.clone());
            (child.max_steps, child.reasoning) = (request.max_steps, request.reasoning);
        });
        if !request.budgets.is_empty() {
            std::iter::once(&provider).chain(&fallback).try_for_each(|provider| check_priced(&**provider))?;
        }
        let wrapped = |provider| {
            let redacting = Box::new(RedactingProvider { provider, redactor: redactor.clone() });
            request.budgets.iter().fold(redacting as Box<dyn Provider>, |provider, budget| budget.charging(provider))
        };
        let verifier = (!request.verify.commands.is_empty()).then(|| {
            let wider = request.verify.allow.filter(|&wider| wider > tools.level());
            Verifier::new(tools.context.clone(), wider.map(|level| tools.sandbox_at(level)))
        });
        Ok(Self {
            verifier: verifier.transpose()?,
            tools,
            is_command,
            site,
            provider: wrapped(provider),
            fallback: fallback.map(wrapped),
            request,
            limits,
        })
    }

    /// `model` is the one that answers, which may be the fallback.
    pub fn assemble_with(
        &self,
        tools: &Toolkit,
        model: String,
        stored: Option<(Prefix, u32)>,
        prepared: Option<&Preparation>,
    ) -> Assembly {
        let mut assembly = Assembler { plan: self, model, tools }.assemble(stored, prepared);
        assembly.prefix.is_draft = self.site.draft.is_some();
        assembly.prefix.chosen_model = self.provider.model().name();
        assembly
    }
}

fn open(
    name: &str,
    Toolkit { extensions, settings, services, .. }: &Toolkit,
    options: &Options,
) -> Result<Box<dyn Provider>> {
    match extensions.provider_of(name) {
        Some((owner, provider)) => {
            owner.open_provider(WantedModel { name, provider, settings, options }, &(services.clone() as _))
        }
        None => provider::open(name, settings, options),
    }
}

/// The URL, key and extra body that were given for one provider must not reach another.
fn open_fallback(name: &str, first: &dyn Provider, tools: &Toolkit, options: Options) -> Result<Box<dyn Provider>> {
    let is_same_provider = name.split('/').next() == Some(&first.model().provider);
    let options = if is_same_provider { options } else { Options { is_fallback: true, extra_body: None, ..options } };
    open(name, tools, &options)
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
