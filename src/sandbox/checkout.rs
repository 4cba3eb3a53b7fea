//! How a draft's commands are kept from the user's checkout: the draft is mounted over it, or it is closed.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{AtFlags, Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::file::linkless;

#[derive(Debug, Clone)]
pub enum Checkout {
    /// Commands see the draft at the checkout's path.
    Covered(Arc<View>),
    /// Commands see the draft where it lies, and of the checkout they read only the folders in `readable`.
    Closed { root: PathBuf, readable: Vec<PathBuf> },
}

/// A mount namespace in which a draft is mounted over its checkout. The namespace lasts until this is dropped.
#[derive(Debug)]
pub struct View {
    pub checkout: PathBuf,
    /// Where the draft's files lie on the disk.
    pub draft: PathBuf,
    /// The folder through which the draft borrows the user's git objects.
    pub borrowed: PathBuf,
    /// The checkout's path, opened in the namespace.
    pub root: OwnedFd,
    /// In the order in which they are joined.
    pub namespaces: Vec<OwnedFd>,
    /// The folders that have a layer, by their paths from the root.
    pub layers: Mutex<Vec<PathBuf>>,
}

impl View {
    /// The path by which vis reaches what is at `path` in the namespace. None outside the checkout.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        Some(linkless::below(&self.root, path.strip_prefix(&self.checkout).ok()?))
    }

    /// A command that removes a folder with a layer can only empty it, since it is a mount point. This puts a plain
    /// folder in the place of each such one, so that the command works the next time, and gives their paths.
    pub fn free_emptied_layers(&self) -> Vec<PathBuf> {
        let is_empty =
            |folder: &Path| linkless::below(&self.root, folder).read_dir().is_ok_and(|mut it| it.next().is_none());
        self.layers.lock().extract_if(.., |folder| is_empty(folder) && self.remake(folder).is_ok()).collect()
    }

    /// Removing a mount point from outside detaches its mounts in every namespace.
    fn remake(&self, folder: &Path) -> io::Result<()> {
        let path = self.draft.join(folder);
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let parent = linkless::open(parent, OFlags::DIRECTORY)?;
        rustix::fs::unlinkat(&parent, name, AtFlags::REMOVEDIR)?;
        Ok(rustix::fs::mkdirat(&parent, name, Mode::from_raw_mode(0o777))?)
    }
}

/// What the supervisor that makes a view is asked to do. `Bind` comes first.
#[derive(Serialize, Deserialize)]
pub enum ViewStep {
    /// The answer has the view's root, and then its namespaces.
    Bind {
        draft: OsString,
        checkout: OsString,
    },
    /// Covers `folder` with one that has each of the user's folders, read-only, at its relative path.
    Borrow {
        folder: OsString,
        entries: Vec<(OsString, OsString)>,
    },
    /// Shows the checkout's `folder`, a relative path, in the draft. What is written there goes to `place`.
    Layer {
        folder: OsString,
        place: OsString,
    },
    RemoveLayers,
}

/// The only limit on commands at `--allow all`, in a draft that is not mounted: the checkout is closed.
#[derive(Serialize, Deserialize)]
pub struct Exclusion {
    pub closed: OsString,
    pub readable: Vec<OsString>,
    pub writable: Vec<OsString>,
}
