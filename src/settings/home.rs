//! Where vis keeps its state and its downloads.

use std::path::PathBuf;

use crate::protocol::{Error, Kind, Result};

/// The value of an environment variable. An empty one is unset: that is how CI passes a lost secret.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `$VIS_HOME`, or `~/.vis`. It may not exist yet. A user with no home has `/`, as in Docker, so that only the
/// commands that store something fail.
pub fn home_dir() -> Result<PathBuf> {
    folder("VIS_HOME", || Some(dirs::home_dir().unwrap_or_else(|| "/".into()).join(".vis")))
}

/// `$VIS_CACHE_DIR`, or `vis` in the platform's cache folder. It may not exist yet.
pub fn cache_dir() -> Result<PathBuf> {
    folder("VIS_CACHE_DIR", || Some(dirs::cache_dir()?.join("vis")))
}

fn folder(name: &str, default: fn() -> Option<PathBuf>) -> Result<PathBuf> {
    let given = std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    given.or_else(default).and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        Error::new(Kind::Usage, "this user has no home folder").with_hint(format!("set {name} to a writable folder"))
    })
}
