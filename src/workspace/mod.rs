//! The folder that a turn works in: its repository, its instructions, and what changed in it.

mod changes;
mod file_state;
mod files;
mod front_matter;
mod ignore_file;
mod instructions;
mod repository;
mod skills;
mod snapshot;
mod walk;

use std::path::{Path, PathBuf};

pub use changes::{ChangeTracker, Changes};
pub use files::FileList;
pub use instructions::{Instructions, instructions};
pub(crate) use walk::{Entry, Walk};

use crate::file::read_head;
use crate::protocol::{Context, Error, Kind, Result};

#[derive(Debug, Clone)]
pub struct Workspace {
    cwd: PathBuf,
    repository: Option<PathBuf>,
}

impl Workspace {
    /// Costs a few stats; libgit2 is not started.
    pub fn discover(dir: &Path) -> Result<Self> {
        let cwd = dir.canonicalize().or_kind(Kind::Usage, || format!("cannot work in {}", dir.display()))?;
        if !cwd.is_dir() {
            return Err(Error::new(Kind::Usage, format!("cannot work in {}: it is not a folder", dir.display())));
        }
        let repository = cwd.ancestors().find(|folder| git_dir(folder).is_some()).map(Path::to_owned);
        Ok(Self { cwd, repository })
    }

    /// Canonical.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The top of the git checkout, or the working folder outside one.
    pub fn root(&self) -> &Path {
        self.repository.as_deref().unwrap_or(&self.cwd)
    }

    pub fn is_git(&self) -> bool {
        self.repository.is_some()
    }

    /// A path as a tool would be given it: relative where it is under the working folder.
    pub(crate) fn display(&self, path: &Path) -> String {
        path.strip_prefix(&self.cwd).unwrap_or(path).display().to_string()
    }

    /// The working folder, then each one above it up to the root.
    fn folders_upwards(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|folder| folder.starts_with(self.root()))
    }
}

/// Where git keeps the index of the checkout whose top is `folder`. In a linked worktree or a
/// submodule, `.git` is a file that names the place.
fn git_dir(folder: &Path) -> Option<PathBuf> {
    let mut dir = folder.join(".git");
    if !dir.metadata().ok()?.is_dir() {
        let pointer = String::from_utf8(read_head(&dir, 8192).ok()?.0).ok()?;
        dir = folder.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    dir.join("HEAD").symlink_metadata().is_ok().then_some(dir)
}
