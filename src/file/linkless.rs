//! Using a path that was found free of links, so that a link put there since is an error, not a detour.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, Dir, FileType, Gid, Mode, OFlags, Stat, Uid};
use rustix::io::Errno;

use super::regular::{open_regular_with, require_regular};

/// Enough to look names up in a folder. On Linux that needs no right to list it.
#[cfg(target_os = "linux")]
const LOOKUP_FLAGS: OFlags = OFlags::DIRECTORY.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const LOOKUP_FLAGS: OFlags = OFlags::DIRECTORY;

const DESCRIPTORS: &str = "/proc/self/fd";
const UNFINISHED_NAME_BYTES: usize = 21;

/// A path under an open folder, which may lie in another mount namespace. [`open`] follows that one link.
#[cfg(target_os = "linux")]
pub fn below(folder: &OwnedFd, rest: &Path) -> PathBuf {
    Path::new(DESCRIPTORS).join(std::os::fd::AsRawFd::as_raw_fd(folder).to_string()).join(rest)
}

/// A path under an open folder, by the name that the folder has now. Empty if it has none.
#[cfg(target_os = "macos")]
pub fn below(folder: &OwnedFd, rest: &Path) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    rustix::fs::getpath(folder).map(|path| Path::new(OsStr::from_bytes(path.as_bytes())).join(rest)).unwrap_or_default()
}

/// Opens an absolute path, and fails if any part of it is a link.
pub fn open(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::CLOEXEC;
    if let Some(number) = path.strip_prefix(DESCRIPTORS).ok().and_then(|rest| rest.iter().next()) {
        return open_from(&Path::new(DESCRIPTORS).join(number), path, flags);
    }
    #[cfg(target_os = "linux")]
    match rustix::fs::openat2(rustix::fs::CWD, path, flags, Mode::empty(), rustix::fs::ResolveFlags::NO_SYMLINKS) {
        // An old kernel, or a container's seccomp profile.
        Err(Errno::NOSYS | Errno::PERM) => {}
        opened => return Ok(opened?),
    }
    open_from("/".as_ref(), path, flags)
}

fn open_from(top: &Path, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let mut folder = rustix::fs::open(top, LOOKUP_FLAGS | OFlags::CLOEXEC, Mode::empty())?;
    let rest = path.strip_prefix(top).unwrap_or(path);
    for name in rest.parent().into_iter().flatten() {
        folder = open_in(&folder, name, LOOKUP_FLAGS, 0)?;
    }
    open_in(&folder, rest.file_name().unwrap_or(".".as_ref()), flags, 0)
}

fn open_in(folder: &OwnedFd, name: &OsStr, flags: OFlags, mode: u16) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(folder, name, flags, Mode::from_raw_mode(mode as _))?)
}

pub fn open_regular(path: &Path) -> io::Result<File> {
    open_regular_with(path, |flags| open(path, flags))
}

fn split(path: &Path) -> io::Result<(&Path, &OsStr)> {
    path.parent().zip(path.file_name()).ok_or_else(|| Errno::ISDIR.into())
}

/// Makes a folder, and those above it that are missing.
pub fn create_folders(path: &Path) -> io::Result<OwnedFd> {
    match open(path, LOOKUP_FLAGS) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        opened => return opened,
    }
    let mut missing = vec![];
    let mut above = path;
    let mut folder = loop {
        let name;
        (above, name) = split(above)?;
        missing.push(name);
        match open(above, LOOKUP_FLAGS) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            opened => break opened?,
        }
    };
    for name in missing.into_iter().rev() {
        match rustix::fs::mkdirat(&folder, name, Mode::from_raw_mode(0o777)) {
            Ok(()) | Err(Errno::EXIST) => folder = open_in(&folder, name, LOOKUP_FLAGS, 0)?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(folder)
}

/// Makes a file that only its owner can read, where nothing is yet.
pub fn create_private(path: &Path) -> io::Result<File> {
    let (folder, name) = split(path)?;
    create_in(&open(folder, LOOKUP_FLAGS)?, name, 0o600)
}

fn create_in(folder: &OwnedFd, name: &OsStr, mode: u16) -> io::Result<File> {
    open_in(folder, name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, mode).map(File::from)
}

/// Writes a new file beside `path` and renames it over that.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (folder, name) = split(path)?;
    let folder = open(folder, LOOKUP_FLAGS)?;
    let old = replaceable(&folder, name)?;
    // The ending keeps apart two processes that write the same file.
    let temporary = format!("{}-{:08x}", unfinished_name(name), fastrand::u32(..));
    let mut new = create_in(&folder, temporary.as_ref(), if old.is_some() { 0o600 } else { 0o666 })?;
    let mut finish = || {
        new.write_all(bytes)?;
        if let Some(old) = &old {
            copy_owner_and_mode(old, &new)?;
        }
        Ok(rustix::fs::renameat(&folder, &temporary, &folder, name)?)
    };
    finish().inspect_err(|_| _ = rustix::fs::unlinkat(&folder, &temporary, AtFlags::empty()))
}

