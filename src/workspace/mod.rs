//! The folder that a turn works in: its repository, its instructions, and what changed in it.

mod changes;
mod draft;
mod file_plan;
mod file_state;
mod files;
mod folders;
mod front_matter;
pub mod git;
mod git_config;
mod git_guard;
mod git_index;
mod git_settings;
mod globs;
mod head_commit;
mod ignore_file;
mod instruction_reader;
mod instructions;
mod journal;
mod markdown_file;
mod mentions;
mod parallel;
mod patch;
mod refs;
mod repository;
mod restoration;
mod saved;
mod scan;
mod secret_files;
mod skills;
mod versions;
mod walk;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use changes::{ChangeTracker, CommandGuard, close_abandoned};
pub use draft::{ActiveDraft, AppliedChanges, Draft, DraftSource, DraftStart};
pub use file_plan::{FilePlan, IfChanged};
pub use files::FileList;
pub use folders::restore_folders;
pub use front_matter::FrontMatter;
pub use globs::{Globs, without_dots};
pub use head_commit::HeadCommit;
pub use instruction_reader::{InstructionReader, MAX_IMPORT_DEPTH, imported_path};
pub use instructions::{CLAUDE_FOLDER, INSTRUCTION_FILES, Instructions, RuleFile, instructions, rule_files};
pub use journal::{JournalLocation, TurnChanges, recover_changes, remove_unused_copies};
pub use markdown_file::{MAX_TEXT_BYTES, files_named, markdown_files, read_markdown};
pub use mentions::mentions;
pub use patch::FilePatch;
pub use restoration::restore_repository;
pub use secret_files::{SecretFiles, secrets_of_env_file};
pub use skills::SKILL_FOLDERS;
pub(crate) use walk::{Walk, WalkEntry};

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

    /// The same workspace, with its root at another path.
    pub fn at(&self, root: &Path) -> Self {
        let cwd = root.iter().chain(self.cwd.strip_prefix(self.root()).unwrap_or("".as_ref())).collect();
        Self { cwd, repository: self.repository.as_ref().map(|_| root.to_owned()) }
    }

    pub fn is_git(&self) -> bool {
        self.repository.is_some()
    }

    /// The folder that a commit writes to, where this is a linked worktree or a submodule. It must
    /// point back here: a `.git` file alone could name any folder.
    pub fn shared_git_dir(&self) -> Option<PathBuf> {
        let root = self.repository.as_deref().filter(|root| !root.join(".git").is_dir())?;
        let dir = git_dir(root)?.canonicalize().ok().filter(|dir| !dir.starts_with(root))?;
        let leads_to = |named: &Path, wanted: &Path| dir.join(named).canonicalize().is_ok_and(|found| found == wanted);
        if let Some(back) = path_in(&dir.join("gitdir"), "") {
            let common = dir.ancestors().nth(2)?;
            let is_linked =
                leads_to(&back, &root.join(".git")) && leads_to(&path_in(&dir.join("commondir"), "")?, common);
            return is_linked.then(|| common.to_owned());
        }
        let config = read_head(&dir.join("config"), git_config::MAX_BYTES).ok()?.0;
        leads_to(&git_config::worktree(&config)?, root).then(|| dir.clone())
    }

    /// A path as a tool would be given it: relative where it is under the working folder.
    pub(crate) fn display(&self, path: &Path) -> String {
        path.strip_prefix(&self.cwd).unwrap_or(path).display().to_string()
    }

    /// The working folder, then each one above it up to the root.
    pub fn folders_upwards(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|folder| folder.starts_with(self.root()))
    }
}

/// Where git keeps the index of the checkout whose top is `folder`. In a linked worktree or a
/// submodule, `.git` is a file that names the place.
fn git_dir(folder: &Path) -> Option<PathBuf> {
    let mut dir = folder.join(".git");
    if !dir.metadata().ok()?.is_dir() {
        dir = folder.join(path_in(&dir, "gitdir: ")?);
    }
    dir.join("HEAD").symlink_metadata().is_ok().then_some(dir)
}

/// Where the objects, the branches and the configuration are, which a linked worktree shares with the main checkout.
fn common_git_dir(git_dir: &Path) -> PathBuf {
    git_dir.join(path_in(&git_dir.join("commondir"), "").unwrap_or_default())
}

/// The path that one of git's pointer files holds after `prefix`, read as git reads it.
fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read_head(file, 1 << 20).ok()?.0;
    let end = bytes.iter().rposition(|byte| !b"\r\n".contains(byte))?;
    let path = bytes[..=end].strip_prefix(prefix.as_bytes())?.split(|&byte| byte == 0).next()?;
    Some(OsStr::from_bytes(path).into())
}
