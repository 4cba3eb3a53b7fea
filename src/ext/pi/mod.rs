//! pi's TypeScript extensions. All of a turn's run in one Node process, whose code is in `host/`.

mod extension_set;
mod host;
mod messages;
mod process;
mod provider;
mod step_hook;
mod toolchain;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub(super) use self::extension_set::PiExtensionSet;
#[cfg(feature = "fuzzing")]
pub use self::messages::{amended, read_history};
pub(super) use self::toolchain::fetch_package;

const RESOURCE_FOLDERS: [&str; 2] = ["extensions", "prompts"];
const MAX_MANIFEST_BYTES: usize = 4 << 20;

pub(super) fn is_extension(path: &Path) -> bool {
    if path.is_file() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_auxiliary = [".d.", ".test.", ".spec."].iter().any(|mark| name.contains(mark));
        return (name.ends_with(".ts") || name.ends_with(".js")) && !is_auxiliary;
    }
    let has_resources = || RESOURCE_FOLDERS.iter().chain(&["skills"]).any(|name| path.join(name).is_dir());
    ["index.ts", "index.js"].iter().any(|name| path.join(name).is_file())
        || manifest(path).is_some_and(|manifest| manifest["pi"].is_object() || has_resources())
}

fn manifest(folder: &Path) -> Option<Value> {
    let (bytes, _) = crate::file::read_head(&folder.join("package.json"), MAX_MANIFEST_BYTES).ok()?;
    let text = String::from_utf8(bytes).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

/// The user's own extensions for pi, and the packages that pi has installed for them.
pub(super) fn users_own() -> Vec<PathBuf> {
    let moved = std::env::var_os("PI_CODING_AGENT_DIR").map(PathBuf::from);
    let Some(agent) = moved.or_else(|| Some(std::env::home_dir()?.join(".pi/agent"))) else { return Vec::new() };
    let installed = manifest(&agent.join("npm")).unwrap_or_default();
    let names = installed["dependencies"].as_object().into_iter().flat_map(|all| all.keys());
    [agent.join("extensions")].into_iter().chain(names.map(|name| agent.join("npm/node_modules").join(name))).collect()
}
