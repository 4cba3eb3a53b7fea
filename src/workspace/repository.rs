//! What a repository says of its files: which are tracked, and which rules hold beyond `.gitignore`.
//!
//! Only the index and the configuration are read, and nothing in them is run. So a checkout of
//! another user is safe to list.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use git2::{Config, ConfigLevel, Index, Repository};

use super::ignore_file::read_rules;
use crate::protocol::{Error, Kind, Result};

pub(super) const SUBMODULE_MODE: u32 = 0o160000;

pub(super) struct TrackedFile {
    pub path: Vec<u8>,
    pub is_submodule: bool,
}

/// In byte order. A path in conflict comes once, though the index has it for each side.
pub(super) fn tracked(root: &Path, git_dir: &Path) -> Result<Vec<TrackedFile>> {
    let mut tracked: Vec<_> = match Index::open(&git_dir.join("index")) {
        Ok(index) => index
            .iter()
            .map(|entry| TrackedFile { is_submodule: entry.mode == SUBMODULE_MODE, path: entry.path })
            .collect(),
        Err(cause) => ask_git(root).map_err(|why| {
            let message =
                format!("cannot read the index of {} ({}), nor ask git: {why}", root.display(), cause.message());
            Error::new(Kind::Io, message)
                .with_hint("a sparse, split or SHA-256 index needs git; --all walks the folder")
        })?,
    };
    tracked.dedup_by(|a, b| a.path == b.path);
    Ok(tracked)
}

/// For the kinds of index that libgit2 does not know. git's own check of the owner stays in force.
fn ask_git(root: &Path) -> Result<Vec<TrackedFile>, String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "ls-files", "--stage", "-z"]).current_dir(root).stdin(Stdio::null());
    git.env("GIT_NO_LAZY_FETCH", "1").env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.output().map_err(|cause| cause.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    }
    let entry = |line: &[u8]| {
        let tab = memchr::memchr(b'\t', line)?;
        Some(TrackedFile { path: line[tab + 1..].to_vec(), is_submodule: line.starts_with(b"160000") })
    };
    Ok(output.stdout.split(|&byte| byte == 0).filter_map(entry).collect())
}

pub(super) struct Excludes {
    /// The weakest first.
    pub files: Vec<PathBuf>,
    pub ignores_case: bool,
}

pub(super) fn excludes(root: &Path, git_dir: &Path) -> Excludes {
    // A linked worktree shares the main checkout's `info` and `config`.
    let common = git_dir.join(read_rules(&git_dir.join("commondir")).unwrap_or_default().trim());
    let config = config(git_dir, &common);
    let named = config.as_ref().and_then(|config| config.get_path("core.excludesFile").ok());
    let global = named.map(|file| root.join(file)).or_else(default_excludes_file);
    Excludes {
        files: global.into_iter().chain([common.join("info/exclude")]).collect(),
        ignores_case: config.is_some_and(|config| config.get_bool("core.ignoreCase") == Ok(true)),
    }
}

/// Conditional includes need the repository; one in a format that libgit2 does not know goes without them.
pub(super) fn config(git_dir: &Path, common: &Path) -> Option<Config> {
    let mut config = Repository::open_bare(git_dir).and_then(|repository| repository.config()).ok().or_else(|| {
        let mut config = Config::open_default().ok()?;
        let _ = config.add_file(&common.join("config"), ConfigLevel::Local, true);
        Some(config)
    })?;
    if let Some(global) = std::env::var_os("GIT_CONFIG_GLOBAL") {
        let _ = config.add_file(global.as_ref(), ConfigLevel::Global, true);
    }
    Some(config)
}

fn default_excludes_file() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(named.or_else(|| Some(dirs::home_dir()?.join(".config")))?.join("git/ignore"))
}
