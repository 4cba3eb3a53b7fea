//! The secrets in variables.

use super::Secret;
use super::assignment::in_assignment;
use super::git_config::in_git_entry;
use super::name::{Strength, ends_in_secret_word, strength};
use super::value::{is_secret, is_setting};

/// Whether to withhold a variable from commands. A strong name is enough, as a short password cannot be redacted.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let strength = strength(name);
    (strength >= Strength::Strong || is_secret(value, strength))
        && (ends_in_secret_word(name) || !is_setting(value, strength))
}

pub fn in_variable(name: &str, value: &str) -> Vec<Secret> {
    in_assignment(&format!("{name}="), value, strength(name)).into_iter().collect()
}

/// The secrets in this process's variables, and in the settings that those give to git.
pub fn in_environment() -> Vec<Secret> {
    let mut found = Vec::new();
    for (name, value) in std::env::vars_os() {
        let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
        found.extend(in_variable(name, value));
        if let Some(number) = name.strip_prefix("GIT_CONFIG_VALUE_") {
            found.extend(in_git_entry(&std::env::var(format!("GIT_CONFIG_KEY_{number}")).unwrap_or_default(), value));
        }
    }
    found
}
