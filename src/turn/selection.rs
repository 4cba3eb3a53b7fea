//! Which tools a turn has: vis's own, its extensions' and its client's, as far as its level and its lists allow.

use std::sync::Arc;

use super::notebook::{NotebookPart, NotebookTool};
use super::services::ToolsInUse;
use super::subagents::SubagentTool;
use super::tools::{ExtensionSet, TurnTools};
use crate::ext::python::Interpreter;
use crate::ext::{Dispatcher, Ecosystem, Extension, Extensions, ToolDeclaration, ToolEntry, Visibility};
use crate::protocol::{Error, GIVE_UP, Kind, Level, Model, Preparation, Result, Tool, ToolSpec};
use crate::tool::{self, ALL_TOOLS, DEFAULT_TOOLS, Tracked};

/// A server's advice on its tools is paid for on every request.
const MAX_INSTRUCTION_BYTES: usize = 16 * 1024;

pub(super) struct Selection {
    pub dispatcher: Arc<Dispatcher>,
    /// For the system prompt.
    pub instructions: Vec<String>,
    pub warnings: Vec<String>,
}

/// Fails if `--tools` or `--deny-tools` names what is no tool, unless extensions may yet register it.
pub(super) fn check_names(tools: &TurnTools) -> Result<()> {
    if tools.extensions.all.late_registrar().is_some() {
        return Ok(());
    }
    given_names(tools).try_for_each(|name| check_name(name, &tools.extensions.all))
}

/// The rest of [`check_names`], once the extensions have started.
pub(super) fn check_late_names(tools: &TurnTools, prepared: &Preparation) -> Result<()> {
    let is_late = |name: &str| prepared.toolset.late.iter().any(|tool| tool.spec().name == name);
    given_names(tools).filter(|name| !is_late(name)).try_for_each(|name| check_name(name, &tools.extensions.all))
}

fn given_names(tools: &TurnTools) -> impl Iterator<Item = &String> {
    let config = &tools.config.tools;
    config.list.iter().flatten().filter(|_| !config.is_list_of_agent).chain(&config.denied)
}

/// The tools of an extension that failed are not known, and it has its warning already.
fn check_name(name: &str, extensions: &Extensions) -> Result<()> {
    if is_built_in(name)
        || is_optional(name)
        || extensions.tools().any(|(owner, tool)| is_named(name, owner, tool))
        || extensions.named(name).is_some()
        || extensions.failures.iter().any(|failure| name.starts_with(&failure.source.name))
    {
        return Ok(());
    }
    let others = if extensions.tools().next().is_some() { ", and those in `vis ext catalog`" } else { "" };
    let mut hint = vec![format!("the tools are {}{others}", ALL_TOOLS.join(", "))];
    hint.extend(extensions.warnings());
    Err(Error::new(Kind::Usage, format!("there is no tool named `{name}`")).with_hint(hint.join("\n")))
}

