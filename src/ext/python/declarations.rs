//! What a Python extension declares, as a registration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::contract::{Positions, Symbol};
use super::op_hook::OpHook;
use super::provider_table::DeclaredProvider;
use crate::ext::{CommandDeclaration, NamedDeclaration, Registration, SettingDeclaration, ShortcutDeclaration};
use crate::settings::Settings;

/// What `vis_host/declarations.py` sends.
#[derive(Deserialize)]
pub struct Declared {
    name: String,
    description: String,
    prompt: String,
    /// The docstring of each callback, by its name.
    callbacks: BTreeMap<String, String>,
    symbols: Vec<Symbol>,
    commands: Vec<DeclaredCommand>,
    op_hooks: Vec<OpHook>,
    network_filters: Vec<String>,
    settings: Vec<DeclaredSetting>,
    providers: Vec<DeclaredProvider>,
    keybindings: Vec<ShortcutDeclaration>,
    writable: Vec<PathBuf>,
    env: Vec<String>,
    files: Vec<PathBuf>,
    pub has_read_setting: bool,
}

#[derive(Deserialize)]
struct DeclaredCommand {
    name: String,
    doc: Option<String>,
    usage: Option<String>,
}

#[derive(Deserialize)]
struct DeclaredSetting {
    id: String,
    label: String,
    description: Option<String>,
    default: serde_json::Value,
    choices: Option<Vec<String>>,
    scopes: Option<Vec<String>>,
    parent: Option<String>,
    #[serde(default)]
    is_secret: bool,
    has_on_change: bool,
}

/// What the adapter keeps with the registration.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct PythonDetails {
    pub positions: BTreeMap<String, Positions>,
    pub callbacks: Vec<String>,
    pub op_hooks: Vec<OpHook>,
    pub filter_count: usize,
    /// The key of each setting, by its id.
    pub keys: BTreeMap<String, String>,
    /// The ids of the settings with `on_change`.
    pub watched: Vec<String>,
    /// The folders that the extension's grants make writable.
    pub writable: Vec<PathBuf>,
}

impl Declared {
    pub fn registration(self) -> Registration {
        let details = PythonDetails {
            positions: self.symbols.iter().map(|symbol| (symbol.declaration().name, symbol.positions())).collect(),
            callbacks: self.callbacks.keys().cloned().collect(),
            op_hooks: self.op_hooks.clone(),
            filter_count: self.network_filters.len(),
            keys: self.settings.iter().map(|setting| (setting.id.clone(), self.key(&setting.id))).collect(),
            watched: self.settings.iter().filter(|it| it.has_on_change).map(|it| it.id.clone()).collect(),
            writable: self.writable.clone(),
        };
        let mut registration = Registration {
            tools: self.symbols.iter().map(Symbol::declaration).collect(),
            commands: self.commands.iter().map(DeclaredCommand::declaration).collect(),
            hooks: self.hooks(),
            settings: self.settings.iter().map(|setting| self.setting(setting)).collect(),
            providers: self.providers.iter().map(DeclaredProvider::declaration).collect(),
            hooked_tools: self.op_hooks.iter().flat_map(OpHook::named_tools).collect(),
            shortcuts: self.keybindings,
            name: self.name,
            description: self.description,
            instructions: self.prompt,
            details: json!(details),
            ..Registration::default()
        };
        for path in self.files {
            registration.dependencies.add_file(path);
        }
        for name in &self.env {
            registration.dependencies.add_variable(name);
        }
        registration
    }

    fn hooks(&self) -> Vec<NamedDeclaration> {
        let callbacks = self.callbacks.iter().map(|(name, doc)| (name.clone(), doc));
        let op_hooks = self.op_hooks.iter().map(|hook| (format!("{} {}", hook.phase, hook.ops.join(", ")), &hook.doc));
        let filters = self.network_filters.iter().map(|doc| ("network filter".to_owned(), doc));
        callbacks
            .chain(op_hooks)
            .chain(filters)
            .map(|(name, doc)| NamedDeclaration { name, description: doc.clone() })
            .collect()
    }

    /// A setting goes by its id, unless vis has one of that name.
    fn key(&self, id: &str) -> String {
        let own = self.name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if Settings::is_reserved(id) { format!("{own}_{id}") } else { id.to_owned() }
    }

    fn setting(&self, setting: &DeclaredSetting) -> SettingDeclaration {
        let schema = match &setting.choices {
            Some(choices) => json!({"enum": choices, "default": setting.default}),
            None => {
                json!({"type": if setting.default.is_boolean() { "boolean" } else { "string" }, "default": setting.default})
            }
        };
        SettingDeclaration {
            key: self.key(&setting.id),
            description: setting.description.clone().unwrap_or_else(|| setting.label.clone()),
            schema,
            scopes: setting.scopes.clone().unwrap_or_else(|| vec!["global".into()]),
            parent: setting.parent.as_deref().map(|id| self.key(id)),
            is_secret: setting.is_secret,
        }
    }
}

impl DeclaredCommand {
    /// Authors write the usage with the command's name, or without.
    fn declaration(&self) -> CommandDeclaration {
        let (name, usage) = (self.name.trim_start_matches('/'), self.usage.as_deref().unwrap_or_default());
        let usage = usage.strip_prefix('/').and_then(|rest| rest.strip_prefix(name)).unwrap_or(usage).trim();
        CommandDeclaration { name: name.into(), description: self.doc.clone().unwrap_or_default(), usage: usage.into() }
    }
}
