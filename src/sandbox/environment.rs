//! The variables that commands get: vis's own, less its secrets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::LazyLock;

use crate::protocol::Level;
use crate::secret::is_secret_variable;

type Names = Box<dyn FnOnce() -> Vec<String> + Send>;

pub struct Environment {
    provider_keys: LazyLock<Vec<String>, Names>,
    passed: Vec<String>,
}

impl Environment {
    /// No command gets a provider's key; which those are is asked only when one runs. Secrets named
    /// in `passed` get through at every level.
    pub fn new(provider_keys: impl FnOnce() -> Vec<String> + Send + 'static, passed: Vec<String>) -> Self {
        Self { provider_keys: LazyLock::new(Box::new(provider_keys)), passed }
    }

    pub fn variables(&self, level: Level) -> BTreeMap<OsString, OsString> {
        let is_withheld = |name: String, value: &str| {
            self.provider_keys.contains(&name)
                || (level < Level::All && is_secret_variable(&name, value) && !self.passed.contains(&name))
        };
        std::env::vars_os()
            .filter(|(name, value)| !is_withheld(name.to_string_lossy().into_owned(), &value.to_string_lossy()))
            .collect()
    }
}
