//! Lists a workspace's files as git does.

use std::ffi::OsStr;
use std::fs::DirEntry;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use super::ignore_file::matcher;
use super::repository::{self, TrackedFile};
use super::{Workspace, git_dir};
use crate::protocol::{Error, Kind, Result};

#[derive(Debug, Default)]
pub struct FileList {
    /// Relative to the root. They are bytes, as a path need not be UTF-8.
    pub paths: Vec<Vec<u8>>,
    /// One for each folder that could not be read.
    pub warnings: Vec<String>,
}

impl Workspace {
    /// What `git ls-files -co --exclude-standard` prints at the root: the untracked files, then the tracked ones.
    pub fn git_files(&self) -> Result<FileList> {
        let root = self.root();
        let git_dir = git_dir(root).ok_or_else(|| {
            Error::new(Kind::Usage, format!("{} is not in a git repository", root.display()))
                .with_hint("`vis workspace files --all` walks the folder")
        })?;
        let tracked = repository::tracked(root, &git_dir)?;
        let excludes = repository::excludes(root, &git_dir);
        let rules = excludes.files.iter().filter_map(|file| matcher(root, file, excludes.ignores_case)).collect();
        let mut search =
            UntrackedSearch { root, rules, ignores_case: excludes.ignores_case, found: FileList::default() };
        search.folder(b"", &tracked);
        let mut list = search.found;
        list.paths.sort_unstable();
        list.paths.extend(tracked.into_iter().map(|entry| entry.path));
        Ok(list)
    }

    /// Every file and link on the root's file system but git's own, in byte order.
    pub fn all_files(&self) -> FileList {
        let mut list = FileList::default();
        let walk = WalkDir::new(self.root()).same_file_system(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
            match entry {
                Ok(entry) if entry.file_type().is_file() || entry.file_type().is_symlink() => {
                    let relative = entry.path().strip_prefix(self.root()).unwrap_or(entry.path());
                    list.paths.push(relative.as_os_str().as_bytes().to_vec());
                }
                Ok(_) => {}
                Err(cause) => list.warnings.push(cause.to_string()),
            }
        }
        list.paths.sort_unstable();
        list
    }
}

/// The search for untracked files. Unlike [`super::Walk`] it knows the index, so it tests no rule on a
/// tracked file, which is most of the cost, and it stops where another repository begins.
struct UntrackedSearch<'a> {
    root: &'a Path,
    /// The last to match decides.
    rules: Vec<Gitignore>,
    ignores_case: bool,
    found: FileList,
}

impl UntrackedSearch<'_> {
    /// `prefix` is empty or ends in a slash, and `tracked` is the part of the index under it.
    fn folder(&mut self, prefix: &[u8], tracked: &[TrackedFile]) {
        let folder = self.root.join(OsStr::from_bytes(prefix));
        let entries: Vec<DirEntry> = match folder.read_dir().and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(cause) => return self.found.warnings.push(format!("cannot read {}: {cause}", folder.display())),
        };
        let entries: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect();
        let outer_rules = self.rules.len();
        // git follows no link to an ignore file.
        if entries.iter().any(|(name, kind)| name == ".gitignore" && kind.is_file()) {
            self.rules.extend(matcher(&folder, &folder.join(".gitignore"), self.ignores_case));
        }
        for (name, kind) in entries.iter().filter(|(name, _)| name != ".git") {
            let path = [prefix, name.as_bytes()].concat();
            let entry = tracked.binary_search_by(|entry| entry.path.cmp(&path)).ok().map(|at| &tracked[at]);
            if kind.is_dir() {
                self.subfolder(path, entry, tracked);
            } else if entry.is_none() && (kind.is_file() || kind.is_symlink()) && !self.is_ignored(&path, false) {
                self.found.paths.push(path);
            }
        }
        self.rules.truncate(outer_rules);
    }

    fn subfolder(&mut self, mut path: Vec<u8>, entry: Option<&TrackedFile>, tracked: &[TrackedFile]) {
        if entry.is_some_and(|entry| entry.is_submodule) || self.is_ignored(&path, true) {
            return;
        }
        path.push(b'/');
        let from_here = &tracked[tracked.partition_point(|entry| entry.path < path)..];
        let inside = &from_here[..from_here.partition_point(|entry| entry.path.starts_with(&path))];
        if !inside.is_empty() || git_dir(&self.root.join(OsStr::from_bytes(&path))).is_none() {
            self.folder(&path, inside);
        } else if entry.is_none() {
            self.found.paths.push(path);
        }
    }

    fn is_ignored(&self, path: &[u8], is_folder: bool) -> bool {
        let path = self.root.join(OsStr::from_bytes(path));
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(&path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
