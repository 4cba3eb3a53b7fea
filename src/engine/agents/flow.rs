//! One agent, several at once, or one after another.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Delegation;
use crate::engine::batch::STACK_BYTES;
use crate::notebook::agents::AgentCatalog;
use crate::protocol::{Error, Kind, Result};

const MAX_AT_ONCE: usize = 4;
const MAX_STEPS: usize = 100;

#[derive(Debug, Deserialize, clap::Subcommand)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum AgentsCall {
    /// List the agents and the chains
    #[command(visible_alias = "list-subagents")]
    #[command(after_help = "Example:\n  vis agents list")]
    List {},
    /// Give one agent a task
    #[command(after_help = "Example:\n  vis agents run scout 'find the parser'")]
    Run {
        agent: String,
        #[arg(allow_hyphen_values = true)]
        task: String,
    },
    /// Run agents side by side
    #[command(after_help = "Example:\n  vis agents parallel 'scout:find the parser' 'scout:find its tests'")]
    Parallel {
        /// AGENT:TASK
        #[arg(required = true, value_parser = Step::typed)]
        tasks: Vec<Step>,
        /// AGENT or AGENT:TASK, to merge the answers
        #[arg(long, value_parser = Step::typed)]
        synthesize: Option<Step>,
    },
    /// Run agents one after another, each with the answer before it
    #[command(after_help = "Example:\n  vis agents chain 'scout:find the parser' planner")]
    Chain {
        /// AGENT, AGENT:TASK, or a group in JSON: {"parallel": [[AGENT, TASK]], "as": NAME}
        #[arg(required = true, value_parser = Step::typed)]
        steps: Vec<Step>,
        /// AGENT or AGENT:TASK, to merge the answers
        #[arg(long, value_parser = Step::typed)]
        synthesize: Option<Step>,
    },
    /// Run a chain preset
    #[command(after_help = "Example:\n  vis agents run-chain scout-plan-build 'add --quiet'")]
    RunChain {
        name: String,
        #[arg(default_value = "", allow_hyphen_values = true)]
        #[serde(default)]
        input: String,
    },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a step: [agent, task], {agent, task} or {parallel, as}")]
pub enum Step {
    Name(String),
    Pair(String, String),
    Fields { agent: String, task: Option<String> },
    Group { parallel: Vec<Step>, r#as: Option<String> },
}

impl Step {
    fn typed(text: &str) -> Result<Self, serde_json::Error> {
        match text.split_once(':') {
            _ if text.starts_with(['{', '[']) => serde_json::from_str(text),
            Some((agent, task)) => Ok(Self::Pair(agent.into(), task.trim_start().into())),
            None => Ok(Self::Name(text.into())),
        }
    }

    /// Agents with their tasks.
    fn members(&self) -> Vec<(&str, &str)> {
        match self {
            Self::Name(agent) => vec![(agent, "")],
            Self::Pair(agent, task) => vec![(agent, task)],
            Self::Fields { agent, task } => vec![(agent, task.as_deref().unwrap_or_default())],
            Self::Group { parallel, .. } => parallel.iter().flat_map(Self::members).collect(),
        }
    }
}

#[derive(Debug, Serialize)]
struct Outcome {
    agent: String,
    task: String,
    ok: bool,
    response: String,
    error: Option<String>,
    session_id: Option<String>,
    cost_usd: Option<f64>,
}

fn under_headings(outcomes: &[Outcome]) -> String {
    let section = |it: &Outcome| {
        format!(
            "## {}\n{}",
            it.agent,
            it.error.as_ref().map_or(it.response.clone(), |error| format!("It failed: {error}"))
        )
    };
    outcomes.iter().map(section).collect::<Vec<_>>().join("\n\n")
}

/// Fills in `{NAME}` once, so that no answer is taken for a template. A task that names no answer gets the previous one above it.
fn threaded(task: &str, values: &BTreeMap<String, String>) -> String {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]+)\}").expect("it is valid"));
    let names_an_answer = PLACE.captures_iter(task).any(|place| &place[1] != "input" && values.contains_key(&place[1]));
    let filled =
        PLACE.replace_all(task, |place: &Captures| values.get(&place[1]).map_or(place[0].to_owned(), String::clone));
    let above = values.get("previous").filter(|_| !names_an_answer);
    above.map_or(filled.to_string(), |previous| format!("{previous}\n\n{filled}").trim_end().to_owned())
}

