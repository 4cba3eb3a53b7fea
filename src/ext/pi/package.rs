//! Which files and folders are pi extensions or packages.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::file::{decode_text, read_head};

const RESOURCE_FOLDERS: [&str; 2] = ["extensions", "prompts"];
const MAX_MANIFEST_BYTES: usize = 4 << 20;

pub(in crate::ext) fn is_extension(path: &Path) -> bool {
    if path.is_file() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_auxiliary = [".d.", ".test.", ".spec."].iter().any(|mark| name.contains(mark));
        return (name.ends_with(".ts") || name.ends_with(".js")) && !is_auxiliary;
    }
    let has_resources = || RESOURCE_FOLDERS.iter().chain(&["skills"]).any(|name| path.join(name).is_dir());
    ["index.ts", "index.js"].iter().any(|name| path.join(name).is_file())
        || manifest(path).is_some_and(|manifest| manifest["pi"].is_object() || has_resources())
}

pub(super) fn manifest(folder: &Path) -> Option<Value> {
    let (bytes, _) = read_head(&folder.join("package.json"), MAX_MANIFEST_BYTES).ok()?;
    serde_json::from_str(&decode_text(&bytes)?).ok()
}

/// The user's own extensions for pi, and the packages that pi has installed for them.
pub(in crate::ext) fn user_extensions() -> Vec<PathBuf> {
    let moved = std::env::var_os("PI_CODING_AGENT_DIR").map(PathBuf::from);
    let Some(agent) = moved.or_else(|| Some(std::env::home_dir()?.join(".pi/agent"))) else { return Vec::new() };
    let installed = manifest(&agent.join("npm")).unwrap_or_default();
    let names = installed["dependencies"].as_object().into_iter().flat_map(|all| all.keys());
    [agent.join("extensions")].into_iter().chain(names.map(|name| agent.join("npm/node_modules").join(name))).collect()
}
