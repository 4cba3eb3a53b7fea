//! A running turn's extensions, tools and system prompt, which may change between its steps.

use std::sync::Arc;

use super::plan::Plan;
use super::prefix::Assembly;
use super::recorder::Recorder;
use super::tools::Toolkit;
use crate::agent::{Agent, Answer};
use crate::protocol::{
    Additions, Cancel, CancelReason, Content, EventSink, Preparation, Result, StepChanges, StepHook,
};

pub(super) struct Outfit<'a, 'r> {
    plan: &'a Plan,
    recorder: &'a Recorder<'r>,
    cancel: &'a Cancel,
    /// Takes the place of the plan's.
    reloaded: Option<Toolkit>,
    generation: u64,
    prepared: Preparation,
    pub assembly: Assembly,
}

impl<'a, 'r> Outfit<'a, 'r> {
    pub fn new(plan: &'a Plan, recorder: &'a Recorder<'r>, cancel: &'a Cancel, assembly: Assembly) -> Self {
        let generation = plan.tools.generation;
        Self { plan, recorder, cancel, reloaded: None, generation, prepared: Preparation::default(), assembly }
    }

    fn tools(&self) -> &Toolkit {
        self.reloaded.as_ref().unwrap_or(&self.plan.tools)
    }

    pub fn step_hook(&self) -> Option<Arc<dyn StepHook>> {
        self.tools().hooks.iter().find_map(|hook| hook.clone().step_hook())
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            reason = self.cancel.cancelled() => Err(reason.into()),
            done = work => Ok(done),
        }
    }

    /// Lets the hooks have their say. Gives what the follower adds before the first step; None if the prompt was dealt with.
    pub async fn prepare(&mut self) -> Result<Option<Additions>> {
        let mut additions = Additions::default();
        if !self.tools().hooks.is_empty() {
            let asked = self.recorder.state().prompt();
            self.ask_hooks(Some(asked.clone())).await?;
            if self.prepared.is_handled {
                return Ok(None);
            }
            let prompt =
                self.tools().context.redactor.text(self.prepared.prompt.as_deref().unwrap_or(&asked)).into_owned();
            if prompt != asked {
                self.recorder.state().expand_request(prompt.clone())?;
            }
            self.assemble();
            if let Some(step_hook) = self.step_hook() {
                let (system, tools) = (&self.assembly.prefix.system, self.assembly.tools.all_specs());
                let mut changes = self.unless_cancelled(step_hook.begin(&prompt, system, &tools)).await?;
                if self.take_changes(&mut changes) {
                    self.assemble();
                }
                additions = changes.additions;
            }
        }
        if (self.plan.is_command || !self.tools().hooks.is_empty()) && !self.plan.provider.model().id.is_empty() {
            self.store_prefix()?;
        }
        Ok(Some(additions))
    }

    async fn ask_hooks(&mut self, prompt: Option<String>) -> Result<()> {
        let mut prepared = Preparation { prompt, system: self.prepared.system.take(), ..Preparation::default() };
        for hook in &self.tools().hooks {
            self.unless_cancelled(hook.prepare_turn(&mut prepared)).await?;
        }
        self.tools().services.add_facts(&prepared.facts);
        self.prepared = prepared;
        Ok(())
    }

    fn assemble(&mut self) {
        let (earlier, model) = (self.assembly.earlier.take(), self.assembly.prefix.model.clone());
        self.assembly = self.plan.assemble_with(self.tools(), model, earlier, Some(&self.prepared));
    }

    fn store_prefix(&self) -> Result<()> {
        let state = self.recorder.state();
        state.store.write(|| state.store.set_prefix(state.key.session(), &self.assembly.prefix, self.assembly.version))
    }

    /// Says whether there were any.
    fn take_changes(&mut self, changes: &mut StepChanges) -> bool {
        let is_changed = changes.toolset.is_some() || changes.system.is_some();
        changes.toolset.take().into_iter().for_each(|toolset| self.prepared.toolset = toolset);
        self.prepared.system = changes.system.take().or(self.prepared.system.take());
        is_changed
    }

    /// The stored prefix is the one to go on from: a fallback model may have taken over.
    fn replace_prefix(&mut self, agent: &mut Agent) -> Result<()> {
        let state = self.recorder.state();
        self.assembly.earlier = state.store.prefix(state.key.session())?;
        drop(state);
        if let Some((stored, _)) = &self.assembly.earlier {
            self.assembly.prefix.model.clone_from(&stored.model);
        }
        self.assemble();
        self.store_prefix()?;
        agent.replace_prefix(
            self.assembly.tools.clone(),
            self.assembly.prefix.clone(),
            self.assembly.version,
            self.step_hook(),
        );
        Ok(())
    }

    pub fn add(&self, agent: &mut Agent, additions: Additions) -> Result<()> {
        self.cleaned(additions)?.into_iter().try_for_each(|content| agent.add(content))
    }

    pub fn cleaned(&self, additions: Additions) -> Result<Vec<Content>> {
        let mut contents: Vec<_> = additions.contents().collect();
        self.tools().context.redactor.clean_record(&mut contents).map(|_| contents)
    }

    /// Gives the answer if the model has answered and no extension wants more, or if an extension ends the run.
    pub async fn end_step(&mut self, agent: &mut Agent<'_>, answer: Option<String>) -> Result<Option<Answer>> {
        let mut changes = match self.step_hook() {
            Some(step_hook) => self.unless_cancelled(step_hook.end_step(answer.is_some())).await?,
            None => StepChanges::default(),
        };
        if self.take_changes(&mut changes) {
            self.replace_prefix(agent)?;
        }
        self.add(agent, changes.additions)?;
        if changes.is_aborted {
            self.recorder.warn("an extension aborted the turn");
            return Err(CancelReason::Interrupt.into());
        }
        if changes.continues.unwrap_or(answer.is_none()) {
            return Ok(None);
        }
        self.tools().context.redactor.clean_record(&mut changes.output)?;
        let text = answer.or(changes.output.as_ref().map(|value| value.to_string())).unwrap_or_default();
        Ok(Some(Answer { text, value: changes.output }))
    }

    /// After `vis ext reload`. The new hosts are ready before the old ones retire.
    pub async fn cut_over(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        let Some(generation) = self.tools().current_generation().filter(|now| *now != self.generation) else {
            return Ok(());
        };
        self.generation = generation;
        let reloaded = match self.tools().reloaded(generation, &self.plan.request) {
            Ok(reloaded) => reloaded,
            Err(error) => {
                self.recorder.warn(&format!("the extensions were not reloaded: {error}"));
                return Ok(());
            }
        };
        if let Some(step_hook) = self.step_hook() {
            self.add(agent, self.unless_cancelled(step_hook.hand_over()).await?)?;
        }
        self.reloaded = Some(reloaded);
        self.ask_hooks(None).await?;
        self.replace_prefix(agent)
    }
}
