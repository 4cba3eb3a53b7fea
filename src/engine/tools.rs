//! What a turn's tools work with: its extensions and their hooks, its sandbox, and its services.

use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::draft::Site;
use super::network::{self, Proxies};
use super::selection::Wishes;
use super::services::EngineServices;
use super::{Engine, TurnRequest, protection, reload, sandbox};
use crate::ext::python::Interpreter;
use crate::ext::{DraftRoot, Extensions, Freshness, Origin, Search, runtime};
use crate::process::Sandbox;
use crate::protocol::{Blocked, Error, Hook, Kind, Level, Result, Tool};
use crate::sandbox::{Checkout, Hosts, SandboxPaths};
use crate::settings::{Declaration, Project, Settings, keys};
use crate::store::Store;
use crate::tool::{TimeLimits, ToolContext};
use crate::workspace::Globs;

#[derive(Clone)]
pub(super) struct Toolkit {
    /// With those that the extensions declare.
    pub settings: Settings,
    pub context: Arc<ToolContext>,
    pub extensions: Extensions,
    pub hooks: Vec<Arc<dyn Hook>>,
    pub services: Arc<EngineServices>,
    pub wishes: Wishes,
    /// The files of the checks that the model is meant to change.
    pub may_change: Globs,
    places: SandboxPaths,
    interpreter: Arc<OnceLock<Arc<dyn Tool>>>,
    pub proxies: Proxies,
    unused_hosts_warning: Option<String>,
    _heritage: Arc<(Extensions, Settings)>,
    project: Project,
    draft: Option<DraftRoot>,
    /// That of the extensions; 0 where there are none.
    pub generation: u64,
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
        let draft = site.draft.as_ref().map(|draft| DraftRoot {
            root: site.workspace.root().to_owned(),
            view: if let Checkout::Covered(view) = draft.checkout() { Some(view) } else { None },
        });
        let search = search(request, &project, settings, draft.as_ref());
        let (generation, (extensions, settings)) = match request.lineage.heritage.upgrade() {
            Some(heritage) => (generation_of(&heritage.0, &project), (*heritage).clone()),
            None => {
                let mut extensions = Extensions::load(&crate::engine::HOSTS, &search, Freshness::Cached)?;
                let generation = generation_of(&extensions, &project);
                if generation.is_some_and(|it| super::HOSTS.is_newer_generation(it)) {
                    extensions = Extensions::load(&crate::engine::HOSTS, &search, Freshness::Fresh)?;
                }
                extensions.require(&settings.get(keys::EXTENSIONS_REQUIRED).unwrap_or_default())?;
                let declared = extensions.declarations(&project.root);
                let settings = if declared.is_empty() { settings.clone() } else { load(declared)? };
                (generation, (extensions, settings))
            }
        };
        let generation = generation.unwrap_or(0);
        let redactor = engine.turn_redactor(request, site, &settings);
        let services = Arc::new(EngineServices::new(engine, request, &site.workspace, &settings, redactor.clone()));
        services.bequeath(|child| child.lineage.redactor = Some(redactor.clone()));
        services.bequeath(|child| child.lineage.draft = site.draft.clone());
        services.note_situation(json!({"flags": extensions.flag_values(&request.flags)?}));
        let hooks = extensions.hooks(&(services.clone() as _));
        let heritage = hand_down(&extensions, &settings, &services);

        let level = sandbox::level(request, site, &settings);
        let hosts = request.listed_hosts(&settings)?;
        services.bequeath(|child| {
            child.hosts = hosts.clone();
            child.host_ceiling = Some(hosts.clone());
        });
        let proxies = Proxies::new(&hosts, &hooks);
        let mut places = SandboxPaths { hosts, ..engine.places(site, &settings)? };
        places.shown.extend(extensions.folders());
        let limit = |key| settings.get(key).unwrap_or(std::time::Duration::MAX);
        let context = ToolContext::new(
            site.workspace.clone(),
            sandbox::sandbox(level, places.clone(), &settings, proxies.at(level)),
            redactor,
            TimeLimits { command: limit(keys::COMMAND_TIMEOUT), check: limit(keys::CHECK_TIMEOUT) },
        );
        let protected = protection::protected(request, &settings, &engine.workspace)?;
        services.bequeath(|child| {
            child.protect.clear();
            child.lineage.protected = protected.clone();
        });
        context.protect(protected);
        guard_files(&context, &hooks);
        let _ = services.context.set(Arc::downgrade(&context));

