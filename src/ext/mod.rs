//! Extensions: finding and loading them, their hosts, and the one path of every tool call.

mod arguments;
mod cache;
mod cached_folder;
mod catalog;
mod discovery;
mod dispatch;
mod draft;
mod extension;
mod flags;
mod host;
mod install;
mod mcp;
mod pi;
mod pool;
pub mod process;
pub mod python;
mod registration;
mod registry;
pub mod runtime;
mod schema_words;
pub(crate) mod scripts;
mod tool_search;

pub use catalog::{BUILT_IN, Catalog, CatalogEntry, Described};
pub use discovery::{DraftRoot, Ecosystem, Origin, Search, Source};
pub use dispatch::{Dispatcher, ToolEntry, Visibility};
pub use extension::Extension;
pub use host::{CommandOutcome, Fault, Host, HostEnv, HostTask, WantedModel};
pub use install::{InstallFolder, Installed};
#[cfg(feature = "fuzzing")]
pub use pi::{amended, read_history};
pub use pool::{Freshness, HostPool};
pub use registration::{
    ActivityDeclaration, CommandDeclaration, Dependencies, HookDeclaration, ProviderDeclaration, Registration,
    SettingDeclaration, ShortcutDeclaration, Tag, ToolDeclaration,
};
pub use registry::{Extensions, Failure};
pub use schema_words::{Field, fields, type_name};
