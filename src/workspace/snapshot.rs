//! The state of every file in a workspace that git does not ignore.
//!
//! Of a repository only the index is opened, and only to read. So its owner, its configuration and
//! whether it has a commit do not matter.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::Oid;

use super::file_state::Stat;
use super::repository::SUBMODULE_MODE;
use super::{Walk, Workspace, git_dir};
use crate::file::open_regular;
use crate::protocol::Cancel;

const MAX_ENTRIES: usize = 1_000_000;

/// Each file, with its blob where an index says that it is unmodified.
pub(super) struct Listing {
    /// By absolute path, which is far quicker to hash as bytes.
    pub files: HashMap<OsString, (Stat, Option<Oid>)>,
    pub ignored: HashSet<PathBuf>,
    pub is_complete: bool,
    pub checkouts: Vec<PathBuf>,
}

impl Listing {
    pub fn without(workspace: &Workspace, private: Vec<PathBuf>, cancel: &Cancel) -> Self {
        let mut listing = Self { files: HashMap::new(), ignored: HashSet::new(), is_complete: true, checkouts: vec![] };
        let mut links = HashSet::new();
        for (count, entry) in Walk::new(workspace, workspace.root()).without(private.clone()).enumerate() {
            if count > MAX_ENTRIES || cancel.reason().is_some() {
                listing.is_complete = false;
                break;
            }
            if entry.kind.is_symlink() && entry.path.is_dir() {
                links.insert(entry.path.clone());
            }
            if entry.is_ignored {
                listing.ignored.insert(entry.path);
            } else if entry.kind.is_dir() {
                listing.add_tracked(&entry.path);
            } else if !listing.files.contains_key(entry.path.as_os_str())
                && let Some(stat) = Stat::of(&entry.path)
            {
                listing.files.insert(entry.path.into(), (stat, None));
            }
        }
        // An index may list private files too, and those of a folder that has since become a link.
        let is_behind_link = |path: &Path| !links.is_empty() && path.ancestors().skip(1).any(|it| links.contains(it));
        listing.files.retain(|path, _| {
            !private.iter().any(|it| Path::new(path).starts_with(it)) && !is_behind_link(path.as_ref())
        });
        listing
    }

    /// If `folder` is the top of a checkout, adds what its index lists, ignored or not. Without an
    /// index that libgit2 can read, the walk still finds the files.
    fn add_tracked(&mut self, folder: &Path) -> Option<()> {
        folder.join(".git").symlink_metadata().ok()?;
        self.checkouts.push(folder.to_owned());
        let index_path = git_dir(folder)?.join("index");
        // libgit2 would open anything that a link there leads to.
        open_regular(&index_path).ok()?;
        let written = Stat::of(&index_path)?.modified;
        let entries: Vec<_> = git2::Index::open(&index_path).ok()?.iter().collect();
        let paths: Vec<_> = entries.iter().map(|entry| folder.join(OsStr::from_bytes(&entry.path))).collect();
        self.files.reserve(entries.len());
        for ((entry, stat), path) in entries.into_iter().zip(stats(&paths)).zip(paths) {
            if entry.mode == SUBMODULE_MODE {
                // Git enters a submodule even where the walk does not.
                self.checkouts.push(path);
                continue;
            }
            let Some(stat) = stat else { continue };
            let modified = (entry.mtime.seconds().into(), entry.mtime.nanoseconds().into());
            // A file may be rewritten under its old time. In a copy of a checkout that cannot be told.
            let was_touched =
                stat.inode as u32 == entry.ino && stat.status_changed.0 != i64::from(entry.ctime.seconds());
            let is_clean = !was_touched
                && stat.modified == modified
                && stat.size == u64::from(entry.file_size)
                && modified < written;
            self.files.insert(path.into(), (stat, is_clean.then_some(entry.id)));
        }
        Some(())
    }
}

/// In a large checkout this is most of the work, so it is spread over the cores.
fn stats(paths: &[PathBuf]) -> Vec<Option<Stat>> {
    const LEAST_PER_THREAD: usize = 2000;
    let of_all = |paths: &[PathBuf]| paths.iter().map(|path| Stat::of(path)).collect::<Vec<_>>();
    if paths.len() <= LEAST_PER_THREAD {
        return of_all(paths);
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(cores).max(LEAST_PER_THREAD));
        let threads: Vec<_> = shares.map(|share| scope.spawn(move || of_all(share))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("looking at files does not panic")).collect()
    })
}
