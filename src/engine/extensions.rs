//! Extensions outside of a turn: listing, describing, calling, installing and removing them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::services::Served;
use super::tools::Toolkit;
use super::{Engine, TurnRequest, block_on};
use crate::ext::{Catalog, Extensions, Freshness, Installed, Origin, Search, Shelf, Source, Tag, ToolDeclaration};
use crate::protocol::{Call, Cancel, Error, EventBody, Kind, Level, Result, ToolOutput, new_id};
use crate::settings::Settings;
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
        let declare = |name| {
            let (spec, is_read_only) = tool::describe(name)?;
            let tag = if is_read_only { Tag::Observation } else { Tag::Mutation };
            let (name, description, input_schema) = (spec.name, spec.description, spec.input_schema);
            Some(ToolDeclaration { name, description, input_schema, tag, ..ToolDeclaration::default() })
        };
        Catalog::new(&ALL_TOOLS.into_iter().filter_map(declare).collect::<Vec<_>>(), &self.extensions)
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
    pub(super) fn load_extensions(
        &self,
        given: &[PathBuf],
        last: Origin,
        settings: &Settings,
        freshness: Freshness,
    ) -> Result<Extensions> {
        Extensions::load(&Search { given, project: &self.project(), settings, last }, freshness)
    }

    pub fn survey(&self, survey: &Survey) -> Result<Surveyed> {
        let settings = self.settings()?;
        let mut extensions = self.load_extensions(survey.given, survey.last, &settings, survey.freshness)?;
        extensions.notes.extend_from_slice(settings.warnings());
        // What is required may well be among the places that are left out.
        let required = if survey.last == Origin::User { settings.names("extensions.required") } else { Vec::new() };
        Ok(Surveyed { extensions, required })
    }

    /// Runs one tool with no model and no session, on the path that a turn's calls take. A name may
    /// leave out what comes before its dot. Gives the tool's whole name too.
    pub fn call_tool(
        &self,
        (name, input): (&str, Value),
        (given, allow): (&[PathBuf], Option<Level>),
        cancel: &Cancel,
        show: fn(EventBody),
    ) -> Result<(String, ToolOutput)> {
        let settings = self.settings()?;
        let request = TurnRequest { extensions: given.to_vec(), allow, ..TurnRequest::default() };
        let toolkit = Toolkit::new(self, &request, &self.own_site(), &settings)?;
        toolkit.services.serve(Served::Shell(Box::new(show)), cancel);
        let everything: Vec<_> = ALL_TOOLS.into_iter().chain(["*"]).map(String::from).collect();
        let selection = toolkit.select(Some(&everything), &[]);
        let warn = |warning: &String| show(EventBody::notice("warning", warning));
        settings.warnings().iter().chain(&toolkit.extensions.warnings()).chain(&selection.warnings).for_each(warn);
        let name = whole_name(name, &toolkit.extensions)?;
        let output =
            block_on(selection.dispatcher.dispatch(&name, input, &Call { id: &new_id(), block: None, cancel }));
        toolkit.context.finish().warnings.iter().for_each(warn);
        cancel.check().and(output).map(|output| (name, output))
    }

    /// Into the user's folder, or the project's.
    pub fn install_extension(&self, source: &str, origin: Origin) -> Result<Installed> {
        let (project, settings) = (self.project(), self.settings()?);
        let search = Search { given: &[], project: &project, settings: &settings, last: Origin::Flag };
        Shelf::new(&project, origin).install(source, &search)
    }

    pub fn remove_extension(&self, name: &str, origin: Origin) -> Result<Installed> {
        Shelf::new(&self.project(), origin).remove(name)?.ok_or_else(|| {
            let scope = if origin == Origin::User { "global" } else { "project" };
            Error::new(Kind::NotFound, format!("vis has installed no extension `{name}` in the {scope} scope"))
                .with_hint("try the other --scope; what you put there yourself, `vis ext list` shows the path of")
        })
    }
}

fn whole_name(given: &str, extensions: &Extensions) -> Result<String> {
    let names: Vec<_> = extensions.tools().map(|(_, tool)| tool.name.as_str()).chain(ALL_TOOLS).collect();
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
