//! Finds a program by its name.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// As a shell in `cwd` would find it, with `search_path` as its PATH.
pub fn find_program(name: &str, search_path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    if name.contains('/') {
        return Some(cwd.join(name)).filter(is_program);
    }
    // A relative entry would let a checkout supply the program.
    std::env::split_paths(search_path?).filter(|folder| folder.is_absolute()).map(|it| it.join(name)).find(is_program)
}
