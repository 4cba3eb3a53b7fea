//! Where providers' keys are in the environment, for those who must hide them.

use super::endpoint::header_lines;
use super::table::{self, ModelTable};
use crate::settings::{Settings, is_secret_header};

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
    let mut names: Vec<String> =
        table::built_in_key_variables().chain(added).chain(settings.secret_variables()).collect();
    names.sort_unstable();
    names.dedup();
    names
}
