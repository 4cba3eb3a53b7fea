//! The extensions of a [set](super::PiExtensionSet), and what a Node process needs to load them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::toolchain;
use crate::ext::fault::{Fault, Timeout};
use crate::ext::{Dependencies, HostEnv};
use crate::settings::keys;

pub(super) struct PiMembers {
    pub host_env: Arc<HostEnv>,
    /// As they were when the extensions registered.
    pub dependencies: OnceLock<Dependencies>,
    list: Mutex<Vec<Member>>,
}

#[derive(Debug)]
struct Member {
    name: String,
    path: PathBuf,
}

impl PiMembers {
    pub fn new(host_env: Arc<HostEnv>) -> Self {
        Self { host_env, dependencies: OnceLock::new(), list: Mutex::default() }
    }

    /// Gives the extension's index. One whose name is taken does not join, since it will lose the clash.
    pub fn add(&self, name: &str, path: &Path) -> usize {
        let mut list = self.list.lock();
        if let Some(index) = list.iter().position(|member| member.name == name) {
            return index;
        }
        list.push(Member { name: name.to_owned(), path: path.components().collect() });
        list.len() - 1
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.list.lock().iter().map(|member| member.path.clone()).collect()
    }

    pub fn identity(&self) -> String {
        let node = toolchain::node(&self.host_env).ok();
        let package = self.host_env.settings.get(keys::PI_PACKAGE);
        format!("{:?} {node:?} {package:?} {:?}", self.list.lock(), self.host_env.root)
    }

    pub fn require_code_unchanged(&self) -> Result<(), Fault> {
        // Another session's process may be running, so the core cannot tell that this is a late start.
        if let Some(path) = self.dependencies.get().and_then(Dependencies::changed_file) {
            return Err(Fault::edited(path));
        }
        self.paths().iter().try_for_each(|path| self.host_env.require_code_unchanged(path))
    }

    /// The parameters of the request `load`. `package` is the folder of pi's own package.
    pub fn load_params(&self, package: &Path) -> Value {
        let sources: Vec<_> =
            self.list.lock().iter().map(|it| json!({"name": it.name, "path": it.path.to_string_lossy()})).collect();
        json!({"folder": package.to_string_lossy(), "cwd": self.host_env.root.to_string_lossy(), "sources": sources})
    }

    pub fn hook_timeout(&self) -> Timeout {
        self.host_env.timeout(keys::PI_HOOK_TIMEOUT)
    }
}
