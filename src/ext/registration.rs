//! What an extension declares, in the one form that all ecosystems are brought to.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{Level, ToolSpec, now_ms, sha256_hex};
use crate::settings::{Declaration, Scope, Type};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registration {
    /// Empty for a file that registers nothing.
    pub name: String,
    pub description: String,
    /// Goes into the system prompt of a turn that has one of the tools, if there are any.
    pub instructions: String,
    pub tools: Vec<ToolDeclaration>,
    pub commands: Vec<CommandDeclaration>,
    pub hooks: Vec<NamedDeclaration>,
    pub agents: Vec<NamedDeclaration>,
    /// Deny rules, and files of instructions.
    pub rules: Vec<NamedDeclaration>,
    pub settings: Vec<SettingDeclaration>,
    pub providers: Vec<ProviderDeclaration>,
    pub flags: Vec<FlagDeclaration>,
    pub shortcuts: Vec<ShortcutDeclaration>,
    /// Folders with `SKILL.md` files.
    pub skills: Vec<PathBuf>,
    /// The tools that its hooks name, which should exist.
    pub hooked_tools: Vec<String>,
    /// For its author, and so shown by `vis ext` alone.
    pub warnings: Vec<String>,
    pub dependencies: Dependencies,
    /// What else the adapter must know without starting its host.
    pub details: Value,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolDeclaration {
    /// The public name.
    pub name: String,
    pub description: String,
    pub tag: Tag,
    pub input_schema: Value,
    pub output_schema: Option<Value>,
    /// In the extension's own language. Without one, it is made from the schemas.
    pub signature: Option<String>,
    /// Callable, but neither listed nor offered.
    pub is_hidden: bool,
    /// What `doc()` says of it, where the description is not all.
    pub manual: Option<String>,
    /// The list that takes the positional arguments from its place on.
    pub rest_parameter: Option<String>,
    pub activity: Option<ActivityDeclaration>,
}

impl ToolDeclaration {
    pub fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.clone(),
            description: self.description.clone(),
            input_schema: self.input_schema.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ActivityDeclaration {
    pub presenter: String,
    pub label: Option<String>,
    pub show_start: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProviderDeclaration {
    pub name: String,
    pub description: String,
    /// In the form of `[providers.NAME]` in the settings.
    pub table: Value,
    /// What its host can do for it.
    pub functions: Vec<String>,
}

/// For `--flag`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FlagDeclaration {
    pub name: String,
    pub description: String,
    /// Else it is true or false.
    pub takes_text: bool,
}

/// A key of `vis chat`. With neither a command nor an action, its host runs it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ShortcutDeclaration {
    pub key: String,
    pub label: Option<String>,
    pub group: Option<String>,
    pub command: Option<String>,
    pub action: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandDeclaration {
    /// Without the slash.
    pub name: String,
    pub description: String,
    /// What follows the name.
    pub usage: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedDeclaration {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingDeclaration {
    pub key: String,
    pub description: String,
    /// The values that it takes, and its default.
    pub schema: Value,
    pub scopes: Vec<String>,
    pub parent: Option<String>,
    pub is_secret: bool,
}

impl SettingDeclaration {
    /// For a project's extension, global means that project.
    pub(super) fn declaration(&self, owner: &str, project: Option<&Path>) -> Declaration {
        let value_type = match Vec::deserialize(&self.schema["enum"]) {
            Ok(choices) => Type::Choice(choices),
            _ if self.schema["type"] == "boolean" => Type::Boolean,
            _ => Type::Text,
        };
        let declared = Declaration {
            parent: self.parent.clone(),
            owner: Some(owner.into()),
            ..Declaration::new(&self.key, value_type, &self.description)
        };
        if self.is_secret {
            let vault = project.map(|root| format!("{:.16}", sha256_hex(root.as_os_str().as_encoded_bytes())));
            return Declaration { vault, ..declared.secret() };
        }
        let is_allowed = |scope: &Scope| {
            let has = |scope: Scope| self.scopes.iter().any(|name| name == scope.as_str());
            match scope {
                Scope::Global => has(*scope) && project.is_none(),
                Scope::Project => has(*scope) || has(Scope::Global) && project.is_some(),
                _ => has(*scope),
            }
        };
        let scopes = Scope::STORED.iter().copied().filter(is_allowed).collect();
        Declaration { default: self.schema.get("default").cloned(), scopes, ..declared }
    }
}

/// What a tool says that it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    Observation,
    Verification,
    #[default]
    Mutation,
    External,
}

impl Tag {
    /// Hosts run unconfined, so this is all that keeps a tool within `--allow`.
    pub fn level(self) -> Level {
        match self {
            Self::Observation | Self::Verification => Level::Read,
            Self::Mutation => Level::Write,
            Self::External => Level::Network,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Observation => "observation",
            Self::Verification => "verification",
            Self::Mutation => "mutation",
            Self::External => "external",
        }
    }
}

/// The files, variables and time that a registration depends on. It is stale once any of them changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dependencies {
    /// None for a file that was not there.
    files: BTreeMap<PathBuf, Option<FileStamp>>,
    /// By digest, since a value may be a secret.
    variables: BTreeMap<String, Option<String>>,
    pub expires_at: Option<i64>,
}

/// The change time cannot be set back, as the modification time can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct FileStamp {
    inode: u64,
    size: u64,
    changed_at_ns: i64,
}

impl Dependencies {
    pub fn add_file(&mut self, path: PathBuf) {
        let stamp = stamp(&path);
        self.files.insert(path, stamp);
    }

    pub fn add_variable(&mut self, name: &str) {
        self.variables.insert(name.to_owned(), digest(name));
    }

    pub(super) fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub(super) fn are_unchanged(&self) -> bool {
        self.expires_at.is_none_or(|end| now_ms() < end)
            && self.variables.iter().all(|(name, known)| digest(name) == *known)
            && self.changed_file().is_none()
    }

    pub(super) fn changed_file(&self) -> Option<&Path> {
        self.files.iter().find(|(path, known)| stamp(path) != **known).map(|(path, _)| path.as_path())
    }

    /// Files are stamped after the host has read them, so one that changed meanwhile has a stamp that is too new.
    pub(super) fn predate(&self, epoch_ms: i64) -> bool {
        self.files.values().flatten().all(|stamp| stamp.changed_at_ns / 1_000_000 <= epoch_ms)
    }
}

fn stamp(path: &Path) -> Option<FileStamp> {
    let file = path.metadata().ok()?;
    let changed_at_ns = file.ctime().saturating_mul(1_000_000_000).saturating_add(file.ctime_nsec());
    Some(FileStamp { inode: file.ino(), size: file.len(), changed_at_ns })
}

fn digest(variable: &str) -> Option<String> {
    std::env::var_os(variable).map(|value| sha256_hex(value.as_encoded_bytes()))
}
