//! The reference of all that vis and its extensions offer, made from declarations alone.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::schema_text::signature;
use super::{Extension, Extensions, Registration, Tag, ToolDeclaration};
use crate::protocol::{Error, Kind, Level, Result};

/// The name that vis's own tools are listed under.
pub const BUILT_IN: &str = "built-in";

/// In an order that depends on names alone.
pub struct Catalog {
    /// The name and description of each extension.
    pub extensions: Vec<(String, String)>,
    pub entries: Vec<CatalogEntry>,
}

/// One thing that vis or an extension offers.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CatalogEntry {
    #[serde(flatten)]
    pub described: Described,
    /// The public name.
    pub name: String,
    pub extension: String,
    pub description: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Described {
    Tool {
        tag: Tag,
        /// The least `--allow` at which it is offered.
        level: Level,
        signature: String,
        input_schema: Value,
        output_schema: Option<Value>,
    },
    Command {
        /// What follows the name.
        usage: String,
    },
    Setting {
        /// The values that it takes, and its default.
        schema: Value,
        scopes: Vec<String>,
        is_secret: bool,
    },
    Flag {
        /// Else it is true or false.
        takes_text: bool,
    },
    Hook {},
    Provider {},
    Agent {},
    /// A deny rule, or a file of instructions.
    Rule {},
}

impl Catalog {
    pub fn new(built_in: &[ToolDeclaration], extensions: &Extensions) -> Self {
        let mut entries: Vec<_> = extensions.tools().filter(|(_, tool)| !tool.is_hidden).map(hosted_tool).collect();
        let mut add = |owner: &Extension, name: &str, description: &str, described| {
            entries.push(CatalogEntry::new(owner.name(), name, description, described));
        };
        for (owner, command) in extensions.commands() {
            add(owner, &command.name, &command.description, Described::Command { usage: command.usage.clone() });
        }
        for (owner, setting) in extensions.winners(|owner| &owner.registration.settings, |setting| &setting.key) {
            let (schema, scopes, is_secret) = (setting.schema.clone(), setting.scopes.clone(), setting.is_secret);
            add(owner, &setting.key, &setting.description, Described::Setting { schema, scopes, is_secret });
        }
        for (owner, flag) in extensions.winners(|owner| &owner.registration.flags, |flag| &flag.name) {
            add(owner, &flag.name, &flag.description, Described::Flag { takes_text: flag.takes_text });
        }
        for owner in &extensions.loaded {
            let Registration { hooks, agents, rules, .. } = &*owner.registration;
            for (all, kind) in [(hooks, Described::Hook {}), (agents, Described::Agent {}), (rules, Described::Rule {})]
            {
                all.iter().for_each(|it| add(owner, &it.name, &it.description, kind.clone()));
            }
        }
        for (owner, provider) in extensions.providers() {
            add(owner, &provider.name, &provider.description, Described::Provider {});
        }
        entries.sort_by(|one, other| one.sort_key().cmp(&other.sort_key()));
        // The sandbox holds vis's own tools, so they are offered at every level.
        entries.splice(..0, built_in.iter().map(|declared| tool(BUILT_IN, declared, Level::Read)));

        let described = extensions.loaded.iter().map(|it| (it.name().to_owned(), it.registration.description.clone()));
        let mut extensions: Vec<_> = described.collect();
        extensions.sort();
        extensions.insert(0, (BUILT_IN.into(), String::new()));
        Self { extensions, entries }
    }

    /// The part about one extension, or about one of the things that they offer.
    pub fn narrowed_to(mut self, name: &str) -> Result<Self> {
        let names = self.extensions.iter().map(|(name, _)| name).chain(self.entries.iter().map(|entry| &entry.name));
        let likeness = |other: &&String| (1000.0 * strsim::jaro_winkler(&format!("{name:.100}"), other)) as u32;
        let nearest = names.max_by_key(likeness).cloned().unwrap_or_default();
        let bare = name.trim_start_matches('/');
        self.entries.retain(|entry| entry.extension == name || entry.name == bare);
        self.extensions.retain(|(own, _)| own == name || self.entries.iter().any(|entry| entry.extension == *own));
        if self.extensions.is_empty() {
            return Err(Error::new(Kind::NotFound, format!("no extension, tool or command is named `{name}`"))
                .with_hint(format!("did you mean `{nearest}`? `vis ext list` shows the extensions")));
        }
        Ok(self)
    }
}

impl CatalogEntry {
    fn new(extension: &str, name: &str, description: &str, described: Described) -> Self {
        Self { described, name: name.into(), extension: extension.into(), description: description.trim().into() }
    }

    fn sort_key(&self) -> (&str, u8, &str) {
        let kind = match self.described {
            Described::Tool { .. } => 0,
            Described::Command { .. } => 1,
            Described::Setting { .. } => 2,
            Described::Flag { .. } => 3,
            Described::Hook {} => 4,
            Described::Provider {} => 5,
            Described::Agent {} => 6,
            Described::Rule {} => 7,
        };
        (&self.extension, kind, &self.name)
    }
}

fn hosted_tool((owner, declared): (&std::sync::Arc<Extension>, &ToolDeclaration)) -> CatalogEntry {
    tool(owner.name(), declared, declared.tag.level())
}

fn tool(extension: &str, declared: &ToolDeclaration, level: Level) -> CatalogEntry {
    let ToolDeclaration { name, description, tag, input_schema, output_schema, signature: own, .. } = declared.clone();
    let signature = own.unwrap_or_else(|| signature(&name, &input_schema, output_schema.as_ref()));
    let described = Described::Tool { tag, level, signature, input_schema, output_schema };
    CatalogEntry::new(extension, &name, &description, described)
}
