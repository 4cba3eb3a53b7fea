//! The secrets in variables.

use super::Secret;
use super::embedded::{embedded_in, password};
use super::git_config::in_git_entry;
use super::name::{Strength, strength};
use super::value::is_secret;

/// Whether commands should go without it. A strong name is enough, since a short password cannot be redacted.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let strength = strength(name);
    strength >= Strength::Strong || is_secret(value, strength)
}

/// Those in this process's variables, with the settings that they give to git.
pub fn in_environment() -> Vec<Secret> {
    let mut found = Vec::new();
    for (name, value) in std::env::vars_os() {
        let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
        found.extend(in_assignment(&format!("{name}="), value, strength(name)));
        if let Some(number) = name.strip_prefix("GIT_CONFIG_VALUE_") {
            found.extend(in_git_entry(&std::env::var(format!("GIT_CONFIG_KEY_{number}")).unwrap_or_default(), value));
        }
    }
    found
}

/// `before` is the text that leads up to the value where it is written, such as `NAME=`.
pub(super) fn in_assignment(before: &str, value: &str, strength: Strength) -> Vec<Secret> {
    let mut found = embedded_in(value);
    if strength == Strength::Password {
        found.extend(password(before, value, ""));
    } else if is_secret(value, strength) {
        found.push(Secret::new(value));
    }
    found
}