/// Selects the tools, and makes them the ones that extensions see and call. With no list, they are the default tools and
/// all of the extensions'. Their order is fixed, so that the order of `--tools` does not change the prefix.
pub(super) fn activate(
    tools: &TurnTools,
    extensions: &ExtensionSet,
    list: Option<&[String]>,
    prepared: &Preparation,
    model: Option<&Model>,
) -> Selection {
    let active = &prepared.toolset.active;
    let mut selector = Selector {
        tools,
        extensions,
        list: list.or(active.as_deref()),
        prepared,
        entries: Vec::new(),
        withheld: Vec::new(),
        owners: Vec::new(),
        warnings: Vec::new(),
    };
    selector.add_extension_tools();
    selector.add_built_in_tools();
    selector.add_optional_tools();
    selector.add_client_tools();

    for allowed in [active, &tools.config.origin.inherited.tools].into_iter().flatten() {
        selector.entries.retain(|entry| allowed.contains(&entry.name));
    }
    let lent = selector.lent_entries(list.is_some() || tools.config.origin.inherited.tools.is_some());

    let Selector { entries, withheld, mut owners, warnings, .. } = selector;
    let dispatcher_of = |entries, withheld| {
        let (hooks, redactor) = (extensions.hooks.clone(), tools.context.redactor.clone());
        Arc::new(Dispatcher::new(entries, withheld, hooks, redactor, tools.services.clone()))
    };
    let (lent, dispatcher) = (dispatcher_of(lent, withheld.clone()), dispatcher_of(entries, withheld));
    tools.services.set_tools(Some(ToolsInUse {
        context: tools.context.clone(),
        extensions: extensions.all.clone(),
        dispatcher: dispatcher.clone(),
        lent,
        model: model.cloned(),
    }));

    let toolless = extensions.all.loaded.iter().filter(|extension| extension.registration.tools.is_empty());
    owners.extend(toolless.filter(|extension| is_active(extension, prepared)).cloned());
    owners.dedup_by_key(|owner| owner.name().to_owned());
    let mut instructions: Vec<_> = owners.iter().filter_map(|owner| instructions_of(owner)).collect();
    instructions.extend(tools.client_tools.instructions.clone());
    Selection { dispatcher, instructions, warnings }
}

struct Selector<'a> {
    tools: &'a TurnTools,
    extensions: &'a ExtensionSet,
    list: Option<&'a [String]>,
    prepared: &'a Preparation,
    entries: Vec<ToolEntry>,
    /// Tools that exist but may not run, and why.
    withheld: Vec<(String, String)>,
    /// The extensions that have tools among the entries.
    owners: Vec<Arc<Extension>>,
    warnings: Vec<String>,
}

impl<'a> Selector<'a> {
    fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    fn is_denied(&self, name: &str) -> bool {
        self.tools.config.tools.all_denied().any(|denied| denied == name)
    }

    /// A project that defines agents for Claude Code expects the model to delegate to them.
    fn has_project_agents(&self) -> bool {
        self.extensions.all.claude.as_ref().is_some_and(|project| project.has_agents())
    }

    fn add_extension_tools(&mut self) {
        let (services, prepared) = (self.tools.shared_services(), self.prepared);
        let declared =
            self.extensions.all.tools().map(|(owner, tool)| (owner, tool.clone(), owner.tool(tool, &services)));
        let all = declared.chain(self.late_tools());
        for (owner, declared, tool) in all.filter(|(owner, ..)| is_active(owner, prepared)) {
            let name = declared.name.clone();
            if is_built_in(&name) && self.tools.level() < Level::All {
                let owner = owner.name();
                self.warnings
                    .push(format!("`{owner}` may not replace `{name}` below --allow all: hosts are not sandboxed"));
            } else if let Some(why) = self.why_withheld(owner, &declared) {
                self.withheld.push((name, why));
            } else {
                let is_hidden =
                    declared.is_hidden && prepared.toolset.active.is_none() || prepared.toolset.hidden.contains(&name);
                let mut entry = self.declared_entry(declared, tool, is_hidden);
                entry.ecosystem = owner.source.ecosystem.as_str();
                self.entries.push(entry);
                self.owners.push(owner.clone());
            }
        }
    }

    /// They go first, but for those that an extension has replaced.
    fn add_built_in_tools(&mut self) {
        let is_chosen = |name: &str| match self.list {
            Some(list) => list.iter().any(|listed| listed == name),
            None => {
                DEFAULT_TOOLS.contains(&name) || name == GIVE_UP || self.tools.config.origin.extra_tools.contains(&name)
                    // An agent gets no tool that its parent lacks, and most ask for these.
                    || self.has_project_agents() && ["grep", "find"].contains(&name)
            }
        };
        let mut names: Vec<_> = ALL_TOOLS.into_iter().filter(|name| is_chosen(name)).collect();
        let is_python = |it: &Arc<Extension>| it.source.ecosystem == Ecosystem::Python && is_active(it, self.prepared);
        // The interpreter runs commands, so it comes unasked only where `bash` does.
        if is_chosen(Interpreter::NAME)
            || self.list.is_none() && self.extensions.all.loaded.iter().any(is_python) && !self.is_denied("bash")
        {
            names.push(Interpreter::NAME);
        }
        names.retain(|name| !self.has(name) && !self.is_denied(name));
        let built_in: Vec<_> = names.into_iter().filter_map(|name| self.built_in_entry(name)).collect();
        self.entries.splice(..0, built_in);
    }

