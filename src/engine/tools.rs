//! Which tools a turn has: vis's own and its extensions', as far as its level and its lists allow.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::draft::Site;
use super::services::EngineServices;
use super::{Engine, Guest, Guests, TurnRequest, optional_tools, redaction, reload, sandbox};
use crate::ext::python::Interpreter;
use crate::ext::{
    Dispatcher, Ecosystem, Entry, Extension, Extensions, Freshness, Offer, Origin, Proxy, Search, ToolDeclaration,
    is_newer_generation, runtime,
};
use crate::protocol::{
    Blocked, Context, Error, Hook, Kind, Level, Preparation, Result, Services, Tool, ToolSpec, Toolset,
};
use crate::sandbox::Places;
use crate::settings::{Declaration, Project, Settings};
use crate::store::Store;
use crate::tool::{self, ALL_TOOLS, DEFAULT_TOOLS, ToolContext, Tracked};

/// A server's advice on its tools is paid for on every request.
const MOST_INSTRUCTION_BYTES: usize = 16 * 1024;

pub(super) struct Toolkit {
    /// With those that the extensions declare.
    pub settings: Settings,
    pub context: Arc<ToolContext>,
    pub extensions: Extensions,
    pub hooks: Vec<Arc<dyn Hook>>,
    pub services: Arc<EngineServices>,
    interpreter: Option<Arc<dyn Tool>>,
    _proxy: Option<Proxy>,
    _heritage: Arc<(Extensions, Settings)>,
    denied: Vec<String>,
    guests: Guests,
    /// It gets no tool that is not among these.
    inherited: Option<Vec<String>>,
    project: Project,
    draft: Option<PathBuf>,
    /// That of the extensions; 0 where there are none.
    pub generation: u64,
}

/// The tools that were picked, and what comes with them.
pub(super) struct Selection {
    pub dispatcher: Arc<Dispatcher>,
    /// For the system prompt.
    pub instructions: Vec<String>,
    pub warnings: Vec<String>,
}

impl Toolkit {
    /// `load` gives the settings with these declared too. Blocks while those hosts start whose registration is not known.
    pub fn new(
        engine: &Engine,
        request: &TurnRequest,
        site: &Site,
        settings: &Settings,
        load: impl FnOnce(Vec<Declaration>) -> Result<Settings>,
    ) -> Result<Self> {
        let project = engine.project();
        let draft = site.draft.as_ref().map(|_| site.workspace.root().to_owned());
        let search = search(request, &project, settings, draft.as_deref());
        let (generation, (extensions, settings)) = match request.lineage.heritage.upgrade() {
            Some(heritage) => (generation_of(&heritage.0, &project), (*heritage).clone()),
            None => {
                let mut extensions = Extensions::load(&search, Freshness::Cached)?;
                let generation = generation_of(&extensions, &project);
                if generation.is_some_and(is_newer_generation) {
                    extensions = Extensions::load(&search, Freshness::Fresh)?;
                }
                extensions.require(&settings.names("extensions.required"))?;
                let declared = extensions.declarations(&project.root);
                let settings = if declared.is_empty() { settings.clone() } else { load(declared)? };
                (generation, (extensions, settings))
            }
        };
        let generation = generation.unwrap_or(0);
        let redactor = redaction::redactor(&settings);
        let services = Arc::new(EngineServices::new(engine, request, &site.workspace, &settings, redactor.clone()));
        services.note_situation(json!({"flags": extensions.flag_values(&request.flags)?}));
        let shared: Arc<dyn Services> = services.clone();
        let (hooks, heritage) = (extensions.hooks(&shared), hand_down(&extensions, &settings, &services));

        let level = sandbox::level(request, site, &settings);
        let proxy = filtering_proxy(&hooks, level)?;
        let (shown, proxy_port) = (extensions.folders(), proxy.as_ref().map(|proxy| proxy.port));
        let places = Places { shown, proxy_port, ..engine.places(site, &settings)? };
        let context = ToolContext::new(site.workspace.clone(), sandbox::sandbox(level, places, &settings), redactor);
        guard_files(&context, &hooks);
        let _ = services.context.set(Arc::downgrade(&context));

        let is_named = request.tools.iter().flatten().any(|name| name == Interpreter::NAME);
        let interpreter = (is_named || extensions.has(Ecosystem::Python)).then(|| {
            let tool = Arc::new(Interpreter::new(context.clone(), shared, search.surroundings()));
            Arc::new(Tracked { tool, context: context.clone() }) as Arc<dyn Tool>
        });
        let denied = request.denied_tools.clone();
        let toolkit = Self {
            settings,
            context,
            extensions,
            hooks,
            services,
            interpreter,
            guests: request.guests.clone(),
            inherited: request.lineage.tools.clone(),
            _proxy: proxy,
            _heritage: heritage,
            denied,
            project,
            draft,
            generation,
        };
        request
            .tools
            .iter()
            .flatten()
            .filter(|_| !request.lineage.is_agent)
            .chain(&request.denied_tools)
            .try_for_each(|name| toolkit.check_name(name))?;
        Ok(toolkit)
    }

