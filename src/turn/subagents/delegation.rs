//! Runs one sub-agent's turn for a caller, within that caller's bounds.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::Vis;
use crate::notebook::agents::{AgentCatalog, AgentDefinition};
use crate::protocol::{Cancel, Content, Error, Kind, Result, ToolStatus, Turn, sha256_hex};
use crate::turn::input::{RunTurn, TurnInput, TurnOrigin};
use crate::turn::options::TurnOptions;

const MAX_DEPTH: u32 = 3;

pub struct Delegation {
    pub(super) vis: Vis,
    /// What each run starts from. An agent can only narrow it.
    options: TurnOptions,
    origin: TurnOrigin,
    cancel: Cancel,
    run_turn: RunTurn,
}

/// One prompt, for an agent that is described on the spot.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentQuery {
    prompt: String,
    allowed_tools: Option<Vec<String>>,
    system_prompt: String,
    provider: String,
    model: String,
    max_iterations: Option<u64>,
    thread: Option<String>,
    agent_dir: String,
    agent_name: String,
}

impl Delegation {
    pub(in crate::turn) fn new(
        vis: &Vis,
        options: TurnOptions,
        mut origin: TurnOrigin,
        cancel: Cancel,
        run_turn: RunTurn,
    ) -> Self {
        vis.background().prepare();
        origin.inherited.depth += 1;
        Self { vis: vis.clone(), options: TurnOptions { literal: true, ..options }, origin, cancel, run_turn }
    }

    pub(super) fn catalog(&self) -> Result<AgentCatalog> {
        self.vis.agents(self.options.branch.as_deref())
    }

    /// In a new session, or in the one of this name.
    pub(super) fn run_agent(&self, agent: &AgentDefinition, task: &str, name: Option<String>) -> Result<Turn> {
        if self.origin.inherited.depth > MAX_DEPTH {
            return Err(Error::new(Kind::Blocked, format!("agents may delegate only {MAX_DEPTH} deep")));
        }
        if task.trim().is_empty() {
            return Err(Error::new(Kind::InvalidInput, "the task is empty"));
        }
        self.cancel.check()?;
        let input = TurnInput { agent: Some(agent.clone()), ..TurnInput::from_origin(task, self.origin.clone()) };
        (self.run_turn)(&self.vis, input, &TurnOptions { name, ..self.options.clone() }, &self.cancel)
    }

    pub fn query(&self, query: AgentQuery) -> Result<Value> {
        let branch = &self.options.branch;
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let agent = match (given(&query.agent_dir), given(&query.agent_name)) {
            (Some(folder), _) => AgentDefinition::in_folder(&self.vis.branch(branch.as_deref())?.folder.join(folder))?,
            (None, Some(name)) => self.catalog()?.agent(&name)?.clone(),
            (None, None) => AgentDefinition::default(),
        };
        let agent = AgentDefinition {
            model: given(&query.provider)
                .into_iter()
                .chain(given(&query.model))
                .reduce(|provider, id| format!("{provider}/{id}"))
                .unwrap_or(agent.model),
            system_prompt: given(&query.system_prompt).unwrap_or(agent.system_prompt),
            allowed_tools: query.allowed_tools.or(agent.allowed_tools),
            max_iterations: query.max_iterations.or(agent.max_iterations),
            ..agent
        };
        let session_name = query.thread.map(|thread| {
            format!("thread-{:.24}", sha256_hex(json!([branch, agent.name, thread]).to_string().as_bytes()))
        });
        let turn = self.run_agent(&agent, &query.prompt, session_name)?;

        let mut calls = Vec::new();
        for block in &turn.content {
            if let Content::Tool(call) = &block.content {
                let is_error = call.status != ToolStatus::Completed;
                calls.push(json!({"name": call.tool, "args": call.input, "result": call.output, "is_error": is_error}));
            }
        }
        let finish_reason = match &turn.error {
            None => "stop",
            Some(error) if error.kind == Kind::MaxSteps => "max_iterations",
            Some(_) => "error",
        };
        Ok(json!({
            "response": turn.answer.as_deref().unwrap_or_default(),
            "tool_calls": calls,
            "finish_reason": finish_reason,
            "error": turn.error.as_ref().map(|error| &error.message),
            "session_id": turn.session_id,
        }))
    }
}
