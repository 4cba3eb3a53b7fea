//! Finds a model by its name or by default, opens its provider, and lists all models.

use serde_json::{Map, Value};

use super::auth;
use super::endpoint::Endpoint;
#[cfg(feature = "local")]
use super::local::{self, open as open_local};
use super::model_row::ModelDetails;
use super::remote::Remote;
use super::table::{ModelTable, Preset};
use super::{ModelRow, Options};
use crate::protocol::{Error, Kind, Model, Provider, Result};
use crate::settings::{Settings, keys, variable};

/// The provider for `PROVIDER/ID`, `PROVIDER` or a known `ID`. Nothing is sent yet.
pub fn open(model_name: &str, settings: &Settings, options: &Options) -> Result<Box<dyn Provider>> {
    let model_name = model_name.trim();
    let (provider, spec) = model_name.split_once('/').unwrap_or((model_name, ""));
    if provider.eq_ignore_ascii_case("local") {
        return open_local(Some(spec).filter(|spec| !spec.is_empty()), settings);
    }
    let table = ModelTable::for_provider(provider, &options.declared, settings)?;
    let (preset, id) = table.resolve(model_name)?;
    Ok(Box::new(Remote::new(preset, id, settings, options)?))
}

/// Where a model's requests would go, and with which key. Nothing is run or sent.
pub fn describe(model_name: &str, settings: &Settings, options: &Options) -> Result<String> {
    let model = open(model_name, settings, options)?.model().clone();
    let table = ModelTable::for_provider(&model.provider, &options.declared, settings)?;
    let Some(preset) = table.preset(&model.provider) else { return Ok(format!("{} needs no key", model.name())) };
    let endpoint = Endpoint::new(preset, &model.id, settings, options)?;
    let key = endpoint.key_source.as_ref().map_or("needs no key".into(), |source| format!("has its key from {source}"));
    Ok(format!("{} is at {}, and {key}", model.name(), endpoint.public_url()))
}

/// What the table knows of a model that vis does not ask itself.
pub fn model(model_name: &str, settings: &Settings, options: &Options) -> Result<Model> {
    ModelTable::with_declared(&options.declared, settings)?
        .resolve(model_name.trim())
        .map(|(preset, id)| preset.model(id))
}

#[cfg(not(feature = "local"))]
fn open_local(_: Option<&str>, _: &Settings) -> Result<Box<dyn Provider>> {
    Err(Error::new(Kind::Usage, "this build of vis has no local model")
        .with_hint("build it with the cargo feature `local`, or name another model"))
}

/// The default model of the first provider whose key is set. Never the local model: a job that lost
/// its secret must fail.
pub fn default_model(settings: &Settings) -> Result<String> {
    let table = ModelTable::load(settings)?;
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

fn first_with_key(table: &ModelTable) -> Option<String> {
    let defaults = || table.0.iter().filter_map(|preset| Some((preset, preset.default_model.as_deref()?)));
    // A key that is at hand beats one that would have to be fetched.
    let (preset, id) = (defaults().find(|(preset, id)| preset.key(preset.wire(id)).is_some()))
        .or_else(|| defaults().find(|(preset, id)| auth::is_offered(preset, preset.wire(id))))?;
    Some(format!("{}/{id}", preset.name))
}

/// Refuses providers of the user's own that no turn could use.
pub fn check_tables(settings: &Settings) -> Result<()> {
    if settings.providers().is_null() { Ok(()) } else { ModelTable::load(settings).map(drop) }
}

/// Every model in the table, and the one that the settings name.
pub fn models(declared: &Map<String, Value>, settings: &Settings) -> Result<Vec<ModelRow>> {
    let table = ModelTable::with_declared(declared, settings)?;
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

/// `own`, the table's other models of its provider, and those whose keys are at hand. Each with whether it reasons.
pub fn usable_models(
    own: Option<&Model>,
    declared: &Map<String, Value>,
    settings: &Settings,
) -> Result<Vec<(Model, bool)>> {
    let table = ModelTable::with_declared(declared, settings)?;
    let rows = table.0.iter().flat_map(|preset| rows_of(preset, None, settings));
    let others = rows.filter(|row| match own.filter(|own| own.provider == row.model.provider) {
        Some(own) => own.id != row.model.id,
        None => row.is_ready,
    });
    let thinks = |model: &Model| table.preset(&model.provider).and_then(|preset| preset.entry(&model.id).thinks);
    let all = own.cloned().into_iter().chain(others.map(|row| row.model));
    Ok(all.map(|model| (model.clone(), thinks(&model).unwrap_or_default())).collect())
}

fn rows_of(preset: &Preset, default_id: Option<&str>, settings: &Settings) -> Vec<ModelRow> {
    let mut ids: Vec<&str> = preset.ids().chain(preset.default_model.as_deref()).chain(default_id).collect();
    ids.sort_unstable();
    ids.dedup();
    let has_own_access = default_id.is_some() && settings.get(keys::API_KEY).or(settings.get(keys::BASE_URL)).is_some();
    let row = |id| {
        let (model, wire) = (preset.model(id), preset.wire(id));
        let set_variable = preset.key_variables(wire).find(|name| variable(name).is_some());
        let entry = preset.entry(id);
        let tiers = entry.tiers.iter().flatten().filter_map(|tier| Some(tier.applied_to(model.price?)));
        let details = ModelDetails {
            needs_key: preset.needs_key(),
            thinks: entry.thinks == Some(true),
            reasoning_levels: preset.dialect.reasoning_levels.clone(),
            takes_images: !preset.dialect.text_only_for.include(id),
            tiers: tiers.collect(),
        };
        ModelRow {
            details,
            name: model.name(),
            model,
            is_default: default_id == Some(id),
            is_ready: auth::is_offered(preset, wire) || !preset.needs_key() || has_own_access,
            key_variable: set_variable.or_else(|| preset.key_variables(wire).next()).map(str::to_owned),
        }
    };
    ids.into_iter().map(row).collect()
}
