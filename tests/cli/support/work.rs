//! For tests about what a turn does to files.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{ModelServer, Reply, Scratch, Wire};

/// A model that runs the prompt as a command, and answers with its output.
pub fn shell_model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match request.history().last().unwrap()["role"].as_str() {
        Some("tool") => Reply::text(request.tool_results().pop().unwrap()),
        _ => Reply::call("bash", json!({"command": request.user_texts().pop()})),
    })
}

/// The mode and the content of everything under `root`.
pub fn tree(root: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let describe = |entry: walkdir::DirEntry| {
        let target = || Some(entry.path().read_link().ok()?.into_os_string().into_vec());
        let bytes = target().or_else(|| std::fs::read(entry.path()).ok()).unwrap_or_default();
        let facts = (entry.path().symlink_metadata().unwrap().mode(), bytes.escape_ascii().to_string());
        (entry.path().strip_prefix(root).unwrap().to_owned(), facts)
    };
    walkdir::WalkDir::new(root).min_depth(1).into_iter().map(Result::unwrap).map(describe).collect()
}

pub fn id_of(scratch: &Scratch, name: &str) -> String {
    scratch.vis(&["sessions", "read", name, "--jq", ".session.id"]).success().stdout.trim_end().to_owned()
}
