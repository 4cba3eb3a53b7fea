//! The definitions of sub-agents and chains. They are read at each use, so an edit needs no reload.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::blocks::{self, Block};
use super::{Branch, invalid};
use crate::file::{SAVE_AS_UTF8, TextFile, read_head};
use crate::protocol::{Error, Kind, Level, Result};
use crate::workspace::FrontMatter;

const MAX_FILE_BYTES: usize = 1 << 20;
const CHAIN_ENDING: &str = ".chain.md";
const EXTENSION_FOLDER: &str = "agents/extensions/subagents";

macro_rules! stock {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("stock/", $name)))),*] };
}

const STOCK: [(&str, &str); 9] = stock![
    "context-builder.md",
    "delegate.md",
    "oracle.md",
    "planner.md",
    "researcher.md",
    "reviewer.md",
    "scout.md",
    "worker.md",
    "scout-plan-build.chain.md"
];

/// A saved scene has these fields too.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentDefinition {
    pub name: String,
    /// `extension`, `system` or `user`.
    pub kind: String,
    pub description: String,
    pub model: String,
    /// None for the tools of the agent's caller.
    pub allowed_tools: Option<Vec<String>>,
    #[serde(skip)]
    pub denied_tools: Vec<String>,
    pub allow: Option<Level>,
    pub max_iterations: Option<u64>,
    #[serde(skip_serializing)]
    pub system_prompt: String,
    #[serde(skip_serializing)]
    pub arg_key: Option<String>,
    #[serde(skip_serializing)]
    pub prompt_template: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Chain {
    pub name: String,
    pub description: String,
    /// An agent and its task.
    pub steps: Vec<(String, String)>,
}

/// Of several agents or chains with one name, the first wins.
#[derive(Debug, Default, Serialize)]
pub struct AgentCatalog {
    pub agents: Vec<AgentDefinition>,
    pub chains: Vec<Chain>,
    pub warnings: Vec<String>,
}

fn sorted(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_text(path: &Path) -> Result<String, String> {
    let (bytes, is_whole) = read_head(path, MAX_FILE_BYTES).map_err(|cause| cause.to_string())?;
    if !is_whole {
        return Err("it is not text of at most 1 MiB".into());
    }
    let text = TextFile::new(bytes).ok_or_else(|| format!("it is not text; {SAVE_AS_UTF8}"))?;
    Ok(text.text().to_owned())
}

fn without_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    name.split_at_checked(name.len().checked_sub(ending.len())?)
        .filter(|(_, own)| own.eq_ignore_ascii_case(ending))
        .map(|(stem, _)| stem)
}

/// With commas, line ends or YAML's marks between them.
fn names(list: &str) -> Vec<String> {
    let words = list.split(|c: char| c.is_whitespace() || ",;[]\"'".contains(c));
    words.filter(|word| !word.is_empty() && *word != "-").map(str::to_owned).collect()
}

impl AgentCatalog {
    /// `project` is a trusted project's folder of agents, and `others` are those that it defines for another program.
    pub fn load(branch: &Branch, project: Option<&Path>, others: Vec<AgentDefinition>) -> Self {
        let mut catalog = Self::default();
        let extension = branch.folder.join(EXTENSION_FOLDER);
        let mut folders = vec![extension.join("agents"), extension.join("chains")];
        if let Some(project) = project {
            folders.extend([project.to_owned(), project.join("chains")]);
        }
        for path in folders.iter().flat_map(|folder| sorted(folder)) {
            let name = file_name(&path);
            if without_ending(&name, ".md").is_some() {
                let added = read_text(&path).and_then(|text| catalog.add_markdown(&name, &text, "extension"));
                if let Err(cause) = added {
                    catalog.warn(&path, &cause);
                }
            }
        }
        catalog.agents.extend(others);
        for (name, text) in STOCK {
            catalog.add_markdown(name, text, "system").expect("stock agents are valid");
        }
        let mut scenes = sorted(&branch.folder.join("scenes"));
        scenes.retain(|path| file_name(path).starts_with("subagent_"));
        let mut agent_folders = sorted(&branch.folder.join("agents"));
        agent_folders.retain(|path| path.is_dir() && !extension.starts_with(path));
        for path in scenes.iter().chain(&agent_folders) {
            match AgentDefinition::at(path) {
                Ok(agent) => catalog.agents.push(agent),
                Err(cause) => catalog.warn(path, &cause),
            }
        }
        let mut seen = std::collections::HashSet::new();
        catalog.agents.retain(|agent| seen.insert(agent.name.to_lowercase()));
        seen.clear();
        catalog.chains.retain(|chain| seen.insert(chain.name.to_lowercase()));
        catalog
    }

    fn warn(&mut self, path: &Path, cause: &str) {
        self.warnings.push(format!("ignored {}: {cause}", path.display()));
    }

