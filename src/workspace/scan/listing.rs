//! The entries of one open folder.

use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{AtFlags, Dir, FileType};
use rustix::io::Errno;

use super::remade;
use super::tree::{BytePath, FileClass, FolderMarks};
use crate::workspace::file_state::Stat;

/// Both lists are sorted by name.
#[derive(Default)]
pub(super) struct FolderListing {
    pub files: Vec<BytePath>,
    pub folders: Vec<BytePath>,
    pub count: usize,
}

impl FolderListing {
    /// Stops at the first entry past `limit`.
    pub fn of(dir: &OwnedFd, limit: usize) -> rustix::io::Result<Self> {
        let mut listing = Self::default();
        for entry in Dir::new(rustix::io::fcntl_dupfd_cloexec(dir, 0)?)? {
            let entry = entry?;
            let name = BytePath::from(&OsStr::from_bytes(entry.file_name().to_bytes()));
            if name.0 == "." || name.0 == ".." {
                continue;
            }
            listing.count += 1;
            if listing.count > limit {
                break;
            }
            let kind = match entry.file_type() {
                FileType::Unknown => rustix::fs::statat(dir, &name.0, AtFlags::SYMLINK_NOFOLLOW)
                    .map_or(FileType::Unknown, |found| FileType::from_raw_mode(found.st_mode)),
                kind => kind,
            };
            if kind.is_dir() { &mut listing.folders } else { &mut listing.files }.push(name);
        }
        listing.files.sort_unstable();
        listing.folders.sort_unstable();
        Ok(listing)
    }

    pub fn marks(&self, class: FileClass) -> FolderMarks {
        let has =
            |names: &[BytePath], name: &str| names.binary_search_by(|it| it.0.as_os_str().cmp(name.as_ref())).is_ok();
        if class == FileClass::Git {
            return FolderMarks {
                has_objects: has(&self.files, "HEAD") && has(&self.folders, "objects"),
                ..FolderMarks::default()
            };
        }
        FolderMarks {
            is_checkout: has(&self.files, ".git") || has(&self.folders, ".git"),
            has_ignore_rules: has(&self.files, ".gitignore"),
            has_attributes: has(&self.files, ".gitattributes"),
            is_remade: self.files.iter().any(|name| remade::is_marker(&name.0)),
            ..FolderMarks::default()
        }
    }
}

/// None unless a regular file or a symbolic link is there.
pub(super) fn stat_in(dir: &impl AsFd, name: &BytePath) -> rustix::io::Result<Option<Stat>> {
    match rustix::fs::statat(dir, &name.0, AtFlags::SYMLINK_NOFOLLOW) {
        Ok(found) => {
            let kind = FileType::from_raw_mode(found.st_mode);
            Ok((kind.is_file() || kind.is_symlink()).then(|| Stat::from(&found)))
        }
        Err(Errno::NOENT) => Ok(None),
        Err(cause) => Err(cause),
    }
}
