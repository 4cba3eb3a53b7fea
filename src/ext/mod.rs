//! Extensions: finding and loading them, their hosts, and the one path of every tool call.

mod arguments;
mod cache;
mod cached_folder;
mod catalog;
pub mod claude;
mod discovery;
mod dispatch;
mod draft;
mod extension;
mod fault;
mod fault_reporter;
mod flags;
mod host;
mod host_env;
mod hosted_tool;
mod install;
mod key_command;
mod key_variables;
mod login;
mod mcp;
mod pi;
mod pool;
pub mod process;
pub mod python;
mod registration;
mod registry;
pub mod runtime;
mod schema_text;
pub(crate) mod scripts;
mod source;
mod tool_entry;
mod tool_search;

pub use catalog::{Catalog, CatalogEntry, Described};
pub use discovery::{DraftRoot, ExtensionSearch};
pub use dispatch::Dispatcher;
pub use extension::Extension;
pub use fault::Fault;
pub use host::{CommandOutcome, Host, HostTask, WantedModel};
pub use host_env::HostEnv;
pub use install::{InstallFolder, Installed};
pub use key_command::KeyCommands;
pub use login::NamedServer;
pub use mcp::{Logout, PendingLogin};
#[cfg(feature = "fuzzing")]
pub use pi::{amended, read_history};
pub use pool::{Freshness, HostPool};
pub use registration::{
    ActivityDeclaration, CommandDeclaration, Dependencies, NamedDeclaration, ProviderDeclaration, Registration,
    SettingDeclaration, ShortcutDeclaration, Tag, ToolDeclaration,
};
pub use registry::Extensions;
pub use schema_text::{Field, fields, type_name};
pub use source::{Ecosystem, Origin, Source};
pub use tool_entry::{ToolEntry, Visibility};
