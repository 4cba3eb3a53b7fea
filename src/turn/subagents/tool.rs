//! `subagent`, and `subagent.NAME` for one agent.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::delegation::Delegation;
use super::flow::AgentsCall;
use crate::app::STACK_BYTES;
use crate::notebook::agents::{AgentCatalog, AgentDefinition};
use crate::protocol::{Call, Cancel, Context, Kind, Result, Tool, ToolOutput, ToolSpec};

/// Gives the calling turn's bounds as they are at the time of a call. It is told the agent, if the tool is for one.
pub type Delegator = Arc<dyn Fn(Option<&AgentDefinition>, &Cancel) -> Result<Delegation> + Send + Sync>;

pub struct SubagentTool {
    spec: ToolSpec,
    /// The one agent that it stands for.
    agent: Option<AgentDefinition>,
    delegator: Delegator,
}

impl SubagentTool {
    pub fn for_all(catalog: &AgentCatalog, delegator: Delegator) -> Self {
        Self { spec: Self::describe(catalog), agent: None, delegator }
    }

    fn describe(catalog: &AgentCatalog) -> ToolSpec {
        let agents: String =
            catalog.agents.iter().map(|agent| format!("\n{}: {}", agent.name, agent.description)).collect();
        let step = json!({"type": "object", "properties": {"agent": {"type": "string"}, "task": {"type": "string"}}, "required": ["agent", "task"]});
        let steps = |about| json!({"type": "array", "items": step, "description": about});
        let properties = json!({
            "agent": {"type": "string"}, "task": {"type": "string"}, "parallel": steps("In place of one agent: several at once"),
            "chain": steps("In place of one agent: several in turn, each given the answer before it"),
        });
        let description =
            format!("Delegate a task to an agent, which sees nothing of this conversation. The agents:{agents}");
        ToolSpec {
            name: "subagent".into(),
            description,
            input_schema: json!({"type": "object", "properties": properties}),
        }
    }

    pub fn for_one(agent: &AgentDefinition, delegator: Delegator) -> Self {
        let input_schema = json!({"type": "object", "properties": {agent.input_name(): {"type": "string"}}, "required": [agent.input_name()]});
        let spec =
            ToolSpec { name: format!("subagent.{}", agent.name), description: agent.description.clone(), input_schema };
        Self { spec, agent: Some(agent.clone()), delegator }
    }

    async fn delegate(&self, input: Value, call: &Call<'_>) -> Result<Value> {
        let is_listed = |key: &str| input[key].as_array().is_some_and(|steps| !steps.is_empty());
        let wanted = match &self.agent {
            Some(agent) => json!({"call": "run", "agent": agent.name, "task": input[agent.input_name()]}),
            None if is_listed("parallel") => json!({"call": "parallel", "tasks": input["parallel"]}),
            None if is_listed("chain") => json!({"call": "chain", "steps": input["chain"]}),
            None => json!({"call": "run", "agent": input["agent"], "task": input["task"]}),
        };
        let wanted =
            AgentsCall::deserialize(wanted).or_kind(Kind::InvalidInput, || "give an agent and its task".into())?;
        let delegation = (self.delegator)(self.agent.as_ref(), call.cancel)?;
        let (sender, outcome) = tokio::sync::oneshot::channel();
        let doing = || "cannot run the agent".into();
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || sender.send(delegation.call(wanted)).is_ok())
            .or_kind(Kind::Io, doing)?;
        outcome.await.or_kind(Kind::Io, doing)?
    }
}

#[async_trait]
impl Tool for SubagentTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        let result = match self.delegate(input, call).await {
            Ok(result) => result,
            Err(error) => return ToolOutput::error(error.message),
        };
        let said =
            |outcome: &Value| outcome["error"].as_str().or(outcome["response"].as_str()).unwrap_or_default().to_owned();
        let headed =
            |outcome: &Value| format!("## {}\n{}", outcome["agent"].as_str().unwrap_or_default(), said(outcome));
        let all = result["results"].as_array().map(|all| all.iter().map(headed).collect::<Vec<_>>().join("\n\n"));
        let text = result["final"].as_str().map(str::to_owned).or(all).unwrap_or_else(|| said(&result));
        let outcomes = result["results"].as_array().map_or(std::slice::from_ref(&result), Vec::as_slice);
        let sessions: Vec<_> = outcomes.iter().filter_map(|outcome| outcome["session_id"].as_str()).collect();
        let details = Some(json!({"session_ids": sessions}));
        ToolOutput { is_error: result["ok"] != true, details, value: Some(result), ..ToolOutput::text(text) }
    }
}
