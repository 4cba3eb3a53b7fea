//! Turns whose prompt is a slash command of an extension.

use std::sync::Arc;

use async_trait::async_trait;

use super::plan::Plan;
use super::recorder::Recorder;
use crate::ext::CommandOutcome;
use crate::protocol::{
    Block, BlockId, Cancel, Content, Error, EventBody, EventSink, Kind, Model, Progress, Provider, Reply, Request,
    Result, Services, Spending,
};

/// Runs the command in the prompt, if it has one. False if that leaves nothing for the model.
pub(super) async fn run(recorder: &Recorder<'_>, plan: &Plan, cancel: &Cancel) -> Result<bool> {
    let prompt = recorder.state().turn.request.clone();
    let Some((owner, name, arguments)) = plan.tools.extensions.command_in(&prompt).filter(|_| !plan.request.is_literal)
    else {
        return Ok(true);
    };
    let services: Arc<dyn Services> = plan.tools.services.clone();
    let redactor = &plan.tools.context.redactor;
    let outcome = match owner.run_command(name, arguments, cancel, &services).await.map_err(|it| redactor.error(it))? {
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
