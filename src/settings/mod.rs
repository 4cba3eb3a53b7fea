//! Settings: their declarations, and the value that each has for this run.

mod declaration;
mod home;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

pub use declaration::{DECLARATIONS, Declaration, LEVELS, REASONING_LEVELS};
pub use home::{cache_dir, home_dir, variable};

use crate::protocol::{Context, Error, Kind, Result};

/// The effective settings. Every value was checked against its declaration on the way in.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    values: HashMap<&'static str, String>,
    providers: Value,
}

impl Settings {
    /// Reads the environment over `settings.toml` in `home` over the defaults.
    pub fn load(home: &Path) -> Result<Self> {
        let path = home.join("settings.toml");
        let file = read_file(&path)?;
        let mut values = HashMap::new();
        for declaration in DECLARATIONS {
            let in_file = || {
                let value = file.pointer(&format!("/{}", declaration.key.replace('.', "/")))?;
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                Some((text, format!("`{}` in {}", declaration.key, path.display())))
            };
            let name = declaration.variable();
            if let Some((value, source)) = variable(&name).map(|value| (value, name)).or_else(in_file) {
                declaration.check(&value).map_err(|allowed| {
                    Error::new(Kind::Usage, format!("{source} is `{value}`")).with_hint(format!("it must be {allowed}"))
                })?;
                values.insert(declaration.key, value);
            } else if let Some(default) = declaration.default {
                values.insert(declaration.key, default.to_owned());
            }
        }
        Ok(Self { values, providers: file["providers"].clone() })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        debug_assert!(DECLARATIONS.iter().any(|declaration| declaration.key == key), "{key} is not declared");
        self.values.get(key).map(String::as_str)
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        self.text(key)?.parse().ok()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.text(key)?.parse().ok()
    }

    /// A choice, as the enum that has its names in JSON.
    pub fn choice<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_value(self.text(key)?.into()).ok()
    }

    /// Whether the value was given for this run, and so beats what a session last used.
    pub fn overrides_session(&self, key: &str) -> bool {
        DECLARATIONS.iter().any(|declaration| declaration.key == key && variable(&declaration.variable()).is_some())
    }

    pub fn duration(&self, key: &str) -> Option<Duration> {
        parse_duration(self.text(key)?)
    }

    /// Every value that must not be shown, sent to a model or stored.
    pub fn secret_values(&self) -> Vec<String> {
        self.text("api_key").map(str::to_owned).into_iter().collect()
    }

    /// The `[providers.NAME]` tables, for the provider module to interpret; null if there are none.
    pub fn providers(&self) -> &Value {
        &self.providers
    }
}

/// Reads `90s`, `5m` or `1h 30m`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    }
}

fn read_file(path: &Path) -> Result<Value> {
    let doing = || format!("cannot read {}", path.display());
    match std::fs::read_to_string(path) {
        Ok(text) => toml_edit::de::from_str(&text).or_kind(Kind::Usage, doing),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Value::Null),
        Err(error) => Err(error).or_kind(Kind::Usage, doing),
    }
}
