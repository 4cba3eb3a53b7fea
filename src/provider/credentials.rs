//! Where providers' keys are in the environment, for those who must hide them.

use serde_json::Map;

use super::auth::federation_variables;
use super::cloud;
use super::endpoint::header_lines;
use super::lookup::default_model;
use super::table::{self, ModelTable};
use crate::settings::{Settings, is_secret_header, variable};

/// What is secret in the value of one of [`key_variables`]: all of it, and if it lists headers, their credentials.
pub fn secrets_in(value: &str) -> impl Iterator<Item = &str> {
    let headers = header_lines(value).flatten().filter(|(name, _)| is_secret_header(name));
    [value].into_iter().chain(headers.filter_map(|(_, value)| value.split_whitespace().next_back()))
}

/// The environment variables that may hold a provider's key, alone or in a header.
pub fn key_variables(settings: &Settings) -> Vec<String> {
    // A mistake in the user's tables must not uncover the built-in providers' keys.
    let table = if settings.providers().is_null() { None } else { ModelTable::load(settings).ok() };
    let added = table
        .into_iter()
        .flat_map(|table| table.0)
        .flat_map(|preset| preset.key_variables.into_iter().chain(preset.headers_variable));
    let built_in = table::built_in_key_variables().chain(cloud::KEY_VARIABLES.map(str::to_owned));
    let mut names: Vec<String> =
        built_in.chain(federation_variables()).chain(added).chain(settings.secret_variables()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The variables with a cloud's general credentials, if the model, named or default, or its fallback is in a cloud.
/// Other turns leave them alone, since many jobs hold them for their own commands.
pub fn shared_variables(
    model: Option<String>,
    fallback: Option<String>,
    settings: &Settings,
) -> &'static [&'static str] {
    let is_in_cloud = |name: String| {
        let name = name.trim();
        let table = ModelTable::for_provider(name.split('/').next().unwrap_or(name), &Map::new(), settings);
        table.is_ok_and(|table| table.resolve(name).is_ok_and(|(preset, _)| preset.cloud.is_some()))
    };
    // Most machines have none, and need not look the models up.
    let is_any_set = cloud::SHARED_VARIABLES.iter().any(|name| variable(name).is_some());
    let models = || model.or_else(|| default_model(settings).ok()).into_iter().chain(fallback);
    if is_any_set && models().any(is_in_cloud) { &cloud::SHARED_VARIABLES } else { &[] }
}
