//! Mounting a draft over its checkout, and joining the namespace where that was done.
//!
//! All of a turn's sandboxes and hosts start from this one namespace, since a layer cannot be mounted twice.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use rustix::mount::{UnmountFlags, unmount};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};

use super::mounts::{Mount, attach, clone_tree, new_file_system, overlay, read_only};
use super::raw::path_of;
use super::{namespaces, procfs};
use crate::file::linkless;
use crate::sandbox::ViewStep;

/// Lives in a supervisor that has one thread.
#[derive(Default)]
pub struct ViewBuilder {
    checkout: PathBuf,
    /// The checkout itself, opened before the draft covered it.
    covered: Option<OwnedFd>,
    /// An overlay would not show these.
    mounts_in_checkout: Vec<PathBuf>,
    layers: Vec<PathBuf>,
}

impl ViewBuilder {
    pub fn perform(&mut self, step: ViewStep) -> io::Result<Vec<OwnedFd>> {
        match step {
            ViewStep::Bind { draft, checkout } => return self.bind(draft.as_ref(), checkout.into()),
            ViewStep::Borrow { folder, entries } => self.borrow(folder.as_ref(), &entries)?,
            ViewStep::Layer { folder, place } => self.layer(folder.as_ref(), place.as_ref())?,
            ViewStep::RemoveLayers => {
                for layer in self.layers.drain(..) {
                    let _ = unmount(layer, UnmountFlags::DETACH | UnmountFlags::NOFOLLOW);
                }
            }
        }
        Ok(Vec::new())
    }

    fn bind(&mut self, draft: &Path, checkout: PathBuf) -> io::Result<Vec<OwnedFd>> {
        namespaces::enter_for_view()?;
        self.mounts_in_checkout = procfs::mount_points();
        self.mounts_in_checkout.retain(|point| point.starts_with(&checkout));
        self.covered = Some(linkless::open(&checkout, OFlags::PATH)?);
        attach(&checkout, Mount::Tree(clone_tree(draft)?))?;
        let mut answer = vec![linkless::open(&checkout, OFlags::PATH)?];
        if !geteuid().is_root() {
            answer.push(File::open("/proc/self/ns/user")?.into());
        }
        let mounts = OwnedFd::from(File::open("/proc/self/ns/mnt")?);
        // Joining takes a capability that making the namespace does not.
        move_into_link_name_space(mounts.as_fd(), None)?;
        answer.push(mounts);
        self.checkout = checkout;
        Ok(answer)
    }

    /// A path that leads to the user's own `path`, even under the draft.
    fn uncovered(&self, path: &Path) -> PathBuf {
        match (&self.covered, path.strip_prefix(&self.checkout)) {
            (Some(covered), Ok(rest)) => linkless::below(covered, rest),
            _ => path.to_owned(),
        }
    }

    fn borrow(&self, folder: &Path, entries: &[(OsString, OsString)]) -> io::Result<()> {
        let cover = new_file_system("tmpfs", &[("mode", "755")])?;
        for (name, _) in entries {
            fs::create_dir_all(path_of(&cover).join(name))?;
        }
        attach(folder, Mount::Tree(cover))?;
        for (name, source) in entries {
            let tree = read_only(clone_tree(&self.uncovered(source.as_ref()))?, 0)?;
            attach(&folder.join(name), Mount::Tree(tree))?;
        }
        Ok(())
    }

    fn layer(&mut self, folder: &Path, place: &Path) -> io::Result<()> {
        let target = self.checkout.join(folder);
        let lower = self.uncovered(&target);
        let found = lower.metadata()?;
        // An overlay cannot copy up the files of an owner whom the user namespace does not map.
        let is_ours = geteuid().is_root() || (found.uid(), found.gid()) == (geteuid().as_raw(), getegid().as_raw());
        let holds_mount = self.mounts_in_checkout.iter().any(|point| point.starts_with(&target) && *point != target);
        if !is_ours || holds_mount {
            return Err(io::ErrorKind::Unsupported.into());
        }
        attach(&target, Mount::Tree(overlay(&lower, place)?))?;
        self.layers.push(target);
        Ok(())
    }
}

/// Moves the calling thread into the namespaces. For a user namespace it must be the process's only one.
pub fn join_view(namespaces: &[OwnedFd]) -> io::Result<()> {
    // SAFETY: the table of descriptors is not among what is unshared.
    unsafe { unshare_unsafe(UnshareFlags::FS) }?;
    namespaces.iter().try_for_each(|namespace| Ok(move_into_link_name_space(namespace.as_fd(), None)?))
}
