//! Which attempts a turn may make, and what each is asked.

use std::sync::Arc;

use super::chosen_model::provider_of;
use super::input::{AttemptInput, RunTurn, TurnInput, TurnOrigin};
use super::options::TurnOptions;
use super::recorder::Recorder;
use super::tools::TurnTools;
use crate::protocol::{Error, Kind, Level, Model, Result, Upload};

pub(super) struct AttemptPlan {
    /// The turn's own, and then those of `--escalate`. None for a slash command that has no model.
    pub models: Vec<Option<String>>,
    /// How many attempts each model gets.
    pub count: u32,
    pub run_turn: RunTurn,
    input: TurnInput,
    options: TurnOptions,
}

impl AttemptPlan {
    /// None for a turn that does its work itself. `first` is the turn's own model.
    pub fn new(
        input: &TurnInput,
        options: &TurnOptions,
        tools: &TurnTools,
        first: Option<&Model>,
        run_turn: RunTurn,
    ) -> Result<Option<Self>> {
        let Some(flag) = options.attempts_flag() else { return Ok(None) };
        let refuse = |why: &str, hint: &str| Err(Error::new(Kind::Usage, format!("{flag} {why}")).with_hint(hint));
        let (config, workspace) = (&tools.config, tools.vis.workspace());
        if input.origin.inherited.extensions.is_some() || tools.workspace.is_draft_inherited {
            return refuse("is not for a turn that another turn starts", "give it to that turn");
        }
        if !tools.client_tools.tools.is_empty() {
            return refuse("cannot discard what a client's own tools do", "leave it out, or offer no tools");
        }
        let has_nothing_to_run =
            config.tools.list.as_ref().is_some_and(Vec::is_empty) && config.checks.commands.is_empty();
        let only_reads = tools.level() == Level::Read && config.checks.wider_level.is_none();
        let needs_drafts = config.draft.is_used || options.setup.is_some() || !(only_reads || has_nothing_to_run);
        if needs_drafts && !workspace.is_git() {
            let why =
                format!("works in drafts, which need a git repository, and {} is in none", workspace.root().display());
            return refuse(&why, "run `git init` there, or pass `--allow read` if the turn is to change no file");
        }

        let mut origin = TurnOrigin {
            is_attended: false,
            keeps_panels: false,
            keeps_hosts: false,
            listener: None,
            budgets: config.budgets.clone(),
            ..input.origin.clone()
        };
        origin.inherited.redactor = Some(tools.context.redactor.clone());
        origin.inherited.first_provider = origin.inherited.first_provider.or(first.map(|it| it.provider.clone()));
        let (schema, agent) = (input.schema.clone(), input.agent.clone());
        Ok(Some(Self {
            models: [first.map(Model::name)].into_iter().chain(options.escalate.iter().cloned().map(Some)).collect(),
            count: options.attempts.unwrap_or(1),
            run_turn,
            input: TurnInput { schema, agent, began: input.began, origin, ..TurnInput::default() },
            options: TurnOptions { allow: Some(tools.level()), draft: needs_drafts, ..options.for_attempt() },
        }))
    }

    /// What each attempt of one model is submitted with, but for its session. The request and its files are the stored
    /// ones, since they may have changed while the turn was queued.
    pub fn attempt(
        &self,
        recorder: &Recorder,
        tools: &TurnTools,
        model: Option<&str>,
        account: Option<String>,
    ) -> Result<(TurnInput, TurnOptions)> {
        let (store, turn) = {
            let state = recorder.state();
            (state.store.clone(), state.turn.clone())
        };
        let mut uploads = Vec::new();
        for file in turn.attachments {
            let mut upload = Upload { original: file.media, for_model: file.for_model };
            [&mut upload.original].into_iter().chain(&mut upload.for_model).try_for_each(|it| store.load_bytes(it))?;
            uploads.push(upload);
        }
        let mut options = TurnOptions { model: model.map(str::to_owned), ..self.options.clone() };
        let provider = |model: Option<&str>| model.map(|model| provider_of(model, &tools.settings));
        if provider(model) != provider(self.models[0].as_deref()) {
            options.extra_body = None;
        }
        let parent_draft = tools.workspace.draft.as_ref().map(|active| active.draft.clone());
        let attempt = Some(Arc::new(AttemptInput::new(parent_draft, account)));
        Ok((TurnInput { prompt: turn.request, uploads, attempt, ..self.input.clone() }, options))
    }
}
