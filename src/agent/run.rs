//! The loop: steps until the model answers, and then more until the answer fits its schema and the checks pass.

use serde_json::Value;

use super::Agent;
use super::ask::ReplyOutcome;
use super::flaw::Flaw;
use super::typed_answer::{self, SCHEMA_ROUNDS};
use crate::protocol::{Block, Content, Error, GIVE_UP, Kind, Result, Stop, ToolStatus, prose_of_step};

/// How many flawed replies in a row are sent back.
const MAX_FLAWED_REPLIES: u32 = 3;

/// What the turn around the loop does between steps.
pub trait Harness {
    fn before_step(&mut self, agent: &mut Agent<'_>) -> impl Future<Output = Result<()>>;

    /// Gives the answer, if the model is to stop here. Extensions may overrule the model either way.
    fn after_step(
        &mut self,
        agent: &mut Agent<'_>,
        answer: Option<String>,
    ) -> impl Future<Output = Result<Option<Answer>>>;

    /// Gives what to tell the model, if its work does not pass.
    fn check(&mut self, agent: &mut Agent<'_>, answer: Answer) -> impl Future<Output = Result<Option<String>>>;
}

pub struct Answer {
    pub text: String,
    /// The value that fits the schema, or the value of a tool that ended the turn.
    pub value: Option<Value>,
}

impl Agent<'_> {
    /// The turn's content goes to the sink.
    pub async fn run(&mut self, harness: &mut impl Harness) -> Result<()> {
        if let Some(schema) = self.setup.schema {
            self.instruct(typed_answer::demand(schema))?;
        }
        let mut schema_failures = 0;
        loop {
            harness.before_step(self).await?;
            let text = self.step().await?;
            let Some(mut answer) = harness.after_step(self, text).await? else { continue };
            self.stuck_detector = Default::default();
            match self.setup.schema.map(|schema| typed_answer::value_in(&answer.text, schema)) {
                Some(Err(violations)) if schema_failures == SCHEMA_ROUNDS => {
                    return Err(typed_answer::never_fits(&violations));
                }
                Some(Err(violations)) => {
                    schema_failures += 1;
                    self.instruct(typed_answer::correction(&violations))?;
                    continue;
                }
                Some(Ok(value)) => answer.value = Some(value),
                None => {}
            }
            schema_failures = 0;
            match harness.check(self, answer).await? {
                Some(failure) => self.instruct(failure)?,
                None => return Ok(()),
            }
        }
    }

    /// One reply and its calls. Gives the answer, if the reply is one.
    async fn step(&mut self) -> Result<Option<String>> {
        self.setup.cancel.check()?;
        self.check_limits()?;
        let (mut blocks, stop, says_finished) = match self.ask().await.map_err(|error| self.or_limit(error))? {
            ReplyOutcome::Whole { blocks, stop, says_finished } => (blocks, stop, says_finished),
            ReplyOutcome::CutInCall => return self.send_back(Flaw::CutCall).map(|()| None),
        };
        let has_calls = blocks.iter().any(|block| matches!(block.content, Content::Tool(_)));
        if has_calls {
            self.run_calls(&mut blocks).await?;
        }
        self.setup.conversation.push_step(&blocks, self.setup.prefix_version);
        if has_calls {
            self.flawed_replies = 0;
            require_not_given_up(&blocks)?;
            if let Some(warning) = self.stuck_detector.check(&blocks, &*self.setup.tools)? {
                self.instruct(warning)?;
            }
            return Ok(None);
        }
        let text = prose_of_step(&blocks, self.spending.steps);
        // A last reply is an account of unfinished work, unless it says otherwise.
        if stop == Stop::Paused || self.near_limit.is_some() && !says_finished {
            return Ok(None);
        }
        if let Some(flaw) = Flaw::in_answer(&text, &self.setup.prefix.tools, self.setup.schema.is_some()) {
            return self.send_back(flaw).map(|()| None);
        }
        self.flawed_replies = 0;
        Ok(Some(text))
    }

    /// Tells the model what was wrong with its reply, or fails after too many such replies in a row.
    fn send_back(&mut self, flaw: Flaw) -> Result<()> {
        self.flawed_replies += 1;
        if self.flawed_replies > MAX_FLAWED_REPLIES {
            return Err(flaw.error(self.flawed_replies));
        }
        self.instruct(flaw.instruction())
    }
}

fn require_not_given_up(blocks: &[Block]) -> Result<()> {
    let reason = blocks.iter().find_map(|block| match &block.content {
        Content::Tool(call) if call.tool == GIVE_UP && call.status == ToolStatus::Completed => {
            Some(&call.input["reason"])
        }
        _ => None,
    });
    let Some(reason) = reason else { return Ok(()) };
    let reason = reason.as_str().map_or_else(|| reason.to_string(), str::to_owned);
    Err(Error::new(Kind::GaveUp, format!("the model gave up: {}", reason.trim()))
        .with_hint("give it what it lacks and go on with `vis turn -c`, or try another model"))
}
