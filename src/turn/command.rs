//! Turns whose prompt is a slash command of an extension.

use async_trait::async_trait;

use super::recorder::Recorder;
use super::tools::TurnTools;
use crate::ext::{CommandOutcome, Extensions};
use crate::protocol::{
    Block, BlockId, Cancel, Content, Error, EventBody, EventSink, Kind, Model, Progress, Provider, Reply, Request,
    Result, Spending,
};

const RELOAD: &str = "/reload";

pub(super) fn is_command(extensions: &Extensions, prompt: &str) -> bool {
    extensions.command_in(prompt).or_else(|| extensions.late_command_in(prompt)).is_some() || prompt.trim() == RELOAD
}

/// Runs the command in the prompt, if it has one. False if that leaves nothing for the model.
pub(super) async fn run(recorder: &Recorder<'_>, tools: &TurnTools, cancel: &Cancel) -> Result<bool> {
    let prompt = recorder.state().turn.request.clone();
    let redactor = &tools.context.redactor;
    let extensions = &tools.extensions.all;
    let late = || extensions.late_command_in(&prompt).filter(|_| prompt.trim() != RELOAD);
    let (name, outcome) = match extensions.command_in(&prompt).or_else(late) {
        _ if tools.config.prompt.is_literal => return Ok(true),
        Some((owner, name, arguments)) => {
            (name, owner.run_command(name, arguments, cancel, &tools.shared_services()).await)
        }
        None if prompt.trim() == RELOAD => {
            let answer = |now| CommandOutcome::Answer(format!("The extensions are at generation {now}."), None);
            ("reload", tools.vis.raise_reload_generation().map(answer))
        }
        None => return Ok(true),
    };
    let outcome = match outcome.map_err(|it| redactor.error(it))? {
        CommandOutcome::Prompt(text) => recorder.state().expand_request(redactor.text(&text).into()).map(|()| true),
        CommandOutcome::Answer(text, mut value) => {
            redactor.clean_record(&mut value)?;
            recorder.state().turn.output = value;
            let block = Block::new(BlockId(1), 0, Content::Prose { markdown: redactor.text(&text).into() });
            let events =
                vec![EventBody::BlockStarted { block: block.as_started() }, EventBody::BlockCompleted { block }];
            recorder.emit(events, Spending::default()).map(|()| false)
        }
        CommandOutcome::Unknown => Ok(true),
        CommandOutcome::WrongUsage(fault) => {
            Err(Error::new(Kind::Usage, format!("/{name}: {fault}")).with_hint(format!("see `vis ext catalog {name}`")))
        }
        CommandOutcome::Failed(cause) => Err(Error::new(Kind::Extension, format!("/{name} failed: {cause}"))),
    };
    outcome.map_err(|error| redactor.error(error))
}

/// The provider of a command's turn that has no key. It fails only if the model is asked after all.
pub(super) struct NoModel {
    model: Model,
    missing_key: Error,
}

impl NoModel {
    pub fn new(missing_key: Error) -> Self {
        let (provider, id) = Default::default();
        Self { model: Model { provider, id, context_window: None, max_output_tokens: None, price: None }, missing_key }
    }
}

#[async_trait]
impl Provider for NoModel {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, _: &Request<'_>, _: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        Err(self.missing_key.clone())
    }
}
