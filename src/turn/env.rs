//! All that a turn runs with, built once from its config.

use super::attempt_plan::AttemptPlan;
use super::command;
use super::config::TurnConfig;
use super::input::TurnInput;
use super::providers::Providers;
use super::selection;
use super::tools::TurnTools;
use super::watchdog::StartLimits;
use crate::protocol::{Model, Result, Schema, Upload};
use crate::secret::Redactor;
use crate::session::redaction;
use crate::settings::TrustState;
use crate::tool::Verifier;

pub(super) struct TurnEnv {
    /// This and the uploads hold no known secret.
    pub prompt: String,
    pub uploads: Vec<Upload>,
    pub schema: Option<Schema>,
    /// Whether the prompt is a slash command, which may need no model.
    pub is_command: bool,
    pub tools: TurnTools,
    pub providers: Providers,
    /// None without `--verify`.
    pub verifier: Option<Verifier>,
    /// None for a turn that does its work itself.
    pub attempts: Option<AttemptPlan>,
    /// For the turn's record.
    pub warnings: Vec<String>,
}

impl TurnEnv {
    /// `labels` are other texts that the turn stores, redacted. A secret in one of them is warned of too.
    pub fn new(input: &TurnInput, labels: &[&Option<String>], tools: TurnTools, limits: StartLimits) -> Result<Self> {
        selection::check_names(&tools)?;
        let (config, redactor) = (&tools.config, &tools.context.redactor);
        // An attempt's prompt has been through the agent already.
        let agent = input.agent.as_ref().filter(|_| input.attempt.is_none());
        let mut prompt = agent.map_or_else(|| input.prompt.clone(), |agent| agent.prompt(&input.prompt));
        let is_command = !config.prompt.is_literal && command::is_command(&tools.extensions.all, &prompt);
        let mut warnings = input.warnings.clone();
        let mut of_command =
            tools.extensions.all.model_of_command(&prompt).filter(|_| is_command && !config.model.is_given);
        if let Some(model) = of_command.take_if(|_| !tools.vis.project().is_trusted()) {
            warnings.push(TrustState::Untrusted.ignored(&format!("the command's model `{model:.80}`")));
        }
        // This teaches the redactor the models' keys, so it comes before any input is redacted.
        let providers = Providers::open(&tools, is_command, of_command.or(config.model.alias.as_deref()), limits)?;
        warnings.extend(
            tools.warnings().iter().chain(&providers.warning).map(|warning| redactor.text(warning).into_owned()),
        );
        let mut uploads = input.uploads.clone();
        let mut held_secret = false;
        for upload in &mut uploads {
            held_secret |= redaction::clean_upload(redactor, upload);
        }
        held_secret |= redactor.clean(&mut prompt);
        let system_texts = [&config.prompt.system, &config.prompt.role, &config.prompt.append_system];
        held_secret |= labels.iter().copied().chain(system_texts).flatten().any(|text| redactor.is_in(text));
        if held_secret {
            warnings.push(redaction::replaced_warning("the input"));
        }

        let mut verifier = None;
        if !config.checks.commands.is_empty() {
            let wider = config.checks.wider_level.map(|level| tools.sandbox_at(level));
            verifier = Some(Verifier::new(tools.context.clone(), wider)?);
        }
        let schema = input.schema.clone();
        Ok(Self { prompt, uploads, schema, is_command, tools, providers, verifier, attempts: None, warnings })
    }

    pub fn config(&self) -> &TurnConfig {
        &self.tools.config
    }

    pub fn redactor(&self) -> &Redactor {
        &self.tools.context.redactor
    }

    pub fn redacted(&self, text: &Option<String>) -> Option<String> {
        text.as_ref().map(|text| self.redactor().text(text).into_owned())
    }

    /// None for a slash command that has no key.
    pub fn model(&self) -> Option<&Model> {
        Some(self.providers.main.model()).filter(|model| !model.id.is_empty())
    }
}
