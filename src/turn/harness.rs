//! What a turn does around the agent's loop: it lets extensions in between steps, and holds the answer to the checks.

use super::active_tools::ActiveTools;
use super::checks::Checks;
use super::env::TurnEnv;
use super::recorder::Recorder;
use crate::agent::{Agent, Answer, Harness};
use crate::protocol::{Cancel, Check, Error, Kind, Result, Verdict};

pub(super) struct TurnHarness<'o, 'a, 'r> {
    tools: &'o mut ActiveTools<'a, 'r>,
    env: &'a TurnEnv,
    recorder: &'a Recorder<'r>,
    /// None without `--verify`.
    checks: Option<Checks<'a, 'r>>,
    /// How often a failure of the checks has gone back to the model.
    failures: u32,
}

impl<'o, 'a, 'r> TurnHarness<'o, 'a, 'r> {
    pub fn new(
        tools: &'o mut ActiveTools<'a, 'r>,
        env: &'a TurnEnv,
        recorder: &'a Recorder<'r>,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        Ok(Self { tools, env, recorder, checks: Checks::new(env, recorder, cancel)?, failures: 0 })
    }

    pub async fn run(mut self, agent: &mut Agent<'_>) -> Result<()> {
        let outcome = self.run_unless_passing(agent).await;
        if let (Err(_), Some(checks)) = (&outcome, &mut self.checks) {
            checks.restore_installed();
        }
        outcome
    }

    async fn run_unless_passing(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        if let Some(checks) = self.checks.as_mut().filter(|_| self.env.config().checks.runs_first) {
            let Some(failures) = checks.run(agent).await? else { return Ok(()) };
            if failures.is_denied() {
                return Err(failures.into_error(0));
            }
            agent.instruct(failures.report("It must pass when you finish."))?;
        }
        agent.run(self).await?;
        if self.env.config().checks.fails_on_check {
            require_passed(&self.recorder.state().turn.checks)
        } else {
            Ok(())
        }
    }
}

impl Harness for TurnHarness<'_, '_, '_> {
    async fn before_step(&mut self, agent: &mut Agent<'_>) -> Result<()> {
        self.tools.reload_if_due(agent).await?;
        self.tools.follow_changed_tools(agent).await?;
        self.tools.switch_model_if_due(agent)
    }

    async fn after_step(&mut self, agent: &mut Agent<'_>, answer: Option<String>) -> Result<Option<Answer>> {
        let answer = self.tools.end_step(agent, answer).await?;
        let is_sent_on = self.tools.is_sent_on(agent, answer.as_ref().map(|answer| &*answer.text)).await?;
        Ok(answer.filter(|_| !is_sent_on))
    }

    async fn check(&mut self, agent: &mut Agent<'_>, answer: Answer) -> Result<Option<String>> {
        self.recorder.state().turn.output = answer.value;
        let Some(checks) = &mut self.checks else { return Ok(None) };
        let Some(failures) = checks.run(agent).await? else { return Ok(None) };
        if self.failures == self.env.config().checks.rounds || failures.is_denied() {
            return Err(failures.into_error(self.failures));
        }
        self.failures += 1;
        self.recorder.state().turn.output = None;
        Ok(Some(failures.report("Fix the cause, not the check. It runs again when you finish.")))
    }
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
