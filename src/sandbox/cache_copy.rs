//! The copy that a toolchain uses in place of its cache, where the cache cannot have a layer.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use globset::{GlobBuilder, GlobSetBuilder};
use rustix::fs::{CWD, RenameFlags};
use walkdir::{DirEntry, WalkDir};

use super::caches::{Cache, CacheKind};
use super::{Access, SandboxPlan};

/// These npm commands leave its cache alone, so they do not wait for a copy.
const NPM_SCRIPT_COMMANDS: [&str; 5] = ["test", "t", "run", "run-script", "start"];

pub(super) struct CacheCopy {
    kind: &'static CacheKind,
    original: PathBuf,
    path: PathBuf,
}

impl CacheCopy {
    /// Nothing is copied until [`Self::make`]. None if no copy can stand in for `cache`.
    pub fn of(cache: &Cache, plan: &SandboxPlan) -> Option<Self> {
        let kind = cache.copied_kind()?;
        let name = kind.setting.trim_start_matches("-D").to_lowercase();
        Some(Self { kind, original: cache.folder().to_owned(), path: plan.copies().join(name) })
    }

    /// The variable or Java property that points the toolchain here, with its value.
    pub fn setting(&self) -> (String, OsString) {
        (self.kind.setting.into(), self.path.clone().into())
    }

    pub fn has_content(&self) -> bool {
        self.original.is_dir()
    }

    pub fn can_wait(&self) -> bool {
        !self.kind.programs.is_empty()
    }

    pub fn is_needed_by(&self, program: &OsStr, first_argument: &OsStr) -> bool {
        let runs_script = program == "npm" && NPM_SCRIPT_COMMANDS.iter().any(|command| first_argument == *command);
        !runs_script && self.kind.programs.iter().any(|name| program == *name)
    }

    /// Builds the copy where commands cannot write, since a link that they plant could redirect our writes.
    pub fn make(&self, plan: &SandboxPlan) -> io::Result<()> {
        let staging = plan.folder().join(self.path.file_name().unwrap_or_default());
        let mut linked = GlobSetBuilder::new();
        for pattern in self.kind.linked {
            linked.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(io::Error::other)?);
        }
        let linked = linked.build().map_err(io::Error::other)?;
        fs::create_dir(&staging)?;
        let mut entries = WalkDir::new(&self.original).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            // What cannot be read or copied is downloaded or built again.
            let Ok(entry) = entry else { continue };
            let (from, kind) = (entry.path(), entry.file_type());
            let name = from.strip_prefix(&self.original).unwrap_or(from);
            let to = staging.join(name);
            let is_hidden = plan.policy.access(from) == Access::Hidden;
            let is_linked = linked.is_match(name) && (self.kind.follows_folders || !kind.is_dir());
            if kind.is_dir() && (is_hidden || is_linked) {
                entries.skip_current_dir();
            }
            if !is_hidden {
                let _ = if is_linked { symlink(from, to) } else { copy_entry(&entry, &to) };
            }
        }
        // A program that needed no copy, such as `npm test`, may have left its logs there.
        let exchanged = rustix::fs::renameat_with(CWD, &staging, CWD, &self.path, RenameFlags::EXCHANGE);
        exchanged.or_else(|_| fs::rename(&staging, &self.path))
    }
}

fn copy_entry(entry: &DirEntry, to: &Path) -> io::Result<()> {
    match entry.file_type() {
        kind if kind.is_symlink() => symlink(entry.path().read_link()?, to),
        kind if kind.is_dir() => fs::create_dir(to),
        kind if kind.is_file() => fs::copy(entry.path(), to).map(drop),
        _ => Ok(()),
    }
}
