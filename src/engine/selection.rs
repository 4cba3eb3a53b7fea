//! Which tools a turn has: vis's own, its extensions' and its client's, as far as its level and its lists allow.

use std::sync::Arc;

use super::agents::SubagentTool;
use super::notebook::NotebookTool;
use super::tools::Toolkit;
use super::{Guest, Guests, TurnRequest};
use crate::ext::python::Interpreter;
use crate::ext::{Dispatcher, Ecosystem, Extension, ToolDeclaration, ToolEntry, Visibility};
use crate::protocol::{Error, GIVE_UP, Kind, Level, Preparation, Result, Services, Tool, ToolSpec};
use crate::settings::keys;
use crate::tool::{self, ALL_TOOLS, DEFAULT_TOOLS, Tracked};

/// A server's advice on its tools is paid for on every request.
const MAX_INSTRUCTION_BYTES: usize = 16 * 1024;

/// What a request says of its tools that holds for the whole turn.
#[derive(Clone)]
pub(super) struct Wishes {
    denied: Vec<String>,
    guests: Guests,
    /// It gets no tool that is not among these.
    inherited: Option<Vec<String>>,
}

/// The tools that were picked, and what comes with them.
pub(super) struct Selection {
    pub dispatcher: Arc<Dispatcher>,
    /// For the system prompt.
    pub instructions: Vec<String>,
    pub warnings: Vec<String>,
}

/// A selection that is being made.
#[derive(Default)]
struct Picked {
    entries: Vec<ToolEntry>,
    /// Tools that exist but may not run, and why.
    withheld: Vec<(String, String)>,
    /// The owners of the extensions' tools among the entries.
    owners: Vec<Arc<Extension>>,
    warnings: Vec<String>,
}

impl Wishes {
    pub fn of(request: &TurnRequest) -> Self {
        Self {
            denied: request.denied_tools.clone(),
            guests: request.guests.clone(),
            inherited: request.lineage.tools.clone(),
        }
    }

    pub fn has_guests(&self) -> bool {
        !self.guests.tools.is_empty()
    }

    fn denies(&self, name: &str) -> bool {
        self.denied.iter().any(|it| it == name)
    }
}

impl Picked {
    fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }
}

impl Toolkit {
    /// Fails if `--tools` or `--deny-tools` names what is no tool. An agent's list may.
    pub fn check_names(&self, request: &TurnRequest) -> Result<()> {
        let listed = request.tools.iter().flatten().filter(|_| !request.lineage.is_agent);
        listed.chain(&request.denied_tools).try_for_each(|name| self.check_name(name))
    }

    /// The tools of an extension that failed are not known, and it has its warning already.
    fn check_name(&self, name: &str) -> Result<()> {
        let hosted = || self.extensions.tools();
        if is_own(name)
            || is_optional(name)
            || hosted().any(|(owner, tool)| is_named(name, owner, tool))
            || self.extensions.named(name).is_some()
            || self.extensions.failures.iter().any(|failure| name.starts_with(&failure.source.name))
        {
            return Ok(());
        }
        let others = if hosted().next().is_some() { ", and those in `vis ext catalog`" } else { "" };
        let hint = [format!("the tools are {}{others}", ALL_TOOLS.join(", "))];
        Err(Error::new(Kind::Usage, format!("there is no tool named `{name}`"))
            .with_hint(hint.into_iter().chain(self.extensions.warnings()).collect::<Vec<_>>().join("\n")))
    }

    /// With no list, the default tools and all of the extensions'. The order is fixed, so that the
    /// order of `--tools` does not change the prefix.
    pub fn select(&self, list: Option<&[String]>, prepared: &Preparation) -> Selection {
        let (active, mut picked) = (&prepared.toolset.active, Picked::default());
        let list = list.or(active.as_deref());
        self.pick_hosted(list, prepared, &mut picked);
        self.pick_own(list, prepared, &mut picked);
        self.pick_optional(list, &mut picked);
        self.pick_guests(&mut picked);

        let Picked { mut entries, withheld, mut owners, warnings } = picked;
        let bounds = [active, &self.wishes.inherited];
        entries.retain(|entry| bounds.into_iter().flatten().all(|names| names.contains(&entry.name)));
        let (hooks, redactor) = (self.hooks.clone(), self.context.redactor.clone());
        let dispatcher = Arc::new(Dispatcher::new(entries, withheld, hooks, redactor, self.services.clone()));
        self.services.dispatch_through(&dispatcher);

        let toolless = self.extensions.loaded.iter().filter(|it| it.registration.tools.is_empty());
        owners.extend(toolless.filter(|it| is_active(it, prepared)).cloned());
        owners.dedup_by_key(|owner| owner.name().to_owned());
        let instructions = owners.iter().filter_map(|it| advice(it)).chain(self.wishes.guests.advice.clone());
        Selection { dispatcher, instructions: instructions.collect(), warnings }
    }

