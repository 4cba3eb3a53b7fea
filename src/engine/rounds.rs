//! Holds a turn to its schema and its commands: the model answers, vis checks, and what failed goes back.

use super::outfit::Outfit;
use super::output::value_in;
use super::plan::Plan;
use super::recorder::Recorder;
use crate::agent::Agent;
use crate::protocol::{Cancel, Check, Content, Error, EventSink, Kind, Result, Schema, Verdict};

/// How often an answer that does not fit the schema is sent back, for each time that the model finishes.
const SCHEMA_ROUNDS: u32 = 3;

pub(super) struct Rounds<'a, 'r> {
    pub agent: Agent<'a>,
    pub plan: &'a Plan,
    pub recorder: &'a Recorder<'r>,
    pub cancel: &'a Cancel,
}

/// A command of `--verify` that did not pass.
struct Failure {
    command: String,
    output: String,
    denial: Option<String>,
}

impl Rounds<'_, '_> {
    pub async fn run(mut self, outfit: &mut Outfit<'_, '_>) -> Result<()> {
        let (schema, verify) = (self.plan.request.schema.as_ref(), &self.plan.request.verify);
        if verify.is_first {
            let failures = self.verify().await?;
            if failures.is_empty() {
                return Ok(());
            }
            self.instruct(report(&failures, "It must pass when you finish."))?;
        }
        if let Some(schema) = schema {
            let demand = "Your last message must be one JSON value that fits this JSON Schema, and nothing else";
            self.instruct(format!("{demand}:\n{}", schema.as_value()))?;
        }
        for round in 0.. {
            self.answer(outfit, schema).await?;
            let failures = self.verify().await?;
            if failures.is_empty() {
                break;
            }
            if round == verify.rounds {
                return Err(still_failing(&failures, round));
            }
            self.recorder.state().turn.output = None;
            self.instruct(report(&failures, "Fix the cause, not the check. It runs again when you finish."))?;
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

    /// Nothing is left running after the commands, which could change the files that they passed.
    async fn verify(&mut self) -> Result<Vec<Failure>> {
        let Some(verifier) = &self.plan.verifier else { return Ok(Vec::new()) };
        let mut failures = Vec::new();
        verifier.prepare();
        for command in &self.plan.request.verify.commands {
            let redactor = &self.plan.tools.context.redactor;
            redactor.search();
            let mut run = verifier.run(command, self.cancel).await?;
            redactor.search();
            redactor.clean(&mut run.output);
            let command = redactor.text(command).into_owned();
            let (name, output) = (command.clone(), run.output.clone());
            self.agent.add(Content::Check { name, verdict: run.verdict, output })?;
            if run.verdict == Verdict::Failed {
                run.denial.iter().for_each(|denial| self.recorder.warn(denial));
                failures.push(Failure { command, output: run.output, denial: run.denial });
            }
        }
        verifier.end_commands();
        Ok(failures)
    }

    fn instruct(&mut self, text: String) -> Result<()> {
        self.agent.add(Content::Instruction { text })
    }
}

fn report(failures: &[Failure], demand: &str) -> String {
    let told = failures.iter().map(|Failure { command, output, .. }| {
        format!("The check `{command}` failed. The end of its output:\n<input>\n{output}\n</input>\n")
    });
    told.chain([demand.to_owned()]).collect()
}

fn still_failing(failures: &[Failure], rounds: u32) -> Error {
    const SHOWN_LINES: usize = 12;
    let after = if rounds == 0 { String::new() } else { format!(" after {} tries", rounds + 1) };
    let told = failures.iter().map(|Failure { command, output, .. }| {
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
        let last: String = last.map(|line| format!("\n  {}", &line[..line.floor_char_boundary(200)])).collect();
        format!("`{command}` fails{after}:{last}")
    });
    let hint = failures.iter().find_map(|failure| failure.denial.clone());
    Error::new(Kind::CheckFailed, told.collect::<Vec<_>>().join("\n"))
        .with_hint(hint.unwrap_or("go on with `vis turn -c --verify …`, or raise --verify-rounds".into()))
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