impl Delegation {
    pub fn call(&self, call: AgentsCall) -> Result<Value> {
        let roster = self.engine.roster(self.base.branch.as_deref())?;
        match call {
            AgentsCall::List {} => Ok(json!(roster)),
            AgentsCall::Run { agent, task } => Ok(json!(self.run(&roster, &agent, task))),
            AgentsCall::Parallel { tasks, synthesize } => {
                let outcomes =
                    self.run_steps(&roster, &[Step::Group { parallel: tasks, r#as: None }], &mut BTreeMap::new())?;
                Ok(self.conclude(&roster, outcomes, synthesize, None))
            }
            AgentsCall::Chain { steps, synthesize } => self.chain(&roster, &steps, synthesize, BTreeMap::new()),
            AgentsCall::RunChain { name, input } => {
                let steps: Vec<_> =
                    roster.chain(&name)?.steps.iter().cloned().map(|(agent, task)| Step::Pair(agent, task)).collect();
                self.chain(&roster, &steps, None, [("input".into(), input)].into())
            }
        }
    }

    fn run(&self, roster: &AgentCatalog, agent: &str, task: String) -> Outcome {
        let ran = roster.agent(agent).and_then(|found| self.run_turn(found, &task, self.base.target.clone()));
        let error = ran
            .as_ref()
            .map_or_else(Some, |turn| turn.error.as_ref())
            .map(|error| self.engine.redactor().error(error.clone()));
        let (turn, error) = (ran.ok(), error.map(|it| it.in_full()));
        let (response, cost_usd) =
            turn.as_ref().map(|turn| (turn.answer.clone().unwrap_or_default(), turn.cost_usd)).unwrap_or_default();
        Outcome {
            agent: agent.into(),
            task,
            ok: error.is_none(),
            response,
            error,
            session_id: turn.map(|turn| turn.session_id),
            cost_usd,
        }
    }

    fn run_all(&self, roster: &AgentCatalog, tasks: &[(&str, String)]) -> Vec<Outcome> {
        let (next, outcomes): (_, Vec<OnceLock<_>>) =
            (AtomicUsize::new(0), tasks.iter().map(|_| OnceLock::new()).collect());
        let work = || {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&place| place < tasks.len());
            places.for_each(|place| _ = outcomes[place].set(self.run(roster, tasks[place].0, tasks[place].1.clone())));
        };
        std::thread::scope(|scope| {
            (1..tasks.len().min(MAX_AT_ONCE))
                .for_each(|_| _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work));
            work();
        });
        outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Stops after a step that fails.
    fn run_steps(
        &self,
        roster: &AgentCatalog,
        steps: &[Step],
        values: &mut BTreeMap<String, String>,
    ) -> Result<Vec<Outcome>> {
        if steps.iter().map(|step| step.members().len()).sum::<usize>() > MAX_STEPS {
            return Err(Error::new(Kind::InputTooLarge, format!("one call may run at most {MAX_STEPS} agents")));
        }
        let mut all = Vec::<Outcome>::new();
        for step in steps {
            let tasks: Vec<_> =
                step.members().into_iter().map(|(agent, task)| (agent, threaded(task, values))).collect();
            let outcomes = self.run_all(roster, &tasks);
            let output =
                if let Step::Group { .. } = step { under_headings(&outcomes) } else { outcomes[0].response.clone() };
            if let Step::Group { r#as: Some(name), .. } = step {
                values.insert(name.clone(), output.clone());
            }
            values.insert("previous".into(), output);
            all.extend(outcomes);
            if all.iter().any(|outcome| !outcome.ok) {
                break;
            }
        }
        Ok(all)
    }

    fn chain(
        &self,
        roster: &AgentCatalog,
        steps: &[Step],
        synthesize: Option<Step>,
        mut values: BTreeMap<String, String>,
    ) -> Result<Value> {
        let outcomes = self.run_steps(roster, steps, &mut values)?;
        let is_whole = outcomes.iter().all(|outcome| outcome.ok);
        Ok(self.conclude(
            roster,
            outcomes,
            synthesize.filter(|_| is_whole),
            values.remove("previous").filter(|_| is_whole),
        ))
    }

    fn conclude(
        &self,
        roster: &AgentCatalog,
        outcomes: Vec<Outcome>,
        synthesize: Option<Step>,
        last: Option<String>,
    ) -> Value {
        let merger =
            synthesize.as_ref().filter(|_| outcomes.iter().any(|it| it.ok)).and_then(|step| step.members().pop());
        let merged = merger.map(|(agent, task)| {
            let task = if task.is_empty() { "Merge the answers above into one." } else { task };
            self.run(roster, agent, threaded(task, &[("previous".into(), under_headings(&outcomes))].into()))
        });
        let mut result = json!({"ok": outcomes.iter().chain(&merged).all(|outcome| outcome.ok), "results": outcomes});
        merged
            .as_ref()
            .map_or(last, |it| it.ok.then(|| it.response.clone()))
            .into_iter()
            .for_each(|text| result["final"] = text.into());
        merged.into_iter().for_each(|merged| result["synthesis"] = json!(merged));
        result
    }
}