    pub fn has_guests(&self) -> bool {
        !self.guests.tools.is_empty()
    }

    pub fn current_generation(&self) -> Option<u64> {
        generation_of(&self.extensions, &self.project)
    }

    /// Fails if an extension that this has no longer loads. Guards of files and of the network stay as they are.
    pub fn reloaded(&self, generation: u64, request: &TurnRequest) -> Result<Self> {
        let freshness =
            if is_newer_generation(generation) || self.draft.is_some() { Freshness::Fresh } else { Freshness::Cached };
        let extensions =
            Extensions::load(&search(request, &self.project, &self.settings, self.draft.as_deref()), freshness)?;
        let had = |path| self.extensions.loaded.iter().any(|it| it.source.path == path);
        if let Some(failure) = extensions.failures.iter().find(|failure| had(failure.source.path.clone())) {
            return Err(Error::new(Kind::Extension, failure.to_string()));
        }
        extensions.require(&self.settings.names("extensions.required"))?;
        extensions.flag_values(&request.flags)?;
        let hooks = extensions.hooks(&(self.services.clone() as _));
        let heritage = hand_down(&extensions, &self.settings, &self.services);
        let (settings, context, services) = (self.settings.clone(), self.context.clone(), self.services.clone());
        let (interpreter, denied, project, draft) =
            (self.interpreter.clone(), self.denied.clone(), self.project.clone(), self.draft.clone());
        Ok(Self {
            settings,
            context,
            extensions,
            hooks,
            services,
            interpreter,
            guests: self.guests.clone(),
            inherited: self.inherited.clone(),
            _proxy: None,
            _heritage: heritage,
            denied,
            project,
            draft,
            generation,
        })
    }

    /// What was ignored or did not load, and what does not hold at this level.
    pub fn warnings(&self) -> Vec<String> {
        let is_unconfined = self.context.sandbox().policy().level() == Level::All;
        let advisory = (is_unconfined && self.hooks.iter().any(|hook| hook.guards_network()))
            .then(|| "at --allow all, network filters are advisory: a command can go round their proxy".to_owned());
        self.settings.warnings().iter().cloned().chain(self.extensions.warnings()).chain(advisory).collect()
    }

