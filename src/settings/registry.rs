//! The declared settings: finds the one that a key names, or the nearest to a wrong key.

use std::sync::Arc;

use serde_json::Value;

use super::key::is_placeholder;
use super::{Declaration, Key, Scope, declaration, plain};
use crate::protocol::{Error, Kind, Result};

/// Of a wrong key or value, no more than this is compared or quoted.
const MAX_QUOTED_CHARS: usize = 120;

#[derive(Debug, Clone)]
pub(super) struct Registry(Arc<[Arc<Declaration>]>);

/// One setting: a key in its right spelling, and what is declared of it.
#[derive(Debug, Clone)]
pub struct Setting {
    pub key: Key,
    pub declared: Arc<Declaration>,
}

impl Registry {
    pub fn core() -> Self {
        Self(declaration::core().into_iter().map(Arc::new).collect())
    }

    /// A key that is already declared keeps its first declaration.
    pub fn with(&self, more: Vec<Declaration>) -> Self {
        let mut all = self.0.to_vec();
        for declared in more {
            if all.iter().all(|known| known.key != declared.key) {
                all.push(Arc::new(declared));
            }
        }
        Self(all.into())
    }

    /// The settings that exist whether or not anyone has named them.
    pub fn fixed(&self) -> impl Iterator<Item = Setting> {
        let fixed = self.0.iter().filter(|declared| !declared.key.split('.').any(is_placeholder));
        fixed.map(|declared| Setting::new(Key(declared.key.split('.').map(str::to_owned).collect()), declared))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|declared| declared.key.as_str())
    }

    pub fn find(&self, key: &Key) -> Option<Setting> {
        self.find_by(|pattern| key.matching(pattern))
    }

    fn find_by(&self, spell: impl Fn(&str) -> Option<Key>) -> Option<Setting> {
        self.0.iter().find_map(|declared| Some(Setting::new(spell(&declared.key)?, declared)))
    }

    /// For a key that was typed, from which a shell may have taken the quotes around a model's id.
    pub fn resolve(&self, text: &str) -> Result<Setting> {
        if let Some((key, _)) = text.split_once('=') {
            return Err(Error::new(Kind::Usage, format!("the key `{}` is followed by `=`", shortened(key)))
                .with_hint("give the key and the value as two arguments"));
        }
        let key = Key::parse(text);
        self.find(&key).or_else(|| self.find_by(|pattern| key.quoting(pattern, "ID"))).ok_or_else(|| {
            Error::new(Kind::Usage, format!("there is no setting `{}`", shortened(text)))
                .with_hint(format!("{} `vis settings list` shows them all", self.suggestion(&key)))
        })
    }

    /// A question that names the setting nearest to `key`.
    pub fn suggestion(&self, key: &Key) -> String {
        let quoting = |placeholder| self.find_by(|pattern| key.quoting(pattern, placeholder));
        if let Some(quoted) = quoting("ID").or_else(|| quoting("NAME")) {
            return format!("a name with a dot in it needs quotes: did you mean `{}`?", quoted.key);
        }
        let given = shortened(&key.0.join(".")).to_lowercase();
        let likeness = |candidate: &Key| {
            let of_text = strsim::normalized_damerau_levenshtein(&given, &shortened(&candidate.0.join(".")));
            // The right name under the wrong table is a likelier slip than many wrong letters.
            let is_misplaced = given.rsplit('.').next() == candidate.0.last().map(String::as_str);
            of_text + if is_misplaced { 0.5 } else { 0.0 }
        };
        // A pattern that ends in a placeholder would match any mistake, so it is ranked lower.
        let candidates = self.patterns().map(|pattern| {
            let is_open = pattern.rsplit('.').next().is_some_and(is_placeholder);
            let candidate = key.filling(pattern);
            (likeness(&candidate) - if is_open { 0.5 } else { 0.0 }, candidate)
        });
        let nearest = candidates.max_by(|(one, _), (other, _)| one.total_cmp(other));
        nearest.map(|(_, key)| format!("did you mean `{}`?", shortened(&key.to_string()))).unwrap_or_default()
    }
}

impl Setting {
    fn new(key: Key, declared: &Arc<Declaration>) -> Self {
        let is_secret = matches!(key.parts(), [_, _, table, header] if (table == "headers" || table == "env") && is_secret_header(header));
        Self {
            key,
            declared: if is_secret { Arc::new(Declaration::clone(declared).secret()) } else { declared.clone() },
        }
    }

    /// Reads what was typed or put in a variable. `source` is what an error calls it.
    pub(super) fn parse(&self, text: &str, source: &str) -> Result<Value> {
        self.declared.value_type.parse(text).ok_or_else(|| self.refusal(text, source))
    }

    /// Reads what was stored.
    pub(super) fn read(&self, given: &Value, source: &str) -> Result<Value> {
        self.declared.value_type.read(given).ok_or_else(|| self.refusal(&plain(given), source))
    }

    fn refusal(&self, given: &str, source: &str) -> Error {
        if self.declared.value_type == super::Type::Hosts
            && !given.starts_with('{')
            && let Err(fault) = super::value::hosts_in(given)
        {
            return Error { message: format!("in {source}, {}", fault.message), ..fault };
        }
        // A URL may hold a password, and a table anything.
        let is_private = self.declared.is_secret || self.declared.value_type == super::Type::Url;
        let message = if is_private || given.starts_with('{') {
            format!("{source} is not allowed")
        } else {
            format!("{source} cannot be `{}`", shortened(&given.escape_debug().to_string()))
        };
        let escapes =
            if given.contains(char::is_control) { format!("; {}", super::value::BACKSLASH_HINT) } else { "".into() };
        Error::new(Kind::Usage, message).with_hint(format!("it must be {}{escapes}", self.declared.value_type))
    }

    pub fn check_scope(&self, scope: Scope) -> Result<()> {
        if self.declared.scopes.contains(&scope) {
            return Ok(());
        }
        let allowed: Vec<_> = self.declared.scopes.iter().map(|scope| scope.as_str()).collect();
        Err(Error::new(Kind::Usage, format!("`{}` cannot be set in the {} scope", self.key, scope.as_str()))
            .with_hint(format!("its scopes are: {}", allowed.join(", "))))
    }
}

/// Whether a header or a variable of this name holds a credential.
pub fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["authorization", "cookie", "secret", "password"].iter().any(|word| name.contains(word))
        || ["key", "token", "auth"].iter().any(|word| name.ends_with(word))
}

pub(super) fn shortened(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_key_leads_to_the_nearest() {
        for (given, nearest) in [
            ("modle", "model"),
            ("max_step", "max_steps"),
            ("attempts", "retry.attempts"),
            ("sandbox.allow", "allow"),
            ("providers.acme.base_ulr", "providers.acme.base_url"),
            ("providers.acme.models.m.price.inptu", "providers.acme.models.m.price.input"),
            ("providers.llama.cpp.base_url", "providers.\"llama.cpp\".base_url"),
        ] {
            let suggestion = Registry::core().suggestion(&Key::parse(given));
            assert!(suggestion.ends_with(&format!("`{nearest}`?")), "{given}: {suggestion}");
        }
    }
}
