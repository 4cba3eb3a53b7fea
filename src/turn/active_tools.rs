//! A running turn's extensions, tools and system prompt, which may change between its steps.

use std::sync::Arc;

use super::env::TurnEnv;
use super::extensions::current_generation;
use super::prefix::TurnPrefix;
use super::recorder::Recorder;
use super::selection;
use super::tools::ExtensionSet;
use crate::agent::{Agent, Answer};
use crate::protocol::{
    Additions, Cancel, CancelReason, Content, EventSink, ModelChoice, Preparation, Result, StepChanges, StepHook,
};

pub(super) struct ActiveTools<'a, 'r> {
    env: &'a TurnEnv,
    recorder: &'a Recorder<'r>,
    cancel: &'a Cancel,
    extensions: ExtensionSet,
    /// What the hooks have asked for.
    prepared: Preparation,
    /// The model that a hook wants for the next step.
    chosen_model: Option<ModelChoice>,
    pub prefix: TurnPrefix,
}

impl<'a, 'r> ActiveTools<'a, 'r> {
    pub fn new(env: &'a TurnEnv, recorder: &'a Recorder<'r>, cancel: &'a Cancel, prefix: TurnPrefix) -> Self {
        Self {
            env,
            recorder,
            cancel,
            extensions: env.tools.extensions.clone(),
            prepared: Preparation::default(),
            chosen_model: None,
            prefix,
        }
    }