    /// The tools of an extension that failed are not known, and it has its warning already.
    fn check_name(&self, name: &str) -> Result<()> {
        let hosted = || self.extensions.tools();
        if ALL_TOOLS.contains(&name)
            || name == Interpreter::NAME
            || optional_tools::is_optional(name)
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
        let (inactive, Toolset { late, active }) = (&prepared.inactive_extensions, &prepared.toolset);
        let list = list.or(active.as_deref());
        let (level, services) = (self.context.sandbox().policy().level(), self.services.clone() as Arc<dyn Services>);
        let (mut entries, mut withheld, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut replaced, mut advising) = (Vec::new(), Vec::<&Arc<Extension>>::new());
        let is_active = |owner: &Extension| !inactive.iter().any(|it| it == owner.name());
        let declared = self.extensions.tools().map(|(owner, tool)| (owner, tool.clone(), owner.tool(tool, &services)));
        for (owner, tool, runner) in declared.chain(self.undeclared(late)).filter(|(owner, ..)| is_active(owner)) {
            let name = tool.name.clone();
            if (ALL_TOOLS.contains(&&*name) || name == Interpreter::NAME) && level < Level::All {
                let owner = owner.name();
                warnings.push(format!("`{owner}` may not replace `{name}` below --allow all: hosts are not sandboxed"));
            } else if let Some(why) = self.objection(owner, &tool, list, level) {
                withheld.push((name, why));
            } else {
                let offer = if tool.is_hidden && active.is_none() { Offer::Hidden } else { Offer::Listed };
                let tracked = Tracked { tool: runner, context: self.context.clone() };
                let mut entry = Entry::new(name, Arc::new(tracked), offer);
                replaced.push(tool.name.clone());
                (entry.declared, entry.ecosystem) = (Some(tool), owner.source.ecosystem.as_str());
                entries.push(entry);
                advising.push(owner);
            }
        }
        let is_chosen =
            |name: &str| list.map_or(DEFAULT_TOOLS.contains(&name), |list| list.iter().any(|it| it == name));
        let is_denied = |name: &str| self.denied.iter().any(|it| it == name);
        // It runs commands, so it comes unasked only where `bash` does.
        let has_python =
            self.extensions.loaded.iter().any(|it| it.source.ecosystem == Ecosystem::Python && is_active(it));
        let wants_python = is_chosen(Interpreter::NAME) || list.is_none() && has_python && !is_denied("bash");
        let own = ALL_TOOLS.into_iter().filter(|name| is_chosen(name)).chain(wants_python.then_some(Interpreter::NAME));
        let own = own.filter(|name| !replaced.iter().any(|it| it == name) && !is_denied(name));
        let own: Vec<_> = own.filter_map(|name| self.built_in(name, &mut warnings)).collect();
        entries.splice(..0, own);
        let by_setting = self.settings.names("extra_tools");
        let optional: Vec<_> = list
            .unwrap_or(&by_setting)
            .iter()
            .filter(|name| optional_tools::is_optional(name) && !is_denied(name))
            .collect();
        entries.extend(optional_tools::entries(
            &optional,
            &self.services,
            &self.context,
            self.hooks.iter().any(|hook| hook.guards_network()),
            &mut warnings,
        ));
        for Guest { declared, tool } in self.guests.tools.iter().cloned() {
            if is_denied(&declared.name)
                || declared.tag.level() > level
                || entries.iter().any(|it| it.name == declared.name)
            {
                warnings.push(format!(
                    "`{}` is withheld: its name is taken or denied, or it needs a wider --allow",
                    declared.name
                ));
                continue;
            }
            let offer = if declared.is_hidden { Offer::Hidden } else { Offer::Listed };
            let mut entry =
                Entry::new(declared.name.clone(), Arc::new(Tracked { tool, context: self.context.clone() }), offer);
            entry.declared = Some(declared);
            entries.push(entry);
        }
        entries
            .retain(|entry| [active, &self.inherited].into_iter().flatten().all(|names| names.contains(&entry.name)));

        let dispatcher =
            Arc::new(Dispatcher::new(entries, withheld, self.hooks.clone(), self.context.redactor.clone(), services));
        self.services.dispatch_through(&dispatcher);
        advising.extend(self.extensions.loaded.iter().filter(|it| it.registration.tools.is_empty() && is_active(it)));
        advising.dedup_by_key(|owner| owner.name().to_owned());
        Selection {
            dispatcher,
            instructions: advising.into_iter().filter_map(|it| advice(it)).chain(self.guests.advice.clone()).collect(),
            warnings,
        }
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

    fn objection(
        &self,
        owner: &Extension,
        tool: &ToolDeclaration,
        list: Option<&[String]>,
        level: Level,
    ) -> Option<String> {
        let is_in = |list: &[String]| list.iter().any(|name| is_named(name, owner, tool));
        if is_in(&self.denied) || list.is_some_and(|list| !is_in(list)) {
            return Some("--tools or --deny-tools leaves it out".into());
        }
        let needed = tool.tag.level();
        (needed > level).then(|| format!("it is tagged {}, which needs --allow {}", tool.tag.as_str(), needed.as_str()))
    }

    fn built_in(&self, name: &str, warnings: &mut Vec<String>) -> Option<Entry> {
        if (name == "bash" || name == Interpreter::NAME)
            && let Err(lack) = self.context.sandbox().can_run_commands()
        {
            warnings.push(format!("`{name}` is withheld, since {lack}; `--allow all` runs commands unconfined"));
            return None;
        }
        Some(Entry::new(name.into(), tool::builtin(name, &self.context).or(self.interpreter.clone())?, Offer::BuiltIn))
    }
}

fn search<'a>(
    request: &'a TurnRequest,
    project: &'a Project,
    settings: &'a Settings,
    draft: Option<&'a Path>,
) -> Search<'a> {
    let last = if request.is_hermetic { Origin::Flag } else { Origin::User };
    Search { last, draft, branch: request.branch.as_deref(), ..Search::new(&request.extensions, project, settings) }
}

