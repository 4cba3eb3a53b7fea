//! Extensions outside of a turn: listing, describing, calling, installing and removing them.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::services::EngineServices;
use super::tools::Toolkit;
use super::{Engine, TurnRequest, block_on};
use crate::ext::python::Interpreter;
use crate::ext::{
    Catalog, Ecosystem, Extension, Extensions, Freshness, HostTask, InstallFolder, Installed, Origin, Search, Source,
    Tag, ToolDeclaration,
};
use crate::protocol::{Call, Cancel, Error, EventBody, Kind, Result, Services, ToolOutput, ToolSpec, new_id};
use crate::settings::{Settings, keys};
use crate::tool::{self, ALL_TOOLS};

/// Which extensions to look at.
pub struct Survey<'a> {
    /// By `-e`.
    pub given: &'a [PathBuf],
    /// Places that come after this are left out.
    pub last: Origin,
    pub freshness: Freshness,
}

/// An extension, and whether it loads.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ExtensionRow {
    #[serde(flatten)]
    pub source: Source,
    pub description: String,
    pub tools: usize,
    pub commands: usize,
    pub hooks: usize,
    /// Why it does not load; null if it does.
    pub error: Option<String>,
}

/// What a survey found.
pub struct Surveyed {
    pub extensions: Extensions,
    required: Vec<String>,
}

impl Surveyed {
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
                error: None,
            }
        });
        let failed = self.extensions.failures.iter().map(|failure| {
            let (source, error) = (failure.source.clone(), Some(failure.cause.clone()));
            ExtensionRow { source, description: String::new(), tools: 0, commands: 0, hooks: 0, error }
        });
        loaded.chain(failed).collect()
    }
}

impl Engine {
    pub fn survey(&self, survey: &Survey) -> Result<Surveyed> {
        let (project, settings) = (self.project(), self.settings_declaring(Vec::new())?);
        let search = Search { last: survey.last, ..Search::new(survey.given, &project, &settings) };
        let mut extensions = Extensions::load(&crate::engine::HOSTS, &search, survey.freshness)?;
        let declared = if settings.has_unknown_key() { extensions.declarations(&project.root) } else { Vec::new() };
        let settings = if declared.is_empty() { settings } else { self.settings_declaring(declared)? };
        let doubts = extensions
            .loaded
            .iter()
            .flat_map(|it| it.registration.warnings.iter().map(|doubt| format!("`{}` {doubt}", it.name())));
        extensions.notes.extend(doubts.chain(settings.warnings().iter().cloned()).collect::<Vec<_>>());
        // What is required may well be among the places that are left out.
        let required = if survey.last == Origin::User {
            settings.get(keys::EXTENSIONS_REQUIRED).unwrap_or_default()
        } else {
            Vec::new()
        };
        Ok(Surveyed { extensions, required })
    }

    /// Runs one tool with no model and no session, on the path that a turn's calls take. A name may
    /// leave out what comes before its dot. Gives the tool's whole name too.
    pub fn call_tool(
        &self,
        name: &str,
        input: Value,
        request: TurnRequest,
        cancel: &Cancel,
    ) -> Result<(String, ToolOutput)> {
        let request = TurnRequest { channel: "cli".into(), console: self.console.clone(), ..request };
        let load = |declared| self.settings_declaring(declared);
        let toolkit = Toolkit::new(self, &request, &self.own_site(), &load(Vec::new())?, load)?;
        let everything: Vec<_> =
            ALL_TOOLS.into_iter().chain([Interpreter::NAME, "notes", "ideas", "*"]).map(String::from).collect();
        let selection = toolkit.select(Some(&everything), &Default::default());
        let warn = |warning: &String| toolkit.services.report(EventBody::notice("warning", warning));
        toolkit.warnings().iter().chain(&selection.warnings).for_each(warn);
        let name = whole_name(name, &toolkit.extensions)?;
        let output = block_on(selection.dispatcher.dispatch(&name, input, &Call::new(&new_id(), cancel)));
        toolkit.services.close_views();
        toolkit.context.finish().warnings.iter().for_each(warn);
        if let Some(warning) = super::network::denial_warning(&toolkit.proxies.denied(&toolkit.context.redactor)) {
            warn(&warning);
        }
        cancel.check().and(output).map(|output| (name, output))
    }

    /// Into the user's folder, or the project's.
    pub fn install_extension(&self, source: &str, origin: Origin) -> Result<Installed> {
        let (project, settings) = (self.project(), self.settings_declaring(Vec::new())?);
        InstallFolder::new(&project, origin).install(source, &Search::new(&[], &project, &settings))
    }

    pub fn new_extension(&self, name: &str, origin: Origin) -> Result<Installed> {
        InstallFolder::new(&self.project(), origin).scaffold(name, &self.project())
    }

    /// Outside a turn, and so with no tools.
    pub(super) fn run_task(&self, owner: &Extension, task: HostTask, settings: &Settings) -> Result<Value> {
        let request = TurnRequest { channel: "cli".into(), console: self.console.clone(), ..TurnRequest::default() };
        let redactor = self.redactor_with(settings);
        let services = Arc::new(EngineServices::new(self, &request, &self.workspace, settings, redactor.clone()));
        let outcome = block_on(owner.run_task(task, &(services.clone() as _)));
        services.close_views();
        outcome.map_err(|error| redactor.error(error))
    }

    pub fn remove_extension(&self, name: &str, origin: Origin) -> Result<Installed> {
        InstallFolder::new(&self.project(), origin).remove(name)?.ok_or_else(|| {
            let scope = if origin == Origin::User { "global" } else { "project" };
            Error::new(Kind::NotFound, format!("vis has installed no extension `{name}` in the {scope} scope"))
                .with_hint("try the other --scope; what you put there yourself, `vis ext list` shows the path of")
        })
    }
}

fn whole_name(given: &str, extensions: &Extensions) -> Result<String> {
    let names: Vec<_> = extensions
        .tools()
        .map(|(_, tool)| tool.name.as_str())
        .chain(ALL_TOOLS)
        .chain([Interpreter::NAME, "notes", "ideas"])
        .collect();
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
