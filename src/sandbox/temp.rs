//! A turn's private temporary folder, made on first need.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rustix::fs::OFlags;

use crate::file::{linkless, real_path, remove_all, restore_owner_access};

pub(super) const TMP: &str = "/tmp";
const PREFIX: &str = "vis-turn-";
/// How long the folder of a turn that has ended is left alone.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub(crate) struct TempFolder {
    path: OnceLock<PathBuf>,
    /// Tells other processes that the folder is in use.
    lock: OnceLock<File>,
    lasting: Mutex<Vec<PathBuf>>,
}

impl TempFolder {
    /// Free of links. None until it is made.
    pub fn path(&self) -> Option<&Path> {
        self.path.get().map(PathBuf::as_path)
    }

    pub fn create(&self) -> io::Result<&Path> {
        let usual = std::env::temp_dir();
        // macOS's default folder has so long a path that a socket below it would pass the limit of 104 bytes.
        let is_too_long = cfg!(target_os = "macos") && usual.starts_with("/var/folders") && usual.ends_with("T");
        self.create_in(if is_too_long { [TMP.into(), usual] } else { [usual, TMP.into()] })
    }

    /// Takes the first of `parents` that will do.
    pub(super) fn create_in(&self, parents: impl IntoIterator<Item = PathBuf>) -> io::Result<&Path> {
        let _one_at_a_time = self.lasting();
        if let Some(path) = self.path() {
            return Ok(path);
        }
        let make_in = |parent: PathBuf| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(PREFIX).permissions(PermissionsExt::from_mode(0o700)).tempdir_in(real_path(&parent)?)
        };
        // A folder in /dev/shm would keep commands from having shared memory.
        let mut attempts = parents.into_iter().filter(|parent| !parent.starts_with("/dev")).map(make_in);
        let first = attempts.next().unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()));
        let made = first.or_else(|cause| {
            let lack = || io::Error::other(format!("no temporary folder: {cause}; set TMPDIR to a writable one"));
            attempts.find_map(Result::ok).ok_or_else(lack)
        })?;
        if let Ok(lock) = lock(made.path()) {
            let _ = self.lock.set(lock);
        }
        Ok(self.path.get_or_init(|| made.keep()))
    }

    /// An owner-only file that outlasts the turn. Whoever adds one removes the old ones, so they do not pile up.
    pub fn create_lasting_file(&self) -> io::Result<(File, PathBuf)> {
        let folder = self.create()?;
        let is_first = self.lasting().is_empty();
        if is_first && let Some(parent) = folder.parent() {
            remove_abandoned(parent);
        }
        let path = folder.join(format!("vis-bash-{:08x}.log", fastrand::u32(..)));
        let file = linkless::create_private(&path)?;
        self.lasting().push(path.clone());
        Ok((file, path))
    }

    /// Removes all but the lasting files, and the folder if there are none. No command may be running.
    pub fn clear(&self) {
        // If its parent is writable, a command may have replaced the folder with a link.
        let Some(folder) = self.path().filter(|&path| path.canonicalize().is_ok_and(|real| real == path)) else {
            return;
        };
        if std::fs::remove_dir(folder).is_ok() {
            return;
        }
        restore_owner_access(folder);
        let lasting = self.lasting();
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        for path in entries.filter(|path| !lasting.contains(path)) {
            let _ = remove_all(&path);
        }
        let _ = std::fs::remove_dir(folder);
    }

    fn lasting(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.lasting.lock()
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    let folder = File::from(linkless::open(folder, OFlags::DIRECTORY)?);
    folder.try_lock()?;
    Ok(folder)
}

/// Removes this user's old folders, whether they hold saved output or were left by a vis that was killed.
fn remove_abandoned(parent: &Path) {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let Ok(found) = entry.metadata() else { continue };
        let is_old = found.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR));
        if is_old && found.uid() == rustix::process::geteuid().as_raw() && lock(&entry.path()).is_ok() {
            let _ = remove_all(&entry.path());
        }
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        self.clear();
    }
}
