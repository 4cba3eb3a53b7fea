//! The secrets in a value that has a name: a variable, a setting, or a field of the JSON that one of those holds.

use serde_json::Value;

use super::Secret;
use super::embedded::{credentials_in, is_worth_hiding};
use super::known::MIN_SECRET_BYTES;
use super::name::{Strength, ends_in_secret_word, names_a_source, strength};
use super::value::{is_generated, is_secret, is_setting};

/// What stands between a name and its value in the output of `env`, `export -p` and `set`, and in YAML, JSON and Python.
const SIGNS: [&str; 7] = ["=", "=\"", "='", ": ", "\":\"", "\": \"", "': '"];

/// `before` is the name and what follows it up to the value where it is written, such as `NAME="`.
pub(super) fn in_assignment(before: &str, value: &str, strength: Strength) -> Vec<Secret> {
    let mut found = embedded_in(value);
    if strength == Strength::None {
        return found;
    }
    let name = name_in(before);
    if names_a_source(name) {
        // A command may still hold the secret itself, as in `echo KEY`.
        let words = value.split(|it: char| it.is_whitespace() || "'\"".contains(it));
        let is_key = |word: &&str| is_generated(word) && is_secret(word, strength);
        let is_literal = !value.contains(' ') || value.starts_with("echo ") || value.starts_with("printf ");
        found.extend(words.filter(|_| is_literal).filter(is_key).map(Secret::new));
        return found;
    }
    let may_be_secret = ends_in_secret_word(name) || !is_setting(value, strength);
    // `DB_PASSWORD_EU=bluefalcon` looks like a setting and is none.
    let may_be_password = strength == Strength::Password && value.starts_with(char::is_alphabetic);
    if may_be_secret && value.len() >= MIN_SECRET_BYTES && is_secret(value, strength) {
        found.push(Secret::new(value));
    } else if strength >= Strength::Strong && (may_be_secret || may_be_password) {
        found.extend(after_name(before, value));
        if strength == Strength::Password && is_worth_hiding(value) {
            found.push(Secret::between(":", value, "@"));
        }
    }
    found
}

/// A value that is too short or too ordinary to be replaced everywhere, in each way that it follows its name.
pub(super) fn after_name(before: &str, value: &str) -> Vec<Secret> {
    if !is_worth_hiding(value) {
        return Vec::new();
    }
    let contexts = SIGNS.iter().map(|sign| format!("{}{sign}", name_in(before))).chain([before.to_owned()]);
    contexts.map(|context| Secret::between(&context, value, "")).collect()
}

fn name_in(before: &str) -> &str {
    before.split(['=', ':']).next().unwrap_or(before).trim_end()
}

/// The secrets inside a longer value, whatever its name: in the fields of JSON, or else as credentials in its text.
pub(super) fn embedded_in(text: &str) -> Vec<Secret> {
    if text.trim_start().starts_with(['{', '['])
        && let Ok(json) = serde_json::from_str(text)
    {
        return in_json("", &json);
    }
    credentials_in(text)
}

/// `name` is that of the field which holds `value`.
fn in_json(name: &str, value: &Value) -> Vec<Secret> {
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| in_json(name, field)).collect(),
        Value::Array(items) => items.iter().flat_map(|item| in_json(name, item)).collect(),
        Value::String(text) => {
            // In data, `key` mostly names an entry.
            let strength = if strength(name) == Strength::Weak { Strength::Label } else { strength(name) };
            in_assignment(&format!("{name}="), text, strength)
        }
        _ => Vec::new(),
    }
}
