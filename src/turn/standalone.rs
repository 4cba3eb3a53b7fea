//! A turn's tools and extensions without a turn: for `vis ext call`, for a session between its turns, and for tasks of hosts.

use std::sync::Arc;

use serde_json::Value;

use super::config::TurnConfig;
use super::extensions::{ExtensionLoader, current_generation};
use super::input::TurnOrigin;
use super::options::TurnOptions;
use super::services::{ServedSession, TurnServices};
use super::submit::run_unobserved;
use super::tools::TurnTools;
use super::workspace::TurnWorkspace;
use super::{network, selection};
use crate::app::{SettingsOwners, Vis, block_on};
use crate::ext::python::Interpreter;
use crate::ext::{Ecosystem, Extension, Extensions, HostTask, Registration};
use crate::protocol::{Call, Cancel, Error, EventBody, Kind, Preparation, Result, Services, ToolOutput, new_id};
use crate::secret::Redactor;
use crate::session::Sessions;
use crate::settings::{Scope, Settings};
use crate::tool::ALL_TOOLS;

/// vis's own tools that `ALL_TOOLS` leaves out.
const OTHER_TOOLS: [&str; 3] = [Interpreter::NAME, "notes", "ideas"];

/// With the extensions that a turn with these options would have.
fn tools(vis: &Vis, options: &TurnOptions, origin: &TurnOrigin, session: Option<ServedSession>) -> Result<TurnTools> {
    let load = |declared| vis.settings(declared, Scope::Environment, &SettingsOwners::default());
    let settings = load(Vec::new())?;
    let config = Arc::new(TurnConfig::without_turn(vis, options, origin, &settings)?);
    let workspace = TurnWorkspace::checkout(vis);
    let loader = ExtensionLoader::new(vis, &config, &workspace);
    let loaded = match &origin.inherited.extensions {
        Some(of_parent) => loader.inherit(of_parent),
        None => loader.load(settings, load)?,
    };
    TurnTools::new(vis, config, workspace, loaded, session, run_unobserved)
}

/// Runs one tool with no model and no session, on the path that a turn's calls take. A name may leave out what comes
/// before its dot. Gives the tool's whole name too.
pub fn call_tool(
    vis: &Vis,
    name: &str,
    input: Value,
    options: &TurnOptions,
    origin: &TurnOrigin,
    cancel: &Cancel,
) -> Result<(String, ToolOutput)> {
    let tools = tools(vis, options, origin, None)?;
    let every_tool: Vec<_> = ALL_TOOLS.into_iter().chain(OTHER_TOOLS).chain(["*"]).map(String::from).collect();
    let selection = selection::activate(&tools, &tools.extensions, Some(&every_tool), &Preparation::default(), None);
    let warn = |warning: &String| tools.services.report(EventBody::notice("warning", warning));
    tools.warnings().iter().chain(&selection.warnings).for_each(warn);

    let name = whole_name(name, &tools.extensions.all)?;
    let output = block_on(selection.dispatcher.dispatch(&name, input, &Call::new(&new_id(), cancel)));
    tools.services.close_views();
    let warnings = tools.context.finish().warnings;
    let denied = network::denial_warning(&tools.proxies.denied(&tools.context.redactor));
    warnings.iter().chain(&denied).for_each(warn);
    cancel.check()?;
    Ok((name, output?))
}

fn whole_name(given: &str, extensions: &Extensions) -> Result<String> {
    let names: Vec<_> =
        extensions.tools().map(|(_, tool)| tool.name.as_str()).chain(ALL_TOOLS).chain(OTHER_TOOLS).collect();
    let endings: Vec<_> = names.iter().copied().filter(|name| name.ends_with(&format!(".{given}"))).collect();
    match endings[..] {
        _ if names.contains(&given) => Ok(given.into()),
        [only] => Ok(only.into()),
        [] => Err(Error::new(Kind::NotFound, format!("there is no tool named `{given}`"))
            .with_hint("`vis ext catalog` shows them all")),
        _ => Err(Error::new(Kind::Ambiguous, format!("`{given}` may be any of {}", endings.join(", ")))
            .with_hint("give the whole name")),
    }
}

/// A session's extensions between its turns: their commands, keys and panels.
pub struct SessionExtensions(TurnTools);

impl SessionExtensions {
    pub fn load(vis: &Vis, session_id: &str, options: &TurnOptions, origin: &TurnOrigin) -> Result<Self> {
        let session = ServedSession { id: session_id.into(), sessions: Sessions::in_store(vis, vis.store()?) };
        let tools = tools(vis, options, origin, Some(session))?;
        selection::activate(
            &tools,
            &tools.extensions,
            tools.config.tools.list.as_deref(),
            &Preparation::default(),
            None,
        );
        Ok(Self(tools))
    }

    pub fn all(&self) -> &Extensions {
        &self.0.extensions.all
    }

    /// Whether a reload has come since these were loaded.
    pub fn are_outdated(&self) -> bool {
        current_generation(&self.0.vis, self.all()) != self.0.extensions.generation
    }

    /// The commands and shortcuts that pi's extensions have by now.
    pub fn registered_by_pi(&self) -> Registration {
        let mut all = Registration::default();
        let live = self.all().first_of_pi().and_then(|first| self.run(first, HostTask::Registered).ok());
        if let Some(live) = live.and_then(|live| serde_json::from_value(live).ok()) {
            return live;
        }
        for extension in self.all().loaded.iter().filter(|it| it.source.ecosystem == Ecosystem::Pi) {
            all.commands.extend(extension.registration.commands.clone());
            all.shortcuts.extend(extension.registration.shortcuts.clone());
        }
        all
    }

    /// Each command's name and description.
    pub fn commands(&self) -> Vec<(String, String)> {
        let late = self.registered_by_pi().commands;
        let late = late.iter().filter(|late| self.all().commands().all(|(_, it)| it.name != late.name));
        let all = self.all().commands().map(|(_, command)| command).chain(late);
        all.map(|command| (command.name.clone(), command.description.clone())).collect()
    }

    pub fn redactor(&self) -> &Redactor {
        &self.0.context.redactor
    }

    pub fn run(&self, owner: &Extension, task: HostTask) -> Result<Value> {
        block_on(owner.run_task(task, &self.0.shared_services())).map_err(|error| self.redactor().error(error))
    }
}

/// For a task that needs neither a session nor tools.
pub fn run_host_task(
    vis: &Vis,
    origin: &TurnOrigin,
    settings: &Settings,
    owner: &Extension,
    task: HostTask,
) -> Result<Value> {
    let config = Arc::new(TurnConfig::without_turn(vis, &TurnOptions::default(), origin, settings)?);
    let (workspace, redactor) = (TurnWorkspace::checkout(vis), vis.redactor_with(settings));
    let services = TurnServices::new(vis, &config, &workspace, settings, &redactor, None, run_unobserved);
    let outcome = block_on(owner.run_task(task, &(services.clone() as _)));
    services.close_views();
    outcome.map_err(|error| redactor.error(error))
}
