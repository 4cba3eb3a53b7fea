//! The bytes of a file: as it is now, from a copy that was set aside, or from git's objects.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use git2::{Odb, Oid};

use super::file_state::Stat;
use super::{common_git_dir, git_dir};
use crate::file::{head_of, linkless};
use crate::protocol::{KeptFile, Version};

/// A larger file is judged by its size and times alone, and no copy of it is kept.
pub const MOST_KEPT_BYTES: u64 = 32 << 20;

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
        Ok(file) if file.size() <= MOST_KEPT_BYTES => Version::Kept(file.found_at(file.size(), path.to_owned())),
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
    let file = (stat.size <= MOST_KEPT_BYTES).then(|| linkless::open_regular(path).ok())??;
    head_of(file, MOST_KEPT_BYTES as usize).ok().filter(|(_, is_whole)| *is_whole).map(|(bytes, _)| bytes)
}

/// Copies of files, one after another in a temporary file that has no name.
#[derive(Default)]
pub(super) struct Copies {
    file: OnceLock<Option<File>>,
    size: AtomicU64,
}

impl Copies {
    /// Gives the copy's place, unless there is no room for it.
    pub fn add(&self, bytes: &[u8]) -> Option<u64> {
        let file = self.file.get_or_init(|| tempfile::tempfile().ok()).as_ref()?;
        let place = self.size.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        file.write_all_at(bytes, place).ok().map(|()| place)
    }

    pub fn get(&self, place: u64, size: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size as usize];
        self.file.get()?.as_ref()?.read_exact_at(&mut bytes, place).ok().map(|()| bytes)
    }
}

/// The object stores of a checkout and its submodules. No configuration is read, and nothing is written.
#[derive(Default)]
pub(super) struct Objects(HashMap<PathBuf, Option<Odb<'static>>>);

impl Objects {
    /// What git checked out at `path` as a file of `size` bytes. None if a filter other than line ends made that.
    pub fn checked_out(&mut self, path: &Path, id: Oid, size: u64) -> Option<Vec<u8>> {
        let mut checkouts = path.ancestors().skip(1).filter(|_| size <= MOST_KEPT_BYTES);
        let blob = checkouts.find_map(|folder| {
            let objects = self.0.entry(folder.to_owned()).or_insert_with(|| open(folder)).as_ref()?;
            Some(objects.read(id).ok()?.data().to_owned())
        })?;
        let bytes = if blob.len() as u64 == size { blob } else { with_crlf(&blob) };
        (bytes.len() as u64 == size).then_some(bytes)
    }
}

fn open(checkout: &Path) -> Option<Odb<'static>> {
    let (dir, objects) = (git_dir(checkout)?, Odb::new().ok()?);
    objects.add_disk_alternate(common_git_dir(&dir).join("objects").to_str()?).ok().map(|()| objects)
}

fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let parts = lines.flat_map(|line| match line.strip_suffix(b"\n") {
        Some(text) if !text.ends_with(b"\r") => [text, b"\r\n"],
        _ => [line, b""],
    });
    parts.flatten().copied().collect()
}
