//! Extensions that are written for the Vis Python SDK. Each has a host of its own, whose code is in `vis_host/`.

mod callbacks;
pub mod contract;
mod declarations;
mod hook;
mod host;
mod interpreter;
mod manifest;
mod op_hook;
mod operations;
mod process;
mod provider;
mod provider_table;
pub mod script_tools;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "fuzzing")]
pub use self::declarations::Declared;
pub use self::interpreter::Interpreter;
use self::manifest::PACKAGE_ENTRY;
use super::host::Candidate;
use super::{HostEnv, Source};
use crate::protocol::{Error, Kind, Result};

/// The file to run, if `path` is a Python file or a package.
pub(super) fn entry_of(path: &Path) -> Option<PathBuf> {
    let own = path.extension().filter(|ending| ending.eq_ignore_ascii_case("py")).map(|_| path.to_owned());
    let in_package = [path.join(PACKAGE_ENTRY), path.join("current").join(PACKAGE_ENTRY)];
    own.into_iter().chain(in_package).find(|entry| entry.is_file())
}

/// Tests and private modules, which lie beside extensions and are not extensions.
pub(super) fn is_auxiliary(path: &Path) -> bool {
    let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".py"));
    stem.is_some_and(|it| it.starts_with('_') || it.starts_with("test_") || it.ends_with("_test") || it == "conftest")
}

pub(super) fn candidate(source: Source, path: &Path, host_env: &Arc<HostEnv>) -> Option<Candidate> {
    let host = host::PythonHost::new(entry_of(path)?, Arc::clone(host_env));
    Some(Candidate { source, host: Ok(Arc::new(host)) })
}

/// The name and the text of a new extension's file.
pub(super) fn scaffold(name: &str) -> Result<(String, String)> {
    let filename = format!("{name}.py");
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if !is_word || is_auxiliary(filename.as_ref()) {
        return Err(Error::new(Kind::Usage, format!("`{name:.80}` cannot be the name of an extension"))
            .with_hint("use letters, digits, _ and -, begin with a letter, and do not name it like a test"));
    }
    Ok((filename, include_str!("scaffold.py.txt").replace("$name", name).replace("$symbol", &name.replace('-', "_"))))
}
