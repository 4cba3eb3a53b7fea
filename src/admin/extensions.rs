//! Extensions outside of a turn: listing, reloading, installing and removing them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::app::{SettingsOwners, Vis};
use crate::ext::claude::ClaudeScope;
use crate::ext::python::{Interpreter, script_tools};
use crate::ext::{
    Catalog, Ecosystem, ExtensionSearch, Extensions, Freshness, HostTask, InstallFolder, Installed, NamedServer,
    Origin, Source, Tag, ToolDeclaration, runtime,
};
use crate::notebook::{self, Notebook};
use crate::protocol::{Error, Kind, Result, ToolSpec};
use crate::session::{self, Fork, SessionHandle};
use crate::settings::{Scope, keys};
use crate::tool::{self, ALL_TOOLS};
use crate::turn::{self, TurnOrigin};

/// An extension, and whether it loads.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ExtensionRow {
    #[serde(flatten)]
    pub source: Source,
    pub description: String,
    pub tools: usize,
    pub commands: usize,
    pub hooks: usize,
    pub agents: usize,
    pub rules: usize,
    /// Why it does not load; null if it does.
    pub error: Option<String>,
}

/// The extensions that were found, loaded or not.
pub struct Inventory {
    pub extensions: Extensions,
    required: Vec<String>,
}

impl Inventory {
    /// `given` are those of `-e`. The places that come after `last` are left out.
    pub fn load(vis: &Vis, given: &[PathBuf], last: Origin, freshness: Freshness) -> Result<Self> {
        let (project, mut settings) = (vis.project(), vis.core_settings()?);
        let claude = Some(ClaudeScope::All(vis.workspace()));
        let search = ExtensionSearch { last, claude, ..ExtensionSearch::new(given, &project, &settings) };
        let mut extensions = Extensions::load(vis.hosts(), &search, freshness)?;
        if settings.has_unknown_key() {
            let declared = extensions.declarations(&project.root);
            settings = vis.settings(declared, Scope::Environment, &SettingsOwners::default())?;
        }
        for extension in &extensions.loaded {
            let warnings = extension.registration.warnings.iter();
            extensions.notes.extend(warnings.map(|warning| format!("`{}` {warning}", extension.name())));
        }
        extensions.notes.extend_from_slice(settings.warnings());
        // What is required may well be among the places that are left out.
        let required = settings.get(keys::EXTENSIONS_REQUIRED).filter(|_| last == Origin::User).unwrap_or_default();
        Ok(Self { extensions, required })
    }

    /// Fails where a turn would.
    pub fn require(&self) -> Result<()> {
        self.extensions.require(&self.required)
    }

    /// Fails if any extension does not load.
    pub fn require_all(&self) -> Result<()> {
        self.require()?;
        let causes: Vec<_> = self.extensions.failures.iter().map(ToString::to_string).collect();
        if causes.is_empty() { Ok(()) } else { Err(Error::new(Kind::Extension, causes.join("\n"))) }
    }

    pub fn catalog(&self) -> Catalog {
        let declare = |(spec, is_read_only): (ToolSpec, bool)| {
            let tag = if is_read_only { Tag::Observation } else { Tag::Mutation };
            let (name, description, input_schema) = (spec.name, spec.description, spec.input_schema);
            ToolDeclaration { name, description, input_schema, tag, ..ToolDeclaration::default() }
        };
        let python = self.extensions.has(Ecosystem::Python).then(|| (Interpreter::describe(), false));
        Catalog::new(
            &ALL_TOOLS.into_iter().filter_map(tool::describe).chain(python).map(declare).collect::<Vec<_>>(),
            &self.extensions,
        )
    }

    pub fn rows(&self) -> Vec<ExtensionRow> {
        let loaded = self.extensions.loaded.iter().map(|extension| {
            let declared = &extension.registration;
            ExtensionRow {
                source: Source { name: declared.name.clone(), ..extension.source.clone() },
                description: declared.description.clone(),
                tools: declared.tools.iter().filter(|tool| !tool.is_hidden).count(),
                commands: declared.commands.len(),
                hooks: declared.hooks.len(),
                agents: declared.agents.len(),
                rules: declared.rules.len(),
                error: None,
            }
        });
        let failed = self.extensions.failures.iter().map(|failure| {
            let (source, error) = (failure.source.clone(), Some(failure.cause.clone()));
            ExtensionRow {
                source,
                description: String::new(),
                tools: 0,
                commands: 0,
                hooks: 0,
                agents: 0,
                rules: 0,
                error,
            }
        });
        loaded.chain(failed).collect()
    }
}

