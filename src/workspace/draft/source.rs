//! A checkout's files at one moment, as a draft takes them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::protocol::{Cancel, Error, Kind, Result};
use crate::workspace::Workspace;
use crate::workspace::file_state::Stat;
use crate::workspace::snapshot::Listing;
use crate::workspace::transplant::is_work_file;

/// All paths but `root` are relative to it.
pub struct DraftSource {
    pub(super) root: PathBuf,
    /// Before any file was looked at.
    pub(super) taken: SystemTime,
    /// Those that git tracks or does not ignore, in the order of their bytes.
    pub(super) files: Vec<(PathBuf, Stat)>,
    /// Ignored files and folders. A folder may yet hold tracked files.
    pub(super) ignored: Vec<PathBuf>,
    /// The folders that have a `.git`, and submodules that are not checked out.
    pub(super) checkouts: Vec<PathBuf>,
    /// What lies in the checkout, but is no part of the work.
    pub(super) private: Vec<PathBuf>,
}

impl DraftSource {
    /// `private` are absolute.
    pub fn read(root: &Path, private: Vec<PathBuf>) -> Result<Self> {
        let taken = SystemTime::now();
        let workspace = Workspace { cwd: root.to_owned(), repository: Some(root.to_owned()) };
        let listing = Listing::without(&workspace, private.clone(), &Cancel::default());
        if !listing.is_complete {
            return Err(Error::new(Kind::InputTooLarge, format!("{} has too many files for a draft", root.display()))
                .with_hint("have git ignore those that are no part of the work"));
        }
        let relative = |path: &Path| path.strip_prefix(root).ok().map(Path::to_owned);
        let all_relative = |paths: Vec<PathBuf>| {
            let mut paths: Vec<_> = paths.iter().filter_map(|path| relative(path)).collect();
            paths.retain(|path| path.as_os_str().is_empty() || is_work_file(path));
            paths.sort();
            paths.dedup();
            paths
        };
        let files = listing.files.into_iter().filter_map(|(path, (stat, _))| Some((relative(path.as_ref())?, stat)));
        let mut files: Vec<_> = files.filter(|(path, _)| is_work_file(path)).collect();
        files.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
        Ok(Self {
            root: root.to_owned(),
            taken,
            files,
            ignored: all_relative(listing.ignored.into_iter().collect()),
            checkouts: all_relative(listing.checkouts),
            private: all_relative(private),
        })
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
