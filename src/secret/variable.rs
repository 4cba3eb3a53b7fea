//! The secrets in variables.

use super::Secret;
use super::embedded::{embedded_in, is_guarded};
use super::git_config::in_git_entry;
use super::known::MIN_SECRET_BYTES;
use super::name::{Strength, ends_in_secret_word, strength};
use super::value::{is_secret, is_setting};

/// What stands between a name and its value in the output of `env`, `export -p` and `set`, and in YAML, JSON and Python.
const SIGNS: [&str; 7] = ["=", "=\"", "='", ": ", "\":\"", "\": \"", "': '"];

/// Whether commands should go without it. A strong name is enough, since a short password cannot be redacted.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let strength = strength(name);
    (strength >= Strength::Strong || is_secret(value, strength))
        && (ends_in_secret_word(name) || !is_setting(value, strength))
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

/// `before` is the name and what follows it up to the value where it is written, such as `NAME="`.
pub(super) fn in_assignment(before: &str, value: &str, strength: Strength) -> Vec<Secret> {
    let mut found = embedded_in(value);
    if strength == Strength::None {
        return found;
    }
    let name = name_in(before);
    let may_be_secret = ends_in_secret_word(name) || !is_setting(value, strength);
    // `DB_PASSWORD_EU=bluefalcon` looks like a setting and is none.
    let may_be_password = strength == Strength::Password && value.starts_with(char::is_alphabetic);
    if may_be_secret && value.len() >= MIN_SECRET_BYTES && is_secret(value, strength) {
        found.push(Secret::new(value));
    } else if strength >= Strength::Strong && (may_be_secret || may_be_password) {
        found.extend(after_name(before, value));
        if strength == Strength::Password && is_guarded(value) {
            found.push(Secret::between(":", value, "@"));
        }
    }
    found
}

/// A value that is too short or too ordinary to be replaced everywhere, in each way that it follows its name.
pub(super) fn after_name(before: &str, value: &str) -> Vec<Secret> {
    if !is_guarded(value) {
        return Vec::new();
    }
    let contexts = SIGNS.iter().map(|sign| format!("{}{sign}", name_in(before))).chain([before.to_owned()]);
    contexts.map(|context| Secret::between(&context, value, "")).collect()
}

fn name_in(before: &str) -> &str {
    before.split(['=', ':']).next().unwrap_or(before).trim_end()
}