/// Has running turns and servers load the extensions anew, if every one of them loads. Gives the new generation.
pub fn reload(vis: &Vis, given: &[PathBuf]) -> Result<(Inventory, u64)> {
    let found = Inventory::load(vis, given, Origin::User, Freshness::Fresh)?;
    found.require_all()?;
    Ok((found, vis.raise_reload_generation()?))
}

/// The MCP server of that name, to log in to or out of.
pub fn server(vis: &Vis, given: &[PathBuf], name: &str) -> Result<NamedServer> {
    NamedServer::find(&ExtensionSearch::new(given, &vis.project(), &vis.core_settings()?), name)
}

/// Into the user's folder, or the project's.
pub fn install(vis: &Vis, source: &str, origin: Origin) -> Result<Installed> {
    let (project, settings) = (vis.project(), vis.core_settings()?);
    InstallFolder::new(&project, origin).install(source, &ExtensionSearch::new(&[], &project, &settings))
}

pub fn scaffold(vis: &Vis, name: &str, origin: Origin) -> Result<Installed> {
    InstallFolder::new(&vis.project(), origin).scaffold(name, &vis.project())
}

pub fn remove(vis: &Vis, name: &str, origin: Origin) -> Result<Installed> {
    InstallFolder::new(&vis.project(), origin).remove(name)?.ok_or_else(|| {
        let scope = if origin == Origin::User { "global" } else { "project" };
        Error::new(Kind::NotFound, format!("vis has installed no extension `{name}` in the {scope} scope"))
            .with_hint("try the other --scope; what you put there yourself, `vis ext list` shows the path of")
    })
}

/// Forks a session, unless a pi extension forbids that.
pub fn fork_session(vis: &Vis, origin: &TurnOrigin, session: &SessionHandle, fork: &Fork) -> Result<SessionHandle> {
    ask_before_fork(vis, origin)?;
    session::fork(session, fork)
}

fn ask_before_fork(vis: &Vis, origin: &TurnOrigin) -> Result<()> {
    let (project, Ok(settings)) = (vis.project(), vis.core_settings()) else { return Ok(()) };
    let search = ExtensionSearch { skips_servers: true, ..ExtensionSearch::new(&[], &project, &settings) };
    let extensions = Extensions::load(vis.hosts(), &search, Freshness::Cached)?;
    let Some(owner) = extensions.first_of_pi() else { return Ok(()) };
    if turn::run_host_task(vis, origin, &settings, owner, HostTask::BeforeFork)?["cancel"] == true {
        return Err(Error::new(Kind::Blocked, "an extension cancelled the fork")
            .with_hint("`vis ext catalog session_before_fork` shows which ones may"));
    }
    Ok(())
}

/// The tools in a folder of the notebook's branch, which from now on counts as `scripts` does.
pub fn discover_tools(
    vis: &Vis,
    branch: Option<&str>,
    folder: &str,
    reloads: bool,
) -> Result<script_tools::Discovered> {
    let (project, settings) = (vis.project(), vis.core_settings()?);
    let host_env = ExtensionSearch::new(&[], &project, &settings).host_env();
    let found = runtime::wait_for(script_tools::discover(vis.branch(branch)?.folder, folder.to_owned(), host_env));
    let found =
        found.map_err(|fault| Error::new(Kind::InvalidInput, format!("the host of the branch's tools {fault}")))?;
    if reloads {
        vis.raise_reload_generation()?;
    }
    Ok(found)
}

/// Installs Python packages for the tools of the notebook's branch.
pub fn add_requirements(vis: &Vis, branch: Option<&str>, packages: &[String]) -> Result<Value> {
    let branch = vis.branch(branch)?;
    Notebook::open(branch.clone())?;
    notebook::add_requirements(&branch, packages, &turn::notebook::python(vis)?)
}