    fn pick_hosted(&self, list: Option<&[String]>, prepared: &Preparation, picked: &mut Picked) {
        let services = self.services.clone() as Arc<dyn Services>;
        let declared = self.extensions.tools().map(|(owner, tool)| (owner, tool.clone(), owner.tool(tool, &services)));
        let all = declared.chain(self.undeclared(&prepared.toolset.late));
        for (owner, tool, runner) in all.filter(|(owner, ..)| is_active(owner, prepared)) {
            let name = tool.name.clone();
            if is_own(&name) && self.level() < Level::All {
                let owner = owner.name();
                picked
                    .warnings
                    .push(format!("`{owner}` may not replace `{name}` below --allow all: hosts are not sandboxed"));
            } else if let Some(why) = self.objection(owner, &tool, list) {
                picked.withheld.push((name, why));
            } else {
                let is_hidden = tool.is_hidden && prepared.toolset.active.is_none();
                let mut entry = self.declared_entry(tool, runner, is_hidden);
                entry.ecosystem = owner.source.ecosystem.as_str();
                picked.entries.push(entry);
                picked.owners.push(owner.clone());
            }
        }
    }

    /// They go first, but for those that an extension has replaced.
    fn pick_own(&self, list: Option<&[String]>, prepared: &Preparation, picked: &mut Picked) {
        let is_default = |name: &str| DEFAULT_TOOLS.contains(&name) || name == GIVE_UP;
        let is_chosen = |name: &str| list.map_or(is_default(name), |list| list.iter().any(|it| it == name));
        let is_python = |it: &Arc<Extension>| it.source.ecosystem == Ecosystem::Python && is_active(it, prepared);
        // It runs commands, so it comes unasked only where `bash` does.
        let wants_python = is_chosen(Interpreter::NAME)
            || list.is_none() && self.extensions.loaded.iter().any(is_python) && !self.wishes.denies("bash");
        let names =
            ALL_TOOLS.into_iter().filter(|name| is_chosen(name)).chain(wants_python.then_some(Interpreter::NAME));
        let names: Vec<_> = names.filter(|name| !picked.has(name) && !self.wishes.denies(name)).collect();
        let own: Vec<_> = names.into_iter().filter_map(|name| self.built_in(name, picked)).collect();
        picked.entries.splice(..0, own);
    }

    /// Those that a turn has only when it names them: the notebook's, and sub-agents.
    fn pick_optional(&self, list: Option<&[String]>, picked: &mut Picked) {
        let mut wanted = list.map_or_else(|| self.settings.get(keys::EXTRA_TOOLS).unwrap_or_default(), <[_]>::to_vec);
        wanted.retain(|name| is_optional(name) && !self.wishes.denies(name));
        let (services, is_wanted) = (&self.services, |name: &str| wanted.iter().any(|it| it == name));
        let mut tools = Vec::<Arc<dyn Tool>>::new();
        for door in ["notes", "ideas"].into_iter().filter(|door| is_wanted(door)) {
            tools.push(Arc::new(NotebookTool {
                engine: Arc::new(services.engine().twin(None)),
                door,
                has_network_filter: self.has_network_filter(),
                branch: services.branch(),
                level: self.level(),
                redactor: self.context.redactor.clone(),
            }));
        }
        if wanted.iter().any(|name| name.starts_with("subagent")) {
            let roster = services.engine().roster(services.branch().as_deref()).unwrap_or_default();
            let general = is_wanted("subagent").then(|| SubagentTool::for_all(&roster, services.clone()));
            let named = roster.agents.iter().filter(|agent| is_wanted(&format!("subagent.{}", agent.name)));
            let agents = general.into_iter().chain(named.map(|agent| SubagentTool::for_one(agent, services.clone())));
            tools.extend(agents.map(|tool| self.tracked(Arc::new(tool))));
            let names = wanted.iter().filter(|name| name.starts_with("subagent."));
            picked.warnings.extend(names.filter_map(|name| Some(roster.agent(name).err()?.message)));
            picked.warnings.extend(roster.warnings);
        }
        picked
            .entries
            .extend(tools.into_iter().map(|tool| ToolEntry::new(tool.spec().name, tool, Visibility::BuiltIn)));
    }

