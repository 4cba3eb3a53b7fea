//! `.claude/agents`, as definitions of sub-agents.

use std::path::Path;

use super::tool_names::own_name;
use crate::notebook::agents::AgentDefinition;
use crate::protocol::Level;
use crate::sandbox::Policy;
use crate::settings::Project;
use crate::workspace::{FrontMatter, MAX_TEXT_BYTES, markdown_files, read_markdown};

pub const FOLDER: &str = ".claude/agents";
const UNUSED_FIELDS: [&str; 6] = ["skills", "mcpServers", "hooks", "memory", "isolation", "effort"];

/// The agents of a trusted project, and the warnings of what was left out.
pub fn read(project: &Project) -> (Vec<AgentDefinition>, Vec<String>) {
    let (mut agents, mut warnings) = (Vec::new(), Vec::new());
    let folder = project.trusted_part(FOLDER).unwrap_or_else(|warning| {
        warnings.push(warning);
        None
    });
    let policy = Policy::for_reading(&project.root, &project.home);
    for path in folder.iter().flat_map(|folder| markdown_files(&policy, folder)) {
        let name = path.strip_prefix(&project.root).unwrap_or(&path).display().to_string();
        match read_markdown(&policy, &path).and_then(|text| definition(&path, &text)) {
            Ok(Some((agent, unused))) => {
                agents.push(agent);
                warnings.extend((!unused.is_empty()).then(|| format!("ignored `{}` in {name}", unused.join("`, `"))));
            }
            Ok(None) => {}
            Err(cause) => warnings.push(format!("ignored {name}: {cause}")),
        }
    }
    (agents, warnings)
}

/// With the fields that have no effect. None for a file with no front matter, such as a README.
fn definition(path: &Path, text: &str) -> Result<Option<(AgentDefinition, Vec<&'static str>)>, String> {
    let front = match FrontMatter::of(text) {
        _ if text.len() > MAX_TEXT_BYTES => return Err(format!("it is larger than {} KiB", MAX_TEXT_BYTES >> 10)),
        Some(front) => front,
        None if text.trim_start().starts_with("---") => {
            return Err("its front matter does not end with a line of ---".into());
        }
        None => return Ok(None),
    };
    // As in Claude Code, `Bash(git diff *)` stands for the whole tool.
    let names =
        |item: &String| item.split('(').next().unwrap_or_default().split_whitespace().map(own_name).collect::<Vec<_>>();
    let tools = |key| Some(front.list(key)?.iter().flat_map(names).collect::<Vec<_>>());
    let max_turns = front.get("maxTurns").map(|count| count.parse().map_err(|_| "`maxTurns` must be a whole number"));
    let agent = AgentDefinition {
        name: front.get("name").unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into()),
        kind: "extension".into(),
        description: front.get("description").unwrap_or_default(),
        model: front.get("model").filter(|model| !model.eq_ignore_ascii_case("inherit")).unwrap_or_default(),
        allowed_tools: tools("tools").filter(|names| *names != ["*"]),
        denied_tools: tools("disallowedTools").unwrap_or_default(),
        allow: front.get("permissionMode").filter(|mode| mode == "plan").map(|_| Level::Read),
        max_iterations: max_turns.transpose()?,
        system_prompt: front.body().trim().into(),
        ..AgentDefinition::default()
    };
    Ok(Some((agent, UNUSED_FIELDS.into_iter().filter(|key| front.get(key).is_some()).collect())))
}
