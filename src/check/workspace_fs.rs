//! The workspace's files as its commands see them. Paths are relative to the root, and no link is followed.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustix::fs::{AtFlags, OFlags};

use crate::file::{head_of, linkless};
use crate::process::Sandbox;
use crate::protocol::{KeptFile, Version};
use crate::tool::ToolContext;

/// No copy is kept of a larger file.
const MAX_BYTES: usize = 32 << 20;
/// How ELF and Mach-O files begin.
const COMPILED: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

#[derive(Clone)]
pub(super) struct WorkspaceFs {
    root: PathBuf,
    sandbox: Arc<Sandbox>,
}

impl WorkspaceFs {
    pub fn new(context: &ToolContext) -> Self {
        Self { root: context.workspace.root().to_owned(), sandbox: context.sandbox().clone() }
    }

    /// The path by which vis reaches `path`, which may also be absolute.
    pub fn locate(&self, path: &Path) -> PathBuf {
        self.sandbox.policy().locate(&self.root.join(path)).into_owned()
    }

    /// What becomes of a path in one of vis's variables, for the commands of a draft that is not mounted.
    pub fn in_draft(&self, path: PathBuf) -> PathBuf {
        self.sandbox.policy().in_draft(path)
    }

    /// Where the root lies on the disk, for code that resolves paths by itself.
    pub fn root_on_disk(&self) -> PathBuf {
        self.sandbox.policy().on_disk(&self.root).into_owned()
    }

    /// Where a path leads for commands.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.sandbox.policy().real_path(&self.root.join(path)).ok()
    }

    pub fn metadata(&self, path: &Path) -> Option<Metadata> {
        let folder = self.root.join(path.parent()?);
        (self.real_path(&folder)? == folder).then(|| self.locate(path).symlink_metadata().ok())?
    }

    pub fn read(&self, path: &Path) -> Version {
        let Some(found) = self.metadata(path).filter(|found| found.is_file() || found.is_symlink()) else {
            return Version::Absent;
        };
        let bytes = if found.is_symlink() {
            self.locate(path).read_link().ok().map(|target| target.into_os_string().into_vec())
        } else if found.len() > MAX_BYTES as u64 {
            None
        } else {
            self.head(path, MAX_BYTES)
        };
        bytes.map_or(Version::NotKept, |bytes| Version::Kept(KeptFile::new(found.is_symlink(), found.mode(), bytes)))
    }

    pub fn head(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let file = self.sandbox.policy().open(&self.root.join(path)).ok()?;
        head_of(file, limit).ok().map(|(bytes, _)| bytes)
    }

    /// Whether it is a program that a compiler made.
    pub fn is_compiled(&self, path: &Path) -> bool {
        path.extension().is_none() && self.head(path, 4).is_some_and(|head| COMPILED.contains(&&*head))
    }

    /// Makes the folders above it too.
    pub fn write(&self, path: &Path, file: &KeptFile, modified: SystemTime) -> io::Result<()> {
        let (located, bytes) = (self.locate(path), file.bytes()?);
        let is_in_the_way = |found: Metadata| file.is_link || found.is_symlink() || found.permissions().readonly();
        if self.metadata(path).is_some_and(is_in_the_way) {
            self.remove(path)?;
        }
        if file.is_link {
            let folder = linkless::create_folders(located.parent().unwrap_or(&located))?;
            return Ok(rustix::fs::symlinkat(OsStr::from_bytes(&bytes), folder, path.file_name().unwrap_or_default())?);
        }
        self.sandbox.write(&self.root.join(path), &bytes)?;
        let written = File::from(linkless::open(&located, OFlags::RDONLY | OFlags::NONBLOCK)?);
        written.set_modified(modified)?;
        written.set_permissions(PermissionsExt::from_mode(file.permissions))
    }

    /// Removes a file or a link, if one is there.
    pub fn remove(&self, path: &Path) -> io::Result<()> {
        if self.metadata(path).is_none_or(|found| found.is_dir()) {
            return Ok(());
        }
        let located = self.locate(path);
        let folder = linkless::open(located.parent().unwrap_or(&located), OFlags::DIRECTORY)?;
        Ok(rustix::fs::unlinkat(folder, path.file_name().unwrap_or_default(), AtFlags::empty())?)
    }
}
