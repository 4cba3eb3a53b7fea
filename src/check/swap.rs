//! Puts the original files of a check in place of the model's for one run, so that no cache takes one for the other.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::workspace_fs::WorkspaceFs;
use crate::file::remove_all;
use crate::protocol::{FileChange, Version};
use crate::workspace::Globs;

/// The time of an original program: if a build makes it, it is made again from the model's sources.
const LONG_AGO: Duration = Duration::from_secs(365 * 24 * 3600);

/// Dropping it puts the model's files back.
pub struct Swap {
    fs: WorkspaceFs,
    protected: Globs,
    replaced: Vec<ReplacedFile>,
    /// The folders that were made only for the originals.
    new_folders: Vec<PathBuf>,
}

struct ReplacedFile {
    path: PathBuf,
    version: Version,
    /// Set for a program, which gets its modification time back too.
    modified: Option<SystemTime>,
}

impl Swap {
    pub(super) fn new(fs: WorkspaceFs, protected: Globs) -> Self {
        Self { fs, protected, replaced: Vec::new(), new_folders: Vec::new() }
    }

    pub(super) fn add(&mut self, changes: &[FileChange], programs: &BTreeSet<PathBuf>) -> io::Result<()> {
        let mut changes: Vec<_> = changes.iter().collect();
        changes.sort_by_key(|change| change.before != Version::Absent);
        for FileChange { path, before, .. } in changes {
            self.replace(path, before, programs.contains(path)).map_err(|cause| named(path, &cause))?;
        }
        Ok(())
    }

    /// Tries every file, and gives the first failure.
    pub fn put_back(&mut self) -> io::Result<()> {
        let mut outcome = Ok(());
        while let Some(ReplacedFile { path, version, modified }) = self.replaced.pop() {
            // A link or a file may have given way to a folder.
            for folder in self.new_folders.extract_if(.., |folder| *folder == path) {
                let _ = remove_all(&self.fs.locate(&folder));
            }
            outcome = outcome.and(put(&self.fs, &path, &version, modified).map_err(|cause| named(&path, &cause)));
        }
        for folder in self.new_folders.drain(..) {
            if self.fs.metadata(&folder).is_some_and(|found| found.is_dir()) {
                let _ = remove_all(&self.fs.locate(&folder));
            }
        }
        outcome
    }

    /// Leaves the originals in place.
    pub fn keep(mut self) {
        self.replaced.clear();
        self.new_folders.clear();
    }

    fn replace(&mut self, path: &Path, original: &Version, is_program: bool) -> io::Result<()> {
        // The journal would revert it before the check has run.
        if self.protected.matches(path) {
            return Err(io::Error::other("an earlier turn changed it, and it is protected now; undo that turn"));
        }
        if *original != Version::Absent {
            self.make_way(path)?;
        }
        let version = self.fs.read(path);
        if version == Version::NotKept {
            return Err(io::Error::other("it is too large to set aside"));
        }
        let is_built = is_program && path.extension().is_none_or(|ending| ending != "py");
        let modified = self.fs.metadata(path).filter(|_| is_built).and_then(|found| found.modified().ok());
        self.replaced.push(ReplacedFile { path: path.to_owned(), version, modified });
        put(&self.fs, path, original, is_built.then_some(UNIX_EPOCH + LONG_AGO))
    }

    /// Sets aside a link or a file that stands where a folder above `path` was.
    fn make_way(&mut self, path: &Path) -> io::Result<()> {
        let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let missing = folders.take_while(|folder| self.fs.metadata(folder).is_none_or(|found| !found.is_dir()));
        let Some(top) = missing.last() else { return Ok(()) };
        if self.fs.metadata(top).is_some() {
            self.replace(top, &Version::Absent, false)?;
        }
        self.new_folders.push(top.to_owned());
        Ok(())
    }
}

impl Drop for Swap {
    fn drop(&mut self) {
        let _ = self.put_back();
    }
}

/// Without `modified`, the file is newer than all that was built so far, which is what cargo and make go by.
fn put(fs: &WorkspaceFs, path: &Path, version: &Version, modified: Option<SystemTime>) -> io::Result<()> {
    if *version == Version::Absent {
        return fs.remove(path);
    }
    let file = version.file().ok_or_else(|| io::Error::other("no copy of it was kept"))?;
    // Python trusts a .pyc whose source has the same size, and the same time in whole seconds.
    let twin = fs.metadata(path).filter(|found| found.len() == file.size() && path.extension() == Some("py".as_ref()));
    if let Some(written) = twin.and_then(|found| found.modified().ok()) {
        let [written, now] =
            [written, SystemTime::now()].map(|time| time.duration_since(UNIX_EPOCH).unwrap_or_default());
        if written.as_secs() == now.as_secs() {
            std::thread::sleep(Duration::from_secs(now.as_secs() + 1) - now);
        }
    }
    fs.write(path, file, modified.unwrap_or_else(SystemTime::now))
}

fn named(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {cause}", path.display()))
}