        let toolkit = Self {
            settings,
            context,
            extensions,
            hooks,
            services,
            wishes: Wishes::of(request),
            may_change: protection::may_change(request, &engine.workspace)?,
            places,
            interpreter: Arc::default(),
            proxies,
            unused_hosts_warning: network::unused_flag_warning(request, level),
            _heritage: heritage,
            project,
            draft,
            generation,
        };
        toolkit.check_names(request).map(|()| toolkit)
    }

    pub fn current_generation(&self) -> Option<u64> {
        generation_of(&self.extensions, &self.project)
    }

    /// Fails if an extension that this has no longer loads. Guards of files and of the network stay as they are.
    pub fn reloaded(&self, generation: u64, request: &TurnRequest) -> Result<Self> {
        let freshness = if super::HOSTS.is_newer_generation(generation) || self.draft.is_some() {
            Freshness::Fresh
        } else {
            Freshness::Cached
        };
        let extensions = Extensions::load(
            &crate::engine::HOSTS,
            &search(request, &self.project, &self.settings, self.draft.as_ref()),
            freshness,
        )?;
        let had = |path| self.extensions.loaded.iter().any(|it| it.source.path == path);
        if let Some(failure) = extensions.failures.iter().find(|failure| had(failure.source.path.clone())) {
            return Err(Error::new(Kind::Extension, failure.to_string()));
        }
        extensions.require(&self.settings.get(keys::EXTENSIONS_REQUIRED).unwrap_or_default())?;
        extensions.flag_values(&request.flags)?;
        let hooks = extensions.hooks(&(self.services.clone() as _));
        let heritage = hand_down(&extensions, &self.settings, &self.services);
        Ok(Self { extensions, hooks, _heritage: heritage, generation, ..self.clone() })
    }

    pub fn level(&self) -> Level {
        self.context.sandbox().policy().level()
    }

    /// The turn's own at another level, with the same folders and the same filters.
    pub fn sandbox_at(&self, level: Level) -> Sandbox {
        sandbox::sandbox(level, self.places.clone(), &self.settings, self.proxies.at(level))
    }

    pub fn hosts(&self) -> &Hosts {
        &self.places.hosts
    }

    pub fn has_network_filter(&self) -> bool {
        self.hooks.iter().any(|hook| hook.guards_network())
    }

    /// The turn has one, whose variables outlast a reload.
    pub fn interpreter(&self) -> Arc<dyn Tool> {
        let make = || {
            let search = Search { draft: self.draft.as_ref(), ..Search::new(&[], &self.project, &self.settings) };
            let tool = Interpreter::new(self.context.clone(), self.services.clone(), search.host_env());
            Arc::new(tool) as Arc<dyn Tool>
        };
        self.interpreter.get_or_init(make).clone()
    }

    /// What was ignored or did not load, and what does not hold at this level.
    pub fn warnings(&self) -> Vec<String> {
        let advisory = (self.level() == Level::All && self.has_network_filter())
            .then(|| "at --allow all, network filters are advisory: a command can go round their proxy".to_owned());
        let of_network = advisory.into_iter().chain(self.unused_hosts_warning.clone());
        self.settings.warnings().iter().cloned().chain(self.extensions.warnings()).chain(of_network).collect()
    }
}

fn search<'a>(
    request: &'a TurnRequest,
    project: &'a Project,
    settings: &'a Settings,
    draft: Option<&'a DraftRoot>,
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