    /// The tools that a turn has only when it names them: the notebook's, and sub-agents.
    fn add_optional_tools(&mut self) {
        let TurnTools { vis, config, services, context, .. } = self.tools;
        let mut wanted = self.list.unwrap_or(&config.tools.extra).to_vec();
        wanted.extend((self.list.is_none() && self.has_project_agents()).then(|| "subagent".to_owned()));
        // An extension's tool keeps its name, also where it is withheld.
        let is_taken = |name: &String| self.has(name) || self.withheld.iter().any(|(withheld, _)| withheld == name);
        wanted.retain(|name| is_optional(name) && !self.is_denied(name) && !is_taken(name));
        let is_wanted = |name: &str| wanted.iter().any(|wanted| wanted == name);
        let mut tools = Vec::<Arc<dyn Tool>>::new();
        for part in NotebookPart::ALL.into_iter().filter(|part| is_wanted(part.name())) {
            tools.push(Arc::new(NotebookTool {
                vis: vis.clone(),
                part,
                has_network_filter: self.extensions.has_network_filter(),
                branch: config.extensions.branch.clone(),
                level: config.access.level,
                redactor: context.redactor.clone(),
            }));
        }
        if wanted.iter().any(|name| name.starts_with("subagent")) {
            let catalog = vis.agents(config.extensions.branch.as_deref()).unwrap_or_default();
            let delegate = services.delegator();
            if is_wanted("subagent") {
                tools.push(self.tracked(Arc::new(SubagentTool::for_all(&catalog, delegate.clone()))));
            }
            for agent in catalog.agents.iter().filter(|agent| is_wanted(&format!("subagent.{}", agent.name))) {
                tools.push(self.tracked(Arc::new(SubagentTool::for_one(agent, delegate.clone()))));
            }
            let names = wanted.iter().filter(|name| name.starts_with("subagent."));
            self.warnings.extend(names.filter_map(|name| Some(catalog.agent(name).err()?.message)));
            self.warnings.extend(catalog.warnings);
        }
        self.entries.extend(tools.into_iter().map(|tool| ToolEntry::new(tool.spec().name, tool, Visibility::BuiltIn)));
    }

    fn add_client_tools(&mut self) {
        for (declared, tool) in &self.tools.client_tools.tools {
            let name = &declared.name;
            if self.is_denied(name) || declared.tag.level() > self.tools.level() || self.has(name) {
                self.warnings
                    .push(format!("`{name}` is withheld: its name is taken or denied, or it needs a wider --allow"));
            } else {
                self.entries.push(self.declared_entry(declared.clone(), tool.clone(), declared.is_hidden));
            }
        }
    }

    /// The built-in tools that the turn has. Unless its tools were listed, `read` brings those that search, which
    /// most agents ask for.
    fn lent_entries(&self, is_listed: bool) -> Vec<ToolEntry> {
        let searches = !is_listed && self.has("read");
        let is_lent =
            |name: &&str| self.has(name) || searches && ["grep", "find", "ls"].contains(name) && !self.is_denied(name);
        let entry = |name: &str| {
            Some(ToolEntry::new(name.into(), tool::builtin(name, &self.tools.context)?, Visibility::BuiltIn))
        };
        ALL_TOOLS.into_iter().filter(|name| *name != GIVE_UP).filter(is_lent).filter_map(entry).collect()
    }

