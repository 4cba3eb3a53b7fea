//! What a turn's tools work with: its sandbox, its extensions with their hooks, and its services.

use std::sync::{Arc, OnceLock};

use super::config::TurnConfig;
use super::extensions::{ExtensionLoader, LoadedExtensions};
use super::input::RunTurn;
use super::model_opener::ModelOpener;
use super::network::Proxies;
use super::sandbox;
use super::services::{ServedSession, TurnServices};
use super::workspace::TurnWorkspace;
use crate::app::{OfferedTools, Vis};
use crate::ext::claude::{Subagent, TurnHook};
use crate::ext::python::Interpreter;
use crate::ext::{Extensions, runtime};
use crate::process::Sandbox;
use crate::protocol::{Blocked, Hook, Level, Result, Services, Tool};
use crate::sandbox::{Environment, SandboxPaths};
use crate::secret::Redactor;
use crate::settings::Settings;
use crate::tool::ToolContext;
use crate::workspace::SecretFiles;

pub(super) struct TurnTools {
    pub vis: Vis,
    pub config: Arc<TurnConfig>,
    pub workspace: TurnWorkspace,
    /// With those that the extensions declare.
    pub settings: Settings,
    /// As the turn began with them. Guards of files and of the network stay these, also after a reload.
    pub extensions: ExtensionSet,
    pub context: Arc<ToolContext>,
    pub services: Arc<TurnServices>,
    pub proxies: Proxies,
    pub client_tools: OfferedTools,
    /// For the project's `.claude`. A reload keeps it, since the model may have written other rules.
    project_hook: Option<Arc<dyn Hook>>,
    paths: SandboxPaths,
    environment: Arc<Environment>,
    interpreter: OnceLock<Arc<dyn Tool>>,
    _log_redactor: Option<Arc<Redactor>>,
}

/// Extensions with their hooks for one turn. A reload makes another set.
#[derive(Clone)]
pub(super) struct ExtensionSet {
    pub all: Extensions,
    pub hooks: Vec<Arc<dyn Hook>>,
    /// The reload generation that they were loaded at, or None with no extensions.
    pub generation: Option<u64>,
}

impl TurnTools {
    /// `session` is None outside one, as for `vis ext call`.
    pub fn new(
        vis: &Vis,
        config: Arc<TurnConfig>,
        workspace: TurnWorkspace,
        LoadedExtensions { extensions, settings, generation }: LoadedExtensions,
        session: Option<ServedSession>,
        run_turn: RunTurn,
    ) -> Result<Self> {
        extensions.flag_values(&config.extensions.flags)?;
        let redactor = config.origin.inherited.redactor.clone().unwrap_or_else(|| vis.redactor_with(&settings));
        if workspace.draft.is_some() {
            let on_disk = workspace.on_disk();
            redactor.watch(on_disk.root(), Box::new(SecretFiles::new(on_disk.clone())));
        }
        let log_redactor = vis.share_with_log(&redactor);
        let client_tools = session.as_ref().map(|session| vis.client_tools().offered_in(&session.id));
        let services = TurnServices::new(vis, &config, &workspace, &settings, &redactor, session, run_turn);
        let mut hooks = extensions.hooks(&(services.clone() as _));

        let access = &config.access;
        let proxies = Proxies::new(&access.hosts, &hooks);
        let mut paths = sandbox::paths(vis, access, &workspace);
        paths.shown.extend(extensions.folders());
        paths.shown.extend(config.origin.inherited.instructions.clone());
        let environment = sandbox::environment(&config, &settings);
        let sandbox = Sandbox::new(access.level, paths.clone(), environment.clone(), proxies.at(access.level));
        let context = ToolContext::new(workspace.visible.clone(), sandbox, redactor, config.tools.time_limits);
        context.protect(access.protected.clone());
        let project_hook = extensions.claude.as_ref().and_then(|project| {
            context.redactor.learn(project.secrets());
            TurnHook::open(project, &context, services.clone(), subagent(&config))
        });
        hooks.extend(project_hook.clone());
        guard_files(&context, &hooks);

        Ok(Self {
            vis: vis.clone(),
            config,
            workspace,
            settings,
            extensions: ExtensionSet { all: extensions, hooks, generation },
            context,
            services,
            proxies,
            client_tools: client_tools.unwrap_or_default(),
            project_hook,
            paths,
            environment,
            interpreter: OnceLock::new(),
            _log_redactor: log_redactor,
        })
    }

    pub fn reload(&self, old: &ExtensionSet, generation: u64) -> Result<ExtensionSet> {
        let all = self.loader().reload(&old.all, &self.settings, generation)?;
        let hooks = all.hooks(&self.shared_services()).into_iter().chain(self.project_hook.clone()).collect();
        Ok(ExtensionSet { hooks, all, generation: Some(generation) })
    }

    fn loader(&self) -> ExtensionLoader<'_> {
        ExtensionLoader::new(&self.vis, &self.config, &self.workspace)
    }

    pub fn model_opener<'a>(&'a self, extensions: &'a ExtensionSet) -> ModelOpener<'a> {
        ModelOpener {
            vis: &self.vis,
            config: &self.config,
            settings: &self.settings,
            redactor: &self.context.redactor,
            extensions: &extensions.all,
            services: self.shared_services(),
        }
    }

    pub fn shared_services(&self) -> Arc<dyn Services> {
        self.services.clone()
    }

    pub fn level(&self) -> Level {
        self.config.access.level
    }

    /// The turn's sandbox at another level, with the same folders and the same filters.
    pub fn sandbox_at(&self, level: Level) -> Sandbox {
        Sandbox::new(level, self.paths.clone(), self.environment.clone(), self.proxies.at(level))
    }

    /// The turn has one, whose variables outlast a reload.
    pub fn interpreter(&self) -> Arc<dyn Tool> {
        let make = || {
            let host_env = self.loader().search(&self.settings).host_env();
            Arc::new(Interpreter::new(self.context.clone(), self.services.clone(), host_env)) as Arc<dyn Tool>
        };
        self.interpreter.get_or_init(make).clone()
    }

    /// What was ignored or did not load, and what does not hold at this level.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.settings.warnings().to_vec();
        warnings.extend(self.extensions.all.warnings());
        if self.level() == Level::All && self.extensions.has_network_filter() {
            warnings.push("at --allow all, network filters are advisory: a command can go round their proxy".into());
        }
        warnings.extend(self.config.warnings.clone());
        warnings
    }
}

/// The tools hold the services, which hold the tools in use. Nothing of the turn would be freed without this.
impl Drop for TurnTools {
    fn drop(&mut self) {
        self.services.set_tools(None);
    }
}

impl ExtensionSet {
    pub fn has_network_filter(&self) -> bool {
        self.hooks.iter().any(|hook| hook.guards_network())
    }
}

fn subagent(config: &TurnConfig) -> Option<Subagent> {
    let inherited = &config.origin.inherited;
    let name = config.agent_name.clone().filter(|_| inherited.depth > 0)?;
    Some(Subagent { name, parent_session_id: inherited.parent_session_id.clone() })
}

fn guard_files(context: &ToolContext, hooks: &[Arc<dyn Hook>]) {
    let guards: Vec<_> = hooks.iter().filter(|hook| hook.guards_files()).cloned().collect();
    if guards.is_empty() {
        return;
    }
    let _ = context.guard.set(Box::new(move |path, is_write| {
        guards.iter().cloned().try_for_each(|guard| {
            let path = path.to_owned();
            runtime::wait_for(async move { guard.guard_file(&path, is_write).await }).map_err(|Blocked(why)| why)
        })
    }));
}