/// None where there are no extensions, so that such a turn pays nothing for it.
fn generation_of(extensions: &Extensions, project: &Project) -> Option<u64> {
    extensions.loaded.first()?;
    reload::generation(&Store::open_existing(&project.home).ok()?).ok()
}

/// The turn's children take these for as long as the result lives.
fn hand_down(extensions: &Extensions, settings: &Settings, services: &EngineServices) -> Arc<(Extensions, Settings)> {
    let heritage = Arc::new((extensions.clone(), settings.clone()));
    services.bequeath(|child| child.lineage.heritage = Arc::downgrade(&heritage));
    heritage
}

fn filtering_proxy(hooks: &[Arc<dyn Hook>], level: Level) -> Result<Option<Proxy>> {
    let filters: Vec<_> =
        hooks.iter().filter(|hook| level >= Level::Network && hook.guards_network()).cloned().collect();
    let proxy = (!filters.is_empty()).then(|| Proxy::start(filters));
    proxy.transpose().or_kind(Kind::Io, || "cannot start the proxy of the network filters".into())
}

fn guard_files(context: &ToolContext, hooks: &[Arc<dyn Hook>]) {
    let gates: Vec<_> = hooks.iter().filter(|hook| hook.guards_files()).cloned().collect();
    if gates.is_empty() {
        return;
    }
    let _ = context.guard.set(Box::new(move |path, is_write| {
        gates.iter().cloned().try_for_each(|gate| {
            let path = path.to_owned();
            runtime::wait_for(async move { gate.guard_file(&path, is_write).await }).map_err(|Blocked(why)| why)
        })
    }));
}

/// An item of `--tools` is a tool's name, an extension's, or the start of a name and `*`.
fn is_named(item: &str, owner: &Extension, tool: &ToolDeclaration) -> bool {
    item == tool.name
        || item == owner.name()
        || item.strip_suffix('*').is_some_and(|start| tool.name.starts_with(start))
}

fn advice(owner: &Extension) -> Option<String> {
    let text = Some(owner.registration.instructions.trim()).filter(|text| !text.is_empty())?;
    Some(format!("From the extension {}:\n{}", owner.name(), &text[..text.floor_char_boundary(MOST_INSTRUCTION_BYTES)]))
}