    pub fn step_hook(&self) -> Option<Arc<dyn StepHook>> {
        self.extensions.hooks.iter().find_map(|hook| hook.clone().step_hook())
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            reason = self.cancel.cancelled() => Err(reason.into()),
            done = work => Ok(done),
        }
    }

    /// Shows the hooks the request as it was given. Gives their messages for the model.
    pub async fn begin(&self) -> Result<Additions> {
        let mut additions = Additions::default();
        for hook in &self.extensions.hooks {
            let request = self.recorder.state().turn.request.clone();
            let begun = self.unless_cancelled(hook.begin_turn(&request, self.prefix.earlier.is_some())).await?;
            let texts = begun.map_err(|error| self.env.redactor().error(error))?;
            additions.messages.extend(texts.into_iter().map(Content::instruction));
        }
        Ok(additions)
    }

    /// Whether a hook sends the model on, which has then been told why.
    pub async fn is_sent_on(&self, agent: &mut Agent<'_>, answer: Option<&str>) -> Result<bool> {
        let mut messages = Vec::new();
        for hook in &self.extensions.hooks {
            let finished = self.unless_cancelled(hook.finish_step(answer)).await?;
            let texts = finished.map_err(|error| self.env.redactor().error(error))?;
            messages.extend(texts.into_iter().map(Content::instruction));
        }
        let is_sent_on = !messages.is_empty();
        self.add(agent, Additions { messages, ..Additions::default() }).map(|()| is_sent_on)
    }

    pub async fn end(&self) {
        for hook in &self.extensions.hooks {
            hook.end_turn().await;
        }
    }

    /// Runs the hooks that come before the first step, and gives what they add. None if one has handled the prompt.
    pub async fn prepare(&mut self) -> Result<Option<Additions>> {
        let has_hooks = !self.extensions.hooks.is_empty();
        let mut additions = Additions::default();
        if has_hooks {
            let asked = self.recorder.state().prompt();
            self.ask_hooks(Some(asked.clone())).await?;
            if self.prepared.is_handled {
                return Ok(None);
            }
            let prompt = self.env.redactor().text(self.prepared.prompt.as_deref().unwrap_or(&asked)).into_owned();
            if prompt != asked {
                self.recorder.state().expand_request(prompt.clone())?;
            }
            self.rebuild_prefix();
            if let Some(hook) = self.step_hook() {
                let (system, tools) = (&self.prefix.prefix.system, self.prefix.dispatcher.all_specs());
                let mut changes = self.unless_cancelled(hook.begin(&prompt, system, &tools)).await?;
                if self.take_changes(&mut changes) {
                    self.rebuild_prefix();
                }
                additions = changes.additions;
            }
            selection::check_late_names(&self.env.tools, &self.prepared)?;
        }
        if (self.env.is_command || has_hooks) && self.env.model().is_some() {
            self.store_prefix()?;
        }
        Ok(Some(additions))
    }

    async fn ask_hooks(&mut self, prompt: Option<String>) -> Result<()> {
        let mut prepared = Preparation { prompt, system: self.prepared.system.take(), ..Preparation::default() };
        for hook in &self.extensions.hooks {
            self.unless_cancelled(hook.prepare_turn(&mut prepared)).await?;
        }
        self.env.tools.services.add_facts(&prepared.facts);
        self.prepared = prepared;
        Ok(())
    }

    fn rebuild_prefix(&mut self) {
        let (earlier, model) = (self.prefix.earlier.take(), self.prefix.prefix.model.clone());
        self.prefix = TurnPrefix::build(self.env, &self.extensions, model, earlier, &self.prepared);
    }

    fn store_prefix(&self) -> Result<()> {
        let state = self.recorder.state();
        state.store.write(|| state.store.set_prefix(state.key.session(), &self.prefix.prefix, self.prefix.version))
    }

    /// Takes a hook's changes to the tools and the system prompt. Says whether there were any.
    fn take_changes(&mut self, changes: &mut StepChanges) -> bool {
        self.chosen_model = changes.model.take().or(self.chosen_model.take());
        let is_changed = changes.toolset.is_some() || changes.system.is_some();
        if let Some(toolset) = changes.toolset.take() {
            self.prepared.toolset = toolset;
        }
        if let Some(system) = changes.system.take() {
            self.prepared.system = Some(system);
        }
        is_changed
    }

    /// Builds on the stored prefix, since a fallback model may have taken over.
    fn update_agent(&mut self, agent: &mut Agent) -> Result<()> {
        let state = self.recorder.state();
        self.prefix.earlier = state.store.prefix(state.key.session())?;
        drop(state);
        if let Some((stored, _)) = &self.prefix.earlier {
            self.prefix.prefix.model.clone_from(&stored.model);
        }
        self.rebuild_prefix();
        self.store_prefix()?;
        let TurnPrefix { dispatcher, prefix, version, .. } = &self.prefix;
        agent.replace_prefix(dispatcher.clone(), prefix.clone(), *version, self.step_hook());
        Ok(())
    }

    pub fn add(&self, agent: &mut Agent, additions: Additions) -> Result<()> {
        self.redacted(additions)?.into_iter().try_for_each(|content| agent.add(content))
    }

    pub fn redacted(&self, additions: Additions) -> Result<Vec<Content>> {
        let mut contents: Vec<_> = additions.contents().collect();
        self.env.redactor().clean_record(&mut contents)?;
        Ok(contents)
    }

    /// Gives the answer if the model has answered and no extension wants more, or if an extension ends the run.
    pub async fn end_step(&mut self, agent: &mut Agent<'_>, answer: Option<String>) -> Result<Option<Answer>> {
        let mut changes = match self.step_hook() {
            Some(hook) => self.unless_cancelled(hook.end_step(answer.is_some())).await?,
            None => StepChanges::default(),
        };
        if self.take_changes(&mut changes) {
            self.update_agent(agent)?;
        }
        self.add(agent, changes.additions)?;
        if let Some(failure) = changes.failure {
            return Err(self.env.redactor().error(failure));
        }
        if changes.is_aborted {
            self.recorder.warn("an extension aborted the turn");
            return Err(CancelReason::Interrupt.into());
        }
        if changes.continues.unwrap_or(answer.is_none()) {
            return Ok(None);
        }
        self.env.redactor().clean_record(&mut changes.output)?;
        let text = answer.or(changes.output.as_ref().map(|value| value.to_string())).unwrap_or_default();
        Ok(Some(Answer { text, value: changes.output }))
    }

    pub fn switch_model_if_due(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        let Some(choice) = self.chosen_model.take() else { return Ok(()) };
        let own = self.env.tools.services.own_provider.get();
        let provider = self.env.tools.model_opener(&self.extensions).open_chosen(&choice, own)?;
        agent.switch_provider(provider.into())
    }

    /// Takes up the tools of hosts whose lists have changed.
    pub async fn follow_changed_tools(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        let (services, mut is_changed) = (self.env.tools.shared_services(), false);
        for index in 0..self.extensions.all.loaded.len() {
            if let Some(changed) = self.unless_cancelled(self.extensions.all.loaded[index].changed(&services)).await? {
                self.extensions.all.loaded[index] = Arc::new(changed);
                is_changed = true;
            }
        }
        if is_changed { self.update_agent(agent) } else { Ok(()) }
    }

    /// Takes up the extensions of a `vis ext reload`. The new hosts are ready before the old ones end.
    pub async fn reload_if_due(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        let current = current_generation(&self.env.tools.vis, &self.extensions.all);
        let Some(generation) = current.filter(|_| current != self.extensions.generation) else { return Ok(()) };
        // A reload that fails is not tried again at every step.
        self.extensions.generation = current;
        let reloaded = match self.env.tools.reload(&self.extensions, generation) {
            Ok(reloaded) => reloaded,
            Err(error) => {
                self.recorder.warn(&format!("the extensions were not reloaded: {error}"));
                return Ok(());
            }
        };
        if let Some(hook) = self.step_hook() {
            self.add(agent, self.unless_cancelled(hook.hand_over()).await?)?;
        }
        self.extensions = reloaded;
        self.ask_hooks(None).await?;
        self.update_agent(agent)
    }
}
