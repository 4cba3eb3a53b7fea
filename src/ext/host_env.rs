//! Where hosts run, and with which variables and time limits.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::fault::Timeout;
use crate::protocol::Level;
use crate::provider;
use crate::sandbox::{Environment, View};
use crate::settings::Settings;
use crate::settings::keys::{self, TypedKey};

#[derive(Debug, Clone)]
pub struct HostEnv {
    pub home: PathBuf,
    /// The workspace, or the draft of it.
    pub root: PathBuf,
    /// The workspace itself.
    pub checkout: PathBuf,
    pub is_draft: bool,
    /// Set for a draft that is mounted over the checkout.
    pub view: Option<Arc<View>>,
    /// In such a draft, the files and folders in which extensions are found.
    pub code: Vec<PathBuf>,
    pub settings: Settings,
}

impl HostEnv {
    /// vis's own variables, less the providers' keys.
    pub fn variables(&self) -> BTreeMap<OsString, OsString> {
        let keys = provider::key_variables(&self.settings);
        Environment::new(move || keys, Vec::new()).variables(Level::All)
    }

    pub(super) fn timeout(&self, key: TypedKey<Duration>) -> Timeout {
        Timeout { duration: self.settings.get(key).unwrap_or_default(), setting: key.name }
    }

    pub(super) fn start_timeout(&self) -> Timeout {
        self.timeout(keys::EXTENSIONS_START_TIMEOUT)
    }

    pub(super) fn call_timeout(&self) -> Timeout {
        self.timeout(keys::EXTENSIONS_CALL_TIMEOUT)
    }
}