    fn pick_guests(&self, picked: &mut Picked) {
        for Guest { declared, tool } in self.wishes.guests.tools.iter().cloned() {
            let (name, is_hidden) = (&declared.name, declared.is_hidden);
            if self.wishes.denies(name) || declared.tag.level() > self.level() || picked.has(name) {
                picked
                    .warnings
                    .push(format!("`{name}` is withheld: its name is taken or denied, or it needs a wider --allow"));
            } else {
                picked.entries.push(self.declared_entry(declared, tool, is_hidden));
            }
        }
    }

    fn declared_entry(&self, declared: ToolDeclaration, tool: Arc<dyn Tool>, is_hidden: bool) -> ToolEntry {
        let visibility = if is_hidden { Visibility::Hidden } else { Visibility::Listed };
        let mut entry = ToolEntry::new(declared.name.clone(), self.tracked(tool), visibility);
        entry.declared = Some(declared);
        entry
    }

    fn tracked(&self, tool: Arc<dyn Tool>) -> Arc<dyn Tool> {
        Arc::new(Tracked { tool, context: self.context.clone() })
    }

    /// Tools that pi extensions registered after they loaded.
    fn undeclared(&self, late: &[Arc<dyn Tool>]) -> Vec<(&Arc<Extension>, ToolDeclaration, Arc<dyn Tool>)> {
        let owner = self.extensions.first_of_pi();
        let declare = |tool: &Arc<dyn Tool>| {
            let ToolSpec { name, description, input_schema } = tool.spec();
            let is_new = self.extensions.tools().all(|(_, known)| known.name != name);
            let declared = ToolDeclaration { name, description, input_schema, ..ToolDeclaration::default() };
            Some((owner.filter(|_| is_new)?, declared, tool.clone()))
        };
        late.iter().filter_map(declare).collect()
    }

    fn objection(&self, owner: &Extension, tool: &ToolDeclaration, list: Option<&[String]>) -> Option<String> {
        let is_in = |list: &[String]| list.iter().any(|name| is_named(name, owner, tool));
        if is_in(&self.wishes.denied) || list.is_some_and(|list| !is_in(list)) {
            return Some("--tools or --deny-tools leaves it out".into());
        }
        let needed = tool.tag.level();
        (needed > self.level())
            .then(|| format!("it is tagged {}, which needs --allow {}", tool.tag.as_str(), needed.as_str()))
    }

    fn built_in(&self, name: &str, picked: &mut Picked) -> Option<ToolEntry> {
        if (name == "edit" || name == "write") && self.level() == Level::Read {
            picked.withheld.push((name.into(), "the workspace is read-only; `--allow write` allows it".into()));
            return None;
        }
        if (name == "bash" || name == Interpreter::NAME)
            && let Err(lack) = self.context.sandbox().can_run_commands()
        {
            picked.warnings.push(format!("`{name}` is withheld, since {lack}; `--allow all` runs commands unconfined"));
            return None;
        }
        let tool = tool::builtin(name, &self.context).unwrap_or_else(|| self.tracked(self.interpreter()));
        Some(ToolEntry::new(name.into(), tool, Visibility::BuiltIn))
    }
}

fn is_own(name: &str) -> bool {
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

fn advice(owner: &Extension) -> Option<String> {
    let text = Some(owner.registration.instructions.trim()).filter(|text| !text.is_empty())?;
    Some(format!("From the extension {}:\n{}", owner.name(), &text[..text.floor_char_boundary(MAX_INSTRUCTION_BYTES)]))
}