/// Puts a file with this mode in place of whatever file or link is at `path`, in one step.
pub fn overwrite(path: &Path, mode: u32, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    rename_over(path, |folder, temporary, name| {
        let mut new = create_in(folder, temporary, 0o600)?;
        fill(&mut new)?;
        if let Ok(old) = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
            copy_owner_and_mode(&old, &new)?;
        }
        Ok(rustix::fs::fchmod(new, Mode::from_raw_mode(mode as _))?)
    })
}

pub fn overwrite_with_link(path: &Path, target: &OsStr) -> io::Result<()> {
    rename_over(path, |folder, temporary, _| Ok(rustix::fs::symlinkat(target, folder, temporary)?))
}

/// Removes what a [`replace`] or an [`overwrite`] of one of `paths` left beside it if it was killed.
pub fn remove_unfinished(paths: impl IntoIterator<Item = PathBuf>) {
    let mut by_folder = BTreeMap::<PathBuf, BTreeSet<String>>::new();
    for path in paths {
        if let Ok((folder, name)) = split(&path) {
            by_folder.entry(folder.to_owned()).or_default().insert(unfinished_name(name));
        }
    }
    for (folder, names) in by_folder {
        let Ok(folder) = open(&folder, OFlags::DIRECTORY) else { continue };
        for entry in Dir::read_from(&folder).into_iter().flatten().flatten() {
            let start = entry.file_name().to_str().ok().and_then(|name| name.get(..UNFINISHED_NAME_BYTES));
            if start.is_some_and(|start| names.contains(start)) {
                let _ = rustix::fs::unlinkat(&folder, entry.file_name(), AtFlags::empty());
            }
        }
    }
}

fn unfinished_name(name: &OsStr) -> String {
    format!(".vis-{}", crate::protocol::sha256_hex(name.as_encoded_bytes()))[..UNFINISHED_NAME_BYTES].to_owned()
}

fn rename_over(path: &Path, make: impl FnOnce(&OwnedFd, &OsStr, &OsStr) -> io::Result<()>) -> io::Result<()> {
    let (folder, name) = split(path)?;
    let (folder, temporary) = (open(folder, LOOKUP_FLAGS)?, unfinished_name(name));
    let remove = || _ = rustix::fs::unlinkat(&folder, &temporary, AtFlags::empty());
    remove();
    let made = make(&folder, temporary.as_ref(), name);
    made.and_then(|()| Ok(rustix::fs::renameat(&folder, &temporary, &folder, name)?)).inspect_err(|_| remove())
}

/// What is there now, if anything. A rename would replace even a device or a read-only file.
fn replaceable(folder: &OwnedFd, name: &OsStr) -> io::Result<Option<Stat>> {
    let stat = match rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => return Ok(None),
        other => other?,
    };
    require_regular(FileType::from_raw_mode(stat.st_mode))?;
    rustix::fs::accessat(folder, name, Access::WRITE_OK, AtFlags::empty())?;
    Ok(Some(stat))
}

fn copy_owner_and_mode(old: &Stat, new: &File) -> io::Result<()> {
    let (owner, group, mut mode) = (Uid::from_raw(old.st_uid), Gid::from_raw(old.st_gid), old.st_mode);
    if rustix::fs::fchown(new, Some(owner), Some(group)).is_err() {
        // Only root may give a file away. Its group may still be kept, but setuid must not pass to us.
        let _ = rustix::fs::fchown(new, None, Some(group));
        mode &= 0o777;
    }
    Ok(rustix::fs::fchmod(new, Mode::from_raw_mode(mode))?)
}