    fn add_markdown(&mut self, file: &str, text: &str, kind: &str) -> Result<(), String> {
        let front = FrontMatter::of(text);
        if front.is_none() && text.trim_start().starts_with("---") {
            return Err("its front matter does not end with a line of ---".into());
        }
        let (field, body) = (|key| front.as_ref()?.get(key), front.as_ref().map_or(text.into(), FrontMatter::body));
        let stem = without_ending(file, CHAIN_ENDING);
        let name = field("name").unwrap_or_else(|| stem.or(without_ending(file, ".md")).unwrap_or(file).into());
        let description = field("description").unwrap_or_default();
        if stem.is_some() {
            self.chains.push(Chain { name, description, steps: steps(&body)? });
            return Ok(());
        }
        let max_iterations =
            field("max_iterations").map(|count| count.parse().map_err(|_| "`max_iterations` must be a whole number"));
        let allow = field("allow").map(|level| {
            serde_json::from_value(level.to_lowercase().into())
                .map_err(|_| "`allow` must be read, write, network or all")
        });
        let has_tools = front.as_ref().is_some_and(|front| front.has("tools"));
        self.agents.push(AgentDefinition {
            name,
            kind: kind.into(),
            description,
            model: field("model").filter(|model| model != "inherit").unwrap_or_default(),
            allowed_tools: has_tools.then(|| names(&field("tools").unwrap_or_default())),
            allow: allow.transpose()?,
            max_iterations: max_iterations.transpose()?,
            system_prompt: body.trim().into(),
            ..AgentDefinition::default()
        });
        Ok(())
    }

    fn missing(&self, what: &str, name: &str, known: Vec<&str>) -> Error {
        let hint = [format!("there are {}", known.join(", "))].into_iter().chain(self.warnings.clone());
        Error::new(Kind::NotFound, format!("there is no {what} `{name:.80}`"))
            .with_hint(hint.collect::<Vec<_>>().join("\n"))
    }

    pub fn agent(&self, name: &str) -> Result<&AgentDefinition> {
        let found = self
            .agents
            .iter()
            .find(|agent| agent.name.eq_ignore_ascii_case(name.strip_prefix("subagent.").unwrap_or(name)));
        found.ok_or_else(|| self.missing("agent", name, self.agents.iter().map(|it| &*it.name).collect()))
    }

    pub fn chain(&self, name: &str) -> Result<&Chain> {
        let found = self.chains.iter().find(|chain| chain.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| self.missing("chain", name, self.chains.iter().map(|it| &*it.name).collect()))
    }
}

fn steps(body: &str) -> Result<Vec<(String, String)>, String> {
    let section = |(range, block): (std::ops::Range<usize>, Block)| {
        if let Block::Heading { level: 2, text } = block { Some((text, range)) } else { None }
    };
    let sections: Vec<_> = blocks::parse(body).into_iter().filter_map(section).collect();
    let ends = sections.iter().skip(1).map(|(_, range)| range.start).chain([body.len()]);
    let steps: Vec<_> = sections
        .iter()
        .zip(ends)
        .map(|((agent, range), end)| (agent.clone(), body[range.end..end].trim().to_owned()))
        .collect();
    if steps.is_empty() { Err("it has no section `## AGENT`".into()) } else { Ok(steps) }
}

impl AgentDefinition {
    /// A scene, or a folder with `agent.json`, `system_prompt.md` and `tools_allow.txt`.
    fn at(path: &Path) -> Result<Self, String> {
        let part = |name: &str| Some(path.join(name)).filter(|it| it.exists()).map(|it| read_text(&it)).transpose();
        let described = if path.is_dir() { part("agent.json")? } else { Some(read_text(path)?) };
        let agent: Self =
            serde_json::from_str(described.as_deref().unwrap_or("{}")).map_err(|cause| cause.to_string())?;
        Ok(Self {
            name: Some(agent.name).filter(|name| !name.is_empty() && !path.is_dir()).unwrap_or(file_name(path)),
            kind: "user".into(),
            system_prompt: part("system_prompt.md")?.unwrap_or(agent.system_prompt),
            allowed_tools: part("tools_allow.txt")?.map(|list| names(&list)).or(agent.allowed_tools),
            ..agent
        })
    }

    pub fn in_folder(path: &Path) -> Result<Self> {
        Self::at(path).map_err(|cause| invalid(format!("cannot read the agent in {}: {cause}", path.display())))
    }

    pub fn input_name(&self) -> &str {
        self.arg_key.as_deref().unwrap_or("text")
    }

    pub fn prompt(&self, task: &str) -> String {
        self.prompt_template
            .as_ref()
            .map_or(task.into(), |template| template.replace(&format!("{{{}}}", self.input_name()), task))
    }
}
