//! One agent, several at once, or one after another.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::delegation::Delegation;
use crate::app::STACK_BYTES;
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
        #[arg(required = true, value_parser = Step::parse)]
        tasks: Vec<Step>,
        /// AGENT or AGENT:TASK, to merge the answers
        #[arg(long, value_parser = Step::parse)]
        synthesize: Option<Step>,
    },
    /// Run agents one after another, each with the answer before it
    #[command(after_help = "Example:\n  vis agents chain 'scout:find the parser' planner")]
    Chain {
        /// AGENT, AGENT:TASK, or a group in JSON: {"parallel": [[AGENT, TASK]], "as": NAME}
        #[arg(required = true, value_parser = Step::parse)]
        steps: Vec<Step>,
        /// AGENT or AGENT:TASK, to merge the answers
        #[arg(long, value_parser = Step::parse)]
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
    fn parse(text: &str) -> Result<Self, serde_json::Error> {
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

/// Fills in each `{NAME}` once, so that no answer is taken for a template. A task that names no answer gets the previous one above it.
fn fill_task(task: &str, values: &BTreeMap<String, String>) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]+)\}").expect("it is valid"));
    let names_an_answer =
        PLACEHOLDER.captures_iter(task).any(|found| &found[1] != "input" && values.contains_key(&found[1]));
    let filled = PLACEHOLDER
        .replace_all(task, |found: &Captures| values.get(&found[1]).map_or(found[0].to_owned(), String::clone));
    let above = values.get("previous").filter(|_| !names_an_answer);
    above.map_or(filled.to_string(), |previous| format!("{previous}\n\n{filled}").trim_end().to_owned())
}

impl Delegation {
    pub fn call(&self, call: AgentsCall) -> Result<Value> {
        let catalog = self.catalog()?;
        match call {
            AgentsCall::List {} => Ok(json!(catalog)),
            AgentsCall::Run { agent, task } => Ok(json!(self.run(&catalog, &agent, task))),
            AgentsCall::Parallel { tasks, synthesize } => {
                let outcomes =
                    self.run_steps(&catalog, &[Step::Group { parallel: tasks, r#as: None }], &mut BTreeMap::new())?;
                Ok(self.conclude(&catalog, outcomes, synthesize, None))
            }
            AgentsCall::Chain { steps, synthesize } => self.chain(&catalog, &steps, synthesize, BTreeMap::new()),
            AgentsCall::RunChain { name, input } => {
                let steps: Vec<_> =
                    catalog.chain(&name)?.steps.iter().cloned().map(|(agent, task)| Step::Pair(agent, task)).collect();
                self.chain(&catalog, &steps, None, [("input".into(), input)].into())
            }
        }
    }

    fn run(&self, catalog: &AgentCatalog, agent: &str, task: String) -> Outcome {
        let (turn, error) = match catalog.agent(agent).and_then(|found| self.run_agent(found, &task, None)) {
            Ok(mut turn) => {
                let error = turn.error.take();
                (Some(turn), error)
            }
            Err(error) => (None, Some(error)),
        };
        Outcome {
            agent: agent.into(),
            task,
            ok: error.is_none(),
            response: turn.as_ref().and_then(|turn| turn.answer.clone()).unwrap_or_default(),
            error: error.map(|error| self.vis.redactor().error(error).in_full()),
            cost_usd: turn.as_ref().and_then(|turn| turn.cost_usd),
            session_id: turn.map(|turn| turn.session_id),
        }
    }

    fn run_all(&self, catalog: &AgentCatalog, tasks: &[(&str, String)]) -> Vec<Outcome> {
        let next = AtomicUsize::new(0);
        let outcomes: Vec<_> = tasks.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some((agent, task)) = tasks.get(index) else { break };
                outcomes[index].get_or_init(|| self.run(catalog, agent, task.clone()));
            }
        };
        std::thread::scope(|scope| {
            // Where the system grants no further thread, this one does all the work.
            for _ in 1..tasks.len().min(MAX_AT_ONCE) {
                let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
        outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Stops after a step that fails.
    fn run_steps(
        &self,
        catalog: &AgentCatalog,
        steps: &[Step],
        values: &mut BTreeMap<String, String>,
    ) -> Result<Vec<Outcome>> {
        if steps.iter().map(|step| step.members().len()).sum::<usize>() > MAX_STEPS {
            return Err(Error::new(Kind::InputTooLarge, format!("one call may run at most {MAX_STEPS} agents")));
        }
        let mut all = Vec::<Outcome>::new();
        for step in steps {
            let tasks: Vec<_> =
                step.members().into_iter().map(|(agent, task)| (agent, fill_task(task, values))).collect();
            let outcomes = self.run_all(catalog, &tasks);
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
        catalog: &AgentCatalog,
        steps: &[Step],
        synthesize: Option<Step>,
        mut values: BTreeMap<String, String>,
    ) -> Result<Value> {
        let outcomes = self.run_steps(catalog, steps, &mut values)?;
        let is_whole = outcomes.iter().all(|outcome| outcome.ok);
        Ok(self.conclude(
            catalog,
            outcomes,
            synthesize.filter(|_| is_whole),
            values.remove("previous").filter(|_| is_whole),
        ))
    }

    fn conclude(
        &self,
        catalog: &AgentCatalog,
        outcomes: Vec<Outcome>,
        synthesize: Option<Step>,
        last: Option<String>,
    ) -> Value {
        let merger =
            synthesize.as_ref().filter(|_| outcomes.iter().any(|it| it.ok)).and_then(|step| step.members().pop());
        let merged = merger.map(|(agent, task)| {
            let task = if task.is_empty() { "Merge the answers above into one." } else { task };
            self.run(catalog, agent, fill_task(task, &[("previous".into(), under_headings(&outcomes))].into()))
        });
        let mut result = json!({"ok": outcomes.iter().chain(&merged).all(|outcome| outcome.ok), "results": outcomes});
        let final_answer = match &merged {
            Some(merged) => merged.ok.then(|| merged.response.clone()),
            None => last,
        };
        if let Some(answer) = final_answer {
            result["final"] = answer.into();
        }
        if let Some(merged) = merged {
            result["synthesis"] = json!(merged);
        }
        result
    }
}
