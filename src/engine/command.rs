//! Turns whose prompt is a slash command of an extension.

use std::sync::Arc;

use async_trait::async_trait;

use super::plan::Plan;
use super::recorder::Recorder;
use crate::ext::CommandOutcome;
use crate::protocol::{
    Block, BlockId, Caller, Cancel, Content, Error, EventBody, EventSink, Kind, Model, Operation, Progress, Provider,
    Reply, Request, Result, Services, Spending,
};

pub(super) const RELOAD: &str = "/reload";

/// Runs the command in the prompt, if it has one. False if that leaves nothing for the model.
pub(super) async fn run(recorder: &Recorder<'_>, plan: &Plan, cancel: &Cancel) -> Result<bool> {
    let prompt = recorder.state().turn.request.clone();
    let (services, redactor): (Arc<dyn Services>, _) = (plan.tools.services.clone(), &plan.tools.context.redactor);
    let (name, outcome) = match plan.tools.extensions.command_in(&prompt) {
        _ if plan.request.is_literal => return Ok(true),
        Some((owner, name, arguments)) => (name, owner.run_command(name, arguments, cancel, &services).await),
        None if prompt.trim() == RELOAD => {
            let generation = services.perform(Caller::Extension(""), Operation::Reload {}).await;
            (
                "reload",
                generation.map(|it| CommandOutcome::Answer(format!("The extensions are at generation {it}."), None)),
            )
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
        CommandOutcome::WrongUsage(fault) => {
            Err(Error::new(Kind::Usage, format!("/{name}: {fault}")).with_hint(format!("see `vis ext catalog {name}`")))
        }
        CommandOutcome::Failed(cause) => Err(Error::new(Kind::Extension, format!("/{name} failed: {cause}"))),
    };
    outcome.map_err(|error| redactor.error(error))
}

/// Stands in where a command's turn has no key: it may well need no model.
pub(super) struct NoModel {
    model: Model,
    lack: Error,
}

impl NoModel {
    pub fn new(lack: Error) -> Self {
        let (provider, id) = Default::default();
        Self { model: Model { provider, id, context_window: None, max_output_tokens: None, price: None }, lack }
    }
}

#[async_trait]
impl Provider for NoModel {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, _: &Request<'_>, _: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        Err(self.lack.clone())
    }
}
