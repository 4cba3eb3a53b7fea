//! The version of a file that is on the disk now.

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use super::file_state::Stat;
use crate::file::{head_of, linkless};
use crate::protocol::{KeptFile, Version};

/// A larger file is kept out of the database, and of patches.
pub const MAX_KEPT_BYTES: u64 = 32 << 20;

/// What is at `path` now. Behind a link to a folder there is nothing, as git sees it.
pub(super) fn current(path: &Path) -> Version {
    direct_stat(path).map_or(Version::Absent, |stat| in_file(path, &stat))
}

/// The version that has the mode of `stat` and the content of the file or link at `path`, which is read again on need.
pub(super) fn in_file(path: &Path, stat: &Stat) -> Version {
    if stat.is_link {
        return kept(stat, read(path, stat));
    }
    match linkless::open_regular(path).and_then(|file| KeptFile::hashed(stat.mode, file)) {
        Ok(file) if file.size() <= MAX_KEPT_BYTES => Version::Kept(file.found_at(file.size(), path.to_owned())),
        Ok(file) => Version::Large(file.found_at(file.size(), path.to_owned())),
        Err(_) => Version::NotKept,
    }
}

pub(super) fn direct_stat(path: &Path) -> Option<Stat> {
    Stat::of(path).filter(|_| path.parent().is_some_and(is_direct))
}

/// Whether it exists, and no link leads to it.
pub(super) fn is_direct(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

pub(super) fn kept(stat: &Stat, bytes: Option<Vec<u8>>) -> Version {
    bytes.map_or(Version::NotKept, |bytes| Version::Kept(KeptFile::new(stat.is_link, stat.mode, bytes)))
}

pub(super) fn read(path: &Path, stat: &Stat) -> Option<Vec<u8>> {
    if stat.is_link {
        return Some(fs::read_link(path).ok()?.into_os_string().into_vec());
    }
    let file = (stat.size <= MAX_KEPT_BYTES).then(|| linkless::open_regular(path).ok())??;
    head_of(file, MAX_KEPT_BYTES as usize).ok().filter(|(_, is_whole)| *is_whole).map(|(bytes, _)| bytes)
}
