//! The models that vis can ask: the table of them, and a client for each wire format.

mod body;
mod endpoint;
mod exchange;
mod fault;
pub(crate) mod http;
mod listed;
#[cfg(feature = "local")]
mod local;
mod pace;
mod pricing;
mod remote;
mod retry;
mod sse;
mod table;
mod think;
mod wire;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

#[cfg(feature = "local")]
use self::local::open as open_local;
#[cfg(feature = "local")]
pub use self::local::{fetch as fetch_local_model, folder as local_model_folder};
use self::remote::Remote;
pub use self::table::built_in_value;
use self::table::{Preset, Table};
pub use self::wire::merge;
#[cfg(feature = "fuzzing")]
pub use self::{sse::Parser, wire::*};
use crate::protocol::{Error, Kind, Model, Provider, Reasoning, Result};
use crate::settings::{Settings, is_secret_header, keys, variable};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub reasoning: Option<Reasoning>,
    /// Merged into each request last. A null removes a field.
    pub extra_body: Option<Map<String, Value>>,
    /// For a fallback from another provider, which `base_url`, `api_key` and `context_window` are not meant for.
    pub is_fallback: bool,
    /// Whether another model takes over if this one is out.
    pub has_fallback: bool,
    /// Providers that extensions declare, in the form of the settings' tables.
    pub declared: Map<String, Value>,
}

/// A model that the table knows.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ModelRow {
    /// What `-m` takes.
    pub name: String,
    #[serde(flatten)]
    pub model: Model,
    /// Whether a turn without `-m` uses it.
    pub is_default: bool,
    /// Whether it has its key, or needs none.
    pub is_ready: bool,
    /// The environment variable that its key is read from.
    pub key_variable: Option<String>,
}

/// The provider for `PROVIDER/ID`, `PROVIDER` or a known `ID`. Nothing is sent yet.
pub fn open(model_name: &str, settings: &Settings, options: &Options) -> Result<Box<dyn Provider>> {
    let model_name = model_name.trim();
    let (provider, spec) = model_name.split_once('/').unwrap_or((model_name, ""));
    if provider.eq_ignore_ascii_case("local") {
        return open_local(Some(spec).filter(|spec| !spec.is_empty()), settings);
    }
    let table = Table::for_provider(provider, &options.declared, settings)?;
    let (preset, id) = table.resolve(model_name)?;
    Ok(Box::new(Remote::new(preset, id, settings, options)?))
}

/// What the table knows of a model that vis does not ask itself.
pub fn model(model_name: &str, settings: &Settings, options: &Options) -> Result<Model> {
    Table::with_declared(&options.declared, settings)?.resolve(model_name.trim()).map(|(preset, id)| preset.model(id))
}

#[cfg(not(feature = "local"))]
fn open_local(_: Option<&str>, _: &Settings) -> Result<Box<dyn Provider>> {
    Err(Error::new(Kind::Usage, "this build of vis has no local model")
        .with_hint("build it with the cargo feature `local`, or name another model"))
}

/// The default model of the first provider whose key is set. Never the local model: a job that lost
/// its secret must fail.
pub fn default_model(settings: &Settings) -> Result<String> {
    let table = Table::load(settings)?;
    first_with_key(&table).ok_or_else(|| {
        let with_default = table.0.iter().filter(|preset| preset.default_model.is_some());
        let variables: Vec<&str> = with_default.filter_map(|preset| Some(&**preset.key_variables.first()?)).collect();
        Error::new(Kind::MissingCredentials, "no model was named, and no provider's key is set").with_hint(format!(
            "set one of {}; or pass `-m local` (a small model that needs no key), `-m ollama/NAME`, \
             or `-m openai-compatible/NAME` with VIS_BASE_URL",
            variables.join(", ")
        ))
    })
}

fn first_with_key(table: &Table) -> Option<String> {
    let mut with_key = table.0.iter().filter(|preset| preset.key().is_some());
    with_key.find_map(|preset| Some(format!("{}/{}", preset.name, preset.default_model.as_ref()?)))
}

/// Refuses providers of the user's own that no turn could use.
pub fn check_tables(settings: &Settings) -> Result<()> {
    if settings.providers().is_null() { Ok(()) } else { Table::load(settings).map(drop) }
}

/// Every model in the table, and the one that the settings name.
pub fn models(declared: &Map<String, Value>, settings: &Settings) -> Result<Vec<ModelRow>> {
    let table = Table::with_declared(declared, settings)?;
    let default_name = settings.get(keys::MODEL).map(str::to_owned).or_else(|| first_with_key(&table));
    let default = default_name.as_deref().and_then(|name| table.resolve(name).ok());
    let rows = table.0.iter().flat_map(|preset| {
        let default_id = default.filter(|(owner, _)| owner.name == preset.name).map(|(_, id)| id);
        rows_of(preset, default_id, settings)
    });
    #[cfg(feature = "local")]
    let rows = rows.chain([local::row(settings)]);
    Ok(rows.collect())
}

fn rows_of(preset: &Preset, default_id: Option<&str>, settings: &Settings) -> Vec<ModelRow> {
    let mut ids: Vec<&str> = preset.ids().chain(preset.default_model.as_deref()).chain(default_id).collect();
    ids.sort_unstable();
    ids.dedup();
    let key_variable =
        preset.key_variables.iter().find(|name| variable(name).is_some()).or(preset.key_variables.first());
    let has_own_access = default_id.is_some() && settings.get(keys::API_KEY).or(settings.get(keys::BASE_URL)).is_some();
    let row = |id| {
        let model = preset.model(id);
        ModelRow {
            name: model.name(),
            model,
            is_default: default_id == Some(id),
            is_ready: preset.key().is_some() || !preset.needs_key() || has_own_access,
            key_variable: key_variable.cloned(),
        }
    };
    ids.into_iter().map(row).collect()
}

/// What is secret in the value of one of [`key_variables`]: all of it, and if it lists headers, their credentials.
pub fn secrets_in(value: &str) -> impl Iterator<Item = &str> {
    let headers =
        value.lines().filter_map(|line| line.split_once(':')).filter(|(name, _)| is_secret_header(name.trim()));
    [value].into_iter().chain(headers.filter_map(|(_, value)| value.split_whitespace().next_back()))
}

/// The environment variables that may hold a provider's key, alone or in a header.
pub fn key_variables(settings: &Settings) -> Vec<String> {
    // A mistake in the user's tables must not uncover the built-in providers' keys.
    let table = Some(settings).filter(|settings| !settings.providers().is_null()).and_then(|it| Table::load(it).ok());
    let added = table
        .into_iter()
        .flat_map(|table| table.0)
        .flat_map(|preset| preset.key_variables.into_iter().chain(preset.headers_variable));
    let mut names: Vec<String> =
        table::built_in_key_variables().chain(added).chain(settings.secret_variables()).collect();
    names.sort_unstable();
    names.dedup();
    names
}
