//! The tools that a turn has only when it names them: the notebook's, and sub-agents.

use std::sync::Arc;

use super::agents::SubagentTool;
use super::notebook::NotebookTool;
use super::services::EngineServices;
use crate::ext::{Entry, Offer};
use crate::protocol::Tool;
use crate::tool::{ToolContext, Tracked};

pub(super) fn is_optional(name: &str) -> bool {
    ["notes", "ideas", "subagent"].contains(&name) || name.starts_with("subagent.")
}

/// In an order that does not depend on that of `wanted`.
pub(super) fn entries(
    wanted: &[&String],
    services: &Arc<EngineServices>,
    context: &Arc<ToolContext>,
    has_network_filter: bool,
    warnings: &mut Vec<String>,
) -> Vec<Entry> {
    let is_wanted = |name: &str| wanted.iter().any(|it| *it == name);
    let mut tools = Vec::<Arc<dyn Tool>>::new();
    for door in ["notes", "ideas"].into_iter().filter(|door| is_wanted(door)) {
        let (level, redactor) = (context.sandbox().policy().level(), context.redactor.clone());
        tools.push(Arc::new(NotebookTool {
            engine: Arc::new(services.engine().twin(None)),
            door,
            has_network_filter,
            branch: services.branch(),
            level,
            redactor,
        }));
    }
    if wanted.iter().any(|name| name.starts_with("subagent")) {
        let roster = services.engine().roster(services.branch().as_deref()).unwrap_or_default();
        let named = roster.agents.iter().filter(|agent| is_wanted(&format!("subagent.{}", agent.name)));
        let general = is_wanted("subagent").then(|| SubagentTool::for_all(&roster, services.clone()));
        for tool in general.into_iter().chain(named.map(|agent| SubagentTool::for_one(agent, services.clone()))) {
            tools.push(Arc::new(Tracked { tool: Arc::new(tool), context: context.clone() }));
        }
        warnings.extend(
            wanted
                .iter()
                .filter(|name| name.starts_with("subagent."))
                .filter_map(|name| Some(roster.agent(name).err()?.message)),
        );
        warnings.extend(roster.warnings);
    }
    tools.into_iter().map(|tool| Entry::new(tool.spec().name, tool, Offer::BuiltIn)).collect()
}
