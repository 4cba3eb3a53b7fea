//! A checkout's files at one moment, as a draft takes them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::start::{DraftStart, is_independent_of_sources, without_endings};
use crate::protocol::{Cancel, Error, Kind, Result};
use crate::workspace::Globs;
use crate::workspace::file_plan::is_work_file;
use crate::workspace::file_state::Stat;
use crate::workspace::git_index::submodules;
use crate::workspace::scan::{FileClass, FileTree, ScanScope, scan};

/// All paths but `root` are relative to it.
pub struct DraftSource {
    pub(super) root: PathBuf,
    /// The time just before the scan.
    pub(super) taken: SystemTime,
    /// The files that git tracks or does not ignore, sorted by the bytes of their paths.
    pub(super) files: Vec<(PathBuf, Stat)>,
    /// Ignored files and folders, and empty folders. A folder may yet hold tracked files.
    pub(super) ignored: Vec<PathBuf>,
    /// The folders that have a `.git`, and submodules that are not checked out.
    pub(super) checkouts: Vec<PathBuf>,
    /// What lies in the checkout, but is no part of the work.
    pub(super) private: Vec<PathBuf>,
    pub(super) start: Option<DraftStart>,
}

impl DraftSource {
    /// `private` are absolute.
    pub fn read(root: &Path, private: Vec<PathBuf>) -> Result<Self> {
        let taken = SystemTime::now();
        let scope = ScanScope {
            root: root.into(),
            is_git: true,
            outer_git_dir: None,
            private,
            protected: Globs::default(),
            is_sources_only: true,
        };
        let Some((folders, false)) = scan(&scope, &FileTree::default(), &Cancel::default()) else {
            return Err(Error::new(Kind::InputTooLarge, format!("{} has too many files for a draft", root.display()))
                .with_hint("have git ignore those that are no part of the work"));
        };
        let private = scope.private.iter().filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned()));
        let mut private: Vec<_> = private.collect();
        let (mut files, mut ignored, mut checkouts) = (Vec::new(), Vec::new(), Vec::new());
        let mut in_sources = HashSet::new();
        for (key, folder) in folders.iter().filter_map(|(key, folder)| Some((key.path(), folder.as_ref()?))) {
            if folder.class == FileClass::Source {
                in_sources.insert(key.as_os_str());
                let is_empty = folder.files.is_empty() && folder.subfolders.is_empty() && !folder.marks.is_checkout;
                if is_empty {
                    ignored.push(key.to_owned());
                }
            } else if key.parent().is_some_and(|above| in_sources.contains(above.as_os_str())) {
                ignored.push(key.to_owned());
            }
            if folder.marks.is_checkout {
                checkouts.push(key.to_owned());
                checkouts.extend(submodules(&scope.absolute(key)).iter().map(|submodule| key.join(submodule)));
            }
            for (name, state) in &folder.files {
                let path = key.join(name.path());
                if state.class == FileClass::Source { files.push((path, state.stat)) } else { ignored.push(path) }
            }
        }
        let is_beside_sources = |path: &&PathBuf| path.parent().is_some_and(|it| in_sources.contains(it.as_os_str()));
        ignored.extend(private.iter().filter(is_beside_sources).filter(|it| root.join(it).exists()).cloned());
        for paths in [&mut ignored, &mut checkouts, &mut private] {
            paths.retain(|path| path.as_os_str().is_empty() || is_work_file(path));
            paths.sort();
            paths.dedup();
        }
        files.retain(|(path, _)| is_work_file(path));
        files.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
        Ok(Self { root: root.to_owned(), taken, files, ignored, checkouts, private, start: None })
    }

    /// As [`Self::read`], less what a draft with this start must not see.
    pub fn read_for(root: &Path, mut private: Vec<PathBuf>, start: Option<&DraftStart>) -> Result<Self> {
        let Some(start) = start else { return Self::read(root, private) };
        private.extend(start.withheld.iter().cloned());
        let mut source = Self::read(root, private)?;
        let is_private = |path: &Path| source.private.iter().any(|private| path.starts_with(private));
        source.files.retain(|(path, _)| !is_private(path));
        source.ignored.retain(|path| !is_private(path));
        if start.commit.is_some() {
            let stems = source.files.iter().filter_map(|(path, _)| without_endings(path)).collect();
            source.ignored.retain(|path| is_independent_of_sources(root, path, &stems));
        }
        Ok(Self { start: Some(start.clone()), ..source })
    }

    pub(super) fn stat(&self, path: &Path) -> Option<&Stat> {
        let found = self.files.binary_search_by(|(file, _)| file.as_os_str().cmp(path.as_os_str()));
        found.ok().map(|index| &self.files[index].1)
    }

    pub(super) fn has_files_under(&self, folder: &Path) -> bool {
        let prefix = folder.join("");
        let first = self.files.partition_point(|(file, _)| file.as_os_str() < prefix.as_os_str());
        self.files.get(first).is_some_and(|(file, _)| file.starts_with(folder))
    }
}
