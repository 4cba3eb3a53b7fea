//! Holds a turn to its schema and its commands: the model answers, vis checks, and what failed goes back.

use super::checks::Checks;
use super::outfit::Outfit;
use super::output::value_in;
use super::plan::Plan;
use super::recorder::Recorder;
use crate::agent::Agent;
use crate::protocol::{Cancel, Check, Content, Error, Kind, Result, Schema, Verdict};

/// How often an answer that does not fit the schema is sent back, for each time that the model finishes.
const SCHEMA_ROUNDS: u32 = 3;

pub(super) struct Rounds<'a, 'r> {
    pub agent: Agent<'a>,
    pub plan: &'a Plan,
    pub recorder: &'a Recorder<'r>,
    pub cancel: &'a Cancel,
}

impl Rounds<'_, '_> {
    pub async fn run(mut self, outfit: &mut Outfit<'_, '_>) -> Result<()> {
        let mut checks = Checks::new(self.plan, self.recorder, self.cancel)?;
        let outcome = self.run_with(outfit, checks.as_mut()).await;
        if let (Err(_), Some(checks)) = (&outcome, &mut checks) {
            checks.restore_installed();
        }
        outcome
    }

    async fn run_with(&mut self, outfit: &mut Outfit<'_, '_>, mut checks: Option<&mut Checks<'_, '_>>) -> Result<()> {
        let (schema, verify) = (self.plan.request.schema.as_ref(), &self.plan.request.verify);
        if let Some(checks) = checks.as_mut().filter(|_| verify.is_first) {
            let Some(failures) = checks.run(&mut self.agent).await? else { return Ok(()) };
            if failures.is_denied() {
                return Err(failures.into_error(0));
            }
            self.instruct(failures.report("It must pass when you finish."))?;
        }
        if let Some(schema) = schema {
            let demand = "Your last message must be one JSON value that fits this JSON Schema, and nothing else";
            self.instruct(format!("{demand}:\n{}", schema.as_value()))?;
        }
        for round in 0.. {
            self.answer(outfit, schema).await?;
            let Some(checks) = &mut checks else { break };
            let Some(failures) = checks.run(&mut self.agent).await? else { break };
            if round == verify.rounds || failures.is_denied() {
                return Err(failures.into_error(round));
            }
            self.recorder.state().turn.output = None;
            self.instruct(failures.report("Fix the cause, not the check. It runs again when you finish."))?;
        }
        if self.plan.request.fails_on_check { require_passed(&self.recorder.state().turn.checks) } else { Ok(()) }
    }

    /// Runs the agent until it has finished, with an answer that fits the schema if there is one.
    async fn answer(&mut self, outfit: &mut Outfit<'_, '_>, schema: Option<&Schema>) -> Result<()> {
        for round in 0.. {
            let answer = outfit.answer(&mut self.agent).await?;
            match schema.map(|schema| value_in(&answer, schema)).transpose() {
                Ok(output) => {
                    output.into_iter().for_each(|value| self.recorder.state().turn.output = Some(value));
                    break;
                }
                Err(violations) if round == SCHEMA_ROUNDS => return Err(never_fits(&violations)),
                Err(violations) => self.instruct(format!(
                    "Your answer does not fit the schema:\n- {}\nReply with the corrected JSON value alone.",
                    violations.join("\n- ")
                ))?,
            }
        }
        Ok(())
    }

    fn instruct(&mut self, text: String) -> Result<()> {
        self.agent.add(Content::Instruction { text })
    }
}

fn never_fits(violations: &[String]) -> Error {
    let message = format!("the answer does not fit the schema after {} tries", SCHEMA_ROUNDS + 1);
    Error::new(Kind::SchemaFailed, format!("{message}:\n  {}", violations.join("\n  ")))
        .with_hint("the record's `answer` holds the last try; loosen the schema, or pick a stronger model")
}

fn require_passed(checks: &[Check]) -> Result<()> {
    let failed = checks.iter().filter(|check| check.verdict == Verdict::Failed);
    match failed.map(|check| format!("`{}`", check.name)).collect::<Vec<_>>().as_slice() {
        [] => Ok(()),
        names => Err(Error::new(Kind::CheckFailed, format!("a check failed: {}", names.join(", ")))
            .with_hint("without --fail-on-check, its verdict is only recorded in `checks`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Turn;

    #[test]
    fn only_the_latest_verdict_of_each_check_counts() {
        let mut turn = Turn::default();
        turn.set_check("lint", Verdict::Failed);
        turn.set_check("size", Verdict::Failed);
        turn.set_check("lint", Verdict::Passed);
        let error = require_passed(&turn.checks).unwrap_err();
        assert_eq!((error.kind.exit_code(), error.message.as_str()), (6, "a check failed: `size`"));
        turn.set_check("size", Verdict::Passed);
        assert_eq!((require_passed(&turn.checks), turn.checks.len()), (Ok(()), 2));
    }
}
