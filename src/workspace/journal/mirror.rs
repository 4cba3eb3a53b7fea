//! Hard links to a repository's objects, so that they outlast `rm -rf .git` and `git gc --prune=now`.
//!
//! An object never changes. So a folder whose time is that of its mirror is skipped, and after the first turn in a
//! checkout this costs one stat for each folder.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::file::linkless;
use crate::protocol::sha256_hex;
use crate::workspace::file_state::Stat;

/// The object stores, each with the depth at which its files lie.
const STORES: [(&str, usize); 2] = [("objects", 1), ("lfs/objects", 2)];
/// Where no link can be made, as from another file system, the objects are copied up to this size.
const MAX_COPIED_BYTES: u64 = 2 << 30;

pub(super) struct Mirror {
    pub git_dir: PathBuf,
    /// Laid out as the git folder is.
    pub folder: PathBuf,
}

impl Mirror {
    pub fn new(backup: &Path, git_dir: PathBuf) -> Self {
        let folder = backup.join("git").join(&sha256_hex(git_dir.as_os_str().as_encoded_bytes())[..16]);
        Self { git_dir, folder }
    }

    /// Says whether it now has every object. With `prunes`, it forgets those that the repository has dropped.
    pub fn update(&self, prunes: bool) -> io::Result<bool> {
        let (mut room, mut is_whole) = (None, true);
        for relative in leaves(&self.git_dir) {
            if !self.is_current(&relative) {
                is_whole &= self.update_leaf(&relative, prunes, &mut room)?;
            }
        }
        if prunes {
            let gone = leaves(&self.folder).into_iter().filter(|relative| !self.git_dir.join(relative).is_dir());
            for relative in gone {
                let _ = fs::remove_dir_all(self.folder.join(relative));
            }
        }
        Ok(is_whole)
    }

    fn update_leaf(&self, relative: &Path, prunes: bool, room: &mut Option<u64>) -> io::Result<bool> {
        let (from, to) = (self.git_dir.join(relative), self.folder.join(relative));
        let began = SystemTime::now();
        let Ok(found) = from.symlink_metadata() else { return Ok(true) };
        fs::create_dir_all(&to)?;
        let (objects, mirrored) = (objects_in(&from), objects_in(&to));
        let mut is_whole = true;
        for name in objects.difference(&mirrored) {
            match fs::hard_link(from.join(name), to.join(name)) {
                Err(cause) if !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::AlreadyExists) => {
                    let room = room.get_or_insert_with(|| self.room());
                    is_whole &= copy(&from.join(name), &to.join(name), room)?;
                }
                _ => {}
            }
        }
        if prunes {
            for name in mirrored.difference(&objects) {
                let _ = fs::remove_file(to.join(name));
            }
        }
        let modified = found.modified()?;
        if is_whole && (prunes || mirrored.is_subset(&objects)) && !Stat::from(found).is_touched_since(began) {
            File::open(&to)?.set_modified(modified)?;
        }
        Ok(is_whole)
    }

    fn room(&self) -> u64 {
        let files = walkdir::WalkDir::new(&self.folder).into_iter().flatten();
        let used = files.filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum();
        let free = rustix::fs::statvfs(&self.folder).map_or(0, |it| it.f_bavail.saturating_mul(it.f_frsize));
        MAX_COPIED_BYTES.saturating_sub(used).min(free / 4)
    }

    fn is_current(&self, relative: &Path) -> bool {
        let time = |top: &Path| top.join(relative).symlink_metadata().and_then(|found| found.modified()).ok();
        time(&self.git_dir) == time(&self.folder)
    }

    /// The files that the mirror has and the repository lacks, by path from the git folder.
    pub fn lost(&self) -> Vec<PathBuf> {
        let mut lost = Vec::new();
        for relative in leaves(&self.folder).into_iter().filter(|relative| !self.is_current(relative)) {
            let [objects, mirrored] = [&self.git_dir, &self.folder].map(|top| objects_in(&top.join(&relative)));
            lost.extend(mirrored.difference(&objects).map(|name| relative.join(name)));
        }
        lost
    }
}

/// The folders that hold objects, by path from `top`.
fn leaves(top: &Path) -> Vec<PathBuf> {
    let below = |relative: PathBuf| {
        let entries = top.join(&relative).read_dir().into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.map(move |entry| relative.join(entry.file_name()))
    };
    let of_store = |(store, depth): (&str, usize)| {
        (0..depth).fold(vec![PathBuf::from(store)], |level, _| level.into_iter().flat_map(below).collect())
    };
    STORES.into_iter().flat_map(of_store).collect()
}

/// Leaves out what is still being written, and the lists that git rewrites and can do without.
fn objects_in(folder: &Path) -> HashSet<OsString> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let is_object = |name: &OsString| {
        let name = name.as_encoded_bytes();
        name == b"alternates"
            || name.starts_with(b"pack-")
            || name.starts_with(b"loose-")
            || name.iter().all(u8::is_ascii_hexdigit)
    };
    files.map(|entry| entry.file_name()).filter(is_object).collect()
}

/// Says whether there was room for it.
fn copy(from: &Path, to: &Path, room: &mut u64) -> io::Result<bool> {
    let Ok(mut object) = linkless::open_regular(from) else { return Ok(false) };
    let Some(rest) = room.checked_sub(object.metadata()?.len()) else { return Ok(false) };
    *room = rest;
    linkless::overwrite(to, 0o444, |copy| io::copy(&mut object, copy).map(drop)).map(|()| true)
}