    fn declared_entry(&self, declared: ToolDeclaration, tool: Arc<dyn Tool>, is_hidden: bool) -> ToolEntry {
        let visibility = if is_hidden { Visibility::Hidden } else { Visibility::Listed };
        let mut entry = ToolEntry::new(declared.name.clone(), self.tracked(tool), visibility);
        entry.declared = Some(declared);
        entry
    }

    fn tracked(&self, tool: Arc<dyn Tool>) -> Arc<dyn Tool> {
        Arc::new(Tracked { tool, context: self.tools.context.clone() })
    }

    /// Tools that pi extensions registered after they loaded.
    fn late_tools(&self) -> Vec<(&'a Arc<Extension>, ToolDeclaration, Arc<dyn Tool>)> {
        let extensions = &self.extensions.all;
        let Some(owner) = extensions.first_of_pi() else { return Vec::new() };
        let declare = |tool: &Arc<dyn Tool>| {
            let ToolSpec { name, description, input_schema } = tool.spec();
            let is_new = extensions.tools().all(|(_, known)| known.name != name);
            let declared = ToolDeclaration { name, description, input_schema, ..ToolDeclaration::default() };
            is_new.then(|| (owner, declared, tool.clone()))
        };
        self.prepared.toolset.late.iter().filter_map(declare).collect()
    }

    fn why_withheld(&self, owner: &Extension, tool: &ToolDeclaration) -> Option<String> {
        let is_in = |list: &[String]| list.iter().any(|name| is_named(name, owner, tool));
        let is_denied = self.tools.config.tools.all_denied().any(|name| is_named(name, owner, tool));
        if is_denied || self.list.is_some_and(|list| !is_in(list)) {
            return Some("--tools or --deny-tools leaves it out".into());
        }
        let needed = tool.tag.level();
        (needed > self.tools.level())
            .then(|| format!("it is tagged {}, which needs --allow {}", tool.tag.as_str(), needed.as_str()))
    }

    fn built_in_entry(&mut self, name: &str) -> Option<ToolEntry> {
        let context = &self.tools.context;
        if (name == "edit" || name == "write") && self.tools.level() == Level::Read {
            self.withheld.push((name.into(), "the workspace is read-only; `--allow write` allows it".into()));
            return None;
        }
        if (name == "bash" || name == Interpreter::NAME)
            && let Err(why) = context.sandbox().can_run_commands()
        {
            self.warnings.push(format!("`{name}` is withheld, since {why}; `--allow all` runs commands unconfined"));
            return None;
        }
        let tool = tool::builtin(name, context).unwrap_or_else(|| self.tracked(self.tools.interpreter()));
        Some(ToolEntry::new(name.into(), tool, Visibility::BuiltIn))
    }
}

fn is_built_in(name: &str) -> bool {
    ALL_TOOLS.contains(&name) || name == Interpreter::NAME
}

fn is_optional(name: &str) -> bool {
    ["notes", "ideas", "subagent"].contains(&name) || name.starts_with("subagent.")
}

fn is_active(extension: &Extension, prepared: &Preparation) -> bool {
    !prepared.inactive_extensions.iter().any(|name| name == extension.name())
}

/// An item of `--tools` is a tool's name, an extension's, or the start of a name and `*`.
fn is_named(item: &str, owner: &Extension, tool: &ToolDeclaration) -> bool {
    item == tool.name
        || item == owner.name()
        || item.strip_suffix('*').is_some_and(|start| tool.name.starts_with(start))
}

fn instructions_of(owner: &Extension) -> Option<String> {
    let text = Some(owner.registration.instructions.trim()).filter(|text| !text.is_empty())?;
    Some(format!("From the extension {}:\n{}", owner.name(), &text[..text.floor_char_boundary(MAX_INSTRUCTION_BYTES)]))
}
