//! Which files the broker may change, or connect to, on a command's behalf.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;

use rustix::io::Errno;

use super::super::raw::path_of;
use super::java_attach::AttachSockets;
use crate::file::linkless;
use crate::sandbox::{Access, SandboxPlan};

pub(super) struct WritableFiles {
    plan: Arc<SandboxPlan>,
    /// The turn's own mounts.
    private: Vec<PathBuf>,
    attach_sockets: Arc<AttachSockets>,
}

impl WritableFiles {
    pub fn new(plan: Arc<SandboxPlan>, private: Vec<PathBuf>, attach_sockets: Arc<AttachSockets>) -> Self {
        Self { plan, private, attach_sockets }
    }

    /// Fails unless `file` lies where commands may write, or has no name in any folder.
    pub fn require(&self, file: &OwnedFd) -> io::Result<()> {
        let (path, stat) = (path_of(file).read_link()?, rustix::fs::fstat(file)?);
        if !path.is_absolute() || stat.st_nlink == 0 {
            return Ok(());
        }
        let is_own = self.private.iter().chain([&self.plan.copies()]).any(|folder| path.starts_with(folder));
        let is_device = path.parent() == Some(OsStr::new("/dev").as_ref());
        let is_own = is_own || self.attach_sockets.contains(&path);
        let is_writable = is_own || self.plan.policy.access(&path) == Access::Write && !is_device;
        // The path may be that of a mount which the command made for itself.
        let named = linkless::open(&path, rustix::fs::OFlags::PATH | rustix::fs::OFlags::NOFOLLOW);
        let named = named.and_then(|named| Ok(rustix::fs::fstat(named)?));
        let is_there = named.is_ok_and(|named| (named.st_dev, named.st_ino) == (stat.st_dev, stat.st_ino));
        if is_writable && is_there { Ok(()) } else { Err(Errno::ACCESS.into()) }
    }
}
