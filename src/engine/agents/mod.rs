//! Sub-agents. Each run is an ordinary turn, in a session of its own.

mod flow;
mod tool;

use std::sync::{Arc, Weak};

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::flow::AgentsCall;
pub(super) use self::tool::SubagentTool;
use super::{Engine, Target, TurnRequest};
use crate::ext::Extensions;
use crate::notebook::agents::{AgentCatalog, AgentDefinition};
use crate::protocol::{Cancel, Content, Error, Kind, Result, ToolStatus, Turn, sha256_hex};
use crate::secret::Redactor;
use crate::settings::Settings;
use crate::tool::ALL_TOOLS;
use crate::workspace::{ActiveDraft, Globs};

const MAX_DEPTH: u32 = 3;

/// What a turn has from the one that delegated to it.
#[derive(Debug, Clone, Default)]
pub struct Lineage {
    pub parent_id: Option<String>,
    pub depth: u32,
    /// It gets no tool that is not among these.
    pub tools: Option<Vec<String>>,
    /// Whether its list of tools is an agent's, which may name some that are not here.
    pub is_agent: bool,
    /// Loading these anew could run what the parent's model has written since.
    pub(super) heritage: Weak<(Extensions, Settings)>,
    pub(super) redactor: Option<Redactor>,
    pub(super) protected: Globs,
    pub(super) draft: Option<Arc<ActiveDraft>>,
}

/// Runs agents for one caller.
#[derive(Clone)]
pub struct Delegation {
    pub engine: Arc<Engine>,
    /// What each run starts from. An agent can only narrow it.
    pub base: TurnRequest,
    pub cancel: Cancel,
}

/// For one prompt, with an agent that is described on the spot.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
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

impl Engine {
    pub fn roster(&self, branch: Option<&str>) -> Result<AgentCatalog> {
        let project = self.project().trusted_part(".vis/agents");
        let mut roster = AgentCatalog::load(&self.branch(branch)?, project.clone().ok().flatten().as_deref());
        roster.warnings.extend(project.err());
        Ok(roster)
    }
}

impl TurnRequest {
    /// What the request says itself beats the agent, unless it is a parent's.
    pub fn for_agent(mut self, agent: &AgentDefinition) -> Self {
        let spelled = |name: &String| {
            ALL_TOOLS.into_iter().find(|own| own.eq_ignore_ascii_case(name)).map_or(name.clone(), str::to_owned)
        };
        let (own_model, is_child) =
            (Some(agent.model.clone()).filter(|model| !model.is_empty()), self.lineage.depth > 0);
        self.model = if is_child { own_model.or(self.model) } else { self.model.or(own_model) };
        self.prompt = agent.prompt(&self.prompt);
        self.role = Some(agent.system_prompt.clone()).filter(|text| !text.is_empty());
        self.lineage.is_agent = self.tools.is_none();
        self.tools = self
            .tools
            .or(agent.allowed_tools.as_ref().map(|all| all.iter().map(spelled).collect()))
            .or(self.lineage.tools.clone());
        self.ceiling = self.ceiling.into_iter().chain(agent.allow).min();
        self.max_steps = self.max_steps.into_iter().chain(agent.max_iterations).min();
        self
    }
}

impl Delegation {
    fn run_turn(&self, agent: &AgentDefinition, task: &str, target: Target) -> Result<Turn> {
        let mut request = TurnRequest {
            prompt: task.into(),
            target,
            channel: "subagent".into(),
            is_literal: true,
            ..self.base.clone()
        };
        request.lineage.depth += 1;
        if request.lineage.depth > MAX_DEPTH {
            return Err(Error::new(Kind::Blocked, format!("agents may delegate only {MAX_DEPTH} deep")));
        }
        if task.trim().is_empty() {
            return Err(Error::new(Kind::InvalidInput, "the task is empty"));
        }
        self.cancel.check().and_then(|()| self.engine.run_job(request.for_agent(agent), &self.cancel, &mut |_| Ok(())))
    }

    pub fn query(&self, query: Query) -> Result<Value> {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let agent = match (given(&query.agent_dir), given(&query.agent_name)) {
            (Some(folder), _) => {
                AgentDefinition::in_folder(&self.engine.branch(self.base.branch.as_deref())?.folder.join(folder))?
            }
            (None, Some(name)) => self.engine.roster(self.base.branch.as_deref())?.agent(&name)?.clone(),
            (None, None) => AgentDefinition::default(),
        };
        let agent = AgentDefinition {
            model: given(&query.provider)
                .into_iter()
                .chain(given(&query.model))
                .reduce(|provider, id| format!("{provider}/{id}"))
                .unwrap_or(agent.model),
            system_prompt: given(&query.system_prompt).unwrap_or(agent.system_prompt),
            allowed_tools: query.allowed_tools.filter(|list| !list.is_empty()).or(agent.allowed_tools),
            max_iterations: query.max_iterations.or(agent.max_iterations),
            ..agent
        };
        let named = |thread| {
            Target::Named(format!(
                "thread-{:.24}",
                sha256_hex(json!([self.base.branch, agent.name, thread]).to_string().as_bytes())
            ))
        };
        let turn = self.run_turn(&agent, &query.prompt, query.thread.map_or(Target::New, named))?;
        let calls = turn
            .content
            .iter()
            .filter_map(|block| if let Content::Tool(call) = &block.content { Some(call) } else { None });
        let calls = calls.map(|it| json!({"name": it.tool, "args": it.input, "result": it.output, "is_error": it.status != ToolStatus::Completed}));
        let reason = turn
            .error
            .as_ref()
            .map_or("stop", |error| if error.kind == Kind::MaxSteps { "max_iterations" } else { "error" });
        Ok(json!({
            "response": turn.answer.as_deref().unwrap_or_default(), "tool_calls": calls.collect::<Vec<_>>(), "finish_reason": reason,
            "error": turn.error.as_ref().map(|error| &error.message), "session_id": turn.session_id,
        }))
    }
}
